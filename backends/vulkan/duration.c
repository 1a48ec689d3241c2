#include "backends/vulkan/duration.h"

#include "base/util.h"

#include <spirv/unified1/spirv.h>
#include <stdlib.h>

/* The fixed estimates are for a slow integrated GPU. */
enum {
    MAX_CHEAP_CODE_WORDS = 4096,
    MAX_CHEAP_THREADS = 65536,
    COMMAND_NS = 5000,
    CHEAP_THREAD_NS = 2,
    HOST_BYTES_PER_NS = 2,
    DEVICE_BYTES_PER_NS = 32, /* This is for the memory of a discrete GPU. */
    UNTIMED_DISPATCHES = 16,  /* A submission has this many on a queue with no timestamps. */
    /* A kernel's time also depends on what its buffers hold, so samples are renewed. */
    SAMPLE_INTERVAL_NS = 1000000000,
    GRID_SIZES = 4, /* They are the three axes, and whether the grid is indirect. */
};

static bool has_loops(const uint32_t *spirv, size_t word_count) {
    enum { HEADER_WORDS = 5 };
    for (size_t at = HEADER_WORDS; at < word_count; at += spirv[at] >> SpvWordCountShift) {
        if ((spirv[at] & SpvOpCodeMask) == SpvOpLoopMerge) {
            return true;
        }
    }
    return false;
}

weft_status wf_vk_durations_init(wf_vk_durations *durations, const wf_program_desc *desc,
                                 const uint32_t *spirv, size_t word_count) {
    const uint32_t *group = desc->info->group_size;
    durations->group_threads = (uint64_t)group[0] * group[1] * group[2];
    if (word_count <= MAX_CHEAP_CODE_WORDS && !has_loops(spirv, word_count)) {
        durations->max_cheap_groups = MAX_CHEAP_THREADS / durations->group_threads;
    }
    size_t count = GRID_SIZES + desc->calling.block_size / sizeof(uint32_t);
    uint32_t *sizes = calloc(3 * count, sizeof *sizes);
    if (!sizes) {
        return wf_out_of_memory();
    }
    pthread_mutex_init(&durations->lock, NULL);
    durations->size_count = (uint32_t)count;
    durations->latest.sizes = sizes;
    durations->largest.sizes = sizes + count;
    durations->pending.sizes = sizes + 2 * count;
    return WEFT_OK;
}

void wf_vk_durations_destroy(const wf_vk_device *device, wf_vk_durations *durations) {
    if (durations->latest.sizes) {
        device->vk.DestroyQueryPool(device->handle, durations->pending.timestamps, NULL);
        pthread_mutex_destroy(&durations->lock);
        free(durations->latest.sizes);
    }
}

/* ---- Samples ---- */

static void list_sizes(const wf_dispatch *dispatch, uint32_t *sizes) {
    memcpy(sizes, dispatch->groups, sizeof dispatch->groups);
    sizes[GRID_SIZES - 1] = dispatch->indirect.memory ? UINT32_MAX : 0;
    memcpy(sizes + GRID_SIZES, dispatch->block, dispatch->block_size);
}

bool wf_vk_sample_begin(wf_vk_timeline *timeline, wf_vk_durations *durations,
                        const wf_dispatch *dispatch, VkCommandBuffer buffer) {
    const wf_vk_device *device = timeline->device;
    const VkQueryPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                        .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                        .queryCount = 2};
    VkQueryPool *timestamps = &durations->pending.timestamps;
    pthread_mutex_lock(&durations->lock);
    bool begun = !durations->pending.timeline &&
                 (*timestamps || WF_VK_CREATE(device, QueryPool, &info, timestamps,
                                              "create a query pool") == WEFT_OK);
    if (begun) {
        list_sizes(dispatch, durations->pending.sizes);
        durations->pending.timeline = timeline;
        durations->pending.serial = timeline->submitted + 1;
        device->vk.CmdResetQueryPool(buffer, *timestamps, 0, 2);
        device->vk.CmdWriteTimestamp(buffer, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, *timestamps, 0);
    }
    pthread_mutex_unlock(&durations->lock);
    return begun;
}

void wf_vk_sample_end(const wf_vk_device *device, const wf_vk_durations *durations,
                      VkCommandBuffer buffer) {
    device->vk.CmdWriteTimestamp(buffer, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT,
                                 durations->pending.timestamps, 1);
}

/* Takes in the pending sample, if its dispatch has finished. */
static void collect_sample(const wf_vk_device *device, wf_vk_durations *durations) {
    if (!durations->pending.timeline ||
        !wf_vk_timeline_has_reached(durations->pending.timeline, durations->pending.serial)) {
        return;
    }
    durations->pending.timeline = NULL;
    uint64_t ticks[2] = {0};
    if (device->vk.GetQueryPoolResults(device->handle, durations->pending.timestamps, 0, 2,
                                       sizeof ticks, ticks, sizeof *ticks,
                                       VK_QUERY_RESULT_64_BIT) != VK_SUCCESS) {
        return;
    }
    double ns = wf_vk_elapsed_ns(&device->adapter, ticks[0], ticks[1]);
    durations->latest.ns = ns > COMMAND_NS ? (uint64_t)ns : COMMAND_NS;
    durations->largest.ns = wf_max(durations->largest.ns, durations->latest.ns);
    for (uint32_t i = 0; i < durations->size_count; i++) {
        uint32_t size = durations->latest.sizes[i] = durations->pending.sizes[i];
        durations->largest.sizes[i] = (uint32_t)wf_max(durations->largest.sizes[i], size);
    }
    durations->unsampled_ns = 0;
}

/* ---- Estimates ---- */

static bool covers(const wf_vk_sample *sample, const uint32_t *sizes, uint32_t count) {
    bool covered = sample->ns != 0;
    for (uint32_t i = 0; i < count; i++) {
        covered &= sizes[i] / 2 <= sample->sizes[i];
    }
    return covered;
}

static uint64_t estimate_from_samples(const wf_vk_device *device, wf_vk_durations *durations,
                                      const wf_dispatch *dispatch, bool *wants_sample) {
    uint32_t sizes[GRID_SIZES + WF_MAX_BLOCK_SIZE / sizeof(uint32_t)];
    uint32_t count = GRID_SIZES + dispatch->block_size / sizeof(uint32_t);
    list_sizes(dispatch, sizes);
    pthread_mutex_lock(&durations->lock);
    collect_sample(device, durations);
    uint64_t ns = covers(&durations->latest, sizes, count)    ? durations->latest.ns
                  : covers(&durations->largest, sizes, count) ? durations->largest.ns
                                                              : WF_VK_UNKNOWN_NS;
    durations->unsampled_ns = wf_min(durations->unsampled_ns + ns, SAMPLE_INTERVAL_NS);
    *wants_sample = durations->unsampled_ns == SAMPLE_INTERVAL_NS && !durations->pending.timeline;
    pthread_mutex_unlock(&durations->lock);
    return ns;
}

uint64_t wf_vk_estimate_dispatch(const wf_vk_device *device, wf_vk_durations *durations,
                                 const wf_dispatch *dispatch, bool *wants_sample) {
    uint64_t groups = (uint64_t)dispatch->groups[0] * dispatch->groups[1] * dispatch->groups[2];
    if (groups <= durations->max_cheap_groups && !dispatch->indirect.memory) {
        return COMMAND_NS + groups * durations->group_threads * CHEAP_THREAD_NS;
    }
    return device->adapter.queues.timestampValidBits
               ? estimate_from_samples(device, durations, dispatch, wants_sample)
               : WF_VK_SUBMISSION_NS / UNTIMED_DISPATCHES;
}

uint64_t wf_vk_estimate_transfer(const wf_vk_device *device, const wf_command *command) {
    bool copies = command->type == WF_COPY;
    const wf_range *to = copies                     ? &command->copy.to
                         : command->type == WF_FILL ? &command->fill.to
                                                    : &command->load.from;
    bool fast = device->adapter.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU &&
                !to->memory->host && !(copies && command->copy.from.memory->host);
    return COMMAND_NS + (fast ? to->size / DEVICE_BYTES_PER_NS : to->size / HOST_BYTES_PER_NS);
}
