// What the kernels of weft_linear() share: their arguments, and what becomes of finished sums. A
// token is a row of the input. The host defines:
//     IN_ACCESS    as ACCESS, which is the output's, for the input and the norm's weight
//     GATED        1 if activate() takes the sums of two neighbouring rows of the weights
//     ACCUMULATES  1 to add to the output
//     STREAMS      1 if the weights are read once, with non-temporal loads
layout(push_constant) uniform Push {
    uint rows; // of the weights
    uint depth;
    uint steps;
    uint strip_size;
    uint tokens;
    uint in_pitch;
    uint out_pitch;
    float epsilon;
    uint padded_depth; // of the staged input
    uint staged_size;
    uint slice_depth;
    uint slices;
};

#define WEIGHTS_BINDING 0
#include "packed.glsl"

#if TYPE_1 != ABSENT
#include "generated.glsl" // activate()
#define NAME result
#define BINDING 1
#include "common/output.glsl"
#define NAME earlier
#define BINDING 1
#include "common/input.glsl"
#if TYPE_2 != ABSENT
#define NAME bias
#define BINDING 2
#include "common/input.glsl"
#endif

// Takes the sums of four rows, from a multiple of 4 on.
void finish(uint token, uint row, vec4 sums) {
    if (token >= tokens || row >= rows) {
        return;
    }
#if HAS_ROW_FACTORS
    sums *= vec4(row_factors(row), row_factors(row + 2));
#endif
#if TYPE_2 != ABSENT
    sums += bias_get4_until(row, 1, rows, 0);
#endif
    uint line = token * out_pitch;
#if GATED
    UNROLLED(j, 2) {
        uint place = line + row / 2 + j;
        if (j == 0 || ACCESS == WIDE || row + 2 < rows) {
            float value = activate(sums[2 * j], sums[2 * j + 1]);
            result_set(place, ACCUMULATES != 0 ? earlier_get(place) + value : value);
        }
    }
#else
    sums = vec4(activate(sums.x), activate(sums.y), activate(sums.z), activate(sums.w));
#if ACCUMULATES
    sums += earlier_get4_until(line + row, 1, line + rows, 0);
#endif
    result_set4_until(line + row, 1, line + rows, sums);
#endif
}
#endif

#if TYPE_3 != ABSENT
#undef ACCESS
#define ACCESS IN_ACCESS
#define NAME source
#define BINDING 3
#include "common/input.glsl"
#if TYPE_4 != ABSENT
#define NAME norm_weight
#define BINDING 4
#include "common/input.glsl"
#endif

// Four inputs, times the norm's weight, with zeros past the depth. Adds their squares to `squares`.
vec4 read_inputs(uint token, uint k, inout float squares) {
    vec4 x = source_get4_until(token * in_pitch + k, 1, token * in_pitch + depth, 0);
#if TYPE_4 != ABSENT
    squares = fma(x.x, x.x, fma(x.y, x.y, fma(x.z, x.z, fma(x.w, x.w, squares))));
    x *= norm_weight_get4_until(k, 1, depth, 0);
#endif
    return x;
}

float norm_factor(float squares) {
    return TYPE_4 != ABSENT ? inversesqrt(squares / depth + epsilon) : 1.0;
}
#endif
