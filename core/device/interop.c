/* Native handles, given out and taken in. */
#include "base/util.h"
#include "core/device/device.h"
#include "core/device/registry.h"
#include "core/memory/buffer.h"

#include <stdlib.h>
#include <string.h>

static weft_status require_interop(const wf_backend *backend) {
    return backend->interop ? WEFT_OK
                            : wf_fail(WEFT_ERROR_UNSUPPORTED,
                                      "the %s backend has no native handles", backend->name);
}

static weft_status check_device(const weft_device *device) {
    WF_TRY(require_interop(device->backend));
    return wf_device_check(device);
}

weft_status weft_device_native(weft_device *device, weft_native_device *native) {
    WF_REQUIRE(device);
    WF_REQUIRE(native);
    WF_TRY(check_device(device));
    *native = (weft_native_device){0};
    device->backend->interop->device_native(device->handle, native);
    return WEFT_OK;
}

weft_status weft_device_wrap(const char *backend, const weft_native_device *native,
                             weft_device **device) {
    WF_REQUIRE(device);
    *device = NULL;
    WF_REQUIRE(backend);
    WF_REQUIRE(native);
    WF_CHECK_RESERVED(native);
    WF_TRY(wf_load_outside_backends());
    const wf_backend *found = wf_find_backend(backend, strlen(backend));
    if (!found) {
        return wf_fail(WEFT_ERROR_INVALID, "there is no backend \"%s\"", backend);
    }
    WF_TRY(require_interop(found));
    weft_device_info info = {.backend = found->name, .name = "the given device"};
    return wf_device_create(&info, native, device);
}

/* ---- Queues ---- */

weft_status weft_queue_native(weft_queue *queue, void **handle) {
    WF_REQUIRE(queue);
    WF_REQUIRE(handle);
    WF_TRY(check_device(queue->device));
    pthread_mutex_lock(&queue->lock);
    weft_status status = queue->device->backend->interop->queue_native(queue->handle, handle);
    pthread_mutex_unlock(&queue->lock);
    return wf_device_note(queue->device, status);
}

weft_status weft_queue_wrap(weft_device *device, void *handle, weft_queue **queue) {
    WF_REQUIRE(queue);
    *queue = NULL;
    WF_REQUIRE(device);
    WF_REQUIRE(handle);
    WF_TRY(check_device(device));
    weft_queue *made = NULL;
    WF_TRY(weft_queue_create(device, &made));
    weft_status status = wf_queue_attach(made, handle);
    if (status != WEFT_OK) {
        weft_queue_release(made);
        return status;
    }
    *queue = made;
    return WEFT_OK;
}

/* One view at a time, since there may be any number. */
static weft_status order_native_work(weft_queue *queue, const weft_view *views, size_t count) {
    size_t i = 0;
    do {
        wf_use uses[2];
        wf_work work = {.uses = uses, .native = i + 1 >= count};
        if (i < count) {
            weft_view view = views[i];
            uses[0] = (wf_use){&view.buffer->usage, view.offset, view.offset + view.size, true};
            uses[1] = wf_addressed_use(view, true);
            work.use_count = view.buffer->addressed ? 2 : 1;
        }
        WF_TRY(wf_queue_run(queue, &work));
    } while (++i < count);
    return WEFT_OK;
}

weft_status weft_native_barrier(weft_queue *queue, const weft_view *views, size_t count) {
    WF_REQUIRE(queue);
    WF_TRY(check_device(queue->device));
    WF_TRY(wf_refuse_recording(queue, "native work"));
    for (size_t i = 0; i < count; i++) {
        WF_REQUIRE(views);
        WF_TRY(wf_view_check(queue->device, views[i], "a view for native work"));
    }
    /* A fence that another thread takes meanwhile must come after the user's work too. */
    if (count > 1) {
        WF_TRY(order_native_work(queue, NULL, 0));
    }
    return order_native_work(queue, views, count);
}

/* ---- Buffers ---- */

weft_status weft_buffer_native(weft_view view, weft_native_buffer *native) {
    WF_REQUIRE(view.buffer);
    WF_REQUIRE(native);
    const weft_device *device = view.buffer->device;
    WF_TRY(check_device(device));
    WF_TRY(wf_view_check(device, view, "the view"));
    if (view.buffer->kind == WEFT_MEMORY_HOST) {
        WF_TRY(wf_device_require(device, WEFT_FEATURE_HOST_BINDINGS, "a host buffer's handle"));
    }
    wf_range range = wf_view_range(view);
    void *(*handle_of)(const wf_memory *) = device->backend->interop->memory_native;
    *native = (weft_native_buffer){
        .handle = handle_of ? handle_of(range.memory) : NULL,
        .offset = handle_of ? range.offset : 0,
        .size = range.size,
        .address = range.memory->address ? range.memory->address + range.offset : 0,
    };
    return WEFT_OK;
}

/* A buffer outside the pool. */
typedef struct wrapper {
    wf_retiree retiree;
    weft_buffer buffer;
    wf_memory memory;
    weft_native_buffer native;
} wrapper;

static void destroy_wrapper(weft_device *device, wf_retiree *retiree) {
    wrapper *self = (wrapper *)retiree;
    if (self->native.size && device->backend->interop->memory_unwrap) {
        device->backend->interop->memory_unwrap(&self->memory);
    }
    if (self->native.release) {
        self->native.release(self->native.owner);
    }
    free(self);
}

void wf_buffer_unwrap(weft_buffer *buffer) {
    wrapper *self = (wrapper *)((char *)buffer - offsetof(wrapper, buffer));
    wf_retire(buffer->device, &self->retiree, destroy_wrapper);
}

static weft_status wrap_memory(weft_device *device, const weft_native_buffer *native,
                               wrapper *self) {
    if (native->size == 0) { /* nothing is ever bound, and there may be no memory */
        return WEFT_OK;
    }
    if (native->size > device->info.memory_size * 1024 || native->offset > INT64_MAX) {
        return wf_fail(WEFT_ERROR_INVALID, "the native buffer's size or offset is absurd");
    }
    uint64_t *offset = &self->buffer.offset;
    WF_TRY(device->backend->interop->memory_wrap(device->handle, native, &self->memory.allocation,
                                                 offset));
    self->memory.address = native->address ? native->address - *offset : 0;
    self->native.size = native->size;
    return WEFT_OK;
}

weft_status weft_buffer_wrap(weft_queue *queue, const weft_native_buffer *native,
                             weft_buffer **buffer) {
    WF_REQUIRE(buffer);
    *buffer = NULL;
    WF_REQUIRE(queue);
    WF_REQUIRE(native);
    WF_CHECK_RESERVED(native);
    weft_device *device = queue->device;
    WF_TRY(check_device(device));
    wrapper *self = calloc(1, sizeof *self);
    if (!self) {
        return wf_out_of_memory();
    }
    self->buffer = (weft_buffer){
        .device = device, .memory = &self->memory, .size = native->size, .references = 1};
    wf_usage_init(&self->buffer.usage, queue->position.queue);
    weft_view whole = weft_whole(&self->buffer);
    weft_status status = wrap_memory(device, native, self);
    if (status == WEFT_OK) {
        status = order_native_work(queue, &whole, 1);
    }
    if (status != WEFT_OK) {
        destroy_wrapper(device, &self->retiree);
        return status;
    }
    self->native = *native;
    wf_device_retain(device);
    *buffer = &self->buffer;
    return WEFT_OK;
}
