// The workaround for WF_QUIRK_MATRIX_FLUSHES_HALVES. A tile that holds a subnormal f16 is widened
// and multiplied by four f32 instructions, which are exact but take four times as long.

// Adding 0x7fff to a magnitude carries into the sign bit unless it is zero, and adding 0x7c00 does
// so if it is normal.
//: wf_subnormal_halves
WF_FN u32 wf_subnormal_halves(u32 pair) {
    u32 magnitudes = pair & 0x7fff7fffu;
    return (magnitudes + 0x7fff7fffu) & ~(magnitudes + 0x7c007c00u) & 0x80008000u;
}

//: wf_any_subnormal
WF_FN bool wf_any_subnormal(const u32 *factor) {
    return wf_any(wf_full, (wf_subnormal_halves(factor[0]) | wf_subnormal_halves(factor[1])) != 0);
}

//: wf_mma_f16_f16_f32
WF_FN void wf_mma_f16_f16_f32(f32 *d, const u32 *a, const u32 *b) {
    if (__builtin_expect(wf_any_subnormal(a) | wf_any_subnormal(b), false)) {
#pragma unroll
        for (u32 k = 0; k < 4; k++) {
            wf_mma(mfma_f32_16x16x4f32, (f32)wf_read_4_half(a)[k], (f32)wf_read_4_half(b)[k],
                   wf_read_4_f32(d), 0, 0, 0);
        }
    } else {
        wf_half_mma(d, a, b);
    }
}
