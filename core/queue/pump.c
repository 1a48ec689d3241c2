#include "core/queue/pump.h"

#include "base/platform.h"
#include "base/util.h"
#include "core/device/device.h"

#include <string.h>

enum {
    MAX_HOLD_NS = 110000,
    RETRY_NS = 15000,
    /* Waking the pump costs the caller a system call, so it stays up through short pauses. */
    LINGER_NS = 3000000,
};

/* Returns when to look at the queue again, or 0 if it holds nothing. */
static uint64_t push_out(weft_queue *queue, uint64_t now) {
    uint64_t since = queue->held_since;
    if (!since || since + MAX_HOLD_NS > now) {
        return since ? since + MAX_HOLD_NS : 0;
    }
    if (pthread_mutex_trylock(&queue->lock) != 0) {
        return now + RETRY_NS;
    }
    if (queue->held_since == since) {
        wf_queue_submit(queue); /* a failure stays with the device */
    }
    pthread_mutex_unlock(&queue->lock);
    return now + RETRY_NS;
}

static void sleep_until_wanted(wf_pump *pump) {
    pump->asleep = true;
    /* Whoever clears `asleep` owes the alarm; if that is this thread, there is none to wait for. */
    if (!pump->wanted || !atomic_exchange(&pump->asleep, false)) {
        while (sem_wait(&pump->alarm) != 0) {
        }
    }
}

static void *run_pump(void *argument) {
    weft_device *device = argument;
    wf_pump *pump = &device->pump;
    wf_sharpen_sleeps();
    uint64_t busy_at = 0;
    for (;;) {
        bool busy = atomic_exchange(&pump->wanted, false);
        if (pump->stopping) {
            return NULL;
        }
        uint64_t now = wf_now_ns();
        uint64_t next = now + MAX_HOLD_NS;
        for (unsigned i = 0; i < WEFT_MAX_QUEUES; i++) {
            uint64_t due = push_out(&device->queues[i], now);
            busy |= due != 0;
            next = due ? wf_min(next, due) : next;
        }
        busy_at = busy ? now : busy_at;
        if (now - busy_at > LINGER_NS) {
            sleep_until_wanted(pump);
        } else {
            wf_sleep_ns(next - wf_min(next, wf_now_ns()));
        }
    }
}

weft_status wf_pump_start(weft_device *device) {
    wf_pump *pump = &device->pump;
    sem_init(&pump->alarm, 0, 0);
    int error = pthread_create(&pump->thread, NULL, run_pump, device);
    pump->started = error == 0;
    return error ? wf_fail(WEFT_ERROR_OUT_OF_MEMORY, "cannot start a thread: %s", strerror(error))
                 : WEFT_OK;
}

void wf_pump_wake(wf_pump *pump) {
    pump->wanted = true;
    if (pump->asleep && atomic_exchange(&pump->asleep, false)) {
        sem_post(&pump->alarm);
    }
}

void wf_pump_stop(wf_pump *pump) {
    if (pump->started) {
        pump->stopping = true;
        wf_pump_wake(pump);
        pthread_join(pump->thread, NULL);
        sem_destroy(&pump->alarm);
    }
}
