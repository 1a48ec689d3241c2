// What HIP needs besides cxx.inc, from ROCm 5 on.

//: wf_half
typedef _Float16 wf_half;

//: wf_to_half
WF_FN wf_half wf_to_half(f16 x) { return __builtin_bit_cast(wf_half, x); }

//: wf_from_half
WF_FN f16 wf_from_half(wf_half x) { return __builtin_bit_cast(f16, x); }

//: wf_dot4_$T_$U
WF_FN u32 wf_dot4_$T_$U(u32 a, u32 b, u32 sum) {
    const bool a_signed = ($T)-1 < 1, b_signed = ($U)-1 < 1;
#if WF_GFX >= 0x1100
    return __builtin_amdgcn_sudot4(a_signed, a, b_signed, b, sum, false);
#elif WF_GFX >= 0x1030 || WF_GFX == 0x906 || WF_GFX == 0x908 || WF_GFX == 0x90a || \
    (WF_GFX >= 0x940 && WF_GFX < 0x1000)
    if (a_signed == b_signed) {
        return a_signed ? __builtin_amdgcn_sdot4(a, b, sum, false)
                        : __builtin_amdgcn_udot4(a, b, sum, false);
    }
#endif
    return wf_plain_dot4_$T_$U(a, b, sum);
}

// ---- Synchronisation ----

//: wf_fence_group
#define wf_fence_group() __threadfence_block()

//: wf_fence_device
#define wf_fence_device() __threadfence()

//: wf_atomic_add_$S_$T T=u32,u64,f32,f64
WF_FN $T wf_atomic_add_$S_$T(void *p, $T x) { return atomicAdd(($T *)p, x); }

//: wf_atomic_sub_$S_$T T=u32,u64
WF_FN $T wf_atomic_sub_$S_$T(void *p, $T x) { return atomicAdd(($T *)p, 0 - x); }

//: wf_atomic_min_$S_$T T=u32,i32,u64
WF_FN $T wf_atomic_min_$S_$T(void *p, $T x) { return atomicMin(($T *)p, x); }

//: wf_atomic_max_$S_$T T=u32,i32,u64
WF_FN $T wf_atomic_max_$S_$T(void *p, $T x) { return atomicMax(($T *)p, x); }

//: wf_atomic_and_$S_$T
WF_FN $T wf_atomic_and_$S_$T(void *p, $T x) { return atomicAnd(($T *)p, x); }

//: wf_atomic_or_$S_$T
WF_FN $T wf_atomic_or_$S_$T(void *p, $T x) { return atomicOr(($T *)p, x); }

//: wf_atomic_xor_$S_$T
WF_FN $T wf_atomic_xor_$S_$T(void *p, $T x) { return atomicXor(($T *)p, x); }

//: wf_atomic_xchg_$S_$T T=u32,u64,f32
WF_FN $T wf_atomic_xchg_$S_$T(void *p, $T x) { return atomicExch(($T *)p, x); }

//: wf_atomic_cas_$S_$T T=u32,u64
WF_FN $T wf_atomic_cas_$S_$T(void *p, $T expected, $T x) { return atomicCAS(($T *)p, expected, x); }

// ---- Subgroups ----

//: wf_lane
WF_FN u32 wf_lane(void) { return __lane_id(); }

//: wf_sync_$O
WF_FN void wf_sync_$O(wf_mask mask) {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

//: wf_ballot
WF_FN wf_mask wf_ballot(wf_mask mask, bool x) { return (wf_mask)__ballot(x) & mask; }

//: wf_shuffle_idx_u32
WF_FN u32 wf_shuffle_idx_u32(wf_mask mask, u32 x, u32 lane) {
    return __builtin_amdgcn_ds_bpermute((lane % WF_LANES) * 4, x);
}
