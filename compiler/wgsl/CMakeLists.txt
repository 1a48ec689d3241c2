target_sources(weft_objects PRIVATE flow.c memory.c module.c values.c)
