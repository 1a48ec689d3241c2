// AMD's matrix instructions, under HIP and OpenCL: MFMA on CDNA (gfx9), and WMMA from RDNA 3 on.
// wf_mma_A_B_SUM(d, a, b) adds the product of one tile to d. See ../matrix_layout.c for the layouts.

// The registers of an operand, as the vector type that the built-in function takes.
//: wf_operand_$N_$T
typedef $T __attribute__((ext_vector_type($N))) wf_operand_$N_$T;

//: wf_operand_$N_half
typedef wf_half __attribute__((ext_vector_type($N))) wf_operand_$N_half;

//: wf_read_$N_$E
WF_FN wf_operand_$N_$E wf_read_$N_$E(const void *words) {
    wf_operand_$N_$E v;
    __builtin_memcpy(&v, words, sizeof v);
    return v;
}

//: wf_mma
#define wf_mma(name, ...) \
    __auto_type sum = __builtin_amdgcn_##name(__VA_ARGS__); \
    __builtin_memcpy(d, &sum, sizeof sum)

//: wf_mma_f16_f16_f32
#define wf_mma_f16_f16_f32 wf_half_mma

//: wf_half_mma
WF_FN void wf_half_mma(f32 *d, const u32 *a, const u32 *b) {
#if WF_GFX >= 0x1200
    wf_mma(wmma_f32_16x16x16_f16_w32_gfx12, wf_read_8_half(a), wf_read_8_half(b), wf_read_8_f32(d));
#elif WF_GFX >= 0x1100
    wf_mma(wmma_f32_16x16x16_f16_w32, wf_read_16_half(a), wf_read_16_half(b), wf_read_8_f32(d));
#else
    wf_mma(mfma_f32_16x16x16f16, wf_read_4_half(a), wf_read_4_half(b), wf_read_4_f32(d), 0, 0, 0);
#endif
}

//: wf_mma_b16_b16_f32
WF_FN void wf_mma_b16_b16_f32(f32 *d, const u32 *a, const u32 *b) {
#if WF_GFX >= 0x1200
    wf_mma(wmma_f32_16x16x16_bf16_w32_gfx12, wf_read_8_i16(a), wf_read_8_i16(b), wf_read_8_f32(d));
#elif WF_GFX >= 0x1100
    wf_mma(wmma_f32_16x16x16_bf16_w32, wf_read_16_i16(a), wf_read_16_i16(b), wf_read_8_f32(d));
#else
    wf_mma(mfma_f32_16x16x16bf16_1k, wf_read_4_i16(a), wf_read_4_i16(b), wf_read_4_f32(d), 0, 0, 0);
#endif
}

//: wf_mma_$T_$U_i32
WF_FN void wf_mma_$T_$U_i32(u32 *d, const u32 *a, const u32 *b) {
#if WF_GFX >= 0x1200
    wf_mma(wmma_i32_16x16x16_iu8_w32_gfx12, ($T)-1 < 0, wf_read_2_i32(a), ($U)-1 < 0,
           wf_read_2_i32(b), wf_read_8_i32(d), false);
#elif WF_GFX >= 0x1100
    wf_mma(wmma_i32_16x16x16_iu8_w32, ($T)-1 < 0, wf_read_4_i32(a), ($U)-1 < 0, wf_read_4_i32(b),
           wf_read_8_i32(d), false);
#elif WF_GFX >= 0x940
    wf_mma(mfma_i32_16x16x32_i8, (u64)a[1] << 32 | a[0], (u64)b[1] << 32 | b[0], wf_read_4_i32(d),
           0, 0, 0);
#else
    wf_mma(mfma_i32_16x16x16i8, a[0], b[0], wf_read_4_i32(d), 0, 0, 0);
#endif
}
