target_sources(weft_objects PRIVATE adapter.c adopt.c architecture.c backend.c capability.c device.c duration.c fence.c graph.c
    interop.c layout.c loader.c matrices.c memory.c module.c program.c queue.c recorder.c
    scratch.c stall.c stream.c timeline.c)
