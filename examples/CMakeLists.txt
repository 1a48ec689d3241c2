link_libraries(weft_posix) # On Windows, this makes paths UTF-8.

add_executable(vector_add vector_add.c)
target_link_libraries(vector_add PRIVATE weft)

add_executable(image_filter image_filter.c)
target_link_libraries(image_filter PRIVATE weft)
weft_add_kernel(image_filter kernels/blur.comp)
weft_add_kernel(image_filter kernels/edges.comp)
add_subdirectory(conjugate_gradient)
add_subdirectory(fluid)
add_subdirectory(fit)
add_subdirectory(nbody)
