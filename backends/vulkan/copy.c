#include "backends/vulkan/copy.h"

#include "backends/vulkan/program.h"
#include "base/util.h"

#include <spirv-tools/libspirv.h>

enum {
    GROUP_THREADS = 256,
    GROUP_SIZE = 16 * GROUP_THREADS,
    ALIGNMENT = 256,          /* what every device can bind at */
    PART_SIZE = 64 << 20,     /* within what every device can bind, and cover with one launch */
    MAX_HOST_SIZE = 64 << 10, /* past this, the copy engine is the better way over the bus */
};

extern const weft_source wf_vk_copy_source[];

static void create_copier(wf_vk_device *device) {
    static const weft_resource_info resources[] = {{.count = 1, .used = true},
                                                   {.binding = 1, .count = 1, .used = true}};
    static const weft_kernel_info info = {.resources = resources, .resource_count = 2};
    spv_context context = spvContextCreate(SPV_ENV_VULKAN_1_1);
    spv_binary binary = NULL;
    if (spvTextToBinary(context, wf_vk_copy_source->code, wf_vk_copy_source->size, &binary, NULL) ==
        SPV_SUCCESS) {
        const wf_bytes spirv = {.data = (char *)binary->code,
                                .size = binary->wordCount * sizeof(uint32_t)};
        const wf_program_desc desc = {.code.text = &spirv,
                                      .info = &info,
                                      .calling.block_size = sizeof((wf_vk_copy_part *)0)->push,
                                      .slot_count = 2};
        wf_program *made = NULL;
        wf_vk_program_create((wf_device *)device, &desc, NULL, NULL, &made);
        device->copier = made;
    }
    spvBinaryDestroy(binary);
    spvContextDestroy(context);
}

/* The kernel reads and binds whole words, which a user's buffer may not end on. */
static bool suits(const wf_range *range) {
    return !range ||
           (wf_vk_is_own(range->memory) && (!range->memory->host || range->size <= MAX_HOST_SIZE));
}

wf_program *wf_vk_copier(wf_vk_device *device, const wf_range *to, const wf_range *from) {
    const VkPhysicalDeviceProperties *properties = &device->adapter.properties;
    if (properties->deviceType != VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU || !suits(to) ||
        !suits(from) || properties->limits.maxComputeWorkGroupInvocations < GROUP_THREADS ||
        properties->limits.maxComputeWorkGroupSize[0] < GROUP_THREADS) {
        return NULL;
    }
    if (!device->copier) {
        pthread_mutex_lock(&device->build_lock);
        if (!device->copier) {
            create_copier(device);
        }
        pthread_mutex_unlock(&device->build_lock);
    }
    return device->copier;
}

/* Takes `size` bytes off the front of a range, and gives what can be bound to hold them. */
static wf_range take_front(wf_range *range, uint64_t size) {
    uint64_t shift = range->offset % ALIGNMENT;
    wf_range bound = {range->memory, range->offset - shift,
                      wf_round_up(shift + size, sizeof(uint32_t))};
    range->offset += size;
    range->size -= size;
    return bound;
}

void wf_vk_next_copy_part(wf_program *copier, wf_range *to, wf_range *from, bool repeats,
                          wf_vk_copy_part *part) {
    uint32_t to_shift = to->offset % ALIGNMENT;
    uint32_t size = (uint32_t)wf_min(to->size, PART_SIZE - to_shift);
    part->push[0] = to_shift / sizeof(uint32_t);
    part->push[1] = (to_shift + size) / sizeof(uint32_t) - 1;
    part->push[2] = repeats ? 0 : (uint32_t)(from->offset % ALIGNMENT) - to_shift;
    part->push[3] = repeats ? 0 : UINT32_MAX;
    part->slots[0] = take_front(to, size);
    part->slots[1] = repeats ? *from : take_front(from, size);
    part->dispatch = (wf_dispatch){
        .program = copier,
        .groups = {(uint32_t)wf_divide_up(to_shift + size, GROUP_SIZE), 1, 1},
        .slots = part->slots,
        .slot_count = WF_COUNT(part->slots),
        .block = part->push,
        .block_size = sizeof part->push,
    };
}
