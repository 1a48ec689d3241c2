// What HIP needs besides cxx.inc and amdgcn.inc, from ROCm 5 on.

//: wf_half
typedef _Float16 wf_half;

//: wf_to_half
WF_FN wf_half wf_to_half(f16 x) { return __builtin_bit_cast(wf_half, x); }

//: wf_from_half
WF_FN f16 wf_from_half(wf_half x) { return __builtin_bit_cast(f16, x); }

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
