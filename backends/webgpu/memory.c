#include "backends/webgpu/memory.h"

#include "backends/webgpu/buffer.h"
#include "backends/webgpu/dispatch.h"

#include <stdlib.h>

weft_status wf_wg_memory_allocate(wf_device *handle, weft_memory kind, uint64_t size,
                                  wf_memory *memory) {
    *memory = (wf_memory){0};
    if (kind == WEFT_MEMORY_HOST) {
        memory->host = aligned_alloc(256, size);
        return memory->host ? WEFT_OK : wf_out_of_memory();
    }
    wf_wg_device *device = (wf_wg_device *)handle;
    wf_wg_allocation *made = calloc(1, sizeof *made);
    if (!made) {
        return wf_out_of_memory();
    }
    pthread_mutex_lock(&device->lock);
    weft_status status = wf_wg_create_buffer(device, WF_WG_USAGE, size, &made->buffer);
    pthread_mutex_unlock(&device->lock);
    if (status != WEFT_OK) {
        free(made);
        return status;
    }
    memory->allocation = (wf_allocation *)made;
    return WEFT_OK;
}

void wf_wg_memory_free(wf_device *handle, const wf_memory *memory) {
    wf_wg_device *device = (wf_wg_device *)handle;
    if (memory->host) {
        free(memory->host);
        return;
    }
    pthread_mutex_lock(&device->lock);
    wf_wg_forget_groups(device);
    wf_wg.BufferRelease(wf_wg_buffer(memory));
    pthread_mutex_unlock(&device->lock);
    free(memory->allocation);
}
