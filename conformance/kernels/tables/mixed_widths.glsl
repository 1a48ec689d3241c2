// Conversions and bit casts between types of different widths.
V a = OPERAND(0), n = OPERAND(3);

EXACT(int64_t(int8_t(a)), extend_sign(a, 8));
EXACT(int64_t(int16_t(a)), extend_sign(a, 16));
EXACT(uint16_t(int8_t(a)), extend_sign(a, 8) & 0xFFFF);
EXACT(int16_t(uint8_t(a)), a & 0xFF);
EXACT(uint8_t(uint16_t(a) >> 4), a >> 4 & 0xFF);
EXACT(pack64(unpack32(a).yx), a >> 32 | a << 32);
EXACT(pack64(unpack16(a).yzwx), a >> 16 | a << 48);
EXACT(pack32(unpack8(uint(a)).wxyz), (a >> 24 & 0xFF) | (a & 0xFFFFFF) << 8);
EXACT(pack16(unpack8(uint16_t(a)).yx), (a >> 8 & 0xFF) | (a & 0xFF) << 8);
EXACT(int64_t(unpack8(int(a))[uint(n) % 4]), extend_sign(a >> n % 4 * 8, 8));
EXACT(int64_t(unpack16(int(a)).y), extend_sign(a >> 16, 16));

EXACT(doubleBitsToUint64(double(a)), double_bits((double)a));
EXACT(doubleBitsToUint64(double(int64_t(a))), double_bits((double)(int64_t)a));
EXACT(doubleBitsToUint64(double(uint(a))), double_bits((uint32_t)a));
EXACT(doubleBitsToUint64(double(int8_t(a))), double_bits((double)extend_sign(a, 8)));
EXACT(uint64_t(double(a >> 11 << 11)), a >> 11 << 11);
EXACT(int64_t(double(int64_t(a) >> 11) * 0.5), ((int64_t)a >> 11) / 2);
EXACT(uint64_t(float(a >> 40 << 40)), a >> 40 << 40);
EXACT(int64_t(float(int64_t(a) >> 40 << 40)), a >> 40 << 40);
EXACT(pack64(unpackDouble2x32(double(n) / 4)), double_bits((double)n / 4));
EXACT(packDouble2x32(uvec2(a, 0x43300000)), (uint64_t)1 << 52 | (uint32_t)a);
EXACT(doubleBitsToUint64(double[](0.1lf, 1.7976931348623157e308lf)[uint(n % 2)]), double_bits(n % 2 ? DBL_MAX : 0.1));
EXACT(floatBitsToUint(Ldexp(1.5, int64_t(n) - 30)), float_bits(1.5 * (double)(1ULL << n) / 0x1p30));
EXACT(floatBitsToUint(Ldexp(1.5, int64_t(n) - 0x100000000l)), 0);

EXACT(float16BitsToUint16(float16_t(int8_t(a))), half_bits((double)extend_sign(a, 8)));
EXACT(float16BitsToUint16(float16_t(double(n) / 8)), half_bits((double)n / 8));
EXACT(float16BitsToUint16(float16_t(n)), half_bits((double)n));
EXACT(uint16_t(uint16BitsToFloat16(uint16_t(0x4400 + (n % 32 << 8)))), (4 + n % 4) << n % 32 / 4);
EXACT(int64_t(int8_t(-float16_t(n) * 1.5hf)), -(n * 3 / 2));
EXACT(doubleBitsToUint64(double(float16_t(n) * 0.25hf)), double_bits((double)n / 4));
EXACT(packFloat2x16(f16vec2(n, -2.0hf)), half_bits((double)n) | 0xC0000000u);
EXACT(packFloat2x16(unpackFloat2x16(uint(a) & 0xBFFFBFFFu | 0x04000400u).yx) & 0xFFFFu, (a >> 16 & 0xBFFF) | 0x400);
EXACT(a + 0x123456789ABCDEF0ul, a + ((uint64_t)0x12345678 << 32 | 0x9ABCDEF0u));
EXACT(int64_t(a) < -5000000000l, (int64_t)a < -(int64_t)50000 * 100000);
