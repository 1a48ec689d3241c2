// half, bfloat16 and the floats of 8 bits.
#include "checks.h"

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

__global__ void small_floats(CHECK_PARAMETERS) {
    CHECK(__float2half(V(1 + 0x1p-11F)), 0x3C00);
    CHECK(__float2half(V(1 + 0x3p-11F)), 0x3C02);
    CHECK(__float2half_rn(V(65520.0F)), 0x7C00);
    CHECK(__float2half_rz(V(1e6F)), 0x7BFF);
    CHECK(__float2half_ru(V(1.0001F)), 0x3C01);
    CHECK(__float2half_rd(V(-1.0001F)), 0xBC01);
    CHECK(__int2half_rn(V(2051)), 0x6802);
    CHECK(__half2int_rn(half(V(2.5F))), 2);
    CHECK(__half2short_rz(half(V(60000.0F))), 0x7FFF);
    const half x = V(1.5F), y = V(-0.25F), nan = __ushort_as_half(V(0x7E00));
    CHECK(x * y + half(2), 0x3E80);
    CHECK(x / y, 0xC600);
    CHECK(__hadd_sat(x, y), 0x3C00);
    CHECK(__hfma_relu(x, y, y), 0);
    CHECK(__hmax(nan, y), 0xB400);
    CHECK(hsqrt(x * x), 0x3E00);
    CHECK(y < x && !(nan < x) && __hltu(nan, x) && nan != nan && !__hne(nan, x), true);
    CHECK(__hisinf(y / half(V(0.0F))), -1);
    half2 pair = __floats2half2_rn(V(1.5F), V(-2.0F));
    CHECK(__hfma2(pair, __lowhigh2highlow(pair), __half2half2(x)), 0xBE00BE00);
    CHECK(__hgt2(pair, __habs2(__half2half2(y))), 0x00003C00);
    pair -= -pair;
    CHECK(__half22float2(pair).y, bits_of(-4.0F));

    CHECK(__float2bfloat16(V(1 + 0x1p-8F)), 0x3F80);
    CHECK(__float2bfloat16(V(1 + 0x3p-8F)), 0x3F82);
    CHECK(__float2bfloat16_rz(V(-1.999F)), 0xBFFF);
    CHECK(__int2bfloat16_rn(V(0x40400001)), 0x4E81);
    CHECK(__hisnan(__float2bfloat16(__uint_as_float(V(0x7FFFFFFF)))), true);
    const nv_bfloat16 u = V(1.5F), v = V(1 + 0x1p-7F), tiny = V(-0x1p-40F);
    CHECK(u * v, 0x3FC2); // a tie, which the sum in the next line must not be taken for
#if __CUDA_ARCH__ >= 800
    CHECK(__hfma(u, v, tiny), 0x3FC1);
#else // NVIDIA's header has no such function for older chips.
    CHECK(__float2bfloat16_rd(float(u) * float(v)), 0x3FC1);
#endif
    CHECK((int)(u + u - v), 1);
    CHECK(__hmin2(__halves2bfloat162(u, tiny), __bfloat162bfloat162(v)), 0xAB803F81);

    CHECK(__nv_fp8_e4m3(V(1.0625F)), 0x38);
    CHECK(__nv_fp8_e4m3(V(-1.1875F)), 0xBA);
    CHECK(__nv_fp8_e4m3(V(0x3p-10F)), 2);
    CHECK(__nv_fp8_e4m3(V(1e9F)), 0x7E);
    CHECK(__nv_cvt_float_to_fp8(V(465.0F), __NV_NOSAT, __NV_E4M3), 0x7F);
    CHECK(__nv_cvt_float_to_fp8(V(-61440.0F), __NV_NOSAT, __NV_E5M2), 0xFC);
    CHECK(float(__nv_fp8_e5m2(V(0x5p-17F))), bits_of(0x1p-15F));
    const __nv_fp8x4_e4m3 four(make_float4(V(448.0F), -0.0F, V(0x1p-9F), V(-3.0F)));
    CHECK(four, 0xC401807E);
    CHECK(float4(four).z * float4(four).w, bits_of(-0x3p-9F));
}
