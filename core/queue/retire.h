/* Backend objects that were released while the device may still be using them. */
#ifndef WEFT_CORE_RETIRE_H
#define WEFT_CORE_RETIRE_H

#include <weft/weft.h>

#include <pthread.h>
#include <stdatomic.h>

/* The first member of such an object, so that a release allocates nothing. */
typedef struct wf_retiree {
    struct wf_retiree *next;
    void (*destroy)(weft_device *device, struct wf_retiree *retiree);
    uint64_t serials[WEFT_MAX_QUEUES]; /* of the last command that may use it */
} wf_retiree;

typedef struct wf_retired {
    pthread_mutex_t lock;
    _Atomic(wf_retiree *) first;
    wf_retiree *last;
} wf_retired;

/* Calls `destroy` once all work so far has finished. Objects go in the order of these calls. */
void wf_retire(weft_device *device, wf_retiree *retiree,
               void (*destroy)(weft_device *, wf_retiree *));
/* Destroys what is due. */
void wf_retired_collect(weft_device *device);
/* Destroys everything, for a device whose queues are gone. */
void wf_retired_destroy(weft_device *device);

#endif
