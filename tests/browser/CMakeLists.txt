# WGSL for browsers. All but the first test run it in headless Chromium, and skip without that.
if(Python3_FOUND AND NOT WEFT_SANITIZE)
    add_library(browser_record MODULE record.c)
    target_link_libraries(browser_record PRIVATE weft Threads::Threads ${CMAKE_DL_LIBS})
    foreach(topic export page random suite)
        add_test(NAME browser/${topic} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
            COMMAND Python3::Interpreter -m pytest -q -s -rs -p no:cacheprovider test_${topic}.py)
        set_tests_properties(browser/${topic} PROPERTIES SKIP_REGULAR_EXPRESSION "needs Chromium"
            ENVIRONMENT "WEFT=$<TARGET_FILE:weft_command>;RECORD=$<TARGET_FILE:browser_record>")
    endforeach()
    set_tests_properties(browser/page browser/random browser/suite PROPERTIES LABELS long)
endif()
