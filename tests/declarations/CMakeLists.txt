# Weft declares the few CUDA and HIP entry points that it calls. These tests hold them against the
# real headers, when compiling, and against the real libraries, when run.
include(../Toolkits.cmake)

function(add_declarations_test vendor found headers)
    if(NOT found)
        add_test(NAME declarations/${vendor} COMMAND sh -c "echo no ${vendor} headers; exit 77")
        set_tests_properties(declarations/${vendor} PROPERTIES SKIP_RETURN_CODE 77)
        return()
    endif()
    add_executable(${vendor}_declarations ${vendor}.cpp)
    target_compile_features(${vendor}_declarations PRIVATE cxx_std_17)
    target_compile_options(${vendor}_declarations PRIVATE -Wno-parentheses)
    target_compile_definitions(${vendor}_declarations PRIVATE __HIP_PLATFORM_AMD__)
    target_include_directories(${vendor}_declarations PRIVATE ${PROJECT_SOURCE_DIR})
    target_include_directories(${vendor}_declarations SYSTEM PRIVATE ${headers})
    target_link_libraries(${vendor}_declarations PRIVATE ${CMAKE_DL_LIBS})
    add_test(NAME declarations/${vendor} COMMAND ${vendor}_declarations ${ARGN})
endfunction()

add_declarations_test(cuda ${have_cuda} ${CUDA_INCLUDE_DIR} ${CUDA_LIBRARY} ${NVRTC_LIBRARY})
add_declarations_test(hip ${have_hip} ${HIP_INCLUDE_DIR}
    ${HIP_LIBRARY} ${HIPRTC_LIBRARY} ${COMGR_LIBRARY})
