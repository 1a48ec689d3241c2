/* Seeded random values, and arrays of any scalar type. */
#include "conformance/case.h"

#include <math.h>
#include <string.h>

uint32_t wf_random(wf_test *t) {
    t->random = t->random * 6364136223846793005ULL + 1442695040888963407ULL;
    return (uint32_t)(((t->random ^ t->random >> 29) * 0xBF58476D1CE4E5B9ULL) >> 32);
}

uint32_t wf_random_below(wf_test *t, uint32_t limit) {
    return (uint32_t)((uint64_t)wf_random(t) * limit >> 32);
}

double wf_random_real(wf_test *t, double low, double high) {
    double coarse = wf_random(t) * 0x1p-32;
    return low + (high - low) * (coarse + (wf_random(t) >> 11) * 0x1p-53);
}

void *wf_random_bytes(wf_test *t, size_t size) {
    uint32_t *words = wf_scratch(t, size + 3);
    for (size_t i = 0; 4 * i < size; i++) {
        words[i] = wf_random(t);
    }
    return words;
}

void *wf_random_values(wf_test *t, weft_type type, size_t count, double low, double high) {
    void *values = wf_scratch(t, count * weft_type_size(type));
    for (size_t i = 0; i < count; i++) {
        double value = wf_random_real(t, low, high);
        wf_store_real(type, values, i, wf_is_float(type) ? value : floor(value));
    }
    return values;
}

/* The stored bits of a float's fraction, and the exponent of its smallest normal value. */
typedef struct float_format {
    int fraction_bits;
    int min_exponent;
} float_format;

static const float_format formats[] = {
    [WEFT_TYPE_F32] = {23, -126},
    [WEFT_TYPE_F16] = {10, -14},
    [WEFT_TYPE_BF16] = {7, -126},
    [WEFT_TYPE_F64] = {52, -1022},
};

bool wf_is_float(weft_type type) {
    return (size_t)type < WF_LENGTH(formats);
}

static bool is_signed(weft_type type) {
    return type == WEFT_TYPE_I8 || type == WEFT_TYPE_I16 || type == WEFT_TYPE_I32 ||
           type == WEFT_TYPE_I64;
}

double wf_ulp(weft_type type, double value) {
    if (!wf_is_float(type)) {
        return 1;
    }
    return ldexp(1,
                 (int)fmax(ilogb(value), formats[type].min_exponent) - formats[type].fraction_bits);
}

uint64_t wf_load_bits(weft_type type, const void *values, size_t index) {
    size_t size = weft_type_size(type);
    uint64_t bits = 0;
    memcpy(&bits, (const char *)values + index * size, size);
    uint64_t sign = is_signed(type) ? 1ULL << (8 * size - 1) : 0;
    return (bits ^ sign) - sign;
}

void wf_store_bits(weft_type type, void *values, size_t index, uint64_t bits) {
    size_t size = weft_type_size(type);
    memcpy((char *)values + index * size, &bits, size);
}

static double decode_short_float(float_format format, unsigned bits) {
    unsigned one = 1U << format.fraction_bits;
    unsigned fraction = bits % one;
    int exponent = (int)((bits & 0x7FFF) / one);
    int scale = format.min_exponent - format.fraction_bits;
    double value = exponent ? ldexp(one + fraction, scale + exponent - 1) : ldexp(fraction, scale);
    if (exponent == (int)(0x7FFF / one)) {
        value = fraction ? NAN : INFINITY;
    }
    return bits & 0x8000 ? -value : value;
}

static unsigned encode_short_float(weft_type type, double value) {
    unsigned one = 1U << formats[type].fraction_bits;
    unsigned infinity = 0x7FFF / one * one;
    if (isnan(value)) {
        return infinity + one / 2;
    }
    double size = fmin(fabs(value), 0x1p200);
    double ulp = wf_ulp(type, size);
    double bits = log2(ulp / wf_ulp(type, 0)) * one + nearbyint(size / ulp);
    return (unsigned)fmin(bits, infinity) | (signbit(value) ? 0x8000 : 0);
}

typedef union scalar {
    uint64_t bits;
    float f32;
    double f64;
} scalar;

double wf_load_real(weft_type type, const void *values, size_t index) {
    scalar value = {wf_load_bits(type, values, index)};
    switch (type) {
    case WEFT_TYPE_F32:
        return value.f32;
    case WEFT_TYPE_F64:
        return value.f64;
    case WEFT_TYPE_F16:
    case WEFT_TYPE_BF16:
        return decode_short_float(formats[type], (unsigned)value.bits);
    default:
        return is_signed(type) ? (double)(int64_t)value.bits : (double)value.bits;
    }
}

void wf_store_real(weft_type type, void *values, size_t index, double value) {
    scalar stored = {0};
    if (type == WEFT_TYPE_F32) {
        stored.f32 = (float)value;
    } else if (type == WEFT_TYPE_F64) {
        stored.f64 = value;
    } else if (wf_is_float(type)) {
        stored.bits = encode_short_float(type, value);
    } else {
        stored.bits = value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
    }
    wf_store_bits(type, values, index, stored.bits);
}
