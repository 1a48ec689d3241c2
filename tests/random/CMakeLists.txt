# Random kernels on which all devices must agree. The runner goes into bin/ to travel in the bundle.
if(NOT VULKAN_LIBRARY)
    return()
endif()
add_executable(weft-runner direct.c runner.c)
target_include_directories(weft-runner SYSTEM PRIVATE ${VULKAN_INCLUDE_DIR})
target_link_libraries(weft-runner PRIVATE weft_job ${VULKAN_LIBRARY})
set_target_properties(weft-runner PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

find_program(GLSLC glslc)
if(Python3_FOUND AND GLSLC)
    add_test(NAME random-kernels COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/compare.py
        --runner $<TARGET_FILE:weft-runner> --glslc ${GLSLC} --count 24)
endif()
