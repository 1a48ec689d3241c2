// What CUDA and HIP have in common, with no headers.

//: wf_basics
typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef unsigned long long u64;
typedef signed char i8;
typedef short i16;
typedef int i32;
typedef long long i64;
typedef unsigned short f16, b16; // the bits of a half and of a bfloat16
typedef float f32;
typedef double f64;
#define WF_FN static __device__ inline __attribute__((always_inline))
#define WF_global
#define WF_local
#define WF_UNFUSED _Pragma("clang fp contract(off)")

// Memory is accessed through these types, because one buffer may be declared with several.
//: wf_vec1_$T
typedef $T __attribute__((may_alias)) wf_vec1_$T;

//: wf_vec2_$T
struct __attribute__((aligned(2 * sizeof($T)), may_alias)) wf_vec2_$T { $T x, y; };

//: wf_vec4_$T
struct __attribute__((aligned(4 * sizeof($T)), may_alias)) wf_vec4_$T { $T x, y, z, w; };

// ---- Position ----

//: wf_axis
#define wf_axis(v, axis) ((axis) == 0 ? (u32)v.x : (axis) == 1 ? (u32)v.y : (u32)v.z)

//: wf_local_id
#define wf_local_id(axis) wf_axis(threadIdx, axis)

//: wf_group_id
#define wf_group_id(axis) wf_axis(blockIdx, axis)

//: wf_group_count
#define wf_group_count(axis) wf_axis(gridDim, axis)

// ---- Numbers ----

//: wf_bits_f32
#define wf_bits_f32(x) __float_as_uint(x)

//: wf_bits_f64
#define wf_bits_f64(x) ((u64)__double_as_longlong(x))

//: wf_as_f32
#define wf_as_f32(x) __uint_as_float(x)

//: wf_as_f64
#define wf_as_f64(x) __longlong_as_double((i64)(x))

//: wf_popcount_u32
WF_FN u32 wf_popcount_u32(u32 x) { return __popc(x); }

//: wf_popcount_u64
WF_FN u32 wf_popcount_u64(u64 x) { return __popcll(x); }

//: wf_clz_u32
WF_FN u32 wf_clz_u32(u32 x) { return __clz((i32)x); }

//: wf_clz_u64
WF_FN u32 wf_clz_u64(u64 x) { return __clzll((i64)x); }

//: wf_reverse_u32
WF_FN u32 wf_reverse_u32(u32 x) { return __brev(x); }

//: wf_mulhi_u64
WF_FN u64 wf_mulhi_u64(u64 a, u64 b) { return __umul64hi(a, b); }

//: wf_mulhi_i64
WF_FN i64 wf_mulhi_i64(i64 a, i64 b) { return __mul64hi(a, b); }

// ---- Synchronisation ----

//: wf_barrier_$S
#define wf_barrier_$S() __syncthreads()
