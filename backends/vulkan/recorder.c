#include "backends/vulkan/recorder.h"

#include "backends/vulkan/texture.h"
#include "base/util.h"

#include <string.h>

/* ---- Barriers ---- */

static const struct {
    VkPipelineStageFlags bit;
    VkAccessFlags reads, writes;
} stages[WF_VK_STAGES] = {
    [WF_VK_COMPUTE] = {VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                       VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_UNIFORM_READ_BIT,
                       VK_ACCESS_SHADER_WRITE_BIT},
    [WF_VK_TRANSFER] = {VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_READ_BIT,
                        VK_ACCESS_TRANSFER_WRITE_BIT},
    [WF_VK_INDIRECT] = {VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT, VK_ACCESS_INDIRECT_COMMAND_READ_BIT,
                        0},
};

static void barrier(const wf_vk_recorder *recorder, VkPipelineStageFlags from,
                    VkPipelineStageFlags to, VkAccessFlags access) {
    from = recorder->copies_only ? VK_PIPELINE_STAGE_TRANSFER_BIT : from;
    VkMemoryBarrier memory = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER, .dstAccessMask = access};
    for (int i = 0; i < WF_VK_STAGES; i++) {
        memory.srcAccessMask |= from & stages[i].bit ? stages[i].writes : 0;
    }
    recorder->device->vk.CmdPipelineBarrier(recorder->buffer, from, to, 0, 1, &memory, 0, NULL, 0,
                                            NULL);
}

static void separate(wf_vk_recorder *recorder) {
    for (int i = 0; i < WF_VK_STAGES; i++) {
        recorder->unawaited[i] |= recorder->recent;
    }
    recorder->recent = 0;
}

void wf_vk_record_after_all(wf_vk_recorder *recorder) {
    for (int i = 0; i < WF_VK_STAGES; i++) {
        recorder->recent |= stages[i].bit;
    }
    separate(recorder);
}

/* Records the barrier that is due, if any, before a command that uses the stages in `used`. */
static void enter(wf_vk_recorder *recorder, VkPipelineStageFlags used) {
    VkPipelineStageFlags from = 0;
    VkAccessFlags access = 0;
    for (int i = 0; i < WF_VK_STAGES; i++) {
        if (used & stages[i].bit) {
            from |= recorder->unawaited[i];
            access |= stages[i].reads | stages[i].writes;
            recorder->unawaited[i] = 0;
        }
    }
    if (from) {
        barrier(recorder, from, used, access);
    }
    recorder->recent |= used;
}

/* ---- Dispatches ---- */

/* Takes over the dispatch's ranges, and returns whether any differs from the one that is bound. */
static bool take_slots(wf_vk_recorder *recorder, const wf_dispatch *dispatch, bool *addressed) {
    bool changed = false;
    for (uint32_t i = 0; i < dispatch->slot_count; i++) {
        const wf_range *slot = &dispatch->slots[i];
        wf_range *bound = &recorder->ranges[i];
        changed |= bound->memory != slot->memory || bound->offset != slot->offset ||
                   bound->size != slot->size;
        *bound = *slot;
        *addressed &= slot->memory->address != 0;
        recorder->host_may_read |= slot->memory->host != NULL;
    }
    return changed;
}

static weft_status bind_in_memory(wf_vk_recorder *recorder, const wf_vk_layout *layout) {
    const wf_vk_device *device = recorder->device;
    wf_range room;
    WF_TRY(wf_vk_scratch_memory(&recorder->scratch, layout->size, &room));
    wf_vk_layout_write(device, layout, recorder->ranges, (char *)room.memory->host + room.offset);
    if (room.memory != recorder->descriptor_memory) {
        const VkDescriptorBufferBindingInfoEXT info = {
            .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_BUFFER_BINDING_INFO_EXT,
            .address = room.memory->address,
            .usage = VK_BUFFER_USAGE_RESOURCE_DESCRIPTOR_BUFFER_BIT_EXT,
        };
        device->vk.CmdBindDescriptorBuffersEXT(recorder->buffer, 1, &info);
        recorder->descriptor_memory = room.memory;
    }
    device->vk.CmdSetDescriptorBufferOffsetsEXT(recorder->buffer, VK_PIPELINE_BIND_POINT_COMPUTE,
                                                layout->handle, 0, 1, &(uint32_t){0}, &room.offset);
    return WEFT_OK;
}

static weft_status bind_descriptors(wf_vk_recorder *recorder, const wf_vk_layout *layout,
                                    wf_texture *const *textures) {
    if (layout->mode == WF_VK_IN_MEMORY) {
        return bind_in_memory(recorder, layout);
    }
    VkDescriptorSet set = VK_NULL_HANDLE;
    if (layout->mode == WF_VK_IN_SET) {
        WF_TRY(wf_vk_scratch_set(&recorder->scratch, layout, &set));
    }
    wf_vk_layout_bind(recorder->device, layout, recorder->ranges, textures, recorder->buffer, set);
    recorder->descriptor_memory = NULL;
    return WEFT_OK;
}

/* Records only the state that differs from the previous dispatch. After a failure the command
 * buffer must not name the program, since the caller may then destroy it. */
static weft_status bind(wf_vk_recorder *recorder, const wf_dispatch *dispatch) {
    const wf_vk_functions *vk = &recorder->device->vk;
    wf_vk_program *program = (wf_vk_program *)dispatch->program;
    const wf_vk_pipeline *previous = recorder->pipeline;
    const wf_vk_pipeline *pipeline = &program->pipeline;
    recorder->pipeline = NULL; /* It is set again once nothing can fail. */
    bool addressed = true;
    bool rebind = take_slots(recorder, dispatch, &addressed);
    if (!addressed && program->by_address) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED,
                       "a kernel with more buffers than the device can bind needs their addresses, "
                       "and a wrapped buffer has none");
    }
    if (!addressed && pipeline->layout.mode == WF_VK_IN_MEMORY) {
        WF_TRY(wf_vk_program_fallback(recorder->device, program, &pipeline));
    }
    bool fresh = pipeline != previous;
    uint32_t size = dispatch->block_size;
    bool new_block = size && (fresh || memcmp(recorder->block, dispatch->block, size) != 0);
    if ((new_block || program->by_address) && program->spilled) {
        uint32_t place = program->by_address ? 0 : dispatch->slot_count;
        WF_TRY(wf_vk_scratch_copy(&recorder->scratch, dispatch->block, size,
                                  &recorder->ranges[place]));
        rebind = true;
    }
    if (((rebind || fresh) && pipeline->layout.descriptor_count) || dispatch->textures) {
        WF_TRY(bind_descriptors(recorder, &pipeline->layout, dispatch->textures));
    }

    recorder->pipeline = pipeline;
    if (fresh) {
        vk->CmdBindPipeline(recorder->buffer, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline->handle);
        recorder->host_may_read |= program->uses_addresses;
        recorder->may_fault |= program->may_fault;
    }
    if (new_block) {
        memcpy(recorder->block, dispatch->block, size);
    }
    if (new_block && !program->spilled) {
        vk->CmdPushConstants(recorder->buffer, pipeline->layout.handle, VK_SHADER_STAGE_COMPUTE_BIT,
                             0, size, dispatch->block);
    }
    return WEFT_OK;
}

static weft_status record_dispatch(wf_vk_recorder *recorder, const wf_dispatch *dispatch,
                                   bool sampled) {
    const wf_vk_functions *vk = &recorder->device->vk;
    const wf_range *counts = &dispatch->indirect;
    enter(recorder, stages[WF_VK_COMPUTE].bit | (counts->memory ? stages[WF_VK_INDIRECT].bit : 0));
    WF_TRY(bind(recorder, dispatch));
    wf_vk_durations *durations = &((wf_vk_program *)dispatch->program)->durations;
    sampled = sampled &&
              wf_vk_sample_begin(recorder->scratch.timeline, durations, dispatch, recorder->buffer);
    if (counts->memory) {
        vk->CmdDispatchIndirect(recorder->buffer, wf_vk_buffer(counts->memory), counts->offset);
    } else {
        vk->CmdDispatch(recorder->buffer, dispatch->groups[0], dispatch->groups[1],
                        dispatch->groups[2]);
    }
    if (sampled) {
        wf_vk_sample_end(recorder->device, durations, recorder->buffer);
    }
    return WEFT_OK;
}

static weft_status record_kernel(wf_vk_recorder *recorder, const wf_dispatch *dispatch) {
    wf_vk_durations *durations = &((wf_vk_program *)dispatch->program)->durations;
    bool sampled = false;
    recorder->estimated_ns +=
        wf_vk_estimate_dispatch(recorder->device, durations, dispatch, &sampled);
    sampled = sampled && recorder->scratch.timeline; /* A graph takes no samples. */
    if (sampled) { /* Earlier work must not hide any of its time. */
        wf_vk_record_after_all(recorder);
    }
    return record_dispatch(recorder, dispatch, sampled);
}

/* ---- Transfers ---- */

static void enter_transfer(wf_vk_recorder *recorder, const wf_range *to) {
    enter(recorder, stages[WF_VK_TRANSFER].bit);
    recorder->host_may_read |= to->memory->host != NULL;
}

static void copy_natively(wf_vk_recorder *recorder, wf_range to, wf_range from) {
    if (to.size) {
        const VkBufferCopy region = {from.offset, to.offset, to.size};
        enter_transfer(recorder, &to);
        recorder->device->vk.CmdCopyBuffer(recorder->buffer, wf_vk_buffer(from.memory),
                                           wf_vk_buffer(to.memory), 1, &region);
    }
}

/* The kernel binds whole words, and a user's buffer may end inside one. */
static bool suits_kernel(const wf_range *range) {
    enum { MAX_HOST_SIZE = 64 << 10 }; /* Past this, the copy engine crosses the bus faster. */
    return wf_vk_is_own(range->memory) && (!range->memory->host || range->size <= MAX_HOST_SIZE);
}

/* A discrete GPU's copy engine is several times slower than a kernel within device memory, and
 * switching to it and back takes 5 us. */
static bool prefers_kernel(const wf_vk_recorder *recorder, const wf_range *to,
                           const wf_range *from) {
    wf_vk_device *device = recorder->device;
    if (device->adapter.properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU ||
        recorder->copies_only || !suits_kernel(to) || !suits_kernel(from)) {
        return false;
    }
    /* If the kernel cannot be built, the driver's commands remain in use. */
    if (!device->transfer_kernel.program) {
        pthread_mutex_lock(&device->build_lock);
        wf_transfer_kernel_build(&device->transfer_kernel);
        pthread_mutex_unlock(&device->build_lock);
    }
    return device->transfer_kernel.program;
}

static weft_status transfer_by_kernel(wf_vk_recorder *recorder, wf_command command) {
    const wf_range *to = command.type == WF_COPY ? &command.copy.to : &command.fill.to;
    bool host_may_read = recorder->host_may_read || to->memory->host;
    wf_transfer_part part;
    while (wf_transfer_next_part(&recorder->device->transfer_kernel, &command, &part)) {
        WF_TRY(record_dispatch(recorder, &part.dispatch, false));
    }
    recorder->host_may_read = host_may_read; /* The source is only read. */
    return WEFT_OK;
}

static wf_range slice(wf_range range, uint64_t offset, uint64_t size) {
    return (wf_range){range.memory, range.offset + offset, size};
}

/* The kernel takes only the target's whole words, since other commands may be writing the bytes
 * beside them. */
static weft_status record_copy(wf_vk_recorder *recorder, wf_range to, wf_range from) {
    enum { WORD = sizeof(uint32_t) };
    uint64_t head =
        prefers_kernel(recorder, &to, &from) ? wf_min((0 - to.offset) % WORD, to.size) : to.size;
    uint64_t tail = (to.size - head) % WORD;
    uint64_t body = to.size - head - tail;
    const wf_command words = {.type = WF_COPY,
                              .copy = {slice(to, head, body), slice(from, head, body)}};
    WF_TRY(transfer_by_kernel(recorder, words));
    copy_natively(recorder, slice(to, 0, head), from);
    copy_natively(recorder, slice(to, head + body, tail), slice(from, head + body, tail));
    return WEFT_OK;
}

static weft_status record_fill(wf_vk_recorder *recorder, const wf_command *command) {
    const wf_range *to = &command->fill.to;
    if (prefers_kernel(recorder, to, to)) {
        return transfer_by_kernel(recorder, *command);
    }
    enter_transfer(recorder, to);
    recorder->device->vk.CmdFillBuffer(recorder->buffer, wf_vk_buffer(to->memory), to->offset,
                                       to->size, command->fill.pattern);
    return WEFT_OK;
}

static weft_status record_load(wf_vk_recorder *recorder, const wf_command *command) {
    const wf_vk_device *device = recorder->device;
    const wf_texture_desc *desc = command->load.desc;
    bool by_loader = ((const wf_vk_texture *)command->load.to)->storage_view;
    weft_status status = WEFT_OK;
    enter(recorder, stages[by_loader ? WF_VK_COMPUTE : WF_VK_TRANSFER].bit);
    wf_vk_change_layout(device, command, true, recorder->buffer);
    if (by_loader) {
        const uint32_t block[] = {desc->levels[0].width, desc->levels[0].height,
                                  (uint32_t)weft_format_size(desc->format), 0};
        wf_dispatch dispatch = wf_loader_dispatch(device->texture_loader, command);
        dispatch.block = block;
        dispatch.block_size = sizeof block;
        status = record_dispatch(recorder, &dispatch, false);
    } else {
        wf_vk_copy_to_texture(device, command, recorder->buffer);
    }
    wf_vk_change_layout(device, command, false, recorder->buffer);
    return status;
}

weft_status wf_vk_record(wf_vk_recorder *recorder, const wf_command *command) {
    if (command->barrier) {
        separate(recorder);
    }
    if (command->type == WF_DISPATCH) {
        return record_kernel(recorder, &command->dispatch);
    }
    recorder->estimated_ns += wf_vk_estimate_transfer(recorder->device, command);
    if (command->type == WF_LOAD_TEXTURE) {
        return record_load(recorder, command);
    }
    return command->type == WF_COPY ? record_copy(recorder, command->copy.to, command->copy.from)
                                    : record_fill(recorder, command);
}

/* ---- Command buffers ---- */

weft_status wf_vk_record_begin(wf_vk_recorder *recorder, VkCommandBufferUsageFlags usage,
                               VkCommandBuffer *buffer) {
    const wf_vk_device *device = recorder->device;
    if (!*buffer) {
        const VkCommandBufferAllocateInfo info = {
            .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
            .commandPool = recorder->pool,
            .commandBufferCount = 1,
        };
        WF_VK_TRY(device->vk.AllocateCommandBuffers(device->handle, &info, buffer),
                  "allocate a command buffer");
    }
    const VkCommandBufferBeginInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                           .flags = usage};
    WF_VK_TRY(device->vk.BeginCommandBuffer(*buffer, &info), "begin a command buffer");
    recorder->buffer = *buffer;
    recorder->pipeline = NULL;
    recorder->descriptor_memory = NULL;
    recorder->host_may_read = recorder->may_fault = false;
    recorder->estimated_ns = 0;
    return WEFT_OK;
}

weft_status wf_vk_record_end(wf_vk_recorder *recorder) {
    if (recorder->host_may_read) {
        barrier(recorder, stages[WF_VK_COMPUTE].bit | stages[WF_VK_TRANSFER].bit,
                VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT | VK_ACCESS_HOST_WRITE_BIT);
    }
    VkResult result = recorder->device->vk.EndCommandBuffer(recorder->buffer);
    recorder->buffer = VK_NULL_HANDLE;
    return wf_vk_check(result, "end a command buffer");
}

weft_status wf_vk_recorder_create(wf_vk_device *device, wf_vk_timeline *timeline,
                                  wf_vk_recorder *recorder) {
    recorder->device = device;
    recorder->copies_only = timeline && timeline->queue == &device->transfer_queue;
    recorder->scratch = (wf_vk_scratch){.device = device, .timeline = timeline};
    const VkCommandPoolCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
        .flags = timeline ? VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT : 0,
        .queueFamilyIndex =
            recorder->copies_only ? device->adapter.transfer_family : device->adapter.family,
    };
    return WF_VK_CREATE(device, CommandPool, &info, &recorder->pool, "create a command pool");
}

void wf_vk_recorder_destroy(wf_vk_recorder *recorder) {
    const wf_vk_device *device = recorder->device;
    device->vk.DestroyCommandPool(device->handle, recorder->pool, NULL);
    wf_vk_scratch_free(&recorder->scratch);
}
