# Weft as its users get it. The consumer's program is built here too, so that it is linted.
add_executable(embedded consumer/embedded.c)
target_link_libraries(embedded PRIVATE weft)
weft_add_kernel(embedded consumer/weigh.comp DEFINES OFFSET=100 INCLUDE_DIRS consumer)

if(Python3_FOUND AND WEFT_INSTALL AND NOT WEFT_SANITIZE)
    foreach(topic installed fetched)
        add_test(NAME package/${topic} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
            COMMAND Python3::Interpreter -m pytest -q -p no:cacheprovider test_${topic}.py)
        set_tests_properties(package/${topic} PROPERTIES COST 100
            ENVIRONMENT "WEFT_BUILD=${PROJECT_BINARY_DIR};WEFT_DEVICE=vulkan")
    endforeach()
    set_tests_properties(package/fetched PROPERTIES LABELS long) # it builds the library again
endif()
