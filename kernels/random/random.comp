#version 450
// Philox4x32-10 (Salmon and others, 2011). Each counter gives a quad, and each invocation makes two.
#include "common/common.glsl"

// These have the values of weft_distribution.
#define BITS 0
#define UNIFORM 1
#define NORMAL 2

layout(push_constant) uniform Push {
    uvec2 seed;
    uvec2 first_counter;
    uint capacity;
    TRAILER
};
#include "common/length.glsl"

#define NAME result
#define BINDING 0
#define AS_ELEMENTS
#include "common/output.glsl"

uvec4 philox(uvec4 words, uvec2 key) {
    UNROLLED(round, 10) {
        uvec2 high, low;
        umulExtended(uvec2(0xd2511f53u, 0xcd9e8d57u), words.xz, high, low);
        words = uvec4(high.y ^ words.y ^ key.x, low.y, high.x ^ words.w ^ key.y, low.x);
        key += uvec2(0x9e3779b9u, 0xbb67ae85u);
    }
    return words;
}

// Only sums and products round alike on all devices, so the functions below use nothing else.
float multiply_add(float a, float b, float c) {
    precise float result = a * b + c;
    return result;
}

// -2 log(u), for u = (word | 1) / 2^32, cut to 24 bits.
float squared_radius(uint word) {
    int top = findMSB(word | 1);
    uint significand = (word | 1) << 31 - top >> 8;
    int halved = int(significand > 0xb504f3u); // to keep 1 + f within a factor of sqrt(2) of 1
    float f = float(int(significand << 1 - halved) - 0x1000000) * (1.0 / 0x1000000);
    const float terms[] = {-0.141596466, 0.14834787, -0.165884882, 0.199720502,
                           -0.250011474, 0.333336711, -0.49999997, 1};
    float sum = 0.0878726542;
    UNROLLED(k, 8) {
        sum = multiply_add(sum, f, terms[k]);
    }
    precise float logarithm = multiply_add(float(top + halved - 32), 0.693147181, sum * f);
    return -2 * logarithm;
}

// Newton's steps for the reciprocal root, and a last one for the root itself.
float root_of(float x) {
    precise float y = uintBitsToFloat(0x5f375a86u - (floatBitsToUint(x) >> 1));
    precise float negated_half = -0.5 * x;
    UNROLLED(k, 2) {
        y *= multiply_add(negated_half * y, y, 1.5);
    }
    precise float root = x * y;
    return multiply_add(multiply_add(-root, root, x), 0.5 * y, root);
}

// The cosine and the sine of a part of a turn: the word's top 25 bits and a 1, over 2^26.
vec2 direction_of(uint word) {
    precise float x = float(int(word << 2) >> 8 | 1) * (0.785398163 / 0x800000);
    precise float square = x * x;
    const vec2 terms[] = {vec2(-1.0 / 720, -1.0 / 5040), vec2(1.0 / 24, 1.0 / 120),
                          vec2(-1.0 / 2, -1.0 / 6), vec2(1)};
    precise vec2 point = vec2(1.0 / 40320, 1.0 / 362880);
    UNROLLED(k, 4) {
        point = point * square + terms[k];
    }
    point.y *= x;
    uint quarters = word + 0x20000000u >> 30;
    point = (quarters & 1) != 0 ? vec2(-point.y, point.x) : point;
    return (quarters & 2) != 0 ? -point : point;
}

vec2 box_muller(uvec2 words) {
    precise vec2 pair = root_of(squared_radius(words.x)) * direction_of(words.y);
    return pair;
}

ELEMENT4 distributed(uvec4 words) {
#if DISTRIBUTION == BITS
    return ELEMENT4(words);
#elif DISTRIBUTION == NORMAL
    return ELEMENT4(box_muller(words.xy), box_muller(words.zw));
#elif TYPE_0 == F64
    return dvec4(words) * (1.0lf / 4294967296.0lf);
#else
    // No more bits are taken than the type holds, so nothing rounds up to 1.
    const uint kept = TYPE_0 == F32 ? 24 : TYPE_0 == F16 ? 11 : 8;
    return vec4(words >> 32 - kept) * (1.0 / (1 << kept));
#endif
}

void main() {
    uint count = limited(capacity);
    UNROLLED(k, 2) {
        uint quad = (2 * gl_WorkGroupID.x + k) * GROUP_SIZE + gl_LocalInvocationID.x;
        uvec2 counter = unpackUint2x32(packUint2x32(first_counter) + quad);
        result_set4_until(4 * quad, 1, count, distributed(philox(uvec4(counter, 0, 0), seed)));
    }
}
