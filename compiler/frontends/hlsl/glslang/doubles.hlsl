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

// glslang finds most overloads of three arguments ambiguous unless one fits exactly. So integers
// become floats first, and there is one for each mix of floats and doubles, of the widths A, B and C.
// Its body is _wf_float_NAME or _wf_double_NAME, of three vectors of the width N.
#define _wf_mixed(name, a, b, c) _wf_mixed_##name((a) * 1.0, (b) * 1.0, (c) * 1.0)
#define _wf_triple(name, R, X, Y, Z, A, B, C, N) \
    _wf_v(R, N) _wf_mixed_##name(_wf_v(X, A) a, _wf_v(Y, B) b, _wf_v(Z, C) c) { \
        _wf_v(R, N) x = a, y = b, z = c; \
        return _wf_##R##_##name(x, y, z, N); \
    }
#define _wf_triples_with(name, R, X, Y, A, B, C, N) \
    _wf_triple(name, R, X, Y, float, A, B, C, N) _wf_triple(name, double, X, Y, double, A, B, C, N)
#define _wf_triples(name, A, B, C, N) \
    _wf_triples_with(name, float, float, float, A, B, C, N) _wf_triples_with(name, double, float, double, A, B, C, N) \
    _wf_triples_with(name, double, double, float, A, B, C, N) _wf_triples_with(name, double, double, double, A, B, C, N)
#define _wf_of_vectors(name, C2, C3, C4) \
    _wf_triples(name, 2, 2, C2, 2) _wf_triples(name, 3, 3, C3, 3) _wf_triples(name, 4, 4, C4, 4)
#define _wf_vector_triples(name, N) \
    _wf_triples(name, N, N, N, N) _wf_triples(name, N, N, 1, N) _wf_triples(name, N, 1, N, N) \
    _wf_triples(name, 1, N, N, N) _wf_triples(name, N, 1, 1, N) _wf_triples(name, 1, N, 1, N) \
    _wf_triples(name, 1, 1, N, N)
#define _wf_of_three(name) \
    _wf_triples(name, 1, 1, 1, 1) _wf_vector_triples(name, 2) _wf_vector_triples(name, 3) _wf_vector_triples(name, 4)

#define _wf_radians(x) ((x) * 0.017453292519943295)
#define _wf_degrees(x) ((x) * 57.295779513082323)
#define _wf_distance(a, b) _wf_length((a) - (b))
#undef _wf_ldexp
#define _wf_ldexp(x, e) ((x) * _wf_exp2(_wf_same(e)))

#define _wf_dot1(a, b) a * b
#define _wf_dot2(a, b) a.x * b.x + a.y * b.y
#define _wf_dot3(a, b) _wf_dot2(a, b) + a.z * b.z
#define _wf_dot4(a, b) _wf_dot3(a, b) + a.w * b.w

#if defined(_wf_uses_length) || defined(_wf_uses_distance) || defined(_wf_uses_normalize) || defined(_wf_uses_refract)
#define _wf_define_length(name, N) \
    _wf_narrow_ones(name, float, N) \
    double _wf_length(_wf_v(double, N) x) { return _wf_call_root(_wf_dot##N(x, x), 0); }
#define _wf_define_normalize(N) \
    _wf_narrow_ones(normalize, _wf_v(float, N), N) \
    _wf_v(double, N) _wf_normalize(_wf_v(double, N) x) { return x / _wf_length(x); }
_wf_declare_call(root, 2000) _wf_each_width(_wf_define_length, length)
_wf_define_normalize(2) _wf_define_normalize(3) _wf_define_normalize(4)
#endif

#ifdef _wf_uses_ldexp
#define _wf_uses_exp2
#endif
#ifdef _wf_uses_modf
#define _wf_uses_trunc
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

#ifdef _wf_uses_modf
#define _wf_define_modf(T, I, N) \
    _wf_v(T, N) _wf_modf(_wf_v(T, N) x, out _wf_v(I, N) whole) { \
        _wf_v(T, N) cut = _wf_trunc(x); \
        whole = (_wf_v(I, N))cut; \
        return x == cut ? (_wf_v(T, N))0 : x - cut; \
    }
#define _wf_define_modfs(T, N) \
    _wf_define_modf(T, double, N) _wf_define_modf(T, float, N) _wf_define_modf(T, int, N) _wf_define_modf(T, uint, N)
_wf_widths(_wf_define_modfs, float) _wf_doubles(_wf_define_modfs)
#endif

#ifdef _wf_uses_frexp
#define _wf_define_wide_frexp(T, N) \
    _wf_v(double, N) _wf_frexp(_wf_v(double, N) x, out _wf_v(T, N) exponent) { \
        exponent = (_wf_v(T, N))_wf_by_parts##N(_wf_call_exponent, x, x); \
        return _wf_by_parts##N(_wf_call_significand, x, x); \
    }
_wf_declare_call(exponent, 2028) _wf_declare_call(significand, 2029)
_wf_doubles(_wf_define_wide_frexp) _wf_widths(_wf_define_wide_frexp, float)
_wf_widths(_wf_define_wide_frexp, int) _wf_widths(_wf_define_wide_frexp, uint)
#endif

// ---- Plain arithmetic ----

#ifdef _wf_uses_lerp
#define _wf_lerp(a, b, t) _wf_mixed(lerp, a, b, t)
#define _wf_float_lerp(a, b, t, N) lerp(a, b, t)
#define _wf_double_lerp(a, b, t, N) a + t * (b - a)
_wf_of_three(lerp)
#endif

#ifdef _wf_uses_smoothstep
#define _wf_define_hermite(T, N) \
    _wf_v(T, N) _wf_hermite(_wf_v(T, N) t) { \
        _wf_v(T, N) zero = 0, one = 1; \
        return t >= one ? one : t > zero ? t * t * (3 - 2 * t) : zero; \
    }
_wf_doubles(_wf_define_hermite)
#define _wf_smoothstep(low, high, x) _wf_mixed(smoothstep, low, high, x)
#define _wf_float_smoothstep(low, high, x, N) smoothstep(low, high, x)
#define _wf_double_smoothstep(low, high, x, N) _wf_hermite((x - low) / (high - low))
_wf_of_three(smoothstep)
#endif

#ifdef _wf_uses_cross
#define _wf_cross(a, b) _wf_mixed(cross, a, b, 0)
#define _wf_float_cross(a, b, unused, N) cross(a, b)
#define _wf_double_cross(a, b, unused, N) a.yzx * b.zxy - a.zxy * b.yzx
_wf_triples(cross, 3, 3, 1, 3)
#endif

#ifdef _wf_uses_reflect
#define _wf_reflect(ray, normal) _wf_mixed(reflect, ray, normal, 0)
#define _wf_float_reflect(ray, normal, unused, N) reflect(ray, normal)
#define _wf_double_reflect(ray, normal, unused, N) ray - 2 * (_wf_dot##N(ray, normal)) * normal
_wf_of_vectors(reflect, 1, 1, 1)
#endif

#ifdef _wf_uses_refract
#define _wf_define_refracted(T, N) \
    _wf_v(T, N) _wf_refracted(_wf_v(T, N) ray, _wf_v(T, N) normal, T ratio) { \
        T along = _wf_dot##N(ray, normal), square = 1 - ratio * ratio * (1 - along * along); \
        return square < 0 ? (_wf_v(T, N))0 : ratio * ray - (ratio * along + _wf_call_root(square, 0)) * normal; \
    }
_wf_doubles(_wf_define_refracted)
#define _wf_refract(ray, normal, ratio) _wf_mixed(refract, ray, normal, ratio)
#define _wf_float_refract(ray, normal, ratio, N) refract(ray, normal, ratio[0])
#define _wf_double_refract(ray, normal, ratio, N) _wf_refracted(ray, normal, ratio[0])
_wf_of_vectors(refract, 1, 1, 1)
#endif

#ifdef _wf_uses_faceforward
#define _wf_faceforward(normal, ray, facing) _wf_mixed(faceforward, normal, ray, facing)
#define _wf_float_faceforward(normal, ray, facing, N) faceforward(normal, ray, facing)
#define _wf_double_faceforward(normal, ray, facing, N) _wf_dot##N(ray, facing) < 0 ? normal : -normal
_wf_of_vectors(faceforward, 2, 3, 4)
#endif
