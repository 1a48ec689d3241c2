if(Python3_FOUND)
    add_test(NAME docs/code WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
        COMMAND Python3::Interpreter -m pytest -q -p no:cacheprovider test_docs.py test_languages.py)
    set_tests_properties(docs/code PROPERTIES
        ENVIRONMENT "BUILD=${PROJECT_BINARY_DIR};VULKAN_HEADERS=${VULKAN_INCLUDE_DIR}")
endif()
