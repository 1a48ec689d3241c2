// See ballot.glsl. A cluster may not be wider than the subgroup.
EXACT(subgroupClusteredAdd(x, 1), x);
EXACT(SIZE < 2 ? 0 : subgroupClusteredMax(x, 2), SIZE < 2 ? 0 : CLUSTER(2, 0, MAX(s, v)));
EXACT(SIZE < 4 ? 0 : subgroupClusteredAdd(x, 4), SIZE < 4 ? 0 : CLUSTER(4, 0, s + v));
EXACT(SIZE < 4 ? 0 : subgroupClusteredMin(int(x), 4), SIZE < 4 ? 0 : CLUSTER(4, INT32_MAX, MIN(INT(s), INT(v))));
EXACT(SIZE < 4 ? 0 : subgroupClusteredAdd(float(x % 100), 4), SIZE < 4 ? 0 : CLUSTER(4, 0, s + v % 100));
EXACT(SIZE < 4 ? 0 : subgroupClusteredXor(uvec2(1, x), 4).y, SIZE < 4 ? 0 : CLUSTER(4, 0, s ^ v));
EXACT(SIZE < 8 ? 0 : subgroupClusteredMul(x | 1, 8), SIZE < 8 ? 0 : CLUSTER(8, 1, s * (v | 1)));
