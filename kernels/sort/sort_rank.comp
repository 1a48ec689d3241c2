#version 450
// Sorts each span of the keys by finding every key's rank: how many keys in its span precede it. A
// group ranks OWN_KEYS neighbouring keys. It is divided into slices of that many invocations, and
// each slice compares those keys with a different part of the span.
// With SEARCHES the span consists of sorted runs; without, every pair of keys is compared.
#include "common/common.glsl"

layout(constant_id = 1) const uint OWN_KEYS = 32; // divides `span` unless that is the only one
layout(constant_id = 2) const uint STAGE = 256;   // keys in shared memory at once
const uint SLICES = GROUP_SIZE / OWN_KEYS;

layout(push_constant) uniform Push {
    uvec2 flip;
    uint first_bit;
    uint bit_count;
    uint capacity;
    uint run;
    uint span;
    TRAILER
};

#include "sort_keys.glsl"

#define code_of(key) significant(encode(key))

struct Entry {
    KEY code;
    uint index;
};

// Equal keys keep their order.
bool precedes(KEY code, bool is_earlier, Entry own) {
    bool less = is_less(code, own.code);
    bool greater = is_less(own.code, code);
    return is_earlier ? !greater : less;
}

#if SEARCHES
uint count_preceding(Entry own, uint slice, uint first, uint end) {
    uint rank = 0;
    for (uint start = first + slice * run; start < end; start += SLICES * run) {
        uint last = min(start + run, end) - 1;
        uint place = start;
        for (uint step = 1u << findMSB(run); step != 0; step /= 2) {
            uint probe = min(place + step - 1, last);
            place = precedes(code_of(keys[probe]), probe < own.index, own) ? probe + 1 : place;
        }
        rank += place - start;
    }
    return rank;
}
#else
const uint BLOCK = 16;
shared uvec4 staged[STAGE * KEY_WORDS / 4];

void stage(uint first, uint end) {
    const uint keys_in_quad = 4 / KEY_WORDS;
    UNROLLED(i, (STAGE / keys_in_quad + GROUP_SIZE - 1) / GROUP_SIZE) {
        uint quad = i * GROUP_SIZE + THREAD;
        KEY codes[keys_in_quad];
        UNROLLED(k, keys_in_quad) {
            uint index = first + quad * keys_in_quad + k;
            KEY code = code_of(keys[min(index, end - 1)]);
            codes[k] = index < end ? code : LAST_CODE;
        }
        if (quad < STAGE / keys_in_quad) {
#if KEY_WORDS == 1
            staged[quad] = uvec4(codes[0], codes[1], codes[2], codes[3]);
#else
            staged[quad] = uvec4(codes[0], codes[1]);
#endif
        }
    }
}

// Counts the keys that precede `own` among the BLOCK staged keys from `at` on. The first `earlier`
// of those have lower indices than `own`, and so win ties.
uint count_in_block(Entry own, uint at, uint earlier) {
    uint rank = 0;
    UNROLLED(q, BLOCK * KEY_WORDS / 4) {
        uvec4 quad = staged[at * KEY_WORDS / 4 + q];
        UNROLLED(k, 4 / KEY_WORDS) {
            KEY code = KEY(uvec2(quad[k * KEY_WORDS], quad[k * KEY_WORDS + KEY_WORDS - 1]));
            rank += precedes(code, q * 4 / KEY_WORDS + k < earlier, own) ? 1 : 0;
        }
    }
    return rank;
}

uint count_preceding(Entry own, uint slice, uint first, uint end) {
    uint rank = 0;
    for (uint start = first; start < end; start += STAGE) {
        stage(start, end);
        barrier();
        for (uint at = slice * BLOCK; at < min(end - start, STAGE); at += SLICES * BLOCK) {
            // All blocks but one lie on one side of the key, and take one comparison for each.
            if (start + at >= own.index) {
                rank += count_in_block(own, at, 0);
            } else if (start + at + BLOCK <= own.index) {
                rank += count_in_block(own, at, BLOCK);
            } else {
                rank += count_in_block(own, at, own.index - start - at);
            }
        }
        barrier();
    }
    return rank;
}
#endif

shared uint ranks[GROUP_SIZE];

void main() {
    count = limited(capacity);
    if (LENGTH_WORDS > 0 && gl_WorkGroupID.x * OWN_KEYS >= count) {
        return;
    }
    uint index = gl_WorkGroupID.x * OWN_KEYS + THREAD % OWN_KEYS;
    uint first = gl_WorkGroupID.x * OWN_KEYS / span * span;
    KEY key = keys[min(index, count - 1)];
    Entry own = Entry(code_of(key), index);
    ranks[THREAD] = count_preceding(own, THREAD / OWN_KEYS, first, min(first + span, count));
    barrier();
    if (THREAD < OWN_KEYS && index < count) {
        uint place = first;
        UNROLLED(slice, SLICES) {
            place += ranks[slice * OWN_KEYS + THREAD];
        }
        sorted_keys[place] = key;
#if VALUE_WORDS > 0
        sorted_values[place] = values[index];
#endif
    }
}
