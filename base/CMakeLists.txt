target_sources(weft_objects PRIVATE bytes.c digest.c error.c platform.c)
