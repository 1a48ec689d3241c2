// See ballot.glsl. These take types of other widths than 32 bits.
EXACT(subgroupAdd(uint8_t(x)), ALL(0, s + v) & 0xFF);
EXACT(int(subgroupExclusiveMin(int8_t(x))), BELOW(127, MIN(INT(s), (int8_t)v)));
EXACT(int(subgroupMax(int16_t(x))), ALL(INT16_MIN, MAX(INT(s), (int16_t)v)));
EXACT(subgroupAdd(uint64_t(x) << 8) >> 16, ALL(0, s + v) >> 8);
EXACT(subgroupInclusiveMin(int64_t(int(x)) << 24) >> 24, UP_TO(INT32_MAX, MIN(INT(s), INT(v))));
EXACT(subgroupAdd(float16_t(x % 16)), ALL(0, s + v % 16));
EXACT(subgroupInclusiveAdd(double(x)) / 64, UP_TO(0, s + v) / 64);
EXACT(subgroupShuffleXor(uint64_t(x) << 20, 1) >> 20, AT(LANE ^ 1));
EXACT(subgroupShuffle(f16vec2(1, x % 100), x % SIZE).y, AT(x % SIZE) % 100);
EXACT(subgroupShuffleDown(u8vec4(x), 1).w, AT(LANE + 1) & 0xFF);
EXACT(subgroupBroadcastFirst(double(x)), AT(ALL(99, MIN(s, l))));

// The older extensions, whose ballot is 64 bits wide.
EXACT(ballotARB(x % 2 == 1) >> 16, ALL(0, s | v % 2 << l) >> 16);
EXACT(ballotARB(x % 2 == 1), ALL(0, s | v % 2 << l));
EXACT(readFirstInvocationARB(x), AT(ALL(99, MIN(s, l))));
EXACT(readInvocationARB(x, SIZE - 1), AT(SIZE - 1));
EXACT(allInvocationsARB(x % 16 != 0), ALL(1, s && v % 16 != 0));
EXACT(anyInvocationARB(x % 16 == 0), ALL(0, s || v % 16 == 0));
EXACT(allInvocationsEqualARB(x % 16 == 0), ALL(1, s && (v % 16 == 0) == (x % 16 == 0)));
