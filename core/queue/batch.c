#include "core/queue/batch.h"

#include "base/platform.h"
#include "base/util.h"

enum {
    /* A command that follows a submission this closely is part of a run, and starts a batch. */
    RUN_GAP_NS = 100000,
    /* The caller submits a batch of this age, shortly before the flush timer would. */
    BATCH_AGE_NS = 80000,
    MAX_HOLD_NS = 110000,
    /* A batch that has gained this many commands in that time may stay open for as long again. */
    DENSE_COUNT = 32,
    MAX_EXTENSIONS = 2,
    CLOCK_INTERVAL = 4, /* The caller reads the clock once for this many commands. */
    RETRY_NS = 15000,
    /* Waking the flush timer costs the caller a system call, so it stays up through short pauses.
     */
    LINGER_NS = 3000000,
};

void wf_batch_submitted(weft_queue *queue) {
    atomic_store_explicit(&queue->held_since, 0, memory_order_relaxed);
    queue->previous_count = queue->held_count;
    queue->held_count = queue->extensions = 0;
    queue->submitted_at = wf_now_ns();
}

weft_status wf_batch_submit(weft_queue *queue) {
    /* Commands that were accepted cannot be taken back, so any failure here is final. */
    bool submitted = queue->device->backend->submit(queue->handle) == WEFT_OK;
    wf_batch_submitted(queue); /* This comes last, or a slow submission would look like a pause. */
    return submitted ? WEFT_OK : wf_device_note(queue->device, WEFT_ERROR_DEVICE_LOST);
}

/* When commands come densely the host is the bottleneck, and a submission every 80 us would take a
 * tenth of its time. A batch grows little beyond the previous one, which keeps the device busy. */
static bool may_extend(const weft_queue *queue) {
    return queue->extensions < MAX_EXTENSIONS &&
           queue->held_count >= (queue->extensions + 1) * DENSE_COUNT &&
           queue->held_count < queue->previous_count + DENSE_COUNT &&
           !queue->device->traits.batch_size;
}

weft_status wf_batch_add(weft_queue *queue) {
    uint32_t held = ++queue->held_count;
    if (held == queue->device->traits.batch_size) {
        return wf_batch_submit(queue);
    }
    if (held == 1) {
        uint64_t now = wf_now_ns();
        bool idle = queue->completed + 1 == queue->position.serial;
        if (idle || now - queue->submitted_at > RUN_GAP_NS) {
            return wf_batch_submit(queue);
        }
        queue->held_since = now;
        wf_worker_post(&queue->device->queues->flush_timer);
    } else if (held % CLOCK_INTERVAL == 0) {
        uint64_t now = wf_now_ns();
        if (now - queue->held_since > BATCH_AGE_NS) {
            if (!may_extend(queue)) {
                return wf_batch_submit(queue);
            }
            queue->extensions++;
            queue->held_since = now;
        }
    }
    return WEFT_OK;
}

/* ---- The flush timer ---- */

/* Submits the queue's batch if it is overdue. Returns the time until the next look at the queue. */
static uint64_t flush_if_due(weft_queue *queue, uint64_t now) {
    uint64_t since = queue->held_since;
    if (!since || since + MAX_HOLD_NS > now) {
        return since ? since + MAX_HOLD_NS - now : WF_WORKER_IDLE;
    }
    if (pthread_mutex_trylock(&queue->lock) == 0) {
        if (queue->held_since == since) {
            wf_batch_submit(queue); /* A failure loses the device, which later calls report. */
        }
        pthread_mutex_unlock(&queue->lock);
    }
    return RETRY_NS;
}

static uint64_t flush_queues(void *context) {
    wf_queues *queues = context;
    uint64_t now = wf_now_ns();
    uint64_t delay = WF_WORKER_IDLE;
    for (unsigned i = 0; i < WEFT_MAX_QUEUES; i++) {
        delay = wf_min(delay, flush_if_due(&queues->at[i], now));
    }
    return delay;
}

void wf_flush_timer_init(wf_queues *queues) {
    const wf_worker_options options = {
        .context = queues, .poll = flush_queues, .linger_ns = LINGER_NS, .nap_ns = MAX_HOLD_NS};
    wf_worker_init(&queues->flush_timer, options);
}
