// What doubles.hlsl calls. doubles.c appends a main() that names the functions which a shader needs.
#version 450
#define WEFT_BITS 64
#include <weft/math/functions.glsl>

#define AS(name, result) double name(const in double x, const in double y) { return double(result); }

AS(wf_acos, weft_acos(x)) AS(wf_asin, weft_asin(x)) AS(wf_atan, weft_atan(x)) AS(wf_atan2, weft_atan2(x, y))
AS(wf_cos, weft_cos(x)) AS(wf_sin, weft_sin(x)) AS(wf_tan, weft_tan(x))
AS(wf_cosh, weft_cosh(x)) AS(wf_sinh, weft_sinh(x)) AS(wf_tanh, weft_tanh(x))
AS(wf_exp, weft_exp(x)) AS(wf_exp2, weft_exp2(x)) AS(wf_pow, weft_pow(x, y))
AS(wf_log, weft_log(x)) AS(wf_log2, weft_log2(x)) AS(wf_log10, weft_log10(x))
AS(wf_rsqrt, weft_rsqrt(x)) AS(wf_sqrt, sqrt(x)) AS(wf_root, sqrt(x))
AS(wf_ceil, ceil(x)) AS(wf_floor, floor(x)) AS(wf_frac, fract(x)) AS(wf_round, roundEven(x)) AS(wf_trunc, trunc(x))
AS(wf_isfinite, !isinf(x) && !isnan(x)) AS(wf_isinf, isinf(x)) AS(wf_isnan, isnan(x)) AS(wf_step, y >= x)

double wf_significand(const in double x, const in double y) { int exponent; return frexp(x, exponent); }
double wf_exponent(const in double x, const in double y) { int exponent; frexp(x, exponent); return exponent; }
