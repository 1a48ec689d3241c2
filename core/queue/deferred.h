/* Deferred destruction of backend objects that are released while commands may still use them. */
#ifndef WEFT_CORE_QUEUE_DEFERRED_H
#define WEFT_CORE_QUEUE_DEFERRED_H

#include "core/queue/state.h"

/* The first member of such an object, so that a release allocates nothing. */
typedef struct wf_deferred_object {
    struct wf_deferred_object *next;
    void (*destroy)(weft_device *device, struct wf_deferred_object *object);
    uint64_t weight;
    uint64_t serials[WEFT_MAX_QUEUES]; /* For each queue, the last command that may use it. */
} wf_deferred_object;

/* A weight is the memory that an object holds, counted in recorded commands. This is the weight of
 * a kernel or an empty native graph, for each of which drivers keep tens of kilobytes. */
#define WF_OBJECT_WEIGHT 64

/* Calls `destroy` once all work so far has finished. Objects go in the order of these calls. */
void wf_defer_destroy(weft_device *device, wf_deferred_object *object, uint64_t weight,
                      void (*destroy)(weft_device *, wf_deferred_object *));
/* Destroys the objects whose work has finished. */
void wf_deferred_collect(weft_device *device);
/* Comes before creating an object that has a weight. Waits for the device while too many released
 * objects are pending, so that a loop which creates, uses and releases them has bounded memory. */
weft_status wf_deferred_make_room(weft_device *device);
/* Destroys all objects, for a device whose queues are gone. */
void wf_deferred_destroy_all(weft_device *device);

#endif
