#include "backends/vulkan/adopt.h"

#include "base/util.h"

#include <string.h>

/* Maps a run of feature flags in wf_vk_adapter to its place in a struct that a VkDeviceCreateInfo
 * may chain. */
typedef struct feature_run {
    size_t at, size;
    VkStructureType type;
    size_t source;
} feature_run;

#define HEADER sizeof(VkBaseInStructure)
#define RUN(member)                                                                                \
    offsetof(wf_vk_adapter, member) + HEADER, sizeof((wf_vk_adapter *)0)->member - HEADER
#define ALONE(member, type, tag, ...)                                                              \
    {RUN(member), VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##tag, HEADER},
#define WITHIN(minor, member, first)                                                               \
    {                                                                                              \
        RUN(member), VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_##minor##_FEATURES,                \
            offsetof(VkPhysicalDeviceVulkan1##minor##Features, first)                              \
    }

static const feature_run runs[] = {
    {offsetof(wf_vk_adapter, core), sizeof(VkPhysicalDeviceFeatures),
     VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, HEADER},
    {offsetof(wf_vk_adapter, dynamic_broadcast), sizeof(VkBool32),
     VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
     offsetof(VkPhysicalDeviceVulkan12Features, subgroupBroadcastDynamicId)},
    WITHIN(1, storage16, storageBuffer16BitAccess),
    WITHIN(1, pointers, variablePointersStorageBuffer),
    WITHIN(2, storage8, storageBuffer8BitAccess),
    WITHIN(2, small_types, shaderFloat16),
    WITHIN(2, atomic_int64, shaderBufferInt64Atomics),
    WITHIN(2, scalar_layout, scalarBlockLayout),
    WITHIN(2, uniform_layout, uniformBufferStandardLayout),
    WITHIN(2, subgroup_types, shaderSubgroupExtendedTypes),
    WITHIN(2, memory_model, vulkanMemoryModel),
    WITHIN(2, address, bufferDeviceAddress),
    WITHIN(2, indexing, shaderInputAttachmentArrayDynamicIndexing),
    WITHIN(2, timeline, timelineSemaphore),
    WITHIN(2, query_reset, hostQueryReset),
    WITHIN(3, size_control, subgroupSizeControl),
    WITHIN(3, dot_product, shaderIntegerDotProduct),
    WITHIN(3, zero_init, shaderZeroInitializeWorkgroupMemory),
    WITHIN(3, maintenance4, maintenance4),
    WF_VK_FEATURES(ALONE)};

static void keep_enabled_features(wf_vk_adapter *adapter, const VkDeviceCreateInfo *created) {
    for (size_t i = 0; i < WF_COUNT(runs); i++) {
        memset((char *)adapter + runs[i].at, 0, runs[i].size);
    }
    if (created->pEnabledFeatures) {
        adapter->core = *created->pEnabledFeatures;
    }
    for (const VkBaseInStructure *link = created->pNext; link; link = link->pNext) {
        for (const feature_run *run = runs; run < runs + WF_COUNT(runs); run++) {
            if (run->type == link->sType) {
                memcpy((char *)adapter + run->at, (const char *)link + run->source, run->size);
            }
        }
    }
}

static void keep_enabled_extensions(wf_vk_adapter *adapter, const VkDeviceCreateInfo *created) {
    uint32_t offered = adapter->extension_count;
    adapter->extension_count = 0;
    for (uint32_t i = 0; i < offered; i++) {
        for (uint32_t j = 0; j < created->enabledExtensionCount; j++) {
            if (strcmp(adapter->extensions[i], created->ppEnabledExtensionNames[j]) == 0) {
                adapter->extensions[adapter->extension_count++] = adapter->extensions[i];
                break;
            }
        }
    }
}

static bool has_queues(const VkDeviceCreateInfo *created, uint32_t family, uint64_t count) {
    for (uint32_t i = 0; i < created->queueCreateInfoCount; i++) {
        const VkDeviceQueueCreateInfo *queues = &created->pQueueCreateInfos[i];
        if (queues->queueFamilyIndex == family && !queues->flags && queues->queueCount >= count) {
            return true;
        }
    }
    return false;
}

weft_status wf_vk_adopt_adapter(const wf_vk_instance *instance, const weft_native_device *native,
                                wf_vk_adapter *adapter) {
    *adapter = (wf_vk_adapter){
        .instance = instance, .handle = native->physical_device, .family = native->queue_family};
    instance->GetPhysicalDeviceProperties(adapter->handle, &adapter->properties);
    adapter->minor_version = wf_vk_usable_minor_version(
        (uint32_t)wf_min(adapter->properties.apiVersion, native->api_version));
    if (adapter->minor_version < 1) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED, "the instance and the device need Vulkan 1.1");
    }
    VkQueueFamilyProperties families[WF_VK_MAX_FAMILIES];
    uint32_t count = WF_VK_MAX_FAMILIES;
    instance->GetPhysicalDeviceQueueFamilyProperties(adapter->handle, &count, families);
    if (adapter->family >= count ||
        !(families[adapter->family].queueFlags & VK_QUEUE_COMPUTE_BIT) || !native->queue_count ||
        !has_queues(native->create_info, adapter->family,
                    (uint64_t)native->first_queue + native->queue_count)) {
        return wf_fail(
            WEFT_ERROR_INVALID,
            "the device was not created with %u compute queues from queue %u of family %u on",
            native->queue_count, native->first_queue, native->queue_family);
    }
    adapter->queues = families[adapter->family];
    adapter->queues.queueCount = native->queue_count;
    WF_TRY(wf_vk_choose_extensions(adapter));
    keep_enabled_extensions(adapter, native->create_info);
    wf_vk_query_features(adapter);
    keep_enabled_features(adapter, native->create_info);
    return WEFT_OK;
}
