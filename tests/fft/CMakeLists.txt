add_executable(fft_transform transform.c)
target_link_libraries(fft_transform PRIVATE weft)
if(Python3_FOUND)
    add_test(NAME fft/accuracy WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
        COMMAND Python3::Interpreter -m pytest -q -p no:cacheprovider test_accuracy.py)
    set_tests_properties(fft/accuracy PROPERTIES LABELS long
        ENVIRONMENT "TRANSFORM=$<TARGET_FILE:fft_transform>;WEFT_DEVICE=vulkan")
endif()
