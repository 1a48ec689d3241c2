// What takes scalars of 32 bits: fields at any place, packing, literals and signedness.
V a = OPERAND(0), b = OPERAND(1), n = OPERAND(3), d = OPERAND(4);
int sa = INT(a), sb = INT(b);
int offset = INT(n), count = INT(b % (33u - n));

EXACT(bitfieldExtract(a, offset, count), a >> offset & low_bits(count));
EXACT(bitfieldExtract(sa, offset, count), extend_sign(a >> offset, count));
EXACT(bitfieldInsert(a, d, offset, count), (a & ~(low_bits(count) << offset)) | (d & low_bits(count)) << offset);

// An operation whose result is undefined does no harm while nothing uses it.
EXACT(mix(a / b, 0u, b == 0u), b ? a / b : 0);
EXACT(mix(a % b, 0u, b == 0u), b ? a % b : 0);
EXACT(mix(sa / sb, 0, b != d), b == d ? quotient(sa, sb) : 0);
EXACT(mix(a << b, 0u, b > 31u), b > 31 ? 0 : a << b);
EXACT(mix(uint(float(sa)), 0u, a > 999u), a > 999 ? 0 : a);

// Logic, with and without branches.
EXACT(a < b && n < 9u, a < b && n < 9);
EXACT(a < b || n < 9u, a < b || n < 9);
EXACT(a < b ^^ n < 9u, (a < b) != (n < 9));
EXACT(!(a < b), a >= b);
EXACT(any(bvec3(a & 1u, b & 1u, n & 1u)), (a | b | n) & 1);
EXACT(all(bvec4(a & 1u, b & 1u, n & 1u, d & 1u)), a & b & n & d & 1);
EXACT(any(not(bvec2(a & 1u, b & 1u))), ~(a & b) & 1);
EXACT(uvec2(a, n) == uvec2(b, n), a == b);
EXACT((a < b ? uvec2(a, n) : uvec2(b, d)).y, a < b ? n : d);

// The opcode decides signedness, whatever the operands' types say.
EXACT(OpIAdd(sa, b), a + b);
EXACT(OpSDiv(a, d), quotient(sa, INT(d)));
EXACT(OpSRem(a >> 1, d >> 1 | 1u), (a >> 1) % (d >> 1 | 1));
EXACT(OpSNegate(a), -a);
EXACT(OpULessThan(sa, sb), a < b);
EXACT(OpSLessThan(a, b), sa < sb);
EXACT(OpShiftRightLogical(sa, n), a >> n);
EXACT(OpShiftRightArithmetic(a, n), sa >> n);
EXACT(floatBitsToUint(OpConvertSToF(a)), float_bits(sa));
EXACT(floatBitsToUint(OpConvertUToF(sa)), float_bits((double)a));
EXACT(OpConvertFToS(-float(n)), -n);
EXACT(OpBitFieldUExtract(sa, 20, 12), a >> 20);
EXACT(SAbs(a), sa < 0 ? -a : a);
EXACT(UMin(sa, sb), MIN(a, b));
EXACT(SMax(a, b), MAX(sa, sb));
EXACT(weft_main(a, b), (a * 3 - b + 5) ^ 7);

// Each pack of an unpack gives the bits back, but for the lowest signed value.
EXACT(packUnorm4x8(unpackUnorm4x8(a).wzyx), a >> 24 | (a >> 8 & 0xFF00) | (a & 0xFF00) << 8 | a << 24);
EXACT(packSnorm4x8(unpackSnorm4x8(a | 0x01010101u)), a | 0x01010101);
EXACT(packUnorm2x16(unpackUnorm2x16(a).yx), a >> 16 | a << 16);
EXACT(packSnorm2x16(unpackSnorm2x16(a | 0x00010001u)), a | 0x00010001);
EXACT(packHalf2x16(unpackHalf2x16(a & 0xBFFFBFFFu | 0x04000400u)), (a & 0xBFFFBFFFu) | 0x04000400);
EXACT(packUnorm4x8(vec4(-float(n), n + 1u, 0.2, n / 31.0)), 0x33FF00 | (n * 510 + 31) / 62 << 24);
EXACT(packSnorm4x8(vec4(-1.0 - n, n + 1u, -0.25, 0)), 0xE07F81);
EXACT(packUnorm2x16(vec2(-float(n), n + 1u)), 0xFFFF0000u);
EXACT(packSnorm2x16(vec2(-1.0 - n, n + 1u)), 0x7FFF8001);
EXACT(packHalf2x16(vec2(n, -0.375)), half_bits((double)n) | 0xB6000000u);
EXACT(roundEven(unpackUnorm4x8(a).z * 255.0), a >> 16 & 0xFF);
EXACT(roundEven(unpackUnorm2x16(a).y * 65535.0), a >> 16);
EXACT(int(roundEven(unpackSnorm4x8(a).w * 127.0)), MAX(sa >> 24, -127));
EXACT(int(roundEven(unpackSnorm2x16(a).y * 32767.0)), MAX(sa >> 16, -32767));
EXACT(unpackHalf2x16(0x4400u + (n << 8)).x, (4 + n % 4) << n / 4);
EXACT(OpQuantizeToF16(float(n) + 1.00001), n + 1);
EXACT(floatBitsToUint(OpQuantizeToF16(float(n) + 70000.0)), 0x7F800000);
EXACT(floatBitsToUint(OpQuantizeToF16(1e-9 * float(n))), 0);

// Literals are exact, and keep their type. A table keeps a compiler from folding them away.
EXACT(floatBitsToUint(float[](0.1, 16777215.0, 1.00000012, 1e10)[n % 4]), PICK(n, 0x3DCCCCCD, 0x4B7FFFFF, 0x3F800001, 0x501502F9));
EXACT(floatBitsToUint(float[](3.40282347e38, 1.17549435e-38, -1.0 / 0.0, -2.5)[n % 4]), PICK(n, 0x7F7FFFFF, 0x00800000, 0xFF800000u, 0xC0200000u));
EXACT(floatBitsToUint(float(n) * 0.1), float_bits((double)n * (float)0.1));
EXACT(sa < -2147483647 - 1 + offset, sa < INT32_MIN + offset);
EXACT(a > 0x80000000u, a > 0x80000000u);
EXACT(sa - -5, a + 5);
EXACT(- -sa, a);
