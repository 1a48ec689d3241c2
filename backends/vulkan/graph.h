/* Recorded command buffers, which may be pending on several queues at once. */
#ifndef WEFT_BACKENDS_VULKAN_GRAPH_H
#define WEFT_BACKENDS_VULKAN_GRAPH_H

#include "backends/vulkan/recorder.h"

/* As much of a graph as one submission may hold. */
typedef struct wf_vk_segment {
    VkCommandBuffer buffer;
    uint64_t estimated_ns;
    bool may_fault; /* It has a kernel that can fault. */
} wf_vk_segment;

typedef struct wf_vk_graph {
    wf_bytes segments; /* An array of wf_vk_segment. */
    wf_vk_recorder recorder;
} wf_vk_graph;

weft_status wf_vk_graph_create(wf_device *handle, const wf_command *commands, size_t count,
                               wf_graph **created);
void wf_vk_graph_destroy(wf_device *device, wf_graph *handle);

#endif
