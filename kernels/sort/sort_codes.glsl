// The order of a sort's keys. The host defines KEY_BITS (8 to 64), KEY_WORDS (1 or 2), FLOATS, and
// RANGED if only some bits count. Narrow keys are extended with zeros. The push constants start with
// the members of wf_key_order.
#if KEY_WORDS == 1
#define KEY uint
#define is_less(a, b) ((a) < (b))

KEY magnitude_if_negative(KEY key) {
    return uint(int(key << 32 - KEY_BITS) >> 31) >> 33 - KEY_BITS;
}

KEY rotated(KEY key, uint right) {
    return key >> right % 32 | key << -right % 32;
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

KEY rotated(KEY key, uint right) {
    key = (right & 32) != 0 ? key.yx : key;
    return key >> right % 32 | key.yx << 1 << ~right % 32;
}
#endif

// A key's code is an unsigned number whose significant bits, the lowest, sort in the wanted order.
// The greatest code pads a tile past the end of the array.
#define LAST_CODE KEY(~0u)

KEY encode(KEY key) {
    KEY code = (FLOATS == 1 ? key ^ magnitude_if_negative(key) : key) ^ KEY(flip);
    return RANGED == 1 ? rotated(code, first_bit) : code;
}

KEY decode(KEY code) {
    KEY key = (RANGED == 1 ? rotated(code, -first_bit) : code) ^ KEY(flip);
    return FLOATS == 1 ? key ^ magnitude_if_negative(key) : key;
}

KEY significant(KEY code) {
    uvec2 mask = uvec2(~0u >> 32 - min(bit_count, 32), ~0u >> 1 >> 63 - max(bit_count, 32));
    mask.y = bit_count == 64 ? ~0u : mask.y;
    return RANGED == 1 ? code & KEY(mask) : code;
}
