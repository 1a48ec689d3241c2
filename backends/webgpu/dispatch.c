#include "backends/webgpu/device.h"

#include "base/util.h"

#include <string.h>

/* ---- Bind groups ---- */

static WGPUBindGroup create_group(const wf_wg_device *device, const wf_wg_program *program,
                                  const WGPUBindGroupEntry *entries) {
    const WGPUBindGroupDescriptor group = {.layout = program->layout,
                                           .entryCount = program->slot_count + program->spilled,
                                           .entries = entries};
    return wf_wg.DeviceCreateBindGroup(device->handle, &group);
}

/* Programs with equal layouts share groups. */
static WGPUBindGroup find_group(wf_wg_device *device, const wf_wg_program *program,
                                const WGPUBindGroupEntry *entries) {
    wf_digest key =
        wf_digest_of(entries, (program->slot_count + program->spilled) * sizeof *entries);
    key.high ^= program->read_only;
    key.low ^= program->spilled;
    wf_wg_group *ways =
        &device->groups[key.low % (WF_WG_GROUPS / WF_WG_GROUP_WAYS) * WF_WG_GROUP_WAYS];
    wf_wg_group *place = &ways[key.high % WF_WG_GROUP_WAYS];
    for (wf_wg_group *group = ways; group < ways + WF_WG_GROUP_WAYS; group++) {
        if (group->handle && wf_digest_equal(group->key, key)) {
            return group->handle;
        }
        place = group->handle ? place : group;
    }
    if (place->handle) {
        wf_wg.BindGroupRelease(place->handle);
        device->bound_group = NULL;
    }
    device->has_groups = true;
    *place = (wf_wg_group){create_group(device, program, entries), key};
    return place->handle;
}

void wf_wg_forget_groups(wf_wg_device *device) {
    for (wf_wg_group *group = device->groups;
         device->has_groups && group < device->groups + WF_WG_GROUPS; group++) {
        if (group->handle) {
            wf_wg.BindGroupRelease(group->handle);
            group->handle = NULL;
        }
    }
    device->has_groups = false;
    device->bound_group = NULL;
}

/* WebGPU wants room for one element in each binding. Portable kernels are told their views' sizes
 * apart from that. */
static weft_status list_entries(const wf_wg_device *device, const wf_dispatch *dispatch,
                                WGPUBindGroupEntry *entries) {
    const wf_wg_program *program = (const wf_wg_program *)dispatch->program;
    memset(entries, 0, (program->slot_count + 1) * sizeof *entries); /* padding is hashed too */
    for (uint32_t i = 0; i < program->slot_count; i++) {
        const wf_range *slot = &dispatch->slots[i];
        if (slot->offset % device->alignment) {
            return wf_fail(WEFT_ERROR_UNSUPPORTED,
                           "a view for WGSL must start at a multiple of %u bytes",
                           device->alignment);
        }
        entries[i].binding = i;
        entries[i].buffer = wf_wg_buffer(slot->memory);
        entries[i].offset = slot->offset;
        entries[i].size = wf_max(wf_round_up(slot->size, WF_WG_WORD),
                                 program->native ? 0 : WF_WG_LARGEST_ELEMENT);
        if (entries[i].size > device->max_binding_size) {
            return wf_fail(WEFT_ERROR_UNSUPPORTED,
                           "a view this close to the largest must start at a multiple of %u bytes",
                           device->alignment);
        }
    }
    return WEFT_OK;
}

/* wgpu finds a view too small for its declaration only as it finishes the encoder, and then drops
 * all its commands. So smaller views than before are tried on an encoder of their own. */
static weft_status try_sizes(wf_wg_device *device, wf_wg_program *program,
                             const WGPUBindGroupEntry *entries) {
    bool known = true;
    for (uint32_t i = 0; i < program->slot_count; i++) {
        known &= entries[i].size >= program->enough[i];
    }
    if (known) {
        return WEFT_OK;
    }
    wf_wg_catch(device);
    WGPUBindGroup group = create_group(device, program, entries);
    WGPUCommandEncoder encoder = wf_wg.DeviceCreateCommandEncoder(device->handle, NULL);
    WGPUComputePassEncoder pass = wf_wg.CommandEncoderBeginComputePass(encoder, NULL);
    wf_wg.ComputePassEncoderSetPipeline(pass, program->pipeline);
    wf_wg.ComputePassEncoderSetBindGroup(pass, 0, group, 0, NULL);
    wf_wg.ComputePassEncoderDispatchWorkgroups(pass, 1, 1, 1);
    wf_wg.ComputePassEncoderEnd(pass);
    wf_wg.ComputePassEncoderRelease(pass);
    wf_wg.CommandBufferRelease(wf_wg.CommandEncoderFinish(encoder, NULL));
    wf_wg.CommandEncoderRelease(encoder);
    wf_wg.BindGroupRelease(group);
    WF_TRY(wf_wg_caught(device, WEFT_ERROR_INVALID));
    for (uint32_t i = 0; i < program->slot_count; i++) {
        program->enough[i] = (uint32_t)wf_min(program->enough[i], entries[i].size);
    }
    return WEFT_OK;
}

static weft_status choose_group(wf_wg_device *device, const wf_dispatch *dispatch,
                                WGPUBindGroup *group) {
    wf_wg_program *program = (wf_wg_program *)dispatch->program;
    WGPUBindGroupEntry entries[WF_MAX_SLOTS + 1];
    WF_TRY(list_entries(device, dispatch, entries));
    WF_TRY(program->native ? try_sizes(device, program, entries) : WEFT_OK);
    if (program->spilled) {
        WGPUBindGroupEntry *spill = &entries[program->slot_count];
        WF_TRY(wf_wg_post(device, dispatch->block, dispatch->block_size, &spill->offset));
        spill->binding = program->slot_count;
        spill->buffer = device->inbox;
        spill->size = wf_round_up(dispatch->block_size, WF_WG_LARGEST_ELEMENT);
    }
    *group = find_group(device, program, entries);
    return WEFT_OK;
}

/* ---- Dispatches ---- */

/* Native source has its push constants as a last parameter, of any size. The rest reads as zero. */
static weft_status push_value(const wf_wg_device *device, const wf_wg_program *program,
                              weft_value value) {
    char block[WEFT_MAX_PUSH_SIZE] = {0};
    if (value.size > program->push_size) {
        return wf_fail(WEFT_ERROR_INVALID,
                       "the value has %zu bytes, but WGSL can take only %u here", value.size,
                       program->push_size);
    }
    memcpy(block, value.data, value.size);
    wf_wg.ComputePassEncoderSetPushConstants(device->pass, 0, program->push_size, block);
    return WEFT_OK;
}

weft_status wf_wg_dispatch(wf_wg_device *device, const wf_dispatch *dispatch) {
    const wf_wg_program *program = (const wf_wg_program *)dispatch->program;
    const wf_range *counts = &dispatch->indirect;
    if (counts->memory) {
        const uint64_t size = 3 * sizeof(uint32_t);
        WF_TRY(wf_wg_copy(device, WF_WG_RANGE(device->scratch, 0, size),
                          &(wf_range){counts->memory, counts->offset, size}));
    }
    WGPUBindGroup group = NULL;
    WF_TRY(choose_group(device, dispatch, &group));
    if (!device->pass) {
        device->pass = wf_wg.CommandEncoderBeginComputePass(wf_wg_encoder(device), NULL);
    }
    if (group != device->bound_group) {
        wf_wg.ComputePassEncoderSetBindGroup(device->pass, 0, group, 0, NULL);
        device->bound_group = group;
    }
    if (program != device->bound_program) {
        wf_wg.ComputePassEncoderSetPipeline(device->pass, program->pipeline);
        device->bound_program = program;
    }
    if (program->push_size && program->native) {
        WF_TRY(push_value(device, program, dispatch->values[program->slot_count]));
    } else if (program->push_size) {
        wf_wg.ComputePassEncoderSetPushConstants(device->pass, 0, program->push_size,
                                                 dispatch->block);
    }
    if (counts->memory) {
        wf_wg.ComputePassEncoderDispatchWorkgroupsIndirect(device->pass, device->scratch, 0);
    } else {
        wf_wg.ComputePassEncoderDispatchWorkgroups(device->pass, dispatch->groups[0],
                                                   dispatch->groups[1], dispatch->groups[2]);
    }
    return WEFT_OK;
}
