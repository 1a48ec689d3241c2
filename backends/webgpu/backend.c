#include "backends/webgpu/memory.h"
#include "backends/webgpu/open.h"
#include "backends/webgpu/program.h"
#include "backends/webgpu/queue.h"
#include "backends/webgpu/texture.h"

const wf_backend wf_webgpu_backend = {
    .name = "webgpu",
    .enumerate = wf_wg_enumerate,
    .device_open = wf_wg_device_open,
    .device_close = wf_wg_device_close,
    .memory_allocate = wf_wg_memory_allocate,
    .memory_free = wf_wg_memory_free,
    .texture_create = wf_wg_texture_create,
    .texture_destroy = wf_wg_texture_destroy,
    .program_create = wf_wg_program_create,
    .program_destroy = wf_wg_program_destroy,
    .queue_create = wf_wg_queue_create,
    .queue_destroy = wf_wg_queue_destroy,
    .enqueue = wf_wg_enqueue,
    .submit = wf_wg_submit,
    .signal = wf_wg_signal,
    .await = wf_wg_await,
    .fence_poll = wf_wg_fence_poll,
    .fence_block = wf_wg_fence_block,
    .fence_elapsed = wf_wg_fence_elapsed,
    .fence_release = wf_wg_fence_release,
    .interop = &wf_wg_interop,
    .last_resort = true,
};
