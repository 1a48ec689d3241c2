#version 450
// Scans the flags of one piece of the input, and moves each flagged element to its place if that is
// within the bound window of the output. An element is WORDS scalars, moved as they are.
#include "common.glsl"

layout(constant_id = 1) const uint QUADS = 8;

layout(push_constant) uniform Push {
    uvec2 window_first;
    uint window_length;
    uint count;
    uint piece;
    uint counts; // the words of `total` to write; 0 if another dispatch has counted this piece
};

#define NAME source
#define BINDING 0
#include "input.glsl"
#define NAME flags
#define BINDING 1
#include "input.glsl"
#define NAME result
#define BINDING 2
#include "output.glsl"
layout(binding = 3) buffer Ends { uvec2 ends[]; }; // kept elements, through each piece
layout(binding = 4) writeonly buffer Total { uint total[]; };

#define IDENTITY 0u
#define CARRY_IN false
#define STATE_BINDING 5
#define EXCLUSIVE 1
#define COMMUTATIVE 1
#define IN_PLACE 0

uint combine(uint a, uint b) {
    return a + b;
}

uvec4 load_quad(uint first, bool inside) {
    return uvec4(bvec4(inside ? flags_get4(first, 1) : flags_get4_until(first, 1, count, 0)));
}

#include "chain.glsl"

uvec2 add_wide(uvec2 a, uvec2 b) {
    uint carry;
    uint low = uaddCarry(a.x, b.x, carry);
    return uvec2(low, a.y + b.y + carry);
}

void move_quad(uint first, bool inside, uvec4 places, uvec4 flagged) {
#if WORDS == 1
    uvec4 quad = inside ? source_get4(first, 1) : source_get4_until(first, 1, count, 0);
#endif
    UNROLLED(k, 4) {
        if (flagged[k] != 0 && places[k] < window_length) {
#if WORDS == 1
            result_set(places[k], quad[k]);
#else
            result_set(2 * places[k], source_get(2 * (first + k)));
            result_set(2 * places[k] + 1, source_get(2 * (first + k) + 1));
#endif
        }
    }
}

void main() {
    uint tile = take_tile();
    uint prefix = find_prefix(tile);

    uvec2 start = piece == 0 ? uvec2(0) : ends[max(piece, 1) - 1];
    // From the window's start to the piece's first place. Both have at most 2^30 elements, so the
    // low word tells all once the piece is this near.
    uvec2 lead = add_wide(start, add_wide(~window_first, uvec2(1, 0)));
    bool near = lead.y == uint(int(lead.x) >> 31);
    prefix += lead.x;
    UNROLLED(q, QUADS) {
        uvec4 places = scan_quad(quads[q], prefix);
        move_quad(quad_first(tile, q), is_whole(tile), places, near ? quads[q] : uvec4(0));
    }
    if (counts != 0 && THREAD == 0 && tile == (count - 1) / TILE) {
        uvec2 end = add_wide(start, uvec2(tile_end, 0));
        ends[piece] = end;
        total[0] = end.x;
        if (counts == 2) {
            total[1] = end.y;
        }
    }
}
