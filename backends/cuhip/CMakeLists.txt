target_sources(weft_objects PRIVATE compile.c device.c interop.c memory.c program.c queue.c symbols.c)
weft_embed(weft_objects wf_signature_source signature.cuh)
