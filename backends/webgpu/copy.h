/* Copies and fills, in device memory and in host memory. */
#ifndef WEFT_BACKENDS_WEBGPU_COPY_H
#define WEFT_BACKENDS_WEBGPU_COPY_H

#include "backends/webgpu/device.h"

weft_status wf_wg_copy(wf_wg_device *device, const wf_range *to, const wf_range *from);
weft_status wf_wg_fill(wf_wg_device *device, const wf_range *to, uint32_t pattern);

#endif
