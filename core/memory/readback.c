#include "core/memory/readback.h"

#include "core/device/device.h"
#include "core/memory/buffer.h"
#include "core/queue/step.h"

#include <stdlib.h>
#include <string.h>

struct wf_readback {
    wf_readback *next;
    weft_buffer *staged;
    void *data;
};

static weft_status stage(weft_queue *queue, weft_view from, weft_buffer **staged) {
    WF_TRY(wf_pool_take(queue, WEFT_MEMORY_HOST, from.size, staged));
    weft_view views[] = {weft_whole(*staged), from};
    wf_step step = wf_copy_step(views);
    weft_status status = wf_step_run(queue, &step);
    if (status != WEFT_OK) {
        wf_pool_give(*staged);
    }
    return status;
}

weft_status wf_readback_start(weft_queue *queue, weft_view from, void *data) {
    wf_readback *readback = calloc(1, sizeof *readback);
    if (!readback) {
        return wf_out_of_memory();
    }
    readback->data = data;
    wf_readbacks *list = &queue->readbacks;
    pthread_mutex_lock(&list->lock); /* held throughout, to keep the list in the queue's order */
    weft_status status = stage(queue, from, &readback->staged);
    if (status != WEFT_OK) {
        free(readback);
    } else if (list->first) {
        list->last = list->last->next = readback;
    } else {
        list->first = list->last = readback;
    }
    pthread_mutex_unlock(&list->lock);
    return status;
}

static void drain(weft_queue *queue, bool deliver) {
    wf_readbacks *list = &queue->readbacks;
    if (!list->first) {
        return;
    }
    pthread_mutex_lock(&list->lock);
    for (wf_readback *readback = list->first; readback; readback = list->first) {
        weft_buffer *staged = readback->staged;
        if (deliver) {
            if (staged->usage.last_use[queue->position.queue] > queue->completed) {
                break;
            }
            memcpy(readback->data, wf_block_bytes(staged), staged->size);
        }
        list->first = readback->next;
        wf_pool_give(staged);
        free(readback);
    }
    pthread_mutex_unlock(&list->lock);
}

void wf_readbacks_deliver(weft_queue *queue) {
    drain(queue, true);
}

void wf_readbacks_discard(weft_queue *queue) {
    drain(queue, false);
}
