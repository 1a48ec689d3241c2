// Intrinsics for a shader that names `double`. glslang's own narrow their arguments to float.
//
// The overload for doubles is fma(x, y, _wf_opaque_call_NAME), which doubles.c turns into a call of
// doubles.glsl's wf_NAME(x, y). The optimiser leaves that alone, as it cannot know the last operand.

#define _wf_by_parts1(call, x, y) call(x, y)
#define _wf_by_parts2(call, x, y) double2(call(x[0], y[0]), call(x[1], y[1]))
#define _wf_by_parts3(call, x, y) double3(_wf_by_parts2(call, x, y), call(x[2], y[2]))
#define _wf_by_parts4(call, x, y) double4(_wf_by_parts3(call, x, y), call(x[3], y[3]))
#define _wf_declare_call(name, id) \
    [[vk::constant_id(id)]] const double _wf_opaque_call_##name = 1; \
    double _wf_call_##name(double x, double y) { return fma(x, y, _wf_opaque_call_##name); }

// F(name, width) for a scalar and its vectors.
#define _wf_each_width(F, name) F(name, 1) F(name, 2) F(name, 3) F(name, 4)
#ifdef _wf_small_types
#define _wf_if_small(code) code
#else
#define _wf_if_small(code)
#endif

// R is the type of the result, and T that of the argument.
#define _wf_narrow_one(name, R, T, N) R _wf_##name(_wf_v(T, N) x) { return name(x * 1.0); }
#define _wf_narrow_ones(name, R, N) \
    _wf_narrow_one(name, R, float, N) _wf_narrow_one(name, R, int, N) _wf_narrow_one(name, R, uint, N) \
    _wf_narrow_one(name, R, bool, N) _wf_if_small(R _wf_##name(_wf_v(half, N) x) { return name(x); })

#define _wf_define_one(name, N) \
    _wf_narrow_ones(name, _wf_v(float, N), N) \
    _wf_v(double, N) _wf_##name(_wf_v(double, N) x) { return _wf_by_parts##N(_wf_call_##name, x, x); }
#define _wf_of_one(name, id) _wf_declare_call(name, id) _wf_each_width(_wf_define_one, name)

#define _wf_define_test(name, N) \
    _wf_narrow_ones(name, _wf_v(bool, N), N) \
    _wf_v(bool, N) _wf_##name(_wf_v(double, N) x) { return _wf_by_parts##N(_wf_call_##name, x, x) != 0; }
#define _wf_test(name, id) _wf_declare_call(name, id) _wf_each_width(_wf_define_test, name)

// Each pair of types has its overload, for two vectors and for a vector with a scalar.
#define _wf_wide_pair(name, A, B, N) \
    _wf_v(double, N) _wf_##name(A a, B b) { \
        _wf_v(double, N) x = a, y = b; \
        return _wf_by_parts##N(_wf_call_##name, x, y); \
    }
#define _wf_narrow_pair(name, A, B, N) \
    _wf_v(float, N) _wf_##name(A a, B b) { _wf_v(float, N) x = a, y = b; return name(x, y); }
#define _wf_pairs_with(F, name, A, M, N) \
    F(name, A, _wf_v(float, M), N) F(name, A, _wf_v(int, M), N) F(name, A, _wf_v(uint, M), N) \
    _wf_wide_pair(name, A, _wf_v(double, M), N)
#define _wf_pairs(name, L, M, N) \
    _wf_pairs_with(_wf_wide_pair, name, _wf_v(double, L), M, N) \
    _wf_pairs_with(_wf_narrow_pair, name, _wf_v(float, L), M, N) \
    _wf_pairs_with(_wf_narrow_pair, name, _wf_v(int, L), M, N) \
    _wf_pairs_with(_wf_narrow_pair, name, _wf_v(uint, L), M, N) \
    _wf_if_small(_wf_v(float, N) _wf_##name(_wf_v(half, L) a, _wf_v(half, M) b) { return name(a, b); })
#define _wf_vector_pairs(name, N) _wf_pairs(name, N, N, N) _wf_pairs(name, N, 1, N) _wf_pairs(name, 1, N, N)
#define _wf_of_two(name, id) \
    _wf_declare_call(name, id) _wf_pairs(name, 1, 1, 1) \
    _wf_vector_pairs(name, 2) _wf_vector_pairs(name, 3) _wf_vector_pairs(name, 4)

#define _wf_radians(x) ((x) * 0.017453292519943295)
#define _wf_degrees(x) ((x) * 57.295779513082323)
#define _wf_distance(a, b) _wf_length((a) - (b))
#undef _wf_ldexp
#define _wf_ldexp(x, e) ((x) * _wf_exp2(_wf_same(e)))

#if defined(_wf_uses_length) || defined(_wf_uses_distance) || defined(_wf_uses_normalize)
#define _wf_squares1 x * x
#define _wf_squares2 x.x * x.x + x.y * x.y
#define _wf_squares3 _wf_squares2 + x.z * x.z
#define _wf_squares4 _wf_squares3 + x.w * x.w
#define _wf_define_length(name, N) \
    _wf_narrow_ones(name, float, N) \
    double _wf_length(_wf_v(double, N) x) { return _wf_call_root(_wf_squares##N, 0); }
#define _wf_define_normalize(N) \
    _wf_narrow_ones(normalize, _wf_v(float, N), N) \
    _wf_v(double, N) _wf_normalize(_wf_v(double, N) x) { return x / _wf_length(x); }
_wf_declare_call(root, 2000) _wf_each_width(_wf_define_length, length)
_wf_define_normalize(2) _wf_define_normalize(3) _wf_define_normalize(4)
#endif

#ifdef _wf_uses_ldexp
#define _wf_uses_exp2
#endif
#ifdef _wf_uses_sincos
#define _wf_uses_sin
#define _wf_uses_cos
#endif

#ifdef _wf_uses_acos
_wf_of_one(acos, 2001)
#endif
#ifdef _wf_uses_asin
_wf_of_one(asin, 2002)
#endif
#ifdef _wf_uses_atan
_wf_of_one(atan, 2003)
#endif
#ifdef _wf_uses_ceil
_wf_of_one(ceil, 2004)
#endif
#ifdef _wf_uses_cos
_wf_of_one(cos, 2005)
#endif
#ifdef _wf_uses_cosh
_wf_of_one(cosh, 2006)
#endif
#ifdef _wf_uses_exp
_wf_of_one(exp, 2007)
#endif
#ifdef _wf_uses_exp2
_wf_of_one(exp2, 2008)
#endif
#ifdef _wf_uses_floor
_wf_of_one(floor, 2009)
#endif
#ifdef _wf_uses_frac
_wf_of_one(frac, 2010)
#endif
#ifdef _wf_uses_log
_wf_of_one(log, 2011)
#endif
#ifdef _wf_uses_log10
_wf_of_one(log10, 2012)
#endif
#ifdef _wf_uses_log2
_wf_of_one(log2, 2013)
#endif
#ifdef _wf_uses_round
_wf_of_one(round, 2014)
#endif
#ifdef _wf_uses_rsqrt
_wf_of_one(rsqrt, 2015)
#endif
#ifdef _wf_uses_sin
_wf_of_one(sin, 2016)
#endif
#ifdef _wf_uses_sinh
_wf_of_one(sinh, 2017)
#endif
#ifdef _wf_uses_sqrt
_wf_of_one(sqrt, 2018)
#endif
#ifdef _wf_uses_tan
_wf_of_one(tan, 2019)
#endif
#ifdef _wf_uses_tanh
_wf_of_one(tanh, 2020)
#endif
#ifdef _wf_uses_trunc
_wf_of_one(trunc, 2021)
#endif
#ifdef _wf_uses_isfinite
_wf_test(isfinite, 2022)
#endif
#ifdef _wf_uses_isinf
_wf_test(isinf, 2023)
#endif
#ifdef _wf_uses_isnan
_wf_test(isnan, 2024)
#endif
#ifdef _wf_uses_atan2
_wf_of_two(atan2, 2025)
#endif
#ifdef _wf_uses_pow
_wf_of_two(pow, 2026)
#endif
#ifdef _wf_uses_step
_wf_of_two(step, 2027)
#endif

#ifdef _wf_uses_sincos
#define _wf_define_wide_sincos(T, N) \
    void _wf_sincos(_wf_v(T, N) x, out _wf_v(T, N) s, out _wf_v(T, N) c) { s = _wf_sin(x); c = _wf_cos(x); }
_wf_doubles(_wf_define_wide_sincos)
#endif
