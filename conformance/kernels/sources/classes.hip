// Templates, classes and lambdas, vector types, and both kinds of shared memory.
template <class T, int N> class Window {
  public:
    __device__ explicit Window(const T *first) {
        for (int i = 0; i < N; i++) {
            items[i] = first[i];
        }
    }
    template <class F> __device__ T fold(F combine) const {
        T result = items[0];
        for (const T &item : items) {
            result = combine(result, item);
        }
        return result;
    }

  private:
    T items[N];
};

__global__ void classes(float4 *out, const float4 *in, float2 weights) {
    __shared__ float4 reversed[64];
    extern __shared__ unsigned char bytes[];
    float *sums = reinterpret_cast<float *>(bytes);
    unsigned char *marks = bytes + blockDim.x * blockDim.y * sizeof(float);
    unsigned t = threadIdx.y * blockDim.x + threadIdx.x, last = blockDim.x * blockDim.y - 1;
    reversed[last - t] = in[blockIdx.x * (last + 1) + t];
    __syncthreads();
    Window<float, 4> window(&reversed[t].x);
    sums[t] = window.fold([&](float a, float b) { return a * weights.x + b; });
    marks[t] = 3 * t;
    __syncthreads();
    out[blockIdx.x * (last + 1) + t] =
        make_float4(sums[last - t], marks[t ^ 1], weights.y, gridDim.x);
}
