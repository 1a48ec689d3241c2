# Native source through the real NVRTC and hiprtc, which need no GPU.
configure_file(kernels.cu kernels.cuda.cu COPYONLY)
configure_file(kernels.cu kernels.hip.hip COPYONLY)

# `expected` is in the message of a refusal, or empty for a compilation that succeeds.
function(add_native_test target architecture name expected)
    string(REPLACE cuda cu ending ${target})
    add_test(NAME native/${target}/${name} COMMAND weft_command compile kernels.${target}.${ending}
        --target ${target} --arch ${architecture} -o ${target}.${name}.bin ${ARGN})
    set_tests_properties(native/${target}/${name} PROPERTIES
        SKIP_REGULAR_EXPRESSION "no (NVRTC|hiprtc):")
    if(expected)
        set_tests_properties(native/${target}/${name} PROPERTIES PASS_REGULAR_EXPRESSION ${expected})
    endif()
endfunction()

foreach(chip "cuda;sm_80" "hip;gfx90a")
    add_native_test(${chip} nested "" -D VALUE=1 --entry outer::nested)
    add_native_test(${chip} instance "" -D VALUE=1 --entry generic<float>)
    add_native_test(${chip} listed "no entry point other, only .*outer::nested" -D VALUE=1 --entry other)
    add_native_test(${chip} line "kernels[.a-z]*[(:]7[):].*VALUE")
endforeach()
add_native_test(cuda sm_10 old_chip "not for sm_10" -D VALUE=1)
add_native_test(hip gfx1fff unknown_chip "does not know the architecture" -D VALUE=1)

# NVRTC may be installed without the toolkit's headers.
add_test(NAME native/cuda/cooperative_groups COMMAND weft_command compile
    ${CMAKE_CURRENT_SOURCE_DIR}/groups.cu --target cuda --arch sm_80 -o groups.bin)
set_tests_properties(native/cuda/cooperative_groups PROPERTIES
    SKIP_REGULAR_EXPRESSION "no NVRTC:;open source file .cooperative_groups.h")

add_executable(two_compilers two_compilers.c)
target_link_libraries(two_compilers PRIVATE weft Threads::Threads)
foreach(first hip opencl)
    add_test(NAME native/two_compilers/${first}_first COMMAND two_compilers ${first})
    set_tests_properties(native/two_compilers/${first}_first PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
