# Random kernels on which all devices must agree. The runner goes into bin/ to travel in the bundle.
if(NOT VULKAN_LIBRARY)
    return()
endif()
add_executable(weft-runner direct.c runner.c)
target_include_directories(weft-runner SYSTEM PRIVATE ${VULKAN_INCLUDE_DIR})
target_link_libraries(weft-runner PRIVATE weft_options weft_job ${VULKAN_LIBRARY})
set_target_properties(weft-runner PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

find_program(GLSLC glslc)
if(GLSLC)
    execute_process(COMMAND ${GLSLC} --version OUTPUT_VARIABLE version)
endif()
# Older ones make invalid SPIR-V of many of these kernels, and their day's lavapipe miscompiles some.
if(NOT version MATCHES "shaderc v?([0-9]+)" OR CMAKE_MATCH_1 LESS 2025)
    add_test(NAME random-kernels COMMAND sh -c "echo needs a glslc from 2025 on; exit 77")
    set_tests_properties(random-kernels PROPERTIES SKIP_RETURN_CODE 77)
elseif(Python3_FOUND)
    add_test(NAME random-kernels COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/compare.py
        --runner $<TARGET_FILE:weft-runner> --glslc ${GLSLC} --count 24)
endif()
