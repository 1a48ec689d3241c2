#include "core/queue/event.h"

#include "base/platform.h"
#include "base/util.h"
#include "core/device/device.h"

#include <stdlib.h>

enum {
    /* Waking from a sleep costs tens of microseconds, which only a longer wait can hide. */
    SPIN_NS = 2000000,
    MIN_NAP_NS = 20000,
    MAX_NAP_NS = 1000000,
};

static weft_status create_mark(weft_queue *queue, bool timed, weft_event **mark) {
    weft_event *made = atomic_exchange(&queue->spare_mark, NULL);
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
    wf_queue_submitted(queue);
    weft_event **oldest = &queue->marks[queue->mark_count++ % WF_RECENT_MARKS];
    wf_mark_release(*oldest);
    *mark = *oldest = made;
    return WEFT_OK;
}

weft_status wf_mark_locked(weft_queue *queue, uint64_t serial, weft_event **mark) {
    for (uint64_t i = 0; i < WF_RECENT_MARKS; i++) {
        *mark = queue->marks[(queue->mark_count + i) % WF_RECENT_MARKS];
        if (*mark && !(*mark)->timed && (*mark)->serial >= serial) {
            return WEFT_OK;
        }
    }
    return create_mark(queue, false, mark);
}

static weft_status take_mark(weft_queue *queue, uint64_t serial, bool timed, weft_event **mark) {
    WF_TRY(wf_device_check(queue->device));
    pthread_mutex_lock(&queue->lock);
    weft_event *found = NULL;
    weft_status status =
        timed ? create_mark(queue, true, &found)
              : wf_mark_locked(queue, wf_min(serial, queue->position.serial), &found);
    if (status == WEFT_OK) {
        *mark = wf_mark_retain(found);
    }
    pthread_mutex_unlock(&queue->lock);
    return status;
}

weft_status wf_mark(weft_queue *queue, weft_event **mark) {
    return take_mark(queue, UINT64_MAX, false, mark);
}

weft_event *wf_mark_retain(weft_event *mark) {
    mark->references++;
    return mark;
}

void wf_mark_release(weft_event *mark) {
    if (mark && --mark->references == 0) {
        weft_queue *queue = mark->queue;
        queue->device->backend->fence_release(queue->device->handle, mark->fence);
        free(atomic_exchange(&queue->spare_mark, mark));
    }
}

/* Polls briefly, then sleeps: in the driver if it can, or else in naps that grow with the wait. A
 * CPU device needs the core that polling would take. */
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

static weft_status finish_fence(weft_event *mark, uint64_t timeout_ns) {
    weft_queue *queue = mark->queue;
    WF_TRY(wf_device_note(queue->device, wf_fence_wait(queue->device, mark->fence, timeout_ns)));
    uint64_t known = queue->completed;
    while (known < mark->serial &&
           !atomic_compare_exchange_weak(&queue->completed, &known, mark->serial)) {
    }
    wf_trace_collect(queue);
    return WEFT_OK;
}

weft_status wf_mark_wait(weft_event *mark, uint64_t timeout_ns) {
    WF_TRY(wf_device_check(mark->queue->device));
    return mark->queue->completed >= mark->serial ? WEFT_OK : finish_fence(mark, timeout_ns);
}

weft_status wf_serial_wait(weft_queue *queue, uint64_t serial, uint64_t timeout_ns) {
    if (serial <= queue->completed) {
        return WEFT_OK;
    }
    weft_event *mark = NULL;
    WF_TRY(take_mark(queue, serial, false, &mark));
    weft_status status = wf_mark_wait(mark, timeout_ns);
    wf_mark_release(mark);
    return status;
}

bool wf_usage_idle(const weft_device *device, const wf_usage *usage) {
    for (unsigned i = 0; i < WEFT_MAX_QUEUES; i++) {
        if (usage->last_use[i] > device->queues[i].completed) {
            return false;
        }
    }
    return true;
}

weft_status wf_usage_wait(weft_device *device, const wf_usage *usage) {
    for (unsigned i = 0; i < WEFT_MAX_QUEUES; i++) {
        WF_TRY(wf_serial_wait(&device->queues[i], usage->last_use[i], WEFT_FOREVER));
    }
    return wf_device_check(device);
}

/* Does the host's share of work that has finished. */
static void catch_up(weft_queue *queue) {
    wf_readbacks_deliver(queue);
    wf_retired_collect(queue->device);
}

weft_status weft_wait(weft_queue *queue) {
    WF_REQUIRE(queue);
    WF_TRY(wf_refuse_recording(queue, "a wait"));
    WF_TRY(wf_serial_wait(queue, UINT64_MAX, WEFT_FOREVER));
    catch_up(queue);
    return WEFT_OK;
}

weft_status weft_event_record(weft_queue *queue, const weft_event_options *options,
                              weft_event **event) {
    WF_REQUIRE(event);
    *event = NULL;
    WF_REQUIRE(queue);
    WF_TRY(wf_refuse_recording(queue, "an event"));
    if (options) {
        WF_CHECK_RESERVED(options);
    }
    bool timed = options && options->timed;
    WF_TRY(wf_device_require(queue->device, timed ? WEFT_FEATURE_TIMESTAMPS : 0, "a timed event"));
    WF_TRY(take_mark(queue, UINT64_MAX, timed, event));
    wf_device_retain(queue->device);
    return WEFT_OK;
}

weft_status weft_event_wait(weft_event *event, uint64_t timeout_ns) {
    WF_REQUIRE(event);
    weft_status status = wf_mark_wait(event, timeout_ns);
    if (status == WEFT_OK) {
        catch_up(event->queue);
    }
    return status == WEFT_TIMEOUT ? wf_fail(status, "the event has not completed yet") : status;
}

weft_status weft_event_elapsed(weft_event *start, weft_event *end, double *seconds) {
    WF_REQUIRE(start);
    WF_REQUIRE(end);
    WF_REQUIRE(seconds);
    weft_device *device = start->queue->device;
    if (end->queue->device != device) {
        return wf_fail(WEFT_ERROR_INVALID, "the two events belong to different devices");
    }
    if (!start->timed || !end->timed) {
        return wf_fail(WEFT_ERROR_INVALID, "the %s event was not recorded with .timed",
                       start->timed ? "end" : "start");
    }
    WF_TRY(wf_device_check(device));
    /* A timestamp can lag behind the commands that it follows, so ask the fences themselves. */
    WF_TRY(finish_fence(end, WEFT_FOREVER));
    WF_TRY(finish_fence(start, WEFT_FOREVER));
    return wf_device_note(
        device, device->backend->fence_elapsed(device->handle, start->fence, end->fence, seconds));
}

void weft_event_release(weft_event *event) {
    if (event) {
        weft_device *device = event->queue->device;
        wf_mark_release(event);
        wf_device_drop(device);
    }
}
