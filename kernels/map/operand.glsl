// Declares the operand of a map that is bound at PLACE and read as FORM says. With OPERAND x, it
// gives x_at(i) and x_at4(first, step), by the output's indices.

// As in map.c. A quad form needs wide access, and a period and a phase that are multiples of 4.
#define EACH 0
#define SINGLE 1
#define REPEATED 2
#define REPEATED_QUADS 3
#define STRETCHED 4
#define STRETCHED_QUADS 5

#define NAME OPERAND
#define BINDING PLACE
#include "common/input.glsl"

#define OWN(suffix) JOIN(OPERAND, suffix)
#define PERIOD details[PLACE - 1].x
#define PHASE details[PLACE - 1].y

ELEMENT OWN(_at)(uint i) {
#if FORM == EACH
    return OWN(_get)(i);
#elif FORM == SINGLE
    return OWN(_get)(0);
#elif FORM == REPEATED || FORM == REPEATED_QUADS
    return OWN(_get)((PHASE + i) % PERIOD);
#else
    return OWN(_get)((PHASE + i) / PERIOD);
#endif
}

ELEMENT4 OWN(_at4)(uint first, uint step) {
#if FORM == EACH
    return OWN(_get4)(first, step);
#elif FORM == REPEATED_QUADS
    return OWN(_get4)((PHASE + first) % PERIOD, step);
#elif FORM == SINGLE || FORM == STRETCHED_QUADS
    return ELEMENT4(OWN(_at)(first));
#else
    uvec4 i = quad_indices(first, step);
    return ELEMENT4(OWN(_at)(i.x), OWN(_at)(i.y), OWN(_at)(i.z), OWN(_at)(i.w));
#endif
}

#undef OPERAND
#undef PLACE
#undef FORM
