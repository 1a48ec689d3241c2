/* An ordered stream of commands to one VkQueue. A submission holds at most one command buffer of
 * the stream's own, followed by any segments of graphs. Every submission signals the timeline, so a
 * fence right after one needs no further submission. */
#ifndef WEFT_BACKENDS_VULKAN_STREAM_H
#define WEFT_BACKENDS_VULKAN_STREAM_H

#include "backends/vulkan/fence.h"
#include "backends/vulkan/graph.h"

enum { WF_VK_MAX_HELD = 64 };

typedef struct wf_vk_stream {
    wf_vk_timeline timeline;
    wf_vk_fences fences;
    wf_vk_fifo batches; /* The last is the recorder's open buffer, if it has one. */
    VkCommandBuffer held[WF_VK_MAX_HELD];
    uint32_t held_count;
    bool recording;     /* The open buffer has commands, and is held[0]. */
    bool awaiting;      /* The next fence needs a new submission, even an empty one. */
    bool may_fault;     /* The held buffers have a kernel that can fault. */
    uint64_t graphs_ns; /* The estimated time of the held segments of graphs. */
    wf_vk_waits waits;
    wf_vk_recorder recorder;
} wf_vk_stream;

weft_status wf_vk_stream_create(wf_vk_device *device, wf_vk_shared_queue *queue,
                                wf_vk_stream **created);
void wf_vk_stream_destroy(wf_vk_stream *stream);
weft_status wf_vk_stream_record(wf_vk_stream *stream, const wf_command *command);
weft_status wf_vk_stream_launch(wf_vk_stream *stream, const wf_vk_segment *segment);
weft_status wf_vk_stream_submit(wf_vk_stream *stream);
/* Submits if needed, so that the timeline's latest serial covers all commands and waits so far. */
weft_status wf_vk_stream_finish(wf_vk_stream *stream);
weft_status wf_vk_stream_signal(wf_vk_stream *stream, bool timed, wf_fence **signalled);
/* Holds later commands back until a submission of another stream has finished. */
weft_status wf_vk_stream_follow(wf_vk_stream *stream, const wf_vk_timeline *other, uint64_t serial);
weft_status wf_vk_stream_barrier(wf_vk_stream *stream);

#endif
