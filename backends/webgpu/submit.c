/* wgpu takes several times as long over a dispatch as all of Weft. So dispatches are only noted in
 * a batch, and a helper thread shares the long batches with the caller. */
#include "backends/webgpu/device.h"

#include "base/platform.h"
#include "base/util.h"

#include <sched.h>
#include <stdatomic.h>
#include <string.h>

enum { MIN_HANDED_LAUNCHES = 16, LINGER_NS = 300000 };

static void encode_launch(const wf_wg_device *device, WGPUComputePassEncoder pass,
                          const wf_wg_launch *launch, const char *push) {
    const uint32_t *groups = launch->groups;
    if (launch->program->push_size) {
        wf_wg.ComputePassEncoderSetPushConstants(pass, 0, launch->program->push_size, push);
    }
    if (groups[0]) {
        wf_wg.ComputePassEncoderDispatchWorkgroups(pass, groups[0], groups[1], groups[2]);
    } else {
        wf_wg.ComputePassEncoderDispatchWorkgroupsIndirect(pass, device->scratch, 0);
    }
}

static void await_turn(const wf_wg_device *device, uint64_t turn) {
    while (device->helper.sent != turn) {
        sched_yield();
    }
}

/* Another thread may still be encoding an earlier batch that names the groups to release. */
static void empty_batch(const wf_wg_device *device, wf_wg_batch *batch, uint64_t turn) {
    for (uint32_t i = 0; i < batch->count; i++) {
        if (!batch->launches[i].program) {
            await_turn(device, turn);
            wf_wg.BindGroupRelease(batch->launches[i].group);
        }
    }
    batch->count = batch->push_size = 0;
}

static void encode_batch(wf_wg_device *device, uint64_t turn, WGPUCommandEncoder encoder) {
    wf_wg_batch *batch = &device->batches[turn % WF_WG_BATCHES];
    WGPUComputePassEncoder pass = wf_wg.CommandEncoderBeginComputePass(encoder, NULL);
    wf_wg_launch bound = {0};
    for (const wf_wg_launch *each = batch->launches; each < batch->launches + batch->count;
         each++) {
        if (!each->program) {
            continue;
        }
        if (each->program != bound.program) {
            wf_wg.ComputePassEncoderSetPipeline(pass, each->program->pipeline);
        }
        if (each->group != bound.group) {
            wf_wg.ComputePassEncoderSetBindGroup(pass, 0, each->group, 0, NULL);
        }
        encode_launch(device, pass, each, batch->push + each->push_at);
        bound = *each;
    }
    wf_wg.ComputePassEncoderEnd(pass);
    wf_wg.ComputePassEncoderRelease(pass);
    empty_batch(device, batch, turn);
}

WGPUCommandEncoder wf_wg_encoder(wf_wg_device *device) {
    if (!device->encoder) {
        device->encoder = wf_wg.DeviceCreateCommandEncoder(device->handle, NULL);
    }
    if (wf_wg_open_batch(device)->count) {
        encode_batch(device, device->helper.given, device->encoder);
    }
    return device->encoder;
}

/* With `scope_lock`, so that no other thread's scope hides an error: wgpu-native would end the
 * process on being given commands that have one. */
static void submit_encoder(wf_wg_device *device, WGPUCommandEncoder encoder, uint64_t turn) {
    WGPUCommandBuffer commands = wf_wg.CommandEncoderFinish(encoder, NULL);
    wf_wg.CommandEncoderRelease(encoder);
    await_turn(device, turn);
    if (!device->failed) {
        device->latest = wf_wg.QueueSubmitForIndex(device->queue, 1, &commands);
    }
    wf_wg.CommandBufferRelease(commands);
}

/* ---- Batches that either thread may submit ---- */

/* Returns whether there was one. */
static bool submit_next(wf_wg_device *device) {
    wf_wg_helper *helper = &device->helper;
    uint64_t turn = helper->claimed;
    if (turn == helper->given) {
        return false;
    }
    pthread_rwlock_rdlock(&device->scope_lock);
    if (atomic_compare_exchange_strong(&helper->claimed, &turn, turn + 1)) {
        WGPUCommandEncoder encoder = wf_wg.DeviceCreateCommandEncoder(device->handle, NULL);
        encode_batch(device, turn, encoder);
        submit_encoder(device, encoder, turn);
        helper->sent++;
    }
    pthread_rwlock_unlock(&device->scope_lock);
    return true;
}

static void submit_given(wf_wg_device *device) {
    while (submit_next(device)) {
    }
    await_turn(device, device->helper.given);
}

/* Waking can take longer than a batch, so it stays up through short pauses, unless the device needs
 * the processor. */
static void *run_helper(void *argument) {
    wf_wg_device *device = argument;
    wf_wg_helper *helper = &device->helper;
    while (!helper->stopping) {
        sem_wait(&helper->alarm);
        helper->awake = true;
        for (uint64_t busy_at = wf_now_ns(); !device->cpu && wf_now_ns() - busy_at < LINGER_NS;) {
            busy_at = submit_next(device) ? wf_now_ns() : busy_at;
        }
        helper->awake = false;
        while (submit_next(device)) { /* what was given as it made up its mind */
        }
    }
    return NULL;
}

static bool has_helper(wf_wg_device *device) {
    wf_wg_helper *helper = &device->helper;
    if (!helper->started && wf_processor_count() > 1) {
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

/* Closes the open batch, if that is all that is held. The caller submits one itself unless the
 * helper is sure to soon, and there is room for the next. */
static bool hand_over(wf_wg_device *device) {
    wf_wg_helper *helper = &device->helper;
    if (device->encoder || device->must_flush) {
        return false;
    }
    helper->given++;
    device->unfenced = true;
    if (!helper->awake) {
        if (has_helper(device)) {
            sem_post(&helper->alarm);
        }
        submit_next(device);
    }
    while (helper->given - helper->sent == WF_WG_BATCHES) {
        submit_next(device);
    }
    return true;
}

weft_status wf_wg_start(wf_wg_device *device) {
    return wf_wg_open_batch(device)->count >= MIN_HANDED_LAUNCHES && hand_over(device)
               ? wf_wg_check(device)
               : wf_wg_flush(device);
}

void wf_wg_add_launch(wf_wg_device *device, wf_wg_launch launch, weft_value push) {
    uint32_t size = launch.program ? launch.program->push_size : 0;
    wf_wg_batch *batch = wf_wg_open_batch(device);
    if (batch->count == WF_WG_LAUNCHES || batch->push_size + size > sizeof batch->push) {
        if (!hand_over(device)) {
            wf_wg_encoder(device);
        }
        batch = wf_wg_open_batch(device);
    }
    launch.push_at = batch->push_size;
    if (size) {
        memcpy(batch->push + batch->push_size, push.data, push.size);
        memset(batch->push + batch->push_size + push.size, 0, size - push.size);
    }
    batch->push_size += size;
    batch->launches[batch->count++] = launch;
}

void wf_wg_encode_all(wf_wg_device *device) {
    if (wf_wg_open_batch(device)->count) {
        wf_wg_encoder(device);
    }
    submit_given(device);
}

/* ---- On the caller's thread ---- */

static void on_done(WGPUQueueWorkDoneStatus status, void *device, void *unused) {
    (void)status, (void)unused;
    ((wf_wg_device *)device)->finished++;
}

weft_status wf_wg_flush(wf_wg_device *device) {
    bool holds = device->encoder || device->must_flush || wf_wg_open_batch(device)->count;
    if (!holds && !device->unfenced) {
        return wf_wg_check(device);
    }
    submit_given(device);
    pthread_rwlock_rdlock(&device->scope_lock);
    if (device->posted) {
        wf_wg.QueueWriteBuffer(device->queue, device->inbox, 0, device->post, device->posted);
        device->posted = 0;
    }
    if (holds) {
        submit_encoder(device, wf_wg_encoder(device), device->helper.given);
        device->encoder = NULL;
        device->must_flush = false;
    }
    pthread_rwlock_unlock(&device->scope_lock);
    WF_TRY(wf_wg_check(device));
    device->unfenced = false;
    device->submitted++;
    wf_wg_map_stages(device);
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
