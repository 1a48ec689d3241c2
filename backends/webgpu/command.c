/* Records dispatches, copies and fills. */
#include "backends/webgpu/device.h"

#include "base/util.h"

#include <stdlib.h>
#include <string.h>

enum { WORD = 4 };

/* ---- Dispatches ---- */

static WGPUBindGroup create_group(const wf_wg_device *device, const wf_wg_program *program,
                                  const WGPUBindGroupEntry *entries) {
    const WGPUBindGroupDescriptor group = {.layout = program->layout,
                                           .entryCount = program->slot_count + program->spilled,
                                           .entries = entries};
    return wf_wg.DeviceCreateBindGroup(device->handle, &group);
}

/* Programs with as many slots have equal layouts, and so share groups. */
static WGPUBindGroup find_group(wf_wg_device *device, const wf_wg_program *program,
                                const WGPUBindGroupEntry *entries) {
    wf_digest key = wf_digest_of(entries, program->slot_count * sizeof *entries);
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
    *place = (wf_wg_group){create_group(device, program, entries), key};
    return place->handle;
}

/* A group that is not `lasting` binds a buffer that is about to be released. */
static weft_status bind_slots(wf_wg_device *device, const wf_dispatch *dispatch, bool lasting) {
    const wf_wg_program *program = (const wf_wg_program *)dispatch->program;
    WGPUBindGroupEntry entries[WF_MAX_SLOTS + 1];
    memset(entries, 0, (program->slot_count + 1) * sizeof *entries);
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
        entries[i].size = wf_round_up(slot->size, WORD);
    }
    WGPUBindGroupEntry *spill = &entries[program->slot_count];
    if (program->spilled) {
        *spill = (WGPUBindGroupEntry){.binding = program->slot_count, .size = WGPU_WHOLE_SIZE};
        WF_TRY(wf_wg_create_buffer(device, WGPUBufferUsage_Uniform, dispatch->block_size,
                                   dispatch->block, &spill->buffer));
    }
    lasting &= !program->spilled;
    WGPUBindGroup group =
        lasting ? find_group(device, program, entries) : create_group(device, program, entries);
    if (group != device->bound_group) {
        wf_wg.ComputePassEncoderSetBindGroup(device->pass, 0, group, 0, NULL);
    }
    device->bound_group = lasting ? group : NULL;
    if (!lasting) {
        wf_wg.BindGroupRelease(group);
    }
    if (spill->buffer) {
        wf_wg.BufferRelease(spill->buffer);
    }
    return WEFT_OK;
}

static weft_status record_dispatch(wf_wg_device *device, const wf_dispatch *dispatch,
                                   bool lasting) {
    const wf_wg_program *program = (const wf_wg_program *)dispatch->program;
    const wf_range *counts = &dispatch->indirect;
    if (counts->memory && counts->memory->host) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED,
                       "WebGPU cannot take group counts from a host buffer");
    }
    if (counts->memory) {
        wf_wg.CommandEncoderCopyBufferToBuffer(wf_wg_encoder(device), wf_wg_buffer(counts->memory),
                                               counts->offset, device->counts, 0,
                                               3 * sizeof(uint32_t));
    }
    if (!device->pass) {
        device->pass = wf_wg.CommandEncoderBeginComputePass(wf_wg_encoder(device), NULL);
    }
    WF_TRY(bind_slots(device, dispatch, lasting));
    if (program != device->bound_program) {
        wf_wg.ComputePassEncoderSetPipeline(device->pass, program->pipeline);
        device->bound_program = program;
    }
    if (dispatch->block_size && !program->spilled) {
        wf_wg.ComputePassEncoderSetPushConstants(device->pass, 0, dispatch->block_size,
                                                 dispatch->block);
    }
    if (counts->memory) {
        wf_wg.ComputePassEncoderDispatchWorkgroupsIndirect(device->pass, device->counts, 0);
    } else {
        wf_wg.ComputePassEncoderDispatchWorkgroups(device->pass, dispatch->groups[0],
                                                   dispatch->groups[1], dispatch->groups[2]);
    }
    return WEFT_OK;
}

/* ---- On the device ---- */

/* Runs transfer.wgsl: a copy, or with no `from` a fill. */
static weft_status transfer(wf_wg_device *device, const wf_range *to, const wf_range *from,
                            uint32_t pattern, bool lasting) {
    enum { PART_SIZE = 32 << 20, GROUP_SIZE = 256 * WORD };
    for (uint64_t done = 0; done < to->size; done += PART_SIZE) {
        uint32_t size = (uint32_t)wf_min(to->size - done, PART_SIZE);
        wf_range slots[] = {*to, from ? *from : *to};
        uint32_t job[] = {0, 0, size, !from};
        for (size_t i = 0; i < WF_COUNT(slots); i++) {
            job[i] = (uint32_t)((slots[i].offset + done) % device->alignment);
            slots[i] = (wf_range){slots[i].memory, slots[i].offset + done - job[i], job[i] + size};
        }
        job[1] = from ? job[1] : pattern;
        const wf_dispatch dispatch = {(wf_program *)device->transfer,
                                      {size / GROUP_SIZE + 2, 1, 1},
                                      .slots = slots,
                                      .block = job,
                                      .block_size = sizeof job};
        WF_TRY(record_dispatch(device, &dispatch, lasting));
    }
    return WEFT_OK;
}

static weft_status copy_on_device(wf_wg_device *device, const wf_range *to, const wf_range *from) {
    if (wf_wg_buffer(to->memory) == wf_wg_buffer(from->memory) ||
        (to->offset | from->offset | to->size) % WORD) {
        return transfer(device, to, from, 0, true);
    }
    wf_wg.CommandEncoderCopyBufferToBuffer(wf_wg_encoder(device), wf_wg_buffer(from->memory),
                                           from->offset, wf_wg_buffer(to->memory), to->offset,
                                           to->size);
    return WEFT_OK;
}

/* ---- With the host ---- */

/* Gives a host range's bytes, once no download is still on its way there. */
static weft_status reach_host(wf_wg_device *device, const wf_range *range, char **bytes) {
    *bytes = (char *)range->memory->host + range->offset;
    for (const wf_wg_download *each = device->downloads; each; each = each->next) {
        if (each->to < *bytes + range->size && *bytes < each->to + each->size) {
            WF_TRY(wf_wg_flush(device));
            return wf_wg_poll(device, true);
        }
    }
    return WEFT_OK;
}

static weft_status upload(wf_wg_device *device, const wf_range *to, const char *bytes) {
    if ((to->offset | to->size) % WORD == 0) {
        /* The write goes before the next submission's commands, so earlier ones must go now. */
        WF_TRY(device->encoder ? wf_wg_flush(device) : WEFT_OK);
        wf_wg.QueueWriteBuffer(device->queue, wf_wg_buffer(to->memory), to->offset, bytes,
                               to->size);
        device->wrote = true;
        return WEFT_OK;
    }
    WGPUBuffer staging = NULL;
    WF_TRY(wf_wg_create_buffer(device, WGPUBufferUsage_Storage, to->size, bytes, &staging));
    const wf_memory memory = {.allocation = (wf_allocation *)staging};
    weft_status status = transfer(device, to, &(wf_range){&memory, 0, to->size}, 0, false);
    wf_wg.BufferRelease(staging);
    return status;
}

static weft_status download(wf_wg_device *device, const wf_range *to, const wf_range *from) {
    wf_wg_download *added = malloc(sizeof *added);
    if (!added) {
        return wf_out_of_memory();
    }
    uint64_t skip = from->offset % WORD;
    *added = (wf_wg_download){.staging_size = wf_round_up(skip + to->size, WORD),
                              .skip = skip,
                              .size = to->size,
                              .to = (char *)to->memory->host + to->offset};
    weft_status status =
        wf_wg_create_buffer(device, WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst,
                            added->staging_size, NULL, &added->staging);
    if (status != WEFT_OK) {
        free(added);
        return status;
    }
    wf_wg.CommandEncoderCopyBufferToBuffer(wf_wg_encoder(device), wf_wg_buffer(from->memory),
                                           from->offset - skip, added->staging, 0,
                                           added->staging_size);
    *device->downloads_end = added;
    device->downloads_end = &added->next;
    return WEFT_OK;
}

static weft_status record_copy(wf_wg_device *device, const wf_range *to, const wf_range *from) {
    if (!from->memory->host) {
        return to->memory->host ? download(device, to, from) : copy_on_device(device, to, from);
    }
    char *source = NULL;
    char *target = NULL;
    WF_TRY(reach_host(device, from, &source));
    if (!to->memory->host) {
        return upload(device, to, source);
    }
    WF_TRY(reach_host(device, to, &target));
    memcpy(target, source, to->size);
    return WEFT_OK;
}

static weft_status record_fill(wf_wg_device *device, const wf_range *to, uint32_t pattern) {
    if (!to->memory->host) {
        return transfer(device, to, NULL, pattern, true);
    }
    char *target = NULL;
    WF_TRY(reach_host(device, to, &target));
    for (uint64_t at = 0; at < to->size; at += WORD) {
        memcpy(target + at, &pattern, WORD);
    }
    return WEFT_OK;
}

weft_status wf_wg_record(wf_wg_device *device, const wf_command *command) {
    switch (command->type) {
    case WF_DISPATCH:
        return record_dispatch(device, &command->dispatch, true);
    case WF_COPY:
        return record_copy(device, &command->copy.to, &command->copy.from);
    default:
        return record_fill(device, &command->fill.to, command->fill.pattern);
    }
}
