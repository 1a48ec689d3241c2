#include "backends/webgpu/submit.h"

#include "backends/webgpu/batch.h"
#include "backends/webgpu/buffer.h"
#include "backends/webgpu/error.h"
#include "backends/webgpu/staging.h"
#include "base/util.h"

#include <string.h>

/* A shorter batch is not worth handing to the submit thread. */
enum { MIN_HANDED_LAUNCHES = 16 };

static void on_done(WGPUQueueWorkDoneStatus status, void *device, void *unused) {
    (void)status, (void)unused;
    ((wf_wg_device *)device)->finished++;
}

weft_status wf_wg_flush(wf_wg_device *device) {
    bool holds = device->encoder || device->must_flush || wf_wg_open_batch(device)->count;
    if (!holds && !device->unfenced) {
        return wf_wg_check(device);
    }
    wf_worker_drain(&device->submit_thread, 0);
    pthread_rwlock_rdlock(&device->scope_lock);
    if (device->inline_size) {
        wf_wg.QueueWriteBuffer(device->queue, device->inline_buffer, 0, device->inline_data,
                               device->inline_size);
        device->inline_size = 0;
    }
    if (holds) {
        wf_wg_submit_encoder(device, wf_wg_encoder(device), device->submit_thread.posted);
        device->encoder = NULL;
        device->must_flush = false;
    }
    pthread_rwlock_unlock(&device->scope_lock);
    WF_TRY(wf_wg_check(device));
    device->unfenced = false;
    device->submitted++;
    wf_wg_map_staging(device);
    wf_wg.QueueOnSubmittedWorkDone(
        device->queue, (WGPUQueueWorkDoneCallbackInfo){.mode = WGPUCallbackMode_AllowSpontaneous,
                                                       .callback = on_done,
                                                       .userdata1 = device});
    return WEFT_OK;
}

weft_status wf_wg_upload_inline(wf_wg_device *device, const void *bytes, size_t size,
                                uint64_t *offset) {
    enum { ALIGNMENT = 256 }; /* of any binding */
    if (!device->inline_buffer) {
        WF_TRY(wf_wg_create_buffer(device, WF_WG_USAGE | WGPUBufferUsage_Uniform,
                                   sizeof device->inline_data, &device->inline_buffer));
    }
    WF_TRY(device->inline_size + size > sizeof device->inline_data ? wf_wg_flush(device) : WEFT_OK);
    memcpy(device->inline_data + device->inline_size, bytes, size);
    *offset = device->inline_size;
    device->inline_size += wf_round_up(size, ALIGNMENT);
    device->must_flush = true;
    return WEFT_OK;
}

weft_status wf_wg_start(wf_wg_device *device) {
    return wf_wg_open_batch(device)->count >= MIN_HANDED_LAUNCHES && wf_wg_hand_over(device)
               ? wf_wg_check(device)
               : wf_wg_flush(device);
}

weft_status wf_wg_poll(wf_wg_device *device, bool wait) {
    WF_TRY(wf_wg_check(device));
    wf_wg.DevicePoll(device->handle, wait, NULL);
    wf_wg_collect_staging(device);
    return wf_wg_check(device);
}
