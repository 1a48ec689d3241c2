// Declares an array to read. Define NAME and BINDING, then include this; both are undefined again.
// With NAME x, it gives these, as float (for f16 and bf16 too), double, int or uint:
//     x_get(i)
//     x_get4(first, step)                     four elements, `step` apart
//     x_get4_until(first, step, end, fill)    the same, with `fill` for those from `end` on
// Unless ACCESS is NARROW, `step` is 1, and `first` a multiple of 4 if the input is not GATHERED.
// With STREAMED defined, which is then undefined too, quads of floats are marked as read only once.
#define QUALIFIER readonly
#include "element.glsl"

#undef QUAD
#if defined(STREAMED) && (TYPE == F32 || defined(PACK))
#extension GL_EXT_spirv_intrinsics : require
spirv_instruction(id = 61) vec4 MEMBER(_load)(spirv_by_reference vec4 quad, spirv_literal int how);
spirv_instruction(id = 61) uvec2 MEMBER(_load)(spirv_by_reference uvec2 quad, spirv_literal int how);
#define QUAD(i) MEMBER(_load)(MEMBER(_quads)[i], 4) // OpLoad, Nontemporal
#else
#define QUAD(i) MEMBER(_quads)[i]
#endif

ELEMENT MEMBER(_get)(uint i) {
#if TYPE == I8 && !STORAGE16
    i += JOIN(ODD_, BINDING);
    return bitfieldExtract(MEMBER(_quads)[i / 4], int(i % 4 * 8), 8);
#elif !defined(PACK)
    return ELEMENT(MEMBER(_scalars)[i]);
#elif STORAGE16
    return UNPACK(uint(MEMBER(_scalars)[i])).x;
#else
    i += JOIN(ODD_, BINDING);
    return UNPACK(MEMBER(_pairs)[i / 2] >> i % 2 * 16).x;
#endif
}

ELEMENT4 MEMBER(_get4)(uint first, uint step) {
#if ACCESS == NARROW || GATHERED
    uvec4 i = quad_indices(first, step);
    return ELEMENT4(MEMBER(_get)(i.x), MEMBER(_get)(i.y), MEMBER(_get)(i.z), MEMBER(_get)(i.w));
#elif TYPE == I8
    return ivec4(MEMBER(_quads)[first / 4]) << ivec4(24, 16, 8, 0) >> 24;
#elif defined(PACK)
    uvec2 words = QUAD(first / 4);
    return ELEMENT4(UNPACK(words.x), UNPACK(words.y));
#else
    return QUAD(first / 4);
#endif
}

// An index past the end is clamped, and its value replaced, so `end` must be above 0. Skipping the
// load would take a branch, and keep several loads from being in flight at once.
ELEMENT4 MEMBER(_get4_until)(uint first, uint step, uint end, ELEMENT fill) {
#if ACCESS == WIDE
    return mix(ELEMENT4(fill), MEMBER(_get4)(min(first, end - 4), 1), bvec4(first < end));
#else
#if ACCESS == WIDE_RAGGED
    if (first + 4 <= end) {
        return MEMBER(_get4)(first, 1);
    }
#endif
    uvec4 wanted = quad_indices(first, step);
    uvec4 i = min(wanted, end - 1);
    return mix(ELEMENT4(fill),
               ELEMENT4(MEMBER(_get)(i.x), MEMBER(_get)(i.y), MEMBER(_get)(i.z), MEMBER(_get)(i.w)),
               lessThan(wanted, uvec4(end)));
#endif
}

#undef STREAMED
#undef NAME
#undef BINDING
