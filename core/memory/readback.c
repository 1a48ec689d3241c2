#include "core/memory/readback.h"

#include "core/memory/command.h"
#include "core/memory/pool.h"
#include "core/queue/queue.h"

#include <stdlib.h>
#include <string.h>

typedef struct readback {
    wf_completion completion;
    weft_buffer *staged;
    void *data;
} readback;

static void finish(wf_completion *completion, bool cancelled) {
    readback *self = (readback *)completion;
    if (!cancelled) {
        memcpy(self->data, wf_block_bytes(self->staged), self->staged->size);
    }
    wf_pool_give(self->staged);
    free(self);
}

static weft_status stage(weft_queue *queue, weft_view from, weft_buffer **staged) {
    WF_TRY(wf_pool_take(queue, WEFT_MEMORY_HOST, from.size, staged));
    weft_view views[] = {weft_whole(*staged), from};
    wf_call call = wf_copy_call(views);
    weft_status status = wf_transfer_run(queue, &call);
    if (status != WEFT_OK) {
        wf_pool_give(*staged);
    }
    return status;
}

weft_status wf_readback_start(weft_queue *queue, weft_view from, void *data) {
    readback *self = malloc(sizeof *self);
    if (!self) {
        return wf_out_of_memory();
    }
    *self = (readback){.completion.finish = finish, .data = data};
    pthread_mutex_lock(&queue->completions.lock);
    weft_status status = stage(queue, from, &self->staged);
    if (status == WEFT_OK) {
        self->completion.serial = self->staged->usage.last_use[queue->position.queue];
        wf_completion_add(queue, &self->completion);
    } else {
        free(self);
    }
    pthread_mutex_unlock(&queue->completions.lock);
    return status;
}
