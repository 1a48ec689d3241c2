// AMD's instructions, through clang's built-in functions, which HIP and ROCm's OpenCL both have.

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

// ---- Subgroups ----

//: wf_lane
WF_FN u32 wf_lane(void) { return __builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0)); }

//: wf_sync_$O
WF_FN void wf_sync_$O(wf_mask mask) {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

//: wf_ballot
WF_FN wf_mask wf_ballot(wf_mask mask, bool x) {
    return (wf_mask)__builtin_amdgcn_uicmp(x, 0, 33) & mask; // 33 is LLVM's code for "not equal"
}

//: wf_shuffle_idx_u32
WF_FN u32 wf_shuffle_idx_u32(wf_mask mask, u32 x, u32 lane) {
    return __builtin_amdgcn_ds_bpermute((lane % WF_LANES) * 4, x);
}
