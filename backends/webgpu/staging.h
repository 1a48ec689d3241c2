/* Staging buffers for transfers to and from the host. Each is mapped after its submission, and a
 * download is copied out of it when a fence is next polled. Making one can take milliseconds, so
 * they are kept for reuse, and those for uploads stay mapped. */
#ifndef WEFT_BACKENDS_WEBGPU_STAGING_H
#define WEFT_BACKENDS_WEBGPU_STAGING_H

#include "backends/webgpu/device.h"

/* Records an upload, whose offset and size must be multiples of 4. `bytes` is read at once. */
weft_status wf_wg_upload_words(wf_wg_device *device, const wf_range *to, const char *bytes);
weft_status wf_wg_download_to(wf_wg_device *device, void *to, const wf_range *from);
/* Asks wgpu to map the staging buffers of the submission that was just made. */
void wf_wg_map_staging(wf_wg_device *device);
/* Completes the transfers whose buffers are mapped. It releases the device's lock while it copies a
 * large download. */
void wf_wg_collect_staging(wf_wg_device *device);
/* Whether a pending download will write to these bytes. Only those before `end` count, or all if
 * that is null. */
bool wf_wg_awaits_download(const wf_wg_device *device, const wf_wg_staging *end, const char *bytes,
                           uint64_t size);
/* Whether pending transfers hold more staging memory than would be kept for reuse. */
bool wf_wg_has_staged_enough(const wf_wg_device *device);
void wf_wg_free_staging(wf_wg_device *device);

#endif
