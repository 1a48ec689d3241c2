find_path(EGL_INCLUDE_DIR EGL/eglext.h)
find_path(GLES_INCLUDE_DIR GLES3/gl31.h)
set(WEFT_GLES OFF CACHE INTERNAL "Whether the OpenGL ES backend is built")
find_library(EGL_LIBRARY EGL) # for scripts/bundle
if(CMAKE_CROSSCOMPILING OR NOT (EGL_INCLUDE_DIR AND GLES_INCLUDE_DIR AND SPIRV_CROSS_INCLUDE_DIR))
    message(STATUS "No headers for EGL, OpenGL ES or SPIRV-Cross: building without that backend")
    return()
endif()
set(WEFT_GLES ON CACHE INTERNAL "Whether the OpenGL ES backend is built")
target_sources(weft_objects PRIVATE backend.c command.c context.c describe.c device.c fence.c
    memory.c program.c queue.c texture.c worker.c)
target_include_directories(weft_objects SYSTEM PRIVATE ${EGL_INCLUDE_DIR} ${GLES_INCLUDE_DIR})
set_property(SOURCE ${PROJECT_SOURCE_DIR}/core/device/backends.c TARGET_DIRECTORY weft_objects
    APPEND PROPERTY COMPILE_DEFINITIONS WF_HAS_GLES)
