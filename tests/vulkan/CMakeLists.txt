# The Vulkan backend, on a driver that is made to pass for others. See disguise.h.
add_executable(test_vulkan copies.c disguise.c failures.c limits.c main.c stalls.c
    submissions.c)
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

# The conformance suite on small and odd devices: a slice, and under the label "long" all of it.
function(add_device_tests name environment slice)
    set(conform weft_command conform --device vulkan --filter)
    add_test(NAME vulkan/${name} COMMAND ${conform} ${slice})
    add_test(NAME vulkan/${name}/all COMMAND ${conform} !alone/*)
    set_tests_properties(vulkan/${name} vulkan/${name}/all PROPERTIES ENVIRONMENT ${environment})
    set_tests_properties(vulkan/${name}/all PROPERTIES LABELS long TIMEOUT 1500)
endfunction()

if(WEFT_SANITIZE)
    return()
endif()

add_device_tests(subgroups-of-4 LP_NATIVE_VECTOR_WIDTH=128
    subgroup/arithmetic,subgroup/control_flow,ops_*/subgroup_widths)

if(VULKAN_LIBRARY)
    file(REAL_PATH ${VULKAN_LIBRARY} real_loader)
    add_library(least_limits MODULE least_limits.c)
    target_include_directories(least_limits SYSTEM PRIVATE ${VULKAN_INCLUDE_DIR})
    target_compile_definitions(least_limits PRIVATE REAL_LOADER="${real_loader}")
    set_target_properties(least_limits PROPERTIES OUTPUT_NAME vulkan SUFFIX .so.1
        LIBRARY_OUTPUT_DIRECTORY least-limits)
    add_device_tests(least-limits LD_LIBRARY_PATH=${CMAKE_CURRENT_BINARY_DIR}/least-limits
        kernel/*_bindings,storage/*array*,tile/i8,ops_map/most_operands,ops_*/pieces)
endif()

find_file(SWIFTSHADER_ICD vk_swiftshader_icd.json PATHS /usr/lib/chromium)
if(SWIFTSHADER_ICD)
    add_device_tests(swiftshader VK_ICD_FILENAMES=${SWIFTSHADER_ICD}
        integer/*,subgroup/vote_and_ballot,ops_attention/pieces,ops_scan/sums)
endif()

# On Debian 12 this is lavapipe 22.3, which has more quirks than any other driver.
find_file(SYSTEM_LAVAPIPE_ICD lvp_icd.${CMAKE_SYSTEM_PROCESSOR}.json lvp_icd.json
    PATHS /usr/share/vulkan/icd.d NO_DEFAULT_PATH)
if(SYSTEM_LAVAPIPE_ICD)
    add_device_tests(system-lavapipe VK_ICD_FILENAMES=${SYSTEM_LAVAPIPE_ICD}
        device/*,dispatch/long_loop,found_at_random/*,subgroup/*flow*,subgroup/*rows,float/nan*)
endif()
