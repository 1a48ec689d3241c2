// Shuffles and votes that only some of a block's threads reach.
__device__ int warp_sum(unsigned mask, int x, int count) {
    for (int distance = 16; distance; distance /= 2) {
        const int other = __shfl_down_sync(mask, x, distance);
        x += threadIdx.x % 32 + distance < count ? other : 0;
    }
    return x;
}

__global__ void flow(int (*rows)[4], const int *in, int count) {
    __shared__ int sums[32], passed[96];
    const int t = threadIdx.x, lane = t % 32, warp = t / 32;
    const unsigned mask = __ballot_sync(~0U, t < count);
    int *row = rows[blockIdx.x * blockDim.x + t];
    if (t >= count) {
        row[0] = row[1] = row[2] = row[3] = -1;
        return;
    }
    const int x = in[t] + blockIdx.x;

    int turned = x;
    for (int turn = 0; turn < 2 * warp; turn++) {
        turned = 3 * __shfl_xor_sync(mask, turned, 1) + lane;
    }
    row[0] = turned;

    const unsigned odd = __ballot_sync(mask, x & 1);
    if (x & 1) {
        row[1] = __ballot_sync(odd, x > 0);
    } else {
        row[1] = __shfl_sync(mask & ~odd, x, __ffs(mask & ~odd) - 1);
    }

    passed[t] = x;
    __syncwarp(mask);
    row[2] = passed[t - lane + (lane + 1) % __popc(mask)];

    int sum = warp_sum(mask, x, __popc(mask));
    if (lane == 0) {
        sums[warp] = sum;
    }
    __syncthreads();
    if (warp == 0) {
        sum = warp_sum(~0U, lane * 32 < count ? sums[lane] : 0, 32);
    }
    row[3] = lane == 0 ? sum : 0;
}
