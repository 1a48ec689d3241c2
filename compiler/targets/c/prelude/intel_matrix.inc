// Intel's matrix instruction, DPAS, through cl_intel_subgroup_matrix_multiply_accumulate.
// wf_mma_A_B_SUM(d, a, b) adds the product of one tile, of 8 rows by WF_LANES columns, to d.

// A lane holds 32 bytes / WF_LANES of each row of the left factor.
//: wf_left_i8
#if WF_LANES == 8
#define wf_left_i8(a) as_int8(vload8(0, a))
#else
#define wf_left_i8(a) as_short8(vload4(0, a))
#endif

//: wf_left_u8
#if WF_LANES == 8
#define wf_left_u8(a) vload8(0, a)
#else
#define wf_left_u8(a) as_ushort8(vload4(0, a))
#endif

// A lane holds one column of the right factor.
//: wf_right_i8
#define wf_right_i8(b) as_int8(vload8(0, b))

//: wf_right_u8
#define wf_right_u8(b) vload8(0, b)

// Debian 12's driver lists the extension but does not declare its functions, so this does.
//: wf_declare_dpas
#define wf_declare_dpas(sums, name, left, right) \
    __attribute__((overloadable)) sums intel_sub_group_##name(__typeof__(left((u32 *)0)), __typeof__(right((u32 *)0)), sums)

//: wf_mma_f16_f16_f32
wf_declare_dpas(float8, f16_f16_matrix_mad_k16, wf_left_i8, wf_right_i8);
WF_FN void wf_mma_f16_f16_f32(f32 *d, const u32 *a, const u32 *b) {
    float8 sum = vload8(0, d);
    vstore8(intel_sub_group_f16_f16_matrix_mad_k16(wf_left_i8(a), wf_right_i8(b), sum), 0, d);
}

//: wf_mma_b16_b16_f32
wf_declare_dpas(float8, bf16_bf16_matrix_mad_k16, wf_left_i8, wf_right_i8);
WF_FN void wf_mma_b16_b16_f32(f32 *d, const u32 *a, const u32 *b) {
    float8 sum = vload8(0, d);
    vstore8(intel_sub_group_bf16_bf16_matrix_mad_k16(wf_left_i8(a), wf_right_i8(b), sum), 0, d);
}

//: wf_mma_$T_$U_i32
wf_declare_dpas(int8, $T_$U_matrix_mad_k32, wf_left_$T, wf_right_$U);
WF_FN void wf_mma_$T_$U_i32(u32 *d, const u32 *a, const u32 *b) {
    int8 sum = as_int8(vload8(0, d));
    sum = intel_sub_group_$T_$U_matrix_mad_k32(wf_left_$T(a), wf_right_$U(b), sum);
    vstore8(as_uint8(sum), 0, d);
}
