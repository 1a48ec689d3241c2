// See ballot.glsl. The floats are small whole numbers, so that the order of a sum does not show.
EXACT(subgroupAdd(x), ALL(0, s + v));
EXACT(subgroupMul(x | 1), ALL(1, s * (v | 1)));
EXACT(subgroupMin(x), ALL(UINT32_MAX, MIN(s, v)));
EXACT(subgroupMax(int(x)), ALL(INT32_MIN, MAX(INT(s), INT(v))));
EXACT(subgroupAnd(x | x >> 1 | x >> 2), ALL(-1, s & (v | v >> 1 | v >> 2)));
EXACT(subgroupOr(1u << x % 32), ALL(0, s | 1u << v % 32));
EXACT(subgroupXor(x), ALL(0, s ^ v));
EXACT(subgroupXor(x % 2 == 1), ALL(0, s ^ v % 2));
EXACT(subgroupAdd(vec2(1, x % 100)).y, ALL(0, s + v % 100));
EXACT(-subgroupMax(-1.0 - x % 100), ALL(999, MIN(s, 1 + v % 100)));
EXACT(subgroupMin(float(x % 100)), ALL(999, MIN(s, v % 100)));

EXACT(subgroupInclusiveAdd(x), UP_TO(0, s + v));
EXACT(subgroupInclusiveAdd(float(x % 100)), UP_TO(0, s + v % 100));
EXACT(subgroupInclusiveMin(int(x)), UP_TO(INT32_MAX, MIN(INT(s), INT(v))));
EXACT(subgroupInclusiveMax(x), UP_TO(0, MAX(s, v)));
EXACT(subgroupInclusiveOr(x % 8 == 0), UP_TO(0, s || v % 8 == 0));

// The first active lane gets the operation's identity.
EXACT(subgroupExclusiveAdd(x), BELOW(0, s + v));
EXACT(subgroupExclusiveMul(x % 16 == 0 ? 2.0 : 1.0), BELOW(1, v % 16 ? s : 2 * s));
EXACT(subgroupExclusiveMin(x), BELOW(UINT32_MAX, MIN(s, v)));
EXACT(subgroupExclusiveMax(int(x)), BELOW(INT32_MIN, MAX(INT(s), INT(v))));
EXACT(min(subgroupExclusiveMin(float(x % 100)), 999.0), BELOW(999, MIN(s, v % 100)));
EXACT(subgroupExclusiveAnd(x), BELOW(-1, s & v));
EXACT(subgroupExclusiveAnd(x % 8 != 0), BELOW(1, s && v % 8 != 0));
