/* A download is a copy to a staging buffer, which is mapped after its submission and read when a
 * fence is polled. Staging buffers are kept for later ones. */
#include "backends/webgpu/device.h"

#include "base/util.h"

#include <stdlib.h>
#include <string.h>

enum { MIN_CAPACITY = 4096, MAX_SPARE_CAPACITY = 4 << 20, MAX_SPARES = 32 };
enum { MIN_UNLOCKED_SIZE = 256 << 10 };

static uint64_t staged_size(uint64_t skip, uint64_t size) {
    return wf_round_up(skip + size, WF_WG_WORD);
}

static void destroy(wf_wg_download *download) {
    wf_wg.BufferRelease(download->staging);
    free(download);
}

static weft_status take_staging(wf_wg_device *device, uint64_t size, wf_wg_download **taken) {
    uint64_t capacity = size > MAX_SPARE_CAPACITY ? size : MIN_CAPACITY;
    while (capacity < size) {
        capacity *= 2;
    }
    for (wf_wg_download **link = &device->spares; *link; link = &(*link)->next) {
        if ((*link)->capacity == capacity) {
            *taken = *link;
            *link = (*link)->next;
            return WEFT_OK;
        }
    }
    wf_wg_download *made = calloc(1, sizeof *made);
    if (!made) {
        return wf_out_of_memory();
    }
    made->capacity = capacity;
    weft_status status = wf_wg_create_buffer(
        device, WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst, capacity, &made->staging);
    if (status != WEFT_OK) {
        free(made);
        return status;
    }
    *taken = made;
    return WEFT_OK;
}

/* The spare that has waited longest makes room. */
static void keep_staging(wf_wg_device *device, wf_wg_download *download) {
    if (download->capacity > MAX_SPARE_CAPACITY) {
        destroy(download);
        return;
    }
    wf_wg.BufferUnmap(download->staging);
    download->next = device->spares;
    device->spares = download;
    for (int count = 1; download && count < MAX_SPARES; count++) {
        download = download->next;
    }
    if (download && download->next) {
        destroy(download->next);
        download->next = NULL;
    }
}

weft_status wf_wg_download_to(wf_wg_device *device, void *to, const wf_range *from) {
    uint64_t skip = from->offset % WF_WG_WORD;
    wf_wg_download *added = NULL;
    WF_TRY(take_staging(device, staged_size(skip, from->size), &added));
    *added = (wf_wg_download){.staging = added->staging,
                              .capacity = added->capacity,
                              .skip = skip,
                              .size = from->size,
                              .to = to,
                              .serial = device->submitted + 1};
    wf_wg.CommandEncoderCopyBufferToBuffer(wf_wg_encoder(device), wf_wg_buffer(from->memory),
                                           from->offset - skip, added->staging, 0,
                                           staged_size(skip, from->size));
    device->must_flush = true;
    *device->downloads_end = added;
    device->downloads_end = &added->next;
    return WEFT_OK;
}

static void on_mapped(WGPUMapAsyncStatus status, WGPUStringView message, void *download,
                      void *unused) {
    (void)message, (void)unused;
    ((wf_wg_download *)download)->mapped = status;
}

void wf_wg_map_downloads(wf_wg_device *device) {
    for (wf_wg_download *each = device->downloads; each; each = each->next) {
        if (each->serial == device->submitted) {
            wf_wg.BufferMapAsync(
                each->staging, WGPUMapMode_Read, 0, staged_size(each->skip, each->size),
                (WGPUBufferMapCallbackInfo){.mode = WGPUCallbackMode_AllowSpontaneous,
                                            .callback = on_mapped,
                                            .userdata1 = each});
        }
    }
}

bool wf_wg_awaits_download(const wf_wg_device *device, const wf_wg_download *end, const char *bytes,
                           uint64_t size) {
    for (const wf_wg_download *each = device->downloads; each != end; each = each->next) {
        if (each->to && each->to < bytes + size && bytes < each->to + each->size) {
            return true;
        }
    }
    return false;
}

/* The threads of a large transfer each poll a fence, and so copy side by side. */
static void deliver(wf_wg_device *device, wf_wg_download *download) {
    const char *bytes = wf_wg.BufferGetConstMappedRange(
        download->staging, 0, staged_size(download->skip, download->size));
    if (download->size >= MIN_UNLOCKED_SIZE) {
        download->claimed = true;
        pthread_mutex_unlock(&device->lock);
        memcpy(download->to, bytes + download->skip, download->size);
        pthread_mutex_lock(&device->lock);
    } else if (download->to) {
        memcpy(download->to, bytes + download->skip, download->size);
    }
    wf_wg_download **link = &device->downloads;
    while (*link != download) {
        link = &(*link)->next;
    }
    *link = download->next;
    device->downloads_end = *link ? device->downloads_end : link;
    keep_staging(device, download);
}

void wf_wg_deliver_downloads(wf_wg_device *device) {
    for (wf_wg_download *each = device->downloads; each && each->mapped;) {
        if (each->mapped != WGPUMapAsyncStatus_Success) {
            static const char message[] = "a download cannot be mapped";
            wf_wg_lose(device, (WGPUStringView){message, sizeof message - 1});
            return;
        }
        if (each->claimed ||
            (each->to && wf_wg_awaits_download(device, each, each->to, each->size))) {
            each = each->next;
        } else {
            deliver(device, each);
            each = device->downloads;
        }
    }
}

void wf_wg_free_downloads(wf_wg_device *device) {
    *device->downloads_end = device->spares;
    for (wf_wg_download *each = device->downloads, *next; each; each = next) {
        next = each->next;
        destroy(each);
    }
}
