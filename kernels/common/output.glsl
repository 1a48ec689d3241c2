// Declares an array to write, in the way of input.glsl. With NAME y, it gives these, which take
// VALUE or VALUE4 and convert it:
//     y_set(i, value)
//     y_set4(first, step, values)
//     y_set4_until(first, step, end, values)
#define QUALIFIER
#include "element.glsl"

void MEMBER(_set)(uint i, VALUE value) {
#ifndef PACK
    MEMBER(_scalars)[i] = TO_ELEMENT(value);
#else
    uint bits = PACK(ELEMENT4(TO_ELEMENT(value)).xx) & 0xffffu;
#if STORAGE16
    MEMBER(_scalars)[i] = uint16_t(bits);
#else
    // The word's other half may be another invocation's, or not the array's at all.
    i += JOIN(ODD_, BINDING);
    atomicAnd(MEMBER(_pairs)[i / 2], 0xffff0000u >> i % 2 * 16);
    atomicOr(MEMBER(_pairs)[i / 2], bits << i % 2 * 16);
#endif
#endif
}

void MEMBER(_set4)(uint first, uint step, VALUE4 values) {
#if ACCESS == NARROW
    UNROLLED(k, 4) {
        MEMBER(_set)(first + k * step, values[k]);
    }
#else
    ELEMENT4 quad = ELEMENT4(TO_ELEMENT(values.x), TO_ELEMENT(values.y), TO_ELEMENT(values.z),
                             TO_ELEMENT(values.w));
#ifdef PACK
    MEMBER(_quads)[first / 4] = uvec2(PACK(quad.xy), PACK(quad.zw));
#else
    MEMBER(_quads)[first / 4] = quad;
#endif
#endif
}

void MEMBER(_set4_until)(uint first, uint step, uint end, VALUE4 values) {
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

#undef NAME
#undef BINDING
