/* The thread that owns the context: it runs messages in order, and watches fences in between. */
#include "backends/gles/gles.h"

#include "base/platform.h"

#include <stdio.h>
#include <string.h>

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

/* The lock is held for far less time than a sleep on it would take. */
static void lock(wf_gl_device *device) {
    for (int n = 0; n < LOCK_TRIES; n++) {
        if (pthread_mutex_trylock(&device->lock) == 0) {
            return;
        }
    }
    pthread_mutex_lock(&device->lock);
}

/* ---- From the worker ---- */

void wf_gl_announce(wf_gl_device *device, atomic_bool *done) {
    *done = true;
    lock(device);
    pthread_cond_broadcast(&device->has_news);
    pthread_mutex_unlock(&device->lock);
}

void wf_gl_await_news(wf_gl_device *device, const atomic_bool *done) {
    lock(device);
    while (!*done) {
        pthread_cond_wait(&device->has_news, &device->lock);
    }
    pthread_mutex_unlock(&device->lock);
}

/* ---- The thread ---- */

void wf_gl_flush(wf_gl_device *device) {
    if (device->gl.ready) {
        device->gl.Flush();
    }
    device->held_since = 0;
}

/* Starts what is due, and reports what has ended. */
static void look_after_driver(wf_gl_device *device, uint64_t now) {
    uint64_t delay = device->has_messages ? BUSY_FLUSH_DELAY_NS : FLUSH_DELAY_NS;
    if (device->held_since && now >= device->held_since + delay) {
        wf_gl_flush(device);
    }
    wf_gl_finish_fences(device);
}

static void run_messages(wf_gl_device *device, wf_bytes *messages) {
    uint64_t now = wf_now_ns();
    for (size_t at = 0; at < messages->size;) {
        const wf_gl_message *message = (const wf_gl_message *)(messages->data + at);
        device->held_since = device->held_since ? device->held_since : now;
        message->run(device, message);
        at += message->size;
    }
    wf_bytes_truncate(messages, 0);
}

/* Returns false when the worker is to stop instead. */
static bool sleep_until_mail(wf_gl_device *device) {
    lock(device);
    while (!device->has_messages && !device->stopping) {
        pthread_cond_wait(&device->has_mail, &device->lock);
    }
    pthread_mutex_unlock(&device->lock);
    return device->has_messages;
}

/* A CPU device needs the core that spinning would take. */
static bool await_messages(wf_gl_device *device) {
    for (uint64_t start = wf_now_ns(), now = start;; now = wf_now_ns()) {
        bool waits = device->oldest_fence;
        look_after_driver(device, now);
        start = waits && !device->oldest_fence ? now : start;
        if (device->has_messages) {
            return true;
        }
        uint64_t spin_ns = device->gl.software ? 0 : waits ? FENCE_SPIN_NS : IDLE_SPIN_NS;
        if (now - start < spin_ns || device->held_since) {
            continue;
        }
        if (!device->oldest_fence) {
            return sleep_until_mail(device);
        }
        wf_sleep_ns(NAP_NS);
    }
}

static void *work(void *argument) {
    wf_gl_device *device = argument;
    wf_sharpen_sleeps();
    wf_bytes messages = {0};
    while (await_messages(device)) {
        lock(device);
        wf_bytes emptied = messages;
        messages = device->inbox;
        device->inbox = emptied;
        device->has_messages = false;
        pthread_mutex_unlock(&device->lock);
        run_messages(device, &messages);
    }
    wf_bytes_free(&messages);
    wf_gl_context_destroy(&device->gl);
    return NULL;
}

weft_status wf_gl_worker_start(wf_gl_device *device) {
    device->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    device->has_mail = device->has_news = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    int error = pthread_create(&device->thread, NULL, work, device);
    return error ? wf_fail(WEFT_ERROR_OUT_OF_MEMORY, "cannot start a thread: %s", strerror(error))
                 : WEFT_OK;
}

void wf_gl_worker_stop(wf_gl_device *device) {
    lock(device);
    device->stopping = true;
    pthread_cond_signal(&device->has_mail);
    pthread_mutex_unlock(&device->lock);
    pthread_join(device->thread, NULL);
    wf_bytes_free(&device->inbox);
}

/* ---- To the worker ---- */

weft_status wf_gl_post(wf_gl_device *device, const void *messages, size_t size) {
    lock(device);
    wf_bytes_append(&device->inbox, messages, size);
    weft_status status = wf_bytes_status(&device->inbox);
    device->inbox.failed = false; /* what it held is intact */
    device->has_messages = device->inbox.size != 0;
    pthread_cond_signal(&device->has_mail);
    pthread_mutex_unlock(&device->lock);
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
    if (device->gl
            .ready) { /* earlier commands do not wait for the task, nor leave it their errors */
        wf_gl_flush(device);
        wf_gl_check_commands(device);
    }
    wanted->status = wanted->task(device, wanted->argument);
    snprintf(wanted->failure, sizeof wanted->failure, "%s", weft_last_error());
    wf_gl_announce(device, &wanted->done);
}

weft_status wf_gl_call(wf_gl_device *device, wf_gl_task task, void *argument) {
    call wanted = {.task = task, .argument = argument};
    const call_message message = {{run_call, sizeof message}, &wanted};
    WF_TRY(wf_gl_post(device, &message, sizeof message));
    wf_gl_await_news(device, &wanted.done);
    return wanted.status == WEFT_OK ? WEFT_OK : wf_fail(wanted.status, "%s", wanted.failure);
}
