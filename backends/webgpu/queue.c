/* Submissions and fences. A queue's handle is its device's, and a fence is a submission's number.
 */
#include "backends/webgpu/device.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static weft_status check(const wf_wg_device *device) {
    return device->failure[0] ? wf_fail(WEFT_ERROR_DEVICE_LOST, "%s", device->failure) : WEFT_OK;
}

WGPUCommandEncoder wf_wg_encoder(wf_wg_device *device) {
    if (device->pass) {
        wf_wg.ComputePassEncoderEnd(device->pass);
        wf_wg.ComputePassEncoderRelease(device->pass);
        device->pass = NULL;
        device->bound_program = NULL;
        device->bound_group = NULL;
    }
    if (!device->encoder) {
        device->encoder = wf_wg.DeviceCreateCommandEncoder(device->handle, NULL);
    }
    return device->encoder;
}

static void on_mapped(WGPUMapAsyncStatus status, WGPUStringView message, void *download,
                      void *unused) {
    (void)message, (void)unused;
    ((wf_wg_download *)download)->mapped = status;
}

static void on_done(WGPUQueueWorkDoneStatus status, void *device, void *unused) {
    (void)status, (void)unused;
    ((wf_wg_device *)device)->finished++;
}

weft_status wf_wg_flush(wf_wg_device *device) {
    if (!device->encoder && !device->wrote) {
        return check(device);
    }
    WGPUCommandBuffer commands = wf_wg.CommandEncoderFinish(wf_wg_encoder(device), NULL);
    wf_wg.CommandEncoderRelease(device->encoder);
    device->encoder = NULL;
    device->wrote = false;
    if (!device->failure[0]) { /* wgpu-native ends the process when a submission fails */
        wf_wg.QueueSubmit(device->queue, 1, &commands);
    }
    wf_wg.CommandBufferRelease(commands);
    WF_TRY(check(device));
    device->submitted++;
    for (wf_wg_download *each = device->downloads; each; each = each->next) {
        if (!each->serial) {
            each->serial = device->submitted;
            wf_wg.BufferMapAsync(
                each->staging, WGPUMapMode_Read, 0, each->staging_size,
                (WGPUBufferMapCallbackInfo){.mode = WGPUCallbackMode_AllowSpontaneous,
                                            .callback = on_mapped,
                                            .userdata1 = each});
        }
    }
    wf_wg.QueueOnSubmittedWorkDone(
        device->queue, (WGPUQueueWorkDoneCallbackInfo){.mode = WGPUCallbackMode_AllowSpontaneous,
                                                       .callback = on_done,
                                                       .userdata1 = device});
    return WEFT_OK;
}

weft_status wf_wg_poll(wf_wg_device *device, bool wait) {
    WF_TRY(check(device));
    wf_wg.DevicePoll(device->handle, wait, NULL);
    for (wf_wg_download *first; (first = device->downloads) && first->mapped; free(first)) {
        if (first->mapped == WGPUMapAsyncStatus_Success) {
            const char *bytes =
                wf_wg.BufferGetConstMappedRange(first->staging, 0, first->staging_size);
            memcpy(first->to, bytes + first->skip, first->size);
        } else {
            snprintf(device->failure, sizeof device->failure, "WebGPU cannot map a download");
        }
        wf_wg.BufferRelease(first->staging);
        device->downloads = first->next;
        device->downloads_end = first->next ? device->downloads_end : &device->downloads;
    }
    return check(device);
}

weft_status wf_wg_queue_create(wf_device *device, wf_queue **created) {
    *created = (wf_queue *)device;
    return WEFT_OK;
}

void wf_wg_queue_destroy(wf_queue *handle) {
    (void)handle;
}

weft_status wf_wg_enqueue(wf_queue *handle, const wf_command *command) {
    wf_wg_device *device = (wf_wg_device *)handle;
    pthread_mutex_lock(&device->lock);
    weft_status status = wf_wg_record(device, command);
    pthread_mutex_unlock(&device->lock);
    return status;
}

static weft_status submit(wf_wg_device *device, uint64_t *serial) {
    pthread_mutex_lock(&device->lock);
    weft_status status = wf_wg_flush(device);
    *serial = device->submitted;
    pthread_mutex_unlock(&device->lock);
    return status;
}

weft_status wf_wg_submit(wf_queue *handle) {
    uint64_t serial = 0;
    return submit((wf_wg_device *)handle, &serial);
}

weft_status wf_wg_signal(wf_queue *handle, bool timed, wf_fence **signalled) {
    (void)timed;
    uint64_t *serial = malloc(sizeof *serial);
    weft_status status = serial ? submit((wf_wg_device *)handle, serial) : wf_out_of_memory();
    if (status != WEFT_OK) {
        free(serial);
        return status;
    }
    *signalled = (wf_fence *)serial;
    return WEFT_OK;
}

weft_status wf_wg_await(wf_queue *handle, wf_fence *fence) {
    (void)handle, (void)fence; /* it is already ahead in the one queue */
    return WEFT_OK;
}

weft_status wf_wg_fence_poll(wf_device *handle, wf_fence *fence) {
    wf_wg_device *device = (wf_wg_device *)handle;
    uint64_t serial = *(uint64_t *)fence;
    pthread_mutex_lock(&device->lock);
    weft_status status = wf_wg_poll(device, false);
    const wf_wg_download *waiting = device->downloads;
    bool done =
        device->finished >= serial && !(waiting && waiting->serial && waiting->serial <= serial);
    pthread_mutex_unlock(&device->lock);
    return status == WEFT_OK && !done ? WEFT_TIMEOUT : status;
}

weft_status wf_wg_fence_elapsed(wf_device *handle, wf_fence *start, wf_fence *end,
                                double *seconds) {
    (void)handle, (void)start, (void)end, (void)seconds;
    return wf_fail(WEFT_ERROR_UNSUPPORTED, "the WebGPU backend has no timestamps");
}

void wf_wg_fence_release(wf_device *handle, wf_fence *fence) {
    (void)handle;
    free(fence);
}
