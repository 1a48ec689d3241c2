/* Gives out WebGPU's handles, and wraps the user's buffers. */
#include "backends/webgpu/batch.h"
#include "backends/webgpu/buffer.h"
#include "backends/webgpu/dispatch.h"
#include "backends/webgpu/queue.h"
#include "backends/webgpu/submit.h"

#include <inttypes.h>
#include <stdlib.h>

static void device_native(wf_device *handle, weft_native_device *native) {
    native->context = ((wf_wg_device *)handle)->handle;
}

static weft_status device_wrap(const weft_native_device *native, weft_device_info *info,
                               wf_traits *traits, wf_device **device) {
    (void)native, (void)info, (void)traits, (void)device;
    return wf_fail(WEFT_ERROR_UNSUPPORTED,
                   "WebGPU tells only a device's maker when it fails, so Weft cannot wrap one; "
                   "use the device that weft_device_native() gives");
}

static weft_status queue_native(wf_queue *queue, void **native) {
    *native = ((wf_wg_device *)queue)->queue;
    return WEFT_OK;
}

static weft_status queue_attach(wf_queue *queue, void *native) {
    return !native || native == ((wf_wg_device *)queue)->queue
               ? WEFT_OK
               : wf_fail(WEFT_ERROR_INVALID,
                         "the queue is not the one that weft_queue_native() gives");
}

/* Even with nothing held, a submission must follow the user's for later fences to cover them. */
static weft_status queue_barrier(wf_queue *queue) {
    wf_wg_device *device = (wf_wg_device *)queue;
    pthread_mutex_lock(&device->lock);
    wf_wg_encoder(device);
    weft_status status = wf_wg_flush(device);
    pthread_mutex_unlock(&device->lock);
    return status;
}

static void *memory_native(const wf_memory *memory) {
    return wf_wg_buffer(memory);
}

static wf_wg_allocation **find_wrapped(wf_wg_device *device, WGPUBuffer buffer) {
    wf_wg_allocation **link = &device->wrapped;
    while (*link && (*link)->buffer != buffer) {
        link = &(*link)->next;
    }
    return link;
}

static weft_status add_wrapper(wf_wg_device *device, WGPUBuffer buffer,
                               wf_allocation **allocation) {
    pthread_mutex_lock(&device->lock);
    wf_wg_allocation **link = find_wrapped(device, buffer);
    if (!*link && (*link = malloc(sizeof **link))) {
        **link = (wf_wg_allocation){.buffer = buffer, .device = device};
    }
    if (*link) {
        (*link)->wrappers++;
    }
    *allocation = (wf_allocation *)*link;
    pthread_mutex_unlock(&device->lock);
    return *allocation ? WEFT_OK : wf_out_of_memory();
}

static void memory_unwrap(const wf_memory *memory) {
    wf_wg_allocation *allocation = (wf_wg_allocation *)memory->allocation;
    wf_wg_device *device = allocation->device;
    pthread_mutex_lock(&device->lock);
    if (--allocation->wrappers == 0) {
        *find_wrapped(device, allocation->buffer) = allocation->next;
        wf_wg_forget_groups(device);
        free(allocation);
    }
    pthread_mutex_unlock(&device->lock);
}

static weft_status memory_wrap(wf_device *device, const weft_native_buffer *native,
                               wf_allocation **allocation, uint64_t *offset) {
    if (!native->handle || (wf_wg.BufferGetUsage(native->handle) & WF_WG_USAGE) != WF_WG_USAGE) {
        return wf_fail(
            WEFT_ERROR_INVALID,
            "to wrap memory, give a WGPUBuffer with the usages Storage, CopySrc and CopyDst");
    }
    uint64_t size = wf_wg.BufferGetSize(native->handle);
    if (size % WF_WG_LARGEST_ELEMENT || native->offset + native->size > size) {
        return wf_fail(WEFT_ERROR_INVALID,
                       "the WGPUBuffer's size, %" PRIu64
                       ", must be a multiple of %d and hold the range",
                       size, WF_WG_LARGEST_ELEMENT);
    }
    *offset = native->offset;
    return add_wrapper((wf_wg_device *)device, native->handle, allocation);
}

const wf_interop wf_wg_interop = {
    .device_native = device_native,
    .device_wrap = device_wrap,
    .queue_native = queue_native,
    .queue_attach = queue_attach,
    .queue_barrier = queue_barrier,
    .memory_native = memory_native,
    .memory_wrap = memory_wrap,
    .memory_unwrap = memory_unwrap,
};
