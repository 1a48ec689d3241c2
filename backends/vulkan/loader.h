/* The Vulkan loader, the process's one instance, and the functions that Weft calls. */
#ifndef WEFT_BACKENDS_VULKAN_LOADER_H
#define WEFT_BACKENDS_VULKAN_LOADER_H

#include "base/error.h"

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

/* The newest version that Weft asks for. What came later is taken as extensions. */
#define WF_VK_VERSION VK_API_VERSION_1_3

/* WF_VK_RECENT() wraps code for extensions that Debian 12's Vulkan headers lack. */
#if VK_HEADER_VERSION >= 311
#define WF_VK_RECENT(...) __VA_ARGS__
#else
#define WF_VK_RECENT(...)
#endif

#define WF_VK_INSTANCE_FUNCTIONS(X)                                                                \
    X(CreateDevice)                                                                                \
    X(EnumerateDeviceExtensionProperties)                                                          \
    X(EnumeratePhysicalDevices)                                                                    \
    X(GetDeviceProcAddr)                                                                           \
    WF_VK_RECENT(X(GetPhysicalDeviceCooperativeMatrixPropertiesKHR))                               \
    X(GetPhysicalDeviceFeatures2)                                                                  \
    X(GetPhysicalDeviceFormatProperties)                                                           \
    X(GetPhysicalDeviceImageFormatProperties)                                                      \
    X(GetPhysicalDeviceMemoryProperties2)                                                          \
    X(GetPhysicalDeviceProperties)                                                                 \
    X(GetPhysicalDeviceProperties2)                                                                \
    X(GetPhysicalDeviceQueueFamilyProperties)

#define WF_VK_DEVICE_FUNCTIONS(X)                                                                  \
    X(AllocateCommandBuffers)                                                                      \
    X(AllocateDescriptorSets)                                                                      \
    X(AllocateMemory)                                                                              \
    X(BeginCommandBuffer)                                                                          \
    X(BindBufferMemory)                                                                            \
    X(BindImageMemory)                                                                             \
    X(CmdBindDescriptorBuffersEXT)                                                                 \
    X(CmdBindDescriptorSets)                                                                       \
    X(CmdBindPipeline)                                                                             \
    X(CmdCopyBuffer)                                                                               \
    X(CmdCopyBufferToImage)                                                                        \
    X(CmdDispatch)                                                                                 \
    X(CmdDispatchIndirect)                                                                         \
    X(CmdFillBuffer)                                                                               \
    X(CmdPipelineBarrier)                                                                          \
    X(CmdPushConstants)                                                                            \
    X(CmdPushDescriptorSetWithTemplateKHR)                                                         \
    X(CmdResetQueryPool)                                                                           \
    X(CmdSetDescriptorBufferOffsetsEXT)                                                            \
    X(CmdWriteTimestamp)                                                                           \
    X(CreateBuffer)                                                                                \
    X(CreateCommandPool)                                                                           \
    X(CreateComputePipelines)                                                                      \
    X(CreateDescriptorPool)                                                                        \
    X(CreateDescriptorSetLayout)                                                                   \
    X(CreateDescriptorUpdateTemplate)                                                              \
    X(CreateFence)                                                                                 \
    X(CreateImage)                                                                                 \
    X(CreateImageView)                                                                             \
    X(CreatePipelineCache)                                                                         \
    X(CreatePipelineLayout)                                                                        \
    X(CreateQueryPool)                                                                             \
    X(CreateSampler)                                                                               \
    X(CreateSemaphore)                                                                             \
    X(CreateShaderModule)                                                                          \
    X(DestroyBuffer)                                                                               \
    X(DestroyCommandPool)                                                                          \
    X(DestroyDescriptorPool)                                                                       \
    X(DestroyDescriptorSetLayout)                                                                  \
    X(DestroyDescriptorUpdateTemplate)                                                             \
    X(DestroyDevice)                                                                               \
    X(DestroyFence)                                                                                \
    X(DestroyImage)                                                                                \
    X(DestroyImageView)                                                                            \
    X(DestroyPipeline)                                                                             \
    X(DestroyPipelineCache)                                                                        \
    X(DestroyPipelineLayout)                                                                       \
    X(DestroyQueryPool)                                                                            \
    X(DestroySampler)                                                                              \
    X(DestroySemaphore)                                                                            \
    X(DestroyShaderModule)                                                                         \
    X(EndCommandBuffer)                                                                            \
    X(FreeMemory)                                                                                  \
    X(GetBufferDeviceAddress)                                                                      \
    X(GetBufferMemoryRequirements)                                                                 \
    X(GetDescriptorEXT)                                                                            \
    X(GetDescriptorSetLayoutBindingOffsetEXT)                                                      \
    X(GetDescriptorSetLayoutSizeEXT)                                                               \
    X(GetDeviceQueue)                                                                              \
    X(GetImageMemoryRequirements)                                                                  \
    X(GetPipelineCacheData)                                                                        \
    X(GetQueryPoolResults)                                                                         \
    X(GetSemaphoreCounterValue)                                                                    \
    X(MapMemory)                                                                                   \
    X(QueueSubmit)                                                                                 \
    X(QueueWaitIdle)                                                                               \
    X(ResetDescriptorPool)                                                                         \
    X(ResetFences)                                                                                 \
    X(ResetQueryPool)                                                                              \
    X(UpdateDescriptorSetWithTemplate)                                                             \
    X(WaitForFences)                                                                               \
    X(WaitSemaphores)

#define WF_VK_POINTER(name) PFN_vk##name name;

typedef struct wf_vk_instance {
    VkInstance handle;
    WF_VK_INSTANCE_FUNCTIONS(WF_VK_POINTER)
} wf_vk_instance;

/* A function may be null if the device lacks its feature. */
typedef struct wf_vk_functions {
    WF_VK_DEVICE_FUNCTIONS(WF_VK_POINTER)
} wf_vk_functions;

/* Starts the drivers on first use. The instance lasts as long as the process. */
weft_status wf_vk_load(const wf_vk_instance **instance);
/* Loads the functions of an instance that already exists. */
weft_status wf_vk_load_instance(VkInstance handle, wf_vk_instance *instance);
void wf_vk_load_device(const wf_vk_instance *instance, VkDevice device, wf_vk_functions *functions);

/* Sets the message "Vulkan cannot ACTION: RESULT". */
__attribute__((cold)) void wf_vk_report(VkResult result, const char *action);

static inline weft_status wf_vk_check(VkResult result, const char *action) {
    if (result >= VK_SUCCESS) {
        return WEFT_OK;
    }
    wf_vk_report(result, action);
    switch (result) {
    case VK_ERROR_OUT_OF_HOST_MEMORY:
    case VK_ERROR_OUT_OF_DEVICE_MEMORY:
    case VK_ERROR_TOO_MANY_OBJECTS:
    case VK_ERROR_MEMORY_MAP_FAILED:
        return WEFT_ERROR_OUT_OF_MEMORY;
    case VK_ERROR_DEVICE_LOST:
        return WEFT_ERROR_DEVICE_LOST;
    default:
        return WEFT_ERROR_DRIVER;
    }
}

/* Refuses a kernel that uses more of something than the device allows. */
static inline weft_status wf_vk_check_count(uint32_t count, uint64_t limit, const char *what) {
    return count <= limit
               ? WEFT_OK
               : wf_fail(WEFT_ERROR_UNSUPPORTED, "it uses %u %s, over the device's limit of %u",
                         count, what, (uint32_t)limit);
}

#define WF_VK_TRY(call, action) WF_TRY(wf_vk_check(call, action))

#endif
