#include "backends/webgpu/staging.h"

#include "backends/webgpu/batch.h"
#include "backends/webgpu/buffer.h"
#include "backends/webgpu/error.h"
#include "base/util.h"

#include <stdlib.h>
#include <string.h>

enum {
    MIN_CAPACITY = 4096,
    MAX_CAPACITY = 4 << 20,
    MAX_SPARES = 48,
    MIN_UNLOCKED_SIZE = 256 << 10
};

static void destroy(wf_wg_staging *staging) {
    wf_wg.BufferRelease(staging->buffer);
    free(staging);
}

static weft_status create(wf_wg_device *device, WGPUMapMode mode, uint64_t capacity,
                          wf_wg_staging **created) {
    wf_wg_staging *made = malloc(sizeof *made);
    if (!made) {
        return wf_out_of_memory();
    }
    *made = (wf_wg_staging){.mode = mode, .capacity = capacity};
    WGPUBufferUsage usage = mode == WGPUMapMode_Read
                                ? WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst
                                : WGPUBufferUsage_MapWrite | WGPUBufferUsage_CopySrc;
    weft_status status = wf_wg_create_buffer(device, usage, capacity, &made->buffer);
    if (status != WEFT_OK) {
        free(made);
        return status;
    }
    *created = made;
    return WEFT_OK;
}

/* Gives a staging buffer for the next submission, with room for `size` bytes. */
static weft_status take(wf_wg_device *device, WGPUMapMode mode, uint64_t size,
                        wf_wg_staging **taken) {
    uint64_t capacity = MIN_CAPACITY;
    while (capacity < size) {
        capacity *= 2;
    }
    wf_wg_staging **link = &device->spares;
    while (*link && ((*link)->capacity != capacity || (*link)->mode != mode)) {
        link = &(*link)->next;
    }
    wf_wg_staging *staging = *link;
    if (staging) {
        *link = staging->next;
    } else {
        WF_TRY(create(device, mode, capacity, &staging));
    }
    *staging = (wf_wg_staging){.buffer = staging->buffer,
                               .mode = mode,
                               .capacity = capacity,
                               .mapped_size = mode == WGPUMapMode_Read ? size : capacity,
                               .serial = device->submitted + 1};
    *taken = *device->transfers_end = staging;
    device->transfers_end = &staging->next;
    device->staged += capacity;
    device->must_flush = true;
    return WEFT_OK;
}

/* Keeps a staging buffer for reuse, and destroys the oldest spare if there are too many. */
static void keep(wf_wg_device *device, wf_wg_staging *staging) {
    staging->next = device->spares;
    device->spares = staging;
    for (int count = 1; staging && count < MAX_SPARES; count++) {
        staging = staging->next;
    }
    if (staging && staging->next) {
        destroy(staging->next);
        staging->next = NULL;
    }
}

bool wf_wg_has_staged_enough(const wf_wg_device *device) {
    return device->staged > (uint64_t)MAX_SPARES * MAX_CAPACITY;
}

/* ---- Recording ---- */

weft_status wf_wg_upload_words(wf_wg_device *device, const wf_range *to, const char *bytes) {
    for (uint64_t done = 0; done < to->size; done += MAX_CAPACITY) {
        uint64_t size = wf_min(to->size - done, MAX_CAPACITY);
        wf_wg_staging *staging = NULL;
        WF_TRY(take(device, WGPUMapMode_Write, size, &staging));
        memcpy(wf_wg.BufferGetMappedRange(staging->buffer, 0, size), bytes + done, size);
        wf_wg.BufferUnmap(staging->buffer);
        wf_wg.CommandEncoderCopyBufferToBuffer(wf_wg_encoder(device), staging->buffer, 0,
                                               wf_wg_buffer(to->memory), to->offset + done, size);
    }
    return WEFT_OK;
}

static weft_status stage_download(wf_wg_device *device, void *to, const wf_range *from) {
    for (uint64_t done = 0; done < from->size;) {
        uint64_t skip = (from->offset + done) % WF_WG_WORD;
        uint64_t size = wf_min(from->size - done, MAX_CAPACITY - skip);
        wf_wg_staging *staging = NULL;
        WF_TRY(take(device, WGPUMapMode_Read, wf_round_up(skip + size, WF_WG_WORD), &staging));
        staging->skip = skip;
        staging->size = size;
        staging->to = (char *)to + done;
        wf_wg.CommandEncoderCopyBufferToBuffer(wf_wg_encoder(device), wf_wg_buffer(from->memory),
                                               from->offset + done - skip, staging->buffer, 0,
                                               staging->mapped_size);
        done += size;
    }
    return WEFT_OK;
}

/* The core assumes that a failed command has no effect, and may free its target. So the parts that
 * were already recorded are cancelled. */
weft_status wf_wg_download_to(wf_wg_device *device, void *to, const wf_range *from) {
    wf_wg_staging **first = device->transfers_end;
    weft_status status = stage_download(device, to, from);
    for (wf_wg_staging *each = *first; each && status != WEFT_OK; each = each->next) {
        each->to = NULL;
        each->size = 0;
    }
    return status;
}

/* ---- After the submission ---- */

static void on_mapped(WGPUMapAsyncStatus status, WGPUStringView message, void *staging,
                      void *unused) {
    (void)message, (void)unused;
    ((wf_wg_staging *)staging)->mapped = status;
}

void wf_wg_map_staging(wf_wg_device *device) {
    for (wf_wg_staging *each = device->transfers; each; each = each->next) {
        if (each->serial == device->submitted) {
            wf_wg.BufferMapAsync(
                each->buffer, each->mode, 0, each->mapped_size,
                (WGPUBufferMapCallbackInfo){.mode = WGPUCallbackMode_AllowSpontaneous,
                                            .callback = on_mapped,
                                            .userdata1 = each});
        }
    }
}

bool wf_wg_awaits_download(const wf_wg_device *device, const wf_wg_staging *end, const char *bytes,
                           uint64_t size) {
    for (const wf_wg_staging *each = device->transfers; each != end; each = each->next) {
        if (each->to && each->to < bytes + size && bytes < each->to + each->size) {
            return true;
        }
    }
    return false;
}

/* A large download is copied without the lock, so that the threads of one transfer, which each poll
 * a fence, copy in parallel. */
static void deliver(wf_wg_device *device, wf_wg_staging *staging) {
    const char *bytes = wf_wg.BufferGetConstMappedRange(staging->buffer, 0, staging->mapped_size);
    char *to = staging->to;
    if (to && staging->size >= MIN_UNLOCKED_SIZE) {
        staging->claimed = true;
        pthread_mutex_unlock(&device->lock);
        memcpy(to, bytes + staging->skip, staging->size);
        pthread_mutex_lock(&device->lock);
    } else if (to) {
        memcpy(to, bytes + staging->skip, staging->size);
    }
    wf_wg.BufferUnmap(staging->buffer);
}

static void finish(wf_wg_device *device, wf_wg_staging *staging) {
    if (staging->mode == WGPUMapMode_Read) {
        deliver(device, staging);
    }
    wf_wg_staging **link = &device->transfers;
    while (*link != staging) {
        link = &(*link)->next;
    }
    *link = staging->next;
    device->transfers_end = *link ? device->transfers_end : link;
    device->staged -= staging->capacity;
    keep(device, staging);
}

void wf_wg_collect_staging(wf_wg_device *device) {
    for (wf_wg_staging *each = device->transfers; each && each->mapped;) {
        if (each->mapped != WGPUMapAsyncStatus_Success) {
            static const char message[] = "a staging buffer cannot be mapped";
            wf_wg_lose(device, (WGPUStringView){message, sizeof message - 1});
            return;
        }
        if (each->claimed ||
            (each->to && wf_wg_awaits_download(device, each, each->to, each->size))) {
            each = each->next;
        } else {
            finish(device, each);
            each = device->transfers;
        }
    }
}

void wf_wg_free_staging(wf_wg_device *device) {
    *device->transfers_end = device->spares;
    for (wf_wg_staging *each = device->transfers, *next; each; each = next) {
        next = each->next;
        destroy(each);
    }
}
