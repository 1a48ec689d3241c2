/* Opens and closes devices. */
#ifndef WEFT_BACKENDS_WEBGPU_OPEN_H
#define WEFT_BACKENDS_WEBGPU_OPEN_H

#include "backends/backend.h"

weft_status wf_wg_device_open(const weft_device_info *info, wf_traits *traits, wf_device **opened);
void wf_wg_device_close(wf_device *handle);

#endif
