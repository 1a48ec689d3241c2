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

//: wf_mma_f16_f16_f32
WF_FN void wf_mma_f16_f16_f32(f32 *d, const u32 *a, const u32 *b) {
    vstore8(intel_sub_group_f16_f16_matrix_mad_k16(wf_left_i8(a), wf_right_i8(b), vload8(0, d)), 0, d);
}

//: wf_mma_b16_b16_f32
WF_FN void wf_mma_b16_b16_f32(f32 *d, const u32 *a, const u32 *b) {
    vstore8(intel_sub_group_bf16_bf16_matrix_mad_k16(wf_left_i8(a), wf_right_i8(b), vload8(0, d)), 0, d);
}

//: wf_mma_$T_$U_i32
WF_FN void wf_mma_$T_$U_i32(u32 *d, const u32 *a, const u32 *b) {
    int8 sum = as_int8(vload8(0, d));
    sum = intel_sub_group_$T_$U_matrix_mad_k32(wf_left_$T(a), wf_right_$U(b), sum);
    vstore8(as_uint8(sum), 0, d);
}
