// Each of a warp's operations, in a block whose last warp has 8 threads.
__global__ void operations(int (*rows)[16], const int *in) {
    const unsigned all = ~0U, t = threadIdx.y * blockDim.x + threadIdx.x, lane = t % warpSize;
    const unsigned quad = 0xFU << (lane & ~3U);
    const int x = in[t];
    int *row = rows[t], same;

    *row++ = __shfl_sync(all, x, 37);
    *row++ = __shfl_sync(all, x, lane + 1, 8);
    *row++ = __shfl_up_sync(all, x, 3);
    const int below = __shfl_down_sync(all, x, 2);
    *row++ = t + 2 < blockDim.x * blockDim.y ? below : 0;
    *row++ = __shfl_up_sync(all, x, 1, 8);
    *row++ = __shfl_down_sync(all, x, 3, 4);
    *row++ = __shfl_xor_sync(all, x, 5, 4);
    *row++ = 2 * __shfl_xor_sync(all, x / 2.0f, 6);
    const long long wide = __shfl_xor_sync(all, x * (1LL << 32) + t, 1);
    *row++ = int(wide >> 32) * 1000 + int(wide);

    *row++ = __ballot_sync(all, x > 0);
    *row++ = 2 * __any_sync(quad, x > 30) + __all_sync(quad, x > -30);
    *row++ = __match_any_sync(all, x & 3);
    *row = __match_all_sync(quad, t / 6, &same);
    *row++ += same;
    *row++ = __reduce_add_sync(all, x);
    *row++ = __reduce_min_sync(all, x + 60);
    *row++ = __reduce_max_sync(quad, x);
}
