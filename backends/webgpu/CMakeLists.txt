# Optional: wgpu-native 27, with its headers. It is opened at run time.
set(hint ${PROJECT_SOURCE_DIR}/.deps/webgpu)
find_path(WGPU_INCLUDE_DIR wgpu.h HINTS ${hint}/include PATH_SUFFIXES webgpu)
find_library(WGPU_LIBRARY wgpu_native HINTS ${hint}/lib)
if(WGPU_INCLUDE_DIR) # earlier versions lack the one name, and later ones the other
    file(STRINGS ${WGPU_INCLUDE_DIR}/wgpu.h names
        REGEX "wgpuQueueGetTimestampPeriod|wgpuComputePassEncoderSetPushConstants")
endif()
if(CMAKE_CROSSCOMPILING OR NOT WGPU_LIBRARY OR NOT names MATCHES "TimestampPeriod.*PushConstants")
    message(STATUS "No wgpu-native 27: building without the WebGPU backend")
    set(WEFT_WEBGPU OFF CACHE INTERNAL "")
    return()
endif()
set(WEFT_WEBGPU ON CACHE INTERNAL "")
file(GLOB sources CONFIGURE_DEPENDS *.c)
target_sources(weft_objects PRIVATE ${sources})
target_include_directories(weft_objects SYSTEM PRIVATE ${WGPU_INCLUDE_DIR})
set_property(SOURCE ${PROJECT_SOURCE_DIR}/core/device/backends.c adapter.c TARGET_DIRECTORY weft_objects
    APPEND PROPERTY COMPILE_DEFINITIONS WF_HAS_WEBGPU WF_WGPU_PATH="${WGPU_LIBRARY}")
