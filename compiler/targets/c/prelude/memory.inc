// Types for aligned accesses, volatile loads and stores, and the atomics that a dialect lacks.

//: wf_aligned$A_vec$N_$T
typedef struct __attribute__((aligned($A), may_alias)) { wf_vec$N_$T first; } wf_aligned$A_vec$N_$T;

//: wf_load_relaxed_$S_$T
WF_FN $T wf_load_relaxed_$S_$T(const WF_$S void *p) { return *(const volatile WF_$S wf_vec1_$T *)p; }

//: wf_load_acquire_$S_$T
WF_FN $T wf_load_acquire_$S_$T(const WF_$S void *p) {
    $T x = wf_load_relaxed_$S_$T(p);
    wf_fence_device();
    return x;
}

//: wf_store_relaxed_$S_$T
WF_FN void wf_store_relaxed_$S_$T(WF_$S void *p, $T x) { *(volatile WF_$S wf_vec1_$T *)p = x; }

// A 16-bit compare-and-swap works on the word that holds the value. It tries again if only the other
// half of that word has changed.
//: wf_atomic_cas_$S_u16
WF_FN u16 wf_atomic_cas_$S_u16(WF_$S void *p, u16 expected, u16 x) {
    u32 byte = (u32)(u64)p & 2, shift = 8 * byte;
    WF_$S u8 *word = (WF_$S u8 *)p - byte;
    u32 seen = wf_load_relaxed_$S_u32(word), old = ~seen;
    while (old != seen && (u16)(seen >> shift) == expected) {
        old = seen;
        seen = wf_atomic_cas_$S_u32(word, old, (old & ~(0xffffu << shift)) | (u32)x << shift);
    }
    return (u16)(seen >> shift);
}

//: wf_xchg_$T
WF_FN $T wf_xchg_$T($T old, $T x) { return x; }

// Any other atomic is a loop of compare-and-swap.
//: wf_atomic_$O_$S_$T
WF_FN $T wf_atomic_$O_$S_$T(WF_$S void *p, $T x) {
    u$B seen = wf_load_relaxed_$S_u$B(p), old;
    do {
        old = seen;
        seen = wf_atomic_cas_$S_u$B(p, old, wf_bits_$T(wf_$O_$T(wf_as_$T(old), x)));
    } while (seen != old);
    return wf_as_$T(old);
}
