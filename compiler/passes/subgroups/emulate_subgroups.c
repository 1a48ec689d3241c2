/* Replaces subgroup operations by exchanges through shared memory. A subgroup is then a run of
 * `required_subgroup_size` local indices, which is at most 32.
 *
 * In an exchange, each invocation writes a scalar to its slot, the group passes a barrier, and each
 * reads the slots that it needs. Exchanges use two sets of slots in turn, so one barrier is enough.
 *
 * If only some invocations may reach an operation, wf_make_barriers_uniform() must follow. It has
 * the others take part in the exchange too. They write zero, so a reduction writes each value XOR
 * its identity, and needs no mask of active lanes.
 *
 * The IR must have no phis yet. */
#include "compiler/ir/opcodes.h"
#include "compiler/passes/passes.h"

#include <math.h>

enum { QUAD = 4, MAX_WORDS = 2 };

typedef struct emulation {
    wf_ir *ir;
    wf_id word;
    uint32_t size, count;   /* the invocations in a subgroup, and in the group */
    wf_id slots[MAX_WORDS]; /* a shared array for each word of a scalar, or 0 until it is needed */
    wf_id set;              /* a variable: where the last exchange's slots start, 0 or `count` */
} emulation;

static wf_id own_lane(const emulation *e) {
    return wf_binary_by(e->ir, SpvOpBitwiseAnd, wf_local_index(e->ir), e->size - 1);
}

static wf_id new_variable(wf_ir *ir, wf_id first_value) {
    wf_id variable = wf_local(ir, wf_def(ir, first_value)->type);
    wf_store(ir, variable, first_value);
    return variable;
}

/* A variable that all invocations set to zero as they start. */
static wf_id zeroed_variable(wf_ir *ir) {
    wf_inst *cursor = wf_set_cursor(ir, ir->body.first->next);
    wf_id variable = new_variable(ir, wf_uint(ir, 0));
    wf_set_cursor(ir, cursor);
    return variable;
}

/* ---- Scalars as words ---- */

static uint32_t word_count(const wf_ir *ir, wf_id type) {
    return wf_scalar_width(ir, type) > 32 ? 2 : 1;
}

/* Gives a word, or a vector of two. */
static wf_id to_words(const emulation *e, wf_id scalar) {
    wf_ir *ir = e->ir;
    uint32_t width = wf_width_of(ir, scalar);
    if (wf_type_of(ir, scalar)->op == SpvOpTypeBool) {
        return wf_select(ir, scalar, wf_uint(ir, 1), wf_uint(ir, 0));
    }
    if (width > 32) {
        return wf_build(ir, SpvOpBitcast, wf_vector_type(ir, e->word, 2), scalar);
    }
    return wf_resize(ir, wf_build(ir, SpvOpBitcast, wf_int_type(ir, width), scalar), 32);
}

static wf_id from_words(const emulation *e, wf_id words, wf_id type) {
    wf_ir *ir = e->ir;
    uint32_t width = wf_scalar_width(ir, type);
    if (wf_def(ir, type)->op == SpvOpTypeBool) {
        return wf_compare(ir, SpvOpINotEqual, words, wf_uint(ir, 0));
    }
    return wf_build(ir, SpvOpBitcast, type, width > 32 ? words : wf_resize(ir, words, width));
}

/* ---- Exchanges ---- */

static wf_id slot_pointer(emulation *e, uint32_t word, wf_id index) {
    wf_ir *ir = e->ir;
    if (!e->slots[word]) {
        wf_id array =
            wf_intern(ir, SpvOpTypeArray, 0, WF_WORDS(e->word, wf_uint(ir, 2 * e->count)));
        e->slots[word] = wf_global_variable(ir, SpvStorageClassWorkgroup, array);
    }
    return wf_build(ir, SpvOpAccessChain, wf_pointer_type(ir, SpvStorageClassWorkgroup, e->word),
                    e->slots[word], wf_binary(ir, SpvOpIAdd, wf_load(ir, e->set), index));
}

/* A load from a slot, or with a value a store. */
static wf_id access_slot(emulation *e, uint32_t word, wf_id index, wf_id value) {
    wf_ir *ir = e->ir;
    wf_id pointer = slot_pointer(e, word, index);
    wf_inst *access = wf_create(ir, value ? SpvOpStore : SpvOpLoad, value ? 0 : e->word,
                                value ? 2 : 1, (uint32_t[]){pointer, value});
    access->flags = ir->vulkan_memory_model ? WF_NON_PRIVATE | WF_GROUP_COHERENT : 0;
    return wf_insert(ir, access);
}

/* Makes the result of to_words() readable by the group, until the next exchange. */
static void exchange(emulation *e, wf_id words) {
    wf_ir *ir = e->ir;
    uint32_t count = (uint32_t)wf_max(wf_part_count(ir, wf_def(ir, words)->type), 1);
    wf_id offered[MAX_WORDS] = {0};
    for (uint32_t n = 0; n < count; n++) {
        offered[n] = zeroed_variable(ir);
        wf_store(ir, offered[n], wf_component(ir, words, n));
    }
    wf_id whole_group = wf_label(ir);
    wf_branch_into(ir, whole_group);
    wf_def(ir, whole_group)->flags |= WF_WHOLE_GROUP;
    wf_store(ir, e->set, wf_binary_by(ir, SpvOpBitwiseXor, wf_load(ir, e->set), e->count));
    wf_id index = wf_local_index(ir);
    for (uint32_t n = 0; n < count; n++) {
        access_slot(e, n, index, wf_load(ir, offered[n]));
        wf_store(ir, offered[n], wf_uint(ir, 0));
    }
    wf_shared_barrier(ir);
    wf_branch_into(ir, wf_label(ir));
}

static wf_id read_slot(emulation *e, wf_id index, wf_id type) {
    wf_id words[MAX_WORDS] = {0};
    for (uint32_t n = 0; n < word_count(e->ir, type); n++) {
        words[n] = access_slot(e, n, index, 0);
    }
    return wf_construct(e->ir, word_count(e->ir, type), words);
}

/* The local index at which the invocation's run of `length` lanes starts. */
static wf_id start_of_run(const emulation *e, uint32_t length) {
    return wf_binary_by(e->ir, SpvOpBitwiseAnd, wf_local_index(e->ir), ~(length - 1));
}

/* ---- Shuffles ---- */

/* The lane is taken modulo the size. One that is inactive or does not exist gives zero. */
static wf_id shuffle(emulation *e, wf_id value, wf_id lane) {
    wf_ir *ir = e->ir;
    wf_id type = wf_def(ir, value)->type, scalar = wf_scalar_type(ir, type), parts[4] = {0};
    uint32_t count = (uint32_t)wf_max(wf_part_count(ir, type), 1);
    lane = wf_binary_by(ir, SpvOpBitwiseAnd, lane, e->size - 1);
    for (uint32_t n = 0; n < count; n++) {
        exchange(e, to_words(e, wf_component(ir, value, n)));
        wf_id index = wf_binary(ir, SpvOpBitwiseOr, start_of_run(e, e->size), lane);
        wf_id exists = e->count % e->size
                           ? wf_compare(ir, SpvOpULessThan, index, wf_uint(ir, e->count))
                           : wf_constant(ir, wf_bool_type(ir), true);
        index = wf_select(ir, exists, index, wf_uint(ir, 0));
        parts[n] = from_words(e, read_slot(e, index, scalar), scalar);
        parts[n] = wf_select(ir, exists, parts[n], wf_zero(ir, scalar));
    }
    return wf_construct(ir, count, parts);
}

static uint32_t cluster_size(const emulation *e, const wf_inst *inst) {
    uint64_t size = inst->count > 3 ? wf_constant_bits(e->ir, inst->args[3]) : e->size;
    return (uint32_t)wf_min(wf_max(size, 1), e->size);
}

/* The lane at `position`, counted around the cluster of `lane`. */
static wf_id within_cluster(wf_ir *ir, wf_id lane, wf_id position, uint32_t size) {
    wf_id first = wf_binary_by(ir, SpvOpBitwiseAnd, lane, ~(size - 1));
    return wf_binary(ir, SpvOpBitwiseOr, first,
                     wf_binary_by(ir, SpvOpBitwiseAnd, position, size - 1));
}

static wf_id source_lane(const emulation *e, const wf_inst *inst) {
    wf_ir *ir = e->ir;
    wf_id lane = own_lane(e), operand = wf_resize(ir, inst->args[2], 32);
    switch (inst->op) {
    case SpvOpGroupNonUniformShuffleXor:
        return wf_binary(ir, SpvOpBitwiseXor, lane, operand);
    case SpvOpGroupNonUniformShuffleUp:
    case SpvOpGroupNonUniformShuffleDown: {
        bool up = inst->op == SpvOpGroupNonUniformShuffleUp;
        wf_id source = wf_binary(ir, up ? SpvOpISub : SpvOpIAdd, lane, operand);
        return wf_select(ir, wf_compare(ir, SpvOpULessThan, source, wf_uint(ir, e->size)), source,
                         lane);
    }
    case SpvOpGroupNonUniformQuadBroadcast:
        return within_cluster(ir, lane, operand, QUAD);
    case SpvOpGroupNonUniformQuadSwap:
        return wf_binary(ir, SpvOpBitwiseXor, lane, wf_binary_by(ir, SpvOpIAdd, operand, 1));
    case SpvOpGroupNonUniformRotateKHR:
        return within_cluster(ir, lane, wf_binary(ir, SpvOpIAdd, lane, operand),
                              cluster_size(e, inst));
    default:
        return operand;
    }
}

/* ---- Reductions and scans ---- */

typedef enum identity { ZERO, ONE, ALL_BITS, HIGHEST, LOWEST } identity;

typedef struct reduction {
    uint32_t op, glsl; /* one of them combines two values */
    identity start;
} reduction;

#define ROW(name) [SpvOpGroupNonUniform##name - SpvOpGroupNonUniformIAdd]
static const reduction reductions[] = {
    ROW(IAdd) = {SpvOpIAdd, 0, ZERO},
    ROW(FAdd) = {SpvOpFAdd, 0, ZERO},
    ROW(IMul) = {SpvOpIMul, 0, ONE},
    ROW(FMul) = {SpvOpFMul, 0, ONE},
    ROW(SMin) = {0, GLSLstd450SMin, HIGHEST},
    ROW(UMin) = {0, GLSLstd450UMin, ALL_BITS},
    ROW(FMin) = {0, GLSLstd450NMin, HIGHEST},
    ROW(SMax) = {0, GLSLstd450SMax, LOWEST},
    ROW(UMax) = {0, GLSLstd450UMax, ZERO},
    ROW(FMax) = {0, GLSLstd450NMax, LOWEST},
    ROW(BitwiseAnd) = {SpvOpBitwiseAnd, 0, ALL_BITS},
    ROW(BitwiseOr) = {SpvOpBitwiseOr, 0, ZERO},
    ROW(BitwiseXor) = {SpvOpBitwiseXor, 0, ZERO},
    ROW(LogicalAnd) = {SpvOpLogicalAnd, 0, ONE},
    ROW(LogicalOr) = {SpvOpLogicalOr, 0, ZERO},
    ROW(LogicalXor) = {SpvOpLogicalNotEqual, 0, ZERO},
};

static uint64_t identity_bits(const wf_ir *ir, wf_id type, identity which) {
    uint32_t width = wf_scalar_width(ir, type);
    uint64_t highest = wf_width_mask(width) >> 1;
    const uint64_t integers[] = {0, 1, UINT64_MAX, highest, highest + 1};
    const double floats[] = {0, 1, 0, INFINITY, -INFINITY};
    return wf_def(ir, type)->op == SpvOpTypeFloat ? wf_float_bits(floats[which], width)
                                                  : integers[which];
}

/* Combines the values in each run of `length` lanes, or for a scan those up to the invocation. */
static wf_id fold(emulation *e, const reduction *by, wf_id scalar, uint32_t kind, uint32_t length) {
    wf_ir *ir = e->ir;
    wf_id type = wf_def(ir, scalar)->type;
    uint64_t bits = identity_bits(ir, type, by->start) & wf_width_mask(wf_scalar_width(ir, type));
    const wf_id halves[] = {wf_uint(ir, (uint32_t)bits), wf_uint(ir, (uint32_t)(bits >> 32))};
    wf_id key = wf_construct(ir, word_count(ir, type), halves);
    exchange(e, wf_binary(ir, SpvOpBitwiseXor, to_words(e, scalar), key));

    bool scans = kind == SpvGroupOperationInclusiveScan || kind == SpvGroupOperationExclusiveScan;
    wf_id first = start_of_run(e, length), last = scans ? wf_local_index(ir) : first;
    wf_id end =
        wf_binary_by(ir, SpvOpIAdd, last, scans ? kind == SpvGroupOperationInclusiveScan : length);
    end = e->count % length ? wf_unsigned_min(ir, end, wf_uint(ir, e->count)) : end;
    wf_id next = new_variable(ir, first), total = new_variable(ir, wf_constant(ir, type, bits));

    const wf_loop loop = wf_open_loop(ir);
    if (ir->target && ir->target->cpu) { /* whose drivers would take long to compile it */
        wf_def(ir, loop.header)->next->args[2] = SpvLoopControlDontUnrollMask;
    }
    wf_id index = wf_load(ir, next);
    wf_continue_while_below(ir, &loop, index, end);
    wf_id other =
        from_words(e, wf_binary(ir, SpvOpBitwiseXor, read_slot(e, index, type), key), type);
    wf_id so_far = wf_load(ir, total);
    wf_store(ir, total,
             by->op ? wf_binary(ir, by->op, so_far, other)
                    : wf_build(ir, WF_OP_GLSL, type, by->glsl, so_far, other));
    wf_store(ir, next, wf_binary_by(ir, SpvOpIAdd, index, 1));
    wf_close_loop(ir, &loop);
    return wf_load(ir, total);
}

static wf_id reduce(emulation *e, const wf_inst *inst) {
    if (inst->args[1] > SpvGroupOperationClusteredReduce) {
        wf_ir_refuse(e->ir, "partitioned subgroup operations are not supported");
    }
    wf_id parts[4] = {0};
    uint32_t count = (uint32_t)wf_max(wf_part_count(e->ir, inst->type), 1);
    for (uint32_t n = 0; n < count; n++) {
        parts[n] =
            fold(e, &reductions[inst->op - SpvOpGroupNonUniformIAdd],
                 wf_component(e->ir, inst->args[2], n), inst->args[1], cluster_size(e, inst));
    }
    return wf_construct(e->ir, count, parts);
}

/* ---- Votes and ballots ---- */

static wf_id own_bit(const emulation *e) {
    return wf_binary(e->ir, SpvOpShiftLeftLogical, wf_uint(e->ir, 1), own_lane(e));
}

static wf_id ballot(emulation *e, wf_id vote) {
    wf_id bit = wf_select(e->ir, vote, own_bit(e), wf_uint(e->ir, 0));
    return fold(e, &(reduction){.op = SpvOpBitwiseOr}, bit, SpvGroupOperationReduce, e->size);
}

static wf_id first_active_lane(emulation *e) {
    wf_id active = ballot(e, wf_constant(e->ir, wf_bool_type(e->ir), true));
    return wf_build(e->ir, WF_OP_GLSL, e->word, GLSLstd450FindILsb, active);
}

static wf_id all(emulation *e, wf_id vote) {
    wf_id against = ballot(e, wf_build(e->ir, SpvOpLogicalNot, wf_bool_type(e->ir), vote));
    return wf_compare(e->ir, SpvOpIEqual, against, wf_uint(e->ir, 0));
}

static wf_id all_equal(emulation *e, wf_id value) {
    wf_ir *ir = e->ir;
    uint32_t scalar = wf_def(ir, wf_scalar_type(ir, wf_def(ir, value)->type))->op;
    uint32_t op = scalar == SpvOpTypeFloat ? SpvOpFOrdEqual
                  : scalar == SpvOpTypeInt ? SpvOpIEqual
                                           : SpvOpLogicalEqual;
    wf_id same = wf_compare(ir, op, value, shuffle(e, value, first_active_lane(e)));
    bool vector = wf_type_of(ir, same)->op == SpvOpTypeVector;
    return all(e, vector ? wf_build(ir, SpvOpAll, wf_bool_type(ir), same) : same);
}

static wf_id read_ballot(const emulation *e, const wf_inst *inst) {
    wf_ir *ir = e->ir;
    bool counts = inst->op == SpvOpGroupNonUniformBallotBitCount;
    wf_id bits = wf_extract(ir, inst->args[counts ? 2 : 1], 0);
    bits = wf_binary_by(ir, SpvOpBitwiseAnd, bits, wf_width_mask(e->size));
    if (inst->type == wf_bool_type(ir)) {
        wf_id lane = inst->count > 2 ? wf_resize(ir, inst->args[2], 32) : own_lane(e);
        bits = wf_binary(ir, SpvOpShiftRightLogical, bits,
                         wf_binary_by(ir, SpvOpBitwiseAnd, lane, 31));
        return from_words(e, wf_binary_by(ir, SpvOpBitwiseAnd, bits, 1), inst->type);
    }
    if (counts && inst->args[1] != SpvGroupOperationReduce) {
        wf_id end = wf_binary_by(ir, SpvOpShiftLeftLogical, own_bit(e),
                                 inst->args[1] == SpvGroupOperationInclusiveScan);
        bits = wf_binary(ir, SpvOpBitwiseAnd, bits, wf_binary_by(ir, SpvOpISub, end, 1));
    }
    uint32_t find =
        inst->op == SpvOpGroupNonUniformBallotFindLSB ? GLSLstd450FindILsb : GLSLstd450FindUMsb;
    wf_id result = counts ? wf_build(ir, SpvOpBitCount, e->word, bits)
                          : wf_build(ir, WF_OP_GLSL, e->word, find, bits);
    return wf_resize(ir, result, wf_scalar_width(ir, inst->type));
}

/* ---- The pass ---- */

static wf_id emulate_operation(emulation *e, const wf_inst *inst) {
    wf_ir *ir = e->ir;
    uint32_t op = inst->op;
    wf_id zero = wf_uint(ir, 0);
    if (op >= SpvOpGroupNonUniformInverseBallot && op <= SpvOpGroupNonUniformBallotFindMSB) {
        return read_ballot(e, inst);
    }
    if (op >= SpvOpGroupNonUniformIAdd && op <= SpvOpGroupNonUniformLogicalXor) {
        return reduce(e, inst);
    }
    if (e->size < QUAD &&
        (op == SpvOpGroupNonUniformQuadBroadcast || op == SpvOpGroupNonUniformQuadSwap)) {
        wf_ir_refuse(ir, "quad operations need subgroups of 4, and these have %u", e->size);
    }
    switch (op) {
    case SpvOpGroupNonUniformElect: {
        wf_id first = first_active_lane(e);
        return wf_compare(ir, SpvOpIEqual, own_lane(e), first);
    }
    case SpvOpGroupNonUniformAll:
        return all(e, inst->args[1]);
    case SpvOpGroupNonUniformAny:
        return wf_compare(ir, SpvOpINotEqual, ballot(e, inst->args[1]), zero);
    case SpvOpGroupNonUniformAllEqual:
        return all_equal(e, inst->args[1]);
    case SpvOpGroupNonUniformBallot:
        return wf_construct(ir, 4, (wf_id[]){ballot(e, inst->args[1]), zero, zero, zero});
    case SpvOpGroupNonUniformBroadcastFirst:
        return shuffle(e, inst->args[1], first_active_lane(e));
    default:
        return shuffle(e, inst->args[1], source_lane(e, inst));
    }
}

static wf_id emulate_builtin(const emulation *e, uint32_t builtin) {
    switch (builtin) {
    case SpvBuiltInSubgroupLocalInvocationId:
        return own_lane(e);
    case SpvBuiltInSubgroupId:
        return wf_binary_by(e->ir, SpvOpUDiv, wf_local_index(e->ir), e->size);
    case SpvBuiltInNumSubgroups:
        return wf_uint(e->ir, (uint32_t)wf_divide_up(e->count, e->size));
    default:
        return 0;
    }
}

static void widen_scopes(wf_ir *ir, wf_inst *inst) {
    uint32_t first = wf_is_atomic(inst);
    uint32_t end = first || inst->op == SpvOpControlBarrier ? 2 : inst->op == SpvOpMemoryBarrier;
    for (uint32_t n = first; n < end; n++) {
        if (wf_constant_bits(ir, inst->args[n]) == SpvScopeSubgroup) {
            inst->args[n] = wf_uint(ir, SpvScopeWorkgroup);
        }
    }
}

bool wf_emulate_subgroups(wf_ir *ir) {
    emulation e = {ir, wf_int_type(ir, 32), ir->required_subgroup_size, wf_invocation_count(ir),
                   .set = zeroed_variable(ir)};
    WF_EACH(inst, ir->body) {
        wf_update_operands(ir, inst);
        wf_set_cursor(ir, inst);
        widen_scopes(ir, inst);
        bool operation =
            wf_kind_of(inst->op) == WF_KIND_SUBGROUP && inst->op != WF_OP_COOPERATIVE_MUL_ADD;
        wf_id value = operation                   ? emulate_operation(&e, inst)
                      : inst->op == WF_OP_BUILTIN ? emulate_builtin(&e, inst->args[0])
                                                  : 0;
        if (value) {
            wf_replace(ir, inst, value);
        }
    }
    return true;
}
