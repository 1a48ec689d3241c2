if(Python3_FOUND AND TARGET gpt2)
    add_test(NAME examples/gpt2 WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
        COMMAND Python3::Interpreter -m pytest -q -p no:cacheprovider test_gpt2.py)
    set_tests_properties(examples/gpt2 PROPERTIES ENVIRONMENT GPT2=$<TARGET_FILE:gpt2>)
endif()
