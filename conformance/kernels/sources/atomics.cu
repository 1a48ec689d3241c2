// Every thread updates each word, and the groups count their threads at barriers.
struct Words {
    int sum, least, greatest;
    unsigned most, both, either, odd, up, down, swapped, exchanged, counted, voted;
    float real;
};

__global__ void atomics(Words *words) {
    __shared__ int local;
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    atomicSub(&words->sum, i);
    atomicMin(&words->least, 5 - i);
    atomicMax(&words->greatest, i - 5);
    atomicMax(&words->most, unsigned(i - 5));
    atomicAnd(&words->both, ~(1U << i % 8));
    atomicOr(&words->either, 1U << i % 8);
    atomicXor(&words->odd, i + 1);
    atomicInc(&words->up, 9);
    atomicDec(&words->down, 9);
    atomicAdd(&words->real, 0.25F);
    for (unsigned seen = 0, old = 1; seen != old;) {
        old = seen;
        seen = atomicCAS(&words->swapped, old, old + 3);
    }
    if (threadIdx.x == 0) {
        local = 0;
    }
    int thirds = __syncthreads_count(threadIdx.x % 3 == 0);
    atomicAdd(&words->exchanged, atomicExch(&local, 2));
    int all = __syncthreads_and(i < 100), any = __syncthreads_or(i == 100);
    atomicAdd(&words->counted, thirds);
    atomicAdd(&words->voted, 1000 * all + any);
}
