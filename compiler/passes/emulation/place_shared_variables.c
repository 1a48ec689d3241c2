/* Moves shared variables into the memory that places reach, where they can be accessed as words.
 *
 * A variable needs that if it has atomics that the device lacks. One with small types that
 * the device lacks is faster with a word for each element, and is moved only if that does not fit.
 * Under naga, booleans in arrays and structs move too: it lays them out one byte apart.
 * Vulkan allows no plain variable beside memory with a layout, so there all of them move. */
#include "compiler/passes/emulation/words.h"

typedef struct placing {
    wf_ir *ir;
    bool *moves;       /* by variable */
    uint32_t *offsets; /* likewise */
} placing;

static wf_id pointee_of(const wf_ir *ir, wf_id pointer) {
    return wf_type_of(ir, pointer)->args[1];
}

/* The bytes that wf_widen_small_types() adds to a type. */
static uint64_t growth_of(const wf_ir *ir, wf_id type) {
    uint32_t count = wf_part_count(ir, type);
    if (wf_def(ir, type)->op == SpvOpTypeStruct) {
        uint64_t sum = 0;
        for (uint32_t n = 0; n < count; n++) {
            sum += growth_of(ir, wf_part_type(ir, type, n));
        }
        return sum;
    }
    if (count) {
        return count * growth_of(ir, wf_part_type(ir, type, 0));
    }
    return wf_lacks_type(ir, type) ? 4 - wf_min(wf_type_size(ir, type), 4) : 0;
}

static bool has_boolean_parts(const wf_ir *ir, wf_id type) {
    uint32_t count = wf_part_count(ir, type);
    count = wf_def(ir, type)->op == SpvOpTypeStruct ? count : count > 0;
    bool found = false;
    for (uint32_t n = 0; n < count && !found; n++) {
        wf_id part = wf_part_type(ir, type, n);
        found = wf_def(ir, part)->op == SpvOpTypeBool || has_boolean_parts(ir, part);
    }
    return found;
}

static bool choose_variables(const placing *p) {
    wf_ir *ir = p->ir;
    bool any = false;
    uint64_t widened = ir->shared_size;
    WF_EACH(inst, ir->globals) {
        if (inst->op == SpvOpVariable) {
            widened += growth_of(ir, pointee_of(ir, inst->id));
            any |= ir->placed_shared_size && !wf_shares_words(ir);
        }
    }
    bool fits = !ir->target->max_shared_size || widened <= ir->target->max_shared_size;
    bool naga = ir->target->cross_compiler == WF_CROSS_COMPILER_NAGA;
    WF_EACH(inst, ir->globals) {
        wf_id type = inst->op == SpvOpVariable ? pointee_of(ir, inst->id) : 0;
        if (type && ((!fits && growth_of(ir, type)) || (naga && has_boolean_parts(ir, type)))) {
            any = p->moves[inst->id] = true;
        }
    }
    WF_EACH(inst, ir->body) {
        if (wf_lacks_atomic(ir, inst) && wf_def(ir, inst->args[0])->op != WF_OP_PLACE) {
            any = p->moves[wf_pointer_root(ir, inst->args[0])->id] = true;
        }
    }
    return any;
}

static void lay_out(const placing *p) {
    wf_ir *ir = p->ir;
    uint64_t end = ir->placed_shared_size;
    WF_EACH(inst, ir->globals) {
        if (inst->op == SpvOpVariable && (p->moves[inst->id] || !wf_shares_words(ir))) {
            const wf_inst *type = wf_def(ir, pointee_of(ir, inst->id));
            p->moves[inst->id] = true;
            p->offsets[inst->id] = (uint32_t)wf_round_up(end, type->alignment);
            end = (uint64_t)p->offsets[inst->id] + type->size;
            wf_unlink(&ir->globals, inst);
        }
    }
    ir->placed_shared_size = (uint32_t)wf_round_up(end, 4);
}

/* ---- Accesses ---- */

/* `offset + term.index * term.stride` bytes into shared memory. */
typedef struct address {
    uint32_t offset;
    wf_term term;
} address;

static uint32_t part_offset(const wf_ir *ir, wf_id type, uint32_t part) {
    if (wf_def(ir, type)->op != SpvOpTypeStruct) {
        return part * wf_def(ir, wf_part_type(ir, type, 0))->size;
    }
    uint64_t offset = 0;
    for (uint32_t n = 0; n <= part; n++) {
        const wf_inst *member = wf_def(ir, wf_part_type(ir, type, n));
        offset = wf_round_up(offset, member->alignment) + (n < part ? member->size : 0);
    }
    return (uint32_t)offset;
}

/* `unit` divides the strides of all the arrays on the way. */
static address address_of(const placing *p, wf_id pointer, uint32_t unit) {
    wf_ir *ir = p->ir;
    const wf_inst *chain = wf_def(ir, pointer);
    if (chain->op == SpvOpVariable) {
        return (address){p->offsets[pointer], {wf_uint(ir, 0), unit, 0}};
    }
    address at = address_of(p, chain->args[0], unit);
    wf_id type = pointee_of(ir, chain->args[0]);
    for (uint32_t n = 1; n < chain->count; n++) {
        uint32_t member = 0;
        if (wf_def(ir, type)->op == SpvOpTypeStruct) {
            member = (uint32_t)wf_constant_bits(ir, chain->args[n]);
            at.offset += part_offset(ir, type, member);
        } else {
            wf_id index = wf_resize(ir, chain->args[n], 32);
            index = wf_binary_by(ir, SpvOpIMul, index, part_offset(ir, type, 1) / unit);
            at.term.index = wf_binary(ir, SpvOpIAdd, at.term.index, index);
        }
        type = wf_part_type(ir, type, member);
    }
    return at;
}

static wf_id access_scalar(wf_ir *ir, const wf_inst *user, address at, wf_id type, wf_id stored) {
    bool logical = wf_def(ir, type)->op == SpvOpTypeBool;
    const wf_place place = {SpvStorageClassWorkgroup, logical ? wf_int_type(ir, 32) : type,
                            .offset = at.offset, .term_count = 1};
    wf_inst *access = wf_clone(ir, user);
    access->type = user->type ? place.pointee : 0;
    if (stored) {
        access->args[1] = logical ? wf_select(ir, stored, wf_uint(ir, 1), wf_uint(ir, 0)) : stored;
    }
    access->args[0] = wf_insert(ir, wf_create_place(ir, &place, &at.term));
    wf_id result = wf_insert(ir, access);
    return logical && !stored ? wf_compare(ir, SpvOpINotEqual, result, wf_uint(ir, 0)) : result;
}

static wf_id access_parts(wf_ir *ir, const wf_inst *user, address at, wf_id type, wf_id stored) {
    uint32_t count = wf_part_count(ir, type);
    if (!count && wf_def(ir, type)->op != SpvOpTypeStruct) {
        return access_scalar(ir, user, at, type, stored);
    }
    wf_inst *whole = wf_create(ir, SpvOpCompositeConstruct, type, count, NULL);
    for (uint32_t n = 0; n < count; n++) {
        const address part = {at.offset + part_offset(ir, type, n), at.term};
        whole->args[n] = access_parts(ir, user, part, wf_part_type(ir, type, n),
                                      stored ? wf_extract(ir, stored, n) : 0);
    }
    return stored ? 0 : wf_insert(ir, whole);
}

static bool is_moved(const placing *p, wf_id value) {
    wf_id type = wf_def(p->ir, value)->type;
    return type && wf_def(p->ir, type)->op == SpvOpTypePointer &&
           wf_def(p->ir, type)->args[0] == SpvStorageClassWorkgroup &&
           p->moves[wf_pointer_root(p->ir, value)->id];
}

static void move_user(const placing *p, wf_inst *inst) {
    wf_ir *ir = p->ir;
    if (inst->op == SpvOpAccessChain) {
        wf_unlink(&ir->body, inst);
        return;
    }
    if ((inst->op != SpvOpLoad && inst->op != SpvOpStore && !wf_is_atomic(inst)) ||
        !wf_root_variable(ir, inst->args[0])) {
        wf_ir_refuse(ir, "on this device, variable pointers and cooperative matrices cannot use "
                         "shared memory beside float atomics, or if small types fill it");
    }
    wf_set_cursor(ir, inst);
    wf_id type = pointee_of(ir, inst->args[0]);
    address at = address_of(p, inst->args[0], wf_def(ir, type)->alignment);
    wf_replace(ir, inst,
               access_parts(ir, inst, at, type, inst->op == SpvOpStore ? inst->args[1] : 0));
}

bool wf_place_shared_variables(wf_ir *ir) {
    const placing p = {ir, wf_ir_alloc(ir, ir->bound, sizeof *p.moves),
                       wf_ir_alloc(ir, ir->bound, sizeof *p.offsets)};
    if (!choose_variables(&p)) {
        return false;
    }
    lay_out(&p);
    WF_EACH(inst, ir->body) {
        wf_update_operands(ir, inst);
        for (uint32_t n = 0; n < inst->count; n++) {
            if (wf_arg_is_id(inst, n) && inst->args[n] && is_moved(&p, inst->args[n])) {
                move_user(&p, inst);
                break;
            }
        }
    }
    wf_update_all_operands(ir);
    return true;
}
