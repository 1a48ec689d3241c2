#include "core/queue/launch.h"

#include "base/util.h"
#include "core/device/device.h"
#include "core/memory/buffer.h"
#include "core/memory/image.h"

#include <string.h>

enum {
    /* Enough threads to fill a compute unit, for the row of groups that loops over an indirect
     * grid. */
    THREADS_PER_UNIT = 2048,
    MAX_GROUPS_PER_UNIT = 32,
};

static bool fits_one_launch(const wf_step *step) {
    const uint32_t *limit = step->kernel->max_groups;
    return step->groups[0] <= limit[0] && step->groups[1] <= limit[1] &&
           step->groups[2] <= limit[2];
}

uint64_t wf_launch_count(const wf_step *step) {
    if (fits_one_launch(step)) {
        return step->indirect || (step->groups[0] && step->groups[1] && step->groups[2]);
    }
    uint64_t count = 1;
    for (int axis = 0; axis < 3; axis++) {
        count *= wf_divide_up(step->groups[axis], step->kernel->max_groups[axis]);
    }
    return count;
}

/* Sets the groups of one part of the grid, and wf_calling's six words that place it. */
static void place_part(const wf_step *step, uint64_t part, uint32_t groups[3], uint32_t grid[6]) {
    for (int axis = 0; axis < 3; axis++) {
        uint32_t limit = step->kernel->max_groups[axis];
        uint64_t parts = part ? wf_divide_up(step->groups[axis], limit) : 1;
        grid[axis] = part ? (uint32_t)(part % parts) * limit : 0;
        grid[3 + axis] = step->groups[axis];
        groups[axis] = (uint32_t)wf_min(step->groups[axis] - grid[axis], limit);
        part = part ? part / parts : 0;
    }
}

static uint32_t resident_groups(const weft_kernel *kernel) {
    const uint32_t *size = kernel->info.group_size;
    uint64_t per_unit = wf_divide_up(THREADS_PER_UNIT, (uint64_t)size[0] * size[1] * size[2]);
    uint64_t units = wf_max(kernel->device->info.compute_units, 1);
    return (uint32_t)wf_min(units * wf_min(per_unit, MAX_GROUPS_PER_UNIT), kernel->max_groups[0]);
}

static bool written_views_overlap(const wf_step *step, uint32_t count, const wf_range *ranges) {
    bool whole = step->kernel->device->traits.tracks_allocations;
    for (uint32_t i = 0; i < step->kernel->slot_count; i++) {
        for (uint32_t j = 0; step->kernel->slots[i].writes && j < count; j++) {
            if (j != i && (whole ? ranges[i].memory->allocation == ranges[j].memory->allocation
                                 : wf_views_overlap(step->views[i], step->views[j]))) {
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
    return wf_view_range(weft_slice(device->placeholder, 0, device->placeholder->size));
}

static bool is_ragged(const wf_slot *slot, uint64_t size) {
    uint32_t granule = slot->shape.granule;
    size = wf_min(size, slot->max_size);
    return size < slot->shape.least_size ||
           (granule & (granule - 1) ? size % granule : size & (granule - 1));
}

/* Sets the ranges to the views themselves, and says what they need of the kernel. */
static unsigned inspect_views(const wf_step *step, uint32_t count, wf_range *ranges) {
    const weft_kernel *kernel = step->kernel;
    unsigned variant = kernel->plain_variant;
    for (uint32_t i = 0; i < count; i++) {
        wf_range range = ranges[i] = bindable_range(kernel->device, step->views[i]);
        uint64_t mask = kernel->slots[i].offset_mask;
        variant |=
            range.offset & (kernel->slots[i].shape.wide_alignment - 1) ? WF_VARIANT_UNALIGNED : 0;
        variant |= is_ragged(&kernel->slots[i], step->views[i].size) ? WF_VARIANT_RAGGED : 0;
        variant |= range.offset & mask ? WF_VARIANT_SHIFTED : 0;
        variant |= (range.offset & mask) + range.size > UINT32_MAX ? WF_VARIANT_LARGE : 0;
    }
    return variant | (written_views_overlap(step, count, ranges) ? WF_VARIANT_OVERLAPPING : 0);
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

/* Moves each range back to where the driver can bind it, and tells the kernel the rest. */
static void fill_tables(const wf_step *step, unsigned variant, const wf_calling *calling,
                        wf_lowered *lowered) {
    const weft_kernel *kernel = step->kernel;
    uint64_t shift_mask = variant & WF_VARIANT_SHIFTED ? kernel->shift_mask : 0;
    for (uint32_t i = 0; i < lowered->command.dispatch.slot_count; i++) {
        wf_range *range = &lowered->slots[i];
        uint64_t shift = range->offset & shift_mask;
        uint64_t size = wf_min(step->views[i].size, kernel->slots[i].max_size);
        range->offset -= shift;
        range->size = shift + (size ? size : range->size);
        if (kernel->slots[i].resource->dimensions) {
            range->size = wf_round_up(range->size, 4); /* texels are moved as words */
        }
        put_table_entry(lowered->block, calling->sizes_at, variant, i, size);
        put_table_entry(lowered->block, calling->shifts_at, variant, i, shift);
    }
}

static void fill_push(const wf_step *step, uint32_t block_size, char *block) {
    uint32_t push_size = step->kernel->argument_size;
    memset(block, 0, block_size);
    if (push_size) {
        memcpy(block, step->push, push_size);
    }
}

static void prepare_native(const wf_step *step, wf_lowered *lowered) {
    const weft_kernel *kernel = step->kernel;
    wf_dispatch *dispatch = &lowered->command.dispatch;
    dispatch->program = kernel->native->program;
    dispatch->values = step->values;
    if (kernel->module) {
        /* A native variant: a pointer for each slot, then the push constants. */
        memset(lowered->values, 0, kernel->slot_count * sizeof *lowered->values);
        fill_push(step, kernel->native->calling.block_size, lowered->block);
        lowered->values[kernel->slot_count] =
            (weft_value){lowered->block, kernel->native->calling.block_size};
        dispatch->values = lowered->values;
    }
}

static weft_status find_variant(weft_kernel *kernel, unsigned variant, const wf_image_modes *modes,
                                const wf_variant **built) {
    *built = wf_kernel_variant(kernel, variant, modes);
    return *built ? WEFT_OK : wf_kernel_build_variant(kernel, variant, modes, built);
}

weft_status wf_launch_prepare(const wf_step *step, uint64_t part, wf_lowered *lowered) {
    weft_kernel *kernel = step->kernel;
    wf_dispatch *dispatch = &lowered->command.dispatch;
    bool loops = step->indirect && !kernel->device->traits.indirect;
    *dispatch = (wf_dispatch){.slots = lowered->slots, .slot_count = kernel->slot_count + loops};
    unsigned variant = inspect_views(step, dispatch->slot_count, lowered->slots);
    uint32_t grid[6];
    place_part(step, part, dispatch->groups, grid);
    if (step->indirect) {
        dispatch->groups[0] = resident_groups(kernel);
        dispatch->groups[1] = dispatch->groups[2] = 1;
    }
    if (loops) {
        variant |= WF_VARIANT_INDIRECT;
    } else if (step->indirect) {
        dispatch->indirect = wf_view_range(step->views[kernel->slot_count]);
    } else if (!fits_one_launch(step)) {
        variant |= WF_VARIANT_SPLIT;
    }
    if (kernel->native && !(variant & (WF_VARIANT_INDIRECT | WF_VARIANT_SPLIT))) {
        prepare_native(step, lowered);
        return WEFT_OK;
    }
    const wf_image_modes *modes =
        kernel->has_images ? &((const wf_image_arguments *)step->push)->modes : NULL;
    const wf_variant *built = NULL;
    WF_TRY(find_variant(kernel, variant, modes, &built));
    if (built->calling.hopper.clustered && dispatch->groups[0] % 2 != 0) {
        variant |= WF_VARIANT_SPLIT; /* whose groups each stand alone */
        WF_TRY(find_variant(kernel, variant, modes, &built));
    }
    const wf_calling *calling = &built->calling;
    dispatch->program = built->program;
    dispatch->block = lowered->block;
    dispatch->block_size = calling->block_size;
    fill_push(step, calling->block_size, lowered->block);
    fill_tables(step, variant, calling, lowered);
    if (calling->grid_at != WF_ABSENT) {
        memcpy(lowered->block + calling->grid_at, grid, sizeof grid);
    }
    return WEFT_OK;
}
