/* Copies and fills. */
#include "backends/webgpu/device.h"

#include "base/util.h"

#include <sched.h>
#include <string.h>

enum { LARGE_SIZE = 1 << 20, MAX_POSTED_SIZE = WF_WG_INBOX_SIZE / 16 };

/* ---- On the device ---- */

/* Runs transfer.wgsl: a copy, or with no `from` a fill. */
static weft_status transfer(wf_wg_device *device, const wf_range *to, const wf_range *from,
                            uint32_t pattern) {
    enum { PART_SIZE = 96 << 20, GROUP_SIZE = 1024 * WF_WG_WORD };
    wf_program *program = NULL;
    WF_TRY(wf_wg_transfer_program(device, &program));
    for (uint64_t done = 0; done < to->size; done += PART_SIZE) {
        uint32_t size = (uint32_t)wf_min(to->size - done, PART_SIZE);
        wf_range slots[] = {*to, from ? *from : *to};
        uint32_t job[] = {0, 0, size, !from};
        for (size_t i = 0; i < WF_COUNT(slots); i++) {
            job[i] = (uint32_t)((slots[i].offset + done) % device->alignment);
            slots[i] = (wf_range){slots[i].memory, slots[i].offset + done - job[i], job[i] + size};
        }
        job[1] = from ? job[1] : pattern;
        const wf_dispatch dispatch = {program,
                                      {size / GROUP_SIZE + 2, 1, 1},
                                      .slots = slots,
                                      .block = job,
                                      .block_size = sizeof job};
        WF_TRY(wf_wg_dispatch(device, &dispatch));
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
        return transfer(device, to, from, 0);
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
    pthread_mutex_unlock(&device->lock); /* another thread may be delivering one */
    sched_yield();
    pthread_mutex_lock(&device->lock);
    return WEFT_OK;
}

/* Gives a host range's bytes, once no download is still on its way there. */
static weft_status reach_host(wf_wg_device *device, const wf_range *range, char **bytes) {
    *bytes = (char *)range->memory->host + range->offset;
    while (wf_wg_awaits_download(device, NULL, *bytes, range->size)) {
        WF_TRY(finish_transfers(device));
    }
    return WEFT_OK;
}

static weft_status upload_by_post(wf_wg_device *device, const wf_range *to, const char *bytes) {
    uint64_t offset = 0;
    WF_TRY(wf_wg_post(device, bytes, to->size, &offset));
    return copy_on_device(device, to, WF_WG_RANGE(device->inbox, offset, to->size));
}

static weft_status upload(wf_wg_device *device, const wf_range *to, const char *bytes) {
    if (to->size <= MAX_POSTED_SIZE) {
        return upload_by_post(device, to, bytes);
    }
    uint64_t head = -to->offset % WF_WG_WORD;
    uint64_t tail = (to->size - head) % WF_WG_WORD;
    uint64_t end = to->size - tail;
    WF_TRY(wf_wg_upload_words(device, &(wf_range){to->memory, to->offset + head, end - head},
                              bytes + head));
    WF_TRY(head ? upload_by_post(device, &(wf_range){to->memory, to->offset, head}, bytes)
                : WEFT_OK);
    return tail ? upload_by_post(device, &(wf_range){to->memory, to->offset + end, tail},
                                 bytes + end)
                : WEFT_OK;
}

weft_status wf_wg_copy(wf_wg_device *device, const wf_range *to, const wf_range *from) {
    /* Only a poll takes stages back, and a program may go on for long without one. */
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
        return transfer(device, to, NULL, pattern);
    }
    char *target = NULL;
    WF_TRY(reach_host(device, to, &target));
    for (uint64_t at = 0; at < to->size; at += WF_WG_WORD) {
        memcpy(target + at, &pattern, WF_WG_WORD);
    }
    return WEFT_OK;
}
