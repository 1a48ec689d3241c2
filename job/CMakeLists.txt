# A user's kernel with its arguments, which `weft run`, `weft bench` and `weft tune` share.
find_package(PNG REQUIRED)
add_library(weft_job STATIC image.c job.c names.c png_file.c)
target_link_libraries(weft_job PUBLIC weft_io PRIVATE PNG::PNG)
