// What HIP has beyond CUDA. Halves need no #include.
#include "checks.h"

__global__ void library(CHECK_PARAMETERS) {
    float4 v = make_float4(V(1.0F), 2, 3, 4);
    v = 2.0F * v + float4(0.5F) - v / 4.0F;
    v *= v;
    CHECK(v.w, bits_of(7.5F * 7.5F));
    CHECK((int2(V(6), 5) << 1) == int2(12, 10), true);
    CHECK((-make_short2(V(1), -2)).y, 2);
    CHECK(__half2float(__hmul(__float2half(V(1.5F)), __float2half(3))), bits_of(4.5F));
    CHECK(threadIdx.x + blockDim.y + gridDim.z, 2);
}
