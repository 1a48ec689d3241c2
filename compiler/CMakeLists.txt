file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
target_sources(weft_objects PRIVATE ${sources})
if(WEFT_SANITIZE MATCHES address)
    set_source_files_properties(ir/arena.c TARGET_DIRECTORY weft_objects
        PROPERTIES COMPILE_DEFINITIONS WF_SANITIZED)
endif()
add_subdirectory(frontends)
add_subdirectory(targets/c)
add_subdirectory(targets/export)
