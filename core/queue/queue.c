#include "core/queue/queue.h"

#include "base/util.h"
#include "core/queue/batch.h"
#include "core/queue/deferred.h"

/* The host runs at most two windows of commands ahead of the device. */
enum { WINDOW = WF_MAX_IN_FLIGHT / 4 };

/* Blocks when the host is too far ahead of the device, which bounds the driver's memory. */
static weft_status throttle(weft_queue *queue) {
    weft_event *previous = queue->throttle;
    if (queue->position.serial < (previous ? previous->serial : 0) + WINDOW) {
        return WEFT_OK;
    }
    weft_event *event = NULL;
    WF_TRY(wf_event_find_locked(queue, queue->position.serial, &event));
    queue->throttle = wf_event_retain(event);
    weft_status status = previous ? wf_event_wait(previous, WEFT_FOREVER) : WEFT_OK;
    wf_event_drop(previous);
    return status;
}

/* ---- Order between queues ---- */

/* Makes the queue's later commands wait for an event of another queue. */
static weft_status follow(weft_queue *queue, const weft_event *event) {
    weft_device *device = queue->device;
    uint64_t *followed = &queue->follows[event->queue->position.queue];
    if (event->serial > *followed) {
        WF_TRY(wf_device_note(device, device->backend->await(queue->handle, event->fence)));
        *followed = event->serial;
        wf_advance(&queue->position, false, NULL, 0);
    }
    return WEFT_OK;
}

/* Gives the queue the right to the item's buffers. Every queue is locked. */
static weft_status acquire(weft_queue *queue, const wf_queue_item *item) {
    unsigned index = queue->position.queue;
    uint64_t serials[WEFT_MAX_QUEUES] = {0};
    for (size_t i = 0; i < item->use_count; i++) {
        wf_use_predecessors(&item->uses[i], index, serials);
    }
    /* A buffer that comes from another queue often goes back to it, as in double buffering. An
     * event here lets that queue wait for the work so far without also waiting for this item. */
    weft_event *event = NULL;
    if (queue->position.serial > queue->completed) {
        WF_TRY(wf_event_find_locked(queue, queue->position.serial, &event));
    }
    for (unsigned i = 0; i < WEFT_MAX_QUEUES; i++) {
        weft_queue *other = &queue->device->queues->at[i];
        if (serials[i] > wf_max(other->completed, queue->follows[i])) {
            WF_TRY(wf_event_find_locked(other, serials[i], &event));
            WF_TRY(follow(queue, event));
        }
    }
    for (size_t i = 0; i < item->use_count; i++) {
        if (!wf_use_allowed(&item->uses[i], index)) {
            wf_use_grant(&item->uses[i], &queue->position);
        }
    }
    return WEFT_OK;
}

/* Unlocks this queue, locks all queues in their order, and returns with only this one locked. */
static weft_status acquire_from_others(weft_queue *queue, const wf_queue_item *item) {
    weft_queue *queues = queue->device->queues->at;
    pthread_mutex_unlock(&queue->lock);
    for (unsigned i = 0; i < WEFT_MAX_QUEUES; i++) {
        pthread_mutex_lock(&queues[i].lock);
    }
    weft_status status = acquire(queue, item);
    for (unsigned i = 0; i < WEFT_MAX_QUEUES; i++) {
        if (&queues[i] != queue) {
            pthread_mutex_unlock(&queues[i].lock);
        }
    }
    return status;
}

static weft_status run_locked(weft_queue *queue, const wf_queue_item *item) {
    weft_device *device = queue->device;
    wf_position *position = &queue->position;
    WF_TRY(throttle(queue));
    for (size_t i = 0; i < item->use_count; i++) {
        if (!wf_use_allowed(&item->uses[i], position->queue)) {
            WF_TRY(acquire_from_others(queue, item));
            break;
        }
    }
    if (item->command) {
        wf_tracer *tracer = device->queues->tracer;
        item->command->barrier = wf_needs_barrier(position, item->uses, item->use_count);
        WF_TRY(wf_device_note(device,
                              tracer ? tracer->enqueue(queue, item)
                                     : device->backend->enqueue(queue->handle, item->command)));
        wf_advance(position, item->command->barrier, item->uses, item->use_count);
        return wf_batch_add(queue);
    }
    if (item->native) {
        WF_TRY(wf_device_note(device, device->backend->interop->queue_barrier(queue->handle)));
        wf_advance(position, true, item->uses, item->use_count);
        position->barrier = position->serial;
        wf_batch_submitted(queue);
        return WEFT_OK;
    }
    if (item->graph) {
        WF_TRY(wf_device_note(device, device->backend->graph_launch(queue->handle, item->graph)));
        wf_advance(position, true, item->uses, item->use_count);
        position->barrier = position->serial;
        return wf_batch_add(queue);
    }
    wf_advance(position, false, item->uses, item->use_count);
    return WEFT_OK;
}

static weft_status write_back(weft_queue *queue, wf_mirror *mirror) {
    pthread_mutex_t *lock = &queue->device->queues->mirror_lock;
    pthread_mutex_lock(lock);
    weft_status status = mirror->ahead ? mirror->write_back(mirror, queue) : WEFT_OK;
    pthread_mutex_unlock(lock);
    return status;
}

weft_status wf_queue_run(weft_queue *queue, const wf_queue_item *item) {
    WF_TRY(wf_device_check(queue->device));
    bool mirrored = false;
    for (size_t i = 0; i < item->use_count && !item->ignores_mirrors; i++) {
        wf_mirror *mirror = item->uses[i].usage->mirror;
        if (mirror) {
            mirrored = true;
            WF_TRY(mirror->ahead ? write_back(queue, mirror) : WEFT_OK);
        }
    }
    pthread_mutex_lock(&queue->lock);
    weft_status status = run_locked(queue, item);
    pthread_mutex_unlock(&queue->lock);
    /* This comes last, so that the update which it causes is ordered after the item. */
    for (size_t i = 0; mirrored && i < item->use_count; i++) {
        if (item->uses[i].writes && item->uses[i].usage->mirror) {
            item->uses[i].usage->mirror->behind = true;
        }
    }
    return status;
}

weft_status wf_refuse_recording(const weft_queue *queue, const char *what) {
    if (queue->recording) {
        return wf_fail(WEFT_ERROR_INVALID,
                       "the queue is recording a graph or in a dry run, which cannot hold %s; "
                       "call weft_graph_end() or weft_dry_run_end() first",
                       what);
    }
    return WEFT_OK;
}

/* ---- Completions ---- */

void wf_completion_add(weft_queue *queue, wf_completion *completion) {
    completion->next = NULL;
    if (queue->completions.first) {
        queue->completions.last->next = completion;
    } else {
        queue->completions.first = completion;
    }
    queue->completions.last = completion;
}

void wf_completions_run(weft_queue *queue, bool cancel) {
    if (!queue->completions.first) {
        return;
    }
    pthread_mutex_lock(&queue->completions.lock);
    for (wf_completion *first = queue->completions.first;
         first && (cancel || first->serial <= queue->completed); first = queue->completions.first) {
        queue->completions.first = first->next;
        first->finish(first, cancel);
    }
    pthread_mutex_unlock(&queue->completions.lock);
}

/* ---- The user's waits and events ---- */

/* Does what the host has to do for commands that have finished. */
static void catch_up(weft_queue *queue) {
    wf_completions_run(queue, false);
    wf_deferred_collect(queue->device);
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
    WF_TRY(wf_event_take(queue, timed, event));
    wf_device_retain(queue->device);
    return WEFT_OK;
}

weft_status weft_event_wait(weft_event *event, uint64_t timeout_ns) {
    WF_REQUIRE(event);
    weft_status status = wf_event_wait(event, timeout_ns);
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
    WF_TRY(wf_event_wait_fully(end, WEFT_FOREVER));
    WF_TRY(wf_event_wait_fully(start, WEFT_FOREVER));
    return wf_device_note(
        device, device->backend->fence_elapsed(device->handle, start->fence, end->fence, seconds));
}

void weft_event_release(weft_event *event) {
    if (event && !wf_drivers_abandoned()) {
        weft_device *device = event->queue->device;
        wf_event_drop(event);
        wf_device_drop(device);
    }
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
