#include "bench/baselines/baselines.h"
#include "bench/script.h"

const wf_contender wf_pytorch = {"pytorch", "cuda", .vendor = true, WF_SCRIPTED("pytorch.py")};
const wf_contender wf_cupy = {"cupy", "cuda", .vendor = true, WF_SCRIPTED("pytorch.py")};
