#include "backends/opencl/opencl.h"

/* There is no `fence_block`, because clWaitForEvents spins on NVIDIA's driver. */
const wf_backend wf_opencl_backend = {
    .name = "opencl",
    .enumerate = wf_cl_enumerate,
    .device_open = wf_cl_device_open,
    .device_close = wf_cl_device_close,
    .memory_allocate = wf_cl_memory_allocate,
    .memory_free = wf_cl_memory_free,
    .offline_target = wf_cl_offline_target,
    .program_create = wf_cl_program_create,
    .program_destroy = wf_cl_program_destroy,
    .queue_create = wf_cl_queue_create,
    .queue_destroy = wf_cl_queue_destroy,
    .enqueue = wf_cl_enqueue,
    .submit = wf_cl_submit,
    .signal = wf_cl_signal,
    .await = wf_cl_await,
    .fence_poll = wf_cl_fence_poll,
    .fence_elapsed = wf_cl_fence_elapsed,
    .fence_release = wf_cl_fence_release,
};
