// Bit fields, counts and carries, which exist in 32 bits alone.
V a = OPERAND(0), b = OPERAND(1), high, low;
SIGNED sa = SIGNED(a), sb = SIGNED(b), signed_high, signed_low;

EXACT(bitCount(a), count_bits(a));
EXACT(bitCount(sa), count_bits(a));
EXACT(findLSB(a), highest_bit(a & -a));
EXACT(findMSB(a), highest_bit(a));
EXACT(findMSB(sa), highest_bit(sa < 0 ? ~sa : sa));
EXACT(bitfieldReverse(a), reverse_bits(a));
EXACT(bitfieldExtract(a, 5, 9), a >> 5 & 0x1FF);
EXACT(bitfieldExtract(sa, 5, 9), extend_sign(a >> 5, 9));
EXACT(bitfieldExtract(sa, 0, 32), a);
EXACT(bitfieldExtract(sa, 7, 0), 0);
EXACT(bitfieldInsert(a, b, 28, 4), (a & 0xFFFFFFF) | b << 28);
EXACT(bitfieldInsert(a, b, 0, 32), b);
EXACT(uaddCarry(a, b, high), a + b);
EXACT(high, (a + b) >> 32);
EXACT(usubBorrow(a, b, high), a - b);
EXACT(high, a < b);
EXACT((umulExtended(a, b, high, low), high), a * b >> 32);
EXACT(low, a * b);
EXACT((imulExtended(sa, sb, signed_high, signed_low), signed_high), sa * sb >> 32);
EXACT(signed_low, a * b);
EXACT(floatBitsToUint(FLOAT(a)), float_bits((double)a));
EXACT(floatBitsToInt(FLOAT(sa)), float_bits((double)sa));
EXACT(V(FLOAT(a & 0xFFFFFF00u)), a & 0xFFFFFF00u);
EXACT(SIGNED(FLOAT(sa & ~0xFF)), a & 0xFFFFFF00u);
EXACT(floatBitsToUint(-intBitsToFloat(sa & 0x7FFFFF | 0x40000000)), (a & 0x7FFFFF) | 0xC0000000u);
