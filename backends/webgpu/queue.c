#include "backends/webgpu/queue.h"

#include "backends/webgpu/batch.h"
#include "backends/webgpu/buffer.h"
#include "backends/webgpu/copy.h"
#include "backends/webgpu/dispatch.h"
#include "backends/webgpu/error.h"
#include "backends/webgpu/staging.h"
#include "backends/webgpu/submit.h"
#include "backends/webgpu/texture.h"

#include <stdlib.h>

typedef struct fence {
    uint64_t serial; /* The serial of a submission. */
    WGPUSubmissionIndex index;
    uint64_t ticks; /* A download writes the timestamp here. */
    bool timed;
} fence;

weft_status wf_wg_queue_create(wf_device *device, wf_queue **created) {
    *created = (wf_queue *)device;
    return WEFT_OK;
}

/* Batches refer to programs, which the core destroys next, so they are submitted now. Pending
 * downloads are dropped. */
void wf_wg_queue_destroy(wf_queue *handle) {
    wf_wg_device *device = (wf_wg_device *)handle;
    pthread_mutex_lock(&device->lock);
    wf_wg_flush(device);
    if (!device->lost) {
        wf_wg.DevicePoll(device->handle, true, NULL);
    }
    pthread_mutex_unlock(&device->lock);
}

/* A dispatch may not write the buffer that holds its counts, so it reads them from a copy. */
static weft_status copy_group_counts(wf_wg_device *device, const wf_range *counts) {
    const uint64_t size = 3 * sizeof(uint32_t);
    return counts->memory ? wf_wg_copy(device, WF_WG_RANGE(device->scratch, 0, size),
                                       &(wf_range){counts->memory, counts->offset, size})
                          : WEFT_OK;
}

static weft_status record(wf_wg_device *device, const wf_command *command) {
    WF_TRY(wf_wg_check(device));
    switch (command->type) {
    case WF_DISPATCH:
        WF_TRY(copy_group_counts(device, &command->dispatch.indirect));
        return wf_wg_dispatch(device, &command->dispatch);
    case WF_COPY:
        return wf_wg_copy(device, &command->copy.to, &command->copy.from);
    case WF_LOAD_TEXTURE:
        return wf_wg_texture_load(device, command);
    default:
        return wf_wg_fill(device, &command->fill.to, command->fill.pattern);
    }
}

weft_status wf_wg_enqueue(wf_queue *handle, const wf_command *command) {
    wf_wg_device *device = (wf_wg_device *)handle;
    pthread_mutex_lock(&device->lock);
    weft_status status = record(device, command);
    pthread_mutex_unlock(&device->lock);
    return status;
}

weft_status wf_wg_submit(wf_queue *handle) {
    wf_wg_device *device = (wf_wg_device *)handle;
    pthread_mutex_lock(&device->lock);
    weft_status status = wf_wg_start(device);
    pthread_mutex_unlock(&device->lock);
    return status;
}

/* WebGPU reads its clock only at the ends of a pass. */
static weft_status record_time(wf_wg_device *device, uint64_t *ticks) {
    const WGPUComputePassTimestampWrites writes = {device->clock, WGPU_QUERY_SET_INDEX_UNDEFINED,
                                                   0};
    WGPUComputePassEncoder pass = wf_wg.CommandEncoderBeginComputePass(
        wf_wg_encoder(device), &(WGPUComputePassDescriptor){.timestampWrites = &writes});
    wf_wg.ComputePassEncoderEnd(pass);
    wf_wg.ComputePassEncoderRelease(pass);
    wf_wg.CommandEncoderResolveQuerySet(wf_wg_encoder(device), device->clock, 0, 1, device->scratch,
                                        0);
    return wf_wg_download_to(device, ticks, WF_WG_RANGE(device->scratch, 0, sizeof *ticks));
}

weft_status wf_wg_signal(wf_queue *handle, bool timed, wf_fence **signalled) {
    wf_wg_device *device = (wf_wg_device *)handle;
    fence *made = malloc(sizeof *made);
    if (!made) {
        return wf_out_of_memory();
    }
    pthread_mutex_lock(&device->lock);
    weft_status status = timed ? record_time(device, &made->ticks) : WEFT_OK;
    status = status == WEFT_OK ? wf_wg_flush(device) : status;
    made->serial = device->submitted;
    made->index = device->latest;
    made->timed = timed;
    pthread_mutex_unlock(&device->lock);
    if (status != WEFT_OK) {
        wf_wg_fence_release((wf_device *)device, (wf_fence *)made);
        return status;
    }
    *signalled = (wf_fence *)made;
    return WEFT_OK;
}

weft_status wf_wg_await(wf_queue *handle, wf_fence *awaited) {
    (void)handle, (void)awaited; /* The fence comes earlier in the one queue anyway. */
    return WEFT_OK;
}

static bool has_reached(const wf_wg_device *device, uint64_t serial) {
    return device->finished >= serial &&
           !(device->transfers && device->transfers->serial <= serial);
}

weft_status wf_wg_fence_poll(wf_device *handle, wf_fence *polled) {
    wf_wg_device *device = (wf_wg_device *)handle;
    uint64_t serial = ((const fence *)polled)->serial;
    pthread_mutex_lock(&device->lock);
    weft_status status =
        has_reached(device, serial) ? wf_wg_check(device) : wf_wg_poll(device, false);
    bool done = has_reached(device, serial);
    pthread_mutex_unlock(&device->lock);
    return status == WEFT_OK && !done ? WEFT_TIMEOUT : status;
}

/* While wgpu waits, no other thread can submit. So this blocks only on a CPU device, where polling
 * would take a core from the device. */
weft_status wf_wg_fence_block(wf_device *handle, wf_fence *awaited) {
    const wf_wg_device *device = (const wf_wg_device *)handle;
    if (device->cpu) {
        wf_wg.DevicePoll(device->handle, true, &((const fence *)awaited)->index);
    }
    return wf_wg_fence_poll(handle, awaited);
}

weft_status wf_wg_fence_elapsed(wf_device *handle, wf_fence *start, wf_fence *end,
                                double *seconds) {
    int64_t ticks = (int64_t)(((const fence *)end)->ticks - ((const fence *)start)->ticks);
    *seconds = (double)ticks * wf_wg.QueueGetTimestampPeriod(((wf_wg_device *)handle)->queue) / 1e9;
    return WEFT_OK;
}

void wf_wg_fence_release(wf_device *handle, wf_fence *released) {
    wf_wg_device *device = (wf_wg_device *)handle;
    fence *own = (fence *)released;
    if (own->timed) {
        pthread_mutex_lock(&device->lock);
        for (wf_wg_staging *each = device->transfers; each; each = each->next) {
            each->to = each->to == (char *)&own->ticks ? NULL : each->to;
        }
        pthread_mutex_unlock(&device->lock);
    }
    free(own);
}
