/* Writes commands into command buffers, for a queue or a graph. */
#ifndef WEFT_BACKENDS_VULKAN_RECORDER_H
#define WEFT_BACKENDS_VULKAN_RECORDER_H

#include "backends/vulkan/program.h"
#include "backends/vulkan/scratch.h"

typedef enum wf_vk_stage {
    WF_VK_COMPUTE,
    WF_VK_TRANSFER,
    WF_VK_INDIRECT,
    WF_VK_STAGES
} wf_vk_stage;

typedef struct wf_vk_recorder {
    wf_vk_device *device;
    bool copies_only; /* It records for the transfer queue. */
    VkCommandPool pool;
    VkCommandBuffer buffer; /* The buffer that is being recorded, or null. */

    /* The core's barriers order all earlier commands before all later ones. Here a barrier is
     * delayed until a stage is next used, and names only the stages which that stage has not yet
     * waited for. `unawaited` has those for each stage. */
    VkPipelineStageFlags recent; /* The stages used since the core's last barrier. */
    VkPipelineStageFlags unawaited[WF_VK_STAGES];
    bool host_may_read;    /* The open buffer may write mapped memory. */
    bool may_fault;        /* The open buffer has a kernel that can fault. */
    uint64_t estimated_ns; /* How long the open buffer will run. */

    const wf_vk_pipeline *pipeline; /* This and the next three are bound in the open buffer. */
    const wf_memory *descriptor_memory;
    wf_range ranges[WF_VK_MAX_DESCRIPTORS];
    unsigned char block[WF_MAX_BLOCK_SIZE];

    wf_vk_scratch scratch;
} wf_vk_recorder;

/* `recorder` arrives zeroed, and must be destroyed after a failure too. A graph has no timeline,
 * and keeps its scratch memory until then. */
weft_status wf_vk_recorder_create(wf_vk_device *device, wf_vk_timeline *timeline,
                                  wf_vk_recorder *recorder);
void wf_vk_recorder_destroy(wf_vk_recorder *recorder);

/* Opens `*buffer`, after allocating it if it is null. */
weft_status wf_vk_record_begin(wf_vk_recorder *recorder, VkCommandBufferUsageFlags usage,
                               VkCommandBuffer *buffer);
weft_status wf_vk_record(wf_vk_recorder *recorder, const wf_command *command);
/* Makes later commands wait for all work that was submitted to the VkQueue before them. */
void wf_vk_record_after_all(wf_vk_recorder *recorder);
/* Closes the buffer, with its writes made visible to the host. */
weft_status wf_vk_record_end(wf_vk_recorder *recorder);

#endif
