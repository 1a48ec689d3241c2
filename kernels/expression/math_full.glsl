// math.glsl, with all of weft/math.glsl, doubles and complex numbers.
#ifndef MATH_FULL_GLSL
#define MATH_FULL_GLSL

#include <weft/math.glsl>
#include "math.glsl"

#define REAL double
#define BITS 64
#include "real.glsl"

#define to_vec2(x) complex_of(float(x), 0.0)
#define to_dvec2(x) complex_of(double(x), 0.0lf)

#define REAL float
#define COMPLEX vec2
#include "complex.glsl"
#define REAL double
#define COMPLEX dvec2
#include "complex.glsl"

#endif
