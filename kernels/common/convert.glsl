// Conversions between element types, with the same result on every device.

// To integers, floats round toward zero and saturate, and NaN gives 0.
#define SATURATING_CASTS(real)                                                                     \
    int to_int(real x) {                                                                           \
        return isnan(x) ? 0 : x >= 2147483648.0 ? 0x7fffffff : int(max(x, real(-2147483648.0)));   \
    }                                                                                              \
    uint to_uint(real x) {                                                                         \
        return isnan(x) ? 0u : x >= 4294967296.0 ? 0xffffffffu : uint(max(x, real(0)));            \
    }
SATURATING_CASTS(float)
SATURATING_CASTS(double)

int to_int(int x) { return x; }
int to_int(uint x) { return int(x); }
uint to_uint(int x) { return uint(x); }
uint to_uint(uint x) { return x; }
#define to_float(x) float(x)
#define to_double(x) double(x)

// The host passes a value of any type as a uvec2. These recover the value.
#define words_to_float(words) uintBitsToFloat((words).x)
#define words_to_double(words) packDouble2x32(words)
#define words_to_int(words) int((words).x)
#define words_to_uint(words) ((words).x)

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

uvec2 unpack_u16(uint word) {
    return uvec2(word & 0xffffu, word >> 16);
}

uint pack_u16(uvec2 pair) {
    return pair.x | pair.y << 16;
}
