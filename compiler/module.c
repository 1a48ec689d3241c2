/* A module keeps its SPIR-V and its options, and translates them anew for each variant: that takes
 * far less time than any driver's compiler, and leaves nothing for threads to share. */
#include "compiler/features.h"
#include "compiler/frontends/signature.h"
#include "compiler/frontends/spirv/spirv.h"
#include "compiler/passes/passes.h"
#include "compiler/passes/pipeline.h"
#include "compiler/subgroups.h"
#include "compiler/targets/targets.h"

#include <stdlib.h>
#include <string.h>

struct wf_module {
    wf_bytes words, constants;
    weft_kernel_options options;
    wf_reflection reflection;
    bool needs_sizes;
    bool may_miss_barrier, may_skip_barrier;
    bool has_loops, reports_cut_loops;
    uint32_t double_line;   /* of the instruction that wf_module_explain_doubles() names */
    bool double_literal;    /* that instruction has a constant of type double */
    uint32_t warp_size;     /* that the source is written for, if the code can tell; else 0 */
    uint32_t emulated_size; /* of subgroups that go through shared memory, or 0 */
    wf_kept *kept;
};

typedef struct creation {
    wf_module *module;
    const char *entry;
} creation;

typedef struct generation {
    const wf_module *module;
    const wf_generate_options *options;
    wf_generated *result;
    bool breaks_uniformity; /* an earlier attempt had barriers where WGSL allows none */
} generation;

/* From sm_70 on, a barrier waits for exactly the threads that have not exited. Older chips and
 * AMD's count whole subgroups, whose other lanes may not yet have made their last stores. A
 * subgroup operation on the way to the return could wait for the threads at the barrier. */
static bool waits_for_exits(const wf_ir *ir) {
    return ir->target->language != WEFT_LANGUAGE_SPIRV && ir->target->sm >= 70 &&
           !ir->emulates_subgroups && !(ir->features & WEFT_FEATURE_SUBGROUP_BASIC);
}

/* Gives the IR the kernel's options, and returns those that are for the reader. */
static wf_read_options apply_options(wf_ir *ir, const wf_module *module, const char *entry) {
    const weft_kernel_options *options = &module->options;
    ir->reports_cut_loops = module->reports_cut_loops;
    ir->unchecked = options->unchecked;
    ir->report_bounds = options->report_bounds && !ir->for_browser;
    ir->strict_math = options->strict_math;
    ir->emulates_subgroups = module->emulated_size != 0;
    ir->required_subgroup_size =
        module->emulated_size ? module->emulated_size : options->subgroup_size;
    /* These add code at the kernel's end, so a return no longer ends its thread. */
    bool epilogue = ir->reports_cut_loops || ir->report_bounds || ir->variant & WF_VARIANT_INDIRECT;
    ir->needs_uniform_barriers |=
        ir->target &&
        ((module->may_miss_barrier && (epilogue || !waits_for_exits(ir))) ||
         (module->may_skip_barrier && ir->target->quirks & WF_QUIRK_ASSUMES_UNIFORM_BRANCHES));
    return (wf_read_options){
        .entry = entry,
        .constants = options->constants,
        .constant_count = options->constant_count,
        .unsized_array_length = options->unsized_array_length,
        .single_return = epilogue || ir->needs_uniform_barriers,
    };
}

static void reflect_places(const wf_ir *ir, wf_module *module) {
    wf_reflection *reflection = &module->reflection;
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
            module->needs_sizes |= !ir->unchecked;
            for (uint32_t n = 0; n < (place.base ? ir->slots[place.slot].count : 1); n++) {
                wf_shape_place(ir, inst, &reflection->shapes[place.slot + n]);
            }
        }
    }
}

/* Leaves out the loops that never repeat, which stand for early returns. */
static bool has_loops(wf_ir *ir) {
    wf_cfg cfg = wf_build_cfg(ir);
    WF_EACH(inst, ir->body) {
        if (inst->op == SpvOpLoopMerge && cfg.of_label[inst->args[1]]->reached) {
            return true;
        }
    }
    return false;
}

static void reflect_atomics(const wf_ir *ir, wf_reflection *reflection) {
    WF_EACH(inst, ir->body) {
        if (inst->op != WF_OP_PLACE || !wf_is_atomic(inst->next) ||
            wf_place_access(inst) != (WEFT_ACCESS_READ | WEFT_ACCESS_WRITE)) {
            continue;
        }
        wf_place place = wf_place_of(ir, inst);
        reflection->address_atomics |= place.space == SpvStorageClassPhysicalStorageBuffer;
        if (place.space == SpvStorageClassStorageBuffer) {
            for (uint32_t n = 0; n < (place.base ? ir->slots[place.slot].count : 1); n++) {
                reflection->atomic_slots[place.slot + n] = true;
            }
        }
    }
}

static bool is_double(const wf_ir *ir, wf_id value) {
    wf_id type = wf_def(ir, value)->type;
    return type && wf_scalar_width(ir, type) == 64 &&
           wf_def(ir, wf_scalar_type(ir, type))->op == SpvOpTypeFloat;
}

/* Finds the first use of a double, or better, the first that a constant makes of a converted value,
 * as in `x * 0.5`. */
static void find_doubles(const wf_ir *ir, wf_module *module) {
    WF_EACH(inst, ir->body) {
        bool any = is_double(ir, inst->id), constant = false, converted = false;
        for (uint32_t n = 0; n < inst->count; n++) {
            if (wf_arg_is_id(inst, n) && inst->args[n] && is_double(ir, inst->args[n])) {
                uint32_t op = wf_def(ir, inst->args[n])->op;
                any = true;
                constant |= op == SpvOpConstant;
                converted |=
                    op == SpvOpFConvert || op == SpvOpConvertSToF || op == SpvOpConvertUToF;
            }
        }
        if (any && (!module->double_line || (constant && converted))) {
            module->double_line = inst->line;
        }
        if (constant && converted) {
            module->double_literal = ir->from_c;
            return;
        }
    }
}

static bool uses_warps(const wf_ir *ir, weft_features features) {
    bool found = ir->emulates_subgroups || features & WF_SUBGROUP_FEATURES;
    WF_EACH(inst, ir->body) {
        found |= wf_is_warp_store(ir, inst);
    }
    return found;
}

static void analyse(wf_ir *ir, void *context) {
    const creation *task = context;
    wf_module *module = task->module;
    weft_kernel_info *info = &module->reflection.info;
    ir->observer = wf_debug_observer();
    const wf_read_options reading = apply_options(ir, module, task->entry);
    struct wf_reader *reader = wf_read_spirv(ir, &module->words, &reading);
    wf_run_common_passes(ir);
    wf_measure_memory(ir);
    memcpy(info->group_size, ir->group_size, sizeof info->group_size);
    info->shared_size = ir->shared_size;
    module->has_loops = has_loops(ir);

    wf_capability needs[WF_MAX_CAPABILITIES];
    for (uint32_t n = wf_find_capabilities(ir, ir->small_types, needs); n--;) {
        info->features |= needs[n].features;
    }
    if (info->features & WEFT_FEATURE_FLOAT64) {
        find_doubles(ir, module);
    }
    module->warp_size = ir->warp_size && uses_warps(ir, info->features) ? ir->warp_size : 0;
    wf_reflect(reader, &module->reflection, &module->kept);
    module->reflection.logs_records = module->reflection.logs;
    ir->reflection = &module->reflection;
    wf_assign_slots(ir);
    reflect_places(ir, module);
    module->may_skip_barrier = wf_may_skip_barrier(ir);
    module->may_miss_barrier = wf_may_miss_barrier(ir);
    reflect_atomics(ir, &module->reflection);
}

/* C source takes its sizes from the options, where a shader has its own. */
static void append_sizes(const weft_kernel_options *options, wf_bytes *constants) {
    for (uint32_t id = 0; id < WF_SHARED_SIZE_ID + WEFT_MAX_BINDINGS; id++) {
        uint64_t size = id < WF_SHARED_SIZE_ID
                            ? wf_max(options->group_size[id], 1)
                            : wf_dynamic_shared_size(options, id - WF_SHARED_SIZE_ID);
        /* The limit keeps the module's sums from wrapping; no device has that much. */
        const weft_constant constant = {id, .integer = (int64_t)wf_min(size, 1 << 24)};
        wf_bytes_append(constants, &constant, sizeof constant);
    }
}

static weft_status create(wf_module *module, const void *spirv, size_t size, const char *entry,
                          const weft_kernel_options *options) {
    WF_TRY(wf_spirv_words(spirv, size, &module->words));
    if (wf_has_signature(&module->words)) {
        append_sizes(options, &module->constants);
    } else if (options->constant_count) {
        wf_bytes_append(&module->constants, options->constants,
                        options->constant_count * sizeof *options->constants);
    }
    WF_TRY(wf_bytes_status(&module->constants));
    module->options = (weft_kernel_options){
        .constants = (const weft_constant *)module->constants.data,
        .constant_count = module->constants.size / sizeof(weft_constant),
        .subgroup_size = options->subgroup_size,
        .unsized_array_length = options->unsized_array_length,
        .unchecked = options->unchecked && !options->report_bounds,
        .report_bounds = options->report_bounds,
        .strict_math = options->strict_math,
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

static weft_status analyse_again(wf_module *module) {
    const char *entry = module->reflection.info.entry;
    module->reflection = (wf_reflection){0};
    return wf_ir_run(analyse, &(creation){module, entry});
}

weft_status wf_module_choose_subgroups(wf_module *module, const wf_target *target, uint32_t least,
                                       uint32_t most, uint32_t *required) {
    const weft_kernel_info *info = &module->reflection.info;
    wf_subgroup_plan plan = {module->options.subgroup_size, 0};
    WF_TRY(wf_plan_subgroups(info, module->warp_size, target, least, most, &plan));
    *required = module->options.subgroup_size = plan.required;
    module->emulated_size = plan.emulated;
    if (!plan.emulated) {
        return WEFT_OK;
    }
    uint32_t declared = info->shared_size, limit = target->max_shared_size;
    WF_TRY(analyse_again(module));
    if (limit && declared <= limit && info->shared_size > limit) {
        return wf_fail(
            WEFT_ERROR_UNSUPPORTED,
            "the kernel needs %u bytes of shared memory, and the limit is %u; %u of them "
            "stand in for subgroups of %u, which the device lacks",
            info->shared_size, limit, info->shared_size - declared, plan.emulated);
    }
    return WEFT_OK;
}

weft_status wf_module_report_cut_loops(wf_module *module) {
    if (!module->has_loops) {
        return WEFT_OK;
    }
    bool logs_records = module->reflection.logs;
    module->reports_cut_loops = true;
    WF_TRY(analyse_again(module));
    module->reflection.logs_records = logs_records;
    return WEFT_OK;
}

void wf_module_explain_doubles(const wf_module *module, wf_bytes *text) {
    wf_log_locate(module, module->double_line, text);
    wf_bytes_printf(text, "%s",
                    module->double_literal
                        ? "a literal such as 0.5 is a double, and makes this arithmetic one too; "
                          "0.5f is a float"
                        : "the kernel uses doubles, which are not emulated");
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
    uint32_t uniforms = 0;
    for (size_t n = 0; n < info->resource_count; n++) {
        slots += info->resources[n].count;
        if (info->resources[n].type == WEFT_RESOURCE_UNIFORM_BUFFER &&
            !(variant & WF_VARIANT_SHIFTED)) {
            uniforms += info->resources[n].count;
        }
    }
    uint32_t entry = variant & WF_VARIANT_LARGE ? 8 : 4;
    wf_calling calling = {.block_size =
                              (uint32_t)wf_round_up(module->reflection.argument_size, entry)};
    calling.sizes_at = add_table(&calling, module->needs_sizes, slots * entry);
    calling.shifts_at = add_table(&calling, variant & WF_VARIANT_SHIFTED, slots * entry);
    calling.grid_at = add_table(&calling, variant & WF_VARIANT_SPLIT, 6 * sizeof(uint32_t));
    calling.block_size = (uint32_t)wf_round_up(calling.block_size, 8);
    calling.by_address =
        target->max_storage_buffers && slots - uniforms > target->max_storage_buffers;
    calling.addresses_at = add_table(&calling, calling.by_address, slots * sizeof(uint64_t));
    calling.spilled =
        target->language == WEFT_LANGUAGE_SPIRV && calling.block_size > target->max_push_size;
    return calling;
}

static wf_intrinsic find_intrinsic(const wf_ir *ir, const char *name) {
    return wf_find_intrinsic(ir->target, name);
}

static void generate(wf_ir *ir, void *context) {
    generation *task = context;
    const wf_module *module = task->module;
    wf_generated *result = task->result;
    ir->target = task->options->target;
    ir->variant = task->options->variant;
    ir->modes = task->options->modes;
    ir->for_browser = task->options->for_browser;
    ir->needs_uniform_barriers = task->breaks_uniformity;
    ir->observer =
        task->options->observer.after_pass ? task->options->observer : wf_debug_observer();
    ir->calling = &result->calling;
    ir->reflection = &module->reflection;
    ir->features = module->reflection.info.features;
    wf_read_options reading = apply_options(ir, module, module->reflection.info.entry);
    reading.find_intrinsic = find_intrinsic;

    wf_read_spirv(ir, &module->words, &reading);
    ir->warp_size = module->warp_size;
    wf_run_common_passes(ir);
    result->language = wf_run_target_passes(ir);
    if (result->language == WEFT_LANGUAGE_SPIRV) {
        wf_emit_spirv(ir, &result->code);
    } else if (ir->for_browser) {
        task->breaks_uniformity = !ir->needs_uniform_barriers && !wf_has_uniform_barriers(ir);
        if (!task->breaks_uniformity) {
            wf_emit_reflected_wgsl(ir, &result->code, &result->reflection);
        }
    } else if (result->language == WEFT_LANGUAGE_WGSL) {
        wf_emit_wgsl(ir, &result->code);
    } else {
        wf_emit_c(ir, &result->code);
    }
}

weft_status wf_module_generate(const wf_module *module, const wf_generate_options *options,
                               wf_generated *result) {
    wf_target target = *options->target;
    if (module->options.subgroup_size) {
        target.subgroup_size = module->options.subgroup_size;
    }
    wf_generate_options chosen = *options;
    chosen.target = &target;
    *result = (wf_generated){.calling = lay_out_block(module, &target, options->variant)};
    generation task = {module, &chosen, result, false};
    WF_TRY(wf_ir_run(generate, &task));
    WF_TRY(task.breaks_uniformity ? wf_ir_run(generate, &task) : WEFT_OK);
    WF_TRY(wf_bytes_status(&result->reflection));
    return wf_bytes_status(&result->code);
}
