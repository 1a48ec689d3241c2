// Atomics for WF_VARIANT_HOST_ATOMICS. PCIe carries only integer add, swap and compare-and-swap, and
// on host memory an AMD GPU's other atomics are dropped or are not atomic, with no error.

// The empty assembly hides the operand, since LLVM turns the addition of 0 into an OR.
//: wf_atomic_add_global_$T T=u32,u64
WF_FN $T wf_atomic_add_global_$T(void *p, $T x) {
#ifdef __AMDGCN__
    __asm__("" : "+v"(x));
#endif
    return atomicAdd(($T *)p, x);
}

//: wf_atomic_sub_global_$T T=u32,u64
WF_FN $T wf_atomic_sub_global_$T(void *p, $T x) { return wf_atomic_add_global_$T(p, 0 - x); }

// An operation that would change nothing ends without a swap. Most minima and maxima are such, so
// they stay cheap when many invocations share one place.
//: wf_atomic_$O_global_$T O=add,min,max,and,or,xor T=?32,?64
WF_FN $T wf_atomic_$O_global_$T(void *p, $T x) {
    u$B seen = wf_load_relaxed_global_u$B(p), old;
    do {
        old = seen;
        u$B wanted = wf_bits_$T(wf_$O_$T(wf_as_$T(old), x));
        seen = wanted == old ? old : wf_atomic_cas_global_u$B(p, old, wanted);
    } while (seen != old);
    return wf_as_$T(old);
}
