/* WEFT_TRACE: a timeline of commands with device times, in the Trace Event format. */
#ifndef WEFT_CORE_TRACE_H
#define WEFT_CORE_TRACE_H

#include "core/queue/queue.h"

typedef struct wf_trace wf_trace;

/* Gives the device a trace, if the variable asks for one. */
weft_status wf_trace_open(weft_device *device);
void wf_trace_close(weft_device *device);

/* With the queue locked: enqueues the work's command between two timestamps. */
weft_status wf_trace_enqueue(weft_queue *queue, const wf_work *work);
/* Writes out the queue's commands that are known to have finished. */
void wf_trace_collect(weft_queue *queue);
/* The queue is released: the next one in its place is another thread of the timeline. */
void wf_trace_end_track(const weft_queue *queue);

#endif
