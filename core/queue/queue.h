/* Puts commands on a backend's queue, in the right order and at the right time. */
#ifndef WEFT_CORE_QUEUE_H
#define WEFT_CORE_QUEUE_H

#include "core/memory/readback.h"
#include "core/queue/event.h"

#include <pthread.h>

#define WF_RECENT_MARKS 8

/* A slot of its device. A released queue keeps its state for the next to be created. */
struct weft_queue {
    _Alignas(64) pthread_mutex_t lock;
    weft_device *device;
    _Atomic bool taken;
    bool attached;               /* to a native queue of the user's */
    _Atomic uint64_t completed;  /* a serial known to have finished */
    _Atomic uint64_t held_since; /* when the held batch was begun or renewed; 0 for none */
    _Atomic(weft_event *) spare_mark;
    weft_graph *recording; /* belongs to the thread that began it */
    wf_readbacks readbacks;

    /* Under `lock`. */
    wf_queue *handle;
    char *label;
    wf_position position;
    uint32_t held_count;
    uint32_t previous_count; /* of the batch before */
    uint32_t renewals;       /* of `held_since`, for the batch that is held */
    uint64_t submitted_at;
    uint64_t follows[WEFT_MAX_QUEUES];  /* the serial of each other queue already waited for */
    weft_event *marks[WF_RECENT_MARKS]; /* a ring */
    uint64_t mark_count;
    weft_event *throttle; /* the end of the previous window of commands */
};

/* What a queue can run: a command, a native graph, or with neither, nothing but the ordering. */
typedef struct wf_work {
    wf_command *command;
    const struct wf_step *step; /* that the command comes from */
    wf_graph *graph;
    const wf_use *uses;
    size_t use_count;
    bool native; /* stands for what the user has put, or will put, on the native queue */
} wf_work;

void wf_queue_init(weft_queue *queue, weft_device *device, unsigned index);
/* Makes a free slot usable. */
weft_status wf_queue_open(weft_queue *queue);
/* Waits, and then sends later commands to a native queue, or for null to its own again. */
weft_status wf_queue_attach(weft_queue *queue, void *native);
/* For a device that is closing, once nothing is running. */
void wf_queue_destroy(weft_queue *queue);

/* Runs `work` after all that it conflicts with, on any queue. Sets the command's `barrier`. */
weft_status wf_queue_run(weft_queue *queue, const wf_work *work);

/* With the queue locked: starts what is held, or notes that something else has. */
weft_status wf_queue_submit(weft_queue *queue);
void wf_queue_submitted(weft_queue *queue);

/* `what` names a thing that graphs cannot hold, such as "a wait". */
weft_status wf_refuse_recording(const weft_queue *queue, const char *what);

#endif
