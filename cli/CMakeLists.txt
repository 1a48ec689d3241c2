find_package(PNG REQUIRED)

# A user's kernel with its arguments, which `weft run` and `weft bench` share.
add_library(weft_job STATIC array.c files.c image.c job.c names.c npy.c options.c report.c values.c)
target_include_directories(weft_job PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(weft_job PUBLIC weft m PRIVATE PNG::PNG)

add_executable(weft_command bench.c compile.c conform.c devices.c main.c run.c tune.c)
target_link_libraries(weft_command PRIVATE weft_job weft_bench weft_conformance ${CJSON_LIBRARY})
set_target_properties(weft_command PROPERTIES OUTPUT_NAME weft)
