// A reference folds the active lanes of a range into s, where v is each one's x and l its lane.
EXACT(subgroupElect(), BELOW(0, 1) == 0);
EXACT(subgroupAll(x % 16 != 0), ALL(1, s && v % 16 != 0));
EXACT(subgroupAny(x % 16 == 0), ALL(0, s || v % 16 == 0));
EXACT(subgroupAllEqual(x % 16 == 0), ALL(1, s && (v % 16 == 0) == (x % 16 == 0)));
EXACT(subgroupAllEqual(vec2(1, x % 16 / 15)), ALL(1, s && v % 16 / 15 == x % 16 / 15));

EXACT(subgroupBallot(x % 2 == 1).x, ALL(0, s | v % 2 << l));
EXACT(subgroupBallot(x % 2 == 1).y, ALL(0, s | v % 2 << l) >> 32);
EXACT(subgroupBallot(true).z | subgroupBallot(true).w, 0);
EXACT(subgroupBallotBitCount(subgroupBallot(true)), ALL(0, s + 1));
EXACT(subgroupBallotInclusiveBitCount(subgroupBallot(x % 2 == 1)), UP_TO(0, s + v % 2));
EXACT(subgroupBallotExclusiveBitCount(subgroupBallot(x % 2 == 1)), BELOW(0, s + v % 2));
EXACT(subgroupBallotFindLSB(subgroupBallot(true)), ALL(99, MIN(s, l)));
EXACT(subgroupBallotFindMSB(subgroupBallot(true)), ALL(0, l));
EXACT(subgroupBallotBitExtract(subgroupBallot(true), x % SIZE), ALL(0, s || l == x % SIZE));
EXACT(subgroupInverseBallot(uvec4(0x12345678, 0x9ABCDEF0, 0, 0)), (LANE < 32 ? 0x12345678 : 0x9ABCDEF0u) >> LANE % 32 & 1);
EXACT(subgroupBallotBitCount(uvec4(~0u)), SIZE);
EXACT(subgroupBroadcastFirst(x), AT(ALL(99, MIN(s, l))));
EXACT(subgroupBroadcast(x, 0), AT(0));
EXACT(subgroupBroadcast(uvec2(1, x), 0).y, AT(0));

EXACT(gl_SubgroupEqMask[LANE / 32], 1u << LANE % 32);
EXACT(gl_SubgroupLtMask[LANE / 32], (1u << LANE % 32) - 1);
EXACT(subgroupBallotBitCount(gl_SubgroupLeMask), LANE + 1);
EXACT(subgroupBallotBitCount(gl_SubgroupGtMask), SIZE - LANE - 1);
EXACT(subgroupBallotFindLSB(gl_SubgroupGeMask), LANE);
