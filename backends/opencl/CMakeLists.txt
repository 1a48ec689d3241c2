target_sources(weft_objects PRIVATE
    api.c backend.c build.c device.c memory.c program.c queue.c signature.c)
