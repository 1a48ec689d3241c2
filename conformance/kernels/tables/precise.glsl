// `precise` forbids fusing and reordering. c is the rounded product of a and b, so a fused
// operation would give the rounding error instead of 0.
V a = OPERAND(0), b = OPERAND(1), c = OPERAND(2), large = OPERAND(3);

EXACT(product_minus(a, b, c), (float)(a * b) - c);
EXACT(product_minus(vec2(b, -a), b, vec2(1, -c)).y, c - (float)(a * b));
EXACT(product_plus(-a, b, c), c - (float)(a * b));
EXACT(added_and_taken(a, large), (float)(a + large) - large);
EXACT(added_and_taken(a, 4096.0), (float)(a + 4096) - 4096);
NEAR(OpFRem(floor(a) + 0.25, 1.5), fmod(floor(a) + 0.25, 1.5), 0, ULP(16));
NEAR(OpFRem(floor(a) + 0.25, -3.0), fmod(floor(a) + 0.25, -3), 0, ULP(16));

// The older forms, whose second result goes through a pointer.
V whole;
INT exponent;
EXACT(Modf(a, whole), a - trunc(a));
EXACT(whole, trunc(a));
EXACT(Frexp(a, exponent), ldexp(a, -1 - ilogb(a)));
EXACT(exponent, 1 + ilogb(a));
