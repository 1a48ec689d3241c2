// C's maths functions for float and double, as weft_exp(), weft_erf() and so on. docs/maths.md lists
// them with their precision.
#ifndef WEFT_MATH_GLSL
#define WEFT_MATH_GLSL

#define WEFT_BITS 32
#include <weft/math/functions.glsl>
#define WEFT_BITS 64
#include <weft/math/functions.glsl>

#endif
