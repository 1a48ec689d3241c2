#include "backends/vulkan/adapter.h"

#include "base/util.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_ADAPTERS = 64 };

typedef struct part {
    const char *extension;
    size_t offset;
    VkStructureType type;
    uint32_t core_since;
} part;

#define X(member, type, tag, extension, since)                                                     \
    {"VK_" extension, offsetof(wf_vk_adapter, member), VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##tag,    \
     since},
static const part feature_parts[] = {WF_VK_FEATURES(X)};
static const part property_parts[] = {WF_VK_PROPERTIES(X)};
#undef X

static const char *const plain_extensions[] = {
    "VK_AMD_shader_core_properties", /* Its second version requires it. */
    "VK_EXT_calibrated_timestamps",  /* Either makes timestamps comparable across submissions. */
    "VK_KHR_calibrated_timestamps",  "VK_EXT_memory_budget",      "VK_EXT_shader_subgroup_ballot",
    "VK_EXT_shader_subgroup_vote",   "VK_KHR_portability_subset", "VK_KHR_spirv_1_4",
};

_Static_assert(WF_COUNT(feature_parts) + WF_COUNT(property_parts) + WF_COUNT(plain_extensions) <=
                   WF_VK_MAX_EXTENSIONS,
               "every extension must fit");

bool wf_vk_has_extension(const wf_vk_adapter *adapter, const char *name) {
    for (uint32_t i = 0; i < adapter->extension_count; i++) {
        if (strcmp(adapter->extensions[i], name) == 0) {
            return true;
        }
    }
    return false;
}

/* WEFT_VULKAN_DISABLE lists extensions, and versions as "VK_VERSION_1_2", to treat as absent. */
static bool is_disabled(const char *name) {
    const char *list = getenv("WEFT_VULKAN_DISABLE");
    for (const char *at = list; at && (at = strstr(at, name)); at++) {
        if (strchr(", ", at[strlen(name)])) {
            return true;
        }
    }
    return false;
}

uint32_t wf_vk_usable_minor_version(uint32_t version) {
    uint32_t newest = is_disabled("VK_VERSION_1_2")   ? VK_API_VERSION_1_1
                      : is_disabled("VK_VERSION_1_3") ? VK_API_VERSION_1_2
                                                      : WF_VK_VERSION;
    return VK_API_VERSION_MINOR(wf_min(version, newest));
}

static bool is_core(const wf_vk_adapter *adapter, const part *wanted) {
    return wanted->core_since && wanted->core_since <= adapter->minor_version;
}

static bool is_offered(const wf_bytes *offered, const char *name) {
    for (size_t at = 0; at < offered->size; at += sizeof(VkExtensionProperties)) {
        if (strcmp(offered->data + at + offsetof(VkExtensionProperties, extensionName), name) ==
            0) {
            return true;
        }
    }
    return false;
}

static void want(wf_vk_adapter *adapter, const wf_bytes *offered, const char *name) {
    /* Before Vulkan 1.3, this one requires extensions that are of no other use. */
    bool early =
        adapter->minor_version < 3 && strcmp(name, VK_EXT_DESCRIPTOR_BUFFER_EXTENSION_NAME) == 0;
    if (!early && !is_disabled(name) && !wf_vk_has_extension(adapter, name) &&
        is_offered(offered, name)) {
        adapter->extensions[adapter->extension_count++] = name;
    }
}

/* Builds a pNext chain of the structs that the device has. Those that became core in Vulkan
 * 1.`except` are left out. */
static void *chain(wf_vk_adapter *adapter, const part *parts, size_t count, uint32_t except) {
    void *first = NULL;
    for (const part *link = parts; link < parts + count; link++) {
        bool present = is_core(adapter, link) || wf_vk_has_extension(adapter, link->extension);
        if (present && !(except && link->core_since == except)) {
            const VkBaseOutStructure header = {link->type, first};
            first = memcpy((char *)adapter + link->offset, &header, sizeof header);
        }
    }
    return first;
}

static void want_parts(wf_vk_adapter *adapter, const wf_bytes *offered, const part *parts,
                       size_t count) {
    for (const part *wanted = parts; wanted < parts + count; wanted++) {
        if (!is_core(adapter, wanted)) {
            want(adapter, offered, wanted->extension);
        }
    }
}

weft_status wf_vk_choose_extensions(wf_vk_adapter *adapter) {
    PFN_vkEnumerateDeviceExtensionProperties list =
        adapter->instance->EnumerateDeviceExtensionProperties;
    uint32_t count = 0;
    WF_VK_TRY(list(adapter->handle, NULL, &count, NULL), "list extensions");
    wf_bytes offered = {0};
    VkExtensionProperties *items = wf_bytes_extend(&offered, count * sizeof *items);
    WF_TRY(wf_bytes_status(&offered));
    weft_status status = wf_vk_check(list(adapter->handle, NULL, &count, items), "list extensions");
    want_parts(adapter, &offered, feature_parts, WF_COUNT(feature_parts));
    want_parts(adapter, &offered, property_parts, WF_COUNT(property_parts));
    for (size_t i = 0; i < WF_COUNT(plain_extensions); i++) {
        want(adapter, &offered, plain_extensions[i]);
    }
    adapter->tells_compute_capability = is_offered(&offered, "VK_NV_cuda_kernel_launch");
    wf_bytes_free(&offered);
    return status;
}

/* Compute-only families are preferred. On NVIDIA's chips, graphics queues are time-sliced at 180
 * us, while compute-only queues run concurrently and cost half as much to submit to. */
static uint32_t rank_family(const VkQueueFamilyProperties *family) {
    if (!(family->queueFlags & VK_QUEUE_COMPUTE_BIT)) {
        return 0;
    }
    return 1 + !(family->queueFlags & VK_QUEUE_GRAPHICS_BIT) + 2 * (family->queueCount > 1) +
           4 * (family->timestampValidBits > 0);
}

/* Chooses the best queue family for kernels, and a transfer-only family if there is one. */
static void choose_family(wf_vk_adapter *adapter) {
    VkQueueFamilyProperties families[WF_VK_MAX_FAMILIES];
    uint32_t count = WF_VK_MAX_FAMILIES;
    adapter->instance->GetPhysicalDeviceQueueFamilyProperties(adapter->handle, &count, families);
    for (uint32_t i = 0; i < count; i++) {
        if (rank_family(&families[i]) > rank_family(&adapter->queues)) {
            adapter->family = i;
            adapter->queues = families[i];
        }
    }
    adapter->transfer_family = adapter->family;
    for (uint32_t i = 0; i < count; i++) {
        if ((families[i].queueFlags & ~VK_QUEUE_SPARSE_BINDING_BIT) == VK_QUEUE_TRANSFER_BIT) {
            adapter->transfer_family = i;
        }
    }
}

void wf_vk_query_features(wf_vk_adapter *adapter) {
    VkPhysicalDeviceFeatures2 features = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
        .pNext = chain(adapter, feature_parts, WF_COUNT(feature_parts), 0),
    };
    VkPhysicalDeviceProperties2 properties = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
        .pNext = chain(adapter, property_parts, WF_COUNT(property_parts), 0),
    };
    VkPhysicalDeviceMemoryProperties2 memory = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2,
    };
    adapter->instance->GetPhysicalDeviceFeatures2(adapter->handle, &features);
    adapter->instance->GetPhysicalDeviceProperties2(adapter->handle, &properties);
    adapter->instance->GetPhysicalDeviceMemoryProperties2(adapter->handle, &memory);
    adapter->core = features.features;
    /* Vulkan 1.2 requires this of every device that has ballots. */
    adapter->dynamic_broadcast = adapter->minor_version >= 2;
    adapter->memory = memory.memoryProperties;
    /* Enabling the model without this would forbid the scope of every plain GLSL atomic. */
    adapter->memory_model.vulkanMemoryModel &= adapter->memory_model.vulkanMemoryModelDeviceScope;
}

weft_status wf_vk_find_adapters(wf_bytes *adapters) {
    const wf_vk_instance *instance = NULL;
    WF_TRY(wf_vk_load(&instance));
    VkPhysicalDevice handles[MAX_ADAPTERS];
    uint32_t count = MAX_ADAPTERS;
    VkResult listed = instance->EnumeratePhysicalDevices(instance->handle, &count, handles);
    if (listed == VK_ERROR_INITIALIZATION_FAILED || count == 0) {
        return wf_fail(WEFT_ERROR_NO_DEVICE, "no Vulkan driver found a device");
    }
    WF_VK_TRY(listed, "list devices");
    for (uint32_t i = 0; i < count; i++) {
        wf_vk_adapter adapter = {.instance = instance, .handle = handles[i]};
        instance->GetPhysicalDeviceProperties(handles[i], &adapter.properties);
        adapter.minor_version = wf_vk_usable_minor_version(adapter.properties.apiVersion);
        choose_family(&adapter);
        if (adapter.minor_version >= 1 && adapter.queues.queueCount) {
            WF_TRY(wf_vk_choose_extensions(&adapter));
            wf_vk_query_features(&adapter);
            wf_bytes_append(adapters, &adapter, sizeof adapter);
        }
    }
    WF_TRY(wf_bytes_status(adapters));
    return adapters->size ? WEFT_OK
                          : wf_fail(WEFT_ERROR_NO_DEVICE, "no device has Vulkan 1.1 and compute");
}

weft_status wf_vk_create_device(const wf_vk_adapter *adapter, uint32_t queue_count,
                                VkDevice *device) {
    /* Robust buffer access and capture-replay cost time, and Weft's own bounds checks cover more
     * than the former. */
    wf_vk_adapter enabled = *adapter;
    enabled.core.robustBufferAccess = VK_FALSE;
    enabled.address.bufferDeviceAddressCaptureReplay = VK_FALSE;
    enabled.descriptor_buffer.descriptorBufferCaptureReplay = VK_FALSE;
    WF_VK_RECENT(enabled.matrix.cooperativeMatrixRobustBufferAccess = VK_FALSE;)

    /* Only this struct has subgroupBroadcastDynamicId. A chain that holds it may not also hold the
     * structs that it subsumes. */
    VkPhysicalDeviceVulkan12Features combined = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
    };
    bool combine = adapter->minor_version >= 2;
    if (combine) {
        VkPhysicalDeviceFeatures2 features = {
            .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
            .pNext = &combined,
        };
        adapter->instance->GetPhysicalDeviceFeatures2(adapter->handle, &features);
        combined.bufferDeviceAddressCaptureReplay = VK_FALSE;
        combined.vulkanMemoryModel = adapter->memory_model.vulkanMemoryModel;
    }
    combined.pNext = chain(&enabled, feature_parts, WF_COUNT(feature_parts), combine ? 2 : 0);

    const float priorities[WEFT_MAX_QUEUES] = {0};
    const VkDeviceQueueCreateInfo queues[] = {
        {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, NULL, 0, adapter->family, queue_count,
         priorities},
        {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, NULL, 0, adapter->transfer_family, 1,
         priorities},
    };
    const VkDeviceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
        .pNext = combine ? &combined : combined.pNext,
        .queueCreateInfoCount = 1 + wf_vk_has_transfer_family(adapter),
        .pQueueCreateInfos = queues,
        .enabledExtensionCount = adapter->extension_count,
        .ppEnabledExtensionNames = adapter->extensions,
        .pEnabledFeatures = &enabled.core,
    };
    return wf_vk_check(adapter->instance->CreateDevice(adapter->handle, &info, NULL, device),
                       "open the device");
}
