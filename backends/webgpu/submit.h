/* Submits the work that a device holds, and polls for its end. */
#ifndef WEFT_BACKENDS_WEBGPU_SUBMIT_H
#define WEFT_BACKENDS_WEBGPU_SUBMIT_H

#include "backends/webgpu/device.h"

/* Makes sure that all held work will be submitted, by this thread or by the submit thread. */
weft_status wf_wg_start(wf_wg_device *device);
/* Submits all held work now. `finished` reaches `submitted` when it is done. */
weft_status wf_wg_flush(wf_wg_device *device);
/* Uploads a few bytes with the next submission, and gives the offset in `inline_buffer` at which
 * the next command will find them. It may flush to make room. */
weft_status wf_wg_upload_inline(wf_wg_device *device, const void *bytes, size_t size,
                                uint64_t *offset);
/* Runs wgpu's callbacks and completes downloads. With `wait`, it first waits for all submissions.
 */
weft_status wf_wg_poll(wf_wg_device *device, bool wait);

#endif
