#include "backends/webgpu/device.h"

#include "base/util.h"

#include <stdlib.h>
#include <string.h>

weft_status wf_wg_create_buffer(const wf_wg_device *device, WGPUBufferUsage usage, uint64_t size,
                                const void *contents, WGPUBuffer *buffer) {
    const WGPUBufferDescriptor wanted = {
        .usage = usage, .size = wf_round_up(size, 16), .mappedAtCreation = contents != NULL};
    wf_wg_catch(device);
    WGPUBuffer made = wf_wg.DeviceCreateBuffer(device->handle, &wanted);
    weft_status status = wf_wg_caught(device, WEFT_ERROR_DRIVER);
    if (status != WEFT_OK) {
        wf_wg.BufferRelease(made);
        return status;
    }
    if (contents) {
        memcpy(wf_wg.BufferGetMappedRange(made, 0, wanted.size), contents, size);
        wf_wg.BufferUnmap(made);
    }
    *buffer = made;
    return WEFT_OK;
}

weft_status wf_wg_memory_allocate(wf_device *handle, weft_memory kind, uint64_t size,
                                  wf_memory *memory) {
    if (kind == WEFT_MEMORY_HOST) {
        *memory = (wf_memory){.host = aligned_alloc(256, size)};
        memory->allocation = memory->host;
        return memory->host ? WEFT_OK : wf_out_of_memory();
    }
    wf_wg_device *device = (wf_wg_device *)handle;
    WGPUBuffer buffer = NULL;
    pthread_mutex_lock(&device->lock);
    weft_status status = wf_wg_create_buffer(
        device, WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc | WGPUBufferUsage_CopyDst, size,
        NULL, &buffer);
    pthread_mutex_unlock(&device->lock);
    *memory = (wf_memory){.allocation = (wf_allocation *)buffer};
    return status;
}

void wf_wg_memory_free(wf_device *handle, const wf_memory *memory) {
    wf_wg_device *device = (wf_wg_device *)handle;
    if (memory->host) {
        free(memory->host);
        return;
    }
    pthread_mutex_lock(&device->lock);
    wf_wg_forget_groups(device); /* they would keep it alive */
    wf_wg.BufferRelease(wf_wg_buffer(memory));
    pthread_mutex_unlock(&device->lock);
}
