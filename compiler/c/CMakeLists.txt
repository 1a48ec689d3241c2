target_sources(weft_objects PRIVATE
    arithmetic.c atomics.c boxes.c composites.c dialect.c divergence.c flatten.c flow.c glsl.c
    intrinsics.c kernel.c locals.c matrices.c matrix_layout.c memory.c pairs.c prelude.c stores.c
    subgroups.c unroll.c values.c)

file(GLOB preludes CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} prelude/*.inc)
weft_embed(weft_objects wf_preludes ${preludes})
