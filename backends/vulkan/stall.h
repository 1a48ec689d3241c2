/* Finds out whether work that makes no progress has lost the device.
 *
 * NVIDIA's driver reports a loss to no wait or query, but only to a submission. And a kernel that
 * faults there merely stops: the driver gives the device up only once another context has waited
 * over 4 s for the chip. So a stall is always probed with empty submissions, which are harmless.
 *
 * Opening a second VkDevice makes the driver report such a fault, but it also loses the device
 * under a sound kernel with a group that runs for over 4 s. That is done only under WEFT_CHECK or
 * WEFT_VULKAN_STALL_SECONDS. */
#ifndef WEFT_BACKENDS_VULKAN_STALL_H
#define WEFT_BACKENDS_VULKAN_STALL_H

#include "backends/vulkan/timeline.h"

void wf_vk_stalls_open(wf_vk_device *device);
void wf_vk_stalls_close(wf_vk_device *device);
/* Adds a timeline to those of its device that are looked at, or removes it. */
void wf_vk_watch(wf_vk_timeline *timeline, bool watched);
/* For whoever finds the timeline's work unfinished. Cheap, and never waits for the device. */
VkResult wf_vk_examine_stall(wf_vk_timeline *timeline);

#endif
