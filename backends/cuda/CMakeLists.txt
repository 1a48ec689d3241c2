target_sources(weft_objects PRIVATE backend.c batch.c boxes.c chain.c courier.c graph.c load.c queue.c)
