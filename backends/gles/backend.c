#include "backends/gles/gles.h"

const wf_backend wf_gles_backend = {
    .name = "gles",
    .enumerate = wf_gl_enumerate,
    .device_open = wf_gl_device_open,
    .device_close = wf_gl_device_close,
    .memory_allocate = wf_gl_memory_allocate,
    .memory_free = wf_gl_memory_free,
    .program_create = wf_gl_program_create,
    .program_destroy = wf_gl_program_destroy,
    .queue_create = wf_gl_queue_create,
    .queue_destroy = wf_gl_queue_destroy,
    .enqueue = wf_gl_enqueue,
    .submit = wf_gl_submit,
    .signal = wf_gl_signal,
    .await = wf_gl_await,
    .fence_poll = wf_gl_fence_poll,
    .fence_block = wf_gl_fence_block,
    .fence_elapsed = wf_gl_fence_elapsed,
    .fence_release = wf_gl_fence_release,
    .last_resort = true,
    .may_have_gpu = wf_gl_may_have_gpu,
};
