/* Replaces what ESSL 3.10 lacks or defines more loosely than Vulkan, and what its drivers get
 * wrong. */
#include "compiler/passes/helpers.h"

/* ---- Values ---- */

/* Makes constant operands opaque. Mesa treats a bit field operation on literals as 16 bits wide,
 * and folds extended products of constants wrongly. LLVM 15 crashes on some such products with one
 * constant factor. */
static void hide_constants(wf_ir *ir, wf_inst *inst) {
    bool field = inst->op >= SpvOpBitFieldInsert && inst->op <= SpvOpBitFieldUExtract;
    bool product = inst->op == SpvOpUMulExtended || inst->op == SpvOpSMulExtended;
    uint32_t count = product ? 2 : field && wf_is_constant(ir, inst->args[0]);
    for (uint32_t n = 0; n < count; n++) {
        wf_id zero = wf_opaque_zero(ir, inst->args[n]);
        inst->args[n] = wf_binary(ir, SpvOpBitwiseXor, inst->args[n], zero);
    }
}

/* Computes asin and acos from atan, as Vulkan defines them. Mesa's own are right to only four
 * digits. */
static wf_id arc_from_tangent(wf_ir *ir, const wf_inst *inst) {
    wf_id x = inst->args[1];
    wf_id one = wf_splat_bits(ir, inst->type, wf_float_bits(1, 32));
    wf_id square = wf_binary(ir, SpvOpFMul, wf_binary(ir, SpvOpFSub, one, x),
                             wf_binary(ir, SpvOpFAdd, one, x));
    wf_id other = wf_build(ir, WF_OP_GLSL, inst->type, GLSLstd450Sqrt, square);
    bool sine = wf_is_glsl(inst, GLSLstd450Asin);
    return wf_build(ir, WF_OP_GLSL, inst->type, GLSLstd450Atan2, sine ? x : other,
                    sine ? other : x);
}

static wf_id shuffle(wf_ir *ir, const wf_inst *inst, wf_id lane) {
    return wf_build(ir, SpvOpGroupNonUniformShuffle, inst->type, inst->args[0], inst->args[1],
                    lane);
}

/* Reads from the lane at position `place`, modulo `size`, within this lane's cluster of `size`
 * lanes. */
static wf_id shuffle_in_cluster(wf_ir *ir, const wf_inst *inst, wf_id size, wf_id place) {
    wf_id lane = wf_builtin(ir, SpvBuiltInSubgroupLocalInvocationId, 0);
    wf_id change = wf_binary(ir, SpvOpBitwiseAnd, wf_binary(ir, SpvOpBitwiseXor, lane, place),
                             wf_binary_by(ir, SpvOpISub, size, 1));
    return shuffle(ir, inst, wf_binary(ir, SpvOpBitwiseXor, lane, change));
}

/* Returns 0 where ESSL's own operation will do. Its broadcasts take only a constant lane. */
static wf_id expand(wf_ir *ir, wf_inst *inst) {
    switch (inst->op) {
    case SpvOpGroupNonUniformBroadcast:
        return shuffle(ir, inst, inst->args[2]);
    case SpvOpGroupNonUniformQuadBroadcast:
        return shuffle_in_cluster(ir, inst, wf_uint(ir, 4), inst->args[2]);
    case SpvOpGroupNonUniformRotateKHR: {
        wf_id size = inst->count > 3 ? inst->args[3] : wf_builtin(ir, SpvBuiltInSubgroupSize, 0);
        wf_id lane = wf_builtin(ir, SpvBuiltInSubgroupLocalInvocationId, 0);
        return shuffle_in_cluster(ir, inst, size, wf_binary(ir, SpvOpIAdd, lane, inst->args[2]));
    }
    default:
        return wf_expand_for_nan(ir, inst); /* ES lets isnan() be false for every value. */
    }
}

/* ---- Conditions ---- */

/* Whether a condition may be made of comparisons of floats; what lies deeper counts as such. */
static bool orders_floats(const wf_ir *ir, wf_id condition, int depth) {
    const wf_inst *inst = wf_def(ir, condition);
    if (inst->op >= SpvOpFOrdLessThan && inst->op <= SpvOpFUnordGreaterThanEqual) {
        return true;
    }
    bool combines = inst->op == SpvOpLogicalOr || inst->op == SpvOpLogicalAnd ||
                    inst->op == SpvOpAny || inst->op == SpvOpAll ||
                    inst->op == SpvOpCompositeExtract || inst->op == SpvOpCompositeConstruct;
    bool found = combines && depth == 0;
    for (uint32_t n = 0; combines && !found && n < inst->count; n++) {
        found = wf_arg_is_id(inst, n) && orders_floats(ir, inst->args[n], depth - 1);
    }
    return found;
}

/* NVIDIA's compiler turns !(a > b) into a <= b, which differs for NaN. SPIRV-Cross may negate the
 * condition of any branch. So such a condition is made anew from integers. */
static void hide_comparison(wf_ir *ir, wf_inst *user) {
    enum { MAX_DEPTH = 4 };
    wf_id condition = user->args[0];
    if (orders_floats(ir, condition, MAX_DEPTH)) {
        wf_set_cursor(ir, user->previous->op == SpvOpSelectionMerge ? user->previous : user);
        wf_id type = wf_type_shaped_like(ir, wf_int_type(ir, 32), condition);
        wf_id number = wf_select(ir, condition, wf_splat_bits(ir, type, 1), wf_zero(ir, type));
        user->args[0] = wf_compare(ir, SpvOpINotEqual, number, wf_opaque_zero(ir, condition));
    }
}

/* ---- Vectors ---- */

/* NVIDIA's compiler loses stores to a vector's component at a computed index. */
static wf_id insert_by_choice(wf_ir *ir, wf_id vector, wf_id part, wf_id index) {
    uint32_t count = wf_part_count(ir, wf_def(ir, vector)->type);
    wf_inst *whole = wf_create(ir, SpvOpCompositeConstruct, wf_def(ir, vector)->type, count, NULL);
    for (uint32_t n = 0; n < count; n++) {
        wf_id chosen = wf_compare(ir, SpvOpIEqual, index, wf_uint(ir, n));
        whole->args[n] = wf_select(ir, chosen, part, wf_extract(ir, vector, n));
    }
    return wf_insert(ir, whole);
}

static void store_by_choice(wf_ir *ir, wf_inst *store) {
    const wf_inst *chain = wf_def(ir, store->args[0]);
    if (chain->op != SpvOpAccessChain ||
        wf_def(ir, chain->type)->args[0] != SpvStorageClassFunction ||
        wf_is_constant(ir, chain->args[chain->count - 1])) {
        return;
    }
    wf_id type = wf_type_of(ir, chain->args[0])->args[1];
    for (uint32_t n = 1; n + 1 < chain->count; n++) {
        bool member = wf_def(ir, type)->op == SpvOpTypeStruct;
        type = wf_part_type(ir, type, member ? (uint32_t)wf_constant_bits(ir, chain->args[n]) : 0);
    }
    if (wf_def(ir, type)->op == SpvOpTypeVector) {
        wf_id pointer = wf_pointer_type(ir, SpvStorageClassFunction, type);
        store->args[0] =
            chain->count == 2
                ? chain->args[0]
                : wf_insert(ir, wf_create(ir, chain->op, pointer, chain->count - 1, chain->args));
        store->args[1] = insert_by_choice(ir, wf_load(ir, store->args[0]), store->args[1],
                                          chain->args[chain->count - 1]);
    }
}

/* ---- Indices ---- */

/* ESSL refuses a constant index that is negative, even where a bounds check keeps it from use. */
static void zero_negative_indices(wf_ir *ir, wf_inst *chain) {
    for (uint32_t n = 1; n < chain->count; n++) {
        if (wf_is_constant(ir, chain->args[n]) &&
            wf_constant_bits(ir, chain->args[n]) > INT32_MAX) {
            chain->args[n] = wf_uint(ir, 0);
        }
    }
}

/* ---- Barriers ---- */

static void adapt_barrier(wf_ir *ir, wf_inst *barrier) {
    bool controls = barrier->op == SpvOpControlBarrier;
    if (wf_constant_bits(ir, barrier->args[0]) == SpvScopeSubgroup &&
        ir->target->quirks & WF_QUIRK_SLOW_SUBGROUP_BARRIERS) {
        /* NVIDIA's compiler turns a subgroup barrier into a fence for the whole device. A fence for
         * the workgroup is far cheaper. */
        wf_insert_barrier(ir, barrier, wf_uint(ir, SpvScopeWorkgroup),
                          SpvMemorySemanticsWorkgroupMemoryMask |
                              SpvMemorySemanticsUniformMemoryMask);
        wf_unlink(&ir->body, barrier);
    } else if (controls && !(ir->target->features & WEFT_FEATURE_SUBGROUP_BASIC)) {
        /* In early ESSL, and in Mesa 22, barrier() alone does not order shared memory. Every driver
         * with subgroups is newer than that. */
        wf_insert_barrier(ir, barrier->next, barrier->args[0],
                          SpvMemorySemanticsWorkgroupMemoryMask);
    }
}

/* ---- Loops ---- */

/* When SPIRV-Cross 1.3.239 turns a loop's first branch into the loop's condition, it drops the phis
 * after the loop. It does not try that if the header has a statement, so this adds one. */
static void keep_exit_phis(wf_ir *ir, wf_inst *merge) {
    if (wf_def(ir, merge->args[0])->next->op == SpvOpPhi) {
        wf_set_cursor(ir, merge);
        wf_store(ir, wf_local(ir, wf_int_type(ir, 32)), wf_uint(ir, 0));
    }
}

static void work_around_quirks(wf_ir *ir, wf_quirks quirks, wf_inst *inst) {
    bool tests = inst->op == SpvOpLogicalNot || inst->op == SpvOpBranchConditional;
    bool arc = wf_is_glsl(inst, GLSLstd450Asin) || wf_is_glsl(inst, GLSLstd450Acos);
    if (quirks & WF_QUIRK_LOSES_COMPONENT_STORES && inst->op == SpvOpVectorInsertDynamic) {
        wf_replace(ir, inst, insert_by_choice(ir, inst->args[0], inst->args[1], inst->args[2]));
    } else if (quirks & WF_QUIRK_LOSES_COMPONENT_STORES && inst->op == SpvOpStore) {
        store_by_choice(ir, inst);
    } else if (quirks & WF_QUIRK_INVERTS_FLOAT_COMPARISONS && tests) {
        hide_comparison(ir, inst);
    } else if (quirks & WF_QUIRK_COARSE_ASIN && arc) {
        wf_replace(ir, inst, arc_from_tangent(ir, inst));
    } else if (quirks & WF_QUIRK_MISCOMPILES_CONSTANT_BITS) {
        hide_constants(ir, inst);
    }
}

bool wf_lower_for_essl(wf_ir *ir) {
    uint32_t bound = ir->bound;
    WF_EACH(inst, ir->body) {
        wf_update_operands(ir, inst);
        wf_set_cursor(ir, inst);
        wf_id value = expand(ir, inst);
        if (value) {
            wf_replace(ir, inst, value);
        } else if (inst->op == SpvOpControlBarrier || inst->op == SpvOpMemoryBarrier) {
            adapt_barrier(ir, inst);
        } else if (inst->op == SpvOpAccessChain) {
            zero_negative_indices(ir, inst);
        } else if (inst->op == SpvOpLoopMerge) {
            keep_exit_phis(ir, inst);
        } else {
            work_around_quirks(ir, ir->target->quirks, inst);
        }
    }
    wf_update_all_operands(ir);
    return ir->bound != bound;
}
