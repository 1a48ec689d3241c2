target_sources(weft_objects PRIVATE backend.c batch.c boxes.c chain.c courier.c graph.c load.c mover.c
    queue.c)
weft_embed(weft_objects wf_mover_source mover.ptx)
