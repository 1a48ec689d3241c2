// Part of weft/math.glsl: the whole library for weft_real, the float type of WEFT_BITS bits.
//
// The headers of CUDA and OpenCL C compile these files as C++, so they keep to what both languages
// read alike. Every fraction has a suffix, and no parameter is `out`.
//
// They count on little from a device. fma() may round twice, and a float's quotient or root may be
// off by 2.5 ulp. A step whose order or rounding matters is written with the calls of primitives.glsl.

#if WEFT_BITS == 32
#define WEFT_PICK(in_float, in_double) in_float
#define weft_real float
#define weft_pair vec2
#define weft_angle weft_angle32
#define WEFT_TURN_BITS weft_turn_bits32
#else
#define WEFT_PICK(in_float, in_double) in_double
#define weft_real double
#define weft_pair dvec2
#define weft_angle weft_angle64
#define WEFT_TURN_BITS weft_turn_bits64
#endif

#ifndef __cplusplus
#include <weft/math/primitives.glsl>
#endif
#include <weft/math/arithmetic.glsl>
#include <weft/math/fits.glsl>

#include <weft/math/exponential.glsl>
#include <weft/math/trigonometric.glsl>

#include <weft/math/special.glsl>

#undef WEFT_BITS
#undef WEFT_PICK
#undef weft_real
#undef weft_pair
#undef weft_angle
#undef WEFT_TURN_BITS
