/* Decides when a queue's commands are submitted to the driver.
 *
 * A submission is costly, so commands that follow each other closely are held and submitted as a
 * batch. Users never flush: if no later call submits a batch, the device's flush timer does. */
#ifndef WEFT_CORE_QUEUE_BATCH_H
#define WEFT_CORE_QUEUE_BATCH_H

#include "core/queue/state.h"

/* These three need the queue's lock. The first follows each command, and submits if it is time. */
weft_status wf_batch_add(weft_queue *queue);
weft_status wf_batch_submit(weft_queue *queue);
/* Notes that the backend has submitted the batch as part of another call. */
void wf_batch_submitted(weft_queue *queue);

void wf_flush_timer_init(wf_queues *queues);

#endif
