// NVIDIA's matrix instructions. wf_mma_A_B_SUM(d, a, b) adds the product of one tile to d.

//: wf_ldmatrix_$N_plain
#define wf_ldmatrix_$N_plain(r, p) wf_ldmatrix_$N(r, p, "")

//: wf_ldmatrix_$N_trans
#define wf_ldmatrix_$N_trans(r, p) wf_ldmatrix_$N(r, p, ".trans")

//: wf_ldmatrix_1
#define wf_ldmatrix_1(r, p, how) \
    asm volatile("ldmatrix.sync.aligned.m8n8.x1" how ".shared.b16 {%0}, [%1];" \
                 : "=r"(r[0]) : wf_address_local(p) : "memory")

//: wf_ldmatrix_2
#define wf_ldmatrix_2(r, p, how) \
    asm volatile("ldmatrix.sync.aligned.m8n8.x2" how ".shared.b16 {%0, %1}, [%2];" \
                 : "=r"(r[0]), "=r"(r[1]) : wf_address_local(p) : "memory")

//: wf_ldmatrix_4
#define wf_ldmatrix_4(r, p, how) \
    asm volatile("ldmatrix.sync.aligned.m8n8.x4" how ".shared.b16 {%0, %1, %2, %3}, [%4];" \
                 : "=r"(r[0]), "=r"(r[1]), "=r"(r[2]), "=r"(r[3]) : wf_address_local(p) : "memory")

//: wf_mma
#define wf_mma(kind, sum) \
    asm volatile("mma.sync.aligned." kind " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}," \
                 " {%0, %1, %2, %3};" : "+" sum(d[0]), "+" sum(d[1]), "+" sum(d[2]), "+" sum(d[3]) \
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]))

//: wf_mma_f16_f16_f32
WF_FN void wf_mma_f16_f16_f32(f32 *d, const u32 *a, const u32 *b) {
#if WF_SM >= 80
    wf_mma("m16n8k16.row.col.f32.f16.f16.f32", "f");
#else
    for (u32 k = 0; k < 2; k++) {
        asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5},"
                     " {%6}, {%0, %1, %2, %3};" : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
                     : "r"(a[2 * k]), "r"(a[2 * k + 1]), "r"(b[k]));
    }
#endif
}

//: wf_mma_f16_f16_f16
WF_FN void wf_mma_f16_f16_f16(u32 *d, const u32 *a, const u32 *b) {
#if WF_SM >= 80
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 {%0, %1}, {%2, %3, %4, %5},"
                 " {%6, %7}, {%0, %1};" : "+r"(d[0]), "+r"(d[1])
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
#else
    for (u32 k = 0; k < 2; k++) {
        asm volatile("mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 {%0, %1}, {%2, %3}, {%4},"
                     " {%0, %1};" : "+r"(d[0]), "+r"(d[1])
                     : "r"(a[2 * k]), "r"(a[2 * k + 1]), "r"(b[k]));
    }
#endif
}

//: wf_mma_b16_b16_f32
WF_FN void wf_mma_b16_b16_f32(f32 *d, const u32 *a, const u32 *b) {
    wf_mma("m16n8k16.row.col.f32.bf16.bf16.f32", "f");
}

// Turing has a quarter of the shape: half the rows, and half the depth.
//: wf_mma_bytes
#if WF_SM >= 80
#define wf_mma_bytes(kind) wf_mma("m16n8k32.row.col" kind, "r")
#else
#define wf_mma_bytes(kind) \
    for (u32 n = 0; n < 4; n++) \
        asm volatile("mma.sync.aligned.m8n8k16.row.col" kind " {%0, %1}, {%2}, {%3}, {%0, %1};" \
                     : "+r"(d[n % 2 * 2]), "+r"(d[n % 2 * 2 + 1]) : "r"(a[n]), "r"(b[n / 2]))
#endif

//: wf_mma_$T_$U_i32
WF_FN void wf_mma_$T_$U_i32(u32 *d, const u32 *a, const u32 *b) {
    wf_mma_bytes(".s32" wf_type_$T wf_type_$U ".s32");
}

//: wf_mma_$T_$U_sat
WF_FN void wf_mma_$T_$U_sat(u32 *d, const u32 *a, const u32 *b) {
    wf_mma_bytes(".satfinite.s32" wf_type_$T wf_type_$U ".s32");
}

// ---- For weft/tile.glsl ----

//: wf_instruction
#define wf_instruction(text) asm volatile(text ";" ::: "memory")

// Nothing is read unless `taken`; the 16 bytes are then zeroed.
//: wf_copy_async
#define wf_copy_async(to, from, taken, cache) \
    asm volatile("cp.async." cache ".shared.global.L2::128B [%0], [%1], 16, %2;" \
                 :: wf_address_local(to), wf_address_global(from), "r"((taken) ? 16 : 0) : "memory")

// The text of an `asm` whose operands are 8 sums, 4 words of the left factor and 4 of the right.
//: wf_mma_block
#define wf_mma_block(kind) \
    "mma.sync.aligned." kind " {%0, %1, %2, %3}, {%8, %9, %10, %11}, {%12, %13}, {%0, %1, %2, %3};" \
    "mma.sync.aligned." kind " {%4, %5, %6, %7}, {%8, %9, %10, %11}, {%14, %15}, {%4, %5, %6, %7};"

//: wf_pack_$O
WF_FN u32 wf_pack_$O(f32 low, f32 high) {
    u32 r;
    asm("cvt.rn.$Ox2.f32 %0, %1, %2;" : "=r"(r) : "f"(high), "f"(low));
    return r;
}

// Of a factor of wgmma, with 128-byte swizzling and 64 pieces of 16 bytes from one eight lines to
// the next. `panel` is in pieces too.
//: wf_descriptor
WF_FN u64 wf_descriptor(const void *memory, u32 place, u32 panel) {
    u32 start = ((u32)__cvta_generic_to_shared(memory) & 0x3ffff) / 16;
    return (u64)(1u << 30 | 64) << 32 | (start + (panel << 16) + place);
}

// An mbarrier's phase ends when one elected thread has arrived and all the bytes
// that it announced have come.
//: wf_mbarrier_prepare
WF_FN void wf_mbarrier_prepare(u32 subgroup_id, const u8 *mbarriers, u32 count) {
    if (subgroup_id == 0 && wf_elect_issuer()) {
        for (u32 n = 0; n < count; n++) {
            asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;"
                         :: wf_address_local(mbarriers + 16 * n) : "memory");
        }
        wf_instruction("fence.mbarrier_init.release.cluster; fence.proxy.async.shared::cta");
    }
}

//: wf_mbarrier_commit
WF_FN void wf_mbarrier_commit(u32 subgroup_id, const u8 *mbarrier) {
    if (subgroup_id == 0 && wf_elect_issuer()) {
        asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" :: wf_address_local(mbarrier) : "memory");
    }
}

//: wf_mbarrier_wait
WF_FN void wf_mbarrier_wait(const u8 *mbarrier, u32 round) {
    asm volatile("{ .reg .pred p; again: mbarrier.try_wait.parity.shared::cta.b64 p, [%0], %1;"
                 " @!p bra again; }" :: wf_address_local(mbarrier), "r"(round % 2) : "memory");
}

// Only so does the assembler know that one thread is left; else it loops over those that might be.
//: wf_elect_issuer
WF_FN u32 wf_elect_issuer(void) {
    u32 elected = 0;
    asm volatile("{ .reg .pred p; elect.sync _|p, -1; @p mov.u32 %0, 1; }" : "+r"(elected));
    return elected;
}

//: wf_tensor_map
struct __attribute__((aligned(128))) wf_tensor_map { u64 words[16]; };

//: wf_bulk_copy
#define wf_bulk_copy(how, more, to, source, x, y, z, mbarrier) \
    asm volatile("cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes" how \
                 " [%0], [%1, {%2, %3, %4}], [%5]" more ";" :: wf_address_local(to), "l"(source), \
                 "r"(x), "r"(y), "r"(z), wf_address_local(mbarrier), "h"((u16)3) : "memory")

// Panels of 128 bytes, from a corner whose first coordinate counts 16 bytes. Each of `groups`, which
// is 1 or 2, copies `lines` of them for all.
//: wf_tensor_copy
WF_FN void wf_tensor_copy(u32 subgroup_id, u32 groups, const u8 *to, u32 lines, u32 panels,
                       const wf_tensor_map *source, u32 piece, u32 line, u32 matrix,
                       const u8 *mbarrier) {
    if (subgroup_id == 0 && wf_elect_issuer()) {
        const u32 size = 128 * lines * groups, first = blockIdx.x % groups * lines;
        asm volatile("mbarrier.expect_tx.shared::cta.b64 [%0], %1;"
                     :: wf_address_local(mbarrier), "r"(size * panels) : "memory");
        #pragma unroll
        for (u32 n = 0; n < panels; n++) {
            const u8 *panel = to + size * n + 128 * first;
            const u32 x = 8 * piece + 64 * n;
            if (groups > 1) {
                wf_bulk_copy(".multicast::cluster", ", %6", panel, source, x, line + first, matrix, mbarrier);
            } else {
                wf_bulk_copy("", "", panel, source, x, line, matrix, mbarrier);
            }
        }
    }
}

//: wf_barrier_cluster
#define wf_barrier_cluster() \
    wf_instruction("barrier.cluster.arrive.relaxed.aligned; barrier.cluster.wait.aligned")

// Each warpgroup has a barrier, where it meets the one that gives it the turn.
//: wf_turn
#define wf_turn(how, team) asm volatile("bar." how " %0, 256;" :: "r"(1 + (team) % 8) : "memory")
