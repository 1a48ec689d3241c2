#version 450
// Layer norm, or without CENTERED, RMS norm. PARAMETER is epsilon.
//
// Deviations are measured from a center close to the mean, and their sum corrects that center, so a
// large offset costs no precision. Centers are found as distances from one element, so that of a
// constant row is exact.
#include "common.glsl"
#include "normalize_arrays.glsl"

// Deviations times SHRINK have squares that cannot overflow. Those serve where the plain ones do.
#if VALUE_TYPE == F64
#define VALUE3 dvec3
#define SHRINK 2.409919865102884e-181lf // 2^-600
#else
#define VALUE3 vec3
#define SHRINK 8.271806125530277e-25 // 2^-80
#endif

struct Summary {
    VALUE count;
    VALUE center;
    VALUE3 sums; // of shrunk deviations, of their squares, and of plain squares
};
#define NOTHING Summary(0, 0, VALUE3(0))
#define FILL(anchor) (CENTERED != 0 ? anchor : 0)

VALUE total(VALUE4 x) {
    return (x.x + x.y) + (x.z + x.w);
}

Summary summarize(VALUE anchor, uint tile, uint end) {
    VALUE4 counts = VALUE4(0);
    VALUE4 distances = VALUE4(0);
    UNROLLED(q, QUADS) {
        counts += VALUE4(quad_inside(quad_in(tile, q), STEP, end));
        distances += held[q] * 0.015625 - anchor * 0.015625;
    }
    VALUE count = total(counts);
    VALUE center = CENTERED != 0 ? anchor + total(distances) * (64 / max(count, 1)) : 0;
    VALUE3 sums = VALUE3(0);
    UNROLLED(q, QUADS) {
        precise VALUE4 plain = held[q] - center;
        plain = mix(VALUE4(0), plain, quad_inside(quad_in(tile, q), STEP, end));
        precise VALUE4 shrunk = plain * SHRINK;
        sums += VALUE3(CENTERED != 0 ? total(shrunk) : 0, dot(shrunk, shrunk), dot(plain, plain));
    }
    return Summary(count, center, sums);
}

VALUE3 sums_around(Summary s, VALUE center) {
#if CENTERED
    precise VALUE plain = s.count > 0 ? s.center - center : 0;
    precise VALUE shrunk = plain * SHRINK;
    precise VALUE growth = 2 * s.sums.x + s.count * shrunk;
    precise VALUE plain_growth = 2 * (s.sums.x * (1 / SHRINK)) + s.count * plain;
    return s.sums + VALUE3(s.count * shrunk, shrunk * growth, plain * plain_growth);
#else
    return s.sums;
#endif
}

Summary merge(Summary a, Summary b) {
    VALUE count = a.count + b.count;
    VALUE center = a.count > 0 ? a.center + (b.center - a.center) * (b.count / count) : b.center;
    center = CENTERED != 0 ? center : 0;
    return Summary(count, center, sums_around(a, center) + sums_around(b, center));
}

#define NAME team_sum
#define ITEM VALUE
#define COMBINE(a, b) (a + b)
#include "team.glsl"

#define NAME team_sums
#define ITEM VALUE3
#define COMBINE(a, b) (a + b)
#include "team.glsl"

Summary merge_team(Summary own, VALUE anchor, VALUE count) {
#if CENTERED
    VALUE center = anchor + team_sum((own.center - anchor) * (own.count / count));
#else
    VALUE center = 0;
#endif
    return Summary(count, center, team_sums(sums_around(own, center)));
}

VALUE4 to_stored(Summary summary) {
    return VALUE4(summary.center, summary.sums);
}

Summary from_stored(VALUE4 stored, VALUE count) {
    return Summary(count, stored.x, stored.yzw);
}

struct Scaling {
    VALUE center;
    VALUE correction;
    VALUE factor;
};

Scaling scaling_of(Summary summary) {
    precise VALUE3 means = summary.sums * (1 / summary.count);
    precise VALUE correction = CENTERED != 0 ? means.x * (1 / SHRINK) : 0;
    bool huge = isinf(means.z) || isnan(means.z);
    VALUE variance = huge ? means.y - means.x * means.x : means.z - correction * correction;
    VALUE factor = inversesqrt(max(variance, 0) + (huge ? 0 : PARAMETER));
    return Scaling(summary.center, correction, isnan(variance) ? variance : factor * (huge ? SHRINK : 1));
}

VALUE4 rescale(VALUE4 x, Scaling scaling) {
#if CENTERED
    precise VALUE4 deviation = x - scaling.center - scaling.correction;
    return deviation * scaling.factor;
#else
    return x * scaling.factor;
#endif
}

#include "normalize.glsl"
