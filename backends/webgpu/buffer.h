/* WebGPU's buffers, which stand behind allocations and staging memory. */
#ifndef WEFT_BACKENDS_WEBGPU_BUFFER_H
#define WEFT_BACKENDS_WEBGPU_BUFFER_H

#include "backends/webgpu/device.h"

#define WF_WG_USAGE (WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc | WGPUBufferUsage_CopyDst)

typedef struct wf_wg_allocation {
    WGPUBuffer buffer;
    /* The rest is for a user's buffer. All wrappers of one WGPUBuffer share an allocation, since
     * wgpu tracks hazards by WGPUBuffer. */
    wf_wg_device *device;
    uint32_t wrappers;
    struct wf_wg_allocation *next;
} wf_wg_allocation;

static inline WGPUBuffer wf_wg_buffer(const wf_memory *memory) {
    return ((const wf_wg_allocation *)memory->allocation)->buffer;
}

/* A wf_range of one of the backend's own buffers. */
#define WF_WG_RANGE(handle, offset, size)                                                          \
    (&(wf_range){                                                                                  \
        &(wf_memory){.allocation = (wf_allocation *)&(wf_wg_allocation){.buffer = (handle)}},      \
        offset, size})

/* The size is rounded up to 16 bytes. A buffer that can be mapped for writing is created mapped. */
weft_status wf_wg_create_buffer(wf_wg_device *device, WGPUBufferUsage usage, uint64_t size,
                                WGPUBuffer *buffer);

#endif
