// See shuffle.glsl.
EXACT(subgroupQuadBroadcast(x, 0), AT(LANE & ~3u));
EXACT(subgroupQuadBroadcast(float(x % 100), 3), AT(LANE | 3) % 100);
EXACT(subgroupQuadSwapHorizontal(x), AT(LANE ^ 1));
EXACT(subgroupQuadSwapVertical(x), AT(LANE ^ 2));
EXACT(subgroupQuadSwapDiagonal(uvec2(1, x)).y, AT(LANE ^ 3));
