// A sort's keys and values. The host defines KEY_WORDS (1 or 2), VALUE_WORDS (0 to 2) and FLOATS.
// Declare `uvec2 flip`, the bits to invert for signs and descending order, then include this.
#if KEY_WORDS == 1
#define KEY uint
#define is_less(a, b) ((a) < (b))

KEY magnitude_if_negative(KEY key) {
    return uint(int(key) >> 31) >> 1;
}
#else
#define KEY uvec2

// Named conditions keep && and || from becoming branches.
bool is_less(KEY a, KEY b) {
    bool by_high = a.y < b.y;
    bool tied = a.y == b.y;
    bool by_low = a.x < b.x;
    bool by_tie = tied && by_low;
    return by_high || by_tie;
}

KEY magnitude_if_negative(KEY key) {
    uint sign = uint(int(key.y) >> 31);
    return uvec2(sign, sign >> 1);
}
#endif

// A key's code is an unsigned number that sorts in the wanted order. The greatest code pads a tile
// past the end of the array.
#define LAST_CODE KEY(~0u)

KEY encode(KEY key) {
    return (FLOATS == 1 ? key ^ magnitude_if_negative(key) : key) ^ KEY(flip);
}

KEY decode(KEY code) {
    KEY key = code ^ KEY(flip);
    return FLOATS == 1 ? key ^ magnitude_if_negative(key) : key;
}

#if VALUE_WORDS == 2
#define PAYLOAD uvec2
#else
#define PAYLOAD uint
#endif

layout(binding = 0) readonly buffer Keys { KEY keys[]; };
layout(binding = 1) writeonly buffer SortedKeys { KEY sorted_keys[]; };
#if VALUE_WORDS > 0
layout(binding = 2) readonly buffer Values { PAYLOAD values[]; };
layout(binding = 3) writeonly buffer SortedValues { PAYLOAD sorted_values[]; };
#endif
