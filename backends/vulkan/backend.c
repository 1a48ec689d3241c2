#include "backends/vulkan/fence.h"
#include "backends/vulkan/memory.h"
#include "backends/vulkan/open.h"
#include "backends/vulkan/queue.h"
#include "backends/vulkan/texture.h"

const wf_backend wf_vulkan_backend = {
    .name = "vulkan",
    .enumerate = wf_vk_enumerate,
    .device_open = wf_vk_device_open,
    .device_close = wf_vk_device_close,
    .memory_allocate = wf_vk_memory_allocate,
    .memory_free = wf_vk_memory_free,
    .memory_available = wf_vk_memory_available,
    .texture_create = wf_vk_texture_create,
    .texture_destroy = wf_vk_texture_destroy,
    .program_create = wf_vk_program_create,
    .program_destroy = wf_vk_program_destroy,
    .queue_create = wf_vk_queue_create,
    .queue_destroy = wf_vk_queue_destroy,
    .enqueue = wf_vk_enqueue,
    .submit = wf_vk_submit,
    .signal = wf_vk_signal,
    .await = wf_vk_await,
    .fence_poll = wf_vk_fence_poll,
    .fence_block = wf_vk_fence_wait,
    .fence_elapsed = wf_vk_fence_elapsed,
    .fence_release = wf_vk_fence_release,
    .graph_create = wf_vk_graph_create,
    .graph_launch = wf_vk_graph_launch,
    .graph_destroy = wf_vk_graph_destroy,
    .interop = &wf_vk_interop,
};
