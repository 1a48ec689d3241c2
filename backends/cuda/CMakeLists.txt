target_sources(weft_objects PRIVATE backend.c batch.c tensor_map.c chain.c chip.c courier.c graph.c load.c mover.c
    queue.c)
weft_embed(weft_objects wf_mover_source mover.ptx)
