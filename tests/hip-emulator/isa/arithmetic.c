#include "isa/arithmetic.h"

/* The bits after the point. The hardware has 1201 of them. */
static const u64 two_over_pi[] = {
    0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
    0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484,
    0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f,
    0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d, 0x7527bac7ebe5f17b,
    0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab,
};

double two_over_pi_segment(double x, unsigned segment) {
    enum { KNOWN_BITS = 1201, SEGMENT_BITS = 53 };
    int exponent = (int)(double_bits(x) >> 52 & 0x7ff);
    int first = (int)(segment & 31) * SEGMENT_BITS + MAX(exponent - 1077, 0);
    u64 bits = 0;
    for (int at = first; at < first + SEGMENT_BITS; at++) {
        bits = bits << 1 | (at < KNOWN_BITS ? two_over_pi[at / 64] >> (63 - at % 64) & 1 : 0);
    }
    return ldexp((double)bits, -SEGMENT_BITS - first + (exponent >= 1968 ? 128 : 0));
}
