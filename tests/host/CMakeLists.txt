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

# This one loads the library at run time, so that it can unload it.
add_executable(test_lifecycle lifecycle.c)
add_dependencies(test_lifecycle weft)
target_include_directories(test_lifecycle PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(test_lifecycle PRIVATE WF_LIBRARY_PATH="$<TARGET_FILE:weft>")
target_link_libraries(test_lifecycle PRIVATE ${CMOCKA_LIBRARY} ${CMAKE_DL_LIBS})
set(backends vulkan opencl)
foreach(backend GLES WEBGPU)
    if(WEFT_${backend})
        string(TOLOWER ${backend} name)
        list(APPEND backends ${name})
    endif()
endforeach()
foreach(backend IN LISTS backends)
    add_test(NAME host/lifecycle/${backend} COMMAND test_lifecycle ${backend})
endforeach()
