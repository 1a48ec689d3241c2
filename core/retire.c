#include "core/retire.h"

#include "core/device.h"

static weft_event *mark_if_busy(weft_queue *queue) {
    weft_event *mark = NULL;
    pthread_mutex_lock(&queue->lock);
    bool busy = queue->position.serial > queue->completed;
    pthread_mutex_unlock(&queue->lock);
    if (busy && wf_mark(queue, &mark) != WEFT_OK) {
        /* Nothing can tell any more when the queue's work ends. */
        wf_device_note(queue->device, WEFT_ERROR_DEVICE_LOST);
    }
    return mark;
}

void wf_retire(weft_device *device, wf_retiree *retiree,
               void (*destroy)(weft_device *, wf_retiree *)) {
    *retiree = (wf_retiree){.destroy = destroy};
    for (unsigned i = 0; i < WEFT_MAX_QUEUES; i++) {
        retiree->marks[i] = mark_if_busy(&device->queues[i]);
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
    wf_retired_collect(device, false);
}

static bool is_due(wf_retiree *retiree, uint64_t timeout_ns) {
    for (unsigned i = 0; i < WEFT_MAX_QUEUES; i++) {
        if (retiree->marks[i] && wf_mark_wait(retiree->marks[i], timeout_ns) == WEFT_TIMEOUT) {
            return false;
        }
        wf_mark_release(retiree->marks[i]);
        retiree->marks[i] = NULL;
    }
    return true;
}

void wf_retired_collect(weft_device *device, bool wait) {
    wf_retired *retired = &device->retired;
    if (!retired->first) {
        return;
    }
    pthread_mutex_lock(&retired->lock);
    wf_retiree *retiree = NULL;
    while ((retiree = retired->first) && is_due(retiree, wait ? WEFT_FOREVER : 0)) {
        retired->first = retiree->next;
        retiree->destroy(device, retiree);
    }
    pthread_mutex_unlock(&retired->lock);
}
