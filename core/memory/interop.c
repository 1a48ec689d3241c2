/* Gives out the native handles of buffers, wraps the user's, and orders the user's work on both. */
#include "core/memory/interop.h"

#include "core/memory/buffer.h"
#include "core/queue/deferred.h"
#include "core/queue/queue.h"

#include <stdlib.h>
#include <string.h>

/* Orders the views one at a time, since there may be any number of them. */
static weft_status order_native_work(weft_queue *queue, const weft_view *views, size_t count) {
    size_t i = 0;
    do {
        wf_use uses[2];
        wf_queue_item item = {.uses = uses, .native = i + 1 >= count};
        if (i < count) {
            item.use_count = wf_view_uses(views[i], true, uses);
        }
        WF_TRY(wf_queue_run(queue, &item));
    } while (++i < count);
    return WEFT_OK;
}

weft_status weft_native_barrier(weft_queue *queue, const weft_view *views, size_t count) {
    WF_REQUIRE(queue);
    WF_TRY(wf_device_check_interop(queue->device));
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

weft_status weft_buffer_native(weft_view view, weft_native_buffer *native) {
    WF_REQUIRE(view.buffer);
    WF_REQUIRE(native);
    const weft_device *device = view.buffer->device;
    WF_TRY(wf_device_check_interop(device));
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
    wf_deferred_object deferred;
    weft_buffer buffer;
    wf_memory memory;
    weft_native_buffer native;
} wrapper;

static void destroy_wrapper(weft_device *device, wf_deferred_object *deferred) {
    wrapper *self = (wrapper *)deferred;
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
    wf_defer_destroy(buffer->device, &self->deferred, 0, destroy_wrapper);
}

static weft_status wrap_memory(weft_device *device, const weft_native_buffer *native,
                               wrapper *self) {
    if (native->size == 0) { /* It is never bound, and may have no memory. */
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
    WF_TRY(wf_device_check_interop(device));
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
        destroy_wrapper(device, &self->deferred);
        return status;
    }
    self->native = *native;
    wf_device_retain(device);
    *buffer = &self->buffer;
    return WEFT_OK;
}
