#include "bench/baselines/baselines.h"
#include "bench/script.h"

const wf_implementation wf_pytorch = {"pytorch", "cuda", .vendor = true, WF_SCRIPTED("pytorch.py")};
const wf_implementation wf_torch_compile = {"torch-compile", "cuda", .vendor = true,
                                            WF_SCRIPTED("pytorch.py")};
const wf_implementation wf_cupy = {"cupy", "cuda", .vendor = true, WF_SCRIPTED("pytorch.py")};
const wf_implementation wf_cudnn = {"cudnn", "cuda", .vendor = true, WF_SCRIPTED("pytorch.py")};
