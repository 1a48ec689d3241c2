add_executable(bench_checks checks.c)
target_link_libraries(bench_checks PRIVATE weft_bench ${CMOCKA_LIBRARY})
add_test(NAME bench/checks COMMAND bench_checks)
set_tests_properties(bench/checks PROPERTIES ENVIRONMENT WEFT_DEVICE=vulkan LABELS sanitize)
