add_executable(compiler_tests early_returns.c emitter.c fuzzed.c ir.c limits.c main.c
    reflection.c refusals.c spirv.c support.c wgsl.c)
target_link_libraries(compiler_tests PRIVATE weft_objects ${CMOCKA_LIBRARY})
set_target_properties(compiler_tests PROPERTIES LINKER_LANGUAGE CXX)
add_test(NAME compiler COMMAND compiler_tests)
set_tests_properties(compiler PROPERTIES LABELS sanitize)

# Writes MACRO(name) to a file for each name that a header declares.
function(list_names file macro header pattern)
    set(header ${PROJECT_SOURCE_DIR}/${header})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
    file(READ ${header} text)
    string(REGEX MATCHALL "${pattern}" names "${text}")
    list(TRANSFORM names REPLACE "${pattern}" "${macro}(\\1)\n")
    list(JOIN names "" text)
    file(GENERATE OUTPUT ${file} CONTENT "${text}")
endfunction()

# Each pass by IR in and IR out.
list_names(passes.inc PASS compiler/passes/passes.h "bool wf_([a-z0-9_]+)\\(wf_ir \\*ir\\)")
list_names(quirks.inc QUIRK include/weft/quirks.h "(WF_QUIRK_[A-Z0-9_]+) =")
add_executable(compiler_passes run_passes.c)
target_include_directories(compiler_passes PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(compiler_passes PRIVATE weft_objects)
set_target_properties(compiler_passes PROPERTIES LINKER_LANGUAGE CXX)
add_test(NAME compiler/passes WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    COMMAND sh -c "\"$0\" passes/*.ir" $<TARGET_FILE:compiler_passes>)
set_tests_properties(compiler/passes PROPERTIES LABELS sanitize)

add_test(NAME compiler/debug
    COMMAND weft_command compile ${PROJECT_SOURCE_DIR}/examples/kernels/add.comp --target opencl)
set_tests_properties(compiler/debug PROPERTIES ENVIRONMENT WEFT_DEBUG=passes,validate
    PASS_REGULAR_EXPRESSION "after apply_views\nkernel group_size=.*weft_main")

# Every kernel of the conformance suite, with the IR checked after each pass.
add_executable(compiler_pipeline pipeline.c)
target_link_libraries(compiler_pipeline PRIVATE weft_objects)
set_target_properties(compiler_pipeline PROPERTIES LINKER_LANGUAGE CXX)
set(modules ${CMAKE_CURRENT_BINARY_DIR}/modules)
add_test(NAME compiler/pipeline COMMAND sh -c "rm -rf \"$2\" && mkdir \"$2\" && \"$0\" spirv \"$2\" && \"$1\" \"$2\""
    $<TARGET_FILE:offline> $<TARGET_FILE:compiler_pipeline> ${modules})

if(Python3_FOUND AND WEFT_ROCM_DIR)
    add_test(NAME compiler/amd_instructions WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
        COMMAND Python3::Interpreter -m pytest -q -rs -p no:cacheprovider test_amd_instructions.py)
    set_tests_properties(compiler/amd_instructions PROPERTIES
        ENVIRONMENT "WEFT=$<TARGET_FILE:weft_command>;ROCM=${WEFT_ROCM_DIR}")
endif()

if(Python3_FOUND)
    add_test(NAME compiler/lane_masks WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
        COMMAND Python3::Interpreter -m pytest -q -p no:cacheprovider test_lane_masks.py)
    set_tests_properties(compiler/lane_masks PROPERTIES ENVIRONMENT WEFT=$<TARGET_FILE:weft_command>)
endif()
