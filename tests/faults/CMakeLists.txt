add_executable(test_faults failing.c faults.c)
target_link_libraries(test_faults PRIVATE weft_objects ${CMOCKA_LIBRARY})
set_target_properties(test_faults PROPERTIES LINKER_LANGUAGE CXX)
foreach(symbol malloc calloc realloc aligned_alloc strdup
        wf_vulkan_backend wf_opencl_backend wf_gles_backend wf_webgpu_backend)
    target_link_options(test_faults PRIVATE -Wl,--wrap=${symbol})
endforeach()

set(backends vulkan opencl)
if(WEFT_GLES)
    list(APPEND backends gles)
endif()
if(WEFT_WEBGPU)
    list(APPEND backends webgpu)
endif()
foreach(backend IN LISTS backends)
    add_test(NAME faults/${backend} COMMAND test_faults ${backend})
    set_tests_properties(faults/${backend} PROPERTIES
        ENVIRONMENT WEFT_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache)
endforeach()
set_tests_properties(faults/vulkan PROPERTIES LABELS sanitize COST 100)
set_property(TEST faults/opencl APPEND PROPERTY
    ENVIRONMENT OPENCL_LAYERS=$<TARGET_FILE:opencl_leaks>)
