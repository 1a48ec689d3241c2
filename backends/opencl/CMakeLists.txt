target_sources(weft_objects PRIVATE
    api.c backend.c build.c describe.c device.c memory.c program.c queue.c signature.c texture.c)
