#include "backends/webgpu/buffer.h"

#include "backends/webgpu/error.h"
#include "base/util.h"

weft_status wf_wg_create_buffer(wf_wg_device *device, WGPUBufferUsage usage, uint64_t size,
                                WGPUBuffer *buffer) {
    const WGPUBufferDescriptor wanted = {.usage = usage,
                                         .size = wf_round_up(size, WF_WG_LARGEST_ELEMENT),
                                         .mappedAtCreation =
                                             (usage & WGPUBufferUsage_MapWrite) != 0};
    wf_wg_catch(device);
    WGPUBuffer made = wf_wg.DeviceCreateBuffer(device->handle, &wanted);
    weft_status status = wf_wg_caught(device, WEFT_ERROR_DRIVER);
    if (status != WEFT_OK) {
        wf_wg.BufferRelease(made);
        return status;
    }
    *buffer = made;
    return WEFT_OK;
}
