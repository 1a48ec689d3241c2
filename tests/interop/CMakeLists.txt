# Weft inside programs that use each API themselves.
include(../Toolkits.cmake)
find_library(VULKAN_LOADER NAMES vulkan libvulkan.so.1)
find_library(OPENCL_LOADER NAMES OpenCL libOpenCL.so.1)
find_library(CUDART_LIBRARY cudart PATHS ${cuda_roots} PATH_SUFFIXES lib64 lib)
find_library(CUBLAS_LIBRARY cublas PATHS ${cuda_roots} PATH_SUFFIXES lib64 lib)

function(add_host api headers)
    if("${headers};${ARGN}" MATCHES NOTFOUND)
        add_test(NAME interop/${api} COMMAND sh -c "echo no ${api} libraries; exit 77")
    else()
        add_executable(${api}_host main.c ${api}.c)
        target_include_directories(${api}_host SYSTEM PRIVATE ${headers})
        target_link_libraries(${api}_host PRIVATE weft ${ARGN})
        add_test(NAME interop/${api} COMMAND ${api}_host)
    endif()
    set_tests_properties(interop/${api} PROPERTIES SKIP_RETURN_CODE 77
        FAIL_REGULAR_EXPRESSION "Validation Error")
endfunction()

add_host(vulkan ${VULKAN_INCLUDE_DIR} ${VULKAN_LOADER})
add_host(opencl ${OPENCL_INCLUDE_DIR} ${OPENCL_LOADER})
add_host(cuda ${CUDA_INCLUDE_DIR} ${CUDART_LIBRARY} ${CUBLAS_LIBRARY})
set_property(TEST interop/vulkan PROPERTY ENVIRONMENT VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation)
