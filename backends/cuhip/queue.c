/* A queue is a stream, and a fence an event. */
#include "backends/cuhip/cuhip.h"

#include <stdlib.h>

weft_status wf_cuhip_queue_create(wf_device *handle, wf_queue **result) {
    wf_cuhip_queue *queue = calloc(1, sizeof *queue);
    if (!queue) {
        return wf_out_of_memory();
    }
    queue->device = (wf_cuhip_device *)handle;
    const wf_vendor *vendor = queue->device->vendor;
    wf_entered entered = wf_cuhip_enter(queue->device);
    int created = vendor->driver->stream_create(&queue->stream, WF_STREAM_NON_BLOCKING);
    wf_cuhip_leave(entered);
    if (created != 0) {
        free(queue);
        return wf_cuhip_fail(vendor, created, "create a stream");
    }
    queue->own_stream = queue->stream;
    *result = (wf_queue *)queue;
    return WEFT_OK;
}

void wf_cuhip_queue_destroy(wf_queue *handle) {
    wf_cuhip_queue *queue = (wf_cuhip_queue *)handle;
    const wf_vendor *vendor = queue->device->vendor;
    wf_entered entered = wf_cuhip_enter(queue->device);
    vendor->driver->stream_finish(queue->own_stream);
    vendor->driver->stream_destroy(queue->own_stream);
    wf_cuhip_leave(entered);
    free(queue);
}

int wf_cuhip_launch(const wf_cuhip_queue *queue, wf_packed_launch *launch) {
    const wf_cuhip_program *program = launch->program;
    const uint32_t *groups = launch->groups;
    const uint32_t *size = program->group_size;
    void *parameters[WF_MAX_SLOTS + 1];
    wf_launch_parameters(launch, parameters);
    return queue->device->vendor->driver->launch(program->function, groups[0], groups[1], groups[2],
                                                 size[0], size[1], size[2], program->shared_size,
                                                 queue->stream, parameters, NULL);
}

static int start_command(const wf_cuhip_queue *queue, const wf_command *command) {
    const wf_vendor *vendor = queue->device->vendor;
    if (command->type == WF_COPY) {
        return vendor->copy(wf_range_start(&command->copy.to), wf_range_start(&command->copy.from),
                            command->copy.to.size, queue->stream);
    }
    if (command->type == WF_FILL) {
        return vendor->driver->fill(wf_range_start(&command->fill.to), command->fill.pattern,
                                    command->fill.to.size / 4, queue->stream);
    }
    wf_packed_launch launch;
    wf_launch_pack(&command->dispatch, &launch);
    return wf_cuhip_launch(queue, &launch);
}

weft_status wf_cuhip_enqueue(wf_queue *handle, const wf_command *command) {
    const wf_cuhip_queue *queue = (wf_cuhip_queue *)handle;
    const wf_vendor *vendor = queue->device->vendor;
    WF_TRY(wf_cuhip_refuse_capture(queue));
    wf_entered entered = wf_cuhip_enter(queue->device);
    int result = start_command(queue, command);
    wf_cuhip_leave(entered);
    return wf_cuhip_check(vendor, result, "start a command");
}

/* A spare fence, or a new one with no event yet. */
static wf_cuhip_fence *take_fence(wf_cuhip_device *device, bool timed) {
    pthread_mutex_lock(&device->lock);
    wf_cuhip_fence *fence = device->spare_fences[timed];
    if (fence) {
        device->spare_fences[timed] = fence->next_spare;
    }
    pthread_mutex_unlock(&device->lock);
    return fence ? fence : calloc(1, sizeof *fence);
}

weft_status wf_cuhip_signal(wf_queue *handle, bool timed, wf_fence **result) {
    const wf_cuhip_queue *queue = (wf_cuhip_queue *)handle;
    const wf_vendor *vendor = queue->device->vendor;
    WF_TRY(wf_cuhip_refuse_capture(queue));
    wf_cuhip_fence *fence = take_fence(queue->device, timed);
    if (!fence) {
        return wf_out_of_memory();
    }
    fence->timed = timed;
    wf_entered entered = wf_cuhip_enter(queue->device);
    int recorded = fence->event
                       ? 0
                       : vendor->driver->event_create(&fence->event, timed ? 0 : WF_EVENT_UNTIMED);
    if (recorded == 0) {
        recorded = vendor->driver->event_record(fence->event, queue->stream);
    }
    wf_cuhip_leave(entered);
    if (recorded != 0) {
        wf_cuhip_fence_release((wf_device *)queue->device, (wf_fence *)fence);
        return wf_cuhip_fail(vendor, recorded, "record an event");
    }
    *result = (wf_fence *)fence;
    return WEFT_OK;
}

static void *event_of(const wf_fence *fence) {
    return ((const wf_cuhip_fence *)fence)->event;
}

weft_status wf_cuhip_await(wf_queue *handle, wf_fence *fence) {
    const wf_cuhip_queue *queue = (wf_cuhip_queue *)handle;
    const wf_vendor *vendor = queue->device->vendor;
    WF_TRY(wf_cuhip_refuse_capture(queue));
    wf_entered entered = wf_cuhip_enter(queue->device);
    int result = vendor->driver->stream_wait(queue->stream, event_of(fence), 0);
    wf_cuhip_leave(entered);
    return wf_cuhip_check(vendor, result, "wait for another stream");
}

weft_status wf_cuhip_fence_poll(wf_device *handle, wf_fence *fence) {
    const wf_cuhip_device *device = (wf_cuhip_device *)handle;
    const wf_vendor *vendor = device->vendor;
    wf_entered entered = wf_cuhip_enter(device);
    int result = vendor->driver->event_query(event_of(fence));
    wf_cuhip_leave(entered);
    if (result == 0 || result == WF_RESULT_NOT_READY) {
        return result ? WEFT_TIMEOUT : WEFT_OK;
    }
    wf_cuhip_fail(vendor, result, "finish its work");
    return WEFT_ERROR_DEVICE_LOST; /* newer chips bring new kinds of fault */
}

weft_status wf_cuhip_fence_elapsed(wf_device *handle, wf_fence *start, wf_fence *end,
                                   double *seconds) {
    const wf_cuhip_device *device = (wf_cuhip_device *)handle;
    const wf_vendor *vendor = device->vendor;
    float milliseconds = 0;
    wf_entered entered = wf_cuhip_enter(device);
    int result = vendor->driver->event_elapsed(&milliseconds, event_of(start), event_of(end));
    wf_cuhip_leave(entered);
    *seconds = milliseconds * 1e-3;
    return wf_cuhip_check(vendor, result, "compare two events");
}

/* A wait takes an event as it was at the call, so even an open one can be recorded again. */
void wf_cuhip_fence_release(wf_device *handle, wf_fence *fence) {
    wf_cuhip_device *device = (wf_cuhip_device *)handle;
    wf_cuhip_fence *spare = (wf_cuhip_fence *)fence;
    if (!spare->event) {
        free(spare);
        return;
    }
    pthread_mutex_lock(&device->lock);
    spare->next_spare = device->spare_fences[spare->timed];
    device->spare_fences[spare->timed] = spare;
    pthread_mutex_unlock(&device->lock);
}
