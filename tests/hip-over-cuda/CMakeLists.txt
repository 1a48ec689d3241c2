# HIP's ABI over the CUDA driver and NVRTC, so that the HIP backend can run on an NVIDIA GPU:
#     LD_LIBRARY_PATH=build/tests/hip-over-cuda weft conform --device hip
# It is built from the vendors' headers alone, and shares nothing with Weft's declarations.
include(../Toolkits.cmake)
if(NOT have_cuda OR NOT have_hip)
    return()
endif()

add_library(hip_over_cuda SHARED runtime.c compiler.c)
weft_embed(hip_over_cuda hip_built_ins built_ins.cuh)
target_compile_definitions(hip_over_cuda PRIVATE __HIP_PLATFORM_AMD__)
target_include_directories(hip_over_cuda PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_include_directories(hip_over_cuda SYSTEM PRIVATE ${CUDA_INCLUDE_DIR} ${HIP_INCLUDE_DIR})
target_link_libraries(hip_over_cuda PRIVATE ${CUDA_LIBRARY} ${NVRTC_LIBRARY})
set_target_properties(hip_over_cuda PROPERTIES OUTPUT_NAME amdhip64 SUFFIX .so.7
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} C_VISIBILITY_PRESET default
    SKIP_BUILD_RPATH ON) # which would lead to the driver's stub
foreach(name libhiprtc.so.7 libamd_comgr.so.3)
    file(CREATE_LINK libamdhip64.so.7 ${CMAKE_CURRENT_BINARY_DIR}/${name} SYMBOLIC)
endforeach()
