/* A device's thread that submits batches which no further call has pushed out. It sleeps unless a
 * batch was held in the last few milliseconds. */
#ifndef WEFT_CORE_PUMP_H
#define WEFT_CORE_PUMP_H

#include <weft/weft.h>

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>

typedef struct wf_pump {
    pthread_t thread;
    bool started;
    sem_t alarm;
    _Atomic bool asleep;
    _Atomic bool wanted; /* a batch has been held since it last looked */
    _Atomic bool stopping;
} wf_pump;

weft_status wf_pump_start(weft_device *device);
/* Call after setting a queue's `held_since`. */
void wf_pump_wake(wf_pump *pump);
void wf_pump_stop(wf_pump *pump);

#endif
