/* Finds out whether work that makes no progress has lost the device.
 *
 * NVIDIA's driver reports a lost device only to a submission, and never to a wait or a query. So a
 * stalled queue is probed with empty submissions, which are harmless.
 *
 * On that driver a kernel that faults just hangs. The device counts as lost only once another
 * context has waited over 4 s for the GPU, so opening a second VkDevice brings the fault out. But
 * that also loses the device under a sound kernel in which one group runs for over 4 s. It is
 * therefore done only under WEFT_CHECK or WEFT_VULKAN_STALL_SECONDS. */
#ifndef WEFT_BACKENDS_VULKAN_STALL_H
#define WEFT_BACKENDS_VULKAN_STALL_H

#include "backends/vulkan/timeline.h"

void wf_vk_stalls_open(wf_vk_device *device);
void wf_vk_stalls_close(wf_vk_device *device);
/* Adds a timeline to those that are searched for kernels that may have faulted, or removes it. */
void wf_vk_watch(wf_vk_timeline *timeline, bool watched);
/* A thread calls this when it finds the timeline's work unfinished. It is cheap, and never waits
 * for the device. */
VkResult wf_vk_examine_stall(wf_vk_timeline *timeline);

#endif
