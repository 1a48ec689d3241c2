#version 450
// out[i] combines in[0] to in[i], or with EXCLUSIVE to in[i - 1].
#include "common/common.glsl"
#include "generated.glsl"

layout(constant_id = 1) const uint QUADS = 8;

layout(push_constant) uniform Push {
    uvec2 identity;
    uint capacity;
    uint carry_in;
    TRAILER
};
#include "common/length.glsl"
uint count;

#define NAME source
#define BINDING 0
#include "common/input.glsl"
#define NAME result
#define BINDING 1
#include "common/output.glsl"

#define IDENTITY from_words(identity)
#define CARRY_IN (carry_in != 0)
#define STATE_BINDING 2

VALUE4 load_quad(uint q, uint first, bool inside) {
    if (inside) {
        return VALUE4(source_get4(first, 1));
    }
    // The identity need not be a value of the input's type.
    VALUE4 quad = VALUE4(source_get4_until(first, 1, max(count, 1), 0));
    return mix(VALUE4(IDENTITY), quad, lessThan(quad_indices(first, 1), uvec4(count)));
}

#include "lookback.glsl"

void main() {
    uint tile = take_tile();
    count = limited(capacity);
    VALUE prefix = find_prefix(tile);
    UNROLLED(q, QUADS) {
        result_set4_until(quad_first(tile, q), 1, count, scan_quad(quads[q], prefix));
    }
}
