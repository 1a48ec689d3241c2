// For kernels of one thread that list expressions with the bits that each must give.
#pragma once

// The kernel takes these parameters. A record is the line, the result and what was expected.
#define CHECK_PARAMETERS uint4 *records, unsigned zero
#define CHECK(result, bits)                                                                        \
    (*records++ = make_uint4(__LINE__, bits_of(result), (unsigned)(bits), 0))
#define CHECK_WIDE(result, bits)                                                                   \
    (CHECK(word_of(result, 0), bits), CHECK(word_of(result, 1), (unsigned long long)(bits) >> 32))
// The value, hidden from the compilers so that the device computes with it.
#define V(value) hidden(value, zero)

template <class T> __device__ unsigned word_of(T value, int n) {
    unsigned words[2] = {0, 0};
    memcpy(words, &value, sizeof value);
    return words[n];
}

template <class T> __device__ unsigned bits_of(T value) {
    static_assert(sizeof value <= 4, "use CHECK_WIDE");
    return word_of(value, 0);
}

template <class T> __device__ T hidden(T value, unsigned zero) {
    unsigned words[2] = {word_of(value, 0) ^ zero, word_of(value, 1) ^ zero};
    memcpy(&value, words, sizeof value);
    return value;
}
