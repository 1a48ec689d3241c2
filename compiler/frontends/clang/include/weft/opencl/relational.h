// Relational functions and shuffles.
#pragma once

#include <weft/opencl/types.h>

namespace cl {

template <Real T> bool isequal(T x, T y) { return x == y; }
template <Real T> bool isnotequal(T x, T y) { return x != y; }
template <Real T> bool isgreater(T x, T y) { return x > y; }
template <Real T> bool isgreaterequal(T x, T y) { return x >= y; }
template <Real T> bool isless(T x, T y) { return x < y; }
template <Real T> bool islessequal(T x, T y) { return x <= y; }
template <Real T> bool islessgreater(T x, T y) { return x < y || x > y; }
template <Real T> bool isordered(T x, T y) { return !__builtin_isunordered(x, y); }
template <Real T> bool isunordered(T x, T y) { return __builtin_isunordered(x, y); }
template <Real T> bool isfinite(T x) { return __builtin_isfinite(x); }
template <Real T> bool isinf(T x) { return __builtin_isinf(x); }
template <Real T> bool isnan(T x) { return __builtin_isnan(x); }
template <Real T> bool isnormal(T x) { return __builtin_isnormal(x); }
template <Real T> bool signbit(T x) { return top_bit(x); }

template <class V> bool any(V x) {
    bool found = false;
    components<V>::each([&](int n) { found |= component(x, n) < 0; });
    return found;
}

template <class V> bool all(V x) { return !any(V(~x)); }

template <Scalar T> T bitselect(T x, T y, T mask) {
    bits<T> a = bit_cast<bits<T>>(x), b = bit_cast<bits<T>>(y), chosen = bit_cast<bits<T>>(mask);
    return bit_cast<T>(bits<T>((a & ~chosen) | (b & chosen)));
}

template <class V, class C> V select(V x, V y, C condition) {
    return generate<V>([=](int n) {
        element<C> c = component(condition, n);
        return (width<V> == 1 ? c != 0 : top_bit(c)) ? component(y, n) : component(x, n);
    });
}

template <class V, class M> auto shuffle2(V x, V y, M mask) {
    return generate<vector<element<V>, width<M>>>([=](int n) {
        uint index = mask[n];
        return index & width<V> ? y[index % width<V>] : x[index % width<V>];
    });
}

template <class V, class M> auto shuffle(V x, M mask) { return shuffle2(x, x, mask); }

} // namespace cl
