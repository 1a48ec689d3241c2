/* Native handles, given out and taken in. */
#include "backends/vulkan/open.h"
#include "backends/vulkan/queue.h"

#include <stdlib.h>

static void device_native(wf_device *handle, weft_native_device *native) {
    const wf_vk_device *device = (wf_vk_device *)handle;
    const wf_vk_adapter *adapter = &device->adapter;
    native->context = device->handle;
    native->physical_device = adapter->handle;
    native->instance = adapter->instance->handle;
    native->api_version = VK_MAKE_API_VERSION(0, 1, adapter->minor_version, 0);
    native->queue_family = adapter->family;
    native->first_queue = device->first_queue;
    native->queue_count = device->queue_count;
}

static void *memory_native(const wf_memory *memory) {
    return wf_vk_buffer(memory);
}

static weft_status memory_wrap(wf_device *handle, const weft_native_buffer *native,
                               wf_allocation **allocation, uint64_t *offset) {
    const wf_vk_device *device = (wf_vk_device *)handle;
    VkMemoryRequirements room = {0};
    if (native->handle) {
        device->vk.GetBufferMemoryRequirements(device->handle, native->handle, &room);
    }
    if (native->offset + native->size > room.size) {
        return wf_fail(WEFT_ERROR_INVALID, "the range to wrap is not inside a VkBuffer");
    }
    wf_vk_allocation *made = calloc(1, sizeof *made);
    if (!made) {
        return wf_out_of_memory();
    }
    made->buffer = native->handle;
    *allocation = (wf_allocation *)made;
    *offset = native->offset;
    return WEFT_OK;
}

static void memory_unwrap(const wf_memory *memory) {
    free(memory->allocation);
}

const wf_interop wf_vk_interop = {
    .device_native = device_native,
    .device_wrap = wf_vk_device_wrap,
    .queue_native = wf_vk_queue_native,
    .queue_attach = wf_vk_queue_attach,
    .queue_barrier = wf_vk_queue_barrier,
    .memory_native = memory_native,
    .memory_wrap = memory_wrap,
    .memory_unwrap = memory_unwrap,
};
