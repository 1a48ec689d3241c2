#version 450
// One pass of a Fourier transform, in the terms of fft.h. A group takes LINES lines of LENGTH points,
// with THREADS invocations for each. Only forward transforms are computed: an inverse is that of the
// conjugates, conjugated.
//
// The host defines these, besides the members of wf_fft_pass and wf_fft_tile:
//     PAIRED                        a point is two c64, of neighbouring lines
//     READS_ACROSS, WRITES_ACROSS   neighbouring invocations take neighbouring lines
//     PADDED, CROPPED               the source or the result has fewer points than the transform
//     HALF_SOURCE, HALF_FILTER      only the first half of that spectrum is stored
//     CHIRP_BEFORE, CHIRP_AFTER     the products of Bluestein's algorithm
//     ONE_OF_SEVERAL                the lines here are butterflies of a longer transform
#include "common/common.glsl"

#if VALUE_TYPE == F64
#define COMPLEX dvec2
#define TWO_COMPLEX dvec4
#else
#define COMPLEX vec2
#define TWO_COMPLEX vec4
#endif
#if PAIRED
#define POINT TWO_COMPLEX
#else
#define POINT COMPLEX
#endif
#if TYPE_0 == VALUE_TYPE
#define SOURCE VALUE
#define POINT_OF(value) POINT(value, 0)
#else
#define SOURCE POINT
#define POINT_OF(value) scaled(value, COMPLEX(1, imaginary_sign))
#endif
#if TYPE_1 == VALUE_TYPE
#define RESULT VALUE
#else
#define RESULT POINT
#endif

layout(push_constant) uniform Push {
    uvec2 real_scale, imaginary_scale; // of the result
    float imaginary_sign;              // of the source
    uint line_count;
    uint points; // of the whole transform
    uint source_count, result_count;
    uint source_stride, result_stride, filter_stride;
    uint butterflies, span, root_step; // of ONE_OF_SEVERAL
    TRAILER
};

// PLACE_n gives the first point of a line, and PLACE_9 its number among the butterflies.
layout(binding = 0) readonly buffer Source { SOURCE source[]; };
layout(binding = 1) writeonly buffer Result { RESULT result[]; };
layout(binding = 2) readonly buffer Filter { COMPLEX spectrum[]; };
layout(binding = 3) readonly buffer Mate { SOURCE mate[]; };
layout(binding = 4) readonly buffer Fold { COMPLEX fold[]; };
layout(binding = 5) readonly buffer Twiddles { TWO_COMPLEX twiddles[]; };
layout(binding = 6) readonly buffer ReversedTwiddles { TWO_COMPLEX reversed_twiddles[]; };
layout(binding = 7) readonly buffer Roots { COMPLEX roots[]; };
layout(binding = 8) readonly buffer Chirp { COMPLEX chirp[]; };

#if SPLIT
const uint ROUNDS = PAIRED == 1 ? 4 : 2;
#define PART(point, round) point[round]
shared VALUE tile[LINES * PITCH];
#else
const uint ROUNDS = 1;
#define PART(point, round) point
shared POINT tile[LINES * PITCH];
#endif

// ---- Arithmetic. turned() multiplies by -i. ----

#if PAIRED
POINT turned(POINT a) { return POINT(a.y, -a.x, a.w, -a.z); }
POINT scaled(POINT a, COMPLEX parts) { return a * parts.xyxy; }
#else
POINT turned(POINT a) { return POINT(a.y, -a.x); }
POINT scaled(POINT a, COMPLEX parts) { return a * parts; }
#endif
POINT times(POINT a, COMPLEX w) { return a * w.x - turned(a) * w.y; }
POINT conjugate(POINT a) { return scaled(a, COMPLEX(1, -1)); }

// A coarse root times a fine one. The fine one is stored less 1, so the product rounds just once.
COMPLEX root(uint exponent) {
    COMPLEX fine = roots[exponent % FINE_ROOTS], coarse = roots[FINE_ROOTS + exponent / FINE_ROOTS];
    return coarse + (coarse * fine.x + COMPLEX(-coarse.y, coarse.x) * fine.y);
}

// ---- Memory ----

// An invocation's part in the group. One that has none has a `thread` past every butterfly.
struct Seat {
    uint thread;
    uint row;  // its line's start in the tile
    uint line; // past the end, the last line again
    bool stores;
};

Seat seat_for(bool across) {
    uint id = gl_LocalInvocationID.x;
    uint row = across ? id % LINES : id / THREADS;
    uint line = gl_WorkGroupID.x * LINES + row;
    bool idle = SOME_IDLE == 1 && id >= LINES * THREADS;
    uint thread = idle ? LENGTH : across ? id / LINES : id % THREADS;
    return Seat(thread, (idle ? 0 : row) * PITCH, min(line, line_count - 1), line < line_count);
}

// Where the first half of a spectrum has a point, or its mirror image.
uint mirrored(uint index) {
    return min(index, points - index);
}

// The point, given what is there. The spectrum of a real signal is real at both ends.
COMPLEX unmirrored(COMPLEX value, uint index) {
    bool at_end = index == 0 || 2 * index == points;
    return COMPLEX(value.x, at_end ? VALUE(0) : 2 * index < points ? value.y : -value.y);
}

// Point i of the pass's line.
POINT load(uint line, uint i) {
    uint index = ONE_OF_SEVERAL == 1 ? PLACE_9(line) + i * butterflies : i;
    uint stored = HALF_SOURCE == 1 ? mirrored(index) : index;
    // The padding loads the first point: a branch would keep the loads from overlapping.
    bool inside = PADDED == 0 || (index < points && stored < source_count);
    uint offset = (inside ? stored : 0) * source_stride;
    SOURCE loaded = source[PLACE_0(line) + offset];
#if TYPE_3 != ABSENT
    loaded += mate[PLACE_3(line) + offset] * fold[PLACE_4(line) + 1].x;
    POINT value = times(POINT_OF(loaded), fold[PLACE_4(line)]);
#else
    POINT value = POINT_OF(loaded);
#endif
#if HALF_SOURCE
    value = unmirrored(value, index);
#endif
#if CHIRP_BEFORE
    value = times(value, chirp[index]);
#endif
#if TYPE_7 != ABSENT
    value = times(value, root(PLACE_9(line) % span * root_step * i));
#endif
    return inside ? value : POINT(0);
}

// Where in the whole transform the pass's result k belongs.
uint result_index(uint line, uint k) {
    uint butterfly = PLACE_9(line);
    return ONE_OF_SEVERAL == 1 ? butterfly / span * span * LENGTH + butterfly % span + k * span : k;
}

#if TYPE_2 != ABSENT
// The conjugate makes the forward transform that follows an inverse one.
POINT filtered(uint line, uint k, POINT value) {
    uint index = result_index(line, k);
    COMPLEX factor = spectrum[PLACE_2(line) + (HALF_FILTER == 1 ? mirrored(index) : index) * filter_stride];
    return conjugate(times(value, HALF_FILTER == 1 ? unmirrored(factor, index) : factor));
}
#endif

void store(uint line, uint k, POINT value) {
    uint index = result_index(line, k);
    bool inside = CROPPED == 0 || index < result_count;
#if CHIRP_AFTER
    value = times(conjugate(value), chirp[index]);
#endif
    value = scaled(value, COMPLEX(from_words(real_scale), from_words(imaginary_scale)));
    if (inside) {
        result[PLACE_1(line) + index * result_stride] = RESULT(value);
    }
}

// A thread has butterflies THREADS apart. In its last turn it may have none, and then loads another's.
#define TURNS(radix) ((LENGTH / (radix) + THREADS - 1) / THREADS)
#define ALL_HAVE(radix) (SOME_IDLE == 0 && LENGTH / (radix) % THREADS == 0)
#define HAS(j, radix) (ALL_HAVE(radix) || (j) < LENGTH / (radix))
#define NEAREST(j, radix) (ALL_HAVE(radix) ? (j) : min(j, LENGTH / (radix) - 1))

#include "generated.glsl"

void main() {
    run_stages(seat_for(READS_ACROSS == 1), seat_for(WRITES_ACROSS == 1));
}
