/* Adds dispatches to the open batch, with bind groups from a cache. */
#ifndef WEFT_BACKENDS_WEBGPU_DISPATCH_H
#define WEFT_BACKENDS_WEBGPU_DISPATCH_H

#include "backends/webgpu/device.h"

/* For an indirect dispatch, the counts must have been copied to `device->scratch`. */
weft_status wf_wg_dispatch(wf_wg_device *device, const wf_dispatch *dispatch);
/* Empties the cache, which must precede the release of a buffer. A cached group would keep the
 * buffer alive, and would match a later buffer that got the same handle. */
void wf_wg_forget_groups(wf_wg_device *device);

#endif
