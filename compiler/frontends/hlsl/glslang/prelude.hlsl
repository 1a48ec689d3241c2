// What mended HLSL calls. mend.c defines _wf_uses_NAME for each replacement that it needs.

// A factor that the optimiser cannot see through. It folds %, shifts, and comparisons and products
// of constant vectors and matrices by GLSL's rules. The finished module has a plain 1 here.
[[vk::constant_id(2046)]] const int _wf_opaque = 1;
static int _wf_one = _wf_opaque;

// glslang compiles `*` of matrices like mul(). This factor tells patch.c which was written.
[[vk::constant_id(2045)]] const int _wf_opaque_mark = 1;
static int _wf_mark = _wf_opaque_mark;
#define _wf_mul(a, b) mul((a) * _wf_mark, (b) * _wf_mark)

// An operator that keeps its operand's value. glslang cannot multiply a 16-bit number by 1.
#ifdef _wf_small_types
#define _wf_same - -
#else
#define _wf_same 1 *
#endif

// F(type, width) for a scalar and its vectors.
#define _wf_widths(F, T) F(T, 1) F(T, 2) F(T, 3) F(T, 4)
#define _wf_1(T) T
#define _wf_2(T) T##2
#define _wf_3(T) T##3
#define _wf_4(T) T##4
#define _wf_v(T, N) _wf_##N(T)

#ifdef _wf_uses_double
#define _wf_doubles(F) _wf_widths(F, double)
#else
#define _wf_doubles(F)
#endif
#ifdef _wf_uses_uint64_t
#define _wf_longs(F) F(uint64_t, 1) // glslang has no vectors of it
#else
#define _wf_longs(F)
#endif
#ifdef _wf_small_types
#define _wf_small(F, T) _wf_widths(F, T)
#else
#define _wf_small(F, T)
#endif
#define _wf_signed(F) _wf_widths(F, float) _wf_widths(F, int) _wf_doubles(F) _wf_small(F, half) _wf_small(F, min16int)
#define _wf_unsigned(F) _wf_widths(F, uint) _wf_longs(F) _wf_small(F, min16uint)
#define _wf_numbers(F) _wf_signed(F) _wf_unsigned(F)

// ---- Arithmetic ----

#define _wf_fmod(a, b) ((a) * (float)_wf_one % (b))
#define _wf_ldexp(x, e) ((x) * exp2(_wf_same(e)))
#define _wf_mad(a, b, c) ((a) * (b) + (c))
#define _wf_select(c, a, b) ((c) ? (a) : (b))
#define _wf_and(a, b) ((a) && (b))
#define _wf_or(a, b) ((a) || (b))

#ifdef _wf_uses_abs
#define _wf_define_abs(T, N) _wf_v(T, N) _wf_abs(_wf_v(T, N) x) { return abs(x); }
#define _wf_define_unsigned_abs(T, N) _wf_v(T, N) _wf_abs(_wf_v(T, N) x) { return x; }
#define _wf_define_small_abs(T, N) _wf_v(T, N) _wf_abs(_wf_v(T, N) x) { return x < -x ? -x : x; }
_wf_widths(_wf_define_abs, float) _wf_widths(_wf_define_abs, int) _wf_doubles(_wf_define_abs)
_wf_small(_wf_define_small_abs, half) _wf_small(_wf_define_small_abs, min16int)
_wf_unsigned(_wf_define_unsigned_abs)
#endif

#ifdef _wf_uses_sign
#define _wf_define_sign(T, N) \
    _wf_v(int, N) _wf_sign(_wf_v(T, N) x) { \
        _wf_v(T, N) zero = (_wf_v(T, N))0; \
        return (_wf_v(int, N))(x > zero) - (_wf_v(int, N))(x < zero); \
    }
_wf_widths(_wf_define_sign, float) _wf_widths(_wf_define_sign, int) _wf_widths(_wf_define_sign, uint)
_wf_doubles(_wf_define_sign) _wf_longs(_wf_define_sign)
#endif

#ifdef _wf_uses_dot
#define _wf_terms1 v
#define _wf_terms2 v.x + v.y
#define _wf_terms3 v.x + v.y + v.z
#define _wf_terms4 v.x + v.y + v.z + v.w
#define _wf_define_sum(T, N) T _wf_sum(_wf_v(T, N) v) { return _wf_terms##N; }
_wf_numbers(_wf_define_sum)
#define _wf_dot(a, b) _wf_sum((a) * (b))
#endif

// glslang's own narrow 64-bit arguments to float. Each pair of types has its overload here.
#if defined(_wf_uses_min) || defined(_wf_uses_max) || defined(_wf_uses_clamp) || defined(_wf_uses_saturate)
#define _wf_define_order(R, A, B) \
    R _wf_min(A a, B b) { R x = a, y = b; return x < y || y != y ? x : y; } \
    R _wf_max(A a, B b) { R x = a, y = b; return x > y || y != y ? x : y; }
#define _wf_define_same(T, N) _wf_define_order(_wf_v(T, N), _wf_v(T, N), _wf_v(T, N))
#define _wf_define_mixed(T, U, N) \
    _wf_define_order(_wf_v(T, N), _wf_v(T, N), _wf_v(U, N)) \
    _wf_define_order(_wf_v(T, N), _wf_v(U, N), _wf_v(T, N))
#define _wf_define_over_int(T, N) _wf_define_mixed(T, int, N)
#define _wf_define_over_uint(T, N) _wf_define_over_int(T, N) _wf_define_mixed(T, uint, N)
#define _wf_define_over_float(T, N) _wf_define_over_uint(T, N) _wf_define_mixed(T, float, N)
_wf_numbers(_wf_define_same)
_wf_widths(_wf_define_over_int, uint)
_wf_widths(_wf_define_over_uint, float)
_wf_longs(_wf_define_over_uint)
_wf_doubles(_wf_define_over_float)
#define _wf_clamp(x, low, high) _wf_min(_wf_max(x, low), high)
#define _wf_saturate(x) _wf_clamp(x, 0.0, 1.0)
#endif

// glslang crashes on an integer exponent.
#ifdef _wf_uses_frexp
#define _wf_define_frexp(T, N) \
    _wf_v(float, N) _wf_frexp(_wf_v(float, N) x, out _wf_v(T, N) exponent) { \
        _wf_v(float, N) found; \
        _wf_v(float, N) fraction = frexp(x, found); \
        exponent = (_wf_v(T, N))found; \
        return fraction; \
    }
_wf_widths(_wf_define_frexp, float) _wf_widths(_wf_define_frexp, int) _wf_widths(_wf_define_frexp, uint)
#endif

#ifdef _wf_uses_lit
float4 _wf_lit(float diffuse, float specular, float power) {
    return float4(1, max(diffuse, 0), min(diffuse, specular) < 0 ? 0 : pow(specular, power), 1);
}
#endif

// ---- Intrinsics that would evaluate an argument several times, or fold it wrongly ----

#define _wf_forward(name, R, T, N) _wf_v(R, N) _wf_##name(_wf_v(T, N) x) { return name(x); }

#ifdef _wf_uses_asfloat
#define _wf_define_asfloat(T, N) _wf_forward(asfloat, float, T, N)
_wf_widths(_wf_define_asfloat, float) _wf_widths(_wf_define_asfloat, int) _wf_widths(_wf_define_asfloat, uint)
#endif

#ifdef _wf_uses_asint
#define _wf_define_asint(T, N) _wf_forward(asint, int, T, N)
_wf_widths(_wf_define_asint, float) _wf_widths(_wf_define_asint, int) _wf_widths(_wf_define_asint, uint)
#endif

#ifdef _wf_uses_asuint
#define _wf_define_asuint(T, N) _wf_forward(asuint, uint, T, N)
_wf_widths(_wf_define_asuint, float) _wf_widths(_wf_define_asuint, int) _wf_widths(_wf_define_asuint, uint)
#endif

#ifdef _wf_uses_f16tof32
#define _wf_define_f16tof32(T, N) _wf_forward(f16tof32, float, T, N)
_wf_widths(_wf_define_f16tof32, uint)
#endif

#ifdef _wf_uses_f32tof16
#define _wf_define_f32tof16(T, N) _wf_forward(f32tof16, uint, T, N)
_wf_widths(_wf_define_f32tof16, float)
#endif

#ifdef _wf_uses_sincos
#define _wf_define_sincos(T, N) \
    void _wf_sincos(_wf_v(T, N) x, out _wf_v(T, N) s, out _wf_v(T, N) c) { sincos(x, s, c); }
_wf_widths(_wf_define_sincos, float)
#endif

#ifdef _wf_uses_dst
float4 _wf_dst(float4 a, float4 b) { return dst(a, b); }
#endif

// ---- Waves ----

// Each scope that called these would declare the built-in variable anew.
#ifdef _wf_uses_WaveGetLaneIndex
uint _wf_WaveGetLaneIndex() { return WaveGetLaneIndex(); }
#endif
#ifdef _wf_uses_WaveGetLaneCount
uint _wf_WaveGetLaneCount() { return WaveGetLaneCount(); }
#endif

// One answer for each component.
#ifdef _wf_uses_WaveActiveAllEqual
#define _wf_each1(F) F(v)
#define _wf_each2(F) bool2(F(v.x), F(v.y))
#define _wf_each3(F) bool3(F(v.x), F(v.y), F(v.z))
#define _wf_each4(F) bool4(F(v.x), F(v.y), F(v.z), F(v.w))
#define _wf_define_equal(T, N) \
    _wf_v(bool, N) _wf_WaveActiveAllEqual(_wf_v(T, N) v) { return _wf_each##N(WaveActiveAllEqual); }
_wf_numbers(_wf_define_equal)
#endif

// ---- Atomics and byte-address buffers ----

static uint _wf_word1;
static uint2 _wf_word2;
static uint3 _wf_word3;
static uint4 _wf_word4;

#define _wf_InterlockedCompareStore(at, old, value) InterlockedCompareExchange(at, old, value, _wf_word1)

// A scalar's bits. A vector gets a struct, which fails to compile rather than lose its tail.
#define _wf_define_no_bits(T, N) _wf_no_bits _wf_bits(_wf_v(T, N) x) { return (_wf_no_bits)0; }
#define _wf_define_bits(T, bits) \
    uint _wf_bits(T x) { return bits(x); } \
    _wf_define_no_bits(T, 2) _wf_define_no_bits(T, 3) _wf_define_no_bits(T, 4)
#ifdef _wf_uses_Store
struct _wf_no_bits { uint unused; };
_wf_define_bits(float, asuint) _wf_define_bits(int, uint) _wf_define_bits(uint, uint) _wf_define_bits(bool, uint)
#endif

// The buffer comes first. Store2 and its like would evaluate the value anew after each word.
#define _wf_method_Store(b, at, value) b.Store(at, _wf_word1 = _wf_bits(value))
#define _wf_method_Store2(b, at, value) (_wf_word2 = (value), b.Store2(at, _wf_word2))
#define _wf_method_Store3(b, at, value) (_wf_word3 = (value), b.Store3(at, _wf_word3))
#define _wf_method_Store4(b, at, value) (_wf_word4 = (value), b.Store4(at, _wf_word4))
#define _wf_method_GetDimensions(b, size) (b.GetDimensions(_wf_word1), size = 4 * _wf_word1)
#define _wf_method_InterlockedCompareStore(b, at, old, value) \
    b.InterlockedCompareExchange(at, uint(old), uint(value), _wf_word1)

// Load<T> and Store<T>, with the scalar type and the width.
#define _wf_Load1 Load
#define _wf_Load2 Load2
#define _wf_Load3 Load3
#define _wf_Load4 Load4
#define _wf_method_Store1 _wf_method_Store
#define _wf_typed_Load(b, T, N, at) as##T(b._wf_Load##N(at))
#define _wf_typed_Store(b, T, N, at, value) _wf_method_Store##N(b, at, _wf_asuint((_wf_v(T, N))(value)))
