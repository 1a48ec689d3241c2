// CUDA's functions of integers, and its conversions.
#include "checks.h"

__global__ void intrinsics(CHECK_PARAMETERS) {
    const unsigned a = V(0x80FF7F01U), b = V(0x7F0180FEU);
    const unsigned long long wide = V(0xFEDCBA9876543210ULL);
    CHECK(__popc(a), 17);
    CHECK(__popcll(wide), 32);
    CHECK(__clz(b), 1);
    CHECK(__clz(zero), 32);
    CHECK(__clzll(wide >> 40), 40);
    CHECK(__ffs(b), 2);
    CHECK(__ffs(zero), 0);
    CHECK(__ffsll(wide << 32), 37);
    CHECK(__fns(a, 2, 2), 9);
    CHECK(__fns(a, 30, -1), 23);
    CHECK(__brev(a), 0x80FEFF01);
    CHECK_WIDE(__brevll(wide), 0x084C2A6E195D3B7F);
    CHECK(__byte_perm(a, b, V(0x7250)), 0x7FFF8001);
    CHECK(__funnelshift_l(a, b, V(40)), 0x0180FE80);
    CHECK(__funnelshift_r(a, b, V(40)), 0xFE80FF7F);
    CHECK(__funnelshift_lc(a, b, V(40)), 0x80FF7F01);
    CHECK(__funnelshift_rc(a, b, V(32)), 0x7F0180FE);
    CHECK(__mul24(V(0x12FFFFFE), 3), -6);
    CHECK(__umul24(V(0x12FFFFFEU), 3), 0x2FFFFFA);
    CHECK(__mulhi(a, 16), -8);
    CHECK(__umulhi(a, 16), 8);
    CHECK_WIDE(__umul64hi(wide, wide), 0xFDBAC097C8DC5ACC);
    CHECK_WIDE(__mul64hi(wide, wide), 0x00014B66DC33F6AC);
    CHECK(__rhadd(V(0x7FFFFFFF), 0x7FFFFFFE), 0x7FFFFFFF);
    CHECK(__uhadd(V(~0U), 4), 0x80000001);
    CHECK(__sad(V(-5), 7, 100), 112);
    CHECK(__usad(V(5U), 7, 100), 102);

    CHECK(__dp4a((int)a, (int)b, 5), -128 * 127 - 1 - 127 * 128 - 2 + 5);
    CHECK(__dp4a(a, b, 5U), 128 * 127 + 255 + 127 * 128 + 254 + 5);
    CHECK(__dp2a_hi(V(-0x10000 + 3), (int)b, 1), 3 - 127 + 1);
    CHECK(__vadd4(a, b), 0xFF00FFFF);
    CHECK(__vaddus4(a, b), 0xFFFFFFFF);
    CHECK(__vsubss4(a, b), 0x80FE7F03);
    CHECK(__vsubus2(a, b), 0x01FE0000);
    CHECK(__vabsss4(a), 0x7F017F01);
    CHECK(__vneg2(a), 0x7F0180FF);
    CHECK(__vabsdiffs4(a, b), 0xFF02FF03);
    CHECK(__vsadu4(a, b), 1 + 254 + 1 + 253);
    CHECK(__vavgs4(a, b), 0xFF00FFFF);
    CHECK(__vavgu4(a, b), 0x80808080);
    CHECK(__vmaxs2(a, b), 0x7F017F01);
    CHECK(__vminu4(a, b), 0x7F017F01);
    CHECK(__vcmpgts4(a, b), 0x0000FFFF);
    CHECK(__vsetleu4(a, b), 0x00000101);

    const float nan = __uint_as_float(V(0x7FC00000));
    CHECK(__float2int_rn(V(2.5F)), 2);
    CHECK(__float2int_rz(V(-2.9F)), -2);
    CHECK(__float2int_ru(V(2.1F)), 3);
    CHECK(__float2int_rd(V(-2.1F)), -3);
    CHECK(__float2int_rn(V(3e9F)), 0x7FFFFFFF);
    CHECK(__float2int_rn(V(-3e9F)), 0x80000000);
    CHECK(__float2int_rn(nan), 0);
    CHECK(__float2uint_rz(V(-4.0F)), 0);
    CHECK(__float2uint_rn(V(5e9F)), 0xFFFFFFFF);
    CHECK_WIDE(__float2ll_rd(V(-0x1p40F)), -(1LL << 40));
    CHECK(__int2float_rz(V(0x7FFFFFFF)), 0x4EFFFFFF);
    CHECK(__int2float_ru(V(0x1000001)), 0x4B800001);
    CHECK(__int2float_rd(V(-0x1000001)), 0xCB800001);
    CHECK(__uint2float_rd(V(~0U)), 0x4F7FFFFF);
    CHECK(__ull2float_ru(wide), 0x5F7EDCBB);

    __stcg(records, __ldcv(records - 1));
    __stcs(&records->w, __ldcs(&records->y) + 1);
    const unsigned copied = __ldcg(&records->w);
    CHECK(copied, 0x5F7EDCBC);
}
