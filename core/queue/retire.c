#include "core/queue/retire.h"

#include "core/device/device.h"

/* Asks every queue, so that each has a mark for later polls to find. A failure counts as "not yet":
 * at worst the object stays until the device closes. */
static bool is_due(weft_device *device, const wf_retiree *retiree) {
    bool due = true;
    for (unsigned i = 0; i < WEFT_MAX_QUEUES; i++) {
        due &= wf_serial_wait(&device->queues[i], retiree->serials[i], 0) == WEFT_OK;
    }
    return due;
}

void wf_retire(weft_device *device, wf_retiree *retiree,
               void (*destroy)(weft_device *, wf_retiree *)) {
    *retiree = (wf_retiree){.destroy = destroy};
    for (unsigned i = 0; i < WEFT_MAX_QUEUES; i++) {
        weft_queue *queue = &device->queues[i];
        pthread_mutex_lock(&queue->lock);
        retiree->serials[i] = queue->position.serial;
        pthread_mutex_unlock(&queue->lock);
    }
    wf_retired *retired = &device->retired;
    pthread_mutex_lock(&retired->lock);
    if (retired->first) {
        retired->last->next = retiree;
    } else {
        retired->first = retiree;
    }
    retired->last = retiree;
    pthread_mutex_unlock(&retired->lock);
    wf_retired_collect(device);
}

static void destroy_first(weft_device *device) {
    wf_retiree *retiree = device->retired.first;
    device->retired.first = retiree->next;
    retiree->destroy(device, retiree);
}

void wf_retired_collect(weft_device *device) {
    wf_retired *retired = &device->retired;
    if (!retired->first) {
        return;
    }
    pthread_mutex_lock(&retired->lock);
    while (retired->first && is_due(device, retired->first)) {
        destroy_first(device);
    }
    pthread_mutex_unlock(&retired->lock);
}

void wf_retired_destroy(weft_device *device) {
    while (device->retired.first) {
        destroy_first(device);
    }
    pthread_mutex_destroy(&device->retired.lock);
}
