# The other backends run the kernel in the conformance suite, and Vulkan in tests/vulkan.
add_executable(test_transfer kernel.c)
target_link_libraries(test_transfer PRIVATE weft_objects ${CMOCKA_LIBRARY})
set_target_properties(test_transfer PROPERTIES LINKER_LANGUAGE CXX)
add_test(NAME transfer/opencl COMMAND test_transfer opencl)
set_tests_properties(transfer/opencl PROPERTIES ENVIRONMENT WEFT_CACHE_MIB=0)
