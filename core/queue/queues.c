#include "core/queue/queues.h"

#include "core/queue/batch.h"
#include "core/queue/deferred.h"
#include "core/queue/queue.h"

#include <stdlib.h>

void wf_queues_init(weft_device *device) {
    wf_queues *queues = device->queues;
    for (unsigned i = 0; i < WEFT_MAX_QUEUES; i++) {
        queues->at[i].device = device;
        queues->at[i].position.queue = i;
        pthread_mutex_init(&queues->at[i].lock, NULL);
        pthread_mutex_init(&queues->at[i].completions.lock, NULL);
    }
    pthread_mutex_init(&queues->deferred.lock, NULL);
    pthread_mutex_init(&queues->mirror_lock, NULL);
    wf_flush_timer_init(queues);
}

/* Makes a free slot usable. Its backend's queue is created on first use, and then kept. */
static weft_status open_slot(weft_queue *queue) {
    weft_device *device = queue->device;
    pthread_mutex_lock(&queue->lock);
    wf_queue *handle = queue->handle;
    weft_status status = handle ? WEFT_OK : device->backend->queue_create(device->handle, &handle);
    if (status == WEFT_OK) {
        queue->handle = handle;
    }
    pthread_mutex_unlock(&queue->lock);
    queue->taken = status == WEFT_OK;
    return wf_device_note(device, status);
}

weft_status wf_queues_start(weft_device *device) {
    WF_TRY(open_slot(weft_device_queue(device)));
    return wf_worker_start(&device->queues->flush_timer);
}

void wf_queues_finish(weft_device *device) {
    for (unsigned i = 0; i < WEFT_MAX_QUEUES; i++) {
        if (device->queues->at[i].handle) {
            wf_serial_wait(&device->queues->at[i], UINT64_MAX, WEFT_FOREVER);
        }
    }
    wf_worker_destroy(&device->queues->flush_timer);
}

static void destroy_slot(weft_queue *queue) {
    wf_completions_run(queue, true);
    wf_event_drop(queue->throttle);
    for (size_t i = 0; i < WF_RECENT_EVENTS; i++) {
        wf_event_drop(queue->events[i]);
    }
    free(queue->spare_event);
    free(queue->label);
    if (queue->handle) {
        queue->device->backend->queue_destroy(queue->handle);
    }
    pthread_mutex_destroy(&queue->completions.lock);
    pthread_mutex_destroy(&queue->lock);
}

void wf_queues_destroy(weft_device *device) {
    for (unsigned i = 0; i < WEFT_MAX_QUEUES; i++) {
        destroy_slot(&device->queues->at[i]);
    }
    wf_deferred_destroy_all(device);
    pthread_mutex_destroy(&device->queues->deferred.lock);
    pthread_mutex_destroy(&device->queues->mirror_lock);
}

void wf_recording_discard(weft_queue *queue) {
    wf_recording *recording = queue->recording;
    if (recording) {
        queue->recording = NULL;
        recording->discard(recording);
    }
}

/* Waits, and then sends later commands to the user's native queue, or for null to Weft's own. */
static weft_status attach(weft_queue *queue, void *native) {
    weft_status status = weft_wait(queue);
    if (status == WEFT_OK || !native) { /* The user's queue is given back even after a failure. */
        pthread_mutex_lock(&queue->lock);
        status = queue->device->backend->interop->queue_attach(queue->handle, native);
        pthread_mutex_unlock(&queue->lock);
        queue->attached = native && status == WEFT_OK;
    }
    return status;
}

/* ---- Public calls ---- */

weft_queue *weft_device_queue(weft_device *device) {
    return device ? &device->queues->at[0] : NULL;
}

weft_status weft_queue_create(weft_device *device, weft_queue **queue) {
    WF_REQUIRE(queue);
    *queue = NULL;
    WF_REQUIRE(device);
    WF_TRY(wf_device_check(device));
    for (unsigned i = 0; i < WEFT_MAX_QUEUES; i++) {
        if (!atomic_exchange(&device->queues->at[i].taken, true)) {
            WF_TRY(open_slot(&device->queues->at[i]));
            wf_device_retain(device);
            device->handles++;
            *queue = &device->queues->at[i];
            return WEFT_OK;
        }
    }
    return wf_fail(WEFT_ERROR_UNSUPPORTED, "a device has at most %d queues", WEFT_MAX_QUEUES);
}

void weft_call_begin(weft_queue *queue) {
    if (queue && queue->recording && queue->recording->call_depth++ == 0) {
        queue->recording->call_length = 0;
    }
}

void weft_call_end(weft_queue *queue) {
    if (queue && queue->recording && queue->recording->call_depth > 0) {
        queue->recording->call_depth--;
    }
}

weft_device *weft_queue_device(const weft_queue *queue) {
    return queue ? queue->device : NULL;
}

void weft_queue_release(weft_queue *queue) {
    if (!queue || queue == weft_device_queue(queue->device) || wf_drivers_abandoned()) {
        return;
    }
    wf_recording_discard(queue);
    /* The slot's next user must not inherit reads into memory that is no longer there. */
    if (queue->completions.first && weft_wait(queue) != WEFT_OK) {
        wf_completions_run(queue, true);
    }
    if (queue->attached) {
        attach(queue, NULL);
    }
    pthread_mutex_lock(&queue->lock);
    free(queue->label);
    queue->label = NULL;
    pthread_mutex_unlock(&queue->lock);
    wf_tracer *tracer = queue->device->queues->tracer;
    if (tracer) {
        tracer->released(queue);
    }
    queue->taken = false;
    wf_device_drop_handle(queue->device);
}

weft_status weft_queue_native(weft_queue *queue, void **handle) {
    WF_REQUIRE(queue);
    WF_REQUIRE(handle);
    WF_TRY(wf_device_check_interop(queue->device));
    pthread_mutex_lock(&queue->lock);
    weft_status status = queue->device->backend->interop->queue_native(queue->handle, handle);
    pthread_mutex_unlock(&queue->lock);
    return wf_device_note(queue->device, status);
}

weft_status weft_queue_wrap(weft_device *device, void *handle, weft_queue **queue) {
    WF_REQUIRE(queue);
    *queue = NULL;
    WF_REQUIRE(device);
    WF_REQUIRE(handle);
    WF_TRY(wf_device_check_interop(device));
    weft_queue *made = NULL;
    WF_TRY(weft_queue_create(device, &made));
    weft_status status = attach(made, handle);
    if (status != WEFT_OK) {
        weft_queue_release(made);
        return status;
    }
    *queue = made;
    return WEFT_OK;
}
