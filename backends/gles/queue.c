/* A queue gathers messages until it submits them to the worker. */
#include "backends/gles/gles.h"

#include <stdlib.h>

typedef struct gl_queue {
    wf_gl_device *device;
    wf_bytes held;
} gl_queue;

weft_status wf_gl_queue_create(wf_device *device, wf_queue **created) {
    gl_queue *queue = calloc(1, sizeof *queue);
    if (!queue) {
        return wf_out_of_memory();
    }
    queue->device = (wf_gl_device *)device;
    *created = (wf_queue *)queue;
    return WEFT_OK;
}

void wf_gl_queue_destroy(wf_queue *handle) {
    wf_bytes_free(&((gl_queue *)handle)->held);
    free(handle);
}

/* A message that did not fit has left the earlier ones intact. */
static weft_status take_status(gl_queue *queue) {
    weft_status status = wf_bytes_status(&queue->held);
    queue->held.failed = false;
    return status;
}

weft_status wf_gl_enqueue(wf_queue *handle, const wf_command *command) {
    gl_queue *queue = (gl_queue *)handle;
    WF_TRY(wf_gl_encode(queue->device, &queue->held, command));
    return take_status(queue);
}

weft_status wf_gl_submit(wf_queue *handle) {
    gl_queue *queue = (gl_queue *)handle;
    WF_TRY(wf_gl_post(queue->device, queue->held.data, queue->held.size));
    wf_bytes_truncate(&queue->held, 0);
    return WEFT_OK;
}

weft_status wf_gl_signal(wf_queue *handle, bool timed, wf_fence **signalled) {
    gl_queue *queue = (gl_queue *)handle;
    wf_gl_fence *fence = malloc(sizeof *fence);
    if (!fence) {
        return wf_out_of_memory();
    }
    *fence = (wf_gl_fence){.references = 2, .timed = timed};
    size_t before = queue->held.size;
    wf_gl_encode_fence(&queue->held, fence);
    weft_status status = take_status(queue);
    status = status == WEFT_OK ? wf_gl_submit(handle) : status;
    if (status != WEFT_OK) {
        wf_bytes_truncate(&queue->held, before);
        free(fence);
        return status;
    }
    *signalled = (wf_fence *)fence;
    return WEFT_OK;
}

/* All queues share the worker's stream, and the fence is already in it, so a barrier is enough. */
weft_status wf_gl_await(wf_queue *handle, wf_fence *fence) {
    (void)fence;
    gl_queue *queue = (gl_queue *)handle;
    wf_gl_encode_barrier(&queue->held);
    return take_status(queue);
}
