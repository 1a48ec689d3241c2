// AMD's approximate instructions. They meet Vulkan's precision, but flush denormals.

//: wf_$O_f32 O=sin,cos,exp,log,log2
WF_FN f32 wf_$O_f32(f32 x) { return __$Of(x); }

//: wf_sqrt_f32
WF_FN f32 wf_sqrt_f32(f32 x) { return __builtin_amdgcn_sqrtf(x); }

//: wf_rsqrt_f32
WF_FN f32 wf_rsqrt_f32(f32 x) { return __builtin_amdgcn_rsqf(x); }

//: wf_pow_f32
WF_FN f32 wf_pow_f32(f32 x, f32 y) { return wf_exp2_f32(y * wf_log2_f32(x)); }

//: wf_div_f32
WF_FN f32 wf_div_f32(f32 a, f32 b) { return a * __builtin_amdgcn_rcpf(b); }
