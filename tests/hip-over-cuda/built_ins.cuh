// What HIP source may use and NVRTC lacks.

// A wave runs in step, so its operations need no mask. A warp does not. Weft's generated code has
// the lanes that take part in a variable named `mask`, which hides this one.
struct hip_active_lanes {
    __device__ operator unsigned() const { return __activemask(); }
};
static __device__ const hip_active_lanes mask = {};

// NVRTC copies its own intrinsics into both arms of a branch, and NVIDIA's assembler then gets the
// code around them wrong. It copies no inline PTX, which is what the CUDA backend uses too.
static __device__ unsigned long long hip_ballot(unsigned lanes, bool vote) {
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, %0; }"
                 : "+r"(lanes)
                 : "r"(unsigned(vote)));
    return lanes;
}

static __device__ int hip_shuffle(unsigned lanes, int x, int lane) {
    asm volatile("shfl.sync.idx.b32 %0, %0, %1, 31, %2;" : "+r"(x) : "r"(lane), "r"(lanes));
    return x;
}

#define __ballot(x) hip_ballot(mask, x)
#define __any(x) __any_sync(mask, x)
#define __all(x) __all_sync(mask, x)
#define __shfl_down(...) __shfl_down_sync(mask, __VA_ARGS__)
#define __shfl_xor(...) __shfl_xor_sync(mask, __VA_ARGS__)
#define __builtin_amdgcn_uicmp(x, y, not_equal) __ballot((x) != (y))
#define __builtin_amdgcn_ds_bpermute(byte, x) hip_shuffle(mask, (int)(x), (byte) / 4)
#define __builtin_amdgcn_wave_barrier() __syncwarp(mask)
#define __builtin_amdgcn_fence(order, scope) asm volatile("" ::: "memory")

static __device__ unsigned __lane_id() {
    unsigned lane;
    asm("mov.u32 %0, %%laneid;" : "=r"(lane));
    return lane;
}
#define __builtin_amdgcn_mbcnt_lo(bits, n) (__popc((bits) & ((1u << __lane_id()) - 1)) + (n))
#define __builtin_amdgcn_mbcnt_hi(bits, n) (n)

#define __builtin_amdgcn_sqrtf(x) sqrtf(x)
#define __builtin_amdgcn_rsqf(x) rsqrtf(x)
#define __builtin_amdgcn_rcpf(x) (1.0f / (x))

static __device__ int __builtin_amdgcn_sdot4(int a, int b, int sum, bool) {
    asm("dp4a.s32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));
    return sum;
}

static __device__ unsigned __builtin_amdgcn_udot4(unsigned a, unsigned b, unsigned sum, bool) {
    asm("dp4a.u32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));
    return sum;
}

struct hip_half {
    unsigned short bits;
    hip_half() = default;
    __device__ hip_half(float x) { asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(x)); }
    __device__ hip_half(double x) { asm("cvt.rn.f16.f64 %0, %1;" : "=h"(bits) : "d"(x)); }
    __device__ operator float() const {
        float x;
        asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(bits));
        return x;
    }
};
#define _Float16 hip_half

template <class To, class From> static __device__ To hip_bit_cast(From from) {
    To to;
    memcpy(&to, &from, sizeof to);
    return to;
}
#define __builtin_bit_cast(type, x) hip_bit_cast<type>(x)
