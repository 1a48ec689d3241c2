// Inline PTX, for CUDA and for NVIDIA's OpenCL. WF_SM is the compute capability. This file
// serves every chip from Maxwell (sm_50) on; ptx_sm60.inc and ptx_sm70.inc add to it.

//: wf_reg_$T T=?16
#define wf_reg_$T "h"

//: wf_reg_$T T=[ui]32
#define wf_reg_$T "r"

//: wf_reg_$T T=[ui]64
#define wf_reg_$T "l"

//: wf_reg_f32
#define wf_reg_f32 "f"

//: wf_reg_f64
#define wf_reg_f64 "d"

//: wf_type_$T T=i*
#define wf_type_$T ".s$B"

//: wf_type_$T
#define wf_type_$T ".$T"

//: wf_space_global
#define wf_space_global ".global"

//: wf_space_local
#define wf_space_local ".shared"

// ---- Numbers ----

//: wf_widen_f16
WF_FN f32 wf_widen_f16(f16 x) {
    f32 r;
    asm("cvt.f32.f16 %0, %1;" : "=f"(r) : "h"(x));
    return r;
}

//: wf_narrow_$T
WF_FN f16 wf_narrow_$T($T x) {
    f16 r;
    asm("cvt.rn.f16.$T %0, %1;" : "=h"(r) : wf_reg_$T(x));
    return r;
}

// Unlike C's cast, the instruction is defined for every float: it saturates.
//: wf_cast_$T_$U
WF_FN $T wf_cast_$T_$U($U x) {
    $T r;
    asm("cvt.rzi" wf_type_$T ".$U %0, %1;" : "=" wf_reg_$T(r) : wf_reg_$U(x));
    return r;
}

//: wf_bfloat_f32
WF_FN b16 wf_bfloat_f32(f32 x) {
#if WF_SM >= 80
    b16 r;
    asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(r) : "f"(x));
    return r;
#else
    return wf_plain_bfloat(x);
#endif
}

//: wf_join_f16
WF_FN u32 wf_join_f16(f16 low, f16 high) {
    u32 r;
    asm("mov.b32 %0, {%1, %2};" : "=r"(r) : "h"(low), "h"(high));
    return r;
}

// Joins one half of each of two words. ptxas emits this `prmt` once, where it would repeat a `mov`
// for each use of the result.
//: wf_pick_halves
WF_FN u32 wf_pick_halves(u32 low, u32 low_part, u32 high, u32 high_part) {
    asm("prmt.b32 %0, %0, %1, %2;" : "+r"(low) : "r"(high), "r"(0x5410 + 0x22 * low_part + 0x2200 * high_part));
    return low;
}

//: wf_low_f16
WF_FN f16 wf_low_f16(u32 x) {
    f16 r;
    asm("{ .reg .b16 t; mov.b32 {%0, t}, %1; }" : "=h"(r) : "r"(x));
    return r;
}

//: wf_high_f16
WF_FN f16 wf_high_f16(u32 x) {
    f16 r;
    asm("{ .reg .b16 t; mov.b32 {t, %0}, %1; }" : "=h"(r) : "r"(x));
    return r;
}

// An explicit rounding mode keeps an instruction from being fused.
//: wf_precise_$O_$T O=add,sub,mul T=f32,f64
WF_FN $T wf_precise_$O_$T($T a, $T b) {
    asm("$O.rn.$T %0, %0, %1;" : "+" wf_reg_$T(a) : wf_reg_$T(b));
    return a;
}

//: wf_precise_div_f32
WF_FN f32 wf_precise_div_f32(f32 a, f32 b) {
    asm("div.rn.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
    return a;
}

//: wf_precise_sqrt_f32
WF_FN f32 wf_precise_sqrt_f32(f32 x) {
    asm("sqrt.rn.f32 %0, %0;" : "+f"(x));
    return x;
}

//: wf_rtz_$O_$T O=add,sub,mul T=f32,f64
WF_FN $T wf_rtz_$O_$T($T a, $T b) {
    asm("$O.rz.$T %0, %0, %1;" : "+" wf_reg_$T(a) : wf_reg_$T(b));
    return a;
}

//: wf_reverse_u32
WF_FN u32 wf_reverse_u32(u32 x) {
    asm("brev.b32 %0, %0;" : "+r"(x));
    return x;
}

//: wf_dot4_$T_$U
WF_FN u32 wf_dot4_$T_$U(u32 a, u32 b, u32 sum) {
#if WF_SM >= 61
    asm("dp4a" wf_type_$T wf_type_$U " %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));
    return sum;
#else
    return wf_plain_dot4_$T_$U(a, b, sum);
#endif
}

// ---- Memory ----

// A predicated load from memory that the kernel does not write. It gives zero unless `taken`.
//: wf_load_if_$T T=?8,?16
WF_FN $T wf_load_if_$T(bool taken, const WF_global u8 *p) {
    u32 r;
    asm("{ .reg .pred p; setp.ne.u32 p, %2, 0; mov.u32 %0, 0; @p ld.global.nc.u$B %0, [%1]; }"
        : "=r"(r) : wf_address_global(p), "r"((u32)taken));
    return ($T)r;
}

//: wf_load_if_$T
WF_FN $T wf_load_if_$T(bool taken, const WF_global u8 *p) {
    $T r;
    asm("{ .reg .pred p; setp.ne.u32 p, %2, 0; mov.b$B %0, 0; @p ld.global.nc.b$B %0, [%1]; }"
        : "=" wf_reg_$T(r) : wf_address_global(p), "r"((u32)taken));
    return r;
}

// ---- Synchronisation ----

//: wf_fence_group
#define wf_fence_group() asm volatile("membar.cta;" ::: "memory")

//: wf_fence_device
#define wf_fence_device() asm volatile("membar.gl;" ::: "memory")

//: wf_relaxed
#define wf_relaxed ""

//: wf_atom
#define wf_atom(instruction, reg, address) \
    asm volatile("atom" wf_relaxed instruction " %0, [%1], %2;" : "=" reg(x) : address, reg(x) : "memory")

//: wf_atomic_$O_$S_$T O=add,min,max T=[ui]32,[ui]64
WF_FN $T wf_atomic_$O_$S_$T(WF_$S void *p, $T x) {
    wf_atom(wf_space_$S ".$O" wf_type_$T, wf_reg_$T, wf_address_$S(p));
    return x;
}

// The instruction flushes denormals, which Vulkan allows.
//: wf_atomic_add_$S_$T T=f32
WF_FN $T wf_atomic_add_$S_$T(WF_$S void *p, $T x) {
    wf_atom(wf_space_$S ".add.$T", wf_reg_$T, wf_address_$S(p));
    return x;
}

//: wf_atomic_sub_$S_$T T=u32,u64
WF_FN $T wf_atomic_sub_$S_$T(WF_$S void *p, $T x) { return wf_atomic_add_$S_$T(p, 0 - x); }

//: wf_atomic_$O_$S_$T O=and,or,xor T=u32,u64
WF_FN $T wf_atomic_$O_$S_$T(WF_$S void *p, $T x) {
    wf_atom(wf_space_$S ".$O.b$B", wf_reg_$T, wf_address_$S(p));
    return x;
}

//: wf_atomic_xchg_$S_$T T=?32,?64
WF_FN $T wf_atomic_xchg_$S_$T(WF_$S void *p, $T x) {
    wf_atom(wf_space_$S ".exch.b$B", wf_reg_$T, wf_address_$S(p));
    return x;
}

//: wf_atomic_cas_$S_$T T=u32,u64
WF_FN $T wf_atomic_cas_$S_$T(WF_$S void *p, $T expected, $T x) {
    asm volatile("atom" wf_relaxed wf_space_$S ".cas.b$B %0, [%1], %2, %3;"
                 : "=" wf_reg_$T(x) : wf_address_$S(p), wf_reg_$T(expected), wf_reg_$T(x) : "memory");
    return x;
}

// ---- Subgroups ----

//: wf_lane
WF_FN u32 wf_lane(void) {
    u32 r;
    asm("mov.u32 %0, %%laneid;" : "=r"(r));
    return r;
}

// The shuffle tells ptxas that the id is warp-uniform, and with it all that is computed from the id.
//: wf_uniform_subgroup_id
WF_FN u32 wf_uniform_subgroup_id(void) {
    const u32 count = wf_subgroup_count(), bound = count & (count - 1) ? 32 : count;
    return count > 1 ? wf_shuffle_idx_u32(wf_full, wf_subgroup_id(), 0) % bound : 0;
}

//: wf_lanes_$O O=eq,lt,le,gt,ge
WF_FN wf_mask wf_lanes_$O(void) {
    u32 r;
    asm("mov.u32 %0, %%lanemask_$O;" : "=r"(r));
    return r;
}

//: wf_sync_$O
#define wf_sync_$O(mask) asm volatile("bar.warp.sync %0;" :: "r"(mask) : "memory")

//: wf_ballot
WF_FN wf_mask wf_ballot(wf_mask mask, bool x) {
    u32 r;
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, %2; }"
                 : "=r"(r) : "r"((u32)x), "r"(mask));
    return r;
}

//: wf_$O O=any,all
WF_FN bool wf_$O(wf_mask mask, bool x) {
    u32 r;
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.$O.pred p, p, %2;"
                 " selp.u32 %0, 1, 0, p; }" : "=r"(r) : "r"((u32)x), "r"(mask));
    return r != 0;
}

//: wf_shuffle_$O_u32 O=idx,bfly,down
WF_FN u32 wf_shuffle_$O_u32(wf_mask mask, u32 x, u32 lane) {
    asm volatile("shfl.sync.$O.b32 %0, %0, %1, 31, %2;" : "+r"(x) : "r"(lane), "r"(mask));
    return x;
}

//: wf_shuffle_up_u32
WF_FN u32 wf_shuffle_up_u32(wf_mask mask, u32 x, u32 lane) {
    asm volatile("shfl.sync.up.b32 %0, %0, %1, 0, %2;" : "+r"(x) : "r"(lane), "r"(mask));
    return x;
}

//: wf_reduce_$O_$T O=add,min,max T=[ui]32
WF_FN $T wf_reduce_$O_$T(wf_mask mask, $T x) {
#if WF_SM >= 80
    asm volatile("redux.sync.$O" wf_type_$T " %0, %0, %1;" : "+r"(x) : "r"(mask));
    return x;
#else
    return wf_cluster_$O_$T(mask, x, WF_LANES);
#endif
}

//: wf_reduce_$O_u32 O=and,or,xor
WF_FN u32 wf_reduce_$O_u32(wf_mask mask, u32 x) {
#if WF_SM >= 80
    asm volatile("redux.sync.$O.b32 %0, %0, %1;" : "+r"(x) : "r"(mask));
    return x;
#else
    return wf_cluster_$O_u32(mask, x, WF_LANES);
#endif
}

// One step of a scan. The shuffle's predicate is false in lanes that have no source `distance` below.
//: wf_scan_step_add_$T T=u32,f32
WF_FN $T wf_scan_step_add_$T($T x, u32 distance) {
    asm volatile("{ .reg .pred p; .reg .$T t; shfl.sync.up.b32 t|p, %0, %1, 0, -1;"
                 " @p add.$T %0, t, %0; }" : "+" wf_reg_$T(x) : "r"(distance));
    return x;
}

// ---- Accesses to data that should leave the cache first ----

//: wf_load_streaming_1_$T
WF_FN $T wf_load_streaming_1_$T(const WF_global u8 *p) {
    $T x;
    asm("ld.global.cs.b32 %0, [%1];" : "=" wf_reg_$T(x) : wf_address_global(p));
    return x;
}

//: wf_load_streaming_2_$T
WF_FN wf_vec2_$T wf_load_streaming_2_$T(const WF_global u8 *p) {
    $T x, y;
    asm("ld.global.cs.v2.b32 {%0, %1}, [%2];" : "=" wf_reg_$T(x), "=" wf_reg_$T(y) : wf_address_global(p));
    wf_vec2_$T r = {x, y};
    return r;
}

//: wf_load_streaming_4_$T
WF_FN wf_vec4_$T wf_load_streaming_4_$T(const WF_global u8 *p) {
    $T x, y, z, w;
    asm("ld.global.cs.v4.b32 {%0, %1, %2, %3}, [%4];"
        : "=" wf_reg_$T(x), "=" wf_reg_$T(y), "=" wf_reg_$T(z), "=" wf_reg_$T(w) : wf_address_global(p));
    wf_vec4_$T r = {x, y, z, w};
    return r;
}

//: wf_store_streaming_1_$T
WF_FN void wf_store_streaming_1_$T(WF_global u8 *p, $T x) {
    asm volatile("st.global.cs.b32 [%0], %1;" :: wf_address_global(p), wf_reg_$T(x) : "memory");
}

//: wf_store_streaming_2_$T
WF_FN void wf_store_streaming_2_$T(WF_global u8 *p, $T x, $T y) {
    asm volatile("st.global.cs.v2.b32 [%0], {%1, %2};"
                 :: wf_address_global(p), wf_reg_$T(x), wf_reg_$T(y) : "memory");
}

//: wf_store_streaming_4_$T
WF_FN void wf_store_streaming_4_$T(WF_global u8 *p, $T x, $T y, $T z, $T w) {
    asm volatile("st.global.cs.v4.b32 [%0], {%1, %2, %3, %4};"
                 :: wf_address_global(p), wf_reg_$T(x), wf_reg_$T(y), wf_reg_$T(z), wf_reg_$T(w) : "memory");
}
