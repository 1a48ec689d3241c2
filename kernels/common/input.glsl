// Declares an array to read. Define NAME and BINDING, then include this; both are undefined again.
// With NAME x, it gives these, in the type that element.glsl names:
//     x_get(i)
//     x_get4(first, step)                     four elements, `step` apart
//     x_get4_until(first, step, end, fill)    the same, with `fill` for those from `end` on
//     x_load(place)                           by its place in the binding, whatever the layout is
// Unless ACCESS is NARROW, `step` is 1, and `first` a multiple of 4 unless QUAD_FORM is ONE_BY_ONE.
// With STREAMED defined, which is then undefined too, quads of floats are marked as read only once.
#define QUALIFIER readonly
#include "element.glsl"

#undef QUAD
#if defined(STREAMED) && (TYPE == F32 || PACKING == 2)
#include "streaming.glsl"
#define QUAD(i) load_once(MEMBER(_quads)[i])
#else
#define QUAD(i) MEMBER(_quads)[i]
#endif

ELEMENT MEMBER(_load)(uint place) {
#if TYPE == BOOL
    return int(MEMBER(_scalars)[place] != 0);
#elif PACKING == 1
    return MEMBER(_scalars)[place];
#elif STORAGE16
    return UNPACK(uint(MEMBER(_scalars)[place])).x;
#else
    place += JOIN(ODD_, BINDING);
    return UNPACK(MEMBER(_words)[place / PACKING] >> place % PACKING * (32 / PACKING)).x;
#endif
}

ELEMENT MEMBER(_get)(uint i) {
    return MEMBER(_load)(PLACE_OF(i));
}

ELEMENT4 MEMBER(_get_each)(uvec4 i) {
    return ELEMENT4(MEMBER(_get)(i.x), MEMBER(_get)(i.y), MEMBER(_get)(i.z), MEMBER(_get)(i.w));
}

ELEMENT4 MEMBER(_get4)(uint first, uint step) {
#if ACCESS == NARROW || QUAD_FORM == ONE_BY_ONE || IS_COMPLEX
    return MEMBER(_get_each)(quad_indices(first, step));
#elif QUAD_FORM == ALL_EQUAL
    return ELEMENT4(MEMBER(_get)(first));
#elif PACKING == 4
    uint word = QUAD(PLACE_OF(first) / 4);
    return UNPACK(word);
#elif PACKING == 2
    uvec2 words = QUAD(PLACE_OF(first) / 4);
    return ELEMENT4(UNPACK(words.x), UNPACK(words.y));
#elif TYPE == BOOL
    return ivec4(bvec4(QUAD(PLACE_OF(first) / 4)));
#else
    return QUAD(PLACE_OF(first) / 4);
#endif
}

// An index past the end is clamped, and its value replaced, so `end` must be above 0. Skipping the
// load would take a branch, and keep several loads from being in flight at once.
ELEMENT4 MEMBER(_get4_until)(uint first, uint step, uint end, ELEMENT fill) {
#if ACCESS == WIDE && !IS_COMPLEX
    return mix(ELEMENT4(fill), MEMBER(_get4)(min(first, end - 4), 1), bvec4(first < end));
#else
#if ACCESS == WIDE_RAGGED
    if (first + 4 <= end) {
        return MEMBER(_get4)(first, 1);
    }
#endif
    uvec4 wanted = quad_indices(first, step);
    ELEMENT4 quad = MEMBER(_get_each)(min(wanted, end - 1));
#if IS_COMPLEX
    UNROLLED(k, 4) {
        quad[k] = wanted[k] < end ? quad[k] : fill;
    }
    return quad;
#else
    return mix(ELEMENT4(fill), quad, lessThan(wanted, uvec4(end)));
#endif
#endif
}

#undef STREAMED
#undef NAME
#undef BINDING
