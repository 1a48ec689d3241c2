if(Python3_FOUND)
    add_test(NAME layout WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
        COMMAND Python3::Interpreter -m pytest -q -p no:cacheprovider test_layout.py test_compiler.py)
endif()
