/* The frame of a pass that keeps the values of some types in others.
 *
 * The old instructions keep their old types and operands while the pass runs, and wf_retyped()
 * leads from each old id to its new one. They are left as dead code, as are the old types. */
#ifndef WEFT_COMPILER_EMULATION_RETYPE_H
#define WEFT_COMPILER_EMULATION_RETYPE_H

#include "compiler/passes/emulation/words.h"

typedef struct wf_retyping {
    wf_ir *ir;
    /* The type that holds a scalar, vector or matrix type, which may be that type itself. A scalar
     * is held in a word, or in a vector of two with the low one first. */
    wf_id (*holder_of)(wf_ir *ir, wf_id type);
    /* Builds anew an instruction with a result or an operand of a type that changes, other than a
     * phi or a bit cast. Returns its result. */
    wf_id (*rebuild)(struct wf_retyping *r, const wf_inst *inst);
    wf_id label; /* of the open block, which `rebuild` updates if it starts another */
    wf_id *made; /* by old id */
    uint32_t bound;
} wf_retyping;

/* Runs the pass, given the first three members. Returns whether it changed anything. */
bool wf_retype(wf_retyping *r);

/* What stands for a type, a constant or a value. */
wf_id wf_retyped(const wf_retyping *r, wf_id id);
/* Whether a type, which may be 0, changes. */
bool wf_is_retyped(const wf_retyping *r, wf_id type);
/* A copy with the new type and operands, in no list yet. */
wf_inst *wf_retyped_copy(const wf_retyping *r, const wf_inst *inst);
/* What stands for a component of a vector, or for a whole scalar. */
wf_id wf_retyped_component(const wf_retyping *r, wf_id value, uint32_t n);
/* Builds a value of an old scalar or vector type from its new components. */
wf_id wf_retyped_vector(const wf_retyping *r, wf_id type, const wf_id *components);

static inline uint32_t wf_component_count(const wf_ir *ir, wf_id type) {
    return (uint32_t)wf_max(wf_part_count(ir, type), 1);
}

#endif
