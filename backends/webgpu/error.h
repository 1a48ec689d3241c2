/* Turns the errors that wgpu reports through callbacks into statuses. */
#ifndef WEFT_BACKENDS_WEBGPU_ERROR_H
#define WEFT_BACKENDS_WEBGPU_ERROR_H

#include "backends/webgpu/device.h"

/* Makes any error outside a scope lose the device. */
void wf_wg_set_error_callbacks(wf_wg_device *device, WGPUDeviceDescriptor *descriptor);

/* These open and close an error scope. The second returns the error that the calls between them
 * raised, with `invalid` as the status for a validation error. */
void wf_wg_catch(wf_wg_device *device);
weft_status wf_wg_caught(wf_wg_device *device, weft_status invalid);

/* Marks the device as lost. Only the first message is kept. */
void wf_wg_lose(wf_wg_device *device, WGPUStringView message);

static inline weft_status wf_wg_check(const wf_wg_device *device) {
    return device->failed ? wf_fail(WEFT_ERROR_DEVICE_LOST, "%s", device->failure) : WEFT_OK;
}

#endif
