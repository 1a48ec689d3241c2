/* Chooses which loops a driver's compiler is asked to unroll.
 *
 * A Vulkan driver takes [[unroll]] as a hint, and unrolls unasked to keep arrays in registers. A C
 * compiler obeys its pragma even if that takes minutes, and unasked gives up early. */
#include "compiler/passes/passes.h"

#define WF_UNROLL_FULLY UINT32_MAX
#define MAX_TRIPS 1024
/* Instructions after unrolling, on a GPU and on a processor. */
#define BUDGET 4096
#define CPU_BUDGET 1024
#define REGISTER_BONUS 16 /* times as much, if the loop was marked and indexes a local array */

static bool is_number(const wf_ir *ir, wf_id value) {
    return wf_def(ir, value)->op == SpvOpConstant;
}

/* The value of `id` when `phi` has a given one, if it is made of that and constants. */
static bool evaluate(const wf_ir *ir, wf_id id, const wf_inst *phi, uint32_t now, uint32_t *value,
                     unsigned depth) {
    const wf_inst *inst = wf_def(ir, id);
    if (inst == phi || is_number(ir, id)) {
        *value = inst == phi ? now : (uint32_t)wf_constant_bits(ir, id);
        return true;
    }
    uint32_t a = 0, b = 0;
    if (depth == 0 || inst->op < SpvOpIAdd || inst->op > SpvOpShiftLeftLogical ||
        inst->count != 2 || !evaluate(ir, inst->args[0], phi, now, &a, depth - 1) ||
        !evaluate(ir, inst->args[1], phi, now, &b, depth - 1)) {
        return false;
    }
    const struct {
        SpvOp op;
        uint32_t value;
    } results[] = {
        {SpvOpIAdd, a + b},
        {SpvOpISub, a - b},
        {SpvOpIMul, a * b},
        {SpvOpUDiv, a / (uint32_t)wf_max(b, 1)},
        {SpvOpShiftLeftLogical, a << b % 32},
        {SpvOpShiftRightLogical, a >> b % 32},
        {SpvOpINotEqual, a != b},
        {SpvOpULessThan, a < b},
        {SpvOpULessThanEqual, a <= b},
        {SpvOpUGreaterThan, a > b},
        {SpvOpSLessThan, (int32_t)a < (int32_t)b},
        {SpvOpSLessThanEqual, (int32_t)a <= (int32_t)b},
        {SpvOpSGreaterThan, (int32_t)a > (int32_t)b},
        {SpvOpSGreaterThanEqual, (int32_t)a >= (int32_t)b},
    };
    for (size_t n = 0; n < WF_COUNT(results); n++) {
        if (results[n].op == inst->op) {
            *value = results[n].value;
            return true;
        }
    }
    return false;
}

/* How often a loop runs that goes on while `condition` holds of `phi`; 0 if that is unknown. */
static uint32_t count_trips_of(const wf_ir *ir, const wf_inst *phi, wf_id condition) {
    bool starts_first = is_number(ir, phi->args[0]);
    if (phi->count != 4 || !is_number(ir, phi->args[starts_first ? 0 : 2])) {
        return 0;
    }
    uint32_t now = (uint32_t)wf_constant_bits(ir, phi->args[starts_first ? 0 : 2]), trips = 0;
    for (uint32_t goes_on; trips <= MAX_TRIPS; trips++) {
        if (!evaluate(ir, condition, phi, now, &goes_on, 2) ||
            !evaluate(ir, phi->args[starts_first ? 2 : 0], phi, now, &now, 2)) {
            return 0;
        }
        if (!goes_on) {
            break;
        }
    }
    return trips;
}

/* Of a loop that tests first, as `for` does. */
static uint32_t count_trips(const wf_ir *ir, const wf_inst *merge) {
    const wf_inst *test = wf_terminator(ir, merge->next->args[0]);
    uint32_t trips = 0;
    if (test->op == SpvOpBranchConditional && test->args[2] == merge->args[0]) {
        for (const wf_inst *phi = merge->previous; !trips && phi->op == SpvOpPhi;
             phi = phi->previous) {
            trips = count_trips_of(ir, phi, test->args[0]);
        }
    }
    return trips;
}

static bool indexes_local_array(const wf_ir *ir, const wf_inst *inst) {
    if (inst->op != SpvOpAccessChain ||
        wf_def(ir, inst->type)->args[0] != SpvStorageClassFunction) {
        return false;
    }
    for (uint32_t n = 1; n < inst->count; n++) {
        if (!is_number(ir, inst->args[n])) {
            return true;
        }
    }
    return false;
}

static uint32_t asked_count(const wf_inst *merge) {
    uint32_t control = merge->args[2];
    if (control & SpvLoopControlPartialCountMask) {
        uint32_t earlier = control & (SpvLoopControlPartialCountMask - 1) &
                           ~(SpvLoopControlDependencyLengthMask - 1U);
        return (uint32_t)wf_min(wf_max(merge->args[3 + __builtin_popcount(earlier)], 1), MAX_TRIPS);
    }
    return control & SpvLoopControlDontUnrollMask ? 1
           : control & SpvLoopControlUnrollMask   ? WF_UNROLL_FULLY
                                                  : 0;
}

typedef struct extent {
    uint64_t size; /* in instructions, after unrolling */
    bool indexes;  /* a local array, by something that is not yet constant */
} extent;

static uint32_t choose_count(wf_ir *ir, const wf_inst *merge, uint32_t trips, extent body) {
    uint32_t asked = asked_count(merge);
    uint64_t budget = ir->target->cpu ? CPU_BUDGET : BUDGET, size = body.size * trips;
    if (asked == 0) {
        return body.indexes && trips > 0 && trips <= 64 && size <= budget ? WF_UNROLL_FULLY : 0;
    }
    if (asked != WF_UNROLL_FULLY || size <= budget * (body.indexes ? REGISTER_BONUS : 1)) {
        return asked;
    }
    return 1U << (63 - __builtin_clzll(wf_max(wf_min(budget / body.size / 4, 8), 1)));
}

static void set_count(wf_ir *ir, wf_inst *merge, uint32_t count) {
    uint32_t control = count == WF_UNROLL_FULLY ? SpvLoopControlUnrollMask
                       : count                  ? SpvLoopControlPartialCountMask
                                                : 0;
    merge->args =
        wf_create(ir, merge->op, 0, WF_WORDS(merge->args[0], merge->args[1], control, count))->args;
    merge->count = control == SpvLoopControlPartialCountMask ? 4 : 3;
}

/* Plans the loops from `inst` up to the block `end`. */
static extent plan(wf_ir *ir, wf_inst *inst, wf_id end) {
    extent all = {0};
    for (; inst && inst->id != end; inst = inst->next) {
        all.size++;
        all.indexes |= indexes_local_array(ir, inst);
        if (inst->op == SpvOpLoopMerge) {
            extent body = plan(ir, inst->next, inst->args[0]);
            uint32_t trips = count_trips(ir, inst);
            uint32_t count = choose_count(ir, inst, trips, body);
            set_count(ir, inst, count);
            uint64_t copies = wf_max(count == WF_UNROLL_FULLY ? trips : count, 1);
            all.size = wf_min(all.size + body.size * copies, UINT32_MAX);
            all.indexes |= body.indexes;
            inst = wf_def(ir, inst->args[0]);
        }
    }
    return all;
}

bool wf_choose_unrolling(wf_ir *ir) {
    uint32_t bound = ir->bound;
    plan(ir, ir->body.first, 0);
    return ir->bound != bound;
}
