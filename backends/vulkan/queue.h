/* Queues, and the graphs that they launch. */
#ifndef WEFT_BACKENDS_VULKAN_QUEUE_H
#define WEFT_BACKENDS_VULKAN_QUEUE_H

#include "backends/vulkan/recorder.h"

weft_status wf_vk_queue_create(wf_device *handle, wf_queue **created);
void wf_vk_queue_destroy(wf_queue *handle);
weft_status wf_vk_enqueue(wf_queue *handle, const wf_command *command);
weft_status wf_vk_submit(wf_queue *handle);
weft_status wf_vk_signal(wf_queue *handle, bool timed, wf_fence **signalled);
weft_status wf_vk_await(wf_queue *handle, wf_fence *awaited);

extern const wf_interop wf_vk_interop;
weft_status wf_vk_queue_native(wf_queue *handle, void **native);
weft_status wf_vk_queue_attach(wf_queue *handle, void *native);
weft_status wf_vk_queue_barrier(wf_queue *handle);

/* One command buffer, which may be pending on several queues at once. */
typedef struct wf_vk_graph {
    VkCommandBuffer buffer;
    wf_vk_recorder recorder;
} wf_vk_graph;

weft_status wf_vk_graph_create(wf_device *device, const wf_command *commands, size_t count,
                               wf_graph **created);
weft_status wf_vk_graph_launch(wf_queue *handle, wf_graph *graph);
void wf_vk_graph_destroy(wf_device *device, wf_graph *handle);

#endif
