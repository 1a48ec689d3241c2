/* Older llvmpipe goes on computing a loop's values in the lanes that have left it, so a value that
 * is used after the loop may be from a later iteration. It does mask stores. This passes each such
 * value through a local array, which is too long for the driver to turn back into values. */
#include "compiler/passes/helpers.h"

enum { ARRAY_LENGTH = 17 };

typedef struct spills {
    wf_ir *ir;
    const uint32_t *block_of;
    uint32_t *loop_ends; /* by id: the number of the merge block of the innermost loop, or 0 */
    wf_id *arrays;       /* by id */
} spills;

/* A header's phis are left out, since the driver keeps those in variables. */
static void find_loop_ends(const spills *s) {
    uint32_t *open = wf_ir_alloc(s->ir, s->ir->bound, sizeof *open), depth = 0;
    bool is_header = false;
    WF_EACH(inst, s->ir->body) {
        if (inst->op == SpvOpLabel) {
            const wf_inst *last = inst;
            while (!wf_is_terminator(last->next)) {
                last = last->next;
            }
            while (depth && open[depth] <= s->block_of[inst->id]) {
                depth--;
            }
            is_header = last->op == SpvOpLoopMerge;
            depth += is_header;
            open[depth] = is_header ? s->block_of[last->args[0]] : open[depth];
        } else if (inst->type && wf_def(s->ir, inst->type)->op != SpvOpTypePointer) {
            s->loop_ends[inst->id] = open[depth - (is_header && inst->op == SpvOpPhi)];
        }
    }
}

static wf_id point_to_spill(const spills *s, wf_id value) {
    wf_id type = wf_pointer_type(s->ir, SpvStorageClassFunction, wf_def(s->ir, value)->type);
    return wf_build(s->ir, SpvOpAccessChain, type, s->arrays[value], wf_opaque_zero(s->ir, 0));
}

static wf_id reload(const spills *s, wf_id value, wf_inst *before) {
    wf_ir *ir = s->ir;
    wf_inst *made = wf_def(ir, value), *after = made->next;
    if (!s->arrays[value]) {
        s->arrays[value] = wf_local(
            ir, wf_intern(ir, SpvOpTypeArray, 0, WF_WORDS(made->type, wf_uint(ir, ARRAY_LENGTH))));
        while (after->op == SpvOpPhi) {
            after = after->next;
        }
        wf_set_cursor(ir, after);
        wf_store(ir, point_to_spill(s, value), value);
    }
    uint32_t op = before->previous->op;
    bool paired = op == SpvOpSelectionMerge || op == SpvOpLoopMerge || op == WF_OP_PLACE;
    wf_set_cursor(ir, paired ? before->previous : before);
    return wf_load(ir, point_to_spill(s, value));
}

bool wf_spill_loop_results(wf_ir *ir) {
    const uint32_t bound = ir->bound;
    const wf_cfg cfg = wf_build_cfg(ir);
    const spills s = {ir, wf_number_blocks(ir), wf_ir_alloc(ir, bound, sizeof *s.loop_ends),
                      wf_ir_alloc(ir, bound, sizeof *s.arrays)};
    find_loop_ends(&s);
    WF_EACH(user, ir->body) {
        for (uint32_t n = 0; user->id < bound && n < user->count; n++) {
            wf_id value = wf_arg_is_id(user, n) ? user->args[n] : 0;
            if (!value || value >= bound || !s.loop_ends[value]) {
                continue;
            }
            wf_inst *at = user->op == SpvOpPhi ? cfg.of_label[user->args[n + 1]]->end : user;
            if (s.block_of[at->id] >= s.loop_ends[value]) {
                user->args[n] = reload(&s, value, at);
            }
        }
    }
    return ir->bound != bound;
}
