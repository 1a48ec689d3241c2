# Messages, files and values.
add_library(weft_tool STATIC files.c report.c values.c)
target_include_directories(weft_tool PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(weft_tool PUBLIC weft m)

if(WEFT_COMMAND)
    find_package(PNG REQUIRED)

    # A user's kernel with its arguments, which `weft run` and `weft bench` share.
    add_library(weft_job STATIC array.c image.c job.c names.c npy.c)
    target_link_libraries(weft_job PUBLIC weft_tool PRIVATE PNG::PNG)
endif()
