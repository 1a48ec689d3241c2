add_executable(fluid fluid.c)
target_link_libraries(fluid PRIVATE weft)
