// HEAD() loads from an array of 8 that other data follows, so an index of 8 or more gives zero. A
// compiler may drop the check where it proves the index small. None of these always is.
V a = OPERAND(0), b = OPERAND(1);
int sa = INT(a);

#define INDEXED(index) EXACT(HEAD(index), HEAD(index))
INDEXED((a & 7u) + (b & 1u));
INDEXED((a & 7u) - (b & 1u));
INDEXED((a & 3u) * (b & 3u));
INDEXED((a & 1u) << (b & 3u));
INDEXED((a & 3u) | (b & 8u));
INDEXED((a & 8u) ^ (b & 3u));
INDEXED(a & (b % 9u));
INDEXED(a >> 28);
INDEXED(sa >> 29);
INDEXED(a / 0x1FFFFFFFu);
INDEXED(sa / 0x20000000);
INDEXED((a & 1u) + 0xFFFFFFFFu);
INDEXED(a < b ? 7u : 8u);
#undef INDEXED

EXACT(HEAD(min(a, 8u)), HEAD(MIN(a, 8)));
EXACT(HEAD(min(sa, 7)), HEAD(MIN(sa, 7)));
EXACT(HEAD(max(a & 7u, b & 8u)), HEAD(MAX(a & 7, b & 8)));
EXACT(HEAD(bitfieldExtract(a, 0, 4)), HEAD(a & 15));
EXACT(HEAD(gl_LocalInvocationID.x / 7), HEAD(row->index % 64 / 7));
EXACT(a % 16 <= 8 ? HEAD(a % 16) : 0, HEAD(a % 16));
EXACT(sa < 8 ? HEAD(sa) : 0, HEAD(sa));
EXACT(sum_to(8), HEAD(0) + HEAD(1) + HEAD(2) + HEAD(3) + HEAD(4) + HEAD(5) + HEAD(6) + HEAD(7));
