// What OpenCL C 1.2 offers. The format of these files is described in ../prelude.h.

//: wf_basics
typedef uchar u8;
typedef ushort u16;
typedef uint u32;
typedef ulong u64;
typedef char i8;
typedef short i16;
typedef int i32;
typedef long i64;
typedef ushort f16, b16; // the bits of a half and of a bfloat16
typedef float f32;
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double f64;
#endif
#define WF_FN static inline __attribute__((always_inline))
#define WF_global __global
#define WF_local __local
#define WF_UNFUSED _Pragma("OPENCL FP_CONTRACT OFF")

// Memory is accessed through these types, because one buffer may be declared with several.
//: wf_vec1_$T
typedef $T __attribute__((may_alias)) wf_vec1_$T;

//: wf_vec2_$T
typedef $T __attribute__((ext_vector_type(2), may_alias)) wf_vec2_$T;

//: wf_vec4_$T
typedef $T __attribute__((ext_vector_type(4), may_alias)) wf_vec4_$T;

// ---- Position ----

//: wf_local_id
#define wf_local_id(axis) ((u32)get_local_id(axis))

//: wf_group_id
#define wf_group_id(axis) ((u32)get_group_id(axis))

//: wf_group_count
#define wf_group_count(axis) ((u32)get_num_groups(axis))

// ---- Numbers ----

//: wf_bits_f32
#define wf_bits_f32(x) as_uint(x)

//: wf_bits_f64
#define wf_bits_f64(x) as_ulong(x)

//: wf_as_f32
#define wf_as_f32(x) as_float((u32)(x))

//: wf_as_f64
#define wf_as_f64(x) as_double((u64)(x))

//: wf_widen_f16
WF_FN f32 wf_widen_f16(f16 x) { return vload_half(0, (const half *)&x); }

//: wf_narrow_f32
WF_FN f16 wf_narrow_f32(f32 x) {
    f16 bits;
    vstore_half_rte(x, 0, (half *)&bits);
    return bits;
}

//: wf_popcount_$T T=u32,u64
WF_FN u32 wf_popcount_$T($T x) { return (u32)popcount(x); }

//: wf_clz_$T T=u32,u64
WF_FN u32 wf_clz_$T($T x) { return (u32)clz(x); }

//: wf_mulhi_u64
WF_FN u64 wf_mulhi_u64(u64 a, u64 b) { return mul_hi(a, b); }

//: wf_mulhi_i64
WF_FN i64 wf_mulhi_i64(i64 a, i64 b) { return mul_hi(a, b); }

// ---- Synchronisation ----

//: wf_barrier_local
#define wf_barrier_local() barrier(CLK_LOCAL_MEM_FENCE)

//: wf_barrier_global
#define wf_barrier_global() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

//: wf_fence_group
#define wf_fence_group() mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

// OpenCL 1.2's mem_fence() promises no order between groups, so it is the last choice here.
//: wf_fence_device
#if defined(__x86_64__) || defined(__aarch64__) || defined(__AMDGCN__)
#define wf_fence_device() __sync_synchronize()
#elif __OPENCL_C_VERSION__ == 200 || defined(__opencl_c_atomic_scope_device)
#define wf_fence_device() \
    atomic_work_item_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE, memory_order_acq_rel, \
                           memory_scope_device)
#else
#define wf_fence_device() mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#endif

//: wf_atomic_$O_$S_$T O=add,sub,and,or,xor,min,max,xchg T=?32 T=[ui]*
WF_FN $T wf_atomic_$O_$S_$T(WF_$S void *p, $T x) { return atomic_$O((volatile WF_$S $T *)p, x); }

//: wf_atomic_cas_$S_u32
WF_FN u32 wf_atomic_cas_$S_u32(WF_$S void *p, u32 expected, u32 x) {
    return atomic_cmpxchg((volatile WF_$S u32 *)p, expected, x);
}

//: wf_atomic_$O_$S_u64 O=add,sub,xchg
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
WF_FN u64 wf_atomic_$O_$S_u64(WF_$S void *p, u64 x) { return atom_$O((volatile WF_$S u64 *)p, x); }

//: wf_atomic_cas_$S_u64
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
WF_FN u64 wf_atomic_cas_$S_u64(WF_$S void *p, u64 expected, u64 x) {
    return atom_cmpxchg((volatile WF_$S u64 *)p, expected, x);
}

// NVIDIA's compiler ignores the flags of a sampler that is not a variable.
//: wf_sampler_$A_$F
#define WF_clamp CLK_ADDRESS_CLAMP_TO_EDGE
#define WF_repeat CLK_ADDRESS_REPEAT
#define WF_mirror CLK_ADDRESS_MIRRORED_REPEAT
#define WF_nearest CLK_FILTER_NEAREST
#define WF_linear CLK_FILTER_LINEAR
__constant sampler_t wf_sampler_$A_$F = CLK_NORMALIZED_COORDS_TRUE | WF_$A | WF_$F;
