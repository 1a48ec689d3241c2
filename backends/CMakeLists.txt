target_sources(weft_objects PRIVATE source.c)
add_subdirectory(opencl)
