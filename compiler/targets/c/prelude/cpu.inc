// What suits OpenCL on a processor.

// PoCL's vload_half and vstore_half are large, and branch. These vectorise.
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

// So do these, in a third of the steps of PoCL's. exp2 is off by 1.2 ULP at most.
//: wf_exp2_f32
WF_FN f32 wf_exp2_f32(f32 x) {
    x = x < -151.0f ? -151.0f : x > 129.0f ? 129.0f : x;
    f32 shifted = x + 0x1.8p23f;
    f32 f = x - (shifted - 0x1.8p23f);
    f32 p = (0x1.444004p-13f * f + 0x1.5f0896p-10f) * f + 0x1.3b2a1cp-7f;
    p = (((p * f + 0x1.c6af6cp-5f) * f + 0x1.ebfbep-3f) * f + 0x1.62e43p-1f) * f + 1.0f;
    u32 scales = wf_bits_f32(shifted) - 0x4b400000 + 254; /* two, for the ends of the range */
    return p * wf_as_f32(scales / 2 << 23) * wf_as_f32((scales - scales / 2) << 23);
}

//: wf_exp_f32
WF_FN f32 wf_exp_f32(f32 x) { return wf_exp2_f32(x * 0x1.715476p+0f); }
