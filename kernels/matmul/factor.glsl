// One factor of a product. An element has an index, which is its row in a or its column in b, and a
// depth. With FACTOR a, this gives:
//     a_quad(index, depth, whole)       four neighbouring elements, along whichever axis they lie
//     a_deep_quad(index, depth, whole)  four of one index
// Past the slice's depth they are zero, unless `whole` promises that none is there. Past the last
// index they are any of the factor's.
#define NAME FACTOR
#define BINDING PLACE
#include "common/input.glsl"

#define OWN(suffix) JOIN(FACTOR, suffix)

SUM4 OWN(_quad)(uint index, uint depth, bool whole) {
    uint matrix = MATRIX * OWN(_batch_pitch);
#if ALONG_K
    uint line = matrix + min(index, EXTENT - 1) * OWN(_pitch);
    if (whole) {
        return SUM4(OWN(_get4)(line + depth, 1));
    }
    return SUM4(OWN(_get4_until)(line + depth, 1, line + DEPTH_END, 0));
#else
    uint line = matrix + (whole ? depth : min(depth, DEPTH_END - 1)) * OWN(_pitch);
#if ACCESS == NARROW
    uvec4 i = line + min(quad_indices(index, 1), EXTENT - 1);
    SUM4 quad = SUM4(OWN(_get)(i.x), OWN(_get)(i.y), OWN(_get)(i.z), OWN(_get)(i.w));
#else
    SUM4 quad = SUM4(OWN(_get4)(line + min(index, EXTENT - 4), 1));
#endif
    bool inside = depth < DEPTH_END;
    return whole || inside ? quad : SUM4(0);
#endif
}

SUM4 OWN(_deep_quad)(uint index, uint depth, bool whole) {
#if ALONG_K
    return OWN(_quad)(index, depth, whole);
#else
    uint first = MATRIX * OWN(_batch_pitch) + min(index, EXTENT - 1);
    uvec4 i = first + min(quad_indices(depth, 1), DEPTH_END - 1) * OWN(_pitch);
    SUM4 quad = SUM4(OWN(_get)(i.x), OWN(_get)(i.y), OWN(_get)(i.z), OWN(_get)(i.w));
    return mix(SUM4(0), quad, lessThan(quad_indices(depth, 1), uvec4(DEPTH_END)));
#endif
}

#undef FACTOR
#undef PLACE
#undef EXTENT
#undef ALONG_K
#undef ACCESS
