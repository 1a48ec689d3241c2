// PTX from Volta (sm_70) on, which has a memory model. These parts replace those of ptx.inc and
// memory.inc, which reach the same order on older chips with `volatile` and `membar`.

//: wf_relaxed
#define wf_relaxed ".relaxed"

//: wf_space_global
#define wf_space_global ".gpu.global"

//: wf_space_local
#define wf_space_local ".cta.shared"

//: wf_fence_group
#define wf_fence_group() asm volatile("fence.acq_rel.cta;" ::: "memory")

//: wf_fence_device
#define wf_fence_device() asm volatile("fence.acq_rel.gpu;" ::: "memory")

// Non-temporal loads from memory that the kernel does not write. They bypass the L1 cache.
//: wf_load_once_2_$T
WF_FN wf_vec2_$T wf_load_once_2_$T(const WF_global u8 *p) {
    $T x, y;
    asm("ld.global.nc.L1::no_allocate.v2.b32 {%0, %1}, [%2];"
        : "=" wf_reg_$T(x), "=" wf_reg_$T(y) : wf_address_global(p));
    wf_vec2_$T r = {x, y};
    return r;
}

//: wf_load_once_4_$T
WF_FN wf_vec4_$T wf_load_once_4_$T(const WF_global u8 *p) {
    $T x, y, z, w;
    asm("ld.global.nc.L1::no_allocate.v4.b32 {%0, %1, %2, %3}, [%4];"
        : "=" wf_reg_$T(x), "=" wf_reg_$T(y), "=" wf_reg_$T(z), "=" wf_reg_$T(w) : wf_address_global(p));
    wf_vec4_$T r = {x, y, z, w};
    return r;
}

//: wf_load_relaxed_$S_$T T=?16,?32,?64
WF_FN $T wf_load_relaxed_$S_$T(const WF_$S void *p) {
    $T r;
    asm volatile("ld.relaxed" wf_space_$S ".b$B %0, [%1];"
                 : "=" wf_reg_$T(r) : wf_address_$S(p) : "memory");
    return r;
}

//: wf_load_acquire_$S_$T T=?16,?32,?64
WF_FN $T wf_load_acquire_$S_$T(const WF_$S void *p) {
    $T r;
    asm volatile("ld.acquire" wf_space_$S ".b$B %0, [%1];"
                 : "=" wf_reg_$T(r) : wf_address_$S(p) : "memory");
    return r;
}

//: wf_store_relaxed_$S_$T T=?16,?32,?64
WF_FN void wf_store_relaxed_$S_$T(WF_$S void *p, $T x) {
    asm volatile("st.relaxed" wf_space_$S ".b$B [%0], %1;"
                 :: wf_address_$S(p), wf_reg_$T(x) : "memory");
}

//: wf_atomic_add_$S_f16
WF_FN f16 wf_atomic_add_$S_f16(WF_$S void *p, f16 x) {
    wf_atom(wf_space_$S ".add.noftz.f16", "h", wf_address_$S(p));
    return x;
}
