#include "bench/baselines/baselines.h"
#include "bench/script.h"

static wf_script script = {.file = "pytorch.py"};

const wf_contender wf_pytorch = {"pytorch", "cuda", .vendor = true, WF_SCRIPTED(&script)};
const wf_contender wf_cupy = {"cupy", "cuda", .vendor = true, WF_SCRIPTED(&script)};
