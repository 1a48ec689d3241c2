# The table of driver quirks.
add_executable(test_quirks table.c ${PROJECT_SOURCE_DIR}/backends/quirks.c)
target_link_libraries(test_quirks PRIVATE weft_conformance ${CMOCKA_LIBRARY})
add_test(NAME quirks/table COMMAND test_quirks)
