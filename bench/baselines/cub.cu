// CUB's side of cub.c, built as a module of its own where nvcc is installed. Each function takes
// CUB's arguments, with the trial's inputs as a list, and returns null or what went wrong.
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>

static const char *describe(cudaError_t error) {
    return error == cudaSuccess ? nullptr : cudaGetErrorString(error);
}

#define ALGORITHM(name, T)                                                                         \
    extern "C" const char *weft_cub_##name(void *scratch, size_t *scratch_size, T *const *in,      \
                                           T *out, int count, cudaStream_t stream)

ALGORITHM(sum, float) {
    const float *values = in[0];
    return describe(cub::DeviceReduce::Sum(scratch, *scratch_size, values, out, count, stream));
}

ALGORITHM(scan, float) {
    const float *values = in[0];
    return describe(
        cub::DeviceScan::InclusiveSum(scratch, *scratch_size, values, out, count, stream));
}

ALGORITHM(sort, unsigned) {
    return describe(
        cub::DeviceRadixSort::SortKeys(scratch, *scratch_size, in[0], out, count, 0, 32, stream));
}

ALGORITHM(sort_pairs, unsigned) {
    return describe(cub::DeviceRadixSort::SortPairs(scratch, *scratch_size, in[0], in[2], in[1], out,
                                                    count, 0, 32, stream));
}
