add_executable(test_host host.c)
target_include_directories(test_host PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(test_host PRIVATE weft ${CMOCKA_LIBRARY} ${CJSON_LIBRARY})

# Needs the locales package.
add_test(NAME host/make-locale
    COMMAND localedef -i de_DE -f UTF-8 ${CMAKE_CURRENT_BINARY_DIR}/de_DE.UTF-8)
set_tests_properties(host/make-locale PROPERTIES FIXTURES_SETUP locale)

foreach(backend vulkan opencl)
    add_test(NAME host/${backend} COMMAND test_host ${backend})
    set_tests_properties(host/${backend} PROPERTIES FIXTURES_REQUIRED locale
        ENVIRONMENT "LOCPATH=${CMAKE_CURRENT_BINARY_DIR};WEFT_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache")
endforeach()
