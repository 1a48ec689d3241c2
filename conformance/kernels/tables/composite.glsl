// Vectors, arrays and structs as values, variables and arguments. VECTOR is (a, b, c, n).
V a = OPERAND(0), b = OPERAND(1), c = OPERAND(2), n = OPERAND(3);
V two = n % 2u, three = n % 3u, four = n % 4u;

EXACT(VECTOR[four], PICK(n, a, b, c, n));
EXACT(weigh(VECTOR.wwxz), weigh(n, n, a, c));
EXACT(weigh(uvec4(VECTOR.zy, uvec2(a))), weigh(c, b, a, a));
EXACT(swizzled_store(VECTOR), weigh(b, b + n, a, b + n));
EXACT(indexed_store(VECTOR, four), weigh(a, b, c, n) - PICK(n, a, 3 * b, 5 * c, 7 * n));
EXACT(swapped_parts(VECTOR, 1 + two), two ? weigh(c, b, a, n) : weigh(b, a, c, n));
EXACT(out_arguments(a), weigh(a >> 16, 1, a >> 8 & 0xFF, a & 0xFF));

EXACT(PRIMES[n % 8], n & 4 ? PICK(n, 11, 13, 17, 19) : PICK(n, 2, 3, 5, 7));
EXACT(CONSTANTS[two].list[three], 4 + 4 * two + three);
EXACT(CONSTANTS[two].flag, !two);
EXACT(OUTER.inners[two].vector[three], (two ? 1 : b) + three);
EXACT(OUTER.inners[two].flag, two || a < b);
EXACT(OUTER.matrix[two][1], 2 + 2 * two);
EXACT(OUTER == make_outer(a, c), b == c);
EXACT((a < b ? OUTER.inners[0] : CONSTANTS[1]).list[2], a < b ? a + 3 : 10);
EXACT(reversed(uint[](a, b, c))[three], PICK(three, c, b, a, 0));
EXACT(changes_its_copy(uint[](a, b, c), three), PICK(three, b + c, a + c, a + b, 0));
EXACT(assigned_from_itself(uint[](a, b, c)), weigh(b, c, a, 0));
EXACT(copy_is_separate(OUTER, three), weigh(a + three + 101, a + three + 1, 0, b + three));
EXACT(filled_grid(a, three, four), a + 4 * three + four);
EXACT(fresh_each_round(n), 16 * n);

// Each invocation has its own globals, with their first values.
EXACT(next_call(), 100);
EXACT(two == 1 ? next_call() : 0, 101 * two);
EXACT(next_call(), 101 + two);
