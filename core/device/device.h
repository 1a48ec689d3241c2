/* An open device: what it is, who refers to it, and whether it is still usable. */
#ifndef WEFT_CORE_DEVICE_DEVICE_H
#define WEFT_CORE_DEVICE_DEVICE_H

#include "backends/backend.h"
#include "core/device/process.h"

#include <pthread.h>

struct weft_device {
    const wf_backend *backend;
    wf_device *handle;
    weft_device_info info;
    wf_traits traits;
    _Atomic(const char *) loss; /* Why the device is lost, or null. */
    _Atomic bool losing;
    char loss_text[512];

    /* The parts that the other folders of the core define. core/open.c creates them. */
    struct wf_queues *queues;
    struct wf_pool *pool;

    struct {
        pthread_mutex_t lock;
        weft_log_callback *callback;
        void *context;
    } log;
    _Atomic size_t
        references;         /* One for each handle, and one for each object that the user holds. */
    _Atomic size_t handles; /* The user's handles to the device itself and to created queues. */
    _Atomic(struct wf_attached *) attached;
    void (*destroy)(weft_device *device); /* Called when the last reference is dropped. */
};

void wf_device_retain(weft_device *device);
void wf_device_drop(weft_device *device);
/* Drops a handle and its reference. Dropping the last handle destroys the attachments. */
void wf_device_drop_handle(weft_device *device);

/* Fails if the device is lost, or if this process can no longer use its drivers. */
static inline weft_status wf_device_check(const weft_device *device) {
    WF_TRY(wf_drivers_check(WEFT_ERROR_DEVICE_LOST));
    const char *loss = atomic_load_explicit(&device->loss, memory_order_acquire);
    return loss ? wf_fail(WEFT_ERROR_DEVICE_LOST, "%s is lost: %s", device->info.name, loss)
                : WEFT_OK;
}

/* Marks the device as lost, with this thread's last error as the reason unless it has one. */
void wf_device_lose(weft_device *device);

/* Returns a backend's status, after recording a loss of the device if the status reports one. */
static inline weft_status wf_device_note(weft_device *device, weft_status status) {
    if (status == WEFT_ERROR_DEVICE_LOST) {
        wf_device_lose(device);
    }
    return status;
}

/* Fails with a message that names each missing feature. `user` says what needs them. */
weft_status wf_device_require(const weft_device *device, weft_features features, const char *user);

/* Fails unless the backend has the calls behind <weft/interop.h>. */
weft_status wf_require_interop(const wf_backend *backend);
/* Combines wf_require_interop() and wf_device_check(). */
weft_status wf_device_check_interop(const weft_device *device);

#endif
