/* Puts commands on a backend's queue, with the barriers and the waits that their hazards need. */
#ifndef WEFT_CORE_QUEUE_QUEUE_H
#define WEFT_CORE_QUEUE_QUEUE_H

#include "core/queue/event.h"

/* Runs `item` after all work that it conflicts with, on any queue. Sets its command's `barrier`. */
weft_status wf_queue_run(weft_queue *queue, const wf_queue_item *item);

/* Fails if the queue is recording. `what` names a thing that graphs cannot hold, as "a wait". */
weft_status wf_refuse_recording(const weft_queue *queue, const char *what);

/* Adds to the queue's completions. The caller holds their lock from before it runs the command
 * until after this call, which keeps the list in order. */
void wf_completion_add(weft_queue *queue, wf_completion *completion);
/* Finishes the completions whose commands have finished, or with `cancel` cancels them all. */
void wf_completions_run(weft_queue *queue, bool cancel);

#endif
