// Half precision on OpenCL devices with cl_khr_fp16.

//: wf_half
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
typedef half wf_half;

//: wf_to_half
WF_FN wf_half wf_to_half(f16 x) { return as_half(x); }

//: wf_from_half
WF_FN f16 wf_from_half(wf_half x) { return as_ushort(x); }
