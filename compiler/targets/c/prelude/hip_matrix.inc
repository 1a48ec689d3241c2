// AMD's matrix instructions. wf_mma_A_B_SUM(d, a, b) adds the product of one tile to d.

//: wf_registers
template <typename T, int N> struct wf_registers {
    typedef T type __attribute__((ext_vector_type(N)));
    WF_FN type at(const void *words) {
        type v;
        __builtin_memcpy(&v, words, sizeof v);
        return v;
    }
};

//: wf_mma
#define wf_mma(name, ...) \
    auto sum = __builtin_amdgcn_##name(__VA_ARGS__); \
    __builtin_memcpy(d, &sum, sizeof sum)

//: wf_mma_f16_f16_f32
WF_FN void wf_mma_f16_f16_f32(f32 *d, const u32 *a, const u32 *b) {
#if WF_GFX >= 0x1100
    using factor = wf_registers<_Float16, 16>;
    wf_mma(wmma_f32_16x16x16_f16_w32, factor::at(a), factor::at(b), wf_registers<f32, 8>::at(d));
#else
    using factor = wf_registers<_Float16, 4>;
    wf_mma(mfma_f32_16x16x16f16, factor::at(a), factor::at(b), wf_registers<f32, 4>::at(d), 0, 0, 0);
#endif
}

//: wf_mma_b16_b16_f32
WF_FN void wf_mma_b16_b16_f32(f32 *d, const u32 *a, const u32 *b) {
#if WF_GFX >= 0x1100
    using factor = wf_registers<i16, 16>;
    wf_mma(wmma_f32_16x16x16_bf16_w32, factor::at(a), factor::at(b), wf_registers<f32, 8>::at(d));
#else
    using factor = wf_registers<i16, 4>;
    wf_mma(mfma_f32_16x16x16bf16_1k, factor::at(a), factor::at(b), wf_registers<f32, 4>::at(d), 0, 0,
           0);
#endif
}

//: wf_mma_$T_$U_i32
WF_FN void wf_mma_$T_$U_i32(u32 *d, const u32 *a, const u32 *b) {
    using words = wf_registers<i32, 4>;
#if WF_GFX >= 0x1100
    wf_mma(wmma_i32_16x16x16_iu8_w32, ($T)-1 < 0, words::at(a), ($U)-1 < 0, words::at(b),
           wf_registers<i32, 8>::at(d), false);
#elif WF_GFX >= 0x940
    wf_mma(mfma_i32_16x16x32_i8, (u64)a[1] << 32 | a[0], (u64)b[1] << 32 | b[0], words::at(d), 0, 0,
           0);
#else
    wf_mma(mfma_i32_16x16x16i8, a[0], b[0], words::at(d), 0, 0, 0);
#endif
}
