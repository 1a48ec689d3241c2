// Faster versions of some functions for OpenCL on a CPU.

// PoCL's vload_half and vstore_half branch, which keeps its compiler from vectorising a kernel.
// These conversions have no branches.
//: wf_widen_f16
WF_FN f32 wf_widen_f16(f16 x) {
    u32 size = (u32)(x & 0x7fff) << 13;
    u32 normal = size + (size >= 0x0f800000 ? 0x70000000 : 0x38000000);
    u32 small = wf_bits_f32(wf_as_f32(size + 0x38800000) - 0x1p-14f);
    return wf_as_f32((size < 0x00800000 ? small : normal) | (u32)(x & 0x8000) << 16);
}

//: wf_narrow_f32
WF_FN f16 wf_narrow_f32(f32 x) {
    u32 size = wf_bits_f32(x) & 0x7fffffff;
    u32 normal = (size - 0x38000000 + 0xfff + (size >> 13 & 1)) >> 13;
    u32 small = wf_bits_f32(wf_as_f32(size) + 0.5f) - 0x3f000000;
    u32 large = size > 0x7f800000 ? 0x7e00 : 0x7c00;
    u32 finite = size < 0x38800000 ? small : normal;
    return (f16)((size >= 0x47800000 ? large : finite) | (wf_bits_f32(x) >> 16 & 0x8000));
}

// This exp2 vectorises too, and takes a third of the instructions of PoCL's. Its error is at most
// 1.2 ulp. It splits x into a whole number and a fraction f, and evaluates a polynomial in f.
//: wf_exp2_f32
WF_FN f32 wf_exp2_f32(f32 x) {
    x = x < -151.0f ? -151.0f : x > 129.0f ? 129.0f : x;
    f32 shifted = x + 0x1.8p23f;
    f32 f = x - (shifted - 0x1.8p23f);
    f32 p = (0x1.444004p-13f * f + 0x1.5f0896p-10f) * f + 0x1.3b2a1cp-7f;
    p = (((p * f + 0x1.c6af6cp-5f) * f + 0x1.ebfbep-3f) * f + 0x1.62e43p-1f) * f + 1.0f;
    // The power of two is applied as two factors, as one could overflow or underflow.
    u32 scales = wf_bits_f32(shifted) - 0x4b400000 + 254;
    return p * wf_as_f32(scales / 2 << 23) * wf_as_f32((scales - scales / 2) << 23);
}

//: wf_exp_f32
WF_FN f32 wf_exp_f32(f32 x) { return wf_exp2_f32(x * 0x1.715476p+0f); }
