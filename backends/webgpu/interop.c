#include "backends/webgpu/device.h"

#include <inttypes.h>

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
    return wf_wg_adopt((wf_wg_device *)device, native->handle, allocation);
}

const wf_interop wf_wg_interop = {
    .device_native = device_native,
    .device_wrap = device_wrap,
    .queue_native = queue_native,
    .queue_attach = queue_attach,
    .queue_barrier = queue_barrier,
    .memory_native = memory_native,
    .memory_wrap = memory_wrap,
    .memory_unwrap = wf_wg_disown,
};
