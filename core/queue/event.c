#include "core/queue/event.h"

#include "base/platform.h"
#include "base/util.h"
#include "core/queue/batch.h"

#include <stdlib.h>

enum {
    /* Waking from a sleep costs tens of microseconds, which only a longer wait can hide. */
    SPIN_NS = 2000000,
    MIN_NAP_NS = 20000,
    MAX_NAP_NS = 1000000,
};

weft_status wf_event_create_locked(weft_queue *queue, bool timed, weft_event **event) {
    weft_event *made = atomic_exchange(&queue->spare_event, NULL);
    if (!made && !(made = malloc(sizeof *made))) {
        return wf_out_of_memory();
    }
    *made = (weft_event){
        .references = 1, .queue = queue, .serial = queue->position.serial, .timed = timed};
    weft_status status = queue->device->backend->signal(queue->handle, timed, &made->fence);
    if (status != WEFT_OK) {
        free(made);
        return wf_device_note(queue->device, status);
    }
    wf_batch_submitted(queue);
    weft_event **oldest = &queue->events[queue->event_count++ % WF_RECENT_EVENTS];
    wf_event_drop(*oldest);
    *event = *oldest = made;
    return WEFT_OK;
}

weft_status wf_event_find_locked(weft_queue *queue, uint64_t serial, weft_event **event) {
    for (uint64_t i = 0; i < WF_RECENT_EVENTS; i++) {
        *event = queue->events[(queue->event_count + i) % WF_RECENT_EVENTS];
        if (*event && !(*event)->timed && (*event)->serial >= serial) {
            return WEFT_OK;
        }
    }
    return wf_event_create_locked(queue, false, event);
}

static weft_status take_event(weft_queue *queue, uint64_t serial, bool timed, weft_event **event) {
    WF_TRY(wf_device_check(queue->device));
    pthread_mutex_lock(&queue->lock);
    weft_event *found = NULL;
    weft_status status =
        timed ? wf_event_create_locked(queue, true, &found)
              : wf_event_find_locked(queue, wf_min(serial, queue->position.serial), &found);
    if (status == WEFT_OK) {
        *event = wf_event_retain(found);
    }
    pthread_mutex_unlock(&queue->lock);
    return status;
}

weft_status wf_event_take(weft_queue *queue, bool timed, weft_event **event) {
    return take_event(queue, UINT64_MAX, timed, event);
}

weft_event *wf_event_retain(weft_event *event) {
    event->references++;
    return event;
}

void wf_event_drop(weft_event *event) {
    if (event && --event->references == 0) {
        weft_queue *queue = event->queue;
        queue->device->backend->fence_release(queue->device->handle, event->fence);
        free(atomic_exchange(&queue->spare_event, event));
    }
}

/* Polls briefly and then sleeps, in the driver if it can, or else in naps that grow with the wait.
 * On a CPU device it sleeps at once, because the device needs the core that polling would take. */
weft_status wf_fence_wait(weft_device *device, wf_fence *fence, uint64_t timeout_ns) {
    const wf_backend *backend = device->backend;
    uint64_t spin_ns = device->info.type == WEFT_DEVICE_CPU ? 0 : SPIN_NS;
    uint64_t start = wf_now_ns();
    for (;;) {
        weft_status status = backend->fence_poll(device->handle, fence);
        uint64_t waited = wf_now_ns() - start;
        if (status != WEFT_TIMEOUT || waited >= timeout_ns) {
            return status;
        }
        if (waited >= spin_ns) {
            if (timeout_ns == WEFT_FOREVER && backend->fence_block &&
                (status = backend->fence_block(device->handle, fence)) != WEFT_TIMEOUT) {
                return status;
            }
            uint64_t nap = wf_min(wf_max(waited / 256, MIN_NAP_NS), MAX_NAP_NS);
            wf_sleep_ns(wf_min(nap, timeout_ns - waited));
        }
    }
}

weft_status wf_event_wait_fully(weft_event *event, uint64_t timeout_ns) {
    weft_queue *queue = event->queue;
    WF_TRY(wf_device_note(queue->device, wf_fence_wait(queue->device, event->fence, timeout_ns)));
    uint64_t known = queue->completed;
    while (known < event->serial &&
           !atomic_compare_exchange_weak(&queue->completed, &known, event->serial)) {
    }
    wf_tracer *tracer = queue->device->queues->tracer;
    if (tracer) {
        tracer->progressed(queue);
    }
    return WEFT_OK;
}

weft_status wf_event_wait(weft_event *event, uint64_t timeout_ns) {
    WF_TRY(wf_device_check(event->queue->device));
    return event->queue->completed >= event->serial ? WEFT_OK
                                                    : wf_event_wait_fully(event, timeout_ns);
}

weft_status wf_serial_wait(weft_queue *queue, uint64_t serial, uint64_t timeout_ns) {
    if (serial <= queue->completed) {
        return WEFT_OK;
    }
    weft_event *event = NULL;
    WF_TRY(take_event(queue, serial, false, &event));
    weft_status status = wf_event_wait(event, timeout_ns);
    wf_event_drop(event);
    return status;
}

weft_status wf_queue_settle(weft_queue *queue, uint64_t timeout_ns) {
    pthread_mutex_lock(&queue->lock);
    uint64_t serial = queue->position.serial;
    weft_event *latest = queue->events[(queue->event_count - 1) % WF_RECENT_EVENTS];
    latest = latest && latest->timed ? wf_event_retain(latest) : NULL;
    pthread_mutex_unlock(&queue->lock);
    weft_status status = wf_serial_wait(queue, serial, timeout_ns);
    if (status == WEFT_OK && latest) {
        status = wf_event_wait_fully(latest, timeout_ns);
    }
    wf_event_drop(latest);
    return status;
}

bool wf_usage_idle(const weft_device *device, const wf_usage *usage) {
    for (unsigned i = 0; i < WEFT_MAX_QUEUES; i++) {
        if (usage->last_use[i] > device->queues->at[i].completed) {
            return false;
        }
    }
    return true;
}

weft_status wf_usage_wait(weft_device *device, const wf_usage *usage) {
    for (unsigned i = 0; i < WEFT_MAX_QUEUES; i++) {
        WF_TRY(wf_serial_wait(&device->queues->at[i], usage->last_use[i], WEFT_FOREVER));
    }
    return wf_device_check(device);
}
