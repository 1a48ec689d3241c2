/* CUDA's compilers unroll a short loop even if its count is known only at run time, so that several
 * of its loads are in flight at once, and kernels count on that. Vulkan's drivers do not, so this
 * puts an unrolled copy before each such loop:
 *
 *     for (; i < n && n - i > 7 * step; i += 8 * step) { eight bodies }
 *     for (; i < n; i += step) { body }
 */
#include "compiler/passes/loops/plain_loop.h"

#include "compiler/ir/opcodes.h"

enum { MAX_COPIES = 8 };
enum { MAX_UNROLLED_SIZE = 640, MAX_ADDED = 16 * 1024 }; /* in instructions */

/* The loop goes on at least while `counter < limit`, by the comparison `less`. */
typedef struct counting {
    uint32_t phi; /* the counter's position among the loop's phis */
    wf_id limit, step;
    uint32_t less;
} counting;

static bool is_inside(const wf_plain_loop *l, wf_id value) {
    const wf_inst *inst = l->header;
    while (inst != l->end && inst->id != value) {
        inst = inst->next;
    }
    return inst != l->end;
}

static bool find_counting(const wf_plain_loop *l, counting *found) {
    const wf_inst *test = wf_def(l->ir, l->test->args[0]);
    if (test->op < SpvOpUGreaterThan || test->op > SpvOpSLessThanEqual) {
        return false;
    }
    bool first_is_less = (test->op >= SpvOpULessThan) == (l->stay == 1);
    wf_id counter = test->args[!first_is_less];
    found->limit = test->args[first_is_less];
    found->less = (test->op - SpvOpUGreaterThan) % 2 ? SpvOpSLessThan : SpvOpULessThan;
    for (found->phi = 0; found->phi < l->phi_count; found->phi++) {
        const wf_inst *phi = l->phis[found->phi],
                      *next = wf_def(l->ir, phi->args[WF_PHI_BACK_EDGE]);
        if (phi->id == counter && next->op == SpvOpIAdd &&
            (next->args[0] == counter || next->args[1] == counter)) {
            found->step = next->args[next->args[0] == counter];
            return !is_inside(l, found->step) && !is_inside(l, found->limit);
        }
    }
    return false;
}

/* It must load from a buffer, and neither nest a loop nor involve other invocations. */
static bool gains(const wf_plain_loop *l) {
    bool loads = false;
    for (const wf_inst *inst = l->merge->next; inst != l->end; inst = inst->next) {
        if (inst->op == SpvOpLoopMerge || inst->op == SpvOpControlBarrier || wf_is_atomic(inst) ||
            wf_kind_of(inst->op) == WF_KIND_SUBGROUP || wf_is_matrix_access(inst)) {
            return false;
        }
        loads |= inst->op == SpvOpLoad && wf_is_buffer_place(l->ir, inst->previous);
    }
    return loads;
}

static wf_id has_room(wf_ir *ir, const counting *by, wf_id counter, uint32_t copies) {
    wf_id type = wf_def(ir, counter)->type;
    wf_id longest = wf_constant(ir, type, wf_width_mask(wf_width_of(ir, counter)) / 2 / copies);
    wf_id span = wf_binary_by(ir, SpvOpIMul, by->step, copies - 1);
    wf_id left = wf_binary(ir, SpvOpISub, by->limit, counter);
    wf_id room = wf_both(ir, wf_compare(ir, by->less, counter, by->limit),
                         wf_compare(ir, SpvOpUGreaterThan, left, span));
    return wf_both(ir, room, wf_compare(ir, SpvOpULessThan, by->step, longest));
}

static void unroll(const wf_plain_loop *l, const counting *by, uint32_t copies, wf_id *scratch,
                   uint32_t bound) {
    wf_ir *ir = l->ir;
    const wf_loop fast = {wf_label(ir), wf_label(ir), wf_label(ir)};
    wf_inst *phis[WF_MAX_LOOP_PHIS];
    l->header->previous->args[0] = fast.header;
    wf_set_cursor(ir, l->header);
    wf_start_block(ir, fast.header);
    for (uint32_t n = 0; n < l->phi_count; n++) {
        phis[n] = wf_clone(ir, l->phis[n]);
        wf_link(&ir->body, l->header, phis[n]);
        l->phis[n]->args[WF_PHI_ENTRY] = phis[n]->id;
    }
    wf_build(ir, SpvOpLoopMerge, 0, fast.merge, fast.continuing, SpvLoopControlMaskNone);
    wf_branch_into(ir, wf_label(ir));
    wf_id body = wf_label(ir), room = has_room(ir, by, phis[by->phi]->id, copies);
    wf_link(&ir->body, l->header,
            wf_create(ir, SpvOpBranchConditional, 0, WF_WORDS(room, body, fast.merge)));
    wf_start_block(ir, body);
    wf_build(ir, SpvOpBranch, 0, l->header->id);

    wf_peel_loop(l, copies, scratch, bound);
    l->header->previous->args[0] = fast.continuing;
    wf_start_block(ir, fast.continuing);
    wf_build(ir, SpvOpBranch, 0, fast.header);
    wf_start_block(ir, fast.merge);
    wf_build(ir, SpvOpBranch, 0, l->header->id);
    for (uint32_t n = 0; n < l->phi_count; n++) {
        wf_id *entry = &l->phis[n]->args[WF_PHI_ENTRY];
        phis[n]->args[WF_PHI_BACK_EDGE] = entry[0];
        phis[n]->args[WF_PHI_BACK_EDGE + 1] = fast.continuing;
        entry[0] = phis[n]->id;
        entry[1] = fast.merge;
    }
    l->merge->args[2] = SpvLoopControlDontUnrollMask;
}

bool wf_unroll_counted_loops(wf_ir *ir) {
    const uint32_t bound = ir->bound;
    wf_id *scratch = wf_ir_alloc(ir, bound, sizeof *scratch);
    WF_EACH(inst, ir->body) {
        wf_plain_loop l;
        counting by;
        if (inst->op != SpvOpLoopMerge || inst->args[2] != SpvLoopControlMaskNone ||
            ir->bound - bound > MAX_ADDED || !wf_is_plain_loop(ir, inst, &l) || !gains(&l) ||
            !find_counting(&l, &by) || wf_trip_count(ir, inst) != WF_UNKNOWN_TRIPS) {
            continue;
        }
        uint32_t copies = MAX_COPIES;
        while (copies * l.size > MAX_UNROLLED_SIZE) {
            copies /= 2;
        }
        if (copies > 1) {
            unroll(&l, &by, copies, scratch, bound);
        }
    }
    return ir->bound != bound;
}
