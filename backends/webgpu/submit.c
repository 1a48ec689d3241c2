/* wgpu does most of a command's work as it finishes and submits the encoder. For a long batch a
 * helper thread does that, while the caller records the next. */
#include "backends/webgpu/device.h"

#include "base/util.h"

#include <string.h>

enum { MIN_HANDED_COMMANDS = 16 };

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

static WGPUCommandEncoder take_encoder(wf_wg_device *device) {
    WGPUCommandEncoder encoder = wf_wg_encoder(device);
    device->encoder = NULL;
    device->held = 0;
    device->must_flush = false;
    return encoder;
}

/* With `scope_lock`, so that no other thread's scope hides an error: wgpu-native would end the
 * process on being given commands that have one. */
static void submit_encoder(wf_wg_device *device, WGPUCommandEncoder encoder) {
    WGPUCommandBuffer commands = wf_wg.CommandEncoderFinish(encoder, NULL);
    wf_wg.CommandEncoderRelease(encoder);
    if (!device->failed) {
        device->latest = wf_wg.QueueSubmitForIndex(device->queue, 1, &commands);
    }
    wf_wg.CommandBufferRelease(commands);
}

/* ---- The helper ---- */

static void submit_handed(wf_wg_device *device) {
    wf_wg_helper *helper = &device->helper;
    for (; helper->taken != helper->given; helper->taken++) {
        submit_encoder(device, helper->encoders[helper->taken % WF_WG_MAX_HANDED]);
    }
}

static void *run_helper(void *argument) {
    wf_wg_device *device = argument;
    while (!device->helper.stopping) {
        sem_wait(&device->helper.alarm);
        pthread_mutex_lock(&device->scope_lock);
        submit_handed(device);
        pthread_mutex_unlock(&device->scope_lock);
    }
    return NULL;
}

static bool has_helper(wf_wg_device *device) {
    wf_wg_helper *helper = &device->helper;
    if (!helper->started) {
        sem_init(&helper->alarm, 0, 0);
        helper->started = pthread_create(&helper->thread, NULL, run_helper, device) == 0;
    }
    return helper->started;
}

void wf_wg_stop_helper(wf_wg_device *device) {
    wf_wg_helper *helper = &device->helper;
    if (helper->started) {
        helper->stopping = true;
        sem_post(&helper->alarm);
        pthread_join(helper->thread, NULL);
        sem_destroy(&helper->alarm);
    }
}

weft_status wf_wg_start(wf_wg_device *device) {
    wf_wg_helper *helper = &device->helper;
    if (device->held < MIN_HANDED_COMMANDS || device->must_flush ||
        helper->given - helper->taken == WF_WG_MAX_HANDED || !has_helper(device)) {
        return wf_wg_flush(device);
    }
    helper->encoders[helper->given % WF_WG_MAX_HANDED] = take_encoder(device);
    helper->given++;
    device->unfenced = true;
    sem_post(&helper->alarm);
    return wf_wg_check(device);
}

/* ---- On the caller's thread ---- */

static void on_done(WGPUQueueWorkDoneStatus status, void *device, void *unused) {
    (void)status, (void)unused;
    ((wf_wg_device *)device)->finished++;
}

weft_status wf_wg_flush(wf_wg_device *device) {
    bool holds = device->encoder || device->must_flush;
    if (!holds && !device->unfenced) {
        return wf_wg_check(device);
    }
    pthread_mutex_lock(&device->scope_lock);
    submit_handed(device);
    if (device->posted) {
        wf_wg.QueueWriteBuffer(device->queue, device->inbox, 0, device->post, device->posted);
        device->posted = 0;
    }
    if (holds) {
        submit_encoder(device, take_encoder(device));
    }
    pthread_mutex_unlock(&device->scope_lock);
    WF_TRY(wf_wg_check(device));
    device->unfenced = false;
    device->submitted++;
    wf_wg_map_downloads(device);
    wf_wg.QueueOnSubmittedWorkDone(
        device->queue, (WGPUQueueWorkDoneCallbackInfo){.mode = WGPUCallbackMode_AllowSpontaneous,
                                                       .callback = on_done,
                                                       .userdata1 = device});
    return WEFT_OK;
}

weft_status wf_wg_post(wf_wg_device *device, const void *bytes, size_t size, uint64_t *offset) {
    enum { ALIGNMENT = 256 }; /* of any binding */
    if (!device->inbox) {
        WF_TRY(wf_wg_create_buffer(device, WF_WG_USAGE | WGPUBufferUsage_Uniform,
                                   sizeof device->post, &device->inbox));
    }
    WF_TRY(device->posted + size > sizeof device->post ? wf_wg_flush(device) : WEFT_OK);
    memcpy(device->post + device->posted, bytes, size);
    *offset = device->posted;
    device->posted += wf_round_up(size, ALIGNMENT);
    device->must_flush = true;
    return WEFT_OK;
}
