/* The thread that owns the context: it runs messages in order, and watches fences in between. */
#include "backends/gles/gles.h"

#include "base/platform.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    SPIN_NS = 200000, /* after the latest message; waking would cost more than a round trip */
    NAP_NS = 100000,
};

/* ---- Fences ---- */

static void announce(wf_gl_device *device, atomic_bool *done) {
    pthread_mutex_lock(&device->lock);
    *done = true;
    pthread_cond_broadcast(&device->has_news);
    pthread_mutex_unlock(&device->lock);
}

static void note_loss(wf_gl_device *device, weft_status status) {
    if (status != WEFT_OK && device->loss == WEFT_OK) {
        snprintf(device->loss_message, sizeof device->loss_message, "%s", weft_last_error());
        device->loss = WEFT_ERROR_DEVICE_LOST;
    }
}

void wf_gl_watch(wf_gl_device *device, wf_gl_fence *fence) {
    const wf_gl_context *gl = &device->gl;
    if (fence->timed) {
        gl->GenQueries(1, &fence->query);
        gl->QueryCounterEXT(fence->query, GL_TIMESTAMP_EXT);
    }
    fence->sync = gl->FenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    *(device->oldest_fence ? &device->newest_fence->next : &device->oldest_fence) = fence;
    device->newest_fence = fence;
}

static void finish_fences(wf_gl_device *device) {
    const wf_gl_context *gl = &device->gl;
    for (wf_gl_fence *fence; (fence = device->oldest_fence);) {
        bool open = gl->ClientWaitSync(fence->sync, 0, 0) == GL_TIMEOUT_EXPIRED;
        if (gl->reports_resets && gl->GetGraphicsResetStatusEXT() != GL_NO_ERROR) {
            note_loss(device, wf_fail(WEFT_ERROR_DEVICE_LOST, "the OpenGL ES context was reset"));
        } else if (open) {
            return;
        }
        if (fence->timed) {
            gl->GetQueryObjectui64vEXT(fence->query, GL_QUERY_RESULT, &fence->time_ns);
            gl->DeleteQueries(1, &fence->query);
        }
        gl->DeleteSync(fence->sync);
        note_loss(device, wf_gl_check(gl, "run its commands"));
        device->oldest_fence = fence->next;
        announce(device, &fence->done);
        wf_gl_fence_release(NULL, (wf_fence *)fence);
    }
}

weft_status wf_gl_fence_poll(wf_device *handle, wf_fence *fence) {
    const wf_gl_device *device = (wf_gl_device *)handle;
    bool done = ((wf_gl_fence *)fence)->done;
    return device->loss != WEFT_OK ? wf_fail(device->loss, "%s", device->loss_message)
           : done                  ? WEFT_OK
                                   : WEFT_TIMEOUT;
}

static void await_news(wf_gl_device *device, const atomic_bool *done) {
    pthread_mutex_lock(&device->lock);
    while (!*done) {
        pthread_cond_wait(&device->has_news, &device->lock);
    }
    pthread_mutex_unlock(&device->lock);
}

weft_status wf_gl_fence_block(wf_device *handle, wf_fence *fence) {
    await_news((wf_gl_device *)handle, &((wf_gl_fence *)fence)->done);
    return wf_gl_fence_poll(handle, fence);
}

weft_status wf_gl_fence_elapsed(wf_device *handle, wf_fence *start, wf_fence *end,
                                double *seconds) {
    (void)handle;
    *seconds =
        (double)(int64_t)(((wf_gl_fence *)end)->time_ns - ((wf_gl_fence *)start)->time_ns) * 1e-9;
    return WEFT_OK;
}

void wf_gl_fence_release(wf_device *handle, wf_fence *fence) {
    (void)handle;
    if (--((wf_gl_fence *)fence)->references == 0) {
        free(fence);
    }
}

/* ---- The thread ---- */

static void run_messages(wf_gl_device *device, wf_bytes *messages) {
    for (size_t at = 0; at < messages->size;) {
        const wf_gl_message *message = (const wf_gl_message *)(messages->data + at);
        message->run(device, message);
        at += message->size;
    }
    wf_bytes_truncate(messages, 0);
    if (device->gl.Flush) {
        device->gl.Flush();
    }
}

/* Returns false when the worker is to stop. A CPU device needs the core that spinning would take.
 */
static bool await_messages(wf_gl_device *device) {
    for (uint64_t start = wf_now_ns(); !device->has_messages;) {
        finish_fences(device);
        uint64_t waited = wf_now_ns() - start;
        if (waited < SPIN_NS && !device->gl.software) {
            continue;
        }
        if (device->oldest_fence) {
            wf_sleep_ns(waited < 10 * NAP_NS ? NAP_NS / 10 : NAP_NS);
            continue;
        }
        pthread_mutex_lock(&device->lock);
        while (!device->has_messages && !device->stopping) {
            pthread_cond_wait(&device->has_mail, &device->lock);
        }
        pthread_mutex_unlock(&device->lock);
        break;
    }
    return device->has_messages;
}

static void *work(void *argument) {
    wf_gl_device *device = argument;
    wf_sharpen_sleeps();
    wf_bytes messages = {0};
    while (await_messages(device)) {
        pthread_mutex_lock(&device->lock);
        wf_bytes emptied = messages;
        messages = device->inbox;
        device->inbox = emptied;
        device->has_messages = false;
        pthread_mutex_unlock(&device->lock);
        run_messages(device, &messages);
        finish_fences(device);
    }
    wf_bytes_free(&messages);
    wf_gl_context_destroy(&device->gl);
    return NULL;
}

weft_status wf_gl_post(wf_gl_device *device, const void *messages, size_t size) {
    pthread_mutex_lock(&device->lock);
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
    if (device->gl.GetError) { /* an earlier command's error is not the task's */
        note_loss(device, wf_gl_check(&device->gl, "run its commands"));
    }
    wanted->status = wanted->task(device, wanted->argument);
    snprintf(wanted->failure, sizeof wanted->failure, "%s", weft_last_error());
    announce(device, &wanted->done);
}

weft_status wf_gl_call(wf_gl_device *device, wf_gl_task task, void *argument) {
    call wanted = {.task = task, .argument = argument};
    const call_message message = {{run_call, sizeof message}, &wanted};
    WF_TRY(wf_gl_post(device, &message, sizeof message));
    await_news(device, &wanted.done);
    return wanted.status == WEFT_OK ? WEFT_OK : wf_fail(wanted.status, "%s", wanted.failure);
}

weft_status wf_gl_worker_start(wf_gl_device *device) {
    device->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    device->has_mail = device->has_news = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    int error = pthread_create(&device->thread, NULL, work, device);
    return error ? wf_fail(WEFT_ERROR_OUT_OF_MEMORY, "cannot start a thread: %s", strerror(error))
                 : WEFT_OK;
}

void wf_gl_worker_stop(wf_gl_device *device) {
    pthread_mutex_lock(&device->lock);
    device->stopping = true;
    pthread_cond_signal(&device->has_mail);
    pthread_mutex_unlock(&device->lock);
    pthread_join(device->thread, NULL);
    wf_bytes_free(&device->inbox);
}
