// AT() gives a lane's x. If that lane is not active, any result passes.
EXACT(subgroupShuffle(x, x % SIZE), AT(x % SIZE));
EXACT(subgroupShuffle(x, SIZE - 1 - LANE), AT(SIZE - 1 - LANE));
EXACT(subgroupShuffle(vec3(0, 1, x % 100), x % SIZE).z, AT(x % SIZE) % 100);
EXACT(subgroupShuffle(x % 2 == 1, x % SIZE), AT(x % SIZE) % 2);
EXACT(subgroupShuffleXor(x, 1), AT(LANE ^ 1));
EXACT(subgroupShuffleXor(x, SIZE / 2), AT(LANE ^ SIZE / 2));
EXACT(subgroupShuffleUp(x, 1), AT(LANE - 1));
EXACT(subgroupShuffleUp(x, SIZE / 2), AT(LANE - SIZE / 2));
EXACT(subgroupShuffleDown(x, 3), AT(LANE + 3));
EXACT(subgroupShuffleDown(x, 0), x);
