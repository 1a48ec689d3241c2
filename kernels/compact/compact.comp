#version 450
// Scans the flags of one piece of the input, and moves each flagged element to its place if that is
// within the bound window of the output. An element is WORDS scalars, moved as they are, and an
// invocation moves BATCH scalars at a time.
#include "common/common.glsl"

layout(constant_id = 1) const uint QUADS = 8;

layout(push_constant) uniform Push {
    uvec2 window_first;
    uint window_length;
    uint count;
    uint piece;
    uint counts; // the words of `total` to write; 0 if another dispatch has counted this piece
    TRAILER
};
#include "common/length.glsl"

#define NAME source
#define BINDING 0
#include "common/input.glsl"
#define NAME flags
#define BINDING 1
#include "common/input.glsl"
#define NAME result
#define BINDING 2
#include "common/output.glsl"
layout(binding = 3) buffer Ends { uvec2 ends[]; }; // elements kept, up to each piece's end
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

uint flag_bits[(QUADS + 7) / 8]; // the tile's flags; as bits they take fewer registers than quads

uvec4 load_quad(uint q, uint first, bool inside) {
    uvec4 flagged = uvec4(bvec4(inside ? flags_get4(first, 1) : flags_get4_until(first, 1, count, 0)));
#if LENGTH_WORDS > 0
    flagged &= uvec4(lessThan(quad_indices(first, 1), uvec4(limited(count))));
#endif
    uint bits = flagged.x | flagged.y << 1 | flagged.z << 2 | flagged.w << 3;
    flag_bits[q / 8] = (q % 8 == 0 ? 0 : flag_bits[q / 8]) | bits << q % 8 * 4;
    return flagged;
}

#include "scan/lookback.glsl"

uvec2 add_wide(uvec2 a, uvec2 b) {
    uint carry;
    uint low = uaddCarry(a.x, b.x, carry);
    return uvec2(low, a.y + b.y + carry);
}

// The indices of the tile's flagged elements. Moving them in this order makes the stores coalesce.
shared uint listed[TILE];

void list_flagged(uint tile, uint place) {
    UNROLLED(q, QUADS) {
        uvec4 flagged = uvec4(flag_bits[q / 8]) >> q % 8 * 4 + uvec4(0, 1, 2, 3) & 1;
        uvec4 places = scan_quad(flagged, place);
        UNROLLED(k, 4) {
            if (flagged[k] != 0) {
                listed[places[k]] = quad_first(tile, q) + k;
            }
        }
    }
    barrier();
}

// Moves the listed elements to the window's indices from `first` on. `first` wraps if they start
// before the window. All loads of a batch are in flight at once.
void move_listed(uint first, uint length) {
    const uint batch = BATCH / WORDS;
    for (uint at = THREAD; at < length; at += batch * GROUP_SIZE) {
        uint words[batch * WORDS];
        UNROLLED(i, batch) {
            uint index = listed[min(at + i * GROUP_SIZE, length - 1)];
            UNROLLED(word, WORDS) {
                words[i * WORDS + word] = source_get(WORDS * index + word);
            }
        }
        UNROLLED(i, batch) {
            uint place = first + at + i * GROUP_SIZE;
            bool is_listed = at + i * GROUP_SIZE < length;
            bool is_bound = place < window_length;
            if (is_listed && is_bound) {
                UNROLLED(word, WORDS) {
                    result_set(WORDS * place + word, words[i * WORDS + word]);
                }
            }
        }
    }
}

void main() {
    uint tile = take_tile();
    uint prefix = find_prefix(tile);

    uvec2 start = piece == 0 ? uvec2(0) : ends[max(piece, 1) - 1];
    // `lead` is start - window_first, in 64 bits. A piece and a window have at most 2^30 elements
    // each, so they can overlap only if it fits a signed word.
    uvec2 lead = add_wide(start, add_wide(~window_first, uvec2(1, 0)));
    bool near = lead.y == uint(int(lead.x) >> 31);
    list_flagged(tile, prefix - tile_prefix);
    move_listed(tile_prefix + lead.x, near ? tile_end - tile_prefix : 0);
    if (counts != 0 && THREAD == 0 && tile == (count - 1) / TILE) {
        uvec2 end = add_wide(start, uvec2(tile_end, 0));
        ends[piece] = end;
        total[0] = end.x;
        if (counts == 2) {
            total[1] = end.y;
        }
    }
}
