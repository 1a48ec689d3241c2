/* Creates, maps and releases buffers. */
#include "base/util.h"
#include "core/memory/command.h"
#include "core/memory/interop.h"
#include "core/memory/pool.h"
#include "core/memory/shared.h"
#include "core/memory/transfer.h"
#include "core/queue/queue.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Up to this size the host clears mapped memory sooner than it could ask the device to. */
enum { MAX_HOST_CLEAR_SIZE = 256 << 10 };

static weft_status clear(weft_queue *queue, weft_buffer *buffer) {
    weft_view words = {buffer, 0, wf_round_up(buffer->size, sizeof(uint32_t))};
    char *bytes = wf_block_bytes(buffer);
    if (bytes && words.size <= MAX_HOST_CLEAR_SIZE && wf_buffer_idle(buffer)) {
        memset(bytes, 0, words.size);
        return WEFT_OK;
    }
    return wf_transfer_run(queue, &(wf_call){.type = WF_FILL, .views = &words, .view_count = 1});
}

static weft_status take(weft_queue *queue, weft_memory kind, uint64_t size, weft_buffer **buffer) {
    bool shared = kind == WEFT_MEMORY_SHARED;
    if (shared && !(queue->device->info.features & WEFT_FEATURE_UNIFIED_MEMORY) &&
        (*buffer = wf_managed_take(queue, size))) {
        return WEFT_OK;
    }
    return wf_pool_take(queue, shared ? WEFT_MEMORY_DEVICE : kind, size, buffer);
}

static void give(weft_buffer *buffer) {
    if (buffer->slab) {
        wf_pool_give(buffer);
    } else {
        wf_managed_give(buffer);
    }
}

weft_status weft_buffer_create(weft_queue *queue, uint64_t size, const weft_buffer_options *options,
                               weft_buffer **buffer) {
    WF_REQUIRE(buffer);
    *buffer = NULL;
    WF_REQUIRE(queue);
    options = options ? options : &(const weft_buffer_options){0};
    WF_CHECK_RESERVED(options);
    weft_device *device = queue->device;
    WF_TRY(wf_device_check(device));
    if (options->memory == WEFT_MEMORY_TEXTURE) {
        return wf_fail(WEFT_ERROR_INVALID, "texture memory is for weft_image_create() alone");
    }
    if ((unsigned)options->memory > WEFT_MEMORY_SHARED) {
        return wf_fail(WEFT_ERROR_INVALID, "%d is no kind of memory", (int)options->memory);
    }
    if (size > device->info.limits.max_buffer_size) {
        return wf_fail(
            WEFT_ERROR_UNSUPPORTED,
            "a buffer of %" PRIu64 " bytes is over the max_buffer_size of %s on %s, %" PRIu64, size,
            device->info.name, device->info.backend, device->info.limits.max_buffer_size);
    }
    if (options->scratch && (options->data || options->memory != WEFT_MEMORY_DEVICE)) {
        return wf_fail(WEFT_ERROR_INVALID, "a scratch buffer is device memory, and takes no data");
    }
    wf_recording *recording = options->scratch ? queue->recording : NULL;
    if (recording && recording->find_scratch) {
        *buffer = recording->find_scratch(recording, size);
    }
    if (*buffer) {
        return WEFT_OK;
    }
    weft_buffer *made = NULL;
    WF_TRY(take(queue, options->memory, size, &made));
    weft_status status = WEFT_OK;
    if (options->data) {
        status = wf_upload(queue, weft_whole(made), options->data);
    } else if (!options->uninitialized && !options->scratch) {
        status = clear(queue, made);
    }
    if (status == WEFT_OK && options->memory == WEFT_MEMORY_SHARED && !wf_block_bytes(made)) {
        status = wf_shared_attach(queue, made, options->data || !options->uninitialized);
    }
    if (status != WEFT_OK) {
        give(made);
        return status;
    }
    wf_device_retain(device);
    if (recording && recording->add_scratch) {
        recording->add_scratch(recording, made);
    }
    *buffer = made;
    return WEFT_OK;
}

uint64_t weft_buffer_size(const weft_buffer *buffer) {
    return buffer ? buffer->size : 0;
}

/* A buffer with a known address has two hazard records: its own, and the pool's for addresses. This
 * orders later commands that use either after earlier commands that use either. */
static weft_status join_address_record(weft_buffer *buffer) {
    weft_view whole = {buffer, 0, wf_max(buffer->size, 1)};
    wf_use uses[] = {{&buffer->usage, 0, UINT64_MAX, true}, wf_addressed_use(whole, true)};
    const wf_queue_item item = {.uses = uses, .use_count = WF_COUNT(uses), .ignores_mirrors = true};
    return wf_queue_run(weft_device_queue(buffer->device), &item);
}

void weft_buffer_release(weft_buffer *buffer) {
    if (!buffer || wf_drivers_abandoned() || --buffer->references > 0) {
        return;
    }
    weft_device *device = buffer->device;
    free(buffer->label);
    buffer->label = NULL;
    if (buffer->usage.mirror) {
        buffer->usage.mirror->destroy(buffer->usage.mirror);
        buffer->usage.mirror = NULL;
    }
    /* Memory that cannot be ordered after the kernels in flight must not get another owner. */
    bool ordered = !buffer->addressed || join_address_record(buffer) == WEFT_OK;
    if (wf_buffer_is_wrapped(buffer)) {
        wf_buffer_unwrap(buffer);
    } else if (ordered || !buffer->slab) {
        buffer->addressed = false;
        give(buffer);
    }
    wf_device_drop(device);
}

weft_status weft_buffer_map(weft_buffer *buffer, void **data) {
    WF_REQUIRE(data);
    *data = NULL;
    WF_REQUIRE(buffer);
    if (wf_buffer_is_wrapped(buffer)) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED, "a wrapped buffer cannot be mapped");
    }
    if (wf_shared_is_attached(buffer)) {
        return wf_shared_map(buffer, data);
    }
    if (buffer->kind == WEFT_MEMORY_DEVICE) {
        WF_TRY(wf_device_require(
            buffer->device, WEFT_FEATURE_UNIFIED_MEMORY,
            "mapping a buffer that is not WEFT_MEMORY_HOST or WEFT_MEMORY_SHARED"));
    }
    WF_TRY(wf_buffer_wait(buffer));
    wf_buffer_outdate_mirror(buffer);
    *data = wf_block_bytes(buffer);
    return WEFT_OK;
}

weft_status weft_buffer_address(weft_buffer *buffer, uint64_t *address) {
    WF_REQUIRE(buffer);
    WF_REQUIRE(address);
    weft_features needed = WEFT_FEATURE_BUFFER_ADDRESS |
                           (buffer->kind == WEFT_MEMORY_HOST ? WEFT_FEATURE_HOST_BINDINGS : 0);
    WF_TRY(wf_device_require(buffer->device, needed, "a buffer's address"));
    if (!buffer->memory->address && buffer->size) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED, "the buffer was wrapped without its address");
    }
    if (!buffer->addressed) {
        WF_TRY(join_address_record(buffer));
        if (!atomic_exchange(&buffer->addressed, true) && wf_shared_is_attached(buffer)) {
            wf_shared_address_taken(buffer);
        }
        buffer->device->pool->addressed_count++;
    }
    *address = buffer->memory->address + buffer->offset;
    return WEFT_OK;
}
