/* Asynchronous reads: staged by the device now, and handed over when a wait finds them finished. */
#ifndef WEFT_CORE_READBACK_H
#define WEFT_CORE_READBACK_H

#include <weft/weft.h>

#include <pthread.h>
#include <stdatomic.h>

typedef struct wf_readback wf_readback;

typedef struct wf_readbacks {
    pthread_mutex_t lock;
    _Atomic(wf_readback *) first;
    wf_readback *last;
} wf_readbacks;

weft_status wf_readback_start(weft_queue *queue, weft_view from, void *data);
void wf_readbacks_deliver(weft_queue *queue);
/* Forgets them all, and writes nothing. */
void wf_readbacks_discard(weft_queue *queue);

#endif
