/* The passes. Each is one function in a file of the same name, which says what it does and why. A
 * pass takes valid IR, leaves valid IR, and returns false only if it changed nothing. pipeline.c
 * has their order and the condition for each. */
#ifndef WEFT_COMPILER_PASSES_H
#define WEFT_COMPILER_PASSES_H

#include "compiler/analysis/analysis.h"
#include "compiler/ir/build.h"
#include "compiler/ir/cfg.h"
#include "compiler/log.h"

/* ---- For every target ---- */

bool wf_apply_views(wf_ir *ir);
bool wf_assign_slots(wf_ir *ir);
bool wf_check_flow_depth(wf_ir *ir);
bool wf_find_constant_tables(wf_ir *ir);
bool wf_find_divergence(wf_ir *ir);
bool wf_lower_grid(wf_ir *ir);
bool wf_lower_images(wf_ir *ir);
bool wf_lower_log(wf_ir *ir);
bool wf_lower_variable_pointers(wf_ir *ir);
/* Computes the 64-bit indices of C source in 32 bits. */
bool wf_narrow_indices(wf_ir *ir);
bool wf_make_barriers_uniform(wf_ir *ir);
bool wf_measure_memory(wf_ir *ir);
bool wf_promote_variables(wf_ir *ir);
bool wf_remove_dead_code(wf_ir *ir);
bool wf_resize_math_operands(wf_ir *ir);
bool wf_round_correctly(wf_ir *ir);
bool wf_simplify(wf_ir *ir);
bool wf_split_wide_accesses(wf_ir *ir);

/* ---- loops/: unrolling ---- */

bool wf_choose_unrolling(wf_ir *ir);
bool wf_unroll_counted_loops(wf_ir *ir);
bool wf_unroll_loops(wf_ir *ir);

/* ---- subgroups/: for warps, and for devices that lack subgroups ---- */

bool wf_emulate_subgroups(wf_ir *ir);
bool wf_fit_warps(wf_ir *ir);
bool wf_order_warp_stores(wf_ir *ir);

/* ---- c/: for OpenCL C, CUDA and HIP ---- */

bool wf_assign_tensor_maps(wf_ir *ir);
bool wf_flatten_ifs(wf_ir *ir);
bool wf_merge_stores(wf_ir *ir);
bool wf_pack_halves(wf_ir *ir);

/* ---- spirv/: for SPIR-V and WGSL ---- */

bool wf_declare_capabilities(wf_ir *ir);
bool wf_fix_float_order(wf_ir *ir);
bool wf_lower_builtins(wf_ir *ir);
bool wf_lower_places(wf_ir *ir);
bool wf_lower_to_older_spirv(wf_ir *ir);
bool wf_pass_buffers_by_address(wf_ir *ir);
bool wf_narrow_barriers(wf_ir *ir);
bool wf_split_buffer_arrays(wf_ir *ir);

/* ---- emulation/: types and atomics that a SPIR-V device lacks ---- */

bool wf_access_words(wf_ir *ir);
bool wf_emulate_atomics(wf_ir *ir);
bool wf_place_shared_variables(wf_ir *ir);
bool wf_split_wide_integers(wf_ir *ir);
bool wf_widen_small_types(wf_ir *ir);

/* ---- cross/: for code that SPIRV-Cross or naga translates again ---- */

bool wf_add_signed_types(wf_ir *ir);
bool wf_emulate_hints(wf_ir *ir);
bool wf_expand_arithmetic(wf_ir *ir);
bool wf_expand_for_naga(wf_ir *ir);
bool wf_lower_for_essl(wf_ir *ir);
bool wf_lower_signed_atomics(wf_ir *ir);
bool wf_order_essl_blocks(wf_ir *ir);
bool wf_restructure_for_naga(wf_ir *ir);

/* ---- workarounds/: for faults of drivers ---- */

bool wf_check_group_stack(wf_ir *ir);
bool wf_check_webgpu_locals(wf_ir *ir);
bool wf_detect_cut_loops(wf_ir *ir);
bool wf_expand_faulty_operations(wf_ir *ir);
bool wf_flatten_group(wf_ir *ir);
bool wf_forbid_unrolling(wf_ir *ir);
bool wf_guard_negations(wf_ir *ir);
bool wf_hide_compared_floats(wf_ir *ir);
bool wf_hide_float_operands(wf_ir *ir);
bool wf_hide_half_conversions(wf_ir *ir);
bool wf_hide_negations(wf_ir *ir);
bool wf_mask_address_loads(wf_ir *ir);
bool wf_relax_subgroup_barriers(wf_ir *ir);
bool wf_retire_unused_lanes(wf_ir *ir);
bool wf_round_up_subgroup_count(wf_ir *ir);
bool wf_spill_loop_results(wf_ir *ir);

/* ---- What passes share ---- */

/* One of the buffers that an access may go to. */
typedef struct wf_buffer_choice {
    uint32_t slot;
    wf_id base, condition;
} wf_buffer_choice;

/* Replaces a place and its user by a guarded access for each choice. */
void wf_split_access(wf_ir *ir, wf_inst *place, const wf_buffer_choice *choices, uint32_t count);
/* Adds to `shape` the assumptions that wf_apply_views() makes about this place's view in the plain
 * variant. */
void wf_shape_place(const wf_ir *ir, const wf_inst *inst, wf_view_shape *shape);
/* Whether some invocations may miss a barrier that others of their group reach: by returning, or
 * with emulated subgroups in any way. This leaves WF_DIVERGENT marks that suit no target, so it is
 * for an IR that is only analysed. */
bool wf_may_miss_barrier(wf_ir *analysed);
/* Whether a branch or a return can pass a barrier by, even for the whole group. The only exit of a
 * loop does not count. */
bool wf_may_skip_barrier(wf_ir *analysed);
/* Whether it is a volatile store to shared memory, by which old CUDA code talks within a warp. */
bool wf_is_warp_store(const wf_ir *ir, const wf_inst *inst);
/* The bytes that an invocation's variables take, not counting constant tables. */
uint64_t wf_local_memory_size(const wf_ir *ir);

/* Builds a place for the log's word at `word + index`. `index` and `guard` may be 0 for none. */
wf_id wf_log_word(wf_ir *ir, uint32_t word, wf_id index, wf_id guard);

/* A condition of an access, and what to report if it fails. */
typedef struct wf_bounds_check {
    wf_id holds; /* 0 for always */
    wf_fault_site site;
    wf_id slot, index;
} wf_bounds_check;

/* Builds code that records the failure if it is the invocation's first. It builds nothing unless
 * wf_lower_log() has prepared the kernel for bounds reports. */
void wf_report_unless(wf_ir *ir, const wf_bounds_check *expected);
/* The slot number to report for an element of a resource, before slots are assigned. */
wf_id wf_reported_slot(wf_ir *ir, uint32_t resource, wf_id element);

#endif
