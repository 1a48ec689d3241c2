/* WebGPU's buffers, which stand behind allocations and staging memory. */
#ifndef WEFT_BACKENDS_WEBGPU_BUFFER_H
#define WEFT_BACKENDS_WEBGPU_BUFFER_H

#include "backends/webgpu/device.h"

#define WF_WG_USAGE (WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc | WGPUBufferUsage_CopyDst)

typedef struct wf_wg_allocation {
    WGPUBuffer buffer;
    /* The rest is for a user's buffer. Its wrappers share this, as wgpu takes them for one. */
    wf_wg_device *device;
    uint32_t wrappers;
    struct wf_wg_allocation *next;
} wf_wg_allocation;

static inline WGPUBuffer wf_wg_buffer(const wf_memory *memory) {
    return ((const wf_wg_allocation *)memory->allocation)->buffer;
}

/* A range of a buffer that the core does not know. */
#define WF_WG_RANGE(handle, offset, size)                                                          \
    (&(wf_range){                                                                                  \
        &(wf_memory){.allocation = (wf_allocation *)&(wf_wg_allocation){.buffer = (handle)}},      \
        offset, size})

/* Its size is rounded up to an element. One that can be mapped for writing starts so. */
weft_status wf_wg_create_buffer(wf_wg_device *device, WGPUBufferUsage usage, uint64_t size,
                                WGPUBuffer *buffer);

#endif
