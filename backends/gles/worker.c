/* The thread that owns the context: it runs messages in order, and watches fences in between. */
#include "backends/gles/gles.h"

#include "base/platform.h"

#include <stdio.h>

enum {
    /* Waking from a sleep costs more than a whole round trip to a GPU, so the worker stays up for a
     * while after its latest message. */
    IDLE_SPIN_NS = 200000,
    FENCE_SPIN_NS = 2000000,
    NAP_NS = 50000,
    /* A flush takes as long as several dispatches, so it waits for what may follow: briefly for the
     * fence after a lone command, and longer while messages keep coming. */
    FLUSH_DELAY_NS = 2000,
    BUSY_FLUSH_DELAY_NS = 100000,
    LOCK_TRIES = 1000,
};

/* Spins first, because the lock is held for far less time than sleeping on it would take. */
static void lock(wf_gl_device *device) {
    for (int n = 0; n < LOCK_TRIES; n++) {
        if (pthread_mutex_trylock(&device->inbox_lock) == 0) {
            return;
        }
    }
    pthread_mutex_lock(&device->inbox_lock);
}

/* ---- The thread ---- */

void wf_gl_flush(wf_gl_device *device) {
    if (device->gl.ready) {
        device->gl.Flush();
    }
    device->held_since = 0;
}

static void run_inbox(void *context, uint64_t job) {
    (void)job;
    wf_gl_device *device = context;
    lock(device);
    wf_bytes messages = device->inbox;
    device->inbox = device->running;
    pthread_mutex_unlock(&device->inbox_lock);
    uint64_t now = wf_now_ns();
    for (size_t at = 0; at < messages.size;) {
        const wf_gl_message *message = (const wf_gl_message *)(messages.data + at);
        device->held_since = device->held_since ? device->held_since : now;
        message->run(device, message);
        at += message->size;
    }
    wf_bytes_truncate(&messages, 0);
    device->running = messages;
    device->active_at = wf_now_ns();
    /* A CPU device needs the core that spinning would take. */
    device->worker.options.linger_ns = device->gl.software ? 0 : IDLE_SPIN_NS;
}

/* Flushes commands that are due, and reports fences that have completed. */
static uint64_t poll_driver(void *context) {
    wf_gl_device *device = context;
    uint64_t now = wf_now_ns();
    bool busy = device->worker.claimed != device->worker.posted;
    if (device->held_since &&
        now >= device->held_since + (busy ? BUSY_FLUSH_DELAY_NS : FLUSH_DELAY_NS)) {
        wf_gl_flush(device);
    }
    wf_gl_finish_fences(device);
    if (device->held_since) {
        return 0;
    }
    if (!device->oldest_fence) {
        return WF_WORKER_IDLE;
    }
    return device->gl.software || now - device->active_at >= FENCE_SPIN_NS ? NAP_NS : 0;
}

static void destroy_context(void *context) {
    wf_gl_context_destroy(&((wf_gl_device *)context)->gl);
}

weft_status wf_gl_worker_start(wf_gl_device *device) {
    device->inbox_lock = device->build_lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    const wf_worker_options options = {.context = device,
                                       .run_job = run_inbox,
                                       .poll = poll_driver,
                                       .clean_up = destroy_context,
                                       .large_stack = true};
    wf_worker_init(&device->worker, options);
    return wf_worker_start(&device->worker);
}

void wf_gl_worker_stop(wf_gl_device *device) {
    wf_worker_destroy(&device->worker);
    wf_bytes_free(&device->inbox);
    wf_bytes_free(&device->running);
}

/* ---- To the worker ---- */

weft_status wf_gl_post(wf_gl_device *device, const void *messages, size_t size) {
    lock(device);
    bool was_empty = device->inbox.size == 0;
    wf_bytes_append(&device->inbox, messages, size);
    weft_status status = wf_bytes_status(&device->inbox);
    device->inbox.failed = false; /* what it held is intact */
    bool needs_job = was_empty && device->inbox.size != 0;
    pthread_mutex_unlock(&device->inbox_lock);
    if (needs_job) {
        wf_worker_post(&device->worker);
    }
    return status;
}

typedef struct call {
    wf_gl_task task;
    void *argument;
    weft_status status;
    atomic_bool done;
    char failure[2048];
} call;

typedef struct call_message {
    wf_gl_message head;
    call *wanted;
} call_message;

static void run_call(wf_gl_device *device, const wf_gl_message *message) {
    call *wanted = ((const call_message *)message)->wanted;
    /* Earlier commands must not wait for the task, and their errors must not count as its own. */
    if (device->gl.ready) {
        wf_gl_flush(device);
        wf_gl_check_commands(device);
    }
    wanted->status = wanted->task(device, wanted->argument);
    snprintf(wanted->failure, sizeof wanted->failure, "%s", weft_last_error());
    wf_worker_notify(&device->worker, &wanted->done);
}

weft_status wf_gl_call(wf_gl_device *device, wf_gl_task task, void *argument) {
    call wanted = {.task = task, .argument = argument};
    const call_message message = {{run_call, sizeof message}, &wanted};
    WF_TRY(wf_gl_post(device, &message, sizeof message));
    wf_worker_wait(&device->worker, &wanted.done);
    return wanted.status == WEFT_OK ? WEFT_OK : wf_fail(wanted.status, "%s", wanted.failure);
}
