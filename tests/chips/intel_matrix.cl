// A model of the functions of cl_intel_subgroup_matrix_multiply_accumulate that have 8 rows, from the
// extension's specification. Each lane holds one column of b and of the sums. Component m of `a`
// holds the lane's share of row m: lane 0 has the first depths, from the low bits up, and so on.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#if MODEL_LANES == 8
#define MODEL_SIGNED int8
#define MODEL_UNSIGNED uint8
#else
#define MODEL_SIGNED short8
#define MODEL_UNSIGNED ushort8
#endif

#define model_i8(bits) (int)(char)(bits)
#define model_u8(bits) (int)(uchar)(bits)
#define model_f16(bits) (float)as_half((ushort)(bits))
#define model_bf16(bits) as_float((uint)(bits) << 16)

// With any other subgroup size the hardware's result is undefined, and this one is wrong.
#define MODEL(A, a_type, B, b_type, K, sum_type)                                                   \
    __attribute__((overloadable)) sum_type##8 intel_sub_group_##A##_##B##_matrix_mad_k##K(         \
        a_type a, b_type b, sum_type##8 sums) {                                                    \
        const uint bits = 256 / K, share = K / MODEL_LANES;                                        \
        for (uint k = 0; k < K && get_max_sub_group_size() == MODEL_LANES; k++) {                  \
            uint8 left = intel_sub_group_shuffle(convert_uint8(a), k / share) >> k % share * bits; \
            uint right = (uint)b[k * bits / 32] >> k * bits % 32;                                  \
            for (uint m = 0; m < 8; m++) {                                                         \
                sums[m] += model_##A(left[m]) * model_##B(right);                                  \
            }                                                                                      \
        }                                                                                          \
        return sums;                                                                               \
    }

MODEL(f16, MODEL_SIGNED, f16, int8, 16, float)
MODEL(bf16, MODEL_SIGNED, bf16, int8, 16, float)
MODEL(i8, MODEL_SIGNED, i8, int8, 32, int)
MODEL(i8, MODEL_SIGNED, u8, uint8, 32, int)
MODEL(u8, MODEL_UNSIGNED, i8, int8, 32, int)
MODEL(u8, MODEL_UNSIGNED, u8, uint8, 32, int)
