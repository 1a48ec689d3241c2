/* Decides which loops a driver's compiler is asked to unroll, and leaves that in their OpLoopMerge.
 *
 * Drivers obey [[unroll]] even if that takes minutes and gigabytes, so a hint that would make too
 * much code is weakened or dropped on every target. C compilers also give up early on loops with no
 * hint, where a Vulkan driver would unroll them to keep an array in registers; for C, those get
 * one. */
#include "compiler/passes/passes.h"

#define FULLY UINT32_MAX /* as a count of copies; 0 leaves the choice to the driver */

/* Instructions of a loop after unrolling, on a GPU and on a CPU. */
#define BUDGET 4096
#define CPU_BUDGET 1024
#define LOOP_LIMIT 16   /* times the budget: the most that a hint may make of one loop */
#define KERNEL_LIMIT 64 /* and of all of them together */

typedef struct planner {
    wf_ir *ir;
    const uint32_t *estimates; /* of trip counts, by OpLoopMerge */
    uint64_t budget;
    bool for_c, changed;
} planner;

/* A run of code. */
typedef struct extent {
    uint64_t size;  /* in instructions, after unrolling */
    uint64_t added; /* how many of those unrolling makes */
    bool indexes;   /* it indexes a local array by something that is not yet constant */
} extent;

static bool indexes_local_array(const wf_ir *ir, const wf_inst *inst) {
    if (inst->op != SpvOpAccessChain ||
        wf_def(ir, inst->type)->args[0] != SpvStorageClassFunction) {
        return false;
    }
    for (uint32_t n = 1; n < inst->count; n++) {
        if (!wf_is_constant(ir, inst->args[n])) {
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
        return (uint32_t)wf_min(wf_max(merge->args[3 + __builtin_popcount(earlier)], 1),
                                WF_MAX_TRIPS + 1);
    }
    return control & SpvLoopControlDontUnrollMask ? 1
           : control & SpvLoopControlUnrollMask   ? FULLY
                                                  : 0;
}

static void set_count(planner *p, wf_inst *merge, uint32_t count) {
    uint32_t *args = wf_ir_alloc(p->ir, 4, sizeof *args);
    args[0] = merge->args[0];
    args[1] = merge->args[1];
    args[2] = count == FULLY            ? SpvLoopControlUnrollMask
              : count == 1 && !p->for_c ? SpvLoopControlDontUnrollMask
              : count                   ? SpvLoopControlPartialCountMask
                                        : 0;
    args[3] = count;
    p->changed |= args[2] != merge->args[2] || count != asked_count(merge);
    merge->args = args;
    merge->count = args[2] == SpvLoopControlPartialCountMask ? 4 : 3;
}

/* Up to 8 copies, within a quarter of the budget. */
static uint32_t partial_count(const planner *p, extent body) {
    uint32_t count = 8;
    while (count > 1 && body.size * count > p->budget / 4) {
        count /= 2;
    }
    return count;
}

/* Sets the loop's hint, and returns how many copies of its body that makes. `added` is what
 * unrolling has added to the kernel so far. */
static uint32_t plan_loop(planner *p, wf_inst *merge, extent body, uint64_t added) {
    uint32_t asked = asked_count(merge), count = asked;
    bool worthwhile = p->for_c && asked == 0 && body.indexes;
    uint32_t trips = asked == FULLY || worthwhile ? wf_trip_count(p->ir, merge) : WF_UNKNOWN_TRIPS;
    uint32_t copies = asked;
    if (worthwhile && trips > 0 && trips <= 64 && body.size * trips <= p->budget) {
        count = FULLY;
    }
    if (count == FULLY) {
        copies = trips == WF_UNKNOWN_TRIPS ? p->estimates[merge->id] : trips;
    }
    /* In C and on a CPU, a large loop is unrolled fully only if that may keep an array in
     * registers. */
    bool gains_little =
        !body.indexes && (p->for_c ? trips != WF_UNKNOWN_TRIPS : p->ir->target->cpu);
    uint64_t size = body.size * copies;
    if (copies > 1 &&
        (copies > WF_MAX_TRIPS || size > p->budget * (gains_little ? 1 : LOOP_LIMIT) ||
         added + size > p->budget * KERNEL_LIMIT)) {
        /* An OpenGL ES driver would still unroll a nest of short loops, unless it is told not to.
         */
        copies = count = p->for_c ? partial_count(p, body) : p->ir->target->cross_compiler ? 1 : 0;
    }
    if (p->for_c || count != asked) {
        set_count(p, merge, count);
    }
    return (uint32_t)wf_max(copies, 1);
}

/* Plans the loops from `inst` up to the block `end`, inner ones first. */
static extent plan(planner *p, wf_inst *inst, wf_id end, uint64_t added_before) {
    extent all = {0};
    for (; inst && inst->id != end; inst = inst->next) {
        all.size++;
        all.indexes |= indexes_local_array(p->ir, inst);
        if (inst->op == SpvOpLoopMerge) {
            extent body = plan(p, inst->next, inst->args[0], added_before + all.added);
            uint64_t copies = plan_loop(p, inst, body, added_before + all.added);
            all.size += body.size * copies;
            all.added += body.added + body.size * (copies - 1);
            all.indexes |= body.indexes;
            inst = wf_def(p->ir, inst->args[0]);
        }
    }
    return all;
}

bool wf_choose_unrolling(wf_ir *ir) {
    planner p = {.ir = ir,
                 .estimates = wf_estimate_trip_counts(ir),
                 .budget = ir->target->cpu ? CPU_BUDGET : BUDGET,
                 .for_c = ir->target->language != WEFT_LANGUAGE_SPIRV};
    plan(&p, ir->body.first, 0, 0);
    return p.changed;
}
