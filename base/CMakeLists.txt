target_sources(weft_objects PRIVATE architecture.c bytes.c cache.c digest.c dump.c error.c format.c
    names.c platform.c stack.c worker.c)
set_source_files_properties(names.c TARGET_DIRECTORY weft_objects
    PROPERTIES COMPILE_DEFINITIONS WEFT_VERSION="${PROJECT_VERSION}")

if(WIN32)
    target_sources(weft_objects PRIVATE lifecycle_windows.c process_windows.c windows.c)
    target_compile_options(weft_objects PRIVATE -include base/windows_strings.h)
    target_link_libraries(weft_objects PUBLIC shlwapi)
else()
    target_sources(weft_objects PRIVATE lifecycle_linux.c linux.c process_linux.c)
endif()
