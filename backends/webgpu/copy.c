#include "backends/webgpu/copy.h"

#include "backends/webgpu/batch.h"
#include "backends/webgpu/buffer.h"
#include "backends/webgpu/dispatch.h"
#include "backends/webgpu/staging.h"
#include "backends/webgpu/submit.h"
#include "base/util.h"

#include <sched.h>
#include <string.h>

enum { LARGE_SIZE = 1 << 20, MAX_INLINE_SIZE = WF_WG_INLINE_CAPACITY / 16 };

/* ---- On the device ---- */

/* WebGPU itself copies only whole words between two buffers, and fills only with 0. */
static weft_status transfer_by_kernel(wf_wg_device *device, wf_command command) {
    WF_TRY(wf_transfer_kernel_build(&device->transfer_kernel));
    wf_transfer_part part;
    while (wf_transfer_next_part(&device->transfer_kernel, &command, &part)) {
        WF_TRY(wf_wg_dispatch(device, &part.dispatch));
    }
    return WEFT_OK;
}

/* WebGPU's own commands end the pass, and on NVIDIA's GPUs have a sixth of a kernel's bandwidth. */
static bool prefers_kernel(wf_wg_device *device, uint64_t size) {
    return size < LARGE_SIZE ? wf_wg_open_batch(device)->count != 0 : !device->cpu;
}

static weft_status copy_on_device(wf_wg_device *device, const wf_range *to, const wf_range *from) {
    if (wf_wg_buffer(to->memory) == wf_wg_buffer(from->memory) ||
        (to->offset | from->offset | to->size) % WF_WG_WORD || prefers_kernel(device, to->size)) {
        return transfer_by_kernel(device, (wf_command){.type = WF_COPY, .copy = {*to, *from}});
    }
    wf_wg.CommandEncoderCopyBufferToBuffer(wf_wg_encoder(device), wf_wg_buffer(from->memory),
                                           from->offset, wf_wg_buffer(to->memory), to->offset,
                                           to->size);
    return WEFT_OK;
}

/* ---- With the host ---- */

static weft_status finish_transfers(wf_wg_device *device) {
    WF_TRY(wf_wg_flush(device));
    WF_TRY(wf_wg_poll(device, true));
    pthread_mutex_unlock(&device->lock); /* Another thread may be copying a download out. */
    sched_yield();
    pthread_mutex_lock(&device->lock);
    return WEFT_OK;
}

/* Gives the bytes of a host range, after waiting for any download that will write them. */
static weft_status reach_host(wf_wg_device *device, const wf_range *range, char **bytes) {
    *bytes = (char *)range->memory->host + range->offset;
    while (wf_wg_awaits_download(device, NULL, *bytes, range->size)) {
        WF_TRY(finish_transfers(device));
    }
    return WEFT_OK;
}

static weft_status upload_inline(wf_wg_device *device, const wf_range *to, const char *bytes) {
    uint64_t offset = 0;
    WF_TRY(wf_wg_upload_inline(device, bytes, to->size, &offset));
    return copy_on_device(device, to, WF_WG_RANGE(device->inline_buffer, offset, to->size));
}

static weft_status upload(wf_wg_device *device, const wf_range *to, const char *bytes) {
    if (to->size <= MAX_INLINE_SIZE) {
        return upload_inline(device, to, bytes);
    }
    uint64_t head = -to->offset % WF_WG_WORD;
    uint64_t tail = (to->size - head) % WF_WG_WORD;
    uint64_t end = to->size - tail;
    WF_TRY(wf_wg_upload_words(device, &(wf_range){to->memory, to->offset + head, end - head},
                              bytes + head));
    WF_TRY(head ? upload_inline(device, &(wf_range){to->memory, to->offset, head}, bytes)
                : WEFT_OK);
    return tail
               ? upload_inline(device, &(wf_range){to->memory, to->offset + end, tail}, bytes + end)
               : WEFT_OK;
}

weft_status wf_wg_copy(wf_wg_device *device, const wf_range *to, const wf_range *from) {
    /* Only a poll frees staging buffers, and a program may go a long time without one. */
    while ((to->memory->host || from->memory->host) && wf_wg_has_staged_enough(device)) {
        WF_TRY(finish_transfers(device));
    }
    if (!from->memory->host) {
        return to->memory->host
                   ? wf_wg_download_to(device, (char *)to->memory->host + to->offset, from)
                   : copy_on_device(device, to, from);
    }
    char *source = NULL;
    char *target = NULL;
    WF_TRY(reach_host(device, from, &source));
    if (!to->memory->host) {
        return upload(device, to, source);
    }
    WF_TRY(reach_host(device, to, &target));
    memcpy(target, source, to->size);
    return WEFT_OK;
}

weft_status wf_wg_fill(wf_wg_device *device, const wf_range *to, uint32_t pattern) {
    if (!to->memory->host && !pattern && !prefers_kernel(device, to->size)) {
        wf_wg.CommandEncoderClearBuffer(wf_wg_encoder(device), wf_wg_buffer(to->memory), to->offset,
                                        to->size);
        return WEFT_OK;
    }
    if (!to->memory->host) {
        return transfer_by_kernel(device, (wf_command){.type = WF_FILL, .fill = {*to, pattern}});
    }
    char *target = NULL;
    WF_TRY(reach_host(device, to, &target));
    for (uint64_t at = 0; at < to->size; at += WF_WG_WORD) {
        memcpy(target + at, &pattern, WF_WG_WORD);
    }
    return WEFT_OK;
}
