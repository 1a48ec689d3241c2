# A user's kernel with its arguments, which `weft run` and `weft bench` share.
add_library(weft_job STATIC array.c files.c job.c names.c npy.c report.c values.c)
target_include_directories(weft_job PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(weft_job PUBLIC weft m)
