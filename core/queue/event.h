/* Points on a queue's timeline, and waiting for them on the host. */
#ifndef WEFT_CORE_EVENT_H
#define WEFT_CORE_EVENT_H

#include "backends/backend.h"
#include "core/queue/hazard.h"

/* Users hold these as events. The core makes its own, called marks, only when it must wait. */
struct weft_event {
    _Atomic uint32_t references;
    weft_queue *queue;
    uint64_t serial; /* of the last command that it covers */
    wf_fence *fence;
    bool timed;
};

/* WEFT_TIMEOUT comes with no message. */
weft_status wf_fence_wait(weft_device *device, wf_fence *fence, uint64_t timeout_ns);

/* With the queue locked: submits, and gives the earliest mark that covers `serial`. It stays valid
 * while the lock is held. */
weft_status wf_mark_locked(weft_queue *queue, uint64_t serial, weft_event **mark);
/* A reference to a mark after all commands so far. */
weft_status wf_mark(weft_queue *queue, weft_event **mark);
weft_event *wf_mark_retain(weft_event *mark);
void wf_mark_release(weft_event *mark);
weft_status wf_mark_wait(weft_event *mark, uint64_t timeout_ns);
/* Any serial past the queue's latest stands for the latest. */
weft_status wf_serial_wait(weft_queue *queue, uint64_t serial, uint64_t timeout_ns);

/* Whether all commands that use the memory are known to have finished. Asks no driver. */
bool wf_usage_idle(const weft_device *device, const wf_usage *usage);
weft_status wf_usage_wait(weft_device *device, const wf_usage *usage);

#endif
