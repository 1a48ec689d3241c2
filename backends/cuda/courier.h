/* Launches graphs on a thread of its own, in order, while the caller patches the next ones.
 * Calls come from one thread at a time, which has entered the device. Results are the driver's. */
#ifndef WEFT_BACKENDS_CUDA_COURIER_H
#define WEFT_BACKENDS_CUDA_COURIER_H

#include "backends/cuhip/cuhip.h"

#include <semaphore.h>

#define WF_CUDA_COURIER_LOAD 4

/* Zero is a courier with nothing to launch and no thread. */
typedef struct wf_cuda_courier {
    const wf_cuhip_queue *queue; /* set once the thread runs */
    pthread_t thread;
    sem_t alarm;
    pthread_mutex_t launching;
    void *execs[WF_CUDA_COURIER_LOAD];
    atomic_uint posted, launched;
    atomic_int failure;
    atomic_bool stopping;
} wf_cuda_courier;

/* Takes over a launch, and returns once the one posted WF_CUDA_COURIER_LOAD - 1 before it is on the
 * stream. So that many graphs, and one more to patch, can take turns. */
int wf_cuda_courier_post(wf_cuda_courier *courier, const wf_cuhip_queue *queue, void *exec);
/* Returns once all are on the stream. It must precede any other use of the stream. */
int wf_cuda_courier_drain(wf_cuda_courier *courier);
void wf_cuda_courier_stop(wf_cuda_courier *courier);

#endif
