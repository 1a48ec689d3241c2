/* C computes addresses in 64 bits. An index into a view of under 4 GiB needs only the low 32, and
 * those come from the low halves of its operands. So this computes each such index, and each other
 * integer that is cut to 32 bits, in 32 bits from the start. */
#include "compiler/passes/passes.h"

#define MAX_DEPTH 64

typedef struct narrowing {
    wf_ir *ir;
    wf_id *low_halves; /* by value */
} narrowing;

static wf_id low_half(const narrowing *n, wf_id value, uint32_t depth);

static bool shifts_by(const wf_ir *ir, const wf_inst *inst, uint32_t op, uint64_t *count) {
    bool matches = inst->op == op && wf_is_constant(ir, inst->args[1]);
    *count = matches ? wf_constant_bits(ir, inst->args[1]) : 0;
    return matches;
}

static bool shifts_right_by(const wf_ir *ir, const wf_inst *inst, uint64_t *count) {
    return shifts_by(ir, inst, SpvOpShiftRightArithmetic, count) ||
           shifts_by(ir, inst, SpvOpShiftRightLogical, count);
}

/* Builds an operation where the value that it replaces is first known. */
static wf_id build_after(wf_ir *ir, const wf_inst *wide, uint32_t op, uint32_t count,
                         const wf_id *args) {
    wf_inst *next = wide->next;
    while (next->op == SpvOpPhi) {
        next = next->next;
    }
    if (next->op == SpvOpLoopMerge) { /* a header holds only phis, and has one successor */
        next = wf_def(ir, next->next->args[0])->next;
    }
    wf_set_cursor(ir, next);
    return wf_insert(ir, wf_create(ir, op, wf_int_type(ir, 32), count, args));
}

static wf_id narrow_phi(const narrowing *n, wf_inst *phi, uint32_t depth) {
    wf_inst *narrow = wf_clone(n->ir, phi);
    narrow->type = wf_int_type(n->ir, 32);
    wf_link(&n->ir->body, phi, narrow);
    n->low_halves[phi->id] = narrow->id;
    for (uint32_t arg = 0; arg < phi->count; arg += 2) {
        narrow->args[arg] = low_half(n, phi->args[arg], depth);
    }
    return narrow->id;
}

static wf_id shift_left(const narrowing *n, const wf_inst *wide, wf_id value, uint64_t count,
                        uint32_t depth) {
    wf_ir *ir = n->ir;
    if (count >= 32) {
        return wf_uint(ir, 0);
    }
    const wf_id args[] = {low_half(n, value, depth), wf_uint(ir, (uint32_t)count)};
    return build_after(ir, wide, SpvOpShiftLeftLogical, 2, args);
}

static wf_id narrow(const narrowing *n, wf_inst *inst, uint32_t depth) {
    wf_ir *ir = n->ir;
    uint64_t by, first_by;
    switch (inst->op) {
    case SpvOpPhi:
        return narrow_phi(n, inst, depth);
    case SpvOpUConvert:
    case SpvOpSConvert:
        return build_after(ir, inst, inst->op, 1, inst->args);
    case SpvOpIAdd:
    case SpvOpISub:
    case SpvOpIMul:
    case SpvOpBitwiseAnd:
    case SpvOpBitwiseOr:
    case SpvOpBitwiseXor:
    case SpvOpSelect: {
        wf_id args[3] = {inst->args[0]};
        for (uint32_t arg = inst->count - 2; arg < inst->count; arg++) {
            args[arg] = low_half(n, inst->args[arg], depth);
        }
        return build_after(ir, inst, inst->op, inst->count, args);
    }
    default:
        break;
    }
    if (shifts_by(ir, inst, SpvOpShiftLeftLogical, &by)) {
        return shift_left(n, inst, inst->args[0], by, depth);
    }
    /* This pair of shifts is how LLVM writes a conversion to `int` and back. */
    const wf_inst *first = shifts_right_by(ir, inst, &by) ? wf_def(ir, inst->args[0]) : inst;
    if (shifts_by(ir, first, SpvOpShiftLeftLogical, &first_by) && by <= first_by && by <= 32) {
        return shift_left(n, inst, first->args[0], first_by - by, depth);
    }
    return build_after(ir, inst, SpvOpUConvert, 1, &inst->id);
}

static wf_id low_half(const narrowing *n, wf_id value, uint32_t depth) {
    wf_ir *ir = n->ir;
    wf_inst *inst = wf_def(ir, value);
    if (wf_is_constant(ir, value)) {
        return wf_uint(ir, (uint32_t)wf_constant_bits(ir, value));
    }
    if (!n->low_halves[value]) {
        wf_id made =
            depth ? narrow(n, inst, depth - 1) : build_after(ir, inst, SpvOpUConvert, 1, &inst->id);
        /* A loop's phi may have led back here. */
        n->low_halves[value] = n->low_halves[value] ? n->low_halves[value] : made;
    }
    return n->low_halves[value];
}

/* An index that is an offset divided by part of its stride has an offset that fits too. */
static wf_id narrow_index(const narrowing *n, wf_term term) {
    wf_ir *ir = n->ir;
    const wf_inst *index = wf_def(ir, term.index);
    uint64_t by;
    if (!shifts_right_by(ir, index, &by) || by > 4 || term.stride >> by == 0) {
        return low_half(n, term.index, MAX_DEPTH);
    }
    const wf_id args[] = {low_half(n, index->args[0], MAX_DEPTH), wf_uint(ir, (uint32_t)by)};
    return build_after(ir, index, SpvOpShiftRightLogical, 2, args);
}

static bool is_wide(const wf_ir *ir, wf_id value) {
    return wf_type_of(ir, value)->op == SpvOpTypeInt && wf_width_of(ir, value) == 64;
}

static bool cuts(const wf_ir *ir, const wf_inst *inst) {
    return inst->op == SpvOpUConvert && is_wide(ir, inst->args[0]) &&
           wf_scalar_width(ir, inst->type) == 32;
}

/* A C compiler does best with indices as the source has them: it steps pointers through loops and
 * folds constants into accesses, which arithmetic that wraps at 32 bits would forbid. */
static bool keeps_wide_indices(const wf_ir *ir) {
    const wf_target *target = ir->target;
    return ir->unchecked && target && target->language != WEFT_LANGUAGE_SPIRV &&
           target->features & WEFT_FEATURE_INT64;
}

bool wf_narrow_indices(wf_ir *ir) {
    uint32_t bound = ir->bound;
    const narrowing n = {ir, wf_ir_alloc(ir, bound, sizeof *n.low_halves)};
    /* A report of an access out of range is to show the whole index. */
    bool indices_too =
        !(ir->variant & WF_VARIANT_LARGE) && !ir->report_bounds && !keeps_wide_indices(ir);
    WF_EACH(inst, ir->body) {
        if (inst->id < bound && cuts(ir, inst)) {
            wf_replace(ir, inst, low_half(&n, inst->args[0], MAX_DEPTH));
        } else if (inst->op == WF_OP_PLACE && indices_too && wf_is_buffer_place(ir, inst)) {
            for (uint32_t arg = WF_PLACE_TERMS; arg < inst->count; arg += WF_TERM_WORDS) {
                wf_term term = wf_place_term(inst, (arg - WF_PLACE_TERMS) / WF_TERM_WORDS);
                inst->args[arg] = is_wide(ir, term.index) ? narrow_index(&n, term) : term.index;
            }
        }
    }
    wf_update_all_operands(ir);
    return ir->bound != bound;
}
