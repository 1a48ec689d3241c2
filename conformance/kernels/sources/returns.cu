// Some threads return, with a result of their own, from a loop that has barriers.
__global__ void returns(unsigned *out, const uint2 *in) {
    __shared__ unsigned passed[32];
    const unsigned t = threadIdx.x;
    unsigned hash = t;
    passed[t] = in[t].x;
    for (unsigned round = 0; round <= blockIdx.x; round++) {
        if (min(hash, in[t].y) % 6 == 5 && passed[t] % 3 != 0) {
            out[t] = ~hash;
            return;
        }
        __syncthreads();
        hash = hash * 16777619 + passed[(t + 4) % 32];
        __syncthreads();
    }
    out[t] = hash;
}
