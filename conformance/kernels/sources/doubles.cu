// Conversions to and from doubles.
#include "checks.h"

#include <cuComplex.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

__global__ void doubles(CHECK_PARAMETERS) {
    CHECK(__double2float_rz(V(1e300)), 0x7F7FFFFF);
    CHECK(__double2float_ru(V(1 + 0x1p-40)), 0x3F800001);
    CHECK(__double2float_rd(V(-1 - 0x1p-40)), 0xBF800001);
    CHECK(__double2int_rn(V(-3.5)), -4);
    CHECK(__double2uint_ru(V(1e20)), 0xFFFFFFFF);
    CHECK_WIDE(__ll2double_rz(V(0x7FFFFFFFFFFFFFFFLL)), 0x43DFFFFFFFFFFFFF);
    CHECK(__double2hiint(V(-2.0)), 0xC0000000);
    CHECK(__double2loint(__hiloint2double(V(0x40000000), V(-5))), -5);
    // By way of the nearest float, each of these would be a tie.
    CHECK(__double2half(V(1 + 0x1p-11 + 0x1p-40)), 0x3C01);
    CHECK(__double2bfloat16(V(1 + 0x1p-8 + 0x1p-40)), 0x3F81);
    const cuDoubleComplex z = make_cuDoubleComplex(V(3.0), V(1.0));
    CHECK(float(cuCimag(cuCdiv(cuCmul(z, z), cuConj(z)))), bits_of(2.6F));
}
