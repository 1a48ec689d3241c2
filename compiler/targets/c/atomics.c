/* Atomics, fences and barriers. */
#include "compiler/targets/c/emitter.h"

enum {
    BOTH_WAYS = SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsSequentiallyConsistentMask,
    ACQUIRE = SpvMemorySemanticsAcquireMask | BOTH_WAYS,
    RELEASE = SpvMemorySemanticsReleaseMask | BOTH_WAYS,
};

typedef enum reach { REACH_NONE, REACH_GROUP, REACH_DEVICE } reach;

static const struct {
    SpvOp op;
    const char *name;
    bool is_signed;
} operations[] = {
    {SpvOpAtomicExchange, "xchg", false},  {SpvOpAtomicCompareExchange, "cas", false},
    {SpvOpAtomicIIncrement, "add", false}, {SpvOpAtomicIDecrement, "sub", false},
    {SpvOpAtomicIAdd, "add", false},       {SpvOpAtomicISub, "sub", false},
    {SpvOpAtomicSMin, "min", true},        {SpvOpAtomicUMin, "min", false},
    {SpvOpAtomicSMax, "max", true},        {SpvOpAtomicUMax, "max", false},
    {SpvOpAtomicAnd, "and", false},        {SpvOpAtomicOr, "or", false},
    {SpvOpAtomicXor, "xor", false},        {SpvOpAtomicFAddEXT, "add", false},
    {SpvOpAtomicFMinEXT, "min", false},    {SpvOpAtomicFMaxEXT, "max", false},
};

static uint32_t constant_arg(const wf_emitter *e, uint32_t n) {
    return (uint32_t)wf_constant_bits(e->ir, e->inst->args[n]);
}

/* Returns how far a fence must reach, for the scope in operand `scope_arg` and the semantics after
 * it. `direction` selects acquire, release or both. */
static reach reach_of(const wf_emitter *e, uint32_t scope_arg, uint32_t direction) {
    uint32_t scope = constant_arg(e, scope_arg), semantics = constant_arg(e, scope_arg + 1);
    bool buffers = semantics & SpvMemorySemanticsUniformMemoryMask;
    if (!(semantics & direction) || scope == SpvScopeInvocation ||
        !(buffers || (semantics & SpvMemorySemanticsWorkgroupMemoryMask))) {
        return REACH_NONE;
    }
    return buffers && scope != SpvScopeWorkgroup && scope != SpvScopeSubgroup ? REACH_DEVICE
                                                                              : REACH_GROUP;
}

static void fence(wf_emitter *e, reach distance) {
    if (distance != REACH_NONE) {
        wf_c_line(e, "wf_fence_%s();", distance == REACH_DEVICE ? "device" : "group");
    }
}

/* ---- Barriers ---- */

static bool writes_buffers(const wf_ir *ir) {
    for (uint32_t n = 0; n < ir->slot_count; n++) {
        if (ir->slots[n].access == (WEFT_ACCESS_READ | WEFT_ACCESS_WRITE)) {
            return true;
        }
    }
    return ir->may_alias;
}

/* Whether NVIDIA's compilers may give one group all the registers that two could have shared. */
static bool may_fit_one_group_only(const wf_ir *ir) {
    uint32_t threads = ir->group_size[0] * ir->group_size[1] * ir->group_size[2];
    return threads > 256 && threads <= 512;
}

/* Every barrier orders all memory among those that take part, as shaders tend to assume. */
static void control_barrier(wf_emitter *e) {
    bool group = wf_is_group_barrier(e->ir, e->inst);
    reach distance = reach_of(e, 1, ACQUIRE | RELEASE);
    if (distance == REACH_DEVICE || (!group && constant_arg(e, 1) != SpvScopeSubgroup)) {
        fence(e, distance);
    }
    if (group) {
        bool buffers = writes_buffers(e->ir) ||
                       (constant_arg(e, 2) & SpvMemorySemanticsUniformMemoryMask) != 0;
        wf_c_line(e, "wf_barrier_%s();", buffers ? "global" : "local");
        if (e->thread_x && e->ptx && may_fit_one_group_only(e->ir)) {
            wf_c_line(e, "wf_forget(%s);", e->thread_x);
        }
    } else {
        bool whole = !(e->block->flags & WF_DIVERGENT);
        wf_c_line(e, "wf_sync_%s(%s);", whole ? "whole" : "part", wf_c_mask(e));
    }
}

static void memory_barrier(wf_emitter *e) {
    reach distance = reach_of(e, 0, ACQUIRE | RELEASE);
    const wf_inst *before = e->inst->previous, *after = e->inst->next;
    bool within_subgroup = constant_arg(e, 0) == SpvScopeSubgroup;
    bool covered = within_subgroup
                       ? before->op == SpvOpControlBarrier || after->op == SpvOpControlBarrier
                       : wf_is_group_barrier(e->ir, before) || wf_is_group_barrier(e->ir, after);
    if (distance == REACH_DEVICE || !covered) {
        fence(e, distance);
    }
}

/* ---- Atomics ---- */

static const char *update(wf_emitter *e, const wf_c_address *address, wf_c_type type) {
    size_t entry = 0;
    while (entry + 1 < WF_COUNT(operations) && operations[entry].op != e->inst->op) {
        entry++;
    }
    const char *operands =
        e->inst->op == SpvOpAtomicCompareExchange
            ? wf_c_format(e->ir, "%s, %s", wf_c_scalar_arg(e, 5).text, wf_c_scalar_arg(e, 4).text)
        : e->inst->count > 3 ? wf_c_scalar_arg(e, 3).text
                             : "1";
    return wf_c_format(e->ir, "wf_atomic_%s_%s_%s((WF_%s u8 *)(%s), %s)", operations[entry].name,
                       address->space, wf_c_name(type, operations[entry].is_signed), address->space,
                       address->text, operands);
}

static void atomic(wf_emitter *e, wf_c_value result) {
    wf_c_address address = wf_c_address_of(e, e->inst->args[0]);
    wf_c_value value = e->inst->op == SpvOpAtomicStore ? wf_c_arg(e, 3) : result;
    if (value.count != 1) {
        wf_ir_refuse(e->ir, "atomic operations on vectors are not supported");
    }
    wf_c_type type = value.at[0].type;
    const char *guard = address.guard ? address.guard : "true";
    reach acquire = reach_of(e, 1, ACQUIRE);
    fence(e, reach_of(e, 1, RELEASE));
    if (e->inst->op == SpvOpAtomicStore) {
        wf_c_line(e, "if (%s) wf_store_relaxed_%s_%s(%s, %s);", guard, address.space,
                  wf_c_name(type, false), address.text, value.at[0].text);
    } else if (e->inst->op == SpvOpAtomicLoad) {
        bool ordered = acquire == (address.space[0] == 'g' ? REACH_DEVICE : REACH_GROUP);
        result.at[0] = wf_c_let(e, type, "%s ? wf_load_%s_%s_%s(%s) : 0", guard,
                                ordered ? "acquire" : "relaxed", address.space,
                                wf_c_name(type, false), address.text);
        acquire = ordered ? REACH_NONE : acquire;
    } else {
        result.at[0] = wf_c_let(e, type, "%s ? %s : 0", guard, update(e, &address, type));
    }
    fence(e, acquire);
}

bool wf_c_atomic(wf_emitter *e, wf_c_value result) {
    if (e->inst->op == SpvOpControlBarrier) {
        control_barrier(e);
    } else if (e->inst->op == SpvOpMemoryBarrier) {
        memory_barrier(e);
    } else if (wf_is_atomic(e->inst)) {
        atomic(e, result);
    } else {
        return false;
    }
    return true;
}
