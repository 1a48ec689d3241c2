add_executable(vector_add vector_add.c)
target_link_libraries(vector_add PRIVATE weft)
add_subdirectory(gpt2)
