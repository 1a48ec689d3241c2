#include "backends/vulkan/memory.h"

#include "base/util.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    LOCAL = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT,
    MAPPABLE = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
    CACHED = VK_MEMORY_PROPERTY_HOST_CACHED_BIT,
    /* Such memory needs a feature that Weft does not enable. */
    SPECIAL = VK_MEMORY_PROPERTY_PROTECTED_BIT | VK_MEMORY_PROPERTY_DEVICE_COHERENT_BIT_AMD,
};

#define ANY UINT32_MAX
#define NONE UINT32_MAX

uint32_t wf_vk_device_heap(const wf_vk_adapter *adapter) {
    const VkMemoryHeap *heaps = adapter->memory.memoryHeaps;
    uint32_t best = 0;
    for (uint32_t i = 1; i < adapter->memory.memoryHeapCount; i++) {
        if ((heaps[i].flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT) &&
            (!(heaps[best].flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT) ||
             heaps[i].size > heaps[best].size)) {
            best = i;
        }
    }
    return best;
}

/* Vulkan lists types with fewer properties first, so the first that fits is the plainest. */
static uint32_t find_type(const wf_vk_adapter *adapter, uint32_t allowed, uint32_t heap,
                          VkMemoryPropertyFlags needed) {
    for (uint32_t i = 0; i < adapter->memory.memoryTypeCount; i++) {
        const VkMemoryType *type = &adapter->memory.memoryTypes[i];
        if ((allowed >> i & 1) && (type->propertyFlags & (needed | SPECIAL)) == needed &&
            (heap == ANY || type->heapIndex == heap)) {
            return i;
        }
    }
    return NONE;
}

/* The host reads uncached memory a hundred times slower, so that does not count. */
bool wf_vk_is_unified(const wf_vk_adapter *adapter) {
    return adapter->properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU &&
           find_type(adapter, ANY, wf_vk_device_heap(adapter), LOCAL | MAPPABLE | CACHED) != NONE;
}

/* The preferred type has the properties `best` and lies in `heap`. Without such a type, any with
 * the properties `least` is taken. */
typedef struct memory_request {
    uint32_t heap;
    VkMemoryPropertyFlags best, least;
    VkBufferUsageFlags usage; /* It is added to the usages that every buffer has. */
} memory_request;

static uint32_t choose_type(const wf_vk_adapter *adapter, uint32_t allowed, memory_request wanted) {
    uint32_t best = find_type(adapter, allowed, wanted.heap, wanted.best);
    return best != NONE ? best : find_type(adapter, allowed, ANY, wanted.least);
}

static weft_status allocate_for(const wf_vk_device *device, VkMemoryRequirements needs,
                                memory_request wanted, bool addressed, VkDeviceMemory *memory) {
    const wf_vk_adapter *adapter = &device->adapter;
    uint32_t type = choose_type(adapter, needs.memoryTypeBits, wanted);
    if (type == NONE ||
        needs.size >
            adapter->memory.memoryHeaps[adapter->memory.memoryTypes[type].heapIndex].size) {
        return wf_fail(WEFT_ERROR_OUT_OF_MEMORY, "no Vulkan heap holds %" PRIu64 " bytes",
                       needs.size);
    }
    const VkMemoryAllocateFlagsInfo flags = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
        .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT,
    };
    const VkMemoryAllocateInfo info = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
        .pNext = addressed ? &flags : NULL,
        .allocationSize = needs.size,
        .memoryTypeIndex = type,
    };
    return wf_vk_created(device->vk.AllocateMemory(device->handle, &info, NULL, memory),
                         (void *)memory, sizeof(VkDeviceMemory), "allocate memory");
}

static weft_status back_buffer(const wf_vk_device *device, memory_request wanted,
                               wf_vk_allocation *allocation) {
    VkMemoryRequirements needs;
    device->vk.GetBufferMemoryRequirements(device->handle, allocation->buffer, &needs);
    WF_TRY(allocate_for(device, needs, wanted, device->adapter.address.bufferDeviceAddress,
                        &allocation->memory));
    return wf_vk_check(
        device->vk.BindBufferMemory(device->handle, allocation->buffer, allocation->memory, 0),
        "bind memory");
}

weft_status wf_vk_back_texture(const wf_vk_device *device, wf_vk_texture *texture) {
    const memory_request wanted = {.heap = wf_vk_device_heap(&device->adapter), .best = LOCAL};
    VkMemoryRequirements needs;
    device->vk.GetImageMemoryRequirements(device->handle, texture->image, &needs);
    WF_TRY(allocate_for(device, needs, wanted, false, &texture->memory));
    return wf_vk_check(
        device->vk.BindImageMemory(device->handle, texture->image, texture->memory, 0),
        "bind memory");
}

static weft_status fill_in(const wf_vk_device *device, memory_request wanted, uint64_t size,
                           wf_memory *memory) {
    wf_vk_allocation *allocation = (wf_vk_allocation *)memory->allocation;
    bool addressed = device->adapter.address.bufferDeviceAddress;
    const uint32_t families[] = {device->adapter.family, device->adapter.transfer_family};
    const VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = size,
        .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                 VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                 VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT | wanted.usage |
                 (addressed ? VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT : 0),
        .sharingMode = wf_vk_has_transfer_family(&device->adapter) ? VK_SHARING_MODE_CONCURRENT
                                                                   : VK_SHARING_MODE_EXCLUSIVE,
        .queueFamilyIndexCount = WF_COUNT(families),
        .pQueueFamilyIndices = families,
    };
    WF_TRY(WF_VK_CREATE(device, Buffer, &info, &allocation->buffer, "create a buffer"));
    WF_TRY(back_buffer(device, wanted, allocation));
    if (wanted.least & MAPPABLE) {
        WF_VK_TRY(device->vk.MapMemory(device->handle, allocation->memory, 0, VK_WHOLE_SIZE, 0,
                                       &memory->host),
                  "map memory");
    }
    if (addressed) {
        const VkBufferDeviceAddressInfo which = {
            .sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
            .buffer = allocation->buffer,
        };
        memory->address = device->vk.GetBufferDeviceAddress(device->handle, &which);
    }
    return WEFT_OK;
}

static weft_status allocate(wf_vk_device *device, memory_request wanted, uint64_t size,
                            wf_memory *memory) {
    wf_vk_allocation *allocation = calloc(1, sizeof *allocation);
    wf_memory made = {.allocation = (wf_allocation *)allocation};
    if (!made.allocation) {
        return wf_out_of_memory();
    }
    /* Exceeding this limit is undefined behaviour, so the driver may not report it. */
    uint32_t limit = device->adapter.properties.limits.maxMemoryAllocationCount;
    weft_status status =
        device->allocation_count++ < limit
            ? fill_in(device, wanted, size, &made)
            : wf_fail(WEFT_ERROR_OUT_OF_MEMORY,
                      "the driver allows only %u allocations; use views of fewer, larger buffers",
                      limit);
    if (status != WEFT_OK) {
        wf_vk_memory_free((wf_device *)device, &made);
        return status;
    }
    *memory = made;
    return WEFT_OK;
}

weft_status wf_vk_memory_allocate(wf_device *handle, weft_memory kind, uint64_t size,
                                  wf_memory *memory) {
    wf_vk_device *device = (wf_vk_device *)handle;
    uint32_t heap = kind == WEFT_MEMORY_DEVICE ? wf_vk_device_heap(&device->adapter) : ANY;
    bool mapped = kind == WEFT_MEMORY_HOST || wf_vk_is_unified(&device->adapter);
    return allocate(
        device,
        (memory_request){heap, mapped ? MAPPABLE | CACHED : LOCAL, mapped ? MAPPABLE : 0, 0}, size,
        memory);
}

/* Kernels read this memory, so device-local memory is best. Its host-visible part (the PCIe BAR)
 * may be full, though. */
weft_status wf_vk_allocate_scratch(wf_vk_device *device, uint64_t size, wf_memory *memory) {
    VkBufferUsageFlags usage =
        device->descriptors_in_memory ? VK_BUFFER_USAGE_RESOURCE_DESCRIPTOR_BUFFER_BIT_EXT : 0;
    weft_status status =
        allocate(device, (memory_request){ANY, MAPPABLE | LOCAL, MAPPABLE, usage}, size, memory);
    return status == WEFT_ERROR_OUT_OF_MEMORY
               ? allocate(device, (memory_request){ANY, MAPPABLE, MAPPABLE, usage}, size, memory)
               : status;
}

void wf_vk_memory_free(wf_device *handle, const wf_memory *memory) {
    wf_vk_device *device = (wf_vk_device *)handle;
    wf_vk_allocation *allocation = (wf_vk_allocation *)memory->allocation;
    device->vk.DestroyBuffer(device->handle, allocation->buffer, NULL);
    device->vk.FreeMemory(device->handle, allocation->memory, NULL);
    device->allocation_count--;
    free(allocation);
}

weft_status wf_vk_memory_available(wf_device *handle, uint64_t *bytes) {
    const wf_vk_adapter *adapter = &((wf_vk_device *)handle)->adapter;
    if (wf_vk_has_extension(adapter, VK_EXT_MEMORY_BUDGET_EXTENSION_NAME)) {
        VkPhysicalDeviceMemoryBudgetPropertiesEXT budget = {
            .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT,
        };
        VkPhysicalDeviceMemoryProperties2 properties = {
            .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2,
            .pNext = &budget,
        };
        adapter->instance->GetPhysicalDeviceMemoryProperties2(adapter->handle, &properties);
        uint32_t heap = wf_vk_device_heap(adapter);
        *bytes = budget.heapBudget[heap] - wf_min(budget.heapUsage[heap], budget.heapBudget[heap]);
    }
    return WEFT_OK;
}
