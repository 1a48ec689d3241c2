// As much of HIP as the random kernels need, for the CPU. Each thread of a block is a POSIX thread,
// and blocks run one after another. There are no subgroup operations.
#include <pthread.h>

#define __device__
#define __global__
#define __shared__ static
#define __launch_bounds__(...)

// ---- The grid ----

struct dim3 {
    unsigned x, y, z;
};
static thread_local dim3 threadIdx, blockIdx;
static dim3 gridDim;
static pthread_barrier_t block_barrier;
static unsigned returns; // from the kernel, in all blocks so far

// Gives the count of returns, which is the same in each thread.
static unsigned __syncthreads() {
    pthread_barrier_wait(&block_barrier);
    unsigned count = returns;
    pthread_barrier_wait(&block_barrier);
    return count;
}

template <unsigned X, unsigned Y, unsigned Z, typename Kernel>
static void run_grid(const unsigned *groups, Kernel kernel) {
    struct thread {
        pthread_t handle;
        dim3 id;
        Kernel *kernel;
    } threads[X * Y * Z];
    auto run_thread = [](void *argument) -> void * {
        const thread *self = (const thread *)argument;
        threadIdx = self->id;
        for (unsigned n = 0; n < gridDim.x * gridDim.y * gridDim.z; n++) {
            blockIdx = {n % gridDim.x, n / gridDim.x % gridDim.y, n / gridDim.x / gridDim.y};
            (*self->kernel)();
            __atomic_fetch_add(&returns, 1, __ATOMIC_RELAXED);
            while (__syncthreads() % (X * Y * Z)) { // the others may have barriers ahead
            }
        }
        return nullptr;
    };
    gridDim = {groups[0], groups[1], groups[2]};
    pthread_barrier_init(&block_barrier, nullptr, X * Y * Z);
    for (unsigned n = 0; n < X * Y * Z; n++) {
        threads[n] = {{}, {n % X, n / X % Y, n / X / Y}, &kernel};
        pthread_create(&threads[n].handle, nullptr, run_thread, &threads[n]);
    }
    for (thread &each : threads) {
        pthread_join(each.handle, nullptr);
    }
    pthread_barrier_destroy(&block_barrier);
}

// ---- Atomics ----

#define atomicAdd(p, x) __atomic_fetch_add(p, x, __ATOMIC_RELAXED)
#define atomicMin(p, x) __atomic_fetch_min(p, x, __ATOMIC_RELAXED)
#define atomicMax(p, x) __atomic_fetch_max(p, x, __ATOMIC_RELAXED)
#define atomicAnd(p, x) __atomic_fetch_and(p, x, __ATOMIC_RELAXED)
#define atomicOr(p, x) __atomic_fetch_or(p, x, __ATOMIC_RELAXED)
#define atomicXor(p, x) __atomic_fetch_xor(p, x, __ATOMIC_RELAXED)

// ---- Bits ----

#define __float_as_uint(x) __builtin_bit_cast(unsigned, (float)(x))
#define __uint_as_float(x) __builtin_bit_cast(float, (unsigned)(x))
#define __double_as_longlong(x) __builtin_bit_cast(long long, (double)(x))
#define __longlong_as_double(x) __builtin_bit_cast(double, (long long)(x))
#define __popc __builtin_popcount
#define __clz(x) __builtin_clzg((unsigned)(x), 32)
#define __clzll(x) __builtin_clzg((unsigned long long)(x), 64)
#define __brev __builtin_bitreverse32

// ---- Mathematics ----

#define OVERLOAD(name)                                                                             \
    template <typename... More> static float name(float x, More... more) {                         \
        return __builtin_##name##f(x, more...);                                                    \
    }                                                                                              \
    template <typename... More> static double name(double x, More... more) {                       \
        return __builtin_##name(x, more...);                                                       \
    }
OVERLOAD(sin) OVERLOAD(cos) OVERLOAD(tan) OVERLOAD(asin) OVERLOAD(acos) OVERLOAD(atan)
OVERLOAD(sinh) OVERLOAD(cosh) OVERLOAD(tanh) OVERLOAD(asinh) OVERLOAD(acosh) OVERLOAD(atanh)
OVERLOAD(atan2) OVERLOAD(exp) OVERLOAD(exp2) OVERLOAD(log) OVERLOAD(log2) OVERLOAD(sqrt)
OVERLOAD(floor) OVERLOAD(ceil) OVERLOAD(trunc) OVERLOAD(rint) OVERLOAD(fabs) OVERLOAD(copysign)
OVERLOAD(fmin) OVERLOAD(fmax) OVERLOAD(fma) OVERLOAD(ldexp) OVERLOAD(frexp)

#define __sinf sin
#define __cosf cos
#define __expf exp
#define __logf log
#define __log2f log2
#define __builtin_amdgcn_sqrtf sqrt
#define __builtin_amdgcn_rsqf(x) (1 / sqrt(x))
#define __builtin_amdgcn_rcpf(x) (1 / (x))
