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

// A processor traps on the divisions that SPIR-V leaves undefined, which would end the host program.

//: wf_div_$T T=u*
WF_FN $T wf_div_$T($T a, $T b) { return a / (b == 0 ? 1 : b); }

//: wf_rem_$T T=u*
WF_FN $T wf_rem_$T($T a, $T b) { return a % (b == 0 ? 1 : b); }

//: wf_div_$T T=i*
WF_FN $T wf_div_$T($T a, $T b) {
    $T quotient = a / (b == 0 || b == -1 ? 1 : b);
    return b == -1 ? ($T)(0 - (u$B)a) : quotient;
}

//: wf_rem_$T T=i*
WF_FN $T wf_rem_$T($T a, $T b) { return a % (b == 0 || b == -1 ? 1 : b); }
