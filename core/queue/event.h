/* Points on a queue's timeline, and waiting for them on the host.
 *
 * The core makes events for itself only when something must wait, so a run of dispatches has none.
 * Unlike the user's events, these hold no reference to the device. */
#ifndef WEFT_CORE_QUEUE_EVENT_H
#define WEFT_CORE_QUEUE_EVENT_H

#include "core/queue/state.h"

struct weft_event {
    _Atomic uint32_t references;
    weft_queue *queue;
    uint64_t serial; /* The last command that the event follows. */
    wf_fence *fence;
    bool timed;
};

/* These two need the queue's lock, and their result stays valid while it is held. The first submits
 * and makes a new event. The second prefers the oldest recent event that follows `serial`. */
weft_status wf_event_create_locked(weft_queue *queue, bool timed, weft_event **event);
weft_status wf_event_find_locked(weft_queue *queue, uint64_t serial, weft_event **event);
/* Gives a reference to an event that follows all commands so far. */
weft_status wf_event_take(weft_queue *queue, bool timed, weft_event **event);
weft_event *wf_event_retain(weft_event *event);
void wf_event_drop(weft_event *event);

/* The waits below return WEFT_TIMEOUT with no message. */
weft_status wf_fence_wait(weft_device *device, wf_fence *fence, uint64_t timeout_ns);
/* Waits for the commands before the event. */
weft_status wf_event_wait(weft_event *event, uint64_t timeout_ns);
/* Also waits for the event's timestamp, which can lag behind those commands. */
weft_status wf_event_wait_fully(weft_event *event, uint64_t timeout_ns);
/* A serial past the queue's latest stands for the latest. */
weft_status wf_serial_wait(weft_queue *queue, uint64_t serial, uint64_t timeout_ns);
/* Waits until the driver has nothing left to do for the queue, timestamps included. */
weft_status wf_queue_settle(weft_queue *queue, uint64_t timeout_ns);

/* Whether all commands that use the memory are known to have finished. It asks no driver. */
bool wf_usage_idle(const weft_device *device, const wf_usage *usage);
weft_status wf_usage_wait(weft_device *device, const wf_usage *usage);

#endif
