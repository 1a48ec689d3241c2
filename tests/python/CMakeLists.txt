# The Python package, from build/python/. test_cuda.py needs a GPU and PyTorch, so it is run by hand.
if(TARGET weft_python)
    add_test(NAME python WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
        COMMAND Python3::Interpreter -m pytest -q -p no:cacheprovider --ignore test_cuda.py)
    set_tests_properties(python PROPERTIES
        ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/python;WEFT_DEVICE=vulkan")
endif()
