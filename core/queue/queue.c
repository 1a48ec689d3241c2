#include "core/queue/queue.h"

#include "base/platform.h"
#include "base/util.h"
#include "core/device/device.h"
#include "core/graph/graph.h"

#include <stdlib.h>

enum {
    /* Commands that follow a submission this closely count as a run, and are held for a batch. */
    RUN_GAP_NS = 100000,
    /* The caller submits a batch this old, just before the pump would have to. */
    BATCH_AGE_NS = 80000,
    /* A batch that has gained this many commands in that time may stay open for as long again. */
    DENSE_COUNT = 32,
    MAX_RENEWALS = 2,
    CLOCK_INTERVAL = 4,
    /* The host runs at most two windows of commands ahead of the device. */
    WINDOW = WF_MAX_IN_FLIGHT / 4,
};

void wf_queue_init(weft_queue *queue, weft_device *device, unsigned index) {
    queue->device = device;
    queue->position.queue = index;
    pthread_mutex_init(&queue->lock, NULL);
    pthread_mutex_init(&queue->readbacks.lock, NULL);
}

weft_status wf_queue_open(weft_queue *queue) {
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

weft_status wf_queue_attach(weft_queue *queue, void *native) {
    weft_status status = weft_wait(queue);
    if (status == WEFT_OK || !native) { /* the user's is given back whatever happens */
        pthread_mutex_lock(&queue->lock);
        status = queue->device->backend->interop->queue_attach(queue->handle, native);
        pthread_mutex_unlock(&queue->lock);
        queue->attached = native && status == WEFT_OK;
    }
    return status;
}

void wf_queue_destroy(weft_queue *queue) {
    wf_readbacks_discard(queue);
    wf_mark_release(queue->throttle);
    for (size_t i = 0; i < WF_RECENT_MARKS; i++) {
        wf_mark_release(queue->marks[i]);
    }
    free(queue->spare_mark);
    free(queue->label);
    if (queue->handle) {
        queue->device->backend->queue_destroy(queue->handle);
    }
    pthread_mutex_destroy(&queue->readbacks.lock);
    pthread_mutex_destroy(&queue->lock);
}

/* ---- When to submit ---- */

void wf_queue_submitted(weft_queue *queue) {
    atomic_store_explicit(&queue->held_since, 0, memory_order_relaxed);
    queue->previous_count = queue->held_count;
    queue->held_count = queue->renewals = 0;
    queue->submitted_at = wf_now_ns();
}

weft_status wf_queue_submit(weft_queue *queue) {
    /* Commands that were accepted cannot be taken back, so any failure here is final. */
    bool submitted = queue->device->backend->submit(queue->handle) == WEFT_OK;
    wf_queue_submitted(queue); /* only now, or a slow submission would look like a pause */
    return submitted ? WEFT_OK : wf_device_note(queue->device, WEFT_ERROR_DEVICE_LOST);
}

/* A dense run is bound by the host, of whose time a submission every 80 us takes a tenth. Batches
 * grow by no more than their predecessor, which keeps the device busy meanwhile. */
static bool may_renew(const weft_queue *queue) {
    return queue->renewals < MAX_RENEWALS &&
           queue->held_count >= (queue->renewals + 1) * DENSE_COUNT &&
           queue->held_count < queue->previous_count + DENSE_COUNT &&
           !queue->device->traits.batch_size;
}

static weft_status submit_or_hold(weft_queue *queue) {
    uint32_t held = ++queue->held_count;
    if (held == queue->device->traits.batch_size) {
        return wf_queue_submit(queue);
    }
    if (held == 1) {
        uint64_t now = wf_now_ns();
        bool idle = queue->completed + 1 == queue->position.serial;
        if (idle || now - queue->submitted_at > RUN_GAP_NS) {
            return wf_queue_submit(queue);
        }
        queue->held_since = now;
        wf_pump_wake(&queue->device->pump);
    } else if (held % CLOCK_INTERVAL == 0) {
        uint64_t now = wf_now_ns();
        if (now - queue->held_since > BATCH_AGE_NS) {
            if (!may_renew(queue)) {
                return wf_queue_submit(queue);
            }
            queue->renewals++;
            queue->held_since = now;
        }
    }
    return WEFT_OK;
}

/* Keeps the drivers' backlog, and so their memory, bounded. */
static weft_status throttle(weft_queue *queue) {
    weft_event *previous = queue->throttle;
    if (queue->position.serial < (previous ? previous->serial : 0) + WINDOW) {
        return WEFT_OK;
    }
    weft_event *mark = NULL;
    WF_TRY(wf_mark_locked(queue, queue->position.serial, &mark));
    queue->throttle = wf_mark_retain(mark);
    weft_status status = previous ? wf_mark_wait(previous, WEFT_FOREVER) : WEFT_OK;
    wf_mark_release(previous);
    return status;
}

/* ---- Order between queues ---- */

static weft_status follow(weft_queue *queue, const weft_event *mark) {
    weft_device *device = queue->device;
    uint64_t *followed = &queue->follows[mark->queue->position.queue];
    if (mark->serial > *followed) {
        WF_TRY(wf_device_note(device, device->backend->await(queue->handle, mark->fence)));
        *followed = mark->serial;
        wf_advance(&queue->position, false, NULL, 0);
    }
    return WEFT_OK;
}

/* With every queue locked. */
static weft_status acquire(weft_queue *queue, const wf_work *work) {
    unsigned index = queue->position.queue;
    uint64_t serials[WEFT_MAX_QUEUES] = {0};
    for (size_t i = 0; i < work->use_count; i++) {
        wf_use_predecessors(&work->uses[i], index, serials);
    }
    /* Buffers that came from another queue tend to go back. A mark here lets that queue wait for
     * the work so far without waiting for what comes now, as double buffering needs. */
    weft_event *mark = NULL;
    if (queue->position.serial > queue->completed) {
        WF_TRY(wf_mark_locked(queue, queue->position.serial, &mark));
    }
    for (unsigned i = 0; i < WEFT_MAX_QUEUES; i++) {
        weft_queue *other = &queue->device->queues[i];
        if (serials[i] > wf_max(other->completed, queue->follows[i])) {
            WF_TRY(wf_mark_locked(other, serials[i], &mark));
            WF_TRY(follow(queue, mark));
        }
    }
    for (size_t i = 0; i < work->use_count; i++) {
        if (!wf_use_allowed(&work->uses[i], index)) {
            wf_use_grant(&work->uses[i], &queue->position);
        }
    }
    return WEFT_OK;
}

/* Trades this queue's lock for all of them, in order, and comes back with the one. */
static weft_status acquire_from_others(weft_queue *queue, const wf_work *work) {
    weft_queue *queues = queue->device->queues;
    pthread_mutex_unlock(&queue->lock);
    for (unsigned i = 0; i < WEFT_MAX_QUEUES; i++) {
        pthread_mutex_lock(&queues[i].lock);
    }
    weft_status status = acquire(queue, work);
    for (unsigned i = 0; i < WEFT_MAX_QUEUES; i++) {
        if (&queues[i] != queue) {
            pthread_mutex_unlock(&queues[i].lock);
        }
    }
    return status;
}

static weft_status run_locked(weft_queue *queue, const wf_work *work) {
    weft_device *device = queue->device;
    wf_position *position = &queue->position;
    WF_TRY(throttle(queue));
    for (size_t i = 0; i < work->use_count; i++) {
        if (!wf_use_allowed(&work->uses[i], position->queue)) {
            WF_TRY(acquire_from_others(queue, work));
            break;
        }
    }
    if (work->command) {
        work->command->barrier = wf_needs_barrier(position, work->uses, work->use_count);
        WF_TRY(wf_device_note(
            device, device->trace ? wf_trace_enqueue(queue, work)
                                  : device->backend->enqueue(queue->handle, work->command)));
        wf_advance(position, work->command->barrier, work->uses, work->use_count);
        return submit_or_hold(queue);
    }
    if (work->native) {
        WF_TRY(wf_device_note(device, device->backend->interop->queue_barrier(queue->handle)));
        wf_advance(position, true, work->uses, work->use_count);
        position->barrier = position->serial;
        wf_queue_submitted(queue);
        return WEFT_OK;
    }
    if (work->graph) {
        WF_TRY(wf_device_note(device, device->backend->graph_launch(queue->handle, work->graph)));
        wf_advance(position, true, work->uses, work->use_count);
        position->barrier = position->serial;
        return submit_or_hold(queue);
    }
    wf_advance(position, false, work->uses, work->use_count);
    return WEFT_OK;
}

weft_status wf_queue_run(weft_queue *queue, const wf_work *work) {
    WF_TRY(wf_device_check(queue->device));
    pthread_mutex_lock(&queue->lock);
    weft_status status = run_locked(queue, work);
    pthread_mutex_unlock(&queue->lock);
    return status;
}

/* ---- Public calls ---- */

weft_status wf_refuse_recording(const weft_queue *queue, const char *what) {
    if (queue->recording) {
        return wf_fail(WEFT_ERROR_INVALID,
                       "the queue is recording a graph, which cannot hold %s; call "
                       "weft_graph_end() first",
                       what);
    }
    return WEFT_OK;
}

weft_status weft_queue_create(weft_device *device, weft_queue **queue) {
    WF_REQUIRE(queue);
    *queue = NULL;
    WF_REQUIRE(device);
    WF_TRY(wf_device_check(device));
    for (unsigned i = 0; i < WEFT_MAX_QUEUES; i++) {
        if (!atomic_exchange(&device->queues[i].taken, true)) {
            WF_TRY(wf_queue_open(&device->queues[i]));
            wf_device_retain(device);
            device->handles++;
            *queue = &device->queues[i];
            return WEFT_OK;
        }
    }
    return wf_fail(WEFT_ERROR_UNSUPPORTED, "a device has at most %d queues", WEFT_MAX_QUEUES);
}

weft_device *weft_queue_device(const weft_queue *queue) {
    return queue ? queue->device : NULL;
}

void weft_queue_release(weft_queue *queue) {
    if (!queue || queue == weft_device_queue(queue->device)) {
        return;
    }
    wf_recording_discard(queue);
    /* The slot's next user must not inherit reads into memory that is no longer there. */
    if (queue->readbacks.first && weft_wait(queue) != WEFT_OK) {
        wf_readbacks_discard(queue);
    }
    if (queue->attached) {
        wf_queue_attach(queue, NULL);
    }
    weft_queue_set_label(queue, NULL);
    wf_trace_end_track(queue);
    queue->taken = false;
    wf_device_drop_handle(queue->device);
}

weft_status weft_queue_wait_event(weft_queue *queue, weft_event *event) {
    WF_REQUIRE(queue);
    WF_REQUIRE(event);
    WF_TRY(wf_refuse_recording(queue, "a wait for an event"));
    WF_TRY(wf_device_check(queue->device));
    if (event->queue->device != queue->device) {
        return weft_event_wait(event, WEFT_FOREVER);
    }
    if (event->queue == queue) {
        return WEFT_OK;
    }
    pthread_mutex_lock(&queue->lock);
    weft_status status = follow(queue, event);
    pthread_mutex_unlock(&queue->lock);
    return status;
}
