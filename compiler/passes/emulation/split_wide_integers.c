/* Supplies 64-bit integers to a device that lacks them. Each becomes a vector of two words, and a
 * vector of them an array of those. wf_access_words() has already done the same for places. */
#include "compiler/ir/opcodes.h"
#include "compiler/passes/emulation/pairs.h"
#include "compiler/passes/emulation/retype.h"

static wf_id holder_of(wf_ir *ir, wf_id type) {
    if (wf_scalar_width(ir, type) != 64 || !wf_lacks_type(ir, type)) {
        return type;
    }
    wf_id pair = wf_vector_type(ir, wf_int_type(ir, 32), 2);
    uint32_t count = wf_part_count(ir, type);
    return count ? wf_intern(ir, SpvOpTypeArray, 0, WF_WORDS(pair, wf_uint(ir, count))) : pair;
}

static bool is_wide(const wf_retyping *r, wf_id value) {
    return wf_is_retyped(r, wf_def(r->ir, value)->type);
}

/* One component of an integer operand of any width, zero-extended. */
static wf_word_pair operand(const wf_retyping *r, const wf_inst *inst, uint32_t arg, uint32_t n) {
    wf_id value = wf_retyped_component(r, inst->args[arg], n);
    return is_wide(r, inst->args[arg])
               ? wf_open_pair(r->ir, value)
               : wf_extend_to_pair(r->ir, wf_resize(r->ir, value, 32), false);
}

static _Noreturn void refuse(wf_ir *ir, const wf_inst *inst) {
    wf_ir_refuse(ir, "Op%s on 64-bit integers needs the feature int64", wf_op_name(inst->op));
}

/* `op` is the comparison by which `a` is chosen. */
static wf_word_pair choose(wf_ir *ir, uint32_t op, wf_word_pair a, wf_word_pair b) {
    return wf_select_pair(ir, wf_compare_pairs(ir, op, a, b), a, b);
}

/* ---- Subgroups ---- */

static const struct reduction {
    uint32_t op, step; /* the step is a comparison for a minimum or a maximum */
    uint64_t identity;
} reductions[] = {
    {SpvOpGroupNonUniformIMul, SpvOpIMul, 1},
    {SpvOpGroupNonUniformUMin, SpvOpULessThan, UINT64_MAX},
    {SpvOpGroupNonUniformUMax, SpvOpUGreaterThan, 0},
    {SpvOpGroupNonUniformSMin, SpvOpSLessThan, INT64_MAX},
    {SpvOpGroupNonUniformSMax, SpvOpSGreaterThan, 1ULL << 63},
};

/* A subgroup operation like `inst`, on a value that is made of words. */
static wf_id on_words(const wf_retyping *r, const wf_inst *inst, uint32_t op, wf_id value) {
    wf_inst *copy = wf_retyped_copy(r, inst);
    copy->op = op;
    copy->type = op == SpvOpGroupNonUniformAllEqual ? inst->type : wf_def(r->ir, value)->type;
    copy->args[wf_arg_is_id(inst, 1) ? 1 : 2] = value;
    return wf_insert(r->ir, copy);
}

/* The halves of the low word are summed apart, so that their carries are kept. */
static wf_word_pair sum_lanes(const wf_retyping *r, const wf_inst *inst, wf_word_pair a) {
    wf_ir *ir = r->ir;
    wf_id lower = wf_binary_by(ir, SpvOpBitwiseAnd, a.low, UINT16_MAX);
    wf_id upper = wf_binary_by(ir, SpvOpShiftRightLogical, a.low, 16);
    wf_id sums = on_words(r, inst, inst->op, wf_construct(ir, WF_WORDS(lower, a.high, upper)));
    wf_word_pair middle = wf_extend_to_pair(ir, wf_extract(ir, sums, 2), false);
    middle = wf_combine_pairs(ir, SpvOpShiftLeftLogical, middle, wf_constant_pair(ir, 16));
    return wf_combine_pairs(ir, SpvOpIAdd, wf_open_pair(ir, sums), middle);
}

/* The lanes with the best high word compete on the low one. */
static wf_word_pair best_of_lanes(const wf_retyping *r, const wf_inst *inst, wf_word_pair a,
                                  uint32_t identity) {
    wf_ir *ir = r->ir;
    wf_id high = on_words(r, inst, inst->op, a.high);
    wf_id low =
        wf_select(ir, wf_compare(ir, SpvOpIEqual, a.high, high), a.low, wf_uint(ir, identity));
    uint32_t op = identity ? SpvOpGroupNonUniformUMin : SpvOpGroupNonUniformUMax;
    return (wf_word_pair){on_words(r, inst, op, low), high};
}

static wf_id counts_lane(wf_ir *ir, const wf_inst *inst, wf_id other, wf_id own) {
    switch (inst->args[1]) {
    case SpvGroupOperationInclusiveScan:
        return wf_compare(ir, SpvOpULessThanEqual, other, own);
    case SpvGroupOperationExclusiveScan:
        return wf_compare(ir, SpvOpULessThan, other, own);
    case SpvGroupOperationClusteredReduce:
        return wf_compare(ir, SpvOpULessThan, wf_binary(ir, SpvOpBitwiseXor, other, own),
                          wf_resize(ir, inst->args[3], 32));
    default:
        return wf_constant(ir, wf_bool_type(ir), true);
    }
}

/* Each lane in turn passes its value to all. An inactive one passes the identity. */
static wf_word_pair visit_lanes(wf_retyping *r, const wf_inst *inst, wf_word_pair a,
                                const struct reduction *how) {
    wf_ir *ir = r->ir;
    wf_word_pair identity = wf_constant_pair(ir, how->identity);
    wf_id own = wf_builtin(ir, SpvBuiltInSubgroupLocalInvocationId, 0);
    wf_id sent = wf_close_pair(ir, wf_combine_pairs(ir, SpvOpBitwiseXor, a, identity));
    wf_id type = wf_def(ir, sent)->type;
    wf_id total = wf_local(ir, type), counter = wf_local(ir, wf_int_type(ir, 32));
    wf_store(ir, total, wf_close_pair(ir, identity));
    wf_store(ir, counter, wf_uint(ir, 0));

    wf_loop loop = wf_open_loop(ir);
    wf_id lane = wf_load(ir, counter);
    wf_continue_while_below(ir, &loop, lane, wf_subgroup_size(ir));
    sent = wf_select(ir, wf_compare(ir, SpvOpIEqual, lane, own), sent, wf_zero(ir, type));
    wf_id seen = wf_build(ir, SpvOpGroupNonUniformBitwiseOr, type, inst->args[0],
                          SpvGroupOperationReduce, sent);
    wf_word_pair next = wf_combine_pairs(ir, SpvOpBitwiseXor, wf_open_pair(ir, seen), identity);
    next = wf_select_pair(ir, counts_lane(ir, inst, lane, own), next, identity);
    wf_word_pair before = wf_open_pair(ir, wf_load(ir, total));
    next = how->step == SpvOpIMul ? wf_combine_pairs(ir, SpvOpIMul, before, next)
                                  : choose(ir, how->step, before, next);
    wf_store(ir, total, wf_close_pair(ir, next));
    wf_store(ir, counter, wf_binary_by(ir, SpvOpIAdd, lane, 1));
    wf_close_loop(ir, &loop);
    r->label = loop.merge;
    return wf_open_pair(ir, wf_load(ir, total));
}

static wf_id across_lanes(wf_retyping *r, const wf_inst *inst, uint32_t n) {
    wf_ir *ir = r->ir;
    wf_id value = wf_retyped_component(r, inst->args[wf_arg_is_id(inst, 1) ? 1 : 2], n);
    if (inst->op == SpvOpGroupNonUniformIAdd) {
        return wf_close_pair(ir, sum_lanes(r, inst, wf_open_pair(ir, value)));
    }
    for (const struct reduction *how = reductions; how < reductions + WF_COUNT(reductions); how++) {
        if (how->op == inst->op) {
            bool scans = inst->args[1] == SpvGroupOperationInclusiveScan ||
                         inst->args[1] == SpvGroupOperationExclusiveScan;
            wf_word_pair a = wf_open_pair(ir, value);
            return wf_close_pair(ir, scans || how->step == SpvOpIMul
                                         ? visit_lanes(r, inst, a, how)
                                         : best_of_lanes(r, inst, a, (uint32_t)how->identity));
        }
    }
    return on_words(r, inst, inst->op, value);
}

/* ---- One component of a result ---- */

static wf_word_pair compute_glsl(const wf_retyping *r, const wf_inst *inst, uint32_t n) {
    wf_ir *ir = r->ir;
    uint32_t function = inst->args[0];
    bool is_signed =
        function == GLSLstd450SMin || function == GLSLstd450SMax || function == GLSLstd450SClamp;
    uint32_t less = is_signed ? SpvOpSLessThan : SpvOpULessThan;
    uint32_t greater = is_signed ? SpvOpSGreaterThan : SpvOpUGreaterThan;
    wf_word_pair a = operand(r, inst, 1, n);
    switch (function) {
    case GLSLstd450SAbs:
        return wf_pair_magnitude(ir, a);
    case GLSLstd450SSign:
        a = choose(ir, SpvOpSGreaterThan, a, wf_constant_pair(ir, UINT64_MAX));
        return choose(ir, SpvOpSLessThan, a, wf_constant_pair(ir, 1));
    case GLSLstd450UMin:
    case GLSLstd450SMin:
        return choose(ir, less, a, operand(r, inst, 2, n));
    case GLSLstd450UMax:
    case GLSLstd450SMax:
        return choose(ir, greater, a, operand(r, inst, 2, n));
    case GLSLstd450UClamp:
    case GLSLstd450SClamp:
        a = choose(ir, greater, a, operand(r, inst, 2, n));
        return choose(ir, less, a, operand(r, inst, 3, n));
    default:
        refuse(ir, inst);
    }
}

/* The result of an instruction that gives 64-bit integers. */
static wf_word_pair compute_pair(wf_retyping *r, const wf_inst *inst, uint32_t n) {
    wf_ir *ir = r->ir;
    uint32_t op = inst->op;
    if (op == WF_OP_GLSL) {
        return compute_glsl(r, inst, n);
    }
    if (op == SpvOpConvertFToU || op == SpvOpConvertFToS) {
        wf_id value = wf_retyped_component(r, inst->args[0], n);
        return wf_float_to_pair(ir, value, op == SpvOpConvertFToS);
    }
    if (op == SpvOpUConvert || op == SpvOpSConvert) {
        wf_id value = wf_retyped_component(r, inst->args[0], n);
        return wf_extend_to_pair(ir, wf_build(ir, op, wf_int_type(ir, 32), value),
                                 op == SpvOpSConvert);
    }
    if (op == SpvOpSelect) {
        wf_id condition = wf_retyped_component(r, inst->args[0], n);
        wf_word_pair chosen = operand(r, inst, 1, n);
        return wf_select_pair(ir, condition, chosen, operand(r, inst, 2, n));
    }
    if (op == SpvOpSNegate || op == SpvOpNot) {
        wf_word_pair from = wf_constant_pair(ir, op == SpvOpNot ? UINT64_MAX : 0);
        return wf_combine_pairs(ir, op == SpvOpNot ? SpvOpBitwiseXor : SpvOpISub, from,
                                operand(r, inst, 0, n));
    }
    bool divides = op == SpvOpUDiv || op == SpvOpSDiv || (op >= SpvOpUMod && op <= SpvOpSMod);
    if (!divides && op != SpvOpIAdd && op != SpvOpISub && op != SpvOpIMul &&
        (op < SpvOpShiftRightLogical || op > SpvOpBitwiseAnd)) {
        refuse(ir, inst);
    }
    wf_word_pair a = operand(r, inst, 0, n), b = operand(r, inst, 1, n);
    return divides ? wf_divide_pairs(ir, op, a, b, &r->label) : wf_combine_pairs(ir, op, a, b);
}

static wf_id compute_component(wf_retyping *r, const wf_inst *inst, uint32_t n) {
    wf_ir *ir = r->ir;
    uint32_t op = inst->op;
    wf_id scalar = wf_scalar_type(ir, inst->type);
    if (wf_kind_of(op) == WF_KIND_SUBGROUP) {
        return across_lanes(r, inst, n);
    }
    if (wf_is_retyped(r, scalar)) {
        return wf_close_pair(ir, compute_pair(r, inst, n));
    }
    if (op == SpvOpUConvert || op == SpvOpSConvert) {
        return wf_resize(ir, operand(r, inst, 0, n).low, wf_scalar_width(ir, scalar));
    }
    if (op == SpvOpConvertUToF || op == SpvOpConvertSToF) {
        return wf_pair_to_float(ir, scalar, operand(r, inst, 0, n), op == SpvOpConvertSToF);
    }
    if (op < SpvOpIEqual || op > SpvOpSLessThanEqual) {
        refuse(ir, inst);
    }
    wf_word_pair a = operand(r, inst, 0, n);
    return wf_compare_pairs(ir, op, a, operand(r, inst, 1, n));
}

/* ---- Whole instructions ---- */

static wf_id compute_with_carry(const wf_retyping *r, const wf_inst *inst) {
    wf_ir *ir = r->ir;
    wf_id type = wf_def(ir, inst->args[0])->type, results[4] = {0}, carries[4] = {0};
    uint32_t op = inst->op == SpvOpIAddCarry    ? SpvOpIAdd
                  : inst->op == SpvOpISubBorrow ? SpvOpISub
                                                : SpvOpIMul;
    for (uint32_t n = 0; n < wf_component_count(ir, type); n++) {
        wf_word_pair a = operand(r, inst, 0, n), b = operand(r, inst, 1, n);
        results[n] = wf_close_pair(ir, wf_combine_pairs(ir, op, a, b));
        carries[n] = wf_close_pair(ir, wf_carry_of_pairs(ir, inst->op, a, b));
    }
    wf_id result = wf_retyped_vector(r, type, results);
    return wf_build(ir, SpvOpCompositeConstruct, wf_retyped(r, inst->type), result,
                    wf_retyped_vector(r, type, carries));
}

/* The operations on vectors that arrays lack. */
static wf_id rearrange(const wf_retyping *r, const wf_inst *inst) {
    wf_ir *ir = r->ir;
    wf_id all[8] = {0}, parts[4] = {0};
    uint32_t count = 0, op = inst->op;
    uint32_t sources = op == SpvOpCompositeConstruct     ? inst->count
                       : op == SpvOpVectorExtractDynamic ? 1
                                                         : 2;
    for (uint32_t arg = 0; arg < sources; arg++) {
        for (uint32_t n = 0; n < wf_component_count(ir, wf_def(ir, inst->args[arg])->type); n++) {
            all[count++] = wf_retyped_component(r, inst->args[arg], n);
        }
    }
    wf_id last = wf_retyped(r, op == SpvOpVectorShuffle ? 0 : inst->args[inst->count - 1]);
    if (op == SpvOpVectorExtractDynamic) {
        for (uint32_t n = 1; n < count; n++) {
            all[0] =
                wf_select(ir, wf_compare(ir, SpvOpIEqual, last, wf_uint(ir, n)), all[n], all[0]);
        }
        return all[0];
    }
    for (uint32_t n = 0; n < wf_part_count(ir, inst->type); n++) {
        parts[n] = all[op == SpvOpVectorShuffle ? wf_min(inst->args[2 + n], count - 1) : n];
        if (op == SpvOpVectorInsertDynamic) {
            parts[n] = wf_select(ir, wf_compare(ir, SpvOpIEqual, last, wf_uint(ir, n)),
                                 all[count - 1], all[n]);
        }
    }
    return wf_retyped_vector(r, inst->type, parts);
}

/* Switches on the number of the case instead. */
static wf_id switch_on_pair(const wf_retyping *r, const wf_inst *inst) {
    wf_ir *ir = r->ir;
    wf_inst *copy = wf_clone(ir, inst), *here = wf_set_cursor(ir, inst->previous);
    wf_word_pair selector = operand(r, inst, 0, 0);
    copy->args[0] = wf_uint(ir, 0);
    for (uint32_t n = 2; n < inst->count; n += 2) {
        wf_id equal = wf_compare_pairs(ir, SpvOpIEqual, selector, operand(r, inst, n, 0));
        copy->args[n] = wf_uint(ir, n / 2);
        copy->args[0] = wf_select(ir, equal, copy->args[n], copy->args[0]);
    }
    wf_set_cursor(ir, here);
    return wf_insert(ir, copy);
}

/* Whether an operand is an index, a number of bits or a lane, for which one word is enough. */
static bool is_count(const wf_inst *inst, uint32_t n) {
    switch (inst->op) {
    case SpvOpShiftLeftLogical:
    case SpvOpShiftRightLogical:
    case SpvOpShiftRightArithmetic:
    case SpvOpBitFieldSExtract:
    case SpvOpBitFieldUExtract:
    case SpvOpVectorExtractDynamic:
    case SpvOpAccessChain:
    case SpvOpPtrAccessChain:
        return n >= 1;
    case SpvOpBitFieldInsert:
    case SpvOpVectorInsertDynamic:
        return n >= 2;
    case WF_OP_PLACE:
        return n >= WF_PLACE_TERMS;
    default:
        return wf_kind_of(inst->op) == WF_KIND_SUBGROUP && n >= (wf_arg_is_id(inst, 1) ? 2U : 3U);
    }
}

/* A copy whose counts are words, and whether anything else in it is wide. */
static const wf_inst *cut_counts(const wf_retyping *r, const wf_inst *inst, bool *still_wide) {
    wf_ir *ir = r->ir;
    wf_inst *copy = wf_clone(ir, inst);
    *still_wide = wf_is_retyped(r, inst->type);
    for (uint32_t arg = 0; arg < inst->count; arg++) {
        wf_id value = wf_arg_is_id(inst, arg) ? inst->args[arg] : 0, words[4];
        if (!value || !is_count(inst, arg)) {
            *still_wide |= value && is_wide(r, value);
            continue;
        }
        uint32_t count = wf_component_count(ir, wf_def(ir, value)->type);
        for (uint32_t n = 0; n < count; n++) {
            words[n] = operand(r, inst, arg, n).low;
        }
        copy->args[arg] = wf_construct(ir, count, words);
    }
    return copy;
}

static bool only_moves(const wf_ir *ir, const wf_inst *inst) {
    uint32_t op = inst->op, shape = inst->type ? wf_def(ir, inst->type)->op : 0;
    if (op == SpvOpSelect || op == SpvOpCompositeConstruct) {
        return shape != SpvOpTypeInt && shape != SpvOpTypeVector;
    }
    return op == SpvOpLoad || op == SpvOpStore || op == SpvOpAccessChain ||
           op == SpvOpPtrAccessChain || op == SpvOpCompositeExtract || op == SpvOpCompositeInsert ||
           op == SpvOpPtrEqual || op == SpvOpPtrNotEqual ||
           (op == SpvOpPtrDiff && wf_scalar_width(ir, inst->type) < 64);
}

static wf_id rebuild(wf_retyping *r, const wf_inst *inst) {
    wf_ir *ir = r->ir;
    uint32_t op = inst->op;
    if (op == SpvOpSwitch) {
        return switch_on_pair(r, inst);
    }
    bool still_wide;
    inst = cut_counts(r, inst, &still_wide);
    if (!still_wide || only_moves(ir, inst)) {
        return wf_insert(ir, wf_retyped_copy(r, inst));
    }
    if (op >= SpvOpVectorExtractDynamic && op <= SpvOpCompositeConstruct) {
        return rearrange(r, inst);
    }
    if (op >= SpvOpIAddCarry && op <= SpvOpSMulExtended) {
        return compute_with_carry(r, inst);
    }
    if (op == SpvOpGroupNonUniformAllEqual) {
        wf_id all = 0;
        for (uint32_t n = 0; n < wf_component_count(ir, wf_def(ir, inst->args[1])->type); n++) {
            all = wf_both(ir, all, across_lanes(r, inst, n));
        }
        return all;
    }
    if (wf_kind_of(op) != WF_KIND_PURE && wf_kind_of(op) != WF_KIND_SUBGROUP) {
        refuse(ir, inst);
    }
    wf_id parts[4] = {0};
    for (uint32_t n = 0; n < wf_component_count(ir, inst->type); n++) {
        parts[n] = compute_component(r, inst, n);
    }
    return wf_retyped_vector(r, inst->type, parts);
}

bool wf_split_wide_integers(wf_ir *ir) {
    return wf_retype(&(wf_retyping){ir, holder_of, .rebuild = rebuild});
}
