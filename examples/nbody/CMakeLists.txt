add_executable(nbody nbody.c)
target_link_libraries(nbody PRIVATE weft m)
weft_add_kernel(nbody gravity.comp)
weft_add_kernel(nbody draw.comp)
