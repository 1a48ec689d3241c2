// CUDA's warp matrix functions, for factors of half, bfloat16 and 8-bit integers.
#pragma once

#include <cuda_bf16.h>

#pragma clang force_cuda_host_device begin

// ../lower/matrices.c translates these. A type is given by its number in weft_type.
template <class V> V __weft_matrix_load(int use, int type, int rows, int columns, int by_columns, const void *, unsigned stride);
template <class V> void __weft_matrix_store(int use, int type, int rows, int columns, int by_columns, void *, unsigned stride, V);
template <class V, class A, class B> V __weft_matrix_multiply(int factor_type, int sum_type, int m, int n, int k, A, B, V);

namespace __weft {
template <class T> struct matrix_element;
template <> struct matrix_element<float> { enum { type = 0 }; using bits = float; };
template <> struct matrix_element<__half> { enum { type = 1 }; using bits = _Float16; };
template <> struct matrix_element<__nv_bfloat16> { enum { type = 2 }; using bits = unsigned short; };
template <> struct matrix_element<signed char> { enum { type = 4 }; using bits = signed char; };
template <> struct matrix_element<unsigned char> { enum { type = 5 }; using bits = unsigned char; };
template <> struct matrix_element<int> { enum { type = 8 }; using bits = int; };
} // namespace __weft

namespace nvcuda::wmma {

struct matrix_a { enum { use = 0 }; };
struct matrix_b { enum { use = 1 }; };
struct accumulator { enum { use = 2 }; };
struct row_major { enum { by_columns = 0 }; };
struct col_major { enum { by_columns = 1 }; };
enum layout_t { mem_row_major, mem_col_major };

template <class Use, int m, int n, int k, class T, class Layout = void> struct fragment {
    static constexpr int __rows = Use::use == 1 ? k : m, __columns = Use::use == 0 ? k : n;
    static constexpr int __type = __weft::matrix_element<T>::type;
    // Some chips keep each element of a factor in two lanes.
    enum { num_elements = __rows * __columns / (Use::use == 2 ? 32 : 16), num_storage_elements = num_elements };
    using element_type = T;
    using storage_element_type = T;
    using __bits = typename __weft::matrix_element<T>::bits;
    using __vector = __weft::vector<__bits, num_elements>;

    T x[num_elements];

    __vector __get() const {
        __vector all;
#pragma unroll
        for (int i = 0; i < num_elements; i++) all[i] = __builtin_bit_cast(__bits, x[i]);
        return all;
    }

    void __set(__vector all) {
#pragma unroll
        for (int i = 0; i < num_elements; i++) x[i] = __builtin_bit_cast(T, __bits(all[i]));
    }

    template <int by_columns> void __load(const T *from, unsigned stride) {
        __set(__weft_matrix_load<__vector>(Use::use, __type, __rows, __columns, by_columns, from, stride));
    }

    template <int by_columns> void __store(T *to, unsigned stride) const {
        __weft_matrix_store(Use::use, __type, __rows, __columns, by_columns, to, stride, __get());
    }
};

template <class Use, int m, int n, int k, class T, class Layout>
void fill_fragment(fragment<Use, m, n, k, T, Layout> &f, const typename __weft::identity<T>::type &value) {
#pragma unroll
    for (int i = 0; i < f.num_elements; i++) f.x[i] = value;
}

template <class Use, int m, int n, int k, class T, class Layout>
void load_matrix_sync(fragment<Use, m, n, k, T, Layout> &f, const T *from, unsigned stride) {
    f.template __load<Layout::by_columns>(from, stride);
}

template <int m, int n, int k, class T>
void load_matrix_sync(fragment<accumulator, m, n, k, T> &f, const T *from, unsigned stride, layout_t layout) {
    layout == mem_col_major ? f.template __load<1>(from, stride) : f.template __load<0>(from, stride);
}

template <int m, int n, int k, class T>
void store_matrix_sync(T *to, const fragment<accumulator, m, n, k, T> &f, unsigned stride, layout_t layout) {
    layout == mem_col_major ? f.template __store<1>(to, stride) : f.template __store<0>(to, stride);
}

template <int m, int n, int k, class Sum, class Factor, class LayoutA, class LayoutB>
void mma_sync(fragment<accumulator, m, n, k, Sum> &d, const fragment<matrix_a, m, n, k, Factor, LayoutA> &a,
              const fragment<matrix_b, m, n, k, Factor, LayoutB> &b, const fragment<accumulator, m, n, k, Sum> &c,
              bool saturate = false) __attribute__((enable_if(!saturate, "saturation is not supported"))) {
    d.__set(__weft_matrix_multiply(a.__type, c.__type, m, n, k, a.__get(), b.__get(), c.__get()));
}

} // namespace nvcuda::wmma

#pragma clang force_cuda_host_device end
