target_sources(weft_objects PRIVATE bytes.c digest.c error.c format.c names.c platform.c)
set_source_files_properties(names.c TARGET_DIRECTORY weft_objects
    PROPERTIES COMPILE_DEFINITIONS WEFT_VERSION="${PROJECT_VERSION}")
