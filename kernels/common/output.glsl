// Declares an array to write, in the way of input.glsl. With NAME y, it gives these, which take
// VALUE or VALUE4 and convert it. With AS_ELEMENTS defined, they take ELEMENT or ELEMENT4.
//     y_set(i, value)
//     y_set4(first, step, values)
//     y_set4_until(first, step, end, values)
//     y_store(place, value)
#define QUALIFIER
#include "element.glsl"

#ifdef AS_ELEMENTS
#define GIVEN ELEMENT
#define GIVEN4 ELEMENT4
#else
#define GIVEN VALUE
#define GIVEN4 VALUE4
#endif

void MEMBER(_store)(uint place, GIVEN value) {
#if PACKING == 1
    MEMBER(_scalars)[place] = TO_ELEMENT(value);
#else
    const uint width = 32 / PACKING, mask = (1u << width) - 1;
#if PACKING == 2
    uint bits = PACK(ELEMENT4(TO_ELEMENT(value)).xx) & mask;
#else
    uint bits = uint(TO_ELEMENT(value)) & mask;
#endif
#if !STORAGE16
    // The rest of the word may be another invocation's, or not the array's at all. With CONTENDED,
    // several may store to one element, and only a swap keeps that whole.
    place += JOIN(ODD_, BINDING);
    uint shift = place % PACKING * width;
#ifdef CONTENDED
    for (uint seen = 0, expected = 1; seen != expected;) {
        expected = seen;
        seen = atomicCompSwap(MEMBER(_words)[place / PACKING], expected, expected & ~(mask << shift) | bits << shift);
    }
#else
    atomicAnd(MEMBER(_words)[place / PACKING], ~(mask << shift));
    atomicOr(MEMBER(_words)[place / PACKING], bits << shift);
#endif
#elif PACKING == 2
    MEMBER(_scalars)[place] = uint16_t(bits);
#else
    MEMBER(_scalars)[place] = uint8_t(bits);
#endif
#endif
}

void MEMBER(_set)(uint i, GIVEN value) {
    MEMBER(_store)(PLACE_OF(i), value);
}

void MEMBER(_set4)(uint first, uint step, GIVEN4 values) {
#if ACCESS == NARROW || QUAD_FORM != TOGETHER || IS_COMPLEX
    UNROLLED(k, 4) {
        MEMBER(_set)(first + k * step, values[k]);
    }
#else
    ELEMENT4 quad = ELEMENT4(TO_ELEMENT(values.x), TO_ELEMENT(values.y), TO_ELEMENT(values.z),
                             TO_ELEMENT(values.w));
#if PACKING == 4
    uvec4 bytes = (uvec4(quad) & 0xffu) << uvec4(0, 8, 16, 24);
    MEMBER(_quads)[PLACE_OF(first) / 4] = bytes.x | bytes.y | bytes.z | bytes.w;
#elif PACKING == 2
    MEMBER(_quads)[PLACE_OF(first) / 4] = uvec2(PACK(quad.xy), PACK(quad.zw));
#else
    MEMBER(_quads)[PLACE_OF(first) / 4] = quad;
#endif
#endif
}

void MEMBER(_set4_until)(uint first, uint step, uint end, GIVEN4 values) {
#if ACCESS != NARROW
    if (first + 4 <= end) {
        MEMBER(_set4)(first, 1, values);
        return;
    }
#endif
#if ACCESS != WIDE
    UNROLLED(k, 4) {
        if (first + k * step < end) {
            MEMBER(_set)(first + k * step, values[k]);
        }
    }
#endif
}

#undef GIVEN
#undef GIVEN4
#undef AS_ELEMENTS
#undef NAME
#undef BINDING
