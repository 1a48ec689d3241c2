# The Vulkan backend, on a driver that is made to pass for others. See disguise.h.
add_executable(test_vulkan copies.c disguise.c failures.c limits.c main.c stalls.c)
target_link_libraries(test_vulkan PRIVATE weft_objects ${CMOCKA_LIBRARY})
target_link_options(test_vulkan PRIVATE
    -Wl,--wrap=wf_vk_find_adapters,--wrap=wf_vk_load_device)
set_target_properties(test_vulkan PROPERTIES LINKER_LANGUAGE CXX)
add_test(NAME vulkan/disguised COMMAND test_vulkan)
set_tests_properties(vulkan/disguised PROPERTIES LABELS sanitize
    FAIL_REGULAR_EXPRESSION VUID-vk # misused calls; a layer may be too old to know each struct
    ENVIRONMENT WEFT_CACHE_MIB=0)
if(NOT WEFT_SANITIZE)
    set_property(TEST vulkan/disguised APPEND PROPERTY
        ENVIRONMENT VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation)
endif()
