/* Refusals of kernels whose local variables would crash a driver. They change nothing. */
#include "compiler/passes/passes.h"

/* wgpu zeroes every variable. Not far past WebGPU's limit NVIDIA's compiler fails on that, and wgpu
 * then gives up the device. */
bool wf_check_webgpu_locals(wf_ir *ir) {
    enum { MAX_SIZE = 8192 };
    if (wf_local_memory_size(ir) > MAX_SIZE) {
        wf_ir_refuse(ir, "local variables take %llu bytes an invocation; WebGPU on a GPU has %d",
                     (unsigned long long)wf_local_memory_size(ir), MAX_SIZE);
    }
    return false;
}

/* PoCL keeps the variables of a whole group on one thread's stack, and crashes past its 8 MiB. */
bool wf_check_group_stack(wf_ir *ir) {
    enum { MAX_GROUP_STACK = 7 << 20 };
    uint64_t size = wf_local_memory_size(ir);
    if (size >
        (uint64_t)MAX_GROUP_STACK / ir->group_size[0] / ir->group_size[1] / ir->group_size[2]) {
        wf_ir_refuse(ir,
                     "local variables take %llu bytes an invocation; OpenCL on a CPU has %d for a "
                     "whole group",
                     (unsigned long long)size, MAX_GROUP_STACK);
    }
    return false;
}
