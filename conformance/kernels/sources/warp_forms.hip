// HIP's forms without masks, used so that the width of a wave does not matter.
extern "C" __global__ void forms(int (*rows)[3], const int *in) {
    const int t = threadIdx.x, x = in[t];
    rows[t][0] = __shfl_down(x, 1, 32) + 100 * __shfl_xor(x, 16);
    rows[t][1] = __ballot(x > 0) >> (__lane_id() & ~31);
    rows[t][2] = 2 * __any(t % 32 == 7) + __all(t % 32 != 9);
}
