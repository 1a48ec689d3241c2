if(NOT Python3_FOUND OR NOT TARGET llm)
    return()
endif()

# add_llm_test(NAME DEVICES PYTEST_ARGUMENT...), where no DEVICES stands for every backend.
function(add_llm_test name devices)
    add_test(NAME llm/${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
        COMMAND Python3::Interpreter -m pytest -q -p no:cacheprovider ${ARGN})
    set_tests_properties(llm/${name} PROPERTIES ENVIRONMENT
        "LLM=$<TARGET_FILE:llm>;WEFT=$<TARGET_FILE:weft_command>;LLM_DEVICES=${devices}")
endfunction()

# Some CPU drivers take long to compile a prompt's kernels, so there those are among the long tests.
add_llm_test(both-forms "" test_model.py -k steps)
add_llm_test(program vulkan test_text.py test_faults.py test_model.py
    -k "not steps and not variant and not prompt_length")
add_llm_test(variants "" test_model.py -k "variant or prompt")
add_llm_test(transformers "" test_transformers.py)
set_tests_properties(llm/variants llm/transformers PROPERTIES LABELS long)
set_tests_properties(llm/transformers PROPERTIES SKIP_REGULAR_EXPRESSION " passed, [0-9]+ skipped in ;\n[0-9]+ skipped in ")
