/* An open device: what it is, what it owns, and whether it is still alive. */
#ifndef WEFT_CORE_DEVICE_H
#define WEFT_CORE_DEVICE_H

#include "core/debug/trace.h"
#include "core/memory/pool.h"
#include "core/queue/pump.h"
#include "core/queue/queue.h"
#include "core/queue/retire.h"

struct weft_device {
    weft_queue queues[WEFT_MAX_QUEUES]; /* the first is the default */
    const wf_backend *backend;
    wf_device *handle;
    weft_device_info info;
    wf_traits traits;
    _Atomic(const char *) loss; /* why the device is lost, or null */
    _Atomic bool losing;
    char loss_text[512];

    /* Stands for every buffer whose address is known, with addresses for offsets. */
    wf_usage addressed;
    _Atomic uint64_t addressed_count;

    weft_buffer *placeholder; /* what a driver binds for an empty view */
    struct {
        pthread_mutex_t lock;
        weft_log_callback *callback;
        void *context;
    } log;
    wf_trace *trace; /* null unless WEFT_TRACE is set */
    wf_pump pump;
    wf_pool pool;
    wf_retired retired;
    _Atomic size_t references; /* the user's, and one for each object that the user holds */
    _Atomic size_t handles;    /* of those, the device itself and its created queues */
    _Atomic(struct wf_attached *) attached;
};

/* Opens the device that `info` lists or, with `native`, wraps one of its backend. */
weft_status wf_device_create(const weft_device_info *info, const weft_native_device *native,
                             weft_device **device);
void wf_device_retain(weft_device *device);
void wf_device_drop(weft_device *device);
/* The same for a handle. The last one takes the attachments with it. */
void wf_device_drop_handle(weft_device *device);

/* Fails if the device is lost. */
static inline weft_status wf_device_check(const weft_device *device) {
    const char *loss = atomic_load_explicit(&device->loss, memory_order_acquire);
    return loss ? wf_fail(WEFT_ERROR_DEVICE_LOST, "%s is lost: %s", device->info.name, loss)
                : WEFT_OK;
}

/* Makes this thread's last error the lasting reason, unless there is one already. */
void wf_device_lose(weft_device *device);

/* Passes a backend's status on, and remembers a loss. */
static inline weft_status wf_device_note(weft_device *device, weft_status status) {
    if (status == WEFT_ERROR_DEVICE_LOST) {
        wf_device_lose(device);
    }
    return status;
}

/* Refuses, naming each missing feature. `user` is what needs them. */
weft_status wf_device_require(const weft_device *device, weft_features features, const char *user);

#endif
