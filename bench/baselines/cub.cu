// CUB's side of cub.c, built as a module of its own where nvcc is installed. Each function takes
// CUB's arguments, and returns null or what went wrong.
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>

static const char *describe(cudaError_t error) {
    return error == cudaSuccess ? nullptr : cudaGetErrorString(error);
}

extern "C" const char *weft_cub_sum(void *scratch, size_t *scratch_size, const float *in, float *out,
                                    int count, cudaStream_t stream) {
    return describe(cub::DeviceReduce::Sum(scratch, *scratch_size, in, out, count, stream));
}

extern "C" const char *weft_cub_scan(void *scratch, size_t *scratch_size, const float *in,
                                     float *out, int count, cudaStream_t stream) {
    return describe(cub::DeviceScan::InclusiveSum(scratch, *scratch_size, in, out, count, stream));
}

extern "C" const char *weft_cub_sort(void *scratch, size_t *scratch_size, const unsigned *in,
                                     unsigned *out, int count, cudaStream_t stream) {
    return describe(
        cub::DeviceRadixSort::SortKeys(scratch, *scratch_size, in, out, count, 0, 32, stream));
}
