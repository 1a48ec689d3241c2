#include "backends/vulkan/stream.h"

#include "backends/vulkan/stall.h"
#include "base/util.h"

#include <stdlib.h>

typedef struct batch {
    wf_vk_fifo_entry entry;
    VkCommandBuffer buffer;
} batch;

static weft_status open_batch(wf_vk_stream *stream) {
    batch *next = (batch *)wf_vk_reclaim(&stream->timeline, &stream->batches);
    if (!next && !(next = calloc(1, sizeof *next))) {
        return wf_out_of_memory();
    }
    wf_vk_fifo_push(&stream->batches, &next->entry);
    return wf_vk_record_begin(&stream->recorder, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT,
                              &next->buffer);
}

static weft_status submit_held(wf_vk_stream *stream) {
    uint32_t count = stream->held_count;
    stream->held_count = 0;
    stream->graphs_ns = 0;
    if (stream->recording) {
        stream->recording = false;
        stream->batches.last->serial = stream->timeline.submitted + 1;
        stream->may_fault |= stream->recorder.may_fault;
        WF_TRY(wf_vk_record_end(&stream->recorder));
    }
    WF_TRY(wf_vk_timeline_submit(&stream->timeline, stream->held, count, &stream->waits));
    stream->waits.count = 0;
    if (stream->may_fault) {
        stream->timeline.last_that_may_fault = stream->timeline.submitted;
    }
    stream->awaiting = stream->may_fault = false;
    /* Opening the next command buffer now overlaps that cost with the device's work. After a
     * failure the next command tries again. */
    if (!stream->recorder.buffer) {
        open_batch(stream);
    }
    return WEFT_OK;
}

/* Commands that were accepted are gone after a failure, so the queue cannot go on. */
static weft_status flush(wf_vk_stream *stream) {
    return submit_held(stream) == WEFT_OK ? WEFT_OK : WEFT_ERROR_DEVICE_LOST;
}

weft_status wf_vk_stream_submit(wf_vk_stream *stream) {
    return stream->held_count ? flush(stream) : WEFT_OK;
}

/* Makes sure that a command buffer is open, and that no held graph comes after it. */
static weft_status resume_recording(wf_vk_stream *stream) {
    if (stream->recording && stream->held_count == 1) {
        return WEFT_OK;
    }
    WF_TRY(wf_vk_stream_submit(stream));
    if (!stream->recorder.buffer) {
        WF_TRY(open_batch(stream));
    }
    stream->held[stream->held_count++] = stream->recorder.buffer;
    stream->recording = true;
    return WEFT_OK;
}

static weft_status submit_if_full(wf_vk_stream *stream) {
    uint64_t ns = stream->graphs_ns + (stream->recording ? stream->recorder.estimated_ns : 0);
    return ns >= WF_VK_SUBMISSION_NS || stream->held_count == WF_VK_MAX_HELD ? flush(stream)
                                                                             : WEFT_OK;
}

weft_status wf_vk_stream_record(wf_vk_stream *stream, const wf_command *command) {
    WF_TRY(resume_recording(stream));
    WF_TRY(wf_vk_record(&stream->recorder, command));
    return submit_if_full(stream);
}

weft_status wf_vk_stream_launch(wf_vk_stream *stream, const wf_vk_segment *segment) {
    stream->held[stream->held_count++] = segment->buffer;
    stream->may_fault |= segment->may_fault;
    stream->graphs_ns += segment->estimated_ns;
    wf_vk_record_after_all(&stream->recorder);
    return submit_if_full(stream);
}

weft_status wf_vk_stream_finish(wf_vk_stream *stream) {
    return stream->held_count || stream->awaiting ? flush(stream) : WEFT_OK;
}

static weft_status reach_fence(wf_vk_stream *stream, bool timed, wf_vk_fence *fence) {
    if (timed) {
        WF_TRY(resume_recording(stream));
        WF_TRY(wf_vk_fence_stamp(fence, stream->recorder.buffer));
    }
    WF_TRY(wf_vk_stream_finish(stream));
    if (timed) { /* Later work must not start before the timestamp. */
        wf_vk_record_after_all(&stream->recorder);
    }
    fence->serial = stream->timeline.submitted;
    return WEFT_OK;
}

weft_status wf_vk_stream_signal(wf_vk_stream *stream, bool timed, wf_fence **signalled) {
    wf_vk_fence *fence = NULL;
    WF_TRY(wf_vk_fence_take(&stream->fences, &fence));
    weft_status status = reach_fence(stream, timed, fence);
    if (status != WEFT_OK) {
        wf_vk_fence_release(NULL, (wf_fence *)fence);
        return status;
    }
    *signalled = (wf_fence *)fence;
    return WEFT_OK;
}

static void add_wait(wf_vk_waits *waits, VkSemaphore semaphore, uint64_t serial) {
    uint32_t i = 0;
    while (i < waits->count && waits->semaphores[i] != semaphore) {
        i++;
    }
    waits->serials[i] = i < waits->count ? wf_max(waits->serials[i], serial) : serial;
    waits->semaphores[i] = semaphore;
    waits->count += i == waits->count;
}

weft_status wf_vk_stream_follow(wf_vk_stream *stream, const wf_vk_timeline *other,
                                uint64_t serial) {
    WF_TRY(wf_vk_stream_submit(stream)); /* The held commands need not wait. */
    if (other->queue == stream->timeline.queue) {
        wf_vk_record_after_all(&stream->recorder);
    } else {
        add_wait(&stream->waits, other->semaphore, serial);
    }
    stream->awaiting = true;
    return WEFT_OK;
}

/* A barrier's scopes reach over all earlier and later submissions to the VkQueue. */
weft_status wf_vk_stream_barrier(wf_vk_stream *stream) {
    WF_TRY(resume_recording(stream));
    const VkMemoryBarrier all = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
    };
    stream->timeline.device->vk.CmdPipelineBarrier(
        stream->recorder.buffer, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
        VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &all, 0, NULL, 0,
        NULL);
    return flush(stream);
}

weft_status wf_vk_stream_create(wf_vk_device *device, wf_vk_shared_queue *queue,
                                wf_vk_stream **created) {
    wf_vk_stream *stream = calloc(1, sizeof *stream);
    if (!stream) {
        return wf_out_of_memory();
    }
    wf_vk_fences_init(&stream->fences, &stream->timeline);
    weft_status timeline = wf_vk_timeline_create(device, queue, &stream->timeline);
    weft_status recorder = wf_vk_recorder_create(device, &stream->timeline, &stream->recorder);
    if (timeline != WEFT_OK || recorder != WEFT_OK) {
        wf_vk_stream_destroy(stream);
        return recorder != WEFT_OK ? recorder : timeline;
    }
    wf_vk_watch(&stream->timeline, true);
    *created = stream;
    return WEFT_OK;
}

void wf_vk_stream_destroy(wf_vk_stream *stream) {
    wf_vk_watch(&stream->timeline, false);
    wf_vk_timeline_destroy(&stream->timeline);
    wf_vk_fences_destroy(&stream->fences);
    wf_vk_recorder_destroy(&stream->recorder);
    while (stream->batches.first) {
        free(wf_vk_fifo_pop(&stream->batches));
    }
    free(stream);
}
