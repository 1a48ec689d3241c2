#include "core/memory/texture.h"

#include "base/util.h"
#include "core/queue/queue.h"

#include <stdlib.h>

enum { BYTES_PER_WEIGHT = 64 << 10 };

static void destroy(weft_device *device, wf_deferred_object *deferred) {
    wf_image_texture *self = (wf_image_texture *)deferred;
    device->backend->texture_destroy(device->handle, self->handle);
    free(self);
}

static void detach(wf_mirror *mirror) {
    wf_image_texture *self =
        (wf_image_texture *)((char *)mirror - offsetof(wf_image_texture, mirror));
    weft_buffer *buffer = self->buffer;
    buffer->texture = NULL;
    wf_defer_destroy(buffer->device, &self->deferred,
                     WF_OBJECT_WEIGHT + buffer->size / BYTES_PER_WEIGHT, destroy);
}

void wf_texture_attach(weft_buffer *buffer, const wf_texture_desc *desc) {
    weft_device *device = buffer->device;
    if (!device->backend->texture_create || buffer->size > device->info.limits.max_binding_size ||
        wf_deferred_make_room(device) != WEFT_OK) {
        return;
    }
    wf_image_texture *self = malloc(sizeof *self);
    if (!self) {
        return;
    }
    *self = (wf_image_texture){
        .mirror = {.behind = true, .destroy = detach}, .buffer = buffer, .desc = *desc};
    if (wf_device_note(device, device->backend->texture_create(device->handle, &self->desc,
                                                               &self->handle)) != WEFT_OK) {
        free(self);
        return;
    }
    buffer->texture = self;
    buffer->usage.mirror = &self->mirror;
}

const wf_texture_desc *wf_view_texture(weft_view view, weft_format format,
                                       const uint32_t extents[3]) {
    if (!view.buffer || !view.buffer->texture || view.offset || view.size != view.buffer->size) {
        return NULL;
    }
    const wf_texture_desc *desc = &view.buffer->texture->desc;
    const wf_texture_level *first = desc->levels;
    bool same = format == desc->format && extents[0] == first->width &&
                extents[1] == first->height && extents[2] == first->depth;
    return same ? desc : NULL;
}

/* The texture has no hazard record of its own. A load counts as a write of the buffer, which orders
 * it after earlier samples and before later ones, on any queue. */
static weft_status load(weft_queue *queue, const wf_image_texture *texture) {
    weft_view whole = {texture->buffer, 0, wf_round_up(texture->buffer->size, sizeof(uint32_t))};
    wf_use uses[2];
    wf_command command = {.type = WF_LOAD_TEXTURE,
                          .load = {texture->handle, &texture->desc, wf_view_range(whole)}};
    const wf_queue_item item = {
        .command = &command,
        .call = &(wf_call){.type = WF_LOAD_TEXTURE, .views = &whole, .view_count = 1},
        .uses = uses,
        .use_count = wf_view_uses(whole, true, uses),
        .ignores_mirrors = true};
    return wf_queue_run(queue, &item);
}

weft_status wf_texture_refresh(weft_queue *queue, weft_buffer *buffer) {
    wf_mirror *mirror = &buffer->texture->mirror;
    weft_status status = WEFT_OK;
    pthread_mutex_lock(&queue->device->queues->mirror_lock);
    /* Writes through an address are not seen. */
    if (atomic_exchange(&mirror->behind, false) || buffer->addressed) {
        status = load(queue, buffer->texture);
    }
    if (status != WEFT_OK) {
        mirror->behind = true;
    }
    pthread_mutex_unlock(&queue->device->queues->mirror_lock);
    return status;
}
