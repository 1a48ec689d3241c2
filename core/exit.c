#include "core/exit.h"

#include "base/lifecycle.h"
#include "base/platform.h"
#include "base/util.h"
#include "core/device/registry.h"
#include "core/queue/event.h"

enum { SECOND_NS = 1000000000, NAP_NS = 100000 };

/* A kernel may never end, so the wait has a limit. That for a CPU driver is longer, because its
 * threads cannot be stopped, and may be inside a compiler that exit() is about to destroy. */
#define GPU_PATIENCE_NS (UINT64_C(1) * SECOND_NS)
#define CPU_PATIENCE_NS (UINT64_C(10) * SECOND_NS)

static struct {
    pthread_mutex_t lock;
    _Atomic(wf_exit_entry *) first;
    const wf_backend *backends[WF_MAX_BACKENDS]; /* Those that have opened a device. */
} devices = {.lock = PTHREAD_MUTEX_INITIALIZER};

static struct {
    _Atomic uint64_t deadline;
    atomic_bool ended, timed_out;
} drain;

static uint64_t time_left(void) {
    uint64_t deadline = drain.deadline;
    return deadline - wf_min(deadline, wf_now_ns());
}

/* This only waits. The program's own exit handlers may still use the devices, and the memory of its
 * asynchronous reads and the code of its callbacks may be gone. */
static void *drain_devices(void *unused) {
    pthread_mutex_lock(&devices.lock);
    uint64_t start = wf_now_ns();
    for (const wf_exit_entry *entry = devices.first; entry; entry = entry->next) {
        if (entry->device->info.type == WEFT_DEVICE_CPU) {
            drain.deadline = start + CPU_PATIENCE_NS;
        }
    }
    for (const wf_exit_entry *entry = devices.first; entry; entry = entry->next) {
        for (unsigned i = 0; i < WEFT_MAX_QUEUES; i++) {
            if (wf_queue_settle(&entry->device->queues->at[i], time_left()) == WEFT_TIMEOUT) {
                drain.timed_out = true;
            }
        }
    }
    pthread_mutex_unlock(&devices.lock);
    drain.ended = true;
    return unused;
}

/* The waiting is done on a new thread. The exiting one has lost its thread-local objects, which
 * drivers may need, and if it exits from a signal handler it may hold one of Weft's locks. */
static void finish_work(void) {
    if (!devices.first || wf_drivers_abandoned()) {
        return;
    }
    drain.deadline = wf_now_ns() + GPU_PATIENCE_NS;
    drain.ended = false;
    pthread_t thread;
    bool started = pthread_create(&thread, NULL, drain_devices, NULL) == 0;
    while (started && !drain.ended && wf_now_ns() < drain.deadline + SECOND_NS) {
        wf_sleep_ns(NAP_NS);
    }
    if (started && drain.ended) {
        pthread_join(thread, NULL);
    }
    if (!drain.ended || drain.timed_out) {
        wf_abandonment = "the process is exiting, and its work did not finish in time";
        wf_workers_halt(SECOND_NS / 10);
    }
}

void wf_exit_register(wf_exit_entry *entry, weft_device *device) {
    pthread_mutex_lock(&devices.lock);
    *entry = (wf_exit_entry){device, devices.first};
    devices.first = entry;
    const wf_backend **known = devices.backends;
    while (*known && *known != device->backend) {
        known++;
    }
    if (!*known) { /* Exit handlers run newest first, so this one precedes the driver's. */
        *known = device->backend;
        wf_on_exit(finish_work);
    }
    pthread_mutex_unlock(&devices.lock);
}

void wf_exit_unregister(wf_exit_entry *entry) {
    pthread_mutex_lock(&devices.lock);
    if (devices.first == entry) {
        devices.first = entry->next;
    }
    for (wf_exit_entry *each = devices.first; each; each = each->next) {
        each->next = each->next == entry ? entry->next : each->next;
    }
    pthread_mutex_unlock(&devices.lock);
}
