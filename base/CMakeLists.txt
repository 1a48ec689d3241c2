target_sources(weft_objects PRIVATE bytes.c error.c platform.c)
