/* Creates and destroys a device's queues. */
#ifndef WEFT_CORE_QUEUE_QUEUES_H
#define WEFT_CORE_QUEUE_QUEUES_H

#include "core/queue/state.h"

/* `device->queues` arrives zeroed. */
void wf_queues_init(weft_device *device);
/* Opens the default queue and starts the flush timer. */
weft_status wf_queues_start(weft_device *device);
/* The two stages of closing a device. The first waits for all work. */
void wf_queues_finish(weft_device *device);
void wf_queues_destroy(weft_device *device);

/* Ends the queue's recording, if it has one, and keeps nothing of it. */
void wf_recording_discard(weft_queue *queue);

#endif
