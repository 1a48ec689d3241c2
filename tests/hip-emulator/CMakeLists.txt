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
