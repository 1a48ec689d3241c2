/* Weft's queues, each of which feeds one or two streams. */
#ifndef WEFT_BACKENDS_VULKAN_QUEUE_H
#define WEFT_BACKENDS_VULKAN_QUEUE_H

#include "backends/vulkan/graph.h"

weft_status wf_vk_queue_create(wf_device *handle, wf_queue **created);
void wf_vk_queue_destroy(wf_queue *handle);
weft_status wf_vk_enqueue(wf_queue *handle, const wf_command *command);
weft_status wf_vk_submit(wf_queue *handle);
weft_status wf_vk_signal(wf_queue *handle, bool timed, wf_fence **signalled);
weft_status wf_vk_await(wf_queue *handle, wf_fence *awaited);
weft_status wf_vk_graph_launch(wf_queue *handle, wf_graph *graph);

extern const wf_interop wf_vk_interop;
weft_status wf_vk_queue_native(wf_queue *handle, void **native);
weft_status wf_vk_queue_attach(wf_queue *handle, void *native);
weft_status wf_vk_queue_barrier(wf_queue *handle);

#endif
