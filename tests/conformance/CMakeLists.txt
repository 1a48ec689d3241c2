# The harness itself, around cases that go wrong on purpose.
add_executable(faulty_suite faulty_suite.c)
target_link_libraries(faulty_suite PRIVATE weft_conformance_harness)
if(Python3_FOUND)
    add_test(NAME conformance/harness WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
        COMMAND Python3::Interpreter -m pytest -q -p no:cacheprovider test_harness.py)
    set_tests_properties(conformance/harness PROPERTIES
        ENVIRONMENT FAULTY_SUITE=$<TARGET_FILE:faulty_suite>)
endif()

# Hopper's convolution in its portable form, for which PoCL has enough shared memory.
add_test(NAME conformance/convolution
    COMMAND weft_command conform --device opencl --filter ops_neural/many_tiles,ops_neural/random_shapes)
set_tests_properties(conformance/convolution PROPERTIES LABELS long ENVIRONMENT WEFT_CONFORM_ROUNDS=20)

# Every kernel of the suite through NVRTC and hiprtc, which need no GPU.
add_executable(offline offline.c)
target_link_libraries(offline PRIVATE weft_conformance_kernels weft)

function(add_offline_test target architecture)
    add_test(NAME conformance/${architecture} COMMAND offline ${target} ${architecture})
    set_tests_properties(conformance/${architecture} PROPERTIES SKIP_RETURN_CODE 77 COST 100
        ENVIRONMENT "${ARGN}")
endfunction()

if(EXISTS ${PROJECT_SOURCE_DIR}/.deps/nvrtc12/lib)
    add_offline_test(cuda sm_61 LD_LIBRARY_PATH=${PROJECT_SOURCE_DIR}/.deps/nvrtc12/lib)
    set_tests_properties(conformance/sm_61 PROPERTIES LABELS long)
endif()
add_offline_test(cuda sm_75)
add_offline_test(cuda sm_90)
add_offline_test(hip gfx90a)
set_tests_properties(conformance/gfx90a PROPERTIES LABELS long)
add_offline_test(hip gfx1030) # tests/hip-emulator builds and runs them for newer chips

# And what the kernels are exported as, through glslang.
find_program(GLSLANG glslangValidator)
if(Python3_FOUND AND GLSLANG AND SPIRV_CROSS_LIBRARY)
    add_test(NAME conformance/exports WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
        COMMAND Python3::Interpreter -m pytest -q -p no:cacheprovider test_exports.py)
    set_tests_properties(conformance/exports PROPERTIES
        ENVIRONMENT "OFFLINE=$<TARGET_FILE:offline>;GLSLANG=${GLSLANG}")
else()
    add_test(NAME conformance/exports COMMAND sh -c "echo needs glslang and SPIRV-Cross; exit 77")
    set_tests_properties(conformance/exports PROPERTIES SKIP_RETURN_CODE 77)
endif()

# That the suite reaches every public function, and every instruction that the translator accepts.
if(Python3_FOUND)
    add_test(NAME conformance/coverage WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
        COMMAND Python3::Interpreter -m pytest -q -rs -p no:cacheprovider test_coverage.py)
    set(environment LIBRARY=$<TARGET_FILE:weft> SUITE=$<TARGET_FILE:weft_conformance>
        OFFLINE=$<TARGET_FILE:offline> SPIRV_HEADERS=${SPIRV_HEADERS_INCLUDE_DIR})
    set_tests_properties(conformance/coverage PROPERTIES ENVIRONMENT "${environment}")
endif()
