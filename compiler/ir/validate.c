/* Checks the IR's structure, its SSA form and the types of the instructions that passes build. */
#include "compiler/ir/build.h"
#include "compiler/ir/cfg.h"
#include "compiler/ir/opcodes.h"

typedef struct validator {
    wf_ir *ir;
    const char *step;
    const wf_inst *inst; /* being checked */
    bool *listed;        /* by id */
    wf_cfg cfg;
    wf_scopes available; /* by id: its definition dominates the point that is being checked */
} validator;

static void require(const validator *v, bool holds, const char *rule) {
    if (!holds) {
        wf_ir_fail(v->ir, WEFT_ERROR_INVALID, "invalid IR after %s, at %%%u (Op%s): %s", v->step,
                   v->inst->id, wf_op_name(v->inst->op), rule);
    }
}

/* ---- Lists and operands ---- */

static void check_list(validator *v, const wf_list *list) {
    const wf_inst *previous = NULL;
    WF_EACH(inst, *list) {
        v->inst = inst;
        require(v, inst->previous == previous && (inst->next || list->last == inst),
                "the list's links must agree");
        require(v, wf_def(v->ir, inst->id) == inst && !v->listed[inst->id],
                "an id must have one definition");
        require(v, wf_kind_of(inst->op) != WF_KIND_UNKNOWN, "the opcode must be one of opcodes.h");
        require(v, (wf_kind_of(inst->op) == WF_KIND_DECLARATION) == (list != &v->ir->body),
                "declarations, and nothing else, must precede the body");
        v->listed[inst->id] = true;
        previous = inst;
    }
}

static bool is_optional(const wf_inst *inst, uint32_t n) {
    return inst->op == WF_OP_PLACE ? n < WF_PLACE_TERMS
                                   : inst->op >= WF_OP_IMAGE_SIZE && inst->op <= WF_OP_IMAGE_GATHER;
}

static bool is_label_operand(const wf_inst *inst, uint32_t n) {
    if (inst->op == SpvOpPhi || inst->op == SpvOpSwitch) {
        return n % 2;
    }
    return inst->op == SpvOpBranch || inst->op == SpvOpLoopMerge ||
           inst->op == SpvOpSelectionMerge || (inst->op == SpvOpBranchConditional && n > 0);
}

static bool exists(const validator *v, wf_id id) {
    return id < v->ir->bound && v->listed[id];
}

static void check_operands(validator *v, const wf_list *list) {
    const wf_ir *ir = v->ir;
    WF_EACH(inst, *list) {
        v->inst = inst;
        require(v, !inst->type || (exists(v, inst->type) && wf_is_type(wf_def(ir, inst->type)->op)),
                "its type must be declared");
        for (uint32_t n = 0; n < inst->count; n++) {
            wf_id id = inst->args[n];
            if (!wf_arg_is_id(inst, n) || (!id && is_optional(inst, n))) {
                continue;
            }
            require(v, exists(v, id), "an operand must not have been removed or replaced");
            uint32_t op = wf_def(ir, id)->op;
            require(v, (op == SpvOpLabel) == is_label_operand(inst, n),
                    "labels and values must not be mixed up");
            require(v, op != WF_OP_PLACE || (n == 0 && inst->previous == wf_def(ir, id)),
                    "the user of a place must follow it directly");
        }
    }
}

/* ---- Types ---- */

static wf_id type_of(const validator *v, uint32_t n) {
    require(v, n < v->inst->count, "it has too few operands");
    return wf_def(v->ir, v->inst->args[n])->type;
}

static wf_id pointee_of(const validator *v) {
    const wf_inst *pointer = type_of(v, 0) ? wf_def(v->ir, type_of(v, 0)) : v->inst;
    require(v, pointer->op == SpvOpTypePointer, "its first operand must be a pointer");
    return pointer->args[1];
}

static bool is_bool(const validator *v, wf_id type) {
    return type && wf_def(v->ir, wf_scalar_type(v->ir, type))->op == SpvOpTypeBool;
}

static wf_id follow_indices(const validator *v, wf_id type, uint32_t first) {
    for (uint32_t n = first; n < v->inst->count; n++) {
        uint32_t index = v->inst->args[n];
        if (v->inst->op == SpvOpAccessChain) {
            bool member = wf_def(v->ir, type)->op == SpvOpTypeStruct;
            index = member ? (uint32_t)wf_constant_bits(v->ir, index) : 0;
        }
        const uint32_t op = wf_def(v->ir, type)->op;
        require(v,
                index < wf_part_count(v->ir, type) || op == WF_OP_TYPE_COOPERATIVE ||
                    op == SpvOpTypeRuntimeArray,
                "an index must select a part");
        type = wf_part_type(v->ir, type, index);
    }
    return type;
}

static bool between(uint32_t op, uint32_t first, uint32_t last) {
    return op >= first && op <= last;
}

static bool types_agree(const validator *v) {
    const wf_inst *inst = v->inst;
    uint32_t op = inst->op;
    switch (op) {
    case SpvOpLoad:
        return pointee_of(v) == inst->type;
    case SpvOpStore:
        return pointee_of(v) == type_of(v, 1) || inst->flags & WF_MERGED;
    case SpvOpAccessChain:
        return follow_indices(v, pointee_of(v), 1) == wf_def(v->ir, inst->type)->args[1];
    case SpvOpCompositeExtract:
        return follow_indices(v, type_of(v, 0), 1) == inst->type;
    case SpvOpCompositeInsert:
        return type_of(v, 1) == inst->type && follow_indices(v, inst->type, 2) == type_of(v, 0);
    case SpvOpSelect:
        return is_bool(v, type_of(v, 0)) && type_of(v, 1) == inst->type &&
               type_of(v, 2) == inst->type;
    case SpvOpBranchConditional:
        return is_bool(v, type_of(v, 0));
    case WF_OP_PLACE:
        return wf_def(v->ir, inst->type)->op == SpvOpTypePointer &&
               (!inst->args[WF_PLACE_GUARD] || is_bool(v, type_of(v, WF_PLACE_GUARD)));
    default:
        break;
    }
    if (between(op, SpvOpIAdd, SpvOpFMod) || between(op, SpvOpBitwiseOr, SpvOpBitwiseAnd) ||
        between(op, SpvOpLogicalEqual, SpvOpLogicalAnd)) {
        return type_of(v, 0) == inst->type && type_of(v, 1) == inst->type;
    }
    if (between(op, SpvOpIEqual, SpvOpFUnordGreaterThanEqual)) {
        return type_of(v, 0) == type_of(v, 1) && is_bool(v, inst->type);
    }
    return wf_kind_of(op) != WF_KIND_ATOMIC || pointee_of(v) == inst->type;
}

/* ---- Control flow ---- */

static void check_block_order(validator *v) {
    WF_EACH(inst, v->ir->body) {
        v->inst = inst;
        const wf_inst *previous = inst->previous, *next = inst->next;
        require(v,
                (inst->op == SpvOpLabel) == (!previous || wf_is_terminator(previous)) &&
                    (next || wf_is_terminator(inst)),
                "a block must run from a label to a terminator");
        require(v,
                inst->op != SpvOpPhi ||
                    (previous && (previous->op == SpvOpLabel || previous->op == SpvOpPhi)),
                "phis must come first in their block");
        require(v, inst->op != SpvOpLoopMerge || (next && next->op == SpvOpBranch),
                "a plain branch must follow a loop's merge instruction");
        require(v,
                inst->op != SpvOpSelectionMerge ||
                    (next && (next->op == SpvOpBranchConditional || next->op == SpvOpSwitch)),
                "a conditional branch or a switch must follow a selection's merge instruction");
        require(v, inst->op != WF_OP_PLACE || (next && next->count && next->args[0] == inst->id),
                "the user of a place must follow it directly");
    }
}

/* A construct is the run of blocks from its header up to its merge block, and such runs nest. */
static void check_constructs(validator *v) {
    const wf_cfg *cfg = &v->cfg;
    const wf_basic_block **open =
        wf_ir_alloc(v->ir, cfg->count + 1, sizeof *open); /* merge blocks */
    *open = cfg->blocks + cfg->count;
    for (const wf_basic_block *block = cfg->blocks; block < cfg->blocks + cfg->count; block++) {
        open -= *open == block;
        v->inst = block->end;
        for (uint32_t n = 0; n < wf_successor_count(block->end); n++) {
            const wf_basic_block *to = cfg->of_label[wf_successor(block->end, n)];
            require(v, to > block || to->end->previous->op == SpvOpLoopMerge,
                    "a branch back must go to a loop's header");
        }
        const wf_inst *merge = v->inst = block->end->previous;
        if (merge->op == SpvOpLoopMerge || merge->op == SpvOpSelectionMerge) {
            const wf_basic_block *end = cfg->of_label[merge->args[0]];
            require(v, end > block && end < *open, "a construct must lie within the one around it");
            *++open = end;
        }
    }
}

static void check_phi(validator *v, const wf_basic_block *block) {
    const wf_inst *phi = v->inst;
    require(v, phi->count == 2 * block->predecessor_count,
            "a phi must have an input for each predecessor");
    for (uint32_t n = 0; n < phi->count; n += 2) {
        require(v, type_of(v, n) == phi->type, "its types must agree");
        require(v, n + 2 == phi->count || v->cfg.of_label[phi->args[n + 1]] < block,
                "the input from a back edge must come last");
    }
}

static void check_phi_inputs(validator *v, const wf_basic_block *from, const wf_basic_block *to) {
    for (v->inst = to->label->next; v->inst->op == SpvOpPhi; v->inst = v->inst->next) {
        uint32_t n = 0;
        while (n + 1 < v->inst->count && v->inst->args[n + 1] != from->label->id) {
            n += 2;
        }
        require(v, n + 1 < v->inst->count, "a phi must have an input for each predecessor");
        require(v, !from->reached || v->available.values[v->inst->args[n]],
                "a phi's input must dominate its edge");
    }
}

static void check_dominance(validator *v) {
    for (uint32_t n = 0; n < v->inst->count; n++) {
        wf_id id = wf_arg_is_id(v->inst, n) && !is_label_operand(v->inst, n) ? v->inst->args[n] : 0;
        require(v, !id || v->available.values[id], "a definition must dominate its uses");
    }
}

static void check_block(validator *v, const wf_basic_block *block) {
    for (const wf_inst *inst = block->label; inst != block->end->next; inst = inst->next) {
        v->inst = inst;
        if (inst->op == SpvOpPhi) {
            check_phi(v, block);
        } else if (block->reached) {
            check_dominance(v);
        }
        require(v, types_agree(v), "its types must agree");
        wf_set_in_scope(v->ir, &v->available, inst->id, true);
    }
    for (uint32_t n = 0; n < wf_successor_count(block->end); n++) {
        check_phi_inputs(v, block, v->cfg.of_label[wf_successor(block->end, n)]);
    }
}

void wf_validate_ir(wf_ir *ir, const char *step) {
    if (!ir->body.first) {
        wf_ir_fail(ir, WEFT_ERROR_INVALID, "invalid IR after %s: it has no blocks", step);
    }
    validator v = {ir, step, .listed = wf_ir_alloc(ir, ir->bound, sizeof *v.listed)};
    v.available.values = wf_ir_alloc(ir, ir->bound, sizeof *v.available.values);
    const wf_list *const lists[] = {&ir->globals, &ir->locals, &ir->annotations, &ir->body};
    for (size_t n = 0; n < WF_COUNT(lists); n++) {
        check_list(&v, lists[n]);
    }
    for (size_t n = 0; n < WF_COUNT(lists); n++) {
        check_operands(&v, lists[n]);
    }
    for (size_t n = 0; n + 1 < WF_COUNT(lists); n++) {
        for (v.inst = lists[n]->first; v.inst; v.inst = v.inst->next) {
            check_dominance(&v);
            v.available.values[v.inst->id] = true;
        }
    }
    check_block_order(&v);
    v.cfg = wf_build_cfg(ir);
    check_constructs(&v);
    for (wf_basic_block *block = v.cfg.blocks; block;
         block = wf_next_dominated(block, &v.available)) {
        check_block(&v, block);
    }
}
