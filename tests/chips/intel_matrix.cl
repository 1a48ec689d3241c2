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

// Each of these reads the low bits of 8 words as elements.
#define model_i8(words) (as_int8((words) << 24) >> 24)
#define model_u8(words) as_int8((words) & 0xff)
#define model_f16(words) convert_float8(as_half8(convert_ushort8((words) & 0xffff)))
#define model_bf16(words) as_float8((words) << 16)

// With any other subgroup size the hardware's result is undefined, and this one is wrong.
#define MODEL(A, a_type, B, b_type, K, sum_type)                                                   \
    __attribute__((overloadable)) sum_type##8 intel_sub_group_##A##_##B##_matrix_mad_k##K(         \
        a_type a, b_type b, sum_type##8 sums) {                                                    \
        const uint bits = 256 / K, share = K / MODEL_LANES;                                        \
        for (uint k = 0; k < K && get_max_sub_group_size() == MODEL_LANES; k++) {                  \
            uint8 left = intel_sub_group_shuffle(convert_uint8(a), k / share) >> k % share * bits; \
            uint8 right = (uint)b[k * bits / 32] >> k * bits % 32;                                 \
            sums += model_##A(left) * model_##B(right);                                            \
        }                                                                                          \
        return sums;                                                                               \
    }

MODEL(f16, MODEL_SIGNED, f16, int8, 16, float)
MODEL(bf16, MODEL_SIGNED, bf16, int8, 16, float)
MODEL(i8, MODEL_SIGNED, i8, int8, 32, int)
MODEL(i8, MODEL_SIGNED, u8, uint8, 32, int)
MODEL(u8, MODEL_UNSIGNED, i8, int8, 32, int)
MODEL(u8, MODEL_UNSIGNED, u8, uint8, 32, int)
