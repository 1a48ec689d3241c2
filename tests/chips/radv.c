/* A Vulkan loader that wraps the real one, for RADV under RADV_FORCE_FAMILY. RADV then compiles for
 * that chip but has no device, so memory is the host's, and commands and waits are dropped. */
#include "tests/chips/report.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan.h>

enum { MAX_EXTENSIONS = 128, MAX_STATISTICS = 32 };

static PFN_vkGetInstanceProcAddr find_in_loader;
static VkInstance real_instance;

#define REAL(name) ((PFN_vk##name)find_in_loader(real_instance, "vk" #name))

/* Also enables the extension that gives a pipeline's statistics. */
static VkResult create_device(VkPhysicalDevice adapter, const VkDeviceCreateInfo *given,
                              const VkAllocationCallbacks *allocator, VkDevice *device) {
    const char *names[MAX_EXTENSIONS] = {VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME};
    memcpy(names + 1, given->ppEnabledExtensionNames, given->enabledExtensionCount * sizeof *names);
    VkDeviceCreateInfo info = *given;
    info.ppEnabledExtensionNames = names;
    info.enabledExtensionCount++;
    return REAL(CreateDevice)(adapter, &info, allocator, device);
}

static void report(VkDevice device, VkPipeline pipeline) {
    const VkPipelineExecutableInfoKHR shader = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR, .pipeline = pipeline};
    VkPipelineExecutableStatisticKHR statistics[MAX_STATISTICS] = {0};
    uint32_t count = MAX_STATISTICS;
    REAL(GetPipelineExecutableStatisticsKHR)(device, &shader, &count, statistics);
    const VkPipelineInfoKHR whole = {.sType = VK_STRUCTURE_TYPE_PIPELINE_INFO_KHR,
                                     .pipeline = pipeline};
    VkPipelineExecutablePropertiesKHR properties = {0};
    REAL(GetPipelineExecutablePropertiesKHR)(device, &whole, &(uint32_t){1}, &properties);
    chips_kernel kernel = chips_claim_kernel();
    int found = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (strcmp(statistics[i].name, "VGPRs") == 0) {
            kernel.registers = (unsigned)statistics[i].value.u64;
            found++;
        } else if (strcmp(statistics[i].name, "Scratch size") == 0) {
            kernel.spilled = (unsigned)(statistics[i].value.u64 / properties.subgroupSize);
            found++;
        }
    }
    if (found != 2) {
        chips_fail("RADV does not tell a pipeline's registers and scratch");
    }
    chips_report(&kernel);
}

static VkResult create_pipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                 const VkComputePipelineCreateInfo *given,
                                 const VkAllocationCallbacks *allocator, VkPipeline *pipeline) {
    VkComputePipelineCreateInfo info = *given;
    info.flags |= VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR;
    VkResult result = REAL(CreateComputePipelines)(device, cache, 1, &info, allocator, pipeline);
    if (count != 1) {
        chips_fail("pipelines must be created one at a time");
    }
    if (result == VK_SUCCESS) {
        report(device, *pipeline);
    }
    return result;
}

static void describe_memory(VkPhysicalDevice adapter, VkPhysicalDeviceMemoryProperties2 *memory) {
    (void)adapter;
    memory->memoryProperties = (VkPhysicalDeviceMemoryProperties){
        .memoryTypeCount = 2,
        .memoryTypes = {{VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, 0},
                        {VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
                         1}},
        .memoryHeapCount = 2,
        .memoryHeaps = {{16ULL << 30, VK_MEMORY_HEAP_DEVICE_LOCAL_BIT}, {16ULL << 30, 0}},
    };
}

/* With no device, RADV crashes when it lays out an image. */
static VkResult refuse_images(void) {
    return VK_ERROR_FORMAT_NOT_SUPPORTED;
}

static void get_requirements(VkDevice device, VkBuffer buffer, VkMemoryRequirements *requirements) {
    REAL(GetBufferMemoryRequirements)(device, buffer, requirements);
    requirements->memoryTypeBits = 3;
}

static VkResult allocate(VkDevice device, const VkMemoryAllocateInfo *info,
                         const VkAllocationCallbacks *allocator, void **memory) {
    (void)device, (void)allocator;
    *memory = malloc(info->allocationSize);
    return *memory ? VK_SUCCESS : VK_ERROR_OUT_OF_DEVICE_MEMORY;
}

static void free_memory(VkDevice device, void *memory) {
    (void)device;
    free(memory);
}

static VkResult map(VkDevice device, char *memory, VkDeviceSize offset, VkDeviceSize size,
                    VkMemoryMapFlags flags, void **data) {
    (void)device, (void)size, (void)flags;
    *data = memory + offset;
    return VK_SUCCESS;
}

/* Creates a fence or a semaphore. */
static VkResult create_handle(VkDevice device, const void *info,
                              const VkAllocationCallbacks *allocator, uint64_t *handle) {
    (void)device, (void)info, (void)allocator;
    *handle = 1;
    return VK_SUCCESS;
}

static VkResult get_counter(VkDevice device, VkSemaphore semaphore, uint64_t *value) {
    (void)device, (void)semaphore;
    *value = INT64_MAX;
    return VK_SUCCESS;
}

static VkResult succeed(void) {
    return VK_SUCCESS;
}

static PFN_vkVoidFunction find_for_device(VkDevice device, const char *name) {
    static const struct {
        const char *part; /* of the names that it replaces */
        PFN_vkVoidFunction function;
    } replacements[] = {
        {"CreateComputePipelines", (PFN_vkVoidFunction)create_pipelines},
        {"CreateFence", (PFN_vkVoidFunction)create_handle},
        {"CreateSemaphore", (PFN_vkVoidFunction)create_handle},
        {"GetSemaphoreCounterValue", (PFN_vkVoidFunction)get_counter},
        {"GetBufferMemoryRequirements", (PFN_vkVoidFunction)get_requirements},
        {"AllocateMemory", (PFN_vkVoidFunction)allocate},
        {"FreeMemory", (PFN_vkVoidFunction)free_memory},
        {"MapMemory", (PFN_vkVoidFunction)map},
        {"Memory", (PFN_vkVoidFunction)succeed},
        {"DeviceAddress", (PFN_vkVoidFunction)succeed},
        {"Fence", (PFN_vkVoidFunction)succeed},
        {"Semaphore", (PFN_vkVoidFunction)succeed},
        {"Query", (PFN_vkVoidFunction)succeed},
        {"Command", (PFN_vkVoidFunction)succeed},
        {"vkCmd", (PFN_vkVoidFunction)succeed},
        {"vkQueue", (PFN_vkVoidFunction)succeed},
        {"WaitIdle", (PFN_vkVoidFunction)succeed},
    };
    PFN_vkVoidFunction real = REAL(GetDeviceProcAddr)(device, name);
    for (size_t i = 0; real && i < sizeof replacements / sizeof *replacements; i++) {
        if (strstr(name, replacements[i].part)) {
            return replacements[i].function;
        }
    }
    return real;
}

PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance instance, const char *pName) {
    if (!find_in_loader) {
        void *loader = dlopen(VULKAN_LOADER, RTLD_NOW | RTLD_DEEPBIND);
        if (!loader) {
            chips_fail(dlerror());
        }
        find_in_loader = (PFN_vkGetInstanceProcAddr)dlsym(loader, "vkGetInstanceProcAddr");
    }
    real_instance = instance;
    if (strcmp(pName, "vkGetPhysicalDeviceMemoryProperties2") == 0) {
        return (PFN_vkVoidFunction)describe_memory;
    }
    if (strcmp(pName, "vkGetPhysicalDeviceImageFormatProperties") == 0) {
        return (PFN_vkVoidFunction)refuse_images;
    }
    return strcmp(pName, "vkCreateDevice") == 0        ? (PFN_vkVoidFunction)create_device
           : strcmp(pName, "vkGetDeviceProcAddr") == 0 ? (PFN_vkVoidFunction)find_for_device
                                                       : find_in_loader(instance, pName);
}
