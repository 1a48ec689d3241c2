/* The one list of passes, in order, with the condition for each. */
#include "compiler/passes/pipeline.h"

#include "compiler/passes/passes.h"

static bool observe(wf_ir *ir, const char *step, bool changed) {
    if (ir->observer.after_pass) {
        ir->observer.after_pass(ir, step, changed, ir->observer.context);
    }
    return changed;
}

/* Runs wf_NAME() if the condition holds, and gives whether that changed anything. */
#define PASS_IF(condition, name) run_if(ir, condition, #name, wf_##name)
#define PASS(name) PASS_IF(true, name)

static bool run_if(wf_ir *ir, bool condition, const char *name, bool (*pass)(wf_ir *)) {
    return condition && observe(ir, name, pass(ir));
}

static bool has_quirk(const wf_ir *ir, wf_quirks quirk) {
    return ir->target && ir->target->quirks & quirk;
}

/* Code for NVIDIA's and AMD's own compilers behaves as the source does there. */
static bool runs_warps_in_step(const wf_ir *ir) {
    return !ir->emulates_subgroups && (!ir->target || ir->target->sm || ir->target->gfx);
}

static bool has_native_warps(const wf_ir *ir) {
    return ir->warp_size && !ir->emulates_subgroups;
}

void wf_run_common_passes(wf_ir *ir) {
    observe(ir, "reading", true);
    PASS_IF(ir->variant & (WF_VARIANT_UNALIGNED | WF_VARIANT_RAGGED), split_wide_accesses);
    PASS(lower_log);
    PASS(lower_images);
    PASS_IF(ir->warp_size && !runs_warps_in_step(ir), order_warp_stores);
    PASS_IF(ir->needs_uniform_barriers || ir->emulates_subgroups, simplify);
    PASS_IF(ir->emulates_subgroups, remove_dead_code);
    PASS_IF(ir->emulates_subgroups, emulate_subgroups);
    PASS_IF(ir->needs_uniform_barriers, make_barriers_uniform);
    PASS_IF(ir->variant & (WF_VARIANT_SPLIT | WF_VARIANT_INDIRECT), lower_grid);
    PASS_IF(has_quirk(ir, WF_QUIRK_ROUNDS_SUBGROUP_COUNT_DOWN), round_up_subgroup_count);
    PASS_IF(ir->reports_cut_loops, detect_cut_loops);
    PASS(simplify);
    PASS(promote_variables);
    PASS(simplify);
    PASS(lower_variable_pointers);
    PASS_IF(ir->from_c, narrow_indices);
    PASS(find_constant_tables);
    PASS(remove_dead_code);
}

static void prepare_c(wf_ir *ir) {
    const wf_target *target = ir->target;
    bool divides_exactly = target->language != WEFT_LANGUAGE_OPENCL || target->cpu || target->sm;

    PASS_IF(ir->from_c && !divides_exactly, round_correctly);
    /* Intel's GPU compiler leaves a long loop rolled despite the hint, and its arrays in memory.
     * AMD's needs help with one kind of loop. */
    PASS_IF((target->subgroups == WF_SUBGROUPS_INTEL && !target->cpu) || target->gfx, unroll_loops);
    PASS(flatten_ifs);
    PASS(merge_stores);
    bool packed = PASS(pack_halves);
    PASS_IF(packed, remove_dead_code);
    PASS(find_divergence);
    PASS(choose_unrolling);
    PASS_IF(target->features & WEFT_FEATURE_WARPGROUP_MATRIX, assign_tensor_maps);
}

/* Each of these may build what only those after it supply. */
static void emulate_types(wf_ir *ir) {
    weft_features lacking = ~ir->target->features;
    bool changed = PASS(place_shared_variables);
    changed |= PASS(emulate_atomics);
    changed |= PASS(access_words);
    changed |= PASS_IF(lacking & (WF_SMALL_TYPES | WEFT_FEATURE_BFLOAT16), widen_small_types);
    changed |= PASS_IF(lacking & WEFT_FEATURE_INT64, split_wide_integers);
    PASS_IF(changed, remove_dead_code);
}

static void prepare_spirv(wf_ir *ir) {
    const wf_target *target = ir->target;
    bool cross_compiled = target->cross_compiler != WF_CROSS_COMPILER_NONE;
    bool essl = target->cross_compiler == WF_CROSS_COMPILER_SPIRV_CROSS;
    bool naga = target->cross_compiler == WF_CROSS_COMPILER_NAGA;
    bool folds = has_quirk(ir, WF_QUIRK_FOLDS_FLOAT_IDENTITIES);
    bool strict = ir->strict_math || (folds && ir->float_controls.preserve_specials);

    PASS_IF(ir->from_c, round_correctly);
    PASS_IF(ir->from_c, narrow_barriers);
    PASS_IF(strict, fix_float_order);
    PASS(choose_unrolling);
    PASS_IF(cross_compiled, unroll_loops);
    PASS_IF(has_quirk(ir, WF_QUIRK_CHOKES_ON_UNROLLED_LOOPS), forbid_unrolling);
    PASS_IF(has_native_warps(ir) || has_quirk(ir, WF_QUIRK_WRONG_SUBGROUP_IDS_IN_ROWS),
            flatten_group);
    PASS_IF(has_quirk(ir, WF_QUIRK_LOOPS_IN_UNUSED_LANES), retire_unused_lanes);
    PASS_IF(has_quirk(ir, WF_QUIRK_OVERWRITES_LOOP_RESULTS), spill_loop_results);
    PASS_IF(ir->calling->by_address, pass_buffers_by_address);
    PASS_IF(has_quirk(ir, WF_QUIRK_LOADS_WHILE_INACTIVE), mask_address_loads);
    PASS(split_buffer_arrays);
    emulate_types(ir);
    PASS_IF(target->quirks, expand_faulty_operations);
    PASS_IF(cross_compiled || (strict && folds && target->cpu), hide_float_operands);
    PASS_IF(strict && has_quirk(ir, WF_QUIRK_COMPARES_BY_RANGE), hide_compared_floats);
    PASS_IF(has_quirk(ir, WF_QUIRK_MERGES_HALF_CONVERSIONS), hide_half_conversions);
    PASS_IF(essl, order_essl_blocks);
    PASS(declare_capabilities);
    PASS(lower_places);
    PASS_IF(cross_compiled, emulate_hints);
    PASS_IF(essl, lower_for_essl);
    PASS_IF(has_quirk(ir, WF_QUIRK_LOSES_LANES_AT_SUBGROUP_BARRIERS), relax_subgroup_barriers);
    PASS(lower_builtins); /* no pass after this may use wf_builtin() */
    PASS_IF(target->spirv_version < WF_SPIRV_VERSION(1, 5), lower_to_older_spirv);
    PASS_IF(cross_compiled, expand_arithmetic);
    PASS_IF(naga, expand_for_naga);
    PASS_IF(cross_compiled, lower_signed_atomics);
    PASS_IF(cross_compiled || has_quirk(ir, WF_QUIRK_TAKES_SIGN_FROM_TYPES), add_signed_types);
    PASS_IF(naga, restructure_for_naga);
}

/* naga cannot read the result of a compare-and-swap from SPIR-V, so a kernel that has one reaches
 * it as WGSL. The others stay SPIR-V, because WGSL has no memory barrier but that of a whole group.
 */
static weft_language choose_language(const wf_ir *ir) {
    if (ir->for_browser) {
        return WEFT_LANGUAGE_WGSL;
    }
    WF_EACH(inst, ir->body) {
        if (inst->op == SpvOpAtomicCompareExchange &&
            ir->target->cross_compiler == WF_CROSS_COMPILER_NAGA) {
            return WEFT_LANGUAGE_WGSL;
        }
    }
    return ir->target->language;
}

weft_language wf_run_target_passes(wf_ir *ir) {
    const wf_target *target = ir->target;
    bool spirv = target->language == WEFT_LANGUAGE_SPIRV;

    PASS(check_flow_depth);
    PASS_IF(has_native_warps(ir), fit_warps);
    PASS_IF(ir->from_c && target->language == WEFT_LANGUAGE_SPIRV && !target->cpu,
            unroll_counted_loops);
    PASS(assign_slots);
    PASS(apply_views);
    PASS(resize_math_operands);
    PASS(remove_dead_code);
    PASS_IF(has_quirk(ir, WF_QUIRK_WIDENS_SMALL_NEGATIONS), guard_negations);
    PASS_IF(has_quirk(ir, WF_QUIRK_WRONG_SIGN_OF_NEGATIONS), hide_negations);
    PASS(measure_memory);
    PASS_IF(target->cpu && target->language == WEFT_LANGUAGE_OPENCL, check_group_stack);
    PASS_IF(!target->cpu && target->cross_compiler == WF_CROSS_COMPILER_NAGA, check_webgpu_locals);
    if (spirv) {
        prepare_spirv(ir);
    } else {
        prepare_c(ir);
    }
    return choose_language(ir);
}
