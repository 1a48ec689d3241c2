# The command as a black box. These need pytest and NumPy.
if(Python3_FOUND)
    foreach(topic bench bench_reports c_sources debugging errors files hlsl images limits nontemporal
            released run slang tune usage)
        add_test(NAME command/${topic} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
            COMMAND Python3::Interpreter -m pytest -q -p no:cacheprovider test_${topic}.py)
        set_tests_properties(command/${topic} PROPERTIES
            ENVIRONMENT WEFT=$<TARGET_FILE:weft_command> LABELS sanitize)
    endforeach()
    set_tests_properties(command/bench PROPERTIES LABELS "") # too slow to run twice
    set_property(TEST command/bench APPEND
        PROPERTY ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python)
endif()
