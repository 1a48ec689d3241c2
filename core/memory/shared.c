#include "core/memory/shared.h"

#include "base/util.h"
#include "core/memory/command.h"
#include "core/memory/pool.h"
#include "core/queue/deferred.h"
#include "core/queue/queue.h"

#include <stdlib.h>

enum { ALLOCATION_GRANULE = 256 };

/* ---- The driver's managed memory ---- */

typedef struct managed {
    wf_deferred_object deferred;
    weft_buffer buffer;
    wf_memory memory;
    uint64_t size;
} managed;

/* A driver hands out more managed memory than the card has, and may then thrash or hang. It counts
 * a page as used only once a kernel has touched it, so all managed memory together must fit in half
 * of what is free. */
weft_buffer *wf_managed_take(weft_queue *queue, uint64_t size) {
    weft_device *device = queue->device;
    const wf_backend *backend = device->backend;
    uint64_t available = 0;
    if (!backend->managed_allocate ||
        backend->memory_available(device->handle, &available) != WEFT_OK) {
        return NULL;
    }
    wf_deferred_collect(device);
    managed *self = calloc(1, sizeof *self);
    if (!self) {
        return NULL;
    }
    self->size = wf_round_up(wf_max(size, 1), ALLOCATION_GRANULE);
    if (atomic_fetch_add(&device->pool->managed_size, self->size) + self->size > available / 2 ||
        backend->managed_allocate(device->handle, self->size, &self->memory) != WEFT_OK) {
        device->pool->managed_size -= self->size;
        free(self);
        return NULL;
    }
    self->buffer = (weft_buffer){.device = device,
                                 .memory = &self->memory,
                                 .size = size,
                                 .kind = WEFT_MEMORY_SHARED,
                                 .references = 1};
    wf_usage_init(&self->buffer.usage, queue->position.queue);
    return &self->buffer;
}

static void destroy_managed(weft_device *device, wf_deferred_object *deferred) {
    managed *self = (managed *)deferred;
    device->backend->managed_free(device->handle, &self->memory);
    device->pool->managed_size -= self->size;
    free(self);
}

void wf_managed_give(weft_buffer *buffer) {
    managed *self = (managed *)((char *)buffer - offsetof(managed, buffer));
    wf_defer_destroy(buffer->device, &self->deferred, 0, destroy_managed);
}

/* ---- A copy on the host ---- */

typedef struct wf_host_copy {
    wf_mirror mirror;
    weft_buffer *buffer;
    weft_buffer *block;
    struct wf_host_copy *next_addressed;
} wf_host_copy;

/* The mirrors are locked. */
static weft_status copy(weft_queue *queue, weft_buffer *to, weft_buffer *from) {
    weft_view views[] = {weft_whole(to), weft_whole(from)};
    wf_call call = wf_copy_call(views);
    wf_use uses[WF_MAX_TRANSFER_USES];
    wf_command command = wf_transfer_command(&call);
    const wf_queue_item item = {.command = &command,
                                .call = &call,
                                .uses = uses,
                                .use_count = wf_transfer_uses(&call, uses),
                                .ignores_mirrors = true};
    return to->size ? wf_queue_run(queue, &item) : WEFT_OK;
}

static weft_status upload(wf_mirror *mirror, weft_queue *queue) {
    wf_host_copy *self = (wf_host_copy *)mirror;
    WF_TRY(copy(queue, self->buffer, self->block));
    mirror->ahead = false;
    return WEFT_OK;
}

static weft_status upload_addressed(wf_mirror *mirror, weft_queue *queue) {
    for (wf_host_copy *each = queue->device->pool->shared.addressed; each;
         each = each->next_addressed) {
        WF_TRY(each->mirror.ahead ? upload(&each->mirror, queue) : WEFT_OK);
    }
    mirror->ahead = false;
    return WEFT_OK;
}

static void destroy_copy(wf_mirror *mirror) {
    wf_host_copy *self = (wf_host_copy *)mirror;
    weft_device *device = self->buffer->device;
    pthread_mutex_lock(&device->queues->mirror_lock);
    for (wf_host_copy **link = &device->pool->shared.addressed; *link;
         link = &(*link)->next_addressed) {
        if (*link == self) {
            *link = self->next_addressed;
            break;
        }
    }
    pthread_mutex_unlock(&device->queues->mirror_lock);
    wf_pool_give(self->block);
    free(self);
}

weft_status wf_shared_attach(weft_queue *queue, weft_buffer *buffer, bool defined) {
    weft_buffer *block = NULL;
    WF_TRY(wf_pool_take(queue, WEFT_MEMORY_HOST, buffer->size, &block));
    wf_host_copy *self = malloc(sizeof *self);
    if (!self) {
        wf_pool_give(block);
        return wf_out_of_memory();
    }
    *self = (wf_host_copy){
        .mirror = {.behind = defined, .write_back = upload, .destroy = destroy_copy},
        .buffer = buffer,
        .block = block,
    };
    buffer->usage.mirror = &self->mirror;
    return WEFT_OK;
}

bool wf_shared_is_attached(const weft_buffer *buffer) {
    return buffer->usage.mirror && buffer->usage.mirror->write_back == upload;
}

weft_status wf_shared_map(weft_buffer *buffer, void **data) {
    wf_host_copy *self = (wf_host_copy *)buffer->usage.mirror;
    wf_mirror *mirror = &self->mirror;
    weft_device *device = buffer->device;
    WF_TRY(wf_buffer_wait(buffer));
    weft_status status = WEFT_OK;
    pthread_mutex_lock(&device->queues->mirror_lock);
    if (!mirror->ahead && (mirror->behind || buffer->addressed)) {
        status = copy(weft_device_queue(device), self->block, buffer);
    }
    if (status == WEFT_OK) {
        mirror->behind = false;
        mirror->ahead = true;
        if (buffer->addressed) {
            device->pool->shared.mirror.ahead = true;
        }
    }
    pthread_mutex_unlock(&device->queues->mirror_lock);
    WF_TRY(status);
    WF_TRY(wf_buffer_wait(self->block));
    *data = wf_block_bytes(self->block);
    return WEFT_OK;
}

void wf_shared_address_taken(weft_buffer *buffer) {
    wf_host_copy *self = (wf_host_copy *)buffer->usage.mirror;
    wf_pool *pool = buffer->device->pool;
    pthread_mutex_lock(&buffer->device->queues->mirror_lock);
    self->next_addressed = pool->shared.addressed;
    pool->shared.addressed = self;
    pool->shared.mirror.ahead = true;
    pthread_mutex_unlock(&buffer->device->queues->mirror_lock);
}

void wf_shared_init(weft_device *device) {
    wf_pool *pool = device->pool;
    wf_usage_init(&pool->shared.usage, 0);
    pool->shared.usage.mirror = &pool->shared.mirror;
    pool->shared.mirror.write_back = upload_addressed;
}
