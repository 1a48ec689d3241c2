/* A libvulkan.so.1 that passes every call on to the real loader, but reports the least limits that
 * Vulkan allows a device to have. Put its folder on LD_LIBRARY_PATH:
 *
 *     LD_LIBRARY_PATH=build/tests/vulkan/least-limits build/bin/weft conform --device vulkan */
#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

#include <dlfcn.h>
#include <string.h>

static PFN_vkGetPhysicalDeviceProperties real_properties;
static PFN_vkGetPhysicalDeviceProperties2 real_properties2;

static void shrink(VkPhysicalDeviceLimits *limits) {
    limits->maxComputeSharedMemorySize = 16384;
    limits->maxComputeWorkGroupInvocations = 128;
    memcpy(limits->maxComputeWorkGroupSize, (uint32_t[]){128, 128, 64}, 3 * sizeof(uint32_t));
    memcpy(limits->maxComputeWorkGroupCount, (uint32_t[]){65535, 65535, 65535},
           3 * sizeof(uint32_t));
    limits->maxPerStageDescriptorStorageBuffers = 4;
    limits->maxPerStageDescriptorUniformBuffers = 12;
    limits->maxDescriptorSetStorageBuffers = 24;
    limits->maxPerStageResources = 128;
    limits->maxPushConstantsSize = 128;
    limits->maxStorageBufferRange = 1U << 27;
    limits->maxUniformBufferRange = 16384;
    limits->maxMemoryAllocationCount = 4096;
    limits->minStorageBufferOffsetAlignment = 256;
    limits->minUniformBufferOffsetAlignment = 256;
}

static void get_properties(VkPhysicalDevice device, VkPhysicalDeviceProperties *properties) {
    real_properties(device, properties);
    shrink(&properties->limits);
}

static void get_properties2(VkPhysicalDevice device, VkPhysicalDeviceProperties2 *properties) {
    real_properties2(device, properties);
    shrink(&properties->properties.limits);
}

__attribute__((visibility("default"))) PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance instance,
                                                                                const char *name) {
    void *loader = dlopen(REAL_LOADER, RTLD_NOW | RTLD_LOCAL);
    PFN_vkGetInstanceProcAddr find = (PFN_vkGetInstanceProcAddr)dlsym(loader, __func__);
    PFN_vkVoidFunction found = find(instance, name);
    if (strcmp(name, "vkGetPhysicalDeviceProperties") == 0) {
        real_properties = (PFN_vkGetPhysicalDeviceProperties)found;
        return (PFN_vkVoidFunction)get_properties;
    }
    if (strcmp(name, "vkGetPhysicalDeviceProperties2") == 0) {
        real_properties2 = (PFN_vkGetPhysicalDeviceProperties2)found;
        return (PFN_vkVoidFunction)get_properties2;
    }
    return found;
}
