# With -DCMAKE_C_COMPILER=clang -DWEFT_SANITIZE=address,undefined,fuzzer-no-link these are libFuzzer
# programs; see docs/debugging.md. Otherwise a seeded driver gives each a short run.
function(add_fuzzer name rounds)
    file(GLOB sources ${name}*.c)
    add_executable(fuzz_${name} ${sources})
    target_link_libraries(fuzz_${name} PRIVATE weft_objects)
    set_target_properties(fuzz_${name} PROPERTIES LINKER_LANGUAGE CXX)
    if(WEFT_SANITIZE MATCHES fuzzer-no-link)
        target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
        return()
    endif()
    target_sources(fuzz_${name} PRIVATE driver.c)
    file(GLOB seeds seeds/${name}/*)
    add_test(NAME fuzz/${name} COMMAND fuzz_${name} ${rounds} ${seeds} ${ARGN})
    set(settings WEFT_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache-${name}
        VK_ICD_FILENAMES=none OCL_ICD_VENDORS=none)
    set_tests_properties(fuzz/${name} PROPERTIES LABELS sanitize ENVIRONMENT "${settings}")
endfunction()

add_fuzzer(cache 500)
add_fuzzer(selector 100)
add_fuzzer(npy 5000)
target_link_libraries(fuzz_npy PRIVATE weft_io)
if(GLSLC_PROGRAM AND SPIRV_AS_PROGRAM) # the seeds are the conformance suite's modules
    set(modules language/phis.spv language/variable_pointers.spv tables/flow.spv tables/layout.spv)
    list(TRANSFORM modules PREPEND ${PROJECT_BINARY_DIR}/conformance/kernels/)
    add_fuzzer(spirv 200 ${modules})
endif()
