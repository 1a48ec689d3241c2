/* Turns places into access chains, and their guards into branches.
 *
 * SPIR-V has no byte addresses, so memory is declared once for each type that is accessed in it, as
 * a plain array of that type. Push constants and uniform buffers have stricter rules, and are
 * declared as words that values are put together from. No layout then needs a device feature.
 * Memory that is declared as words has only 32-bit scalars and their vectors: see access_words.c.
 */
#include "compiler/passes/emulation/words.h"

#define ARGUMENTS_BINDING UINT32_MAX

typedef struct view {
    struct view *next;
    SpvStorageClass space;
    uint32_t binding;
    wf_id element;
    wf_id id;     /* a variable, or for addresses a pointer type */
    bool indexed; /* an array of buffers */
} view;

/* What all accesses to a binding have in common. */
typedef struct binding_use {
    uint32_t flags;
    uint64_t end; /* of what a uniform buffer declares */
    wf_id type;
    bool mixed; /* accessed as more than one type */
} binding_use;

typedef struct lowering {
    wf_ir *ir;
    view *views;
    binding_use uses[WF_MAX_SLOTS];
} lowering;

static void collect_binding_uses(lowering *r) {
    wf_ir *ir = r->ir;
    WF_EACH(inst, ir->body) {
        if (!wf_is_buffer_place(ir, inst)) {
            continue;
        }
        wf_place place = wf_place_of(ir, inst);
        binding_use *use = &r->uses[ir->slots[place.slot].binding];
        uint64_t end = place.offset + wf_type_size(ir, place.pointee);
        for (uint32_t n = 0; n < place.term_count; n++) {
            wf_term term = wf_place_term(inst, n);
            end += wf_min((uint64_t)(term.length - 1) * term.stride, INT32_MAX);
        }
        use->end = wf_min(wf_max(use->end, end), INT32_MAX);
        use->flags |= inst->next->flags;
        use->mixed |= use->type && use->type != place.pointee;
        use->type = place.pointee;
    }
}

/* ---- Declarations ---- */

static uint32_t binding_of(const wf_ir *ir, uint32_t slot) {
    return ir->target->cross_compiler ? slot : ir->slots[slot].binding;
}

static bool may_change(const wf_ir *ir, const wf_slot *slot) {
    return ir->may_alias || slot->access & WEFT_ACCESS_WRITE;
}

/* naga drops `coherent` and `volatile`, but makes every access to a buffer atomic once one is. */
static bool needs_atomics(const lowering *r, const wf_slot *slot) {
    return r->ir->target->cross_compiler == WF_CROSS_COMPILER_NAGA && may_change(r->ir, slot) &&
           r->uses[slot->binding].flags & (WF_COHERENT | WF_VOLATILE);
}

/* WebGPU allows one declaration of a buffer, and GLSL counts each against a small limit. */
static bool is_words(const lowering *r, const wf_slot *slot) {
    bool single = r->ir->target->cross_compiler == WF_CROSS_COMPILER_NAGA || slot->as_words;
    return (single && r->uses[slot->binding].mixed) || needs_atomics(r, slot);
}

static bool is_array(const wf_ir *ir, const wf_slot *slot) {
    return slot->count > 1 && !ir->target->cross_compiler;
}

/* A type that is not shared with any other use, as it will be decorated. */
static wf_id own_type(wf_ir *ir, uint32_t op, uint32_t count, const uint32_t *args) {
    wf_inst *type = wf_create(ir, op, 0, count, args);
    wf_link(&ir->globals, NULL, type);
    return type->id;
}

static wf_id block_of(wf_ir *ir, wf_id member) {
    wf_id block = own_type(ir, SpvOpTypeStruct, WF_WORDS(member));
    WF_DECORATE(ir, block, SpvDecorationBlock);
    WF_DECORATE_MEMBER(ir, block, SpvDecorationOffset, 0);
    return block;
}

/* A length of 0 leaves the array unsized. */
static wf_id array_block(wf_ir *ir, wf_id element, uint64_t length) {
    wf_id array =
        length ? own_type(ir, SpvOpTypeArray, WF_WORDS(element, wf_uint(ir, (uint32_t)length)))
               : own_type(ir, SpvOpTypeRuntimeArray, WF_WORDS(element));
    WF_DECORATE(ir, array, SpvDecorationArrayStride, (uint32_t)wf_type_size(ir, element));
    return block_of(ir, array);
}

static wf_id bind(wf_ir *ir, SpvStorageClass space, wf_id type, uint32_t binding) {
    wf_id variable = wf_global_variable(ir, space, type);
    WF_DECORATE(ir, variable, SpvDecorationDescriptorSet, 0);
    WF_DECORATE(ir, variable, SpvDecorationBinding, binding);
    return variable;
}

static void decorate_coherence(wf_ir *ir, wf_id block, uint32_t flags) {
    if (!ir->vulkan_memory_model && flags & WF_COHERENT) {
        WF_DECORATE_MEMBER(ir, block, SpvDecorationCoherent);
    }
    if (!ir->vulkan_memory_model && flags & WF_VOLATILE) {
        WF_DECORATE_MEMBER(ir, block, SpvDecorationVolatile);
    }
}

static wf_id declare_buffer(const lowering *r, const view *wanted, const wf_slot *slot) {
    wf_ir *ir = r->ir;
    const binding_use *use = &r->uses[slot->binding];
    bool uniform = wanted->space == SpvStorageClassUniform;
    wf_id block = array_block(ir, wanted->element, uniform ? wf_divide_up(use->end, 16) : 0);
    wf_id type = !is_array(ir, slot) ? block
                                     : own_type(r->ir, SpvOpTypeArray,
                                                WF_WORDS(block, wf_uint(r->ir, slot->count)));
    wf_id variable = bind(ir, wanted->space, type, wanted->binding);
    if (uniform) {
        return variable;
    }
    if (ir->target->cross_compiler ==
        WF_CROSS_COMPILER_NAGA) { /* the backend's binding must agree with this */
        if (!may_change(r->ir, slot)) {
            WF_DECORATE(ir, variable, SpvDecorationNonWritable);
        }
        return variable;
    }
    bool written = slot->access & WEFT_ACCESS_WRITE;
    /* Only `coherent` passes through SPIRV-Cross. */
    bool changes = ir->target->cross_compiler && use->flags & WF_VOLATILE;
    decorate_coherence(ir, block, use->flags | (changes ? WF_COHERENT : 0));
    /* Given Restrict or NonWritable, llvmpipe 22.3 reuses a load from a loop that some lanes had
     * left. */
    bool withholds_hints = ir->target->quirks & WF_QUIRK_REUSES_READONLY_LOADS;
    if (r->ir->may_alias || (written && use->mixed) || withholds_hints) {
        WF_DECORATE(ir, variable, SpvDecorationAliased);
        return variable;
    }
    if (!use->mixed) {
        WF_DECORATE(ir, variable, SpvDecorationRestrict);
    }
    if (!written) {
        WF_DECORATE_MEMBER(ir, block, SpvDecorationNonWritable);
    }
    return variable;
}

static wf_id declare(const lowering *r, const view *wanted, const wf_place *place) {
    wf_ir *ir = r->ir;
    uint64_t size = wf_type_size(ir, wanted->element);
    if (place->space == SpvStorageClassStorageBuffer) {
        return declare_buffer(r, wanted, &ir->slots[place->slot]);
    }
    if (place->space == SpvStorageClassPhysicalStorageBuffer) {
        wf_id block = block_of(ir, wanted->element);
        decorate_coherence(ir, block, WF_COHERENT);
        return wf_pointer_type(ir, place->space, block);
    }
    if (place->space == SpvStorageClassWorkgroup) {
        uint32_t length = (uint32_t)wf_max(ir->placed_shared_size / size, 1);
        if (wf_shares_words(ir)) { /* its one declaration, which has no layout */
            wf_id array =
                own_type(ir, SpvOpTypeArray, WF_WORDS(wanted->element, wf_uint(ir, length)));
            return wf_global_variable(ir, place->space,
                                      own_type(ir, SpvOpTypeStruct, WF_WORDS(array)));
        }
        wf_id block = array_block(ir, wanted->element, length);
        wf_id variable = wf_global_variable(ir, place->space, block);
        WF_DECORATE(ir, variable, SpvDecorationAliased);
        return variable;
    }
    uint32_t end = ir->for_browser ? ir->reflection->argument_size : ir->calling->block_size;
    wf_id block = array_block(ir, wanted->element, wf_divide_up(end, size));
    uint32_t binding = ir->slot_count ? binding_of(ir, ir->slot_count - 1) + 1 : 0;
    return ir->calling->spilled ? bind(ir, wanted->space, block, binding)
                                : wf_global_variable(ir, wanted->space, block);
}

static const view *view_of(lowering *r, const wf_place *place) {
    wf_ir *ir = r->ir;
    view wanted = {r->views, place->space, ARGUMENTS_BINDING, place->pointee, 0, false};
    bool uniform = place->space == SpvStorageClassPushConstant && ir->calling->spilled;
    if (place->space == SpvStorageClassStorageBuffer) {
        wanted.binding = binding_of(ir, place->slot);
        wanted.indexed = is_array(ir, &ir->slots[place->slot]);
        uniform = ir->slots[place->slot].uniform && !(ir->variant & WF_VARIANT_SHIFTED) &&
                  (!ir->target->cross_compiler || ir->for_browser);
    }
    bool words = place->space == SpvStorageClassStorageBuffer
                     ? is_words(r, &ir->slots[place->slot])
                     : place->space == SpvStorageClassWorkgroup && wf_shares_words(ir);
    if (uniform || words || place->space == SpvStorageClassPushConstant) {
        wanted.space = uniform ? SpvStorageClassUniform : place->space;
        wanted.element = wf_vector_type(ir, wf_int_type(ir, 32), uniform ? 4 : 1);
    }
    for (const view *each = r->views; each; each = each->next) {
        if (each->space == wanted.space && each->binding == wanted.binding &&
            each->element == wanted.element) {
            return each;
        }
    }
    wanted.id = declare(r, &wanted, place);
    r->views = wf_ir_alloc(ir, 1, sizeof wanted);
    *r->views = wanted;
    return r->views;
}

/* ---- Addresses ---- */

/* The place's offset plus `extra` bytes, in units of a power of two, rounded down. */
static wf_id offset_in(wf_ir *ir, const wf_inst *inst, uint32_t extra, uint32_t unit,
                       uint32_t width) {
    wf_place place = wf_place_of(ir, inst);
    uint32_t step = unit;
    for (uint32_t n = 0; n < place.term_count; n++) {
        step |= wf_place_term(inst, n).stride;
    }
    step &= 0 - step;
    wf_id sum = wf_zero(ir, wf_int_type(ir, width));
    for (uint32_t n = 0; n < place.term_count; n++) {
        wf_term term = wf_place_term(inst, n);
        wf_id index = wf_resize(ir, term.index, width);
        sum = wf_binary(ir, SpvOpIAdd, sum, wf_binary_by(ir, SpvOpIMul, index, term.stride / step));
    }
    sum = wf_binary_by(ir, SpvOpIAdd, sum, (place.offset + extra) / step);
    return wf_binary_by(ir, SpvOpShiftRightLogical, sum, (uint64_t)__builtin_ctz(unit / step));
}

/* The offset in units, modulo `count`: a constant where the strides allow it. */
static wf_id position_in(wf_ir *ir, const wf_inst *inst, uint32_t extra, uint32_t unit,
                         uint32_t count) {
    wf_place place = wf_place_of(ir, inst);
    for (uint32_t n = 0; n < place.term_count; n++) {
        if (wf_place_term(inst, n).stride % (unit * count)) {
            return wf_binary_by(ir, SpvOpBitwiseAnd, offset_in(ir, inst, extra, unit, 32),
                                count - 1);
        }
    }
    return wf_uint(ir, (place.offset + extra) / unit % count);
}

/* Points to an element of a view, or with a `component` to that part of it. */
static wf_id point_into(wf_ir *ir, const view *in, const wf_place *place, wf_id index,
                        wf_id component) {
    uint32_t args[5] = {in->id};
    uint32_t count = 1;
    if (place->space == SpvStorageClassStorageBuffer && in->indexed) {
        args[count++] = place->base ? place->base : wf_uint(ir, ir->slots[place->slot].element);
    }
    args[count++] = wf_uint(ir, 0);
    args[count++] = index;
    args[count] = component;
    wf_id type =
        wf_pointer_type(ir, in->space, component ? wf_scalar_type(ir, in->element) : in->element);
    return wf_insert(ir, wf_create(ir, SpvOpAccessChain, type, count + (component != 0), args));
}

static wf_id point_by_address(lowering *r, const wf_inst *inst) {
    wf_ir *ir = r->ir;
    wf_place place = wf_place_of(ir, inst);
    wf_id address = wf_binary(ir, SpvOpIAdd, place.base, offset_in(ir, inst, 0, 1, 64));
    if (ir->vulkan_memory_model || !(inst->next->flags & WF_COHERENT)) {
        return wf_build(ir, SpvOpConvertUToPtr, inst->type, address);
    }
    wf_id block = wf_build(ir, SpvOpConvertUToPtr, view_of(r, &place)->id, address);
    return wf_build(ir, SpvOpAccessChain, inst->type, block, wf_uint(ir, 0));
}

/* ---- Values from words ---- */

static wf_id load_word(wf_ir *ir, const view *in, const wf_inst *inst, uint32_t extra) {
    wf_place place = wf_place_of(ir, inst);
    bool quads = in->space == SpvStorageClassUniform;
    wf_id index = offset_in(ir, inst, extra, quads ? 16 : 4, 32);
    wf_id component = quads ? position_in(ir, inst, extra, 4, 4) : 0;
    return wf_load(ir, point_into(ir, in, &place, index, component));
}

static wf_id load_from_words(const lowering *r, const view *in, const wf_inst *inst) {
    wf_ir *ir = r->ir;
    wf_place place = wf_place_of(ir, inst);
    wf_id scalar = wf_scalar_type(ir, place.pointee);
    uint32_t count = wf_part_count(ir, place.pointee);
    if (inst->next->op != SpvOpLoad) {
        wf_ir_refuse(ir, "Op%s is not supported on a uniform buffer", wf_op_name(inst->next->op));
    }
    if (wf_type_size(ir, place.pointee) == wf_type_size(ir, in->element) && count) {
        uint32_t size = (uint32_t)wf_type_size(ir, in->element);
        wf_id all = wf_load(ir, point_into(ir, in, &place, offset_in(ir, inst, 0, size, 32), 0));
        return wf_build(ir, SpvOpBitcast, place.pointee, all);
    }
    wf_id parts[4];
    for (uint32_t n = 0; n < wf_max(count, 1); n++) {
        parts[n] = wf_build(ir, SpvOpBitcast, scalar, load_word(ir, in, inst, 4 * n));
    }
    return count
               ? wf_insert(ir, wf_create(ir, SpvOpCompositeConstruct, place.pointee, count, parts))
               : parts[0];
}

static void store_as_words(wf_ir *ir, const view *in, const wf_inst *inst) {
    wf_place place = wf_place_of(ir, inst);
    wf_id value = inst->next->args[1];
    uint32_t count = wf_part_count(ir, place.pointee);
    for (uint32_t n = 0; n < wf_max(count, 1); n++) {
        wf_id word =
            wf_build(ir, SpvOpBitcast, in->element, count ? wf_extract(ir, value, n) : value);
        wf_store(ir, point_into(ir, in, &place, offset_in(ir, inst, 4 * n, 4, 32), 0), word);
    }
}

/* ---- Accesses ---- */

/* In a browser, a buffer's own length stands in for its entry in the table of sizes. */
static wf_id measure_buffer(lowering *r, uint32_t slot) {
    wf_ir *ir = r->ir;
    wf_id word = wf_int_type(ir, 32), type = r->uses[ir->slots[slot].binding].type;
    const view *in =
        view_of(r, &(wf_place){SpvStorageClassStorageBuffer, type ? type : word, .slot = slot});
    wf_id length = wf_build(ir, WF_OP_ARRAY_LENGTH, word, in->id, 0);
    return wf_binary_by(ir, SpvOpIMul, length, wf_type_size(ir, in->element));
}

/* Builds the access anew before its place, and returns its result. */
static wf_id make_access(lowering *r, const wf_inst *inst) {
    wf_ir *ir = r->ir;
    wf_place place = wf_place_of(ir, inst);
    wf_inst *user = inst->next;
    if (ir->for_browser && place.space == SpvStorageClassPushConstant &&
        place.offset >= ir->calling->sizes_at) {
        return measure_buffer(r, (place.offset - ir->calling->sizes_at) / sizeof(uint32_t));
    }
    if (user->op == SpvOpAtomicLoad && r->ir->target->cross_compiler == WF_CROSS_COMPILER_NAGA &&
        place.space == SpvStorageClassStorageBuffer && !may_change(ir, &ir->slots[place.slot])) {
        user->op = SpvOpLoad; /* WebGPU has atomics only where it can write */
        user->count = 1;
    }
    if (user->flags & WF_UNALIGNED) {
        wf_ir_refuse(
            ir, "on Vulkan, cooperative matrices need views that start at multiples of 16 bytes");
    }
    wf_id pointer;
    if (place.space == SpvStorageClassPhysicalStorageBuffer) {
        pointer = point_by_address(r, inst);
    } else {
        const view *in = view_of(r, &place);
        if (place.space == SpvStorageClassStorageBuffer &&
            (user->op == SpvOpLoad || user->op == SpvOpStore) &&
            needs_atomics(r, &ir->slots[place.slot])) {
            wf_build(ir, SpvOpAtomicLoad, in->element,
                     point_into(ir, in, &place, offset_in(ir, inst, 0, 4, 32), 0),
                     wf_uint(ir, SpvScopeDevice), wf_uint(ir, 0));
        }
        if (in->element != place.pointee && user->op == SpvOpStore) {
            store_as_words(ir, in, inst);
            return 0;
        }
        if (in->element != place.pointee || in->space == SpvStorageClassUniform ||
            in->space == SpvStorageClassPushConstant) {
            return load_from_words(r, in, inst);
        }
        uint32_t size = (uint32_t)wf_type_size(ir, place.pointee);
        pointer = point_into(ir, in, &place, offset_in(ir, inst, 0, size, 32), 0);
    }
    wf_inst *access = wf_create(ir, user->op, user->type, user->count, user->args);
    access->args[0] = pointer;
    access->flags = user->flags;
    return wf_insert(ir, access);
}

/* Ends a guarded access, in the first of the blocks `from`, and gives its result or zero. */
static wf_id merge_result(wf_ir *ir, wf_id result, const wf_id from[2], wf_id merge) {
    wf_id type = result ? wf_def(ir, result)->type : 0, passed = type;
    if (result && wf_lacks_type(ir, type)) { /* a type that is only stored cannot pass a phi */
        passed = wf_type_shaped_like(ir, wf_int_type(ir, 32), result);
        result = wf_build(ir, SpvOpUConvert, passed, result);
    }
    wf_branch_into(ir, merge);
    if (result) {
        result = wf_build(ir, SpvOpPhi, passed, result, from[0], wf_zero(ir, passed), from[1]);
    }
    return passed == type ? result : wf_build(ir, SpvOpUConvert, type, result);
}

static wf_id lower_access(void *context, wf_inst *inst, wf_id label) {
    lowering *r = context;
    wf_ir *ir = r->ir;
    if (inst->op != WF_OP_PLACE) {
        return label;
    }
    wf_inst *user = inst->next;
    wf_update_operands(ir, inst);
    wf_update_operands(ir, user);
    wf_id guard = inst->args[WF_PLACE_GUARD];
    wf_id taken = guard ? wf_label(ir) : 0;
    wf_id merge = guard ? wf_label(ir) : 0;
    wf_set_cursor(ir, inst);
    if (guard) {
        wf_build(ir, SpvOpSelectionMerge, 0, merge, SpvSelectionControlMaskNone);
        wf_build(ir, SpvOpBranchConditional, 0, guard, taken, merge);
        wf_start_block(ir, taken);
    }
    wf_id result = make_access(r, inst);
    if (guard) {
        result = merge_result(ir, user->type ? result : 0, (const wf_id[]){taken, label}, merge);
        label = merge;
    }
    wf_replace(ir, user, result);
    wf_unlink(&ir->body, inst);
    return label;
}

bool wf_lower_places(wf_ir *ir) {
    if (ir->variant & WF_VARIANT_LARGE) {
        wf_ir_refuse(ir, "a view of 4 GiB or more is not supported on Vulkan");
    }
    uint32_t bound = ir->bound;
    lowering r = {.ir = ir};
    collect_binding_uses(&r);
    wf_rewrite_blocks(ir, lower_access, &r);
    return ir->bound != bound;
}
