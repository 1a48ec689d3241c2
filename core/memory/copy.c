/* The public calls that move or fill bytes. */
#include "base/util.h"
#include "core/memory/command.h"
#include "core/memory/readback.h"
#include "core/memory/transfer.h"
#include "core/queue/queue.h"

#include <inttypes.h>
#include <stdlib.h>

/* The most host memory that a copy between devices passes through at a time. */
enum { MAX_RELAY_SIZE = 64 << 20 };

static weft_status check_host_transfer(const weft_queue *queue, weft_view view, const void *data,
                                       const char *role) {
    WF_TRY(wf_view_check(queue->device, view, role));
    if (!data && view.size) {
        return wf_fail(WEFT_ERROR_INVALID, "the host memory for %s is null", role);
    }
    return wf_device_check(queue->device);
}

/* A graph keeps the data in a buffer of its own. */
static weft_status record_write(weft_queue *queue, weft_view to, const void *data) {
    weft_buffer *kept = NULL;
    weft_buffer_options options = {.memory = WEFT_MEMORY_HOST, .data = data};
    WF_TRY(weft_buffer_create(queue, to.size, &options, &kept));
    weft_status status = weft_copy(queue, to, weft_whole(kept));
    weft_buffer_release(kept);
    return status;
}

weft_status weft_write(weft_queue *queue, weft_view to, const void *data) {
    WF_REQUIRE(queue);
    WF_TRY(check_host_transfer(queue, to, data, "the view to write"));
    if (to.size == 0) {
        return WEFT_OK;
    }
    return queue->recording ? record_write(queue, to, data) : wf_upload(queue, to, data);
}

static weft_status check_read(const weft_queue *queue, weft_view from, const void *data) {
    WF_TRY(wf_refuse_recording(queue, "a read"));
    return check_host_transfer(queue, from, data, "the view to read");
}

weft_status weft_read(weft_queue *queue, weft_view from, void *data) {
    WF_REQUIRE(queue);
    WF_TRY(check_read(queue, from, data));
    return from.size ? wf_download(queue, from, data) : WEFT_OK;
}

weft_status weft_read_async(weft_queue *queue, weft_view from, void *data) {
    WF_REQUIRE(queue);
    WF_TRY(check_read(queue, from, data));
    return from.size ? wf_readback_start(queue, from, data) : WEFT_OK;
}

static weft_queue *queue_for(weft_queue *queue, weft_view view) {
    return view.buffer->device == queue->device ? queue : weft_device_queue(view.buffer->device);
}

static weft_status copy_between_devices(weft_queue *queue, weft_view to, weft_view from) {
    WF_TRY(wf_refuse_recording(queue, "a copy between devices"));
    const char *mapped = wf_block_bytes(from.buffer);
    if (mapped) {
        WF_TRY(wf_buffer_wait(from.buffer));
        return wf_upload(queue_for(queue, to), to, mapped + from.offset);
    }
    void *relay = malloc(wf_min(from.size, MAX_RELAY_SIZE) + 1);
    weft_status status = relay ? WEFT_OK : wf_out_of_memory();
    for (uint64_t done = 0; done < from.size && status == WEFT_OK; done += MAX_RELAY_SIZE) {
        uint64_t size = wf_min(from.size - done, MAX_RELAY_SIZE);
        status = wf_download(queue_for(queue, from),
                             weft_slice(from.buffer, from.offset + done, size), relay);
        if (status == WEFT_OK) {
            status = wf_upload(queue_for(queue, to), weft_slice(to.buffer, to.offset + done, size),
                               relay);
        }
    }
    free(relay);
    return status;
}

weft_status weft_copy(weft_queue *queue, weft_view to, weft_view from) {
    WF_REQUIRE(queue);
    bool foreign_source = from.buffer && from.buffer->device != queue->device;
    const weft_device *target_device =
        to.buffer && !foreign_source ? to.buffer->device : queue->device;
    WF_TRY(wf_view_check(target_device, to, "the target of the copy"));
    WF_TRY(wf_view_check(foreign_source ? from.buffer->device : queue->device, from,
                         "the source of the copy"));
    if (to.size != from.size) {
        return wf_fail(WEFT_ERROR_INVALID,
                       "the source of the copy has %" PRIu64 " bytes, but its target has %" PRIu64,
                       from.size, to.size);
    }
    if (wf_views_overlap(to, from)) {
        return wf_fail(WEFT_ERROR_INVALID, "the source and the target of the copy overlap");
    }
    if (foreign_source || target_device != queue->device) {
        return copy_between_devices(queue, to, from);
    }
    weft_view views[] = {to, from};
    wf_call call = wf_copy_call(views);
    return wf_transfer_issue(queue, &call);
}

/* Drivers fill only whole words, so the bytes before and after those are uploaded. */
static weft_status fill(weft_queue *queue, weft_view to, uint32_t pattern) {
    uint64_t head = wf_min(-wf_view_range(to).offset % sizeof pattern, to.size);
    uint64_t tail = (to.size - head) % sizeof pattern;
    weft_view words = {to.buffer, to.offset + head, to.size - head - tail};
    uint32_t rotated = (uint32_t)(((uint64_t)pattern << 32 | pattern) >> (8 * head));
    WF_TRY(weft_write(queue, weft_slice(to.buffer, to.offset, head), &pattern));
    WF_TRY(weft_write(queue, weft_slice(to.buffer, words.offset + words.size, tail), &rotated));
    wf_call call = {.type = WF_FILL, .views = &words, .view_count = 1, .pattern = rotated};
    return wf_transfer_issue(queue, &call);
}

weft_status weft_fill(weft_queue *queue, weft_view to, uint32_t pattern) {
    WF_REQUIRE(queue);
    WF_TRY(wf_view_check(queue->device, to, "the view to fill"));
    weft_call_begin(queue);
    weft_status status = fill(queue, to, pattern);
    weft_call_end(queue);
    return status;
}
