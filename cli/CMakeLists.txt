# What every tool needs: options, messages and files.
add_library(weft_tool STATIC files.c options.c report.c values.c)
target_include_directories(weft_tool PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(weft_tool PUBLIC weft m)

add_executable(weft_embed_tool embed.c)
target_link_libraries(weft_embed_tool PRIVATE weft_tool)
set_target_properties(weft_embed_tool PROPERTIES OUTPUT_NAME weft-embed EXPORT_NAME embed)
add_executable(weft::embed ALIAS weft_embed_tool)

if(NOT WEFT_COMMAND)
    return()
endif()

find_package(PNG REQUIRED)

# A user's kernel with its arguments, which `weft run` and `weft bench` share.
add_library(weft_job STATIC array.c image.c job.c names.c npy.c)
target_link_libraries(weft_job PUBLIC weft_tool PRIVATE PNG::PNG)

add_executable(weft_command bench.c compile.c conform.c devices.c main.c run.c tune.c)
target_link_libraries(weft_command PRIVATE weft_job weft_bench weft_conformance ${CJSON_LIBRARY})
set_target_properties(weft_command PROPERTIES OUTPUT_NAME weft)
