target_sources(weft_objects PRIVATE
    build.c fold.c ir.c log.c module.c store.c
    reader/access.c reader/entry.c reader/function.c reader/image.c reader/intrinsic.c
    reader/log.c reader/module.c reader/pointer.c reader/shapes.c reader/texel.c
    reader/validate.c reader/value.c
    passes/dead_code.c passes/flow.c passes/needs.c passes/negations.c passes/promote.c passes/ranges.c
    passes/reflect.c passes/simplify.c passes/slots.c passes/views.c
    spirv/essl.c spirv/essl_blocks.c spirv/naga_arithmetic.c spirv/naga_flow.c
    spirv/onward.c spirv/onward_arithmetic.c spirv/onward_hints.c
    spirv/places.c spirv/unroll.c spirv/widen.c spirv/write.c)
if(WEFT_SANITIZE MATCHES address)
    set_source_files_properties(store.c TARGET_DIRECTORY weft_objects
        PROPERTIES COMPILE_DEFINITIONS WF_SANITIZED)
endif()
add_subdirectory(frontend)
add_subdirectory(c)
add_subdirectory(cross)
add_subdirectory(wgsl)
