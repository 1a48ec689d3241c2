#include "core/kernel/launch.h"

#include "base/util.h"
#include "core/kernel/images.h"
#include "core/memory/pool.h"
#include "core/memory/texture.h"
#include "core/queue/queue.h"

#include <string.h>

enum {
    /* Without native indirect dispatch, a fixed number of groups loops over the grid. These limits
     * make that number large enough to fill each compute unit. */
    THREADS_PER_UNIT = 2048,
    MAX_GROUPS_PER_UNIT = 32,
};

static bool fits_one_launch(const wf_call *call) {
    const uint32_t *limit = call->kernel->max_groups;
    return call->groups[0] <= limit[0] && call->groups[1] <= limit[1] &&
           call->groups[2] <= limit[2];
}

uint64_t wf_launch_count(const wf_call *call) {
    if (fits_one_launch(call)) {
        return call->indirect || (call->groups[0] && call->groups[1] && call->groups[2]);
    }
    uint64_t count = 1;
    for (int axis = 0; axis < 3; axis++) {
        count *= wf_divide_up(call->groups[axis], call->kernel->max_groups[axis]);
    }
    return count;
}

/* Sets the group counts of one part of a split grid. `grid` gets the part's first group and the
 * counts of the whole grid, as wf_calling.grid_at describes. */
static void place_part(const wf_call *call, uint64_t part, uint32_t groups[3], uint32_t grid[6]) {
    for (int axis = 0; axis < 3; axis++) {
        uint32_t limit = call->kernel->max_groups[axis];
        uint64_t parts = part ? wf_divide_up(call->groups[axis], limit) : 1;
        grid[axis] = part ? (uint32_t)(part % parts) * limit : 0;
        grid[3 + axis] = call->groups[axis];
        groups[axis] = (uint32_t)wf_min(call->groups[axis] - grid[axis], limit);
        part = part ? part / parts : 0;
    }
}

static uint32_t resident_groups(const weft_kernel *kernel) {
    const uint32_t *size = kernel->info.group_size;
    uint64_t per_unit = wf_divide_up(THREADS_PER_UNIT, (uint64_t)size[0] * size[1] * size[2]);
    uint64_t units = wf_max(kernel->device->info.compute_units, 1);
    return (uint32_t)wf_min(units * wf_min(per_unit, MAX_GROUPS_PER_UNIT), kernel->max_groups[0]);
}

static bool is_wrapped(weft_view view) {
    return view.size && wf_buffer_is_wrapped(view.buffer);
}

/* A wrapped handle may be that of one of Weft's own allocations. */
static bool may_share_allocation(const wf_call *call, const wf_range *ranges, uint32_t i,
                                 uint32_t j) {
    return ranges[i].memory->allocation == ranges[j].memory->allocation ||
           is_wrapped(call->views[i]) != is_wrapped(call->views[j]);
}

static bool written_views_overlap(const wf_call *call, uint32_t count, const wf_range *ranges) {
    bool whole = call->kernel->device->traits.tracks_allocations;
    for (uint32_t i = 0; i < call->kernel->slot_count; i++) {
        for (uint32_t j = 0; call->kernel->slots[i].writes && j < count; j++) {
            if (j != i && (whole ? may_share_allocation(call, ranges, i, j)
                                 : wf_views_overlap(call->views[i], call->views[j]))) {
                return true;
            }
        }
    }
    return false;
}

/* A driver cannot bind nothing, so an empty view borrows some memory. Its size stays 0. */
static wf_range bindable_range(const weft_device *device, weft_view view) {
    if (view.size) {
        return wf_view_range(view);
    }
    weft_buffer *placeholder = device->pool->placeholder;
    return wf_view_range(weft_slice(placeholder, 0, placeholder->size));
}

static bool is_ragged(const wf_binding_slot *slot, uint64_t size) {
    uint32_t granule = slot->shape.granule;
    size = wf_min(size, slot->max_size);
    return size < slot->shape.least_size ||
           (granule & (granule - 1) ? size % granule : size & (granule - 1));
}

/* Wrapped memory may be pinned or managed, and so lie in the host's. */
static bool may_be_host_memory(weft_view view) {
    return is_wrapped(view) || (view.size && view.buffer->kind != WEFT_MEMORY_DEVICE);
}

/* Sets `ranges` to the exact views, and returns the WF_VARIANT_ bits that they need. */
static unsigned inspect_views(const wf_call *call, uint32_t count, wf_range *ranges) {
    const weft_kernel *kernel = call->kernel;
    unsigned variant = kernel->plain_variant;
    for (uint32_t i = 0; i < count; i++) {
        wf_range range = ranges[i] = bindable_range(kernel->device, call->views[i]);
        uint64_t mask = kernel->slots[i].offset_mask;
        variant |=
            range.offset & (kernel->slots[i].shape.wide_alignment - 1) ? WF_VARIANT_UNALIGNED : 0;
        variant |= is_ragged(&kernel->slots[i], call->views[i].size) ? WF_VARIANT_RAGGED : 0;
        variant |= range.offset & mask ? WF_VARIANT_SHIFTED : 0;
        variant |= (range.offset & mask) + range.size > UINT32_MAX ? WF_VARIANT_LARGE : 0;
        if (kernel->slots[i].pcie_atomics && may_be_host_memory(call->views[i])) {
            variant |= WF_VARIANT_HOST_ATOMICS;
        }
    }
    return variant | (written_views_overlap(call, count, ranges) ? WF_VARIANT_OVERLAPPING : 0);
}

static void put_table_entry(char *block, uint32_t table, unsigned variant, uint32_t index,
                            uint64_t value) {
    uint32_t narrow = (uint32_t)value;
    if (table != WF_ABSENT && variant & WF_VARIANT_LARGE) {
        memcpy(block + table + index * sizeof value, &value, sizeof value);
    } else if (table != WF_ABSENT) {
        memcpy(block + table + index * sizeof narrow, &narrow, sizeof narrow);
    }
}

/* Moves the start of each range down to an offset at which the driver can bind, and writes each
 * view's size and shift into the argument block. */
static void fill_tables(const wf_call *call, uint32_t count, unsigned variant,
                        const wf_calling *calling, wf_lowered *lowered) {
    const weft_kernel *kernel = call->kernel;
    uint64_t shift_mask = variant & WF_VARIANT_SHIFTED ? kernel->shift_mask : 0;
    for (uint32_t i = 0; i < count; i++) {
        wf_range *range = &lowered->slots[i];
        uint64_t shift = range->offset & shift_mask;
        uint64_t size = wf_min(call->views[i].size, kernel->slots[i].max_size);
        range->offset -= shift;
        range->size = shift + (size ? size : range->size);
        if (kernel->slots[i].in_words) {
            range->size = wf_round_up(range->size, 4);
        }
        put_table_entry(lowered->block, calling->sizes_at, variant, i, size);
        put_table_entry(lowered->block, calling->shifts_at, variant, i, shift);
        if (calling->by_address) {
            uint64_t address = range->memory->address + range->offset;
            memcpy(lowered->block + calling->addresses_at + i * sizeof address, &address,
                   sizeof address);
        }
    }
}

static void list_textures(const wf_call *call, const wf_calling *calling, wf_lowered *lowered) {
    lowered->texture_count = calling->texture_count;
    for (uint32_t i = 0; i < calling->texture_count; i++) {
        lowered->textured[i] = call->views[calling->textures[i].slot].buffer;
        lowered->textures[i] = lowered->textured[i]->texture->handle;
        lowered->command.dispatch.textures = lowered->textures;
    }
}

static void fill_push(const wf_call *call, uint32_t block_size, char *block) {
    uint32_t push_size = call->kernel->argument_size;
    memset(block, 0, block_size);
    if (push_size && (!call->values || call->kernel->has_images)) {
        memcpy(block, call->push, push_size);
    }
    if (push_size && call->values) {
        const wf_c_parameter *parameters = call->kernel->reflection->parameters;
        for (uint32_t i = 0; i < call->kernel->value_count; i++) {
            uint32_t position = call->kernel->value_slots[i].binding;
            memcpy(block + parameters[position].offset, call->values[position].data,
                   call->values[position].size);
        }
    }
}

/* C source takes an empty view as a null pointer, which is passed as a value. */
static void pass_null_pointers(const wf_call *call, wf_lowered *lowered) {
    static const void *const null;
    const weft_kernel *kernel = call->kernel;
    wf_dispatch *dispatch = &lowered->command.dispatch;
    dispatch->slot_count = 0;
    for (uint32_t i = 0; i < kernel->slot_count; i++) {
        if (call->views[i].size) {
            lowered->slots[dispatch->slot_count++] = lowered->slots[i];
            continue;
        }
        if (dispatch->values != lowered->values) {
            dispatch->values = memcpy(lowered->values, call->values,
                                      kernel->info.resource_count * sizeof *call->values);
        }
        lowered->values[kernel->slots[i].binding] = (weft_value){(const void *)&null, sizeof null};
    }
}

static void prepare_native(const wf_call *call, wf_lowered *lowered) {
    const weft_kernel *kernel = call->kernel;
    wf_dispatch *dispatch = &lowered->command.dispatch;
    dispatch->program = kernel->native->program;
    dispatch->values = call->values;
    if (kernel->module) {
        /* A native variant takes a pointer for each slot, and then the push constants. */
        memset(lowered->values, 0, kernel->slot_count * sizeof *lowered->values);
        fill_push(call, kernel->native->calling.block_size, lowered->block);
        lowered->values[kernel->slot_count] =
            (weft_value){lowered->block, kernel->native->calling.block_size};
        dispatch->values = lowered->values;
    } else {
        pass_null_pointers(call, lowered);
    }
}

static weft_status find_variant(weft_kernel *kernel, unsigned variant, const wf_image_modes *modes,
                                const wf_variant **built) {
    *built = wf_kernel_variant(kernel, variant, modes);
    return *built ? WEFT_OK : wf_kernel_build_variant(kernel, variant, modes, built);
}

weft_status wf_launch_prepare(const wf_call *call, uint64_t part, wf_lowered *lowered) {
    weft_kernel *kernel = call->kernel;
    wf_dispatch *dispatch = &lowered->command.dispatch;
    bool loops = call->indirect && !kernel->device->traits.indirect;
    lowered->command.type = WF_DISPATCH;
    lowered->texture_count = 0;
    uint32_t slot_count = kernel->slot_count + loops;
    *dispatch = (wf_dispatch){.slots = lowered->slots, .slot_count = slot_count};
    unsigned variant = inspect_views(call, slot_count, lowered->slots);
    uint32_t grid[6];
    place_part(call, part, dispatch->groups, grid);
    if (call->indirect) {
        dispatch->groups[0] = resident_groups(kernel);
        dispatch->groups[1] = dispatch->groups[2] = 1;
    }
    if (loops) {
        variant |= WF_VARIANT_INDIRECT;
    } else if (call->indirect) {
        dispatch->indirect = wf_view_range(call->views[kernel->slot_count]);
    } else if (!fits_one_launch(call)) {
        variant |= WF_VARIANT_SPLIT;
    }
    if (kernel->native && !(variant & (WF_VARIANT_INDIRECT | WF_VARIANT_SPLIT))) {
        prepare_native(call, lowered);
        return WEFT_OK;
    }
    wf_image_modes chosen;
    const wf_image_modes *modes = kernel->has_images ? &chosen : NULL;
    if (modes) {
        wf_choose_modes(call, &chosen);
    }
    const wf_variant *built = NULL;
    WF_TRY(find_variant(kernel, variant, modes, &built));
    if (built->calling.hopper.clustered && dispatch->groups[0] % 2 != 0) {
        variant |= WF_VARIANT_SPLIT; /* That variant uses no clusters. */
        WF_TRY(find_variant(kernel, variant, modes, &built));
    }
    const wf_calling *calling = &built->calling;
    dispatch->program = built->program;
    dispatch->block = lowered->block;
    dispatch->block_size = calling->block_size;
    fill_push(call, calling->block_size, lowered->block);
    fill_tables(call, slot_count, variant, calling, lowered);
    list_textures(call, calling, lowered);
    if (calling->grid_at != WF_ABSENT) {
        memcpy(lowered->block + calling->grid_at, grid, sizeof grid);
    }
    return WEFT_OK;
}

bool wf_launch_needs_host(const wf_call *call) {
    wf_image_modes modes;
    return call->kernel &&
           (call->kernel->logs || (call->kernel->has_images && wf_choose_modes(call, &modes)));
}

bool wf_launch_writes(const wf_call *call, uint32_t index) {
    return index < call->kernel->slot_count && call->kernel->slots[index].writes;
}

size_t wf_launch_uses(const wf_call *call, wf_use uses[WF_MAX_USES]) {
    const weft_kernel *kernel = call->kernel;
    uint64_t shift_mask = kernel->shift_mask == UINT64_MAX ? 0 : kernel->shift_mask;
    size_t count = 0;
    for (uint32_t i = 0; i < call->view_count; i++) {
        if (call->views[i].size) {
            wf_use *use = &uses[count];
            count += wf_view_uses(call->views[i], wf_launch_writes(call, i), use);
            /* Validation layers count all that is bound as used, even before the view's start. */
            use->begin &= ~shift_mask;
        }
    }
    if (kernel->address_access) {
        uses[count++] = (wf_use){&kernel->device->pool->addressed, 0, UINT64_MAX,
                                 kernel->address_access & WEFT_ACCESS_WRITE};
        uses[count++] = (wf_use){.usage = &kernel->device->pool->shared.usage};
    }
    return count;
}

weft_status wf_launch_run(weft_queue *queue, const wf_call *call) {
    wf_use uses[WF_MAX_USES];
    wf_lowered lowered;
    wf_queue_item item = {.command = &lowered.command, .call = call, .uses = uses};
    item.use_count = wf_launch_uses(call, uses);
    for (uint64_t part = 0, parts = wf_launch_count(call); part < parts; part++) {
        WF_TRY(wf_launch_prepare(call, part, &lowered));
        for (uint32_t i = 0; part == 0 && i < lowered.texture_count; i++) {
            WF_TRY(wf_texture_refresh(queue, lowered.textured[i]));
        }
        WF_TRY(wf_queue_run(queue, &item));
    }
    return wf_device_check(queue->device);
}
