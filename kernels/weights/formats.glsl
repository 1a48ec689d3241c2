// The formats of weights. FORMAT has the value of weft_weight_format. A weight is
// scale * (code - ZERO) + offset, where a code has CODE_BITS bits. Each format gives:
//     stored_code(k), stored_scales(k), stored_supers(k)   for pack.comp, from the bytes of a row as
//                     files store it: a weight's code, the word of scales for the 64 weights from k
//                     on, and the word that the 256 from k on share
//     scaling(scales, supers, part)   the scale and the offset of the 16 weights from 16 * part on
// Formats whose codes are floats define HALVES, and have no ZERO.
#define FORMAT_F16 0
#define FORMAT_BF16 1
#define FORMAT_E4M3 2
#define FORMAT_E5M2 3
#define FORMAT_Q8_0 4
#define FORMAT_Q4_0 5
#define FORMAT_Q4_K 6
#define FORMAT_Q6_K 7

// These agree with the table in weights.c.
#define HAS_SCALES (FORMAT >= FORMAT_Q8_0)
#define HAS_SUPERS (FORMAT >= FORMAT_Q4_K)
#define HAS_ROW_FACTORS (FORMAT == FORMAT_E4M3 || FORMAT == FORMAT_E5M2)
#define HAS_ROW_POWERS (FORMAT == FORMAT_BF16)
#define HAS_OFFSETS (FORMAT == FORMAT_Q4_K)

#define stored_short(at) (stored_byte(at) | stored_byte((at) + 1) << 8)

#if FORMAT == FORMAT_F16 || FORMAT == FORMAT_BF16
#define CODE_BITS 16
#define HALVES(pair) (pair)
#define stored_code(k) stored_short(2 * (k))
#define scaling(scales, supers, part) vec2(1, 0)

#elif FORMAT == FORMAT_E5M2 // the high byte of an f16
#define CODE_BITS 8
#define HALVES(pair) ((pair) << 8)
#define stored_code(k) stored_byte(k)
#define scaling(scales, supers, part) vec2(1, 0)

#elif FORMAT == FORMAT_E4M3
// In the low bits of an f16's exponent, a code is 256 times too small. The carry from the one code
// that is a NaN sets the exponent's top bit.
#define CODE_BITS 8
#define HALVES(pair) (((pair) & 0x00800080u) << 8 | ((pair) & 0x007f007fu | ((pair) & 0x007f007fu) + 0x00010001u & 0x00800080u) << 7)
#define stored_code(k) stored_byte(k)
#define scaling(scales, supers, part) vec2(256, 0)

#elif FORMAT == FORMAT_Q8_0 || FORMAT == FORMAT_Q4_0 // a block is an f16 scale and 32 codes
#if FORMAT == FORMAT_Q8_0
#define CODE_BITS 8
#define ZERO 128
#define stored_code(k) (stored_byte((k) / 32 * 34 + 2 + (k) % 32) ^ 0x80u)
#else
#define CODE_BITS 4
#define ZERO 8
#define stored_code(k) (stored_byte((k) / 32 * 18 + 2 + (k) % 16) >> (k) % 32 / 16 * 4 & 15u)
#endif
#define stored_scale(k) ((k) < depth ? stored_short((k) / 32 * (2 + 4 * CODE_BITS)) : 0)
#define stored_scales(k) (stored_scale(k) | stored_scale((k) + 32) << 16)
#define scaling(scales, supers, part) vec2(unpackHalf2x16(scales)[(part) / 2], 0)

#elif FORMAT == FORMAT_Q4_K // two f16, eight pairs of 6-bit factors for them, and 256 codes
#define CODE_BITS 4
#define ZERO 0
#define stored_code(k) (stored_byte((k) / 256 * 144 + 16 + (k) % 256 / 64 * 32 + (k) % 32) >> (k) % 64 / 32 * 4 & 15u)
#define stored_factor(at, j, which)                                                                \
    ((j) < 4 ? stored_byte((at) + (j) + 4 * which) & 63u                                           \
             : stored_byte((at) + (j) + 4) >> 4 * which & 15u | stored_byte((at) + (j) % 4 + 4 * which) >> 6 << 4)
#define stored_factors(k) (stored_factor((k) / 256 * 144 + 4, (k) % 256 / 32, 0) | stored_factor((k) / 256 * 144 + 4, (k) % 256 / 32, 1) << 8)
#define stored_scales(k) (stored_factors(k) | stored_factors((k) + 32) << 16)
#define stored_supers(k) (stored_short((k) / 256 * 144) | stored_short((k) / 256 * 144 + 2) << 16)
#define scaling(scales, supers, part)                                                              \
    (unpackHalf2x16((supers) ^ 0x80000000u) * vec2(uvec2(scales) >> (part) / 2 * 16 + uvec2(0, 8) & 0xffu))

#else // Q6_K: the codes' low nibbles and high bits, sixteen signed factors, and an f16
#define CODE_BITS 6
#define ZERO 32
#define stored_code(k)                                                                             \
    (stored_byte((k) / 256 * 210 + (k) % 256 / 128 * 64 + (k) % 64) >> (k) % 128 / 64 * 4 & 15u |  \
     (stored_byte((k) / 256 * 210 + 128 + (k) % 256 / 128 * 32 + (k) % 32) >> (k) % 128 / 32 * 2 & 3u) << 4)
#define stored_scales(k) (stored_short((k) / 256 * 210 + 192 + (k) % 256 / 16) | stored_short((k) / 256 * 210 + 194 + (k) % 256 / 16) << 16)
#define stored_supers(k) stored_short((k) / 256 * 210 + 208)
#define scaling(scales, supers, part) vec2(unpackHalf2x16(supers).x * (int((scales) << 24 - 8 * (part)) >> 24), 0)
#endif
