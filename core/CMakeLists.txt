target_sources(weft_objects PRIVATE attachment.c backends.c buffer.c cache.c copy.c device.c dispatch.c event.c graph.c
    hazard.c image.c interop.c kernel.c launch.c log.c offline.c pool.c program.c pump.c queue.c readback.c reflect.c registry.c
    replay.c retire.c source.c step.c transfer.c)
