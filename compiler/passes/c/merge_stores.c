/* Merges stores to neighbouring elements of a variable into wide stores.
 *
 * Shaders fill shared memory a word at a time and rely on the driver to merge the stores, since
 * narrow ones cause bank conflicts. C compilers merge them only if no inline assembly stands in
 * between. Halves in a local array are merged too, so that wf_pack_halves() finds the pairs. */
#include "compiler/passes/passes.h"

#include <string.h>

#define MAX_TERMS 8
#define MAX_DEPTH 8 /* of the arithmetic that is looked through */
#define MAX_PENDING 16
#define WIDEST_STORE 16

/* `size` bytes of a variable, at `offset` plus the sum of index * stride, modulo 2^32. */
typedef struct access {
    wf_inst *inst;
    wf_id variable; /* 0 if the address is not known */
    uint32_t size, offset;
    uint32_t term_count;
    wf_term terms[MAX_TERMS];
} access;

/* The stores that can still be moved down to a later one. */
typedef struct pending {
    access stores[MAX_PENDING];
    uint32_t count;
    bool merged; /* any so far */
} pending;

/* ---- Addresses ---- */

static bool is_number(const wf_ir *ir, wf_id id) {
    return wf_def(ir, id)->op == SpvOpConstant;
}

static bool is_integer_arithmetic(const wf_inst *inst) {
    return inst->op == SpvOpIAdd || inst->op == SpvOpISub || inst->op == SpvOpIMul ||
           inst->op == SpvOpUDiv || inst->op == SpvOpUMod ||
           (inst->op >= SpvOpShiftRightLogical && inst->op <= SpvOpBitwiseAnd);
}

static bool are_equal(const wf_ir *ir, wf_id a, wf_id b, uint32_t depth) {
    const wf_inst *x = wf_def(ir, a), *y = wf_def(ir, b);
    return x == y || (depth > 0 && x->op == y->op && is_integer_arithmetic(x) &&
                      are_equal(ir, x->args[0], y->args[0], depth - 1) &&
                      are_equal(ir, x->args[1], y->args[1], depth - 1));
}

static void add_index(const wf_ir *ir, access *at, wf_id index, uint32_t stride, uint32_t depth) {
    const wf_inst *inst = wf_def(ir, index);
    if (is_number(ir, index)) {
        at->offset += (uint32_t)wf_constant_bits(ir, index) * stride;
    } else if (depth > 0 && inst->op == SpvOpIAdd && wf_width_of(ir, index) == 32) {
        add_index(ir, at, inst->args[0], stride, depth - 1);
        add_index(ir, at, inst->args[1], stride, depth - 1);
    } else if (at->term_count < MAX_TERMS) {
        at->terms[at->term_count++] = (wf_term){index, stride, 0};
    } else {
        at->variable = 0;
    }
}

static access access_of(const wf_ir *ir, wf_inst *inst) {
    const wf_inst *chain = wf_def(ir, inst->args[0]), *root = wf_root_variable(ir, chain->id);
    if (!root) {
        return (access){.inst = inst};
    }
    wf_id value_type = inst->op == SpvOpStore ? wf_def(ir, inst->args[1])->type : inst->type;
    access at = {inst, root->id, .size = (uint32_t)wf_type_size(ir, value_type)};
    wf_id type = wf_def(ir, root->type)->args[1];
    for (uint32_t n = 1; chain != root && n < chain->count; n++) {
        uint32_t op = wf_def(ir, type)->op;
        if (op == SpvOpTypeStruct || op == WF_OP_TYPE_COOPERATIVE) {
            return (access){.inst = inst};
        }
        type = wf_part_type(ir, type, 0);
        add_index(ir, &at, chain->args[n], (uint32_t)wf_type_size(ir, type), MAX_DEPTH);
    }
    return at;
}

/* Whether two accesses are a constant distance apart. */
static bool are_related(const wf_ir *ir, const access *a, const access *b) {
    bool same = a->variable && a->variable == b->variable && a->term_count == b->term_count;
    for (uint32_t n = 0; same && n < a->term_count; n++) {
        same = a->terms[n].stride == b->terms[n].stride &&
               are_equal(ir, a->terms[n].index, b->terms[n].index, MAX_DEPTH);
    }
    return same;
}

static bool may_overlap(const wf_ir *ir, const access *a, const access *b) {
    if (are_related(ir, a, b)) {
        return b->offset - a->offset < a->size || a->offset - b->offset < b->size;
    }
    return !a->variable || !b->variable || a->variable == b->variable;
}

/* Returns the alignment of the address without its constant offset. A shared variable is aligned as
 * far as its size allows. */
static uint32_t alignment_of(const wf_ir *ir, const access *at) {
    uint32_t alignment =
        wf_align_with(WIDEST_STORE, wf_type_size(ir, wf_type_of(ir, at->variable)->args[1]));
    for (const wf_term *term = at->terms; term < at->terms + at->term_count; term++) {
        alignment =
            wf_align_with(alignment, (uint64_t)term->stride * wf_divisor_of(ir, term->index));
    }
    return alignment;
}

/* ---- Merging ---- */

static SpvStorageClass space_of(const wf_ir *ir, const wf_inst *inst) {
    return wf_type_of(ir, inst->args[0])->args[0];
}

static wf_id stored_type(const wf_ir *ir, const access *store) {
    return wf_def(ir, store->inst->args[1])->type;
}

static bool is_candidate(const wf_ir *ir, const access *at) {
    if (at->inst->op != SpvOpStore || !at->variable || (at->inst->flags & WF_VOLATILE) ||
        !wf_is_power_of_two(at->size) || alignment_of(ir, at) <= at->size) {
        return false;
    }
    return space_of(ir, at->inst) == SpvStorageClassWorkgroup ||
           wf_is_half(ir, stored_type(ir, at));
}

/* Makes the later of two stores do the work of both. */
static void merge(wf_ir *ir, const access *earlier, access *later) {
    bool ascends = (later->offset & later->size) != 0;
    const wf_inst *low = (ascends ? earlier : later)->inst;
    const wf_inst *high = (ascends ? later : earlier)->inst;
    wf_id part = stored_type(ir, later);
    wf_id type = wf_is_half(ir, part)
                     ? wf_vector_type(ir, part, 2)
                     : wf_intern(ir, SpvOpTypeArray, 0, WF_WORDS(part, wf_uint(ir, 2)));
    wf_set_cursor(ir, later->inst);
    wf_id both = wf_build(ir, SpvOpCompositeConstruct, type, low->args[1], high->args[1]);
    later->inst->args[0] = low->args[0];
    later->inst->args[1] = both;
    later->inst->flags |= WF_MERGED;
    later->offset &= ~later->size;
    later->size *= 2;
    wf_unlink(&ir->body, earlier->inst);
}

static void drop(pending *p, uint32_t n) {
    memmove(&p->stores[n], &p->stores[n + 1], (--p->count - n) * sizeof *p->stores);
}

static bool merge_with_pending(wf_ir *ir, pending *p, access *store) {
    for (uint32_t n = 0; n < p->count; n++) {
        const access *other = &p->stores[n];
        if (are_related(ir, other, store) && (other->offset ^ store->offset) == store->size &&
            store->offset % store->size == 0 && stored_type(ir, other) == stored_type(ir, store)) {
            merge(ir, other, store);
            drop(p, n);
            return p->merged = true;
        }
    }
    return false;
}

static void note_access(wf_ir *ir, pending *p, wf_inst *inst) {
    SpvStorageClass space = space_of(ir, inst);
    if (space != SpvStorageClassWorkgroup && space != SpvStorageClassFunction &&
        !(inst->flags & (WF_VOLATILE | WF_COHERENT))) {
        return;
    }
    /* A load from shared memory, or a volatile or coherent access, may synchronise with other
     * invocations. No earlier store to shared memory may move past it. */
    bool orders = space != SpvStorageClassFunction &&
                  (inst->op == SpvOpLoad || (inst->flags & (WF_VOLATILE | WF_COHERENT)));
    access at = access_of(ir, inst);
    for (uint32_t n = p->count; n-- > 0;) {
        if (orders ? space_of(ir, p->stores[n].inst) == SpvStorageClassWorkgroup
                   : may_overlap(ir, &p->stores[n], &at)) {
            drop(p, n);
        }
    }
    while (is_candidate(ir, &at)) {
        if (!merge_with_pending(ir, p, &at)) {
            if (p->count == MAX_PENDING) {
                drop(p, 0);
            }
            p->stores[p->count++] = at;
            return;
        }
    }
}

/* Whether a block runs exactly when `before` has, as the parts of an inlined function do. */
static bool always_follows(const wf_basic_block *block, const wf_basic_block *before) {
    bool follows = before && before->end->op == SpvOpBranch;
    for (uint32_t n = 0; n < block->predecessor_count; n++) {
        follows &= block->predecessors[n] == before || !block->predecessors[n]->reached;
    }
    return follows;
}

bool wf_merge_stores(wf_ir *ir) {
    wf_cfg flow = wf_build_cfg(ir);
    pending *p = wf_ir_alloc(ir, 1, sizeof *p);
    const wf_basic_block *before = NULL;
    for (const wf_basic_block *block = flow.blocks; block < flow.blocks + flow.count; block++) {
        if (!block->reached) {
            continue;
        }
        p->count = always_follows(block, before) ? p->count : 0;
        before = block;
        for (wf_inst *inst = block->label->next; inst != block->end; inst = inst->next) {
            if (inst->op == SpvOpLoad || inst->op == SpvOpStore) {
                note_access(ir, p, inst);
            } else if (wf_is_matrix_access(inst) || inst->op == WF_OP_INTRINSIC ||
                       (wf_has_effect(inst) && inst->op != SpvOpLoopMerge)) {
                p->count = 0;
            }
        }
    }
    return p->merged;
}
