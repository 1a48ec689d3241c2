#version 450
// Layer norm, or without CENTERED, RMS norm. PARAMETER is epsilon.
//
// This is the corrected two-pass algorithm, applied to each tile in registers. It estimates the mean,
// here called the center, and sums the deviations from it and their squares. The sum of deviations
// then corrects the estimate, so a large common offset costs no precision. The center itself is
// computed relative to one element, the anchor, so it is exact for a constant row.
#include "common/common.glsl"
#include "normalize_arrays.glsl"

// Squares are also summed after scaling by SHRINK, which cannot overflow. That sum is used if the
// plain one does overflow.
#if VALUE_TYPE == F64
#define VALUE2 dvec2
#define VALUE3 dvec3
#define SHRINK 2.409919865102884e-181lf // 2^-600
#else
#define VALUE2 vec2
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

// Returns the sum of the held elements' deviations from `center`, and the sum of their squares.
VALUE2 deviation_sums(VALUE center, bool shrink, uint tile, uint end) {
    VALUE4 sums = VALUE4(0);
    VALUE4 squares = VALUE4(0);
    UNROLLED(q, HELD) {
        VALUE4 deviation = CENTERED != 0 ? minus(held[q], center) : held[q];
        deviation = shrink ? times(deviation, SHRINK) : deviation;
        deviation = mix(VALUE4(0), deviation, is_held(tile, q, end));
        sums += deviation;
        squares += deviation * deviation;
    }
    return VALUE2(CENTERED != 0 ? total(sums) : 0, total(squares));
}

Summary summarize(VALUE anchor, uint tile, uint end) {
    VALUE4 counts = VALUE4(0);
    VALUE4 distances = VALUE4(0);
    UNROLLED(q, HELD) {
        counts += VALUE4(is_held(tile, q, end));
        distances += minus(held[q], anchor) * 0.015625; // scaled, so that 64 of them cannot overflow
    }
    VALUE count = total(counts);
    VALUE center = CENTERED != 0 ? anchor + total(distances) * (64 / max(count, 1)) : 0;
    VALUE2 plain = deviation_sums(center, false, tile, end);
    VALUE2 shrunk = VALUE2(times(plain.x, SHRINK), times(times(plain.y, SHRINK), SHRINK));
    if (isinf(plain.y)) {
        shrunk = deviation_sums(center, true, tile, end);
    }
    return Summary(count, center, VALUE3(shrunk, plain.y));
}

// Returns a summary's sums as they would be for another center.
VALUE3 sums_around(Summary s, VALUE center) {
#if CENTERED
    VALUE plain = s.count > 0 ? minus(s.center, center) : 0;
    VALUE shrunk = times(plain, SHRINK);
    VALUE growth = 2 * s.sums.x + s.count * shrunk;
    VALUE plain_growth = times(growth, 1 / SHRINK);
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
#include "common/team.glsl"

#define NAME team_sums
#define ITEM VALUE3
#define COMBINE(a, b) (a + b)
#include "common/team.glsl"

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

// For values near the type's largest, 1 / deviation is subnormal, and a device may flush it to zero.
// So the values of such a row are first multiplied by `shrink`, and the other members allow for that.
struct Scaling {
    VALUE shrink;
    VALUE center;
    VALUE correction;
    VALUE factor;
};

Scaling scaling_of(Summary summary) {
    VALUE3 means = summary.sums * (1 / summary.count);
    VALUE correction = CENTERED != 0 ? times(means.x, 1 / SHRINK) : 0;
    bool huge = isinf(means.z) || isnan(means.z);
    VALUE variance = huge ? means.y - means.x * means.x : means.z - correction * correction;
    VALUE factor = inversesqrt(max(variance, 0) + (huge ? 0 : PARAMETER));
    VALUE shrink = huge ? SHRINK : 1;
    return Scaling(shrink, summary.center * shrink, huge ? means.x : correction,
                   isnan(variance) ? variance : factor);
}

VALUE4 rescale(VALUE4 x, Scaling scaling) {
#if CENTERED
    // The product is exact, so fusing it changes no result.
    VALUE4 deviation = x * scaling.shrink - scaling.center;
    return minus(deviation, scaling.correction) * scaling.factor;
#else
    return x * scaling.shrink * scaling.factor;
#endif
}

#include "normalize.glsl"
