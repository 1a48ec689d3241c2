# scripts/test runs the conformance suite under this layer too.
add_library(opencl_leaks MODULE layer.c)
target_include_directories(opencl_leaks SYSTEM PRIVATE ${OPENCL_INCLUDE_DIR})
set_target_properties(opencl_leaks PROPERTIES C_VISIBILITY_PRESET default
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

add_executable(opencl_leak leak.c)
target_link_libraries(opencl_leak PRIVATE weft)
add_test(NAME opencl-leaks/are-noticed COMMAND opencl_leak)
set_tests_properties(opencl-leaks/are-noticed PROPERTIES
    ENVIRONMENT OPENCL_LAYERS=$<TARGET_FILE:opencl_leaks>
    PASS_REGULAR_EXPRESSION "contexts still held at exit: 1")
