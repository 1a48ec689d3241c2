# The suite's kernels stand apart from its cases, because a test also compiles them offline.
add_library(weft_conformance_kernels STATIC)
target_include_directories(weft_conformance_kernels PUBLIC .. ../include)
add_subdirectory(kernels)

# What runs cases. The tests of the harness link it with groups of their own.
add_library(weft_conformance_harness OBJECT harness/buffers.c harness/files.c harness/kernels.c
    harness/report.c harness/runner.c harness/values.c harness/verdicts.c harness/worker.c)
target_link_libraries(weft_conformance_harness PUBLIC weft_conformance_kernels weft weft_program
    ${CMOCKA_LIBRARY} ${CJSON_LIBRARY} Threads::Threads m)

file(GLOB_RECURSE cases CONFIGURE_DEPENDS cases/*.c)
add_library(weft_conformance STATIC groups.c ${cases})
target_link_libraries(weft_conformance PUBLIC weft_conformance_harness)
# References round after each operation, on every host.
target_compile_options(weft_conformance PRIVATE $<${takes_gcc_flags}:-ffp-contract=off>)
if(MINGW AND CMAKE_C_COMPILER_ID STREQUAL GNU)
    target_sources(weft_conformance PRIVATE ../base/windows/exact_math.c)
    target_link_libraries(weft_conformance PRIVATE quadmath)
endif()
