# The walk-through of docs/backends.md: a backend built from the public headers alone.
find_library(OPENCL_LOADER NAMES OpenCL libOpenCL.so.1)
if(NOT OPENCL_LOADER)
    add_test(NAME outside/conform COMMAND sh -c "echo no OpenCL loader; exit 77")
    set_tests_properties(outside/conform PROPERTIES SKIP_RETURN_CODE 77)
    return()
endif()

add_library(tiny MODULE ${PROJECT_SOURCE_DIR}/examples/backend/tiny.c)
target_include_directories(tiny SYSTEM PRIVATE ${OPENCL_INCLUDE_DIR})
target_link_libraries(tiny PRIVATE weft ${OPENCL_LOADER})
set_target_properties(tiny PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# The groups that lean on a backend most. The others try the translator, and take minutes on PoCL.
add_test(NAME outside/conform COMMAND weft_command conform --device tiny
    --filter device/*,buffer/*,queue/*,graph/*,hazard/*,memory/*,backend/*,source/native*)
set_tests_properties(outside/conform PROPERTIES ENVIRONMENT WEFT_BACKENDS=$<TARGET_FILE:tiny>)

function(add_refusal name backends message)
    add_test(NAME outside/${name} COMMAND weft_command devices --device tiny)
    set_tests_properties(outside/${name} PROPERTIES
        ENVIRONMENT "WEFT_BACKENDS=${backends};LD_LIBRARY_PATH=${CMAKE_CURRENT_BINARY_DIR}"
        PASS_REGULAR_EXPRESSION ${message})
endfunction()

add_refusal(never_searched libtiny.so "must be a path")
add_refusal(missing ./none.so "cannot load ./none.so")
add_refusal(no_backend $<TARGET_FILE:weft> "does not define weft_backend_main")
add_refusal(twice $<TARGET_FILE:tiny>:$<TARGET_FILE:tiny> "already")
