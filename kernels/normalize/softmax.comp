#version 450
// PARAMETER scales the input.
#include "common/common.glsl"
#include "expression/math.glsl"
#include "normalize_arrays.glsl"

#if VALUE_TYPE == F64
#define LOWEST -1.7976931348623157e308lf
#else
#define LOWEST -3.4028234e38
#endif

// A peak is never -inf, so that masked entries give exp(-inf) and not exp(NaN).
struct Summary {
    VALUE peak;
    VALUE sum;
};
#define NOTHING Summary(LOWEST, 0)
#define FILL(anchor) -INFINITY

VALUE share(VALUE x, VALUE peak) {
    return real_exp(minus(x, peak) * PARAMETER);
}

VALUE4 shares(VALUE4 x, VALUE peak) {
    return VALUE4(share(x.x, peak), share(x.y, peak), share(x.z, peak), share(x.w, peak));
}

// A row of one tile keeps its shares of each lane's own peak, which saves computing them again.
const bool KEEPS_SHARES = (PHASE == WHOLE || PHASE == JOINT) && LOOPS == 0;
VALUE own_peak;

Summary summarize(VALUE anchor, uint tile, uint end) {
    VALUE4 peaks = VALUE4(LOWEST);
    UNROLLED(q, HELD) {
        peaks = max(peaks, held[q]);
    }
    VALUE peak = max(max(peaks.x, peaks.y), max(peaks.z, peaks.w));
    VALUE4 sums = VALUE4(0);
    UNROLLED(q, HELD) {
        VALUE4 quad = shares(held[q], peak);
        held[q] = KEEPS_SHARES ? quad : held[q];
        sums += quad;
    }
    own_peak = peak;
    return Summary(peak, (sums.x + sums.y) + (sums.z + sums.w));
}

Summary merge(Summary a, Summary b) {
    VALUE peak = max(a.peak, b.peak);
    return Summary(peak, a.sum * share(a.peak, peak) + b.sum * share(b.peak, peak));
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
    VALUE peak = team_max(own.peak);
    return Summary(peak, team_sum(own.sum * share(own.peak, peak)));
}

VALUE4 to_stored(Summary summary) {
    return VALUE4(summary.peak, summary.sum, 0, 0);
}

Summary from_stored(VALUE4 stored, VALUE count) {
    return Summary(stored.x, stored.y);
}

struct Scaling {
    VALUE peak;
    VALUE factor;
};

// The sum is at least 1, unless the whole row is masked.
Scaling scaling_of(Summary summary) {
    VALUE factor = isnan(summary.sum) ? NAN : summary.sum < 0.5 ? 0 : 1 / summary.sum;
    return Scaling(summary.peak, KEEPS_SHARES ? factor * share(own_peak, summary.peak) : factor);
}

VALUE4 rescale(VALUE4 x, Scaling scaling) {
    return (KEEPS_SHARES ? x : shares(x, scaling.peak)) * scaling.factor;
}

#include "normalize.glsl"
