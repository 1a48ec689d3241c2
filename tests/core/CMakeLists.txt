# The core, on a model of a device. See model.h.
add_library(weft_model OBJECT fixture.c model.c)
target_link_libraries(weft_model PUBLIC weft_objects ${CMOCKA_LIBRARY})
target_link_options(weft_model INTERFACE -Wl,--wrap=wf_opencl_backend)

foreach(name cache order runtime threads)
    add_executable(test_core_${name} ${name}.c)
    target_link_libraries(test_core_${name} PRIVATE weft_model weft_objects)
    set_target_properties(test_core_${name} PROPERTIES LINKER_LANGUAGE CXX)
    add_test(NAME core/${name} COMMAND test_core_${name})
    set_tests_properties(core/${name} PROPERTIES LABELS sanitize)
endforeach()
target_link_options(test_core_runtime PRIVATE -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc)
