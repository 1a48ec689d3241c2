/* The state of a device's queues, which the files of this folder share. */
#ifndef WEFT_CORE_QUEUE_STATE_H
#define WEFT_CORE_QUEUE_STATE_H

#include "base/worker.h"
#include "core/device/device.h"
#include "core/queue/call.h"
#include "core/queue/hazard.h"

#define WF_RECENT_EVENTS 8

/* Something for a queue to run. With no command and no graph, it only orders its uses. */
typedef struct wf_queue_item {
    wf_command *command;
    const wf_call *call; /* The call that the command comes from. */
    wf_graph *graph;
    const wf_use *uses;
    size_t use_count;
    bool native; /* It stands for work that the user puts on the driver's queue directly. */
    bool ignores_mirrors; /* It leaves the buffers' contents as the user knows them. */
} wf_queue_item;

/* A second copy of a buffer's contents, which is updated only when it is needed: the host's copy of
 * a shared buffer, or the texture of an image. Updates happen under `wf_queues.mirror_lock`. */
typedef struct wf_mirror {
    _Atomic bool behind; /* The buffer has been written since the two were equal. */
    _Atomic bool ahead;  /* The mirror may have been, so a command needs `write_back` first. */
    weft_status (*write_back)(struct wf_mirror *mirror, weft_queue *queue);
    void (*destroy)(struct wf_mirror *mirror);
} wf_mirror;

/* Takes the calls that are made on a queue while it records a graph, or during a dry run. */
typedef struct wf_recording {
    weft_status (*add)(struct wf_recording *recording, const wf_call *call);
    void (*discard)(struct wf_recording *recording);
    /* Both may be null. The first gives a scratch buffer that no user holds any more, with a new
     * reference, or null. The second makes a new one available to later requests. */
    weft_buffer *(*find_scratch)(struct wf_recording *recording, uint64_t size);
    void (*add_scratch)(struct wf_recording *recording, weft_buffer *buffer);
    unsigned call_depth; /* How many weft_call_begin() are open. */
    size_t call_length;  /* The commands of the latest call. */
} wf_recording;

/* Watches a device's commands, for WEFT_TRACE. */
typedef struct wf_tracer {
    /* Takes the place of the backend's `enqueue`. The queue is locked. */
    weft_status (*enqueue)(weft_queue *queue, const wf_queue_item *item);
    void (*progressed)(weft_queue *queue); /* The queue's `completed` may have grown. */
    void (*released)(const weft_queue *queue);
} wf_tracer;

/* Work for the host, to be done by the first wait that finds the command `serial` finished. */
typedef struct wf_completion {
    struct wf_completion *next;
    uint64_t serial;
    void (*finish)(struct wf_completion *completion, bool cancelled);
} wf_completion;

/* One of a device's slots for queues. A released queue leaves its state to the next one. */
struct weft_queue {
    _Alignas(64) pthread_mutex_t lock;
    weft_device *device;
    _Atomic bool taken;
    bool attached;               /* Commands go to a native queue of the user's. */
    _Atomic uint64_t completed;  /* A serial that is known to have finished. */
    _Atomic uint64_t held_since; /* When the held batch was begun or extended, or 0 for none. */
    _Atomic(weft_event *) spare_event;
    wf_recording *recording; /* It belongs to the thread that began it. */
    struct {
        pthread_mutex_t lock;
        _Atomic(wf_completion *) first; /* The list is in the order of the serials. */
        wf_completion *last;
    } completions;

    /* `lock` guards the rest. */
    wf_queue *handle;
    char *label;
    wf_position position;
    uint32_t held_count;
    uint32_t previous_count; /* The size of the previous batch. */
    uint32_t extensions;     /* How often the held batch was given more time. */
    uint64_t submitted_at;
    uint64_t follows[WEFT_MAX_QUEUES];    /* For each other queue, the serial last waited for. */
    weft_event *events[WF_RECENT_EVENTS]; /* A ring of the latest events. */
    uint64_t event_count;
    weft_event *throttle; /* The end of the previous window of commands. */
};

typedef struct wf_queues {
    weft_queue at[WEFT_MAX_QUEUES]; /* The first is the default queue. */
    wf_worker flush_timer;
    pthread_mutex_t mirror_lock; /* It is taken before any queue's lock. */
    wf_tracer *tracer;           /* Null unless WEFT_TRACE is set. */
    struct {
        pthread_mutex_t lock;
        _Atomic(struct wf_deferred_object *) first;
        struct wf_deferred_object *last;
        _Atomic uint64_t weight;
    } deferred;
} wf_queues;

#endif
