// What half and bfloat16 have in common. cuda_fp16.h and cuda_bf16.h each include this, with:
//   WEFT_ONE, WEFT_PAIR  the names of the two types
//   WEFT_NAME(a, b)      the identifier a, then "half" or "bfloat16", then b
//   WEFT_STORAGE         the type of the one member
//   WEFT_ONE_OPERATORS, WEFT_PAIR_OPERATORS  defined unless the source has its own
// and the functions __weft::narrow(), widen(), fused() and fetch_add() for that member.
// Arithmetic is in floats, which have over twice the precision, so rounding twice does no harm.
#pragma clang force_cuda_host_device begin

#define WEFT_JOIN(a, b) a##b
#define WEFT_RAW(T) WEFT_JOIN(T, _raw)

struct WEFT_RAW(WEFT_ONE) { unsigned short x; };
struct __align__(4) WEFT_RAW(WEFT_PAIR) { unsigned short x, y; };

struct WEFT_ONE {
    WEFT_STORAGE __x;

    WEFT_ONE() = default;
    constexpr WEFT_ONE(WEFT_RAW(WEFT_ONE) raw) : __x(__builtin_bit_cast(WEFT_STORAGE, raw.x)) {}
    WEFT_ONE(float x) { __weft::narrow(x, __x); }
    template <class T, __weft::only_if<__is_arithmetic(T)> = 0>
    WEFT_ONE(T x) : WEFT_ONE(__weft::to_real<__weft::Round::odd, float>(+x)) {}

    operator float() const { return __weft::widen(__x); }
    operator WEFT_RAW(WEFT_ONE)() const { return {__builtin_bit_cast(unsigned short, __x)}; }
    template <class I, __weft::only_if<__is_integral(I) && !__is_same(I, bool)> = 0>
    explicit operator I() const {
        return __weft::to_integer<__weft::Round::rz, I>(__weft::widen(__x));
    }
};

struct __align__(4) WEFT_PAIR {
    WEFT_ONE x, y;

    WEFT_PAIR() = default;
    constexpr WEFT_PAIR(const WEFT_ONE &x, const WEFT_ONE &y) : x(x), y(y) {}
    WEFT_PAIR(WEFT_RAW(WEFT_PAIR) raw) { *this = __builtin_bit_cast(WEFT_PAIR, raw); }
    operator WEFT_RAW(WEFT_PAIR)() const { return __builtin_bit_cast(WEFT_RAW(WEFT_PAIR), *this); }
};

// ---- Conversions ----

#define WEFT_BITS(name, I)                                                                         \
    inline I WEFT_NAME(__, _as_##name)(WEFT_ONE a) { return __builtin_bit_cast(I, a); }            \
    inline WEFT_ONE WEFT_NAME(__##name##_as_, )(I a) { return __builtin_bit_cast(WEFT_ONE, a); }
#define WEFT_INTEGER(name, I)                                                                      \
    __weft_conversion(WEFT_NAME(__, 2##name), small_to_integer, I, WEFT_ONE)                       \
    __weft_conversion(WEFT_NAME(__##name##2, ), to_small, WEFT_ONE, I)

WEFT_BITS(short, short)
WEFT_BITS(ushort, unsigned short)
WEFT_INTEGER(short, short)
WEFT_INTEGER(ushort, unsigned short)
WEFT_INTEGER(int, int)
WEFT_INTEGER(uint, unsigned)
WEFT_INTEGER(ll, long long)
WEFT_INTEGER(ull, unsigned long long)
__weft_conversion(WEFT_NAME(__float2, ), to_small, WEFT_ONE, float)

inline WEFT_ONE WEFT_NAME(__float2, )(float a) { return a; }
inline WEFT_ONE WEFT_NAME(__double2, )(double a) { return a; }
inline float WEFT_NAME(__, 2float)(WEFT_ONE a) { return a; }
inline signed char WEFT_NAME(__, 2char_rz)(WEFT_ONE a) { return (signed char)a; }
inline unsigned char WEFT_NAME(__, 2uchar_rz)(WEFT_ONE a) { return (unsigned char)a; }

inline WEFT_PAIR WEFT_NAME(make_, 2)(WEFT_ONE x, WEFT_ONE y) { return {x, y}; }
inline WEFT_PAIR WEFT_NAME(__halves2, 2)(WEFT_ONE x, WEFT_ONE y) { return {x, y}; }
inline WEFT_PAIR WEFT_NAME(__floats2, 2_rn)(float x, float y) { return {x, y}; }
inline WEFT_PAIR WEFT_NAME(__float2, 2_rn)(float a) { return {a, a}; }
inline WEFT_PAIR WEFT_NAME(__float22, 2_rn)(float2 a) { return {a.x, a.y}; }
inline float2 WEFT_NAME(__, 22float2)(WEFT_PAIR a) { return {float(a.x), float(a.y)}; }
inline float __low2float(WEFT_PAIR a) { return a.x; }
inline float __high2float(WEFT_PAIR a) { return a.y; }
inline WEFT_ONE WEFT_NAME(__low2, )(WEFT_PAIR a) { return a.x; }
inline WEFT_ONE WEFT_NAME(__high2, )(WEFT_PAIR a) { return a.y; }
inline WEFT_PAIR WEFT_NAME(__low2, 2)(WEFT_PAIR a) { return {a.x, a.x}; }
inline WEFT_PAIR WEFT_NAME(__high2, 2)(WEFT_PAIR a) { return {a.y, a.y}; }
inline WEFT_PAIR WEFT_NAME(__lows2, 2)(WEFT_PAIR a, WEFT_PAIR b) { return {a.x, b.x}; }
inline WEFT_PAIR WEFT_NAME(__highs2, 2)(WEFT_PAIR a, WEFT_PAIR b) { return {a.y, b.y}; }
inline WEFT_PAIR __lowhigh2highlow(WEFT_PAIR a) { return {a.y, a.x}; }

// ---- Arithmetic ----

#define WEFT_UNARY(one, pair, result)                                                              \
    inline WEFT_ONE one(WEFT_ONE a) { return result; }                                             \
    inline WEFT_PAIR pair(WEFT_PAIR a) { return {one(a.x), one(a.y)}; }
#define WEFT_BINARY(name, suffix, result)                                                          \
    inline WEFT_ONE name##suffix(WEFT_ONE a, WEFT_ONE b) { return result; }                        \
    inline WEFT_PAIR name##2##suffix(WEFT_PAIR a, WEFT_PAIR b) {                                   \
        return {name##suffix(a.x, b.x), name##suffix(a.y, b.y)};                                   \
    }
#define WEFT_ARITHMETIC(name, op, opcode)                                                          \
    WEFT_BINARY(name, , float(a) op float(b))                                                      \
    WEFT_BINARY(name, _rn, __weft_precise<float>(__weft::opcode, float(a), float(b)))              \
    WEFT_BINARY(name, _sat, __saturatef(name(a, b)))
#define WEFT_FUSED(suffix, result)                                                                 \
    inline WEFT_ONE __hfma##suffix(WEFT_ONE a, WEFT_ONE b, WEFT_ONE c) {                           \
        a.__x = __weft::fused(a.__x, b.__x, c.__x);                                                \
        return result;                                                                             \
    }                                                                                              \
    inline WEFT_PAIR __hfma2##suffix(WEFT_PAIR a, WEFT_PAIR b, WEFT_PAIR c) {                      \
        return {__hfma##suffix(a.x, b.x, c.x), __hfma##suffix(a.y, b.y, c.y)};                     \
    }
#define WEFT_FUNCTION(name) WEFT_UNARY(h##name, h2##name, name##f(float(a)))

WEFT_UNARY(__hneg, __hneg2, WEFT_NAME(__ushort_as_, )(WEFT_NAME(__, _as_ushort)(a) ^ 0x8000))
WEFT_UNARY(__habs, __habs2, WEFT_NAME(__ushort_as_, )(WEFT_NAME(__, _as_ushort)(a) & 0x7FFF))
WEFT_ARITHMETIC(__hadd, +, OpFAdd)
WEFT_ARITHMETIC(__hsub, -, OpFSub)
WEFT_ARITHMETIC(__hmul, *, OpFMul)
WEFT_BINARY(__hdiv, , __weft_precise<float>(__weft::OpFDiv, float(a), float(b)))
WEFT_BINARY(__hmax, , __builtin_fmaxf(a, b))
WEFT_BINARY(__hmin, , __builtin_fminf(a, b))
WEFT_BINARY(__hmax, _nan, __builtin_isunordered(float(a), float(b)) ? __hadd(a, b) : __hmax(a, b))
WEFT_BINARY(__hmin, _nan, __builtin_isunordered(float(a), float(b)) ? __hadd(a, b) : __hmin(a, b))
WEFT_FUSED(, a)
WEFT_FUSED(_sat, __saturatef(a))
WEFT_FUSED(_relu, float(a) < 0 ? WEFT_ONE(0.0F) : a)
WEFT_UNARY(hrcp, h2rcp, __hdiv(1.0F, a))
WEFT_FUNCTION(ceil) WEFT_FUNCTION(floor) WEFT_FUNCTION(rint) WEFT_FUNCTION(trunc)
WEFT_FUNCTION(sqrt) WEFT_FUNCTION(rsqrt) WEFT_FUNCTION(sin) WEFT_FUNCTION(cos) WEFT_FUNCTION(tanh)
WEFT_FUNCTION(exp) WEFT_FUNCTION(exp2) WEFT_FUNCTION(exp10)
WEFT_FUNCTION(log) WEFT_FUNCTION(log2) WEFT_FUNCTION(log10)
WEFT_UNARY(htanh_approx, h2tanh_approx, htanh(a))

inline WEFT_PAIR __h2div(WEFT_PAIR a, WEFT_PAIR b) { return __hdiv2(a, b); }
// The pairs are complex numbers.
inline WEFT_PAIR __hcmadd(WEFT_PAIR a, WEFT_PAIR b, WEFT_PAIR c) {
    return __hfma2({__hneg(a.y), a.y}, {b.y, b.x}, __hfma2({a.x, a.x}, b, c));
}

// ---- Comparisons ----

#define WEFT_TEST(name, result)                                                                    \
    inline bool __h##name(WEFT_ONE a, WEFT_ONE b) {                                                \
        float x = a, y = b;                                                                        \
        return result;                                                                             \
    }                                                                                              \
    inline unsigned __h##name##2_mask(WEFT_PAIR a, WEFT_PAIR b) {                                  \
        return (__h##name(a.x, b.x) ? 0xFFFF : 0) | (__h##name(a.y, b.y) ? 0xFFFF0000 : 0);        \
    }                                                                                              \
    inline bool __hb##name##2(WEFT_PAIR a, WEFT_PAIR b) { return !~__h##name##2_mask(a, b); }      \
    inline WEFT_PAIR __h##name##2(WEFT_PAIR a, WEFT_PAIR b) {                                      \
        return {float(__h##name(a.x, b.x)), float(__h##name(a.y, b.y))};                           \
    }
#define WEFT_COMPARISON(name, result)                                                              \
    WEFT_TEST(name, result) WEFT_TEST(name##u, result || __builtin_isunordered(x, y))

WEFT_COMPARISON(eq, x == y)
WEFT_COMPARISON(ne, __builtin_islessgreater(x, y))
WEFT_COMPARISON(lt, x < y)
WEFT_COMPARISON(le, x <= y)
WEFT_COMPARISON(gt, x > y)
WEFT_COMPARISON(ge, x >= y)

inline bool __hisnan(WEFT_ONE a) { return __hneu(a, a); }
inline WEFT_PAIR __hisnan2(WEFT_PAIR a) { return __hneu2(a, a); }
inline int __hisinf(WEFT_ONE a) { return __builtin_isinf_sign(float(a)); }

// ---- Operators ----

#define WEFT_OPERATOR(T, op, function)                                                             \
    inline T operator op(const T &a, const T &b) { return function(a, b); }                        \
    inline T &operator op##=(T &a, const T &b) { return a = function(a, b); }
#define WEFT_STEP(T, op, function, ...)                                                            \
    inline T &operator op(T &a) { return a = function(a, T{__VA_ARGS__}); }                        \
    inline T operator op(T &a, int) {                                                              \
        T old = a;                                                                                 \
        return op a, old;                                                                          \
    }
#define WEFT_ALL_OPERATORS(T, test, two, ...)                                                      \
    WEFT_OPERATOR(T, +, __hadd##two) WEFT_OPERATOR(T, -, __hsub##two)                              \
    WEFT_OPERATOR(T, *, __hmul##two) WEFT_OPERATOR(T, /, __hdiv##two)                              \
    WEFT_STEP(T, ++, __hadd##two, __VA_ARGS__) WEFT_STEP(T, --, __hsub##two, __VA_ARGS__)          \
    inline T operator+(const T &a) { return a; }                                                   \
    inline T operator-(const T &a) { return __hneg##two(a); }                                      \
    inline bool operator==(const T &a, const T &b) { return test##eq##two(a, b); }                 \
    inline bool operator!=(const T &a, const T &b) { return test##neu##two(a, b); }                \
    inline bool operator<(const T &a, const T &b) { return test##lt##two(a, b); }                  \
    inline bool operator<=(const T &a, const T &b) { return test##le##two(a, b); }                 \
    inline bool operator>(const T &a, const T &b) { return test##gt##two(a, b); }                  \
    inline bool operator>=(const T &a, const T &b) { return test##ge##two(a, b); }

#ifdef WEFT_ONE_OPERATORS
WEFT_ALL_OPERATORS(WEFT_ONE, __h, , 1.0F)
#endif
#ifdef WEFT_PAIR_OPERATORS
WEFT_ALL_OPERATORS(WEFT_PAIR, __hb, 2, 1.0F, 1.0F)
#endif

#pragma clang force_cuda_host_device end

// ---- Atomics ----

template <class = void> __device__ WEFT_ONE atomicAdd(WEFT_ONE *p, WEFT_ONE value) {
    value.__x = __weft::fetch_add(&p->__x, value.__x);
    return value;
}

template <class = void> __device__ WEFT_PAIR atomicAdd(WEFT_PAIR *p, WEFT_PAIR value) {
    return __weft::bit_cast<WEFT_PAIR>(__weft::atomic_update((uint *)p, [=](uint old) {
        return __weft::bit_cast<uint>(__hadd2(__weft::bit_cast<WEFT_PAIR>(old), value));
    }));
}

#undef WEFT_ALL_OPERATORS
#undef WEFT_STEP
#undef WEFT_OPERATOR
#undef WEFT_COMPARISON
#undef WEFT_TEST
#undef WEFT_FUNCTION
#undef WEFT_FUSED
#undef WEFT_ARITHMETIC
#undef WEFT_BINARY
#undef WEFT_UNARY
#undef WEFT_INTEGER
#undef WEFT_BITS
#undef WEFT_RAW
#undef WEFT_JOIN
#undef WEFT_PAIR_OPERATORS
#undef WEFT_ONE_OPERATORS
#undef WEFT_STORAGE
#undef WEFT_NAME
#undef WEFT_PAIR
#undef WEFT_ONE
