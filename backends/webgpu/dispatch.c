#include "backends/webgpu/dispatch.h"

#include "backends/webgpu/batch.h"
#include "backends/webgpu/buffer.h"
#include "backends/webgpu/error.h"
#include "backends/webgpu/submit.h"
#include "base/util.h"

#include <string.h>

/* ---- Bind groups ---- */

static WGPUBindGroup create_group(const wf_wg_device *device, const wf_wg_program *program,
                                  const WGPUBindGroupEntry *entries) {
    const WGPUBindGroupDescriptor group = {
        .layout = program->layout, .entryCount = wf_wg_entry_count(program), .entries = entries};
    return wf_wg.DeviceCreateBindGroup(device->handle, &group);
}

/* Programs with equal layouts share groups. */
static WGPUBindGroup find_group(wf_wg_device *device, const wf_wg_program *program,
                                const WGPUBindGroupEntry *entries) {
    wf_digest key = wf_digest_of(entries, wf_wg_entry_count(program) * sizeof *entries);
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
        wf_wg_add_launch(device, (wf_wg_launch){.group = place->handle}, (weft_value){0});
    }
    device->has_groups = true;
    *place = (wf_wg_group){create_group(device, program, entries), key};
    return place->handle;
}

void wf_wg_forget_groups(wf_wg_device *device) {
    if (!device->has_groups) {
        return;
    }
    wf_wg_encode_all(device);
    for (wf_wg_group *group = device->groups; group < device->groups + WF_WG_GROUPS; group++) {
        if (group->handle) {
            wf_wg.BindGroupRelease(group->handle);
            group->handle = NULL;
        }
    }
    device->has_groups = false;
}

/* WebGPU requires room for one element in each binding, so a smaller one is extended. Kernels
 * get the real sizes of their views as arguments. */
static weft_status list_entries(const wf_wg_device *device, const wf_dispatch *dispatch,
                                WGPUBindGroupEntry *entries) {
    const wf_wg_program *program = (const wf_wg_program *)dispatch->program;
    /* The padding is hashed too. */
    memset(entries, 0, wf_wg_entry_count(program) * sizeof *entries);
    for (uint32_t i = 0; i < program->slot_count; i++) {
        const wf_range *slot = &dispatch->slots[i];
        entries[i].binding = i;
        entries[i].buffer = wf_wg_buffer(slot->memory);
        entries[i].offset = slot->offset;
        entries[i].size = wf_max(wf_round_up(slot->size, WF_WG_WORD), WF_WG_LARGEST_ELEMENT);
        if (entries[i].size > device->max_binding_size) {
            return wf_fail(WEFT_ERROR_UNSUPPORTED,
                           "a view this close to the largest must start at a multiple of %u bytes",
                           device->alignment);
        }
    }
    return WEFT_OK;
}

static weft_status choose_group(wf_wg_device *device, const wf_dispatch *dispatch,
                                WGPUBindGroup *group) {
    const wf_wg_program *program = (const wf_wg_program *)dispatch->program;
    WGPUBindGroupEntry entries[WF_WG_MAX_ENTRIES];
    WF_TRY(list_entries(device, dispatch, entries));
    if (program->spilled) {
        WGPUBindGroupEntry *spill = &entries[program->slot_count];
        WF_TRY(wf_wg_upload_inline(device, dispatch->block, dispatch->block_size, &spill->offset));
        spill->binding = program->slot_count;
        spill->buffer = device->inline_buffer;
        spill->size = wf_round_up(dispatch->block_size, WF_WG_LARGEST_ELEMENT);
    }
    for (size_t i = 0; i < program->texture_count; i++) {
        WGPUBindGroupEntry *pair = &entries[program->slot_count + program->spilled + 2 * i];
        pair[0].binding = (uint32_t)(WF_FIRST_TEXTURE_BINDING + 2 * i);
        pair[0].textureView = ((const wf_wg_texture *)dispatch->textures[i])->view;
        pair[1].binding = pair[0].binding + 1;
        pair[1].sampler = device->samplers[program->textures[i].sampler];
    }
    if (program->stored) {
        entries[program->slot_count].binding = WF_FIRST_TEXTURE_BINDING;
        entries[program->slot_count].textureView =
            ((const wf_wg_texture *)dispatch->textures[0])->view;
    }
    *group = find_group(device, program, entries);
    return WEFT_OK;
}

/* ---- Dispatches ---- */

weft_status wf_wg_dispatch(wf_wg_device *device, const wf_dispatch *dispatch) {
    const wf_wg_program *program = (const wf_wg_program *)dispatch->program;
    wf_wg_launch launch = {.program = program};
    WF_TRY(choose_group(device, dispatch, &launch.group));
    if (!dispatch->indirect.memory) {
        memcpy(launch.groups, dispatch->groups, sizeof launch.groups);
    }
    wf_wg_add_launch(device, launch, (weft_value){dispatch->block, program->push_size});
    return WEFT_OK;
}
