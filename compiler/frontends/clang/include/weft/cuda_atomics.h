// CUDA's atomic functions, which are all relaxed.
#pragma once

#define WEFT_ATOMIC(name, T, result)                                                               \
    __device__ inline T name(T *p, T value) { return result; }                                     \
    __device__ inline T name##_block(T *p, T value) { return result; }                             \
    __device__ inline T name##_system(T *p, T value) { return result; }

#define WEFT_INTEGER_ATOMICS(T)                                                                    \
    WEFT_ATOMIC(atomicAdd, T, __atomic_fetch_add(p, value, 0))                                     \
    WEFT_ATOMIC(atomicSub, T, __atomic_fetch_sub(p, value, 0))                                     \
    WEFT_ATOMIC(atomicMin, T, __atomic_fetch_min(p, value, 0))                                     \
    WEFT_ATOMIC(atomicMax, T, __atomic_fetch_max(p, value, 0))                                     \
    WEFT_ATOMIC(atomicAnd, T, __atomic_fetch_and(p, value, 0))                                     \
    WEFT_ATOMIC(atomicOr, T, __atomic_fetch_or(p, value, 0))                                       \
    WEFT_ATOMIC(atomicXor, T, __atomic_fetch_xor(p, value, 0))                                     \
    WEFT_ATOMIC(atomicExch, T, __atomic_exchange_n(p, value, 0))                                   \
    __device__ inline T atomicCAS(T *p, T expected, T value) {                                     \
        __atomic_compare_exchange_n(p, &expected, value, false, 0, 0);                             \
        return expected;                                                                           \
    }                                                                                              \
    __device__ inline T atomicCAS_block(T *p, T a, T b) { return atomicCAS(p, a, b); }             \
    __device__ inline T atomicCAS_system(T *p, T a, T b) { return atomicCAS(p, a, b); }

WEFT_INTEGER_ATOMICS(int)
WEFT_INTEGER_ATOMICS(unsigned)
WEFT_INTEGER_ATOMICS(long long)
WEFT_INTEGER_ATOMICS(unsigned long long)
WEFT_ATOMIC(atomicAdd, float, __atomic_fetch_add(p, value, 0))
WEFT_ATOMIC(atomicAdd, double, __atomic_fetch_add(p, value, 0))
WEFT_ATOMIC(atomicExch, float,
            __weft::bit_cast<float>(atomicExch((int *)p, __weft::bit_cast<int>(value))))

template <class = void> __device__ ushort atomicCAS(ushort *p, ushort expected, ushort value) {
    __atomic_compare_exchange_n(p, &expected, value, false, 0, 0);
    return expected;
}

#ifdef __HIPCC__
#define WEFT_FLOAT_ATOMICS(T, Bits)                                                                \
    WEFT_ATOMIC(unsafeAtomicAdd, T, atomicAdd(p, value))                                           \
    WEFT_ATOMIC(safeAtomicAdd, T, atomicAdd(p, value))                                             \
    WEFT_ATOMIC(atomicSub, T, atomicAdd(p, -value))                                                \
    WEFT_ATOMIC(atomicMin, T, __atomic_fetch_min(p, value, 0))                                     \
    WEFT_ATOMIC(atomicMax, T, __atomic_fetch_max(p, value, 0))                                     \
    __device__ inline T atomicCAS(T *p, T expected, T value) {                                     \
        using __weft::bit_cast;                                                                    \
        return bit_cast<T>(atomicCAS((Bits *)p, bit_cast<Bits>(expected), bit_cast<Bits>(value))); \
    }
WEFT_INTEGER_ATOMICS(unsigned long)
WEFT_FLOAT_ATOMICS(float, int)
WEFT_FLOAT_ATOMICS(double, long long)
WEFT_ATOMIC(atomicExch, double,
            __longlong_as_double(atomicExch((long long *)p, __double_as_longlong(value))))
#undef WEFT_FLOAT_ATOMICS
#endif

// A counter that is not meant to wrap needs no loop.
WEFT_ATOMIC(atomicInc, unsigned,
            value == ~0U ? atomicAdd(p, 1U) : __weft::atomic_update(p, [=](unsigned old) {
                return old >= value ? 0 : old + 1;
            }))
WEFT_ATOMIC(atomicDec, unsigned,
            value == ~0U ? atomicSub(p, 1U) : __weft::atomic_update(p, [=](unsigned old) {
                return old == 0 || old > value ? value : old - 1;
            }))

#undef WEFT_INTEGER_ATOMICS
#undef WEFT_ATOMIC
