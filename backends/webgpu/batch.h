/* Batches of dispatches. wgpu takes several times as long to encode a dispatch as the rest of Weft
 * needs for it. So a dispatch is first only stored in a batch, and the caller and the submit thread
 * then encode long batches in parallel. Batches are submitted in the order of their numbers. */
#ifndef WEFT_BACKENDS_WEBGPU_BATCH_H
#define WEFT_BACKENDS_WEBGPU_BATCH_H

#include "backends/webgpu/device.h"

void wf_wg_submit_thread_init(wf_wg_device *device, bool shares_processor);

static inline wf_wg_batch *wf_wg_open_batch(wf_wg_device *device) {
    return &device->batches[device->submit_thread.posted % WF_WG_BATCHES];
}

/* Adds to the open batch. `push` is zero-extended to the size that the program takes. */
void wf_wg_add_launch(wf_wg_device *device, wf_wg_launch launch, weft_value push);
/* Returns the device's encoder, after encoding the open batch into it. */
WGPUCommandEncoder wf_wg_encoder(wf_wg_device *device);
/* Encodes every batch, so that none refers to a bind group any more. */
void wf_wg_encode_all(wf_wg_device *device);

/* Gives the open batch to the submit thread. If that is asleep or far behind, the caller submits a
 * batch itself. Returns false, and does nothing, if other work is held before the batch. */
bool wf_wg_hand_over(wf_wg_device *device);
/* Submits and releases an encoder, once all batches before `turn` are submitted. The caller holds
 * `scope_lock` for reading. Otherwise another thread's error scope could hide an error in these
 * commands, and wgpu-native ends the process when invalid commands are submitted. */
void wf_wg_submit_encoder(wf_wg_device *device, WGPUCommandEncoder encoder, uint64_t turn);

#endif
