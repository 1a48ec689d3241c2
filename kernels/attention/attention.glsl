// The operands of the attention kernels, and the part of them that a group has.
//
// The queries of all the heads that share a key head are its rows, so that they share its loads.
// Row r is query r / shared_heads of head r % shared_heads. The grid's x counts blocks of TILE_M
// rows, its y the key heads of all sequences, and its z slices of the keys. The host defines:
//     TILE_M, TILE_N   the rows of a group, and the keys of a step
//     LEAST_SLICE      the keys below which a slice does not pay
//     GROUPED          1 if heads share a key head, which costs a division for each row
//     WINDOWED         1 if there is a window
//     SLICED           1 if attention_merge.comp is to combine the slices. Each row is then stored
//                      in f32, and followed by a quad that starts with its offset and its total.
#include "operands.glsl"
#if !GROUPED
#define shared_heads 1u
#endif

#define NAME query
#define BINDING 0
#include "common/input.glsl"

layout(binding = 1) readonly buffer Keys { uvec4 keys[]; };
layout(binding = 2) readonly buffer Values { uvec4 values[]; };

#define NAME result
#define BINDING 3
#include "common/output.glsl"

#if TYPE_4 != ABSENT
#define NAME key_counts
#define BINDING 4
#include "common/input.glsl"
#endif

#define PAGED (TYPE_5 != ABSENT)
#if PAGED
layout(binding = 5) readonly buffer Pages { uint pages[]; };
#endif

#define BIASED (TYPE_6 != ABSENT)
#if BIASED
#define NAME bias
#define BINDING 6
#include "common/input.glsl"
#endif

#define SEQUENCE (gl_WorkGroupID.y / key_heads)
#define KEY_HEAD (gl_WorkGroupID.y % key_heads)
// The last queries have the most keys under a causal mask, so they start first.
#define FIRST_ROW ((gl_NumWorkGroups.x - 1 - gl_WorkGroupID.x) * TILE_M)
#define ROW_PLACE(array, row) PLACE_IN(array, gl_WorkGroupID.y, FIRST_ROW + (row))

// ---- Which keys a row sees ----

#define PER_LOAD (TYPE_1 == F32 ? 4 : 8) // the elements in a uvec4
#define START_OF(array)                                                                            \
    (((PAGED ? 0 : SEQUENCE * array##_batch_pitch) + KEY_HEAD * array##_head_pitch) / PER_LOAD)

uint keys_start, values_start; // of the key head, in those arrays
uint sequence_keys;      // how many the sequence has
uint first_key, end_key; // the group's slice of them

int own_key(const uint row) {
    return int(sequence_keys + min(FIRST_ROW + row, row_count - 1) / shared_heads - queries_left);
}

// A row sees the keys from the first of these up to the second, as far as they are in the slice.
int seen_from(const uint row) {
    return WINDOWED != 0 ? own_key(row) + 1 - int(window) : 0;
}

int seen_until(const uint row) {
    return min(mix(int(end_key), own_key(row) + 1, causal != 0), int(end_key));
}

// Takes all the keys that any of the group's rows sees.
void find_keys() {
    keys_start = START_OF(keys);
    values_start = START_OF(values);
#if TYPE_4 != ABSENT
    sequence_keys = min(uint(max(key_counts_load(SEQUENCE * count_pitch), 0)), key_count);
#else
    sequence_keys = key_count;
#endif
    end_key = sequence_keys;
    first_key = uint(max(seen_from(0), 0));
    end_key = uint(max(seen_until(TILE_M - 1), 0));
}

// Takes a run of them. The last slices may get none.
void find_slice() {
    find_keys();
    if (SLICED != 0) {
        uint share = max((end_key - first_key + slice_count - 1) / slice_count, LEAST_SLICE);
        share = (share + TILE_N - 1) / TILE_N * TILE_N;
        first_key = min(first_key + gl_WorkGroupID.z * share, end_key);
        end_key = min(first_key + share, end_key);
    }
}

// What is added to a scaled score. The row and the key may be past the end.
float bias_of(const uint row, const uint key) {
#if BIASED
    uint place = PLACE_IN(bias, gl_WorkGroupID.y, min(FIRST_ROW + row, row_count - 1)) +
                 min(key, max(end_key, 1) - 1) * bias_key_pitch;
#if TYPE_6 == BOOL || TYPE_6 == BOOL8
    return bias_load(place) != 0 ? 0.0 : MINUS_INFINITY;
#else
    return bias_load(place) * 1.442695041;
#endif
#else
    return 0.0;
#endif
}

// ---- Keys and values ----

uint load_place;

// Sets `load_place`, and tells whether there is anything to load.
bool aim_load(const uint key, const uint along, const uint start, const uint page_pitch, const uint pitch) {
#if PAGED
    uint page = pages[SEQUENCE * table_pitch + min(key, key_count - 1) / page_size];
    load_place = page * (page_pitch / PER_LOAD) + key % page_size * (pitch / PER_LOAD);
    bool has_page = page < page_count;
#else
    load_place = key * (pitch / PER_LOAD);
    bool has_page = true;
#endif
    load_place += start + along / PER_LOAD;
    bool inside = key < end_key, has_column = along < head_size;
    return inside && has_column && has_page;
}

// Loads 16 bytes of `keys` or `values`. Past the slice it reads nothing, and gives zeros. Only a choice
// as bare as this one becomes an asynchronous copy.
#define LOAD(array, key, along)                                                                    \
    (aim_load(key, along, array##_start, array##_batch_pitch, array##_pitch) ? array[load_place] : uvec4(0))

// Eight elements of a key or a value, as they are stored.
struct Piece {
    uvec4 low, high;
};

#if TYPE_1 == F32
#define LOAD_PIECE(array, key, along) Piece(LOAD(array, key, along), LOAD(array, key, (along) + 4))
#else
#define LOAD_PIECE(array, key, along) Piece(LOAD(array, key, along), uvec4(0))
#endif

// The first or the second four of them.
vec4 quad_of(const Piece piece, const uint which) {
    uvec2 words = which == 0 ? piece.low.xy : piece.low.zw;
#if TYPE_1 == F32
    return uintBitsToFloat(which == 0 ? piece.low : piece.high);
#elif TYPE_1 == BF16
    return vec4(unpack_bf16(words.x), unpack_bf16(words.y));
#else
    return vec4(unpack_f16(words.x), unpack_f16(words.y));
#endif
}

// ---- Results ----

uint result_place(const uint row) {
    return SLICED != 0 ? slice_place(gl_WorkGroupID.z, gl_WorkGroupID.y, FIRST_ROW + row)
                       : ROW_PLACE(result, row);
}

// `start` is the row's result_place(), whose divisions are worth sharing among its quads.
void store_quad(const uint row, const uint start, const uint column, const vec4 quad) {
    if (FIRST_ROW + row < row_count && column < head_size && (SLICED == 0 || first_key < end_key)) {
        result_set4(start + column, 1, quad);
    }
}

void store_total(const uint row, const float offset, const float total) {
    if (SLICED != 0 && FIRST_ROW + row < row_count) {
        result_set4(result_place(row) + head_size, 1, vec4(offset, total, 0, 0));
    }
}
