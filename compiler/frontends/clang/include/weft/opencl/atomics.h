// Atomic functions, which are all relaxed. Those that start with atom_ come here too.
#pragma once

#include <weft/opencl/types.h>

namespace cl {

template <class T> T atomic_add(T *p, T x) { return __atomic_fetch_add(p, x, __ATOMIC_RELAXED); }
template <class T> T atomic_sub(T *p, T x) { return __atomic_fetch_sub(p, x, __ATOMIC_RELAXED); }
template <class T> T atomic_min(T *p, T x) { return __atomic_fetch_min(p, x, __ATOMIC_RELAXED); }
template <class T> T atomic_max(T *p, T x) { return __atomic_fetch_max(p, x, __ATOMIC_RELAXED); }
template <class T> T atomic_and(T *p, T x) { return __atomic_fetch_and(p, x, __ATOMIC_RELAXED); }
template <class T> T atomic_or(T *p, T x) { return __atomic_fetch_or(p, x, __ATOMIC_RELAXED); }
template <class T> T atomic_xor(T *p, T x) { return __atomic_fetch_xor(p, x, __ATOMIC_RELAXED); }
template <class T> T atomic_inc(T *p) { return atomic_add(p, T(1)); }
template <class T> T atomic_dec(T *p) { return atomic_sub(p, T(1)); }

template <class T> T atomic_xchg(T *p, T x) {
    return bit_cast<T>(__atomic_exchange_n((bits<T> *)p, bit_cast<bits<T>>(x), __ATOMIC_RELAXED));
}

template <class T> T atomic_cmpxchg(T *p, T expected, T x) {
    __atomic_compare_exchange_n(p, &expected, x, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    return expected;
}

} // namespace cl
