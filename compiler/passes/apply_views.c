/* Adds the code that depends on the views that are bound: bounds checks, array lengths, and the
 * shifts of views that do not start where the driver binds them.
 *
 * An access is made only if all its bytes lie in the view. No check multiplies an index before that
 * is known to be small, so no check can wrap. The plain variant assumes that views end between
 * elements. Then `index < size / stride` serves every access to an element, and the division is
 * done once, at the start. */
#include "compiler/passes/passes.h"

#define CACHE_SIZE 32 /* values of each slot */
#define WIDEST_ALIGNMENT 16

/* A value that depends on a slot's size or shift alone, computed once in the first block. */
typedef struct hoisted {
    uint32_t table, stride;
    uint64_t end;
    wf_id value;
} hoisted;

typedef struct pass {
    wf_ir *ir;
    uint32_t width; /* of sizes and shifts */
    bool ragged;
    wf_inst *start; /* the first block's first instruction after what is hoisted */
    hoisted (*recent)[CACHE_SIZE];
} pass;

static uint32_t access_size(const wf_ir *ir, const wf_place *place) {
    return (uint32_t)wf_type_size(ir, place->pointee);
}

/* Whether the access always lies within the element that its first index picks. */
static bool within_element(const wf_ir *ir, const wf_inst *inst) {
    wf_place place = wf_place_of(ir, inst);
    uint64_t end = (uint64_t)place.offset + access_size(ir, &place);
    for (uint32_t n = 1; n < place.term_count; n++) {
        wf_term term = wf_place_term(inst, n);
        end += wf_min((uint64_t)(term.length - 1) * term.stride, UINT32_MAX);
    }
    return place.term_count && end <= wf_place_term(inst, 0).stride;
}

static bool is_fixed_uniform(const wf_ir *ir, const wf_place *place) {
    return ir->slots[place->slot].uniform && !place->term_count;
}

static uint32_t common_multiple(uint32_t a, uint32_t b) {
    uint32_t divisor = a;
    for (uint32_t rest = b; rest;) {
        uint32_t next = divisor % rest;
        divisor = rest;
        rest = next;
    }
    return (uint32_t)wf_min((uint64_t)a / divisor * b, UINT32_MAX);
}

void wf_shape_place(const wf_ir *ir, const wf_inst *inst, wf_view_shape *shape) {
    wf_place place = wf_place_of(ir, inst);
    uint32_t size = access_size(ir, &place);
    bool wide = wf_part_count(ir, place.pointee);
    if (wf_is_matrix_access(inst->next)) {
        shape->wide_alignment = WIDEST_ALIGNMENT;
        return;
    }
    uint32_t element = within_element(ir, inst) ? wf_place_term(inst, 0).stride : size;
    if (wide || element > size) {
        uint32_t alignment = (uint32_t)wf_min(element & (0 - element), WIDEST_ALIGNMENT);
        shape->wide_alignment = (uint32_t)wf_max(shape->wide_alignment, alignment);
    }
    if (ir->unchecked) {
        return;
    }
    if (is_fixed_uniform(ir, &place)) {
        shape->least_size = (uint32_t)wf_max(shape->least_size, place.offset + size);
    } else if (wide || element > size) {
        shape->granule = common_multiple(shape->granule, element);
    }
}

/* ---- Sizes and shifts ---- */

/* How many of the offsets `end`, `end + stride` and so on are at most `size`. */
static wf_id count_within(wf_ir *ir, wf_id size, uint32_t stride, uint64_t end) {
    if (end == stride) {
        return wf_binary_by(ir, SpvOpUDiv, size, stride);
    }
    wf_id type = wf_def(ir, size)->type;
    if (end > wf_width_mask(wf_scalar_width(ir, type))) {
        return wf_zero(ir, type);
    }
    wf_id first = wf_constant(ir, type, end);
    wf_id more = wf_binary_by(ir, SpvOpUDiv, wf_binary(ir, SpvOpISub, size, first), stride);
    return wf_select(ir, wf_compare(ir, SpvOpULessThanEqual, first, size),
                     wf_binary_by(ir, SpvOpIAdd, more, 1), wf_zero(ir, type));
}

static wf_id slot_count_within(pass *p, uint32_t table, uint32_t slot, uint32_t stride,
                               uint64_t end) {
    hoisted *entry = &p->recent[slot][(table + stride * 7 + end * 13 + (end >> 3)) % CACHE_SIZE];
    if (!entry->value || entry->table != table || entry->stride != stride || entry->end != end) {
        wf_inst *position = wf_set_cursor(p->ir, p->start);
        wf_id bytes = wf_load_argument(p->ir, table + slot * (p->width / 8), p->width);
        *entry = (hoisted){table, stride, end, count_within(p->ir, bytes, stride, end)};
        wf_set_cursor(p->ir, position);
    }
    return entry->value;
}

/* count_within() for the place's entry in the table of sizes or of shifts. */
static wf_id look_up(pass *p, uint32_t table, const wf_place *place, uint32_t stride,
                     uint64_t end) {
    wf_ir *ir = p->ir;
    wf_id result = slot_count_within(p, table, place->slot, stride, end);
    for (uint32_t n = 1; place->base && n < ir->slots[place->slot].count; n++) {
        wf_id chosen = wf_compare(ir, SpvOpIEqual, place->base, wf_uint(ir, n));
        result = wf_select(ir, chosen, slot_count_within(p, table, place->slot + n, stride, end),
                           result);
    }
    return result;
}

/* ---- Checks ---- */

static wf_id compare_widened(wf_ir *ir, uint32_t op, wf_id a, wf_id b) {
    uint32_t width = (uint32_t)wf_max(wf_width_of(ir, a), wf_width_of(ir, b));
    a = wf_resize(ir, a, width);
    return wf_compare(ir, op, a, wf_resize(ir, b, width));
}

static wf_id is_below(wf_ir *ir, wf_id index, uint32_t length) {
    return wf_compare(ir, SpvOpULessThan, index, wf_constant(ir, wf_def(ir, index)->type, length));
}

/* Checks that the inner indices stay within the bytes of the view that the outer ones leave. */
static wf_id check_inner_terms(pass *p, const wf_inst *inst, const wf_place *place, uint64_t end) {
    wf_ir *ir = p->ir;
    wf_id room =
        wf_binary_by(ir, SpvOpISub, look_up(p, p->ir->calling->sizes_at, place, 1, 1), end);
    wf_id fits = 0;
    for (uint32_t n = 1; n < place->term_count; n++) {
        wf_term outer = wf_place_term(inst, n - 1);
        wf_term term = wf_place_term(inst, n);
        wf_id taken =
            wf_binary_by(ir, SpvOpIMul, wf_resize(ir, outer.index, p->width), outer.stride);
        room = wf_binary(ir, SpvOpISub, room, taken);
        wf_id last = wf_binary_by(ir, SpvOpUDiv, room, term.stride);
        fits = wf_both(ir, fits, compare_widened(ir, SpvOpULessThanEqual, term.index, last));
    }
    return fits;
}

static wf_id check_view(pass *p, const wf_inst *inst, const wf_place *place, bool ragged) {
    wf_ir *ir = p->ir;
    uint32_t sizes = p->ir->calling->sizes_at;
    uint64_t end = (uint64_t)place->offset + access_size(ir, place);
    if (!ragged && is_fixed_uniform(ir, place)) {
        return 0;
    }
    if (!place->term_count) {
        return compare_widened(ir, SpvOpULessThanEqual, wf_uint(ir, (uint32_t)end),
                               look_up(p, sizes, place, 1, 1));
    }
    wf_term first = wf_place_term(inst, 0);
    bool whole = !ragged && within_element(ir, inst);
    wf_id count = look_up(p, sizes, place, first.stride, whole ? first.stride : end);
    wf_id fits = compare_widened(ir, SpvOpULessThan, first.index, count);
    if (first.length && (first.stride == 1 || p->width == 64)) {
        /* A negative index is a large unsigned one, and this view may be large enough to hold
         * that. */
        fits = wf_both(ir, fits, is_below(ir, first.index, 1U << 31));
    }
    return whole ? fits : wf_both(ir, fits, check_inner_terms(p, inst, place, end));
}

static void copy_terms(const wf_inst *inst, const wf_place *place, wf_term *terms) {
    for (uint32_t n = 0; n < place->term_count; n++) {
        terms[n] = wf_place_term(inst, n);
    }
}

/* A cooperative matrix is in range if its last element is. */
static wf_id check_matrix(pass *p, const wf_inst *inst, wf_place last) {
    wf_ir *ir = p->ir;
    const wf_inst *user = inst->next;
    const wf_inst *type = user->type ? wf_def(ir, user->type) : wf_type_of(ir, user->args[1]);
    bool by_columns = wf_constant_bits(ir, user->args[user->count - 2]);
    uint32_t lines = (uint32_t)wf_constant_bits(ir, type->args[2 + by_columns]);
    uint32_t length = (uint32_t)wf_constant_bits(ir, type->args[3 - by_columns]);
    wf_term terms[WF_MAX_TERMS];
    copy_terms(inst, &last, terms);
    uint32_t step = (lines - 1) * access_size(ir, &last);
    terms[last.term_count] = (wf_term){user->args[user->count - 1], step, 0};
    last.term_count += step != 0;
    last.pointee = type->args[0];
    last.offset += (length - 1) * access_size(ir, &last);
    return check_view(p, wf_create_place(ir, &last, terms), &last, true);
}

/* Reports the access unless `holds`. One that its own guard rules out is never made, and so is not
 * reported. */
static void report_place(wf_ir *ir, const wf_inst *inst, wf_id holds, wf_id index) {
    wf_place place = wf_place_of(ir, inst);
    wf_fault_site site = {.access = (uint8_t)wf_place_access(inst),
                          .kind = WF_FAULT_PUSH,
                          .is_signed = place.term_count && wf_place_term(inst, 0).length};
    wf_id slot = wf_uint(ir, place.slot);
    if (place.space == SpvStorageClassStorageBuffer) {
        /* Behind a variable pointer, the first term is an offset. */
        bool indexed = place.term_count && wf_place_term(inst, 0).stride >= access_size(ir, &place);
        site.kind = indexed ? WF_FAULT_INDEX : WF_FAULT_OFFSET;
        slot = place.base ? wf_binary(ir, SpvOpIAdd, slot, place.base) : slot;
    } else if (place.space == SpvStorageClassWorkgroup) {
        site.kind = WF_FAULT_SHARED;
    }
    if (place.guard) {
        holds = wf_select(ir, place.guard, holds, wf_constant(ir, wf_bool_type(ir), true));
    }
    wf_report_unless(ir, &(wf_bounds_check){holds, site, slot, index});
}

static void check_place(pass *p, wf_inst *inst, uint32_t proven) {
    wf_ir *ir = p->ir;
    wf_place place = wf_place_of(ir, inst);
    bool buffer = place.space == SpvStorageClassStorageBuffer;
    if (place.space == SpvStorageClassPhysicalStorageBuffer || inst->flags & WF_IN_RANGE) {
        return;
    }
    wf_id guard = 0;
    wf_id index = place.term_count ? wf_place_term(inst, 0).index : wf_uint(ir, place.offset);
    /* A browser binds a uniform buffer only if it holds all that is declared. */
    if (buffer && !(ir->for_browser && ir->slots[place.slot].uniform)) {
        guard = wf_is_matrix_access(inst->next) ? check_matrix(p, inst, place)
                                                : check_view(p, inst, &place, p->ragged);
    }
    /* A storage buffer's outermost array ends where its view does, whatever its declaration. */
    for (uint32_t n = buffer && !ir->slots[place.slot].uniform; n < place.term_count; n++) {
        wf_term term = wf_place_term(inst, n);
        if (term.length && !(proven >> n & 1)) {
            wf_id below = is_below(ir, term.index, term.length);
            guard = wf_both(ir, guard, below);
            index = wf_select(ir, below, index, wf_resize(ir, term.index, wf_width_of(ir, index)));
        }
    }
    if (ir->fault && guard) {
        report_place(ir, inst, guard, index);
    }
    inst->args[WF_PLACE_GUARD] = wf_both(ir, place.guard, guard);
}

static void clamp_indices(wf_ir *ir, wf_inst *inst, uint32_t proven) {
    wf_index indices[WF_MAX_TERMS];
    uint32_t count = wf_indices_of(ir, inst, indices);
    for (uint32_t n = 0; n < count; n++) {
        wf_id *index = &inst->args[indices[n].arg];
        if (indices[n].length && !(proven >> n & 1)) {
            wf_id last = wf_constant(ir, wf_def(ir, *index)->type, indices[n].length - 1);
            bool shared = inst->op == SpvOpAccessChain &&
                          wf_def(ir, inst->type)->args[0] == SpvStorageClassWorkgroup;
            wf_fault_site site = {.kind = shared ? WF_FAULT_SHARED : WF_FAULT_LOCAL,
                                  .is_signed = true};
            wf_report_unless(
                ir, &(wf_bounds_check){is_below(ir, *index, indices[n].length), site, 0, *index});
            *index = wf_unsigned_min(ir, *index, last);
        }
    }
}

/* ---- The pass ---- */

static void find_length(pass *p, wf_inst *inst) {
    wf_ir *ir = p->ir;
    wf_inst *user = inst->next;
    wf_place place = wf_place_of(ir, inst);
    uint32_t stride = user->args[1];
    if (place.term_count) {
        wf_ir_refuse(ir, "OpArrayLength through a variable pointer is not supported");
    }
    wf_id length =
        look_up(p, p->ir->calling->sizes_at, &place, stride, (uint64_t)place.offset + stride);
    uint32_t width = wf_scalar_width(ir, user->type);
    if (width < p->width) {
        length = wf_unsigned_min(ir, length, wf_constant(ir, wf_int_type(ir, 64), UINT32_MAX));
    }
    length = wf_resize(ir, length, width);
    wf_replace(ir, user,
               place.guard ? wf_select(ir, place.guard, length, wf_zero(ir, user->type)) : length);
    wf_unlink(&ir->body, inst);
}

static void shift_place(pass *p, wf_inst *inst) {
    wf_ir *ir = p->ir;
    wf_place place = wf_place_of(ir, inst);
    wf_term terms[WF_MAX_TERMS];
    copy_terms(inst, &place, terms);
    uint32_t size = access_size(ir, &place);
    wf_id shift = look_up(p, p->ir->calling->shifts_at, &place, size, size);
    terms[place.term_count++] = (wf_term){shift, size, 0};
    const wf_inst *shifted = wf_create_place(ir, &place, terms);
    inst->args = shifted->args;
    inst->count = shifted->count;
}

bool wf_apply_views(wf_ir *ir) {
    unsigned variant = ir->variant;
    pass p = {.ir = ir,
              .width = variant & WF_VARIANT_LARGE ? 64 : 32,
              .ragged = variant & WF_VARIANT_RAGGED || ir->for_browser,
              .start = ir->body.first->next,
              .recent = wf_ir_alloc(ir, ir->slot_count, sizeof *p.recent)};
    const uint32_t *proven = ir->unchecked ? NULL : wf_prove_indices(ir);
    /* A marker, so that hoisted code precedes the checks of the first instruction too. */
    wf_link(&ir->body, p.start, wf_create(ir, SpvOpUndef, wf_bool_type(ir), 0, NULL));
    p.start = p.start->previous;
    uint32_t bound = ir->bound;

    for (wf_inst *inst = p.start->next; inst; inst = inst->next) {
        bool buffer = wf_is_buffer_place(ir, inst);
        wf_update_operands(ir, inst);
        wf_set_cursor(ir, inst);
        if (buffer && inst->next->op == WF_OP_ARRAY_LENGTH) {
            find_length(&p, inst);
            continue;
        }
        if (proven && inst->op != WF_OP_PLACE) {
            clamp_indices(ir, inst, proven[inst->id]);
        } else if (proven) {
            check_place(&p, inst, proven[inst->id]);
        }
        if (buffer && variant & WF_VARIANT_SHIFTED) {
            shift_place(&p, inst);
        }
    }
    wf_unlink(&ir->body, p.start);
    wf_update_all_operands(ir);
    return ir->bound != bound;
}
