// NVIDIA's approximate instructions. They meet Vulkan's precision, but flush denormals.

//: wf_approximate_$O
WF_FN f32 wf_approximate_$O(f32 x) {
    asm("$O.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
}

//: wf_$O_f32 O=sin,cos,sqrt,rsqrt
WF_FN f32 wf_$O_f32(f32 x) { return wf_approximate_$O(x); }

//: wf_exp2_f32
WF_FN f32 wf_exp2_f32(f32 x) { return wf_approximate_ex2(x); }

//: wf_log2_f32
WF_FN f32 wf_log2_f32(f32 x) { return wf_approximate_lg2(x); }

//: wf_exp_f32
WF_FN f32 wf_exp_f32(f32 x) { return wf_exp2_f32(x * 0x1.715476p+0f); }

//: wf_log_f32
WF_FN f32 wf_log_f32(f32 x) { return wf_log2_f32(x) * 0x1.62e43p-1f; }

//: wf_pow_f32
WF_FN f32 wf_pow_f32(f32 x, f32 y) { return wf_exp2_f32(y * wf_log2_f32(x)); }

//: wf_div_f32
WF_FN f32 wf_div_f32(f32 a, f32 b) { return a * wf_approximate_rcp(b); }
