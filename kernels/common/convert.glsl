// Conversions between element types, with the same result on every device.

// To integers, floats round toward zero and saturate, and NaN gives 0. Other integers wrap.
#define SATURATING_CAST(name, real, T, lowest, limit, highest)                                     \
    T name(real x) { return isnan(x) ? T(0) : x >= limit ? highest : T(max(x, real(lowest))); }
#define SMALL_CAST(name, T, from, lowest, highest, bits)                                           \
    int name(from x) { return SMALL_VALUE(x, T, lowest, highest, bits); }
#define SMALL_CASTS(from)                                                                          \
    SMALL_CAST(to_i8, int, from, -128, 127, 8)                                                     \
    SMALL_CAST(to_u8, uint, from, 0, 255, 8)                                                       \
    SMALL_CAST(to_i16, int, from, -32768, 32767, 16)                                               \
    SMALL_CAST(to_u16, uint, from, 0, 65535, 16)                                                   \
    int to_bool(from x) { return int(x != 0); }

#define SMALL_VALUE(x, T, lowest, highest, bits) clamp(to_int(x), lowest, highest)
#define CASTS_FROM_REAL(real)                                                                      \
    SATURATING_CAST(to_int, real, int, -2147483648.0, 2147483648.0, 0x7fffffff)                    \
    SATURATING_CAST(to_uint, real, uint, 0, 4294967296.0, ~0u)                                     \
    SATURATING_CAST(to_int64_t, real, int64_t, -9223372036854775808.0, 9223372036854775808.0,      \
                    0x7fffffffffffffffl)                                                           \
    SATURATING_CAST(to_uint64_t, real, uint64_t, 0, 18446744073709551616.0, ~0ul)                  \
    SMALL_CASTS(real)
CASTS_FROM_REAL(float)
CASTS_FROM_REAL(double)

#undef SMALL_VALUE
#define SMALL_VALUE(x, T, lowest, highest, bits) int(T(x) << (32 - bits) >> (32 - bits))
#define CASTS_FROM_INTEGER(integer)                                                                \
    int to_int(integer x) { return int(x); }                                                       \
    uint to_uint(integer x) { return uint(x); }                                                    \
    int64_t to_int64_t(integer x) { return int64_t(x); }                                           \
    uint64_t to_uint64_t(integer x) { return uint64_t(int64_t(x)); }                               \
    SMALL_CASTS(integer)
CASTS_FROM_INTEGER(int)
CASTS_FROM_INTEGER(uint)
CASTS_FROM_INTEGER(int64_t)
CASTS_FROM_INTEGER(uint64_t)

#define to_float(x) float(x)
#define to_double(x) double(x)

// An index as a uint. Those that are negative or too large give one that is outside any array.
uint to_index(int x) { return uint(x); }
uint to_index(uint x) { return x; }
uint to_index(uint64_t x) { return x >> 32 == 0 ? uint(x) : ~0u; }
uint to_index(int64_t x) { return to_index(uint64_t(x)); }

// The host passes a value of any type as a uvec2. These recover the value.
#define words_to_float(words) uintBitsToFloat((words).x)
#define words_to_double(words) packDouble2x32(words)
#define words_to_int(words) int((words).x)
#define words_to_uint(words) ((words).x)
#define words_to_uint64_t(words) packUint2x32(words)
#define words_to_int64_t(words) int64_t(packUint2x32(words))

// Rounds to the nearest f16, ties to even, which leaves packHalf2x16() nothing to round.
float round_to_half(float x) {
#if HALF_ROUNDS_EVEN
    return x;
#else
    uint bits = floatBitsToUint(x);
    uint magnitude = bits & 0x7fffffffu;
    if (magnitude < 0x38800000u) { // subnormal as f16: a multiple of 2^-24
        magnitude = floatBitsToUint(roundEven(abs(x) * 16777216.0) * (1.0 / 16777216.0));
    } else if (magnitude < 0x477ff000u) {
        magnitude = (magnitude + 0xfffu + (magnitude >> 13 & 1u)) & ~0x1fffu;
    } else {
        magnitude = magnitude > 0x7f800000u ? 0x7fc00000u : 0x7f800000u;
    }
    return uintBitsToFloat(bits & 0x80000000u | magnitude);
#endif
}

// These convert between a word and two 16-bit elements, of which the first is in the low half.
vec2 unpack_f16(uint word) {
    return unpackHalf2x16(word);
}

uint pack_f16(vec2 pair) {
    return packHalf2x16(vec2(round_to_half(pair.x), round_to_half(pair.y)));
}

vec2 unpack_bf16(uint word) {
    return uintBitsToFloat(uvec2(word << 16, word & 0xffff0000u));
}

uint pack_bf16(vec2 pair) {
    uvec2 bits = floatBitsToUint(pair);
    bits = mix(bits + 0x7fffu + (bits >> 16 & 1u), uvec2(0x7fc00000u), isnan(pair));
    return bits.x >> 16 | bits.y & 0xffff0000u;
}

ivec2 unpack_u16(uint word) {
    return ivec2(word & 0xffffu, word >> 16);
}

ivec2 unpack_i16(uint word) {
    return ivec2(word << 16, word) >> 16;
}

// The elements must be in the range of u16, or else be masked.
uint pack_u16(uvec2 pair) {
    return pair.x | pair.y << 16;
}

#define pack_i16(pair) pack_u16(uvec2(pair) & 0xffffu)
