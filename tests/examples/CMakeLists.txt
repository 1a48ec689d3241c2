if(NOT Python3_FOUND)
    return()
endif()

function(add_example_test name)
    add_test(NAME examples/${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
        COMMAND Python3::Interpreter -m pytest -q -p no:cacheprovider test_${name}.py)
    set_tests_properties(examples/${name} PROPERTIES ENVIRONMENT "${ARGN}")
endfunction()

add_example_test(fluid EXAMPLE=$<TARGET_FILE:fluid>)
add_example_test(nbody EXAMPLE=$<TARGET_FILE:nbody>)
if(TARGET fit)
    add_example_test(fit EXAMPLE=$<TARGET_FILE:fit>)
endif()
if(TARGET conjugate_gradient)
    add_example_test(conjugate_gradient EXAMPLE=$<TARGET_FILE:conjugate_gradient>
        MPIEXEC=${MPIEXEC_EXECUTABLE})
endif()
