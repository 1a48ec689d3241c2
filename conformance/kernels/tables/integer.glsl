// Integers of every width. The references work in 64 bits, and wrap() cuts to the width.
// n is a shift within the width, and d can divide a, with a sign or without.
V a = OPERAND(0), b = OPERAND(1), c = OPERAND(2), n = OPERAND(3), d = OPERAND(4);
SIGNED sa = SIGNED(a), sb = SIGNED(b), sc = SIGNED(c), sd = SIGNED(d);

EXACT(a + b, a + b);
EXACT(a - b, a - b);
EXACT(a * b, a * b);
EXACT(a * b + c, a * b + c);
EXACT(-sa, -a);
EXACT(sa + sb, a + b);
EXACT(sa * sb, a * b);
EXACT(a / d, a / d);
EXACT(a % d, a % d);
EXACT(sa / sd, quotient(sa, sd));
EXACT(SIGNED(a >> 1) % SIGNED(d >> 1 | V(1)), (a >> 1) % (d >> 1 | 1));
EXACT(a / V(7), a / 7);
EXACT(a % V(10), a % 10);
EXACT(sa / SIGNED(4), sa / 4);
EXACT(sa / SIGNED(-3), sa / -3);

// A kernel may divide by zero if it discards the result.
EXACT(mix(a / b, c, COMPARE(b, ==, equal, V(0))), b ? a / b : c);
EXACT(mix(c % n, a, COMPARE(n, ==, equal, V(0))), n ? c % n : a);
EXACT(mix(sa / sc, sb, COMPARE(c + V(1), <, lessThan, V(2))), wrap(c + 1) < 2 ? sb : quotient(sa, sc));

EXACT(a & b, a & b);
EXACT(a | b, a | b);
EXACT(a ^ b, a ^ b);
EXACT(~a, ~a);
EXACT(a << n, a << n);
EXACT(sa << n, a << n);
EXACT(a >> n, a >> n);
EXACT(sa >> n, sa >> n);
EXACT(sa >> UINT(n), sa >> n);
EXACT(a << BITS - 1, a << (BITS - 1));

EXACT(COMPARE(a, ==, equal, b), a == b);
EXACT(COMPARE(a, !=, notEqual, b), a != b);
EXACT(COMPARE(a, <, lessThan, b), a < b);
EXACT(COMPARE(a, <=, lessThanEqual, b), a <= b);
EXACT(COMPARE(a, >, greaterThan, b), a > b);
EXACT(COMPARE(a, >=, greaterThanEqual, b), a >= b);
EXACT(COMPARE(sa, <, lessThan, sb), sa < sb);
EXACT(COMPARE(sa, <=, lessThanEqual, sb), sa <= sb);
EXACT(COMPARE(sa, >, greaterThan, sb), sa > sb);
EXACT(COMPARE(sa, >=, greaterThanEqual, sb), sa >= sb);
EXACT(COMPARE(BOOL(a), ==, equal, BOOL(b)), !a == !b);
EXACT(COMPARE(BOOL(a), !=, notEqual, BOOL(n)), !a != !n);

EXACT(min(a, b), MIN(a, b));
EXACT(max(a, b), MAX(a, b));
EXACT(min(sa, sb), MIN(sa, sb));
EXACT(max(sa, sb), MAX(sa, sb));
EXACT(clamp(a, min(b, c), c), MIN(MAX(a, b), c));
EXACT(clamp(sa, min(sb, sc), sc), MIN(MAX(sa, sb), sc));
EXACT(abs(sa), sa < 0 ? -a : a);
EXACT(sign(sa), (sa > 0) - (sa < 0));
EXACT(mix(a, b, BOOL(n & V(1))), n & 1 ? b : a);

// Signed arithmetic wraps, where C would let a compiler assume that it does not.
EXACT(COMPARE(sa + SIGNED(1), >, greaterThan, sa), SIGNED(a + 1) > sa);
EXACT(COMPARE(sa - sb, <, lessThan, SIGNED(0)), SIGNED(a - b) < 0);
EXACT(COMPARE(-sa, <, lessThan, SIGNED(0)), SIGNED(-a) < 0);
EXACT(sa * SIGNED(6) / SIGNED(3), SIGNED(a * 6) / 3);

// Narrow values stay narrow between operations, where C would widen them.
EXACT(a + b >> 1, wrap(a + b) >> 1);
EXACT(a * b / d, wrap(a * b) / d);
EXACT(~a >> n, wrap(~a) >> n);
EXACT(sa << n >> n, SIGNED(a << n) >> n);
EXACT(COMPARE(a - b, <, lessThan, c), wrap(a - b) < c);

EXACT(V(UINT(a) >> 4), (a & 0xFFFFFFFFu) >> 4);
EXACT(V(INT(sa) >> 7), (int32_t)sa >> 7);
EXACT(V(UINT(sa) >> 25), (uint32_t)sa >> 25);
EXACT(V(FLOAT(a >> BITS - 8) * 0.75), (a >> (BITS - 8)) * 3 / 4);
EXACT(SIGNED(FLOAT(sa >> BITS - 8) * 0.75), (sa >> (BITS - 8)) * 3 / 4);
EXACT(a ^ V(1) << BITS - 1, a ^ (uint64_t)1 << (BITS - 1));
EXACT(max(sa, SIGNED(1) << BITS - 1), a);
