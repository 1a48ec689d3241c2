// Native source for both CUDA and HIP, with each kind of name that a kernel can have.
struct pair {
    char tag;
    double value;
};

extern "C" __global__ void plain(int *out) { *out = VALUE; }

namespace outer {
__global__ void nested(double *__restrict__ out, pair in) { *out = in.value; }
} // namespace outer

template <class T> __global__ void generic(T *out, T in) { *out = in; }
template __global__ void generic<int>(int *, int);
