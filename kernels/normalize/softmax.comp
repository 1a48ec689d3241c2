#version 450
// Online softmax: a summary holds the maximum of some elements, and the sum of their exponentials
// relative to it. PARAMETER scales the input.
#include "common/common.glsl"
#if VALUE_TYPE == F64
#include "expression/math_full.glsl"
#else
#include "expression/math.glsl"
#endif
#include "normalize_arrays.glsl"

#if VALUE_TYPE == F64
#define LOWEST -1.7976931348623157e308lf
#else
#define LOWEST -3.4028234e38
#endif

// The maximum is never -inf, so that masked entries give exp(-inf) and not exp(NaN).
struct Summary {
    VALUE maximum;
    VALUE sum;
};
#define NOTHING Summary(LOWEST, 0)
#define FILL(anchor) -INFINITY

VALUE exponential(VALUE x, VALUE maximum) {
    return real_exp(minus(x, maximum) * PARAMETER);
}

VALUE4 exponential(VALUE4 x, VALUE maximum) {
    return VALUE4(exponential(x.x, maximum), exponential(x.y, maximum),
                  exponential(x.z, maximum), exponential(x.w, maximum));
}

// If a chunk is a single tile, each lane keeps its exponentials in registers, relative to its own
// maximum. One factor corrects them afterwards, so they need not be computed again.
const bool KEEPS_EXPONENTIALS = (PHASE == WHOLE || PHASE == JOINT) && LOOPS == 0;
VALUE own_maximum;

Summary summarize(VALUE anchor, uint tile, uint end) {
    VALUE4 maxima = VALUE4(LOWEST);
    UNROLLED(q, HELD) {
        maxima = max(maxima, held[q]);
    }
    VALUE maximum = max(max(maxima.x, maxima.y), max(maxima.z, maxima.w));
    VALUE4 sums = VALUE4(0);
    UNROLLED(q, HELD) {
        VALUE4 quad = exponential(held[q], maximum);
        held[q] = KEEPS_EXPONENTIALS ? quad : held[q];
        sums += quad;
    }
    own_maximum = maximum;
    return Summary(maximum, (sums.x + sums.y) + (sums.z + sums.w));
}

Summary merge(Summary a, Summary b) {
    VALUE maximum = max(a.maximum, b.maximum);
    VALUE sum = a.sum * exponential(a.maximum, maximum) + b.sum * exponential(b.maximum, maximum);
    return Summary(maximum, sum);
}

#define NAME team_max
#define ITEM VALUE
#define COMBINE max
#include "common/team.glsl"

#define NAME team_sum
#define ITEM VALUE
#define COMBINE(a, b) (a + b)
#include "common/team.glsl"

Summary merge_team(Summary own, VALUE anchor, VALUE count) {
    VALUE maximum = team_max(own.maximum);
    return Summary(maximum, team_sum(own.sum * exponential(own.maximum, maximum)));
}

VALUE4 to_stored(Summary summary) {
    return VALUE4(summary.maximum, summary.sum, 0, 0);
}

Summary from_stored(VALUE4 stored, VALUE count) {
    return Summary(stored.x, stored.y);
}

struct Scaling {
    VALUE maximum;
    VALUE factor;
};

// The sum is at least 1, unless the whole row is masked.
Scaling scaling_of(Summary summary) {
    VALUE factor = isnan(summary.sum) ? NAN : summary.sum < 0.5 ? 0 : 1 / summary.sum;
    return Scaling(summary.maximum,
                   KEEPS_EXPONENTIALS ? factor * exponential(own_maximum, summary.maximum) : factor);
}

VALUE4 rescale(VALUE4 x, Scaling scaling) {
    return (KEEPS_EXPONENTIALS ? x : exponential(x, scaling.maximum)) * scaling.factor;
}

#include "normalize.glsl"
