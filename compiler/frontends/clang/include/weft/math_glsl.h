// Part of weft/math.h: compiles <weft/math.glsl> as C++. This supplies the part of GLSL that the
// library uses, and what its primitives.glsl gives to GLSL.
namespace glsl {
namespace {

using uint = unsigned;

template <class T> struct pair {
    T x, y;
    pair() = default;
    pair(T first, T second) : x(first), y(second) {}
};
using vec2 = pair<float>;
using dvec2 = pair<double>;

using math::floor, math::isinf, math::isnan, math::trunc, native::exp2, native::log2, native::sqrt;
template <class T> T abs(T x) { return fabs(x); }
template <class T> T roundEven(T x) { return rint(x); }
template <class T> T inversesqrt(T x) { return native::rsqrt(x); }
template <class T> T fma(T a, T b, T c) { return __weft_glsl<T>(native::Fma, a, b, c); }
int min(int a, int b) { return a < b ? a : b; }
int max(int a, int b) { return a > b ? a : b; }
template <class T> T min(T a, T b) { return __weft_glsl<T>(native::FMin, a, b); }
template <class T> T max(T a, T b) { return __weft_glsl<T>(native::FMax, a, b); }
template <class T> T clamp(T x, T low, T high) { return min(max(x, low), high); }

// Sources in C are compiled under strict_math, which regroups nothing.
template <class T> T weft_add(T a, T b) { return __weft_precise<T>(OpFAdd, a, b); }
template <class T> T weft_multiply(T a, T b) { return __weft_precise<T>(OpFMul, a, b); }
template <class T> T weft_mad(T a, T b, T c) { return a * b + c; }
template <class T> T weft_divide(T a, T b) { return native::divide(a, b); }
float weft_precise_exp2(float x) { return __builtin_exp2f(x); }

using uvec2 = vector<uint, 2>;
uint weft_top(float x) { return bit_cast<uint>(x); }
uint weft_bottom(float x) { return bit_cast<uint>(x); }
float weft_with_top(float, uint word) { return bit_cast<float>(word); }
float weft_with_bottom(float, uint word) { return bit_cast<float>(word); }
uint weft_top(double x) { return bit_cast<uvec2>(x)[1]; }
uint weft_bottom(double x) { return bit_cast<uvec2>(x)[0]; }
double weft_with_top(double x, uint word) { return bit_cast<double>(uvec2{weft_bottom(x), word}); }
double weft_with_bottom(double x, uint word) { return bit_cast<double>(uvec2{word, weft_top(x)}); }
uint weft_multiply_high(uint a, uint b) { return (unsigned long long)a * b >> 32; }

#include <weft/math.glsl>

} // namespace
} // namespace glsl
