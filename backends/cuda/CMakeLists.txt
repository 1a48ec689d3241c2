target_sources(weft_objects PRIVATE backend.c batch.c chain.c graph.c load.c queue.c)
