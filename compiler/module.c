/* A module keeps its SPIR-V and its options, and translates them anew for each variant: that takes
 * far less time than any driver's compiler, and leaves nothing for threads to share. */
#include "compiler/passes/negations.h"
#include "compiler/passes/passes.h"

#include <stdlib.h>
#include <string.h>

#define MAX_SIMPLIFY_ROUNDS 4
#define MAX_LOCAL_SIZE (512U << 10) /* an invocation's variables; what CUDA allows */

struct wf_module {
    wf_bytes words, constants;
    weft_kernel_options options;
    wf_reflection reflection;
    bool needs_sizes;
    wf_kept *kept;
};

typedef struct creation {
    wf_module *module;
    const char *entry;
} creation;

typedef struct generation {
    const wf_module *module;
    const wf_target *target;
    unsigned variant;
    const wf_image_modes *modes;
    wf_bytes *code;
    wf_calling *calling;
} generation;

static wf_reader make_reader(wf_ir *ir, const wf_module *module) {
    const uint32_t *words = (const uint32_t *)module->words.data;
    return (wf_reader){.ir = ir,
                       .words = words,
                       .end = words + module->words.size / sizeof *words,
                       .options = &module->options};
}

static void translate(wf_reader *reader, const char *entry) {
    wf_ir *ir = reader->ir;
    wf_read_module(reader, entry);
    wf_read_entry_point(reader);
    wf_simplify(ir);
    wf_promote_variables(ir);
    for (int round = 1; wf_simplify(ir) && round < MAX_SIMPLIFY_ROUNDS; round++) {
    }
    wf_resolve_variable_pointers(reader);
    wf_find_tables(ir);
    wf_remove_dead_code(ir);
}

static void measure_memory(wf_ir *ir) {
    bool placed = false;
    WF_EACH(inst, ir->body) {
        placed |=
            inst->op == WF_OP_PLACE && wf_place_of(ir, inst).space == SpvStorageClassWorkgroup;
    }
    ir->placed_shared_size = placed ? ir->placed_shared_size : 0;
    uint64_t size = ir->placed_shared_size;
    WF_EACH(inst, ir->globals) {
        if (inst->op == SpvOpVariable) {
            const wf_inst *type = wf_def(ir, wf_def(ir, inst->type)->args[1]);
            size = wf_round_up(size, type->alignment) + type->size;
        }
    }
    ir->shared_size = (uint32_t)wf_min(size, UINT32_MAX);

    WF_EACH(local, ir->locals) {
        size = wf_type_size(ir, wf_def(ir, local->type)->args[1]);
        if (local->count == 1 && size > MAX_LOCAL_SIZE) {
            wf_ir_refuse(ir, "a local variable has %llu bytes; the limit is %u",
                         (unsigned long long)size, MAX_LOCAL_SIZE);
        }
    }
}

static uint64_t local_size(const wf_ir *ir) {
    uint64_t size = 0;
    WF_EACH(local, ir->locals) {
        size += wf_type_size(ir, wf_def(ir, local->type)->args[1]) * (local->count == 1);
    }
    return size;
}

/* wgpu zeroes every variable. Not far past WebGPU's limit NVIDIA's compiler fails on that, and wgpu
 * then gives up the device. */
static void check_webgpu_locals(wf_ir *ir) {
    enum { MAX_SIZE = 8192 };
    if (local_size(ir) > MAX_SIZE) {
        wf_ir_refuse(ir, "local variables take %llu bytes an invocation; WebGPU on a GPU has %d",
                     (unsigned long long)local_size(ir), MAX_SIZE);
    }
}

/* PoCL keeps the variables of a whole group on one thread's stack, and crashes past its 8 MiB. */
static void check_group_stack(wf_ir *ir) {
    enum { MAX_GROUP_STACK = 7 << 20 };
    uint64_t size = local_size(ir);
    if (size >
        (uint64_t)MAX_GROUP_STACK / ir->group_size[0] / ir->group_size[1] / ir->group_size[2]) {
        wf_ir_refuse(ir,
                     "local variables take %llu bytes an invocation; OpenCL on a CPU has %d for a "
                     "whole group",
                     (unsigned long long)size, MAX_GROUP_STACK);
    }
}

static void reflect_places(const wf_ir *ir, wf_module *module) {
    wf_reflection *reflection = &module->reflection;
    bool checked = !module->options.unchecked;
    for (uint32_t slot = 0; slot < WEFT_MAX_BINDINGS; slot++) {
        reflection->shapes[slot] = (wf_view_shape){.wide_alignment = 1, .granule = 1};
    }

    WF_EACH(inst, ir->body) {
        if (inst->op != WF_OP_PLACE || inst->flags & WF_IN_RANGE) {
            continue;
        }
        wf_place place = wf_place_of(ir, inst);
        if (place.space == SpvStorageClassPhysicalStorageBuffer) {
            reflection->address_access |= wf_place_access(inst);
        } else if (inst->next->op == WF_OP_ARRAY_LENGTH) {
            module->needs_sizes = true;
        } else if (place.space == SpvStorageClassStorageBuffer) {
            module->needs_sizes |= checked;
            for (uint32_t n = 0; n < (place.base ? ir->slots[place.slot].count : 1); n++) {
                wf_shape_place(ir, inst, checked, &reflection->shapes[place.slot + n]);
            }
        }
    }
}

static void analyse(wf_ir *ir, void *context) {
    const creation *task = context;
    wf_module *module = task->module;
    weft_kernel_info *info = &module->reflection.info;
    wf_reader reader = make_reader(ir, module);
    translate(&reader, task->entry);
    measure_memory(ir);
    memcpy(info->group_size, ir->group_size, sizeof info->group_size);
    info->shared_size = ir->shared_size;

    wf_need needs[WF_MAX_NEEDS];
    for (uint32_t n = wf_find_needs(ir, reader.declared, needs); n--;) {
        info->features |= needs[n].features;
    }
    wf_reflect(&reader, &module->reflection, &module->kept);
    wf_assign_slots(&reader, &module->reflection);
    reflect_places(ir, module);
}

static weft_status create(wf_module *module, const void *spirv, size_t size, const char *entry,
                          const weft_kernel_options *options) {
    WF_TRY(wf_spirv_words(spirv, size, &module->words));
    if (options->constant_count) {
        wf_bytes_append(&module->constants, options->constants,
                        options->constant_count * sizeof *options->constants);
        WF_TRY(wf_bytes_status(&module->constants));
    }
    module->options = (weft_kernel_options){
        .constants = (const weft_constant *)module->constants.data,
        .constant_count = options->constant_count,
        .subgroup_size = options->subgroup_size,
        .unsized_array_length = options->unsized_array_length,
        .unchecked = options->unchecked && !options->report_bounds,
        .report_bounds = options->report_bounds,
    };
    return wf_ir_run(analyse, &(creation){module, entry});
}

weft_status wf_module_create(const void *spirv, size_t size, const char *entry,
                             const weft_kernel_options *options, wf_module **module) {
    wf_module *made = calloc(1, sizeof *made);
    if (!made) {
        return wf_out_of_memory();
    }
    weft_status status = create(made, spirv, size, entry, options);
    if (status != WEFT_OK) {
        wf_module_destroy(made);
        return status;
    }
    *module = made;
    return WEFT_OK;
}

const wf_reflection *wf_module_reflection(const wf_module *module) {
    return &module->reflection;
}

const wf_bytes *wf_module_spirv(const wf_module *module) {
    return &module->words;
}

void wf_module_destroy(wf_module *module) {
    if (!module) {
        return;
    }
    while (module->kept) {
        wf_kept *next = module->kept->next;
        free(module->kept);
        module->kept = next;
    }
    wf_bytes_free(&module->words);
    wf_bytes_free(&module->constants);
    free(module);
}

static uint32_t add_table(wf_calling *calling, bool present, uint32_t size) {
    uint32_t at = calling->block_size;
    calling->block_size += present ? size : 0;
    return present ? at : WF_ABSENT;
}

static wf_calling lay_out_block(const wf_module *module, const wf_target *target,
                                unsigned variant) {
    const weft_kernel_info *info = &module->reflection.linkage;
    uint32_t slots = variant & WF_VARIANT_INDIRECT ? 1 : 0;
    for (size_t n = 0; n < info->resource_count; n++) {
        slots += info->resources[n].count;
    }
    uint32_t entry = variant & WF_VARIANT_LARGE ? 8 : 4;
    wf_calling calling = {.block_size =
                              (uint32_t)wf_round_up(module->reflection.argument_size, entry)};
    calling.sizes_at = add_table(&calling, module->needs_sizes, slots * entry);
    calling.shifts_at = add_table(&calling, variant & WF_VARIANT_SHIFTED, slots * entry);
    calling.grid_at = add_table(&calling, variant & WF_VARIANT_SPLIT, 6 * sizeof(uint32_t));
    calling.block_size = (uint32_t)wf_round_up(calling.block_size, 8);
    calling.spilled =
        target->language == WEFT_LANGUAGE_SPIRV && calling.block_size > target->max_push_size;
    return calling;
}

static bool may_alias(const wf_ir *ir, uint32_t address_access, unsigned variant) {
    uint32_t access = address_access;
    for (uint32_t slot = 0; slot < ir->slot_count; slot++) {
        access |= ir->slots[slot].access;
    }
    return variant & WF_VARIANT_OVERLAPPING || (address_access && access & WEFT_ACCESS_WRITE);
}

static void generate(wf_ir *ir, void *context) {
    const generation *task = context;
    const wf_module *module = task->module;
    const wf_reflection *reflection = &module->reflection;
    wf_reader reader = make_reader(ir, module);
    reader.reflection = reflection;
    reader.target = task->target;
    reader.modes = task->modes;
    reader.variant = task->variant;
    reader.calling = task->calling;
    translate(&reader, reflection->info.entry);
    wf_assign_slots(&reader, reflection);
    wf_apply_views(ir, !module->options.unchecked, task->variant, task->calling);
    wf_remove_dead_code(ir);
    if (task->target->quirks & WF_QUIRK_WIDENS_SMALL_NEGATIONS) {
        wf_guard_negations(ir);
    } else if (task->target->quirks & WF_QUIRK_WRONG_SIGN_OF_NEGATIONS) {
        wf_hide_negations(ir);
    }
    measure_memory(ir);
    if (task->target->cpu && task->target->language == WEFT_LANGUAGE_OPENCL) {
        check_group_stack(ir);
    } else if (!task->target->cpu && task->target->onward == WF_ONWARD_WEBGPU) {
        check_webgpu_locals(ir);
    }
    for (uint32_t slot = 0; slot < ir->slot_count && slot < WEFT_MAX_BINDINGS; slot++) {
        bool aligned = !(task->variant & WF_VARIANT_UNALIGNED);
        ir->slots[slot].alignment = aligned ? reflection->shapes[slot].wide_alignment : 1;
    }
    ir->features = reflection->info.features;
    ir->may_alias = may_alias(ir, reflection->address_access, task->variant);
    if (task->target->language == WEFT_LANGUAGE_SPIRV) {
        wf_emit_spirv(ir, task->target, task->variant, task->calling, task->code);
    } else {
        wf_emit_c(ir, task->target, task->calling, task->code);
    }
}

weft_status wf_module_generate(const wf_module *module, const wf_target *target, unsigned variant,
                               wf_bytes *code, wf_calling *calling) {
    return wf_module_generate_for(module, target, variant, NULL, code, calling);
}

weft_status wf_module_generate_for(const wf_module *module, const wf_target *target,
                                   unsigned variant, const wf_image_modes *modes, wf_bytes *code,
                                   wf_calling *calling) {
    wf_target chosen = *target;
    if (module->options.subgroup_size) {
        chosen.subgroup_size = module->options.subgroup_size;
    }
    *calling = lay_out_block(module, target, variant);
    WF_TRY(wf_ir_run(generate, &(generation){module, &chosen, variant, modes, code, calling}));
    return wf_bytes_status(code);
}
