# What the commands read and write: messages, files, numbers, and arrays in NumPy's format.
add_library(weft_io STATIC array.c files.c npy.c npy_type.c report.c values.c)
target_include_directories(weft_io PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(weft_io PUBLIC weft weft_program m)
