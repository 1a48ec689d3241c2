// f16 arithmetic for dialects with a native half type, which their own prelude names wf_half.

//: wf_widen_f16
WF_FN f32 wf_widen_f16(f16 x) { return (f32)wf_to_half(x); }

//: wf_narrow_f32
WF_FN f16 wf_narrow_f32(f32 x) { return wf_from_half((wf_half)x); }

//: wf_add_f16
WF_FN f16 wf_add_f16(f16 a, f16 b) { return wf_from_half(wf_to_half(a) + wf_to_half(b)); }

//: wf_sub_f16
WF_FN f16 wf_sub_f16(f16 a, f16 b) { return wf_from_half(wf_to_half(a) - wf_to_half(b)); }

//: wf_mul_f16
WF_FN f16 wf_mul_f16(f16 a, f16 b) { return wf_from_half(wf_to_half(a) * wf_to_half(b)); }

//: wf_$O_f16 O=mad,fma
WF_FN f16 wf_$O_f16(f16 a, f16 b, f16 c) {
    return wf_from_half(wf_to_half(a) * wf_to_half(b) + wf_to_half(c));
}
