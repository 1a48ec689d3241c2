// A scan as it was written before shuffles: the lanes of a warp load, and then store, together.
__global__ void lockstep(int *out, const int *in) {
    __shared__ volatile int values[2][48];
    const int t = threadIdx.x;
    if (t >= 32) {
        volatile int *own = &values[t / 32 - 1][16 + t % 32];
        own[-16] = 0;
        own[0] = in[t];
        for (int distance = 1; distance < 32; distance *= 2) {
            own[0] += own[-distance];
        }
    }
    __syncthreads();
    out[t] = t >= 32 ? values[t / 32 - 1][16 + t % 32] : 0;
}
