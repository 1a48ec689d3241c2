/* The worker asks the driver about fences, and other threads read its answers. */
#include "backends/gles/gles.h"

#include <stdio.h>
#include <stdlib.h>

/* ---- On the worker ---- */

static void note_loss(wf_gl_device *device) {
    if (!device->lost) {
        snprintf(device->loss_message, sizeof device->loss_message, "%s", weft_last_error());
        device->lost = true;
    }
}

void wf_gl_check_commands(wf_gl_device *device) {
    const wf_gl_context *gl = &device->gl;
    if (gl->GetGraphicsResetStatusEXT && gl->GetGraphicsResetStatusEXT() != GL_NO_ERROR) {
        wf_set_error("the OpenGL ES context was reset");
        note_loss(device);
    }
    if (wf_gl_check(gl, "run its commands") != WEFT_OK) {
        note_loss(device);
    }
}

void wf_gl_watch(wf_gl_device *device, wf_gl_fence *fence) {
    const wf_gl_context *gl = &device->gl;
    if (fence->timed) {
        gl->GenQueries(1, &fence->query);
        gl->QueryCounterEXT(fence->query, GL_TIMESTAMP_EXT);
    }
    fence->sync = gl->FenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    wf_gl_flush(device);
    *(device->oldest_fence ? &device->newest_fence->next : &device->oldest_fence) = fence;
    device->newest_fence = fence;
}

void wf_gl_finish_fences(wf_gl_device *device) {
    const wf_gl_context *gl = &device->gl;
    for (wf_gl_fence *fence; (fence = device->oldest_fence);) {
        bool open = gl->ClientWaitSync(fence->sync, 0, 0) == GL_TIMEOUT_EXPIRED;
        wf_gl_check_commands(device);
        if (open && !device->lost) {
            return;
        }
        if (fence->timed && !device->lost) {
            gl->GetQueryObjectui64vEXT(fence->query, GL_QUERY_RESULT, &fence->time_ns);
            gl->DeleteQueries(1, &fence->query);
        }
        wf_worker_notify(&device->worker, &fence->done);
        gl->DeleteSync(fence->sync);
        device->oldest_fence = fence->next;
        wf_gl_fence_release(NULL, (wf_fence *)fence);
    }
}

/* ---- On any thread ---- */

weft_status wf_gl_fence_poll(wf_device *handle, wf_fence *fence) {
    const wf_gl_device *device = (wf_gl_device *)handle;
    bool done = ((wf_gl_fence *)fence)->done; /* read first: a lost device sets it too */
    return device->lost ? wf_fail(WEFT_ERROR_DEVICE_LOST, "%s", device->loss_message)
           : done       ? WEFT_OK
                        : WEFT_TIMEOUT;
}

weft_status wf_gl_fence_block(wf_device *handle, wf_fence *fence) {
    wf_worker_wait(&((wf_gl_device *)handle)->worker, &((wf_gl_fence *)fence)->done);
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
