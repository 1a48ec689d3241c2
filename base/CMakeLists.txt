target_sources(weft_objects PRIVATE architecture.c bytes.c digest.c dump.c error.c format.c names.c
    platform.c stack.c)
set_source_files_properties(names.c TARGET_DIRECTORY weft_objects
    PROPERTIES COMPILE_DEFINITIONS WEFT_VERSION="${PROJECT_VERSION}")

if(WIN32)
    target_sources(weft_objects PRIVATE process_windows.c windows.c)
    target_compile_options(weft_objects PRIVATE -include base/windows_strings.h)
    target_link_libraries(weft_objects PUBLIC shlwapi)
else()
    target_sources(weft_objects PRIVATE linux.c process_linux.c)
endif()

target_sources(weft_objects PRIVATE worker.c lifecycle_$<IF:$<BOOL:${WIN32}>,windows,linux>.c)
