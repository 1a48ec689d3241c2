target_sources(weft_objects PRIVATE backend.c batch.c tensor_map.c texture.c chain.c chip.c graph.c load.c
    queue.c transfer.c)
