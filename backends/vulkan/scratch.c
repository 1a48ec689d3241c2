#include "backends/vulkan/scratch.h"

#include "backends/vulkan/memory.h"
#include "base/util.h"

#include <stdlib.h>

enum { CHUNK_SIZE = 32 << 10, SLAB_CHUNKS = 32, POOL_DESCRIPTORS = 1024 };

typedef struct wf_vk_chunk {
    wf_vk_fifo_entry entry;
    uint64_t used; /* It counts bytes or descriptors. */
    const wf_memory *memory;
    uint64_t offset;
    VkDescriptorPool pool;
} chunk;

/* Queues and graphs share allocations, of which there may be only a few thousand. */
typedef struct wf_vk_slab {
    struct wf_vk_slab *next;
    wf_memory memory;
    chunk chunks[SLAB_CHUNKS];
} slab;

typedef weft_status (*chunk_maker)(wf_vk_device *device, chunk **made);

static void add_spare(wf_vk_device *device, chunk *spare) {
    spare->entry.next = (wf_vk_fifo_entry *)device->scratch.spare;
    device->scratch.spare = spare;
}

static weft_status add_slab(wf_vk_device *device) {
    slab *made = calloc(1, sizeof *made);
    weft_status status =
        made ? wf_vk_allocate_scratch(device, (uint64_t)SLAB_CHUNKS * CHUNK_SIZE, &made->memory)
             : wf_out_of_memory();
    if (status != WEFT_OK) {
        free(made);
        return status;
    }
    made->next = device->scratch.slabs;
    device->scratch.slabs = made;
    for (uint64_t i = 0; i < SLAB_CHUNKS; i++) {
        made->chunks[i] = (chunk){.memory = &made->memory, .offset = i * CHUNK_SIZE};
        add_spare(device, &made->chunks[i]);
    }
    return WEFT_OK;
}

static weft_status take_memory(wf_vk_device *device, chunk **taken) {
    pthread_mutex_lock(&device->scratch.lock);
    weft_status status = device->scratch.spare ? WEFT_OK : add_slab(device);
    if (status == WEFT_OK) {
        *taken = device->scratch.spare;
        device->scratch.spare = (chunk *)(*taken)->entry.next;
    }
    pthread_mutex_unlock(&device->scratch.lock);
    return status;
}

static weft_status make_pool(wf_vk_device *device, chunk **made) {
    static const VkDescriptorPoolSize sizes[] = {
        {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, POOL_DESCRIPTORS},
        {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, POOL_DESCRIPTORS},
        {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, POOL_DESCRIPTORS},
        {VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, POOL_DESCRIPTORS},
    };
    const VkDescriptorPoolCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
        .maxSets = POOL_DESCRIPTORS,
        .poolSizeCount = WF_COUNT(sizes),
        .pPoolSizes = sizes,
    };
    *made = calloc(1, sizeof **made);
    weft_status status = *made ? WF_VK_CREATE(device, DescriptorPool, &info, &(*made)->pool,
                                              "create a descriptor pool")
                               : wf_out_of_memory();
    if (status != WEFT_OK) {
        free(*made);
    }
    return status;
}

/* Appends an empty chunk, which is recycled if the oldest one is free. */
static weft_status renew(const wf_vk_scratch *scratch, wf_vk_fifo *fifo, chunk_maker make) {
    wf_vk_device *device = scratch->device;
    chunk *next = (chunk *)wf_vk_reclaim(scratch->timeline, fifo);
    if (!next) {
        WF_TRY(make(device, &next));
    } else if (next->pool) {
        device->vk.ResetDescriptorPool(device->handle, next->pool, 0);
    }
    next->used = 0;
    wf_vk_fifo_push(fifo, &next->entry);
    return WEFT_OK;
}

/* Reserves `amount` in the last chunk, after appending a new one if that is too full. */
static weft_status take_from_chunk(const wf_vk_scratch *scratch, wf_vk_fifo *fifo, chunk_maker make,
                                   uint64_t amount, uint64_t capacity) {
    if (!fifo->first || ((chunk *)fifo->last)->used + amount > capacity) {
        WF_TRY(renew(scratch, fifo, make));
    }
    ((chunk *)fifo->last)->used += amount;
    fifo->last->serial = scratch->timeline ? scratch->timeline->submitted + 1 : 0;
    return WEFT_OK;
}

weft_status wf_vk_scratch_memory(wf_vk_scratch *scratch, uint32_t size, wf_range *range) {
    const wf_vk_adapter *adapter = &scratch->device->adapter;
    const VkPhysicalDeviceLimits *limits = &adapter->properties.limits;
    uint64_t mask = (limits->minUniformBufferOffsetAlignment - 1) |
                    (limits->minStorageBufferOffsetAlignment - 1) |
                    (wf_max(adapter->descriptor_sizes.descriptorBufferOffsetAlignment, 16) - 1);
    uint64_t room = (size + mask) & ~mask;
    WF_TRY(take_from_chunk(scratch, &scratch->memory, take_memory, room, CHUNK_SIZE));
    const chunk *last = (chunk *)scratch->memory.last;
    *range = (wf_range){last->memory, last->offset + last->used - room, size};
    return WEFT_OK;
}

weft_status wf_vk_scratch_copy(wf_vk_scratch *scratch, const void *data, uint32_t size,
                               wf_range *range) {
    WF_TRY(wf_vk_scratch_memory(scratch, wf_round_up(size, 16), range));
    memcpy((char *)range->memory->host + range->offset, data, size);
    return WEFT_OK;
}

weft_status wf_vk_scratch_set(wf_vk_scratch *scratch, const wf_vk_layout *layout,
                              VkDescriptorSet *set) {
    const wf_vk_device *device = scratch->device;
    WF_TRY(take_from_chunk(scratch, &scratch->pools, make_pool,
                           layout->descriptor_count + layout->texture_count, POOL_DESCRIPTORS));
    const VkDescriptorSetAllocateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
        .descriptorPool = ((chunk *)scratch->pools.last)->pool,
        .descriptorSetCount = 1,
        .pSetLayouts = &layout->set,
    };
    return wf_vk_check(device->vk.AllocateDescriptorSets(device->handle, &info, set),
                       "allocate a descriptor set");
}

void wf_vk_scratch_free(wf_vk_scratch *scratch) {
    wf_vk_device *device = scratch->device;
    pthread_mutex_lock(&device->scratch.lock);
    while (scratch->memory.first) {
        add_spare(device, (chunk *)wf_vk_fifo_pop(&scratch->memory));
    }
    pthread_mutex_unlock(&device->scratch.lock);
    for (chunk *pool; (pool = (chunk *)wf_vk_fifo_pop(&scratch->pools)); free(pool)) {
        device->vk.DestroyDescriptorPool(device->handle, pool->pool, NULL);
    }
}

void wf_vk_scratch_close(wf_vk_device *device) {
    for (slab *each; (each = device->scratch.slabs); free(each)) {
        device->scratch.slabs = each->next;
        wf_vk_memory_free((wf_device *)device, &each->memory);
    }
}
