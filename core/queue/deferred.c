#include "core/queue/deferred.h"

#include "base/util.h"
#include "core/queue/event.h"

#include <string.h>

enum {
    MAX_PENDING_WEIGHT = 256 * WF_OBJECT_WEIGHT,
    /* However large objects are, a few may be pending, so that the host and the device overlap. */
    MAX_WEIGHT = MAX_PENDING_WEIGHT / 4,
};

/* Asks every queue, even after one has said no, so that each has an event for later polls to find.
 * After a failure the object stays until the device closes. */
static bool is_unused(weft_device *device, const wf_deferred_object *object) {
    bool unused = true;
    for (unsigned i = 0; i < WEFT_MAX_QUEUES; i++) {
        unused &= wf_serial_wait(&device->queues->at[i], object->serials[i], 0) == WEFT_OK;
    }
    return unused;
}

void wf_defer_destroy(weft_device *device, wf_deferred_object *object, uint64_t weight,
                      void (*destroy)(weft_device *, wf_deferred_object *)) {
    wf_queues *queues = device->queues;
    *object = (wf_deferred_object){.destroy = destroy, .weight = wf_min(weight, MAX_WEIGHT)};
    for (unsigned i = 0; i < WEFT_MAX_QUEUES; i++) {
        pthread_mutex_lock(&queues->at[i].lock);
        object->serials[i] = queues->at[i].position.serial;
        pthread_mutex_unlock(&queues->at[i].lock);
    }
    pthread_mutex_lock(&queues->deferred.lock);
    if (queues->deferred.first) {
        queues->deferred.last->next = object;
    } else {
        queues->deferred.first = object;
    }
    queues->deferred.last = object;
    queues->deferred.weight += object->weight;
    pthread_mutex_unlock(&queues->deferred.lock);
    wf_deferred_collect(device);
}

static void destroy_first(weft_device *device) {
    wf_queues *queues = device->queues;
    wf_deferred_object *object = queues->deferred.first;
    queues->deferred.first = object->next;
    queues->deferred.weight -= object->weight;
    object->destroy(device, object);
}

void wf_deferred_collect(weft_device *device) {
    wf_queues *queues = device->queues;
    if (!queues->deferred.first) {
        return;
    }
    pthread_mutex_lock(&queues->deferred.lock);
    while (queues->deferred.first && is_unused(device, queues->deferred.first)) {
        destroy_first(device);
    }
    pthread_mutex_unlock(&queues->deferred.lock);
}

weft_status wf_deferred_make_room(weft_device *device) {
    wf_queues *queues = device->queues;
    while (queues->deferred.weight > MAX_PENDING_WEIGHT) {
        uint64_t serials[WEFT_MAX_QUEUES] = {0};
        pthread_mutex_lock(&queues->deferred.lock);
        const wf_deferred_object *oldest = queues->deferred.first;
        if (oldest) {
            memcpy(serials, oldest->serials, sizeof serials);
        }
        pthread_mutex_unlock(&queues->deferred.lock);
        for (unsigned i = 0; i < WEFT_MAX_QUEUES; i++) {
            WF_TRY(wf_serial_wait(&queues->at[i], serials[i], WEFT_FOREVER));
        }
        wf_deferred_collect(device);
    }
    return WEFT_OK;
}

void wf_deferred_destroy_all(weft_device *device) {
    while (device->queues->deferred.first) {
        destroy_first(device);
    }
}
