# A stand-in for HIP's runtime that interprets AMD's machine code. docs/testing.md describes it.
#     LD_LIBRARY_PATH=build/tests/hip-emulator WEFT_EMULATED_ARCH=gfx942 weft conform --device hip
include(../Toolkits.cmake)
file(GLOB hiprtc ${WEFT_ROCM_DIR}/lib/libhiprtc.so.*.*)
if(NOT WEFT_ROCM_DIR OR NOT HIP_INCLUDE_DIR OR WEFT_SANITIZE OR
   NOT hiprtc MATCHES "libhiprtc\\.so\\.([0-9]+)\\.([0-9]+)")
    return()
endif()

file(GLOB sources CONFIGURE_DEPENDS isa/*.c runtime/*.c)
add_library(hip_emulator SHARED ${sources})
target_compile_definitions(hip_emulator PRIVATE __HIP_PLATFORM_AMD__
    ROCM_MAJOR=${CMAKE_MATCH_1} ROCM_MINOR=${CMAKE_MATCH_2})
target_include_directories(hip_emulator PRIVATE .)
target_include_directories(hip_emulator SYSTEM PRIVATE ${HIP_INCLUDE_DIR} ${WEFT_ROCM_DIR}/include)
# It is only of use when it is fast, and the tables of instructions count on wrapping integers and on
# floats that are rounded as written.
target_compile_options(hip_emulator PRIVATE -O3 -march=native -fwrapv -ffp-contract=off
    -fno-math-errno -fno-trapping-math -fno-strict-aliasing)
# It calls nothing of hiprtc, but loads it, so that Weft finds that one by name with no path set.
target_link_options(hip_emulator PRIVATE LINKER:--no-as-needed LINKER:-z,nodelete LINKER:-Bsymbolic)
target_link_libraries(hip_emulator PRIVATE ${WEFT_ROCM_DIR}/lib/libhiprtc.so
    ${WEFT_ROCM_DIR}/lib/libamd_comgr.so m)
set_target_properties(hip_emulator PROPERTIES OUTPUT_NAME amdhip64 SUFFIX .so.7
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# Makes a test run on an emulated chip, with groups and waves in that order.
function(run_on_emulator test chip order)
    set_tests_properties(${test} PROPERTIES
        ENVIRONMENT "WEFT_EMULATED_ARCH=${chip};WEFT_EMULATED_ORDER=${order};ROCM_PATH="
        ENVIRONMENT_MODIFICATION LD_LIBRARY_PATH=path_list_prepend:$<TARGET_FILE_DIR:hip_emulator>)
endfunction()

# Any further arguments are globs of conformance cases. With none, it is a long test of them all.
function(add_emulated_suite chip order)
    set(test emulator/${chip}/all)
    set(filter *)
    if(ARGN)
        set(test emulator/${chip}/slice)
        list(JOIN ARGN , filter)
    endif()
    add_test(NAME ${test} COMMAND weft_command conform --device hip --filter ${filter})
    run_on_emulator(${test} ${chip} ${order})
    set_tests_properties(${test} PROPERTIES COST 200)
    if(NOT ARGN)
        set_tests_properties(${test} PROPERTIES LABELS long)
    endif()
endfunction()

add_emulated_suite(gfx942 reverse)
add_emulated_suite(gfx1100 shuffled)
add_emulated_suite(gfx1201 shuffled)

# The chip makes no difference to the runtime's cases, and the operations take longest to compile.
set(for_each_chip dispatch/* bounds/* integer/* float/* float_control/* structure/* layout/*
    storage/* shared/* atomic/* pointer/* found_at_random/* subgroup/* image/* cooperative_matrix/*
    tile/* ops_reduce/sums ops_normalize/long_rows ops_attention/head_size_64 ops_matmul/halves
    ops_matmul/i8 ops_scan/sums ops_histogram/integers ops_sort/keys_of_32_bits)
add_emulated_suite(gfx942 shuffled ${for_each_chip} buffer/* hazard/* graph/* c_*)
add_emulated_suite(gfx1100 reverse ${for_each_chip})
add_emulated_suite(gfx1201 forward ${for_each_chip})
add_emulated_suite(gfx90a forward ops_*/subnormal_* cooperative_matrix/*)

if(Python3_FOUND)
    add_test(NAME emulator/self WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
        COMMAND Python3::Interpreter -m pytest -q -p no:cacheprovider test_emulator.py)
    run_on_emulator(emulator/self gfx942 forward)
    set_property(TEST emulator/self APPEND PROPERTY ENVIRONMENT WEFT=$<TARGET_FILE:weft_command>)
endif()
