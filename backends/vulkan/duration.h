/* Estimates how long commands keep the GPU busy, so that a submission can be ended in time. Windows
 * and amdgpu reset the GPU when one submission runs for 2 s.
 *
 * A short kernel without loops on a small grid is cheap on any chip. Any other dispatch is compared
 * with dispatches of its program that were timed on the device. If its grid or one of its arguments
 * is more than twice as large as in those, its duration is unknown: it then ends its submission,
 * and is timed itself. */
#ifndef WEFT_BACKENDS_VULKAN_DURATION_H
#define WEFT_BACKENDS_VULKAN_DURATION_H

#include "backends/vulkan/timeline.h"

/* A submission ends with the command that takes its estimate to this. */
#define WF_VK_SUBMISSION_NS UINT64_C(100000000)
#define WF_VK_UNKNOWN_NS (UINT64_C(1) << 48)

/* How long a dispatch took. Its `sizes` are its grid and the words of its arguments. */
typedef struct wf_vk_sample {
    uint32_t *sizes;
    uint64_t ns; /* It is 0 until there is a sample. */
} wf_vk_sample;

/* What is known about the duration of one program's dispatches. */
typedef struct wf_vk_durations {
    uint64_t group_threads;
    uint64_t max_cheap_groups;

    pthread_mutex_t lock; /* It guards the rest. */
    uint32_t size_count;
    wf_vk_sample latest;
    wf_vk_sample largest;  /* It has the maximum of each member over all samples. */
    uint64_t unsampled_ns; /* The sum of the estimates since the latest sample. */
    struct {
        uint32_t *sizes;
        VkQueryPool timestamps;
        wf_vk_timeline *timeline; /* It is null unless a dispatch is being timed. */
        uint64_t serial;
    } pending;
} wf_vk_durations;

/* `durations` arrives zeroed, and must be destroyed after a failure too. */
weft_status wf_vk_durations_init(wf_vk_durations *durations, const wf_program_desc *desc,
                                 const uint32_t *spirv, size_t word_count);
void wf_vk_durations_destroy(const wf_vk_device *device, wf_vk_durations *durations);

/* Returns nanoseconds or WF_VK_UNKNOWN_NS. Sets `*wants_sample` if the dispatch should be timed. */
uint64_t wf_vk_estimate_dispatch(const wf_vk_device *device, wf_vk_durations *durations,
                                 const wf_dispatch *dispatch, bool *wants_sample);
uint64_t wf_vk_estimate_transfer(const wf_vk_device *device, const wf_command *command);

/* These record the timestamps around a dispatch of the timeline's next submission. The first may
 * decline, and the second must then be left out. */
bool wf_vk_sample_begin(wf_vk_timeline *timeline, wf_vk_durations *durations,
                        const wf_dispatch *dispatch, VkCommandBuffer buffer);
void wf_vk_sample_end(const wf_vk_device *device, const wf_vk_durations *durations,
                      VkCommandBuffer buffer);

#endif
