#include "backends/opencl/opencl.h"

#include <stdlib.h>

static void device_native(wf_device *handle, weft_native_device *native) {
    const wf_cl_device *device = (wf_cl_device *)handle;
    native->context = device->context;
    native->physical_device = device->id;
}

static void *memory_native(const wf_memory *memory) {
    return ((const wf_cl_allocation *)memory->allocation)->buffer;
}

static void memory_unwrap(const wf_memory *memory) {
    free(memory->allocation);
}

static const wf_interop interop = {
    .device_native = device_native,
    .device_wrap = wf_cl_device_wrap,
    .queue_native = wf_cl_queue_native,
    .queue_attach = wf_cl_queue_attach,
    .queue_barrier = wf_cl_submit,
    .memory_native = memory_native,
    .memory_wrap = wf_cl_memory_wrap,
    .memory_unwrap = memory_unwrap,
};

/* There is no `fence_block`, because clWaitForEvents spins on NVIDIA's driver. */
const wf_backend wf_opencl_backend = {
    .name = "opencl",
    .native_language = WEFT_LANGUAGE_OPENCL,
    .enumerate = wf_cl_enumerate,
    .device_open = wf_cl_device_open,
    .device_close = wf_cl_device_close,
    .memory_allocate = wf_cl_memory_allocate,
    .memory_free = wf_cl_memory_free,
    .texture_create = wf_cl_texture_create,
    .texture_destroy = wf_cl_texture_destroy,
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
    .interop = &interop,
};
