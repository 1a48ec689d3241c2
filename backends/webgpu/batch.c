#include "backends/webgpu/batch.h"

#include "base/platform.h"
#include "base/util.h"

#include <string.h>

enum { LINGER_NS = 300000 };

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

/* Another thread may still be encoding an earlier batch that names the groups to release. */
static void empty_batch(const wf_wg_device *device, wf_wg_batch *batch, uint64_t turn) {
    for (uint32_t i = 0; i < batch->count; i++) {
        if (!batch->launches[i].program) {
            wf_worker_await_turn(&device->submit_thread, turn);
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
        encode_batch(device, device->submit_thread.posted, device->encoder);
    }
    return device->encoder;
}

void wf_wg_submit_encoder(wf_wg_device *device, WGPUCommandEncoder encoder, uint64_t turn) {
    WGPUCommandBuffer commands = wf_wg.CommandEncoderFinish(encoder, NULL);
    wf_wg.CommandEncoderRelease(encoder);
    wf_worker_await_turn(&device->submit_thread, turn);
    if (!device->failed) {
        device->latest = wf_wg.QueueSubmitForIndex(device->queue, 1, &commands);
    }
    wf_wg.CommandBufferRelease(commands);
}

/* ---- Batches that either thread may submit ---- */

static void submit_batch(void *context, uint64_t turn) {
    wf_wg_device *device = context;
    pthread_rwlock_rdlock(&device->scope_lock);
    WGPUCommandEncoder encoder = wf_wg.DeviceCreateCommandEncoder(device->handle, NULL);
    encode_batch(device, turn, encoder);
    wf_wg_submit_encoder(device, encoder, turn);
    pthread_rwlock_unlock(&device->scope_lock);
}

/* Waking the thread can take longer than a batch, so it spins through short pauses, unless the
 * device needs the processor. */
void wf_wg_submit_thread_init(wf_wg_device *device, bool shares_processor) {
    const wf_worker_options options = {
        .context = device, .run_job = submit_batch, .linger_ns = shares_processor ? 0 : LINGER_NS};
    wf_worker_init(&device->submit_thread, options);
}

bool wf_wg_hand_over(wf_wg_device *device) {
    wf_worker *thread = &device->submit_thread;
    if (device->encoder || device->must_flush) {
        return false;
    }
    device->unfenced = true;
    bool awake = thread->running;
    wf_worker_post(thread);
    if (!awake) {
        if (!thread->started && wf_processor_count() > 1) {
            wf_worker_start(thread); /* Without it, callers submit every batch. */
        }
        wf_worker_help(thread);
    }
    while (thread->posted - thread->finished == WF_WG_BATCHES) {
        wf_worker_help(thread);
    }
    return true;
}

void wf_wg_add_launch(wf_wg_device *device, wf_wg_launch launch, weft_value push) {
    uint32_t size = launch.program ? launch.program->push_size : 0;
    wf_wg_batch *batch = wf_wg_open_batch(device);
    if (batch->count == WF_WG_LAUNCHES || batch->push_size + size > sizeof batch->push) {
        if (!wf_wg_hand_over(device)) {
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
    wf_worker_drain(&device->submit_thread, 0);
}
