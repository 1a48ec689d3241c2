target_sources(weft_objects PRIVATE backend.c load.c)
