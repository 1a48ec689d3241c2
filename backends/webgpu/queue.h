/* Queues and fences. WebGPU has one queue, so a queue's handle is its device's. */
#ifndef WEFT_BACKENDS_WEBGPU_QUEUE_H
#define WEFT_BACKENDS_WEBGPU_QUEUE_H

#include "backends/backend.h"

weft_status wf_wg_queue_create(wf_device *device, wf_queue **created);
void wf_wg_queue_destroy(wf_queue *handle);
weft_status wf_wg_enqueue(wf_queue *handle, const wf_command *command);
weft_status wf_wg_submit(wf_queue *handle);
weft_status wf_wg_signal(wf_queue *handle, bool timed, wf_fence **signalled);
weft_status wf_wg_await(wf_queue *handle, wf_fence *awaited);
weft_status wf_wg_fence_poll(wf_device *handle, wf_fence *polled);
weft_status wf_wg_fence_block(wf_device *handle, wf_fence *awaited);
weft_status wf_wg_fence_elapsed(wf_device *handle, wf_fence *start, wf_fence *end, double *seconds);
void wf_wg_fence_release(wf_device *handle, wf_fence *released);

extern const wf_interop wf_wg_interop;

#endif
