// The inputs of attention.comp and attention_plain.comp, and the part of them that a group has.
layout(binding = 0) readonly buffer Queries { uvec4 queries[]; };
layout(binding = 1) readonly buffer Keys { uvec4 keys[]; };
layout(binding = 2) readonly buffer Values { uvec4 values[]; };

layout(push_constant) uniform Push {
    uint query_count;
    uint key_count;
    uint head_size;
    uint key_head_pitch;
    uint heads_per_key_head;
    int lead;        // query i sees the keys below i + lead
    float scale;     // positive, and multiplied by log2(e)
    uint sign_bits;  // for a negative scale, these flip the signs of the queries
    uint slice_size; // in keys; a multiple of TILE_N
};

#define LOWEST -3.4e38 // finite, since a masked score minus an infinite offset would be NaN

// The last queries have the most keys under a causal mask, so they start first.
#define FIRST_QUERY ((gl_NumWorkGroups.x - 1 - gl_WorkGroupID.x) * TILE_M)
#define FIRST_KEY (SLICED != 0 ? gl_WorkGroupID.z * slice_size : 0)

// How many of the slice's keys a row of the tile sees.
uint visible(const uint row) {
    uint count = SLICED != 0 ? min(key_count - FIRST_KEY, slice_size) : key_count;
    return uint(clamp(int(FIRST_QUERY + row - FIRST_KEY) + lead, 0, int(count)));
}
