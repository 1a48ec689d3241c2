/* Keeps buffer accesses in order in ESSL, where a buffer is declared as one block for each type
 * that is accessed in it.
 *
 * NVIDIA's GLSL compiler treats a block like a private variable. Unless it sees a store to that
 * same block, it reuses or repeats loads: across barriers, across stores to other blocks, and at a
 * constant index even if the block is volatile. So wherever something else may change the memory,
 * this pass adds a store under a condition that is never true. */
#include "compiler/passes/helpers.h"

enum { MAX_BLOCKS = 64, GUARANTEED_BLOCKS = 8 };

/* One for each type that is accessed in each buffer. */
typedef struct blocks {
    wf_ir *ir;
    uint32_t count; /* past MAX_BLOCKS, the last stands for the rest; no driver takes so many */
    uint32_t slots[MAX_BLOCKS];
    wf_id types[MAX_BLOCKS];
    bool any_as_words;
} blocks;

/* A bit for each block. */
typedef struct accesses {
    uint64_t used, written;
} accesses;

static uint32_t block_of(blocks *known, const wf_inst *place) {
    wf_place given = wf_place_of(known->ir, place);
    uint32_t n = 0;
    while (n < known->count &&
           (known->slots[n] != given.slot ||
            (known->types[n] != given.pointee && !known->ir->slots[given.slot].as_words))) {
        n++;
    }
    if (n == known->count && n < MAX_BLOCKS) {
        known->slots[n] = given.slot;
        known->types[known->count++] = given.pointee;
    }
    return (uint32_t)wf_min(n, MAX_BLOCKS - 1);
}

static accesses accesses_between(blocks *known, const wf_inst *first, const wf_inst *end) {
    accesses all = {0};
    for (const wf_inst *inst = first; inst != end; inst = inst->next) {
        uint64_t bit = wf_is_buffer_place(known->ir, inst) ? 1ULL << block_of(known, inst) : 0;
        all.used |= bit;
        all.written |= bit && wf_place_access(inst) & WEFT_ACCESS_WRITE ? bit : 0;
    }
    return all;
}

static accesses joined(accesses a, accesses b) {
    return (accesses){a.used | b.used, a.written | b.written};
}

/* Calls `visit` on each instruction, with the accesses that may have come before it. `visit`
 * returns the blocks whose earlier accesses no longer matter. */
static void walk(blocks *known, uint64_t (*visit)(blocks *, wf_inst *, accesses)) {
    wf_ir *ir = known->ir;
    accesses *reaching = wf_ir_alloc(ir, ir->bound, sizeof *reaching); /* by label */
    accesses open = {0};
    known->count = 0;
    accesses_between(known, ir->body.first, NULL);
    WF_EACH(inst, ir->body) {
        uint64_t settled = visit(known, inst, open);
        open = (accesses){open.used & ~settled, open.written & ~settled};
        /* Through the back edge, all accesses in a loop may precede its start. */
        const wf_inst *end = inst->op == SpvOpLoopMerge ? wf_def(ir, inst->args[0]) : inst->next;
        open = inst->op == SpvOpLabel ? reaching[inst->id]
                                      : joined(open, accesses_between(known, inst, end));
        for (uint32_t n = 0; wf_is_terminator(inst) && n < wf_successor_count(inst); n++) {
            reaching[wf_successor(inst, n)] = joined(reaching[wf_successor(inst, n)], open);
        }
    }
}

/* The blocks whose earlier accesses must stay before the coming ones, if they are the same memory.
 */
static uint64_t conflicts_of(accesses coming, accesses open) {
    uint64_t earlier = coming.written ? open.used : coming.used ? open.written : 0;
    return __builtin_popcountll(coming.used) == 1 ? earlier & ~coming.used : earlier;
}

/* ---- Types of one buffer ---- */

/* Finds buffers in which accesses of different types must stay in order. Those are declared as one
 * block of words. */
static uint64_t find_ordered_types(blocks *known, wf_inst *inst, accesses open) {
    uint64_t conflicts = conflicts_of(accesses_between(known, inst, inst->next), open);
    for (uint32_t n = 0; n < known->count; n++) {
        if (conflicts >> n & 1 && known->slots[n] == inst->args[WF_PLACE_SLOT]) {
            known->ir->slots[known->slots[n]].as_words = known->any_as_words = true;
        }
    }
    return 0;
}

/* ---- Accesses that never run ---- */

static bool may_change(const wf_ir *ir, uint32_t slot) {
    uint32_t access = ir->slots[slot].access;
    return ir->may_alias || (access & WEFT_ACCESS_WRITE && access != WEFT_ACCESS_WRITE);
}

/* Copies one element of the block to another, under a condition that is never true. */
static void insert_dummy_copy(const blocks *known, uint32_t block, wf_inst *before) {
    wf_ir *ir = known->ir;
    wf_set_cursor(ir, before);
    wf_id zero = wf_opaque_zero(ir, 0);
    const wf_term term = {zero, (uint32_t)wf_type_size(ir, known->types[block]), 0};
    wf_place place = {.space = SpvStorageClassStorageBuffer,
                      .pointee = known->types[block],
                      .slot = known->slots[block],
                      .guard = wf_compare(ir, SpvOpINotEqual, zero, wf_uint(ir, 0)),
                      .term_count = 1};
    wf_id value = wf_load(ir, wf_insert_unfolded(ir, before, wf_create_place(ir, &place, &term)));
    place.offset = term.stride;
    wf_store(ir, wf_insert_unfolded(ir, before, wf_create_place(ir, &place, &term)), value);
}

static uint64_t keep_order(blocks *known, wf_inst *inst, accesses open) {
    uint64_t touched = 0;
    if (inst->op == SpvOpControlBarrier || inst->op == SpvOpMemoryBarrier) {
        touched = open.used;
    } else if (known->ir->may_alias) {
        /* One copy before a selection serves both arms. One within an arm would leave the other arm
         * unordered. */
        const wf_inst *end =
            inst->op == SpvOpSelectionMerge ? wf_def(known->ir, inst->args[0]) : inst->next;
        accesses coming = accesses_between(known, inst, end);
        touched = conflicts_of(coming, open);
        touched |= touched ? coming.used : 0;
    }
    for (uint32_t n = 0; n < known->count; n++) {
        if (touched >> n & 1 && may_change(known->ir, known->slots[n])) {
            insert_dummy_copy(known, n, inst);
        }
    }
    return touched;
}

static void hide_constant_address(wf_ir *ir, wf_inst *inst) {
    wf_place place = wf_place_of(ir, inst);
    for (uint32_t n = 0; n < place.term_count; n++) {
        wf_term term = wf_place_term(inst, n);
        if (!wf_is_constant(ir, term.index)) {
            return;
        }
        place.offset += (uint32_t)wf_constant_bits(ir, term.index) * term.stride;
    }
    wf_set_cursor(ir, inst);
    const wf_term term = {wf_opaque_zero(ir, 0), (uint32_t)wf_type_size(ir, place.pointee), 0};
    place.term_count = 1;
    wf_replace(ir, inst, wf_insert_unfolded(ir, inst, wf_create_place(ir, &place, &term)));
}

bool wf_order_essl_blocks(wf_ir *ir) {
    uint32_t bound = ir->bound;
    blocks known = {.ir = ir};
    walk(&known, find_ordered_types);
    for (uint32_t slot = 0; known.count > GUARANTEED_BLOCKS && slot < ir->slot_count; slot++) {
        ir->slots[slot].as_words = known.any_as_words = true;
    }
    if (!(ir->target->quirks & WF_QUIRK_MOVES_BUFFER_LOADS)) {
        return known.any_as_words;
    }
    walk(&known, keep_order);
    WF_EACH(inst, ir->body) {
        if (wf_is_buffer_place(ir, inst) && (may_change(ir, inst->args[WF_PLACE_SLOT]) ||
                                             inst->next->flags & (WF_COHERENT | WF_VOLATILE))) {
            hide_constant_address(ir, inst);
        }
    }
    wf_update_all_operands(ir);
    return ir->bound != bound || known.any_as_words;
}
