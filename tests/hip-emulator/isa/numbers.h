/* The types of operands, and how a register holds each. Nothing here branches, so that loops over
 * the lanes of a wave become vector code. */
#ifndef HIP_EMULATOR_ISA_NUMBERS_H
#define HIP_EMULATOR_ISA_NUMBERS_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

typedef uint16_t u16;
typedef int16_t i16;
typedef uint32_t u32;
typedef int32_t i32;
typedef uint64_t u64;
typedef int64_t i64;
typedef double f16; /* exact for a product of two halves, and rounded when it is stored */
typedef float f32;
typedef double f64;
typedef uint32_t bit;  /* a lane's bit of a mask in scalar registers, such as VCC */
typedef uint32_t none; /* an operand that the instruction does not have */

/* Lower case, so that the tables of instructions can paste a type's name on. */
typedef enum __attribute__((packed)) value_type {
    type_none,
    type_bit,
    type_u16,
    type_i16,
    type_f16,
    type_u32,
    type_i32,
    type_f32,
    type_u64,
    type_i64,
    type_f64,
} value_type;

static inline unsigned bits_of_type(value_type type) {
    return type >= type_u64 ? 64 : type >= type_u32 ? 32 : 16;
}

static inline bool is_float(value_type type) {
    return type == type_f16 || type == type_f32 || type == type_f64;
}

static inline u32 float_bits(float value) {
    u32 bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline float float_from_bits(u32 bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline u64 double_bits(double value) {
    u64 bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline double double_from_bits(u64 bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Reads the low 16 bits. */
static inline float half_from_bits(u32 bits) {
    u32 moved = (bits & 0x7fff) << 13;
    u32 finite = float_bits(float_from_bits(moved) * 0x1p112F);
    u32 magnitude = (bits & 0x7c00) == 0x7c00 ? moved | 0x7f800000 : finite;
    return float_from_bits(magnitude | (bits & 0x8000) << 16);
}

/* Rounds to nearest even. Adding 2^42 times the value's power of two does the rounding, and leaves
 * the half's significand in the low bits of the sum. */
static inline u32 half_bits(double value) {
    const u64 least = 1023 - 14, infinity = 0x7c00;
    u64 bits = double_bits(value);
    double magnitude = fabs(value) < 65536 ? fabs(value) : 65536;
    u64 exponent = double_bits(magnitude) >> 52;
    exponent = exponent < least ? least : exponent;
    u64 addend = (exponent + 42) << 52;
    u64 half = double_bits(magnitude + double_from_bits(addend)) - addend;
    half += (exponent - least) << 10;
    half = isnan(value) ? infinity | 0x200 | (bits >> 42 & 0x3ff) : half;
    return (u32)(half | (bits >> 48 & 0x8000));
}

static inline float bfloat_from_bits(u32 bits) {
    return float_from_bits(bits << 16);
}

static inline float flush_float(float value) {
    return fabsf(value) < 0x1p-126F ? copysignf(0, value) : value;
}

static inline float flush_half(float value) {
    return fabsf(value) < 0x1p-14F ? copysignf(0, value) : value;
}

/* `count` may be 0 to 64. */
static inline u64 low_bits(unsigned count) {
    return count < 64 ? ((u64)1 << count) - 1 : UINT64_MAX;
}

/* Takes the low `count` bits, 0 to 64 of them, as a signed number. */
static inline i64 sign_extend(u64 value, unsigned count) {
    return count ? (i64)(value << (64 - count)) >> (64 - count) : 0;
}

#endif
