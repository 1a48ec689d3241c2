/* A Vulkan device of a baseline's own, on the trial's chip, with one pipeline layout. */
#ifndef WEFT_BENCH_BASELINES_VULKAN_H
#define WEFT_BENCH_BASELINES_VULKAN_H

#include "bench/baselines/baselines.h"
#include "bench/baselines/library.h"

#include <vulkan/vulkan_core.h>

#define WF_RAW_VULKAN_LOADER_FUNCTIONS(X)                                                          \
    X(vkCreateInstance)                                                                            \
    X(vkDestroyInstance)                                                                           \
    X(vkEnumeratePhysicalDevices)                                                                  \
    X(vkGetPhysicalDeviceProperties)                                                               \
    X(vkGetPhysicalDeviceQueueFamilyProperties)                                                    \
    X(vkGetPhysicalDeviceMemoryProperties)                                                         \
    X(vkCreateDevice)                                                                              \
    X(vkGetDeviceProcAddr)

/* These come straight from the driver, past the loader's trampolines. */
#define WF_RAW_VULKAN_DEVICE_FUNCTIONS(X)                                                          \
    X(vkDestroyDevice)                                                                             \
    X(vkGetDeviceQueue)                                                                            \
    X(vkCreateBuffer)                                                                              \
    X(vkDestroyBuffer)                                                                             \
    X(vkGetBufferMemoryRequirements)                                                               \
    X(vkAllocateMemory)                                                                            \
    X(vkFreeMemory)                                                                                \
    X(vkBindBufferMemory)                                                                          \
    X(vkMapMemory)                                                                                 \
    X(vkCreateDescriptorSetLayout)                                                                 \
    X(vkDestroyDescriptorSetLayout)                                                                \
    X(vkCreatePipelineLayout)                                                                      \
    X(vkDestroyPipelineLayout)                                                                     \
    X(vkCreateShaderModule)                                                                        \
    X(vkDestroyShaderModule)                                                                       \
    X(vkCreateComputePipelines)                                                                    \
    X(vkDestroyPipeline)                                                                           \
    X(vkCreateDescriptorPool)                                                                      \
    X(vkDestroyDescriptorPool)                                                                     \
    X(vkAllocateDescriptorSets)                                                                    \
    X(vkUpdateDescriptorSets)                                                                      \
    X(vkCreateCommandPool)                                                                         \
    X(vkDestroyCommandPool)                                                                        \
    X(vkAllocateCommandBuffers)                                                                    \
    X(vkBeginCommandBuffer)                                                                        \
    X(vkEndCommandBuffer)                                                                          \
    X(vkCmdBindPipeline)                                                                           \
    X(vkCmdBindDescriptorSets)                                                                     \
    X(vkCmdPushConstants)                                                                          \
    X(vkCmdDispatch)                                                                               \
    X(vkCmdPipelineBarrier)                                                                        \
    X(vkCmdFillBuffer)                                                                             \
    X(vkCmdCopyBuffer)                                                                             \
    X(vkCreateFence)                                                                               \
    X(vkDestroyFence)                                                                              \
    X(vkResetFences)                                                                               \
    X(vkWaitForFences)                                                                             \
    X(vkGetFenceStatus)                                                                            \
    X(vkQueueSubmit)

#define WF_VK_TRY(call)                                                                            \
    do {                                                                                           \
        VkResult tried = (call);                                                                   \
        if (tried != VK_SUCCESS) {                                                                 \
            return tried;                                                                          \
        }                                                                                          \
    } while (0)

#define WF_RAW_VULKAN_OBJECTS 8 /* buffers, and pipelines */
#define WF_RAW_VULKAN_BINDINGS 3

/* The first member of each Vulkan baseline's state. */
typedef struct wf_raw_vulkan_state {
    struct {
        WF_RAW_VULKAN_LOADER_FUNCTIONS(WF_DECLARED_MEMBER)
    } loader;
    WF_RAW_VULKAN_DEVICE_FUNCTIONS(WF_DECLARED_MEMBER)
    VkInstance instance;
    VkPhysicalDevice physical;
    VkDevice device;
    VkQueue queue;
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout;
    VkDescriptorPool set_pool;
    VkCommandPool command_pool;
    VkCommandBuffer commands; /* for the timed work */
    VkCommandBuffer chores;
    VkFence fence;
    void *staging; /* the mapped memory of the first buffer */
    VkBuffer buffers[WF_RAW_VULKAN_OBJECTS];
    VkDeviceMemory memories[WF_RAW_VULKAN_OBJECTS];
    size_t buffer_count;
    VkPipeline pipelines[WF_RAW_VULKAN_OBJECTS];
    size_t pipeline_count;
} wf_raw_vulkan_state;

/* These return whether the trial is still fine. */
bool wf_raw_vulkan_call(wf_trial *trial, VkResult result);
bool wf_raw_vulkan_open(wf_trial *trial, wf_raw_vulkan_state *vk, uint32_t set_count);
/* Takes the SPIR-V as the compiler's front end makes it, with none of Weft's passes. */
bool wf_raw_vulkan_add_pipeline(wf_trial *trial, wf_raw_vulkan_state *vk, const char *file,
                                const char *define);
wf_trial_action wf_raw_vulkan_close;

/* Adds a buffer in the device's own memory with the bytes of `data`. */
VkResult wf_raw_vulkan_upload(wf_raw_vulkan_state *vk, const void *data, size_t size,
                              VkBuffer *buffer);
VkResult wf_raw_vulkan_download(const wf_raw_vulkan_state *vk, VkBuffer buffer, void *data,
                                size_t size);
VkResult wf_raw_vulkan_make_set(const wf_raw_vulkan_state *vk, const VkDescriptorBufferInfo *views,
                                uint32_t count, VkDescriptorSet *set);

/* These work on `commands`. */
VkResult wf_raw_vulkan_begin(const wf_raw_vulkan_state *vk, VkCommandBufferUsageFlags usage);
void wf_raw_vulkan_barrier(const wf_raw_vulkan_state *vk);
/* Submits them, or with a count of 0 only the fence. */
VkResult wf_raw_vulkan_submit(const wf_raw_vulkan_state *vk, uint32_t count, bool fenced);

wf_trial_action wf_raw_vulkan_block; /* on the fence */
wf_trial_action wf_raw_vulkan_poll;

#endif
