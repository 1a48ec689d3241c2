// The sizes and pitches of an attention's operands, in elements: `push` in schedule.c.
layout(push_constant) uniform Push {
    uint row_count; // of a key head
    uint key_count; // that a sequence has room for
    uint head_size, key_heads, shared_heads;
    uint all_key_heads; // of all sequences
    uint queries_left;  // from this dispatch's first query to the end of the sequence
    uint causal, window;
    float scale; // multiplied by log2(e)
    uint slice_count;
    uint query_batch_pitch, query_head_pitch, query_pitch;
    uint keys_batch_pitch, keys_head_pitch, keys_pitch; // with pages, the first is that of pages
    uint values_batch_pitch, values_head_pitch, values_pitch;
    uint result_batch_pitch, result_head_pitch, result_pitch;
    uint bias_batch_pitch, bias_head_pitch, bias_pitch, bias_key_pitch;
    uint count_pitch, table_pitch, page_size, page_count;
};

#define LOWEST -3.402823466e38 // finite, since a masked score minus an infinite offset would be NaN
#define MINUS_INFINITY uintBitsToFloat(0xff800000u) // older compilers refuse it as a const

// Where a row starts in `query`, `result` or `bias`. The key heads of all sequences count as one axis.
#define PLACE_IN(array, key_head, row)                                                             \
    ((key_head) / key_heads * array##_batch_pitch + (row) / shared_heads * array##_pitch +         \
     ((key_head) % key_heads * shared_heads + (row) % shared_heads) * array##_head_pitch)

uint slice_place(const uint slice, const uint key_head, const uint row) {
    return ((key_head * row_count + row) * slice_count + slice) * (head_size + 4);
}

float reciprocal_or_zero(const float total) {
    return total == 0.0 ? 0.0 : 1.0 / total;
}
