#include "backends/vulkan/scratch.h"

#include "base/util.h"

#include <stdlib.h>
#include <string.h>

enum { SPILL_BYTES = 256 << 10, POOL_DESCRIPTORS = 1024 };

typedef struct chunk {
    wf_vk_lease lease;
    uint64_t used; /* bytes or descriptors */
    wf_memory memory;
    VkDescriptorPool pool;
} chunk;

typedef weft_status (*chunk_maker)(const wf_vk_device *device, chunk *made);

static weft_status make_spill(const wf_vk_device *device, chunk *made) {
    return wf_vk_memory_allocate((wf_device *)device, WEFT_MEMORY_HOST, SPILL_BYTES, &made->memory);
}

static weft_status make_pool(const wf_vk_device *device, chunk *made) {
    static const VkDescriptorPoolSize sizes[] = {
        {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, POOL_DESCRIPTORS},
        {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, POOL_DESCRIPTORS},
    };
    const VkDescriptorPoolCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
        .maxSets = POOL_DESCRIPTORS,
        .poolSizeCount = WF_COUNT(sizes),
        .pPoolSizes = sizes,
    };
    return WF_VK_CREATE(device, DescriptorPool, &info, &made->pool, "create a descriptor pool");
}

/* Puts an empty chunk at the ring's end. */
static weft_status renew(const wf_vk_scratch *scratch, wf_vk_ring *ring, chunk_maker make) {
    const wf_vk_device *device = scratch->device;
    chunk *next = (chunk *)wf_vk_reclaim(scratch->timeline, ring);
    if (!next) {
        next = calloc(1, sizeof *next);
        weft_status status = next ? make(device, next) : wf_out_of_memory();
        if (status != WEFT_OK) {
            free(next);
            return status;
        }
    } else if (next->pool) {
        device->vk.ResetDescriptorPool(device->handle, next->pool, 0);
    }
    next->used = 0;
    wf_vk_ring_push(ring, &next->lease);
    return WEFT_OK;
}

/* Takes `amount` from the end of the ring's last chunk. */
static weft_status draw(const wf_vk_scratch *scratch, wf_vk_ring *ring, chunk_maker make,
                        uint64_t amount, uint64_t capacity) {
    if (!ring->first || ((chunk *)ring->last)->used + amount > capacity) {
        WF_TRY(renew(scratch, ring, make));
    }
    ((chunk *)ring->last)->used += amount;
    ring->last->serial = scratch->timeline ? scratch->timeline->submitted + 1 : 0;
    return WEFT_OK;
}

weft_status wf_vk_scratch_spill(wf_vk_scratch *scratch, const void *block, uint32_t size,
                                VkDescriptorBufferInfo *spilled) {
    uint64_t range = wf_round_up(size, 16);
    uint64_t room = wf_round_up(
        range, scratch->device->adapter.properties.limits.minUniformBufferOffsetAlignment);
    WF_TRY(draw(scratch, &scratch->spills, make_spill, room, SPILL_BYTES));
    const chunk *last = (chunk *)scratch->spills.last;
    *spilled = (VkDescriptorBufferInfo){wf_vk_buffer(&last->memory), last->used - room, range};
    memcpy((char *)last->memory.host + spilled->offset, block, size);
    return WEFT_OK;
}

weft_status wf_vk_scratch_set(wf_vk_scratch *scratch, const wf_vk_program *program,
                              VkDescriptorSet *set) {
    const wf_vk_device *device = scratch->device;
    WF_TRY(draw(scratch, &scratch->pools, make_pool, program->descriptor_count, POOL_DESCRIPTORS));
    const VkDescriptorSetAllocateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
        .descriptorPool = ((chunk *)scratch->pools.last)->pool,
        .descriptorSetCount = 1,
        .pSetLayouts = &program->set_layout,
    };
    return wf_vk_check(device->vk.AllocateDescriptorSets(device->handle, &info, set),
                       "allocate a descriptor set");
}

void wf_vk_scratch_free(wf_vk_scratch *scratch) {
    const wf_vk_device *device = scratch->device;
    for (chunk *spill; (spill = (chunk *)wf_vk_ring_pop(&scratch->spills)); free(spill)) {
        wf_vk_memory_free((wf_device *)device, &spill->memory);
    }
    for (chunk *pool; (pool = (chunk *)wf_vk_ring_pop(&scratch->pools)); free(pool)) {
        device->vk.DestroyDescriptorPool(device->handle, pool->pool, NULL);
    }
}
