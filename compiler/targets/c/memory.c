/* Memory that is addressed by bytes: buffers, the block of arguments and shared memory. */
#include "compiler/ir/intrinsics.h"
#include "compiler/targets/c/emitter.h"

#define WIDEST_ACCESS 16
#define CACHE_LINE 128
#define SWIZZLE_PERIOD 1024

static wf_id pointee(const wf_ir *ir, wf_id pointer) {
    return wf_type_of(ir, pointer)->args[1];
}

static uint32_t part_offset(const wf_ir *ir, wf_id type, uint32_t part) {
    if (wf_def(ir, type)->op != SpvOpTypeStruct) {
        return part * (uint32_t)wf_type_size(ir, wf_part_type(ir, type, 0));
    }
    uint64_t offset = 0;
    for (uint32_t n = 0; n <= part; n++) {
        const wf_inst *member = wf_def(ir, wf_part_type(ir, type, n));
        offset = wf_round_up(offset, member->alignment) + (n < part ? member->size : 0);
    }
    return (uint32_t)offset;
}

/* ---- Shared memory ---- */

static bool has_shared_pointers(const wf_ir *ir) {
    WF_EACH(inst, ir->body) {
        bool pointer = inst->type && wf_def(ir, inst->type)->op == SpvOpTypePointer;
        if ((pointer && inst->op != SpvOpAccessChain && inst->op != WF_OP_PLACE) ||
            inst->op == SpvOpPtrEqual || inst->op == SpvOpPtrNotEqual || inst->op == SpvOpPtrDiff) {
            return true;
        }
    }
    return false;
}

static void declare_array(wf_emitter *e, const char *name, uint32_t size, uint32_t alignment) {
    wf_c_line(e, "%s u8 %s[%u] __attribute__((aligned(%u)));", e->dialect->shared, name, size,
              alignment);
}

/* Separate arrays tell the compiler that accesses cannot overlap. All variables share one pool only
 * if shared memory is dynamic, or if a pointer may lead to any of them. */
static void place_shared_array(wf_emitter *e, wf_id id, uint32_t size, uint32_t alignment,
                               uint32_t *pooled) {
    const char *start = wf_c_format(e->ir, "shared%u", id);
    if (pooled) {
        start = wf_c_format(e->ir, "pool + %u", *pooled);
        e->values[id] = (wf_c_value){wf_ir_alloc(e->ir, 1, sizeof(wf_c_scalar)), 1};
        e->values[id].at[0] = wf_c_literal(e, WF_C_U32, *pooled);
        *pooled += size;
    } else {
        declare_array(e, start, size, alignment);
    }
    e->shared[id] =
        (wf_c_address){"local", start, (uint32_t)wf_min(alignment, WIDEST_ACCESS), NULL};
}

uint32_t wf_c_declare_shared(wf_emitter *e) {
    const wf_ir *ir = e->ir;
    e->shared = wf_ir_alloc(e->ir, ir->bound, sizeof *e->shared);
    e->shared_pointers = has_shared_pointers(ir);
    bool dynamic = ir->shared_size > e->dialect->max_shared_size;
    uint32_t size = 0, *pooled = dynamic || e->shared_pointers ? &size : NULL;
    /* Swizzled tiles come first. wgmma needs them aligned, and cp.async is slow if they are not. */
    wf_id tiles = e->warpgroup_memory ? e->warpgroup_memory
                                      : wf_intrinsic_memory(ir, WF_INTRINSIC_LOAD_MATRICES);
    uint32_t widest = e->warpgroup_memory ? SWIZZLE_PERIOD : tiles ? CACHE_LINE : WIDEST_ACCESS;
    if (tiles) {
        place_shared_array(e, tiles, (uint32_t)wf_type_size(ir, pointee(ir, tiles)), widest,
                           pooled);
    }
    if (ir->placed_shared_size > 0) {
        place_shared_array(e, 0, (uint32_t)wf_round_up(ir->placed_shared_size, WIDEST_ACCESS),
                           WIDEST_ACCESS, pooled);
    }
    /* Each is aligned as far as its size allows, the widest first, so that none needs padding. */
    for (uint32_t alignment = WIDEST_ACCESS; alignment > 0; alignment /= 2) {
        WF_EACH(variable, ir->globals) {
            uint64_t bytes = variable->op == SpvOpVariable && variable->id != tiles
                                 ? wf_type_size(ir, pointee(ir, variable->id))
                                 : 0;
            if (ir->features & WEFT_FEATURE_COOPERATIVE_MATRIX) { /* which count on the alignment */
                bytes = wf_round_up(bytes, WIDEST_ACCESS);
            }
            if (bytes > 0 && wf_align_with(WIDEST_ACCESS, bytes) == alignment) {
                place_shared_array(e, variable->id, (uint32_t)bytes, alignment, pooled);
            }
        }
    }
    if (dynamic) {
        wf_c_line(e, "extern %s __align__(%u) u8 pool[];", e->dialect->shared, widest);
    } else if (pooled) {
        declare_array(e, "pool", (uint32_t)wf_max(size, 1), widest);
    }
    return dynamic ? size : 0;
}

/* ---- Addresses ---- */

/* Shared memory is small, and signed indices let compilers fold constants into the address. */
static void add_term(wf_emitter *e, wf_c_address *address, wf_id index, uint64_t stride,
                     bool small) {
    address->text = wf_c_format(e->ir, "%s + (%s)%s * %llu", address->text, small ? "i32" : "u64",
                                wf_c_value_of(e, index).at[0].text, (unsigned long long)stride);
    address->alignment = wf_align_with(address->alignment, stride);
}

static void add_offset(wf_emitter *e, wf_c_address *address, uint32_t offset) {
    if (offset > 0) {
        address->text = wf_c_format(e->ir, "%s + %u", address->text, offset);
        address->alignment = wf_align_with(address->alignment, offset);
    }
}

static void follow_chain(wf_emitter *e, const wf_inst *chain, wf_c_address *address) {
    wf_id type = pointee(e->ir, chain->args[0]);
    uint32_t n = 1;
    if (chain->op == SpvOpPtrAccessChain) {
        add_term(e, address, chain->args[n++], wf_type_size(e->ir, type), true);
    }
    for (; n < chain->count; n++) {
        uint32_t part = 0;
        if (wf_is_constant(e->ir, chain->args[n])) {
            part = (uint32_t)wf_constant_bits(e->ir, chain->args[n]);
            add_offset(e, address, part_offset(e->ir, type, part));
        } else {
            add_term(e, address, chain->args[n], part_offset(e->ir, type, 1), true);
        }
        type = wf_part_type(e->ir, type, part);
    }
}

static const char *slot_start(wf_emitter *e, const wf_place *place) {
    const char *start = wf_c_format(e->ir, "slot%u", place->slot);
    const wf_slot *first = &e->ir->slots[place->slot];
    for (uint32_t n = 1; place->base && first->element + n < first->count; n++) {
        start = wf_c_format(e->ir, "(%s == %u ? slot%u : %s)",
                            wf_c_value_of(e, place->base).at[0].text, n, place->slot + n, start);
    }
    return start;
}

/* In a small view, several terms are summed in 32 bits, which takes half the instructions. */
static void add_terms(wf_emitter *e, wf_c_address *address, const wf_inst *inst) {
    wf_place place = wf_place_of(e->ir, inst);
    bool summed = place.space == SpvStorageClassStorageBuffer && place.term_count > 1 &&
                  e->calling->sizes_at != WF_ABSENT && !(e->ir->variant & WF_VARIANT_LARGE) &&
                  !e->target->cpu;
    const char *sum = "";
    for (uint32_t n = 0; n < place.term_count; n++) {
        wf_term term = wf_place_term(inst, n);
        if (summed) {
            sum = wf_c_format(e->ir, "%s%s(u32)%s * %uu", sum, n > 0 ? " + " : "",
                              wf_c_value_of(e, term.index).at[0].text, term.stride);
            address->alignment = wf_align_with(address->alignment, term.stride);
        } else {
            add_term(e, address, term.index, term.stride, place.space == SpvStorageClassWorkgroup);
        }
    }
    if (summed) {
        address->text = wf_c_format(e->ir, "%s + (u64)(%s)", address->text, sum);
    }
}

static wf_c_address place_address(wf_emitter *e, const wf_inst *inst) {
    wf_place place = wf_place_of(e->ir, inst);
    wf_c_address address = {.space = "global", .alignment = 1};
    if (place.space == SpvStorageClassWorkgroup) {
        address = e->shared[0];
    } else if (place.space == SpvStorageClassPushConstant) {
        address = (wf_c_address){.text = "(const u8 *)&arguments", .alignment = 1};
    } else if (place.space == SpvStorageClassPhysicalStorageBuffer) {
        address.text =
            wf_c_format(e->ir, "(WF_global u8 *)%s", wf_c_value_of(e, place.base).at[0].text);
    } else {
        address.text = slot_start(e, &place);
        address.alignment =
            place.base ? 1 : (uint32_t)wf_max(e->ir->slots[place.slot].alignment, 1);
    }
    add_terms(e, &address, inst);
    add_offset(e, &address, place.offset);
    address.alignment = (uint32_t)wf_max(address.alignment, wf_type_size(e->ir, place.pointee));
    address.guard = place.guard ? wf_c_value_of(e, place.guard).at[0].text : NULL;
    return address;
}

wf_c_address wf_c_address_of(wf_emitter *e, wf_id pointer) {
    const wf_inst *inst = wf_def(e->ir, pointer);
    if (inst->op == WF_OP_PLACE) {
        return place_address(e, inst);
    }
    if (inst->op == SpvOpVariable) {
        return e->shared[pointer];
    }
    if (inst->op == SpvOpAccessChain) {
        wf_c_address address = wf_c_address_of(e, inst->args[0]);
        follow_chain(e, inst, &address);
        return address;
    }
    const char *text = wf_c_format(e->ir, "pool + %s", wf_c_value_of(e, pointer).at[0].text);
    return (wf_c_address){"local", text, wf_def(e->ir, pointee(e->ir, pointer))->alignment, NULL};
}

/* ---- Loads and stores ---- */

static uint32_t *list_offsets(const wf_ir *ir, wf_id type, uint32_t offset, uint32_t *to) {
    uint32_t parts = wf_part_count(ir, type);
    if (parts == 0 && wf_def(ir, type)->op != SpvOpTypeStruct) {
        *to++ = offset;
    }
    for (uint32_t n = 0; n < parts; n++) {
        to = list_offsets(ir, wf_part_type(ir, type, n), offset + part_offset(ir, type, n), to);
    }
    return to;
}

/* How many of the scalars one access can cover. */
static uint32_t run_length(wf_c_value scalars, const uint32_t *offsets, uint32_t alignment) {
    wf_c_type type = scalars.at[0].type;
    uint32_t size = wf_c_width(type) / 8, count = 1;
    while (type != WF_C_BOOL && count < scalars.count && (count + 1) * size <= alignment &&
           scalars.at[count].type == type &&
           (!offsets || offsets[count] == offsets[0] + count * size)) {
        count++;
    }
    return 1U << (31 - __builtin_clz(count));
}

static bool is_global(const wf_c_address *address) {
    return address->space && address->space[0] == 'g';
}

static bool is_volatile_or_coherent(const wf_emitter *e, const wf_c_address *address) {
    return address->space && ((e->inst->flags & WF_VOLATILE) ||
                              ((e->inst->flags & WF_COHERENT) && is_global(address)));
}

/* A pointer's type tells what more is known of its alignment, so that neighbouring accesses merge.
 * __builtin_assume_aligned() would too, but then NVRTC no longer sees that a buffer is read-only.
 */
static const char *lvalue_at(wf_emitter *e, const wf_c_address *address, wf_c_value words) {
    const char *space = address->space ? wf_c_format(e->ir, "WF_%s ", address->space) : "";
    const char *type = wf_c_name(words.at[0].type, false);
    if (is_global(address) && address->alignment > words.count * wf_c_width(words.at[0].type) / 8) {
        return wf_c_format(e->ir, "((%swf_aligned%u_vec%u_%s *)(%s))->first", space,
                           address->alignment, words.count, type, address->text);
    }
    return wf_c_format(e->ir, "*(%swf_vec%u_%s *)(%s)", space, words.count, type, address->text);
}

/* Whether inline PTX may make a load: it is from a buffer that stays as it is. */
static bool loads_constant(const wf_emitter *e, const wf_c_address *address) {
    if (!e->ptx || e->inst->op != SpvOpLoad || !is_global(address) ||
        is_volatile_or_coherent(e, address)) {
        return false;
    }
    wf_place place = wf_place_of(e->ir, wf_def(e->ir, e->inst->args[0]));
    return place.space == SpvStorageClassStorageBuffer && !place.base && !e->ir->may_alias &&
           !(e->ir->slots[place.slot].access & WEFT_ACCESS_WRITE);
}

/* A C compiler treats a guard as a branch, and recomputes the address behind each one. So the guard
 * becomes a PTX predicate where that costs nothing: in a load that would not be merged with
 * others. */
static bool is_predicated(const wf_emitter *e, const wf_c_address *address, wf_c_value words) {
    return address->guard && words.count == 1 && loads_constant(e, address) &&
           (wf_c_width(words.at[0].type) < 32 ||
            wf_place_of(e->ir, wf_def(e->ir, e->inst->args[0])).term_count > 1);
}

/* Whether the source has asked that the data leave the cache first, and inline PTX can say so. */
static bool streams(const wf_emitter *e, const wf_c_address *address, wf_c_value words) {
    return e->ptx && e->inst->flags & WF_NON_TEMPORAL && is_global(address) &&
           wf_c_width(words.at[0].type) == 32 &&
           (e->inst->op == SpvOpStore || loads_constant(e, address));
}

static const char *source_of(wf_emitter *e, const wf_c_address *address, wf_c_value words) {
    const char *type = wf_c_name(words.at[0].type, false);
    if (is_volatile_or_coherent(e, address)) {
        return wf_c_format(e->ir, "wf_load_relaxed_%s_%s(%s)", address->space, type, address->text);
    }
    if (streams(e, address, words)) {
        /* CUDA's __ldcs() names its instruction. A shader's hint takes the best that there is. */
        bool bypasses = !e->ir->from_c && words.count > 1 && e->target->sm >= 70;
        return wf_c_format(e->ir, "wf_load_%s_%u_%s(%s)", bypasses ? "once" : "streaming",
                           words.count, type, address->text);
    }
    return lvalue_at(e, address, words);
}

static void load_words(wf_emitter *e, const wf_c_address *address, wf_c_value words) {
    const char *type = wf_c_name(words.at[0].type, false);
    if (is_predicated(e, address, words)) {
        words.at[0] = wf_c_let(e, words.at[0].type, "wf_load_if_%s(%s, %s)", type, address->guard,
                               address->text);
        return;
    }
    const char *source = source_of(e, address, words);
    if (words.count == 1) {
        words.at[0] = address->guard
                          ? wf_c_let(e, words.at[0].type, "%s ? %s : 0", address->guard, source)
                          : wf_c_let(e, words.at[0].type, "%s", source);
        return;
    }
    wf_c_line(e, "{");
    if (address->guard) {
        wf_c_line(e, "wf_vec%u_%s wide = {0, 0%s};", words.count, type,
                  words.count > 2 ? ", 0, 0" : "");
        wf_c_line(e, "if (%s) wide = %s;", address->guard, source);
    } else {
        wf_c_line(e, "wf_vec%u_%s wide = %s;", words.count, type, source);
    }
    for (uint32_t n = 0; n < words.count; n++) {
        words.at[n] = wf_c_let(e, words.at[n].type, "wide.%c", "xyzw"[n]);
    }
    wf_c_line(e, "}");
}

static void store_words(wf_emitter *e, const wf_c_address *address, wf_c_value words) {
    const char *type = wf_c_name(words.at[0].type, false), *list = words.at[0].text;
    const char *guard = address->guard ? wf_c_format(e->ir, "if (%s) ", address->guard) : "";
    for (uint32_t n = 1; n < words.count; n++) {
        list = wf_c_format(e->ir, "%s, %s", list, words.at[n].text);
    }
    if (is_volatile_or_coherent(e, address)) {
        wf_c_line(e, "%swf_store_relaxed_%s_%s(%s, %s);", guard, address->space, type,
                  address->text, list);
    } else if (streams(e, address, words)) {
        wf_c_line(e, "%swf_store_streaming_%u_%s(%s, %s);", guard, words.count, type, address->text,
                  list);
    } else if (words.count == 1) {
        wf_c_line(e, "%s%s = %s;", guard, lvalue_at(e, address, words), list);
    } else {
        wf_c_line(e, "%s{ wf_vec%u_%s wide = {%s}; %s = wide; }", guard, words.count, type, list,
                  lvalue_at(e, address, words));
    }
}

/* Writes one access. Scalars of 8 and 16 bits are moved packed into words, which is how they are
 * often used. */
static void access_run(wf_emitter *e, const wf_c_address *address, wf_c_value run, bool store) {
    uint32_t width = wf_c_width(run.at[0].type);
    bool recast = run.at[0].type == WF_C_BOOL || (width < 32 && run.count > 1);
    wf_c_type word = wf_c_unsigned((uint32_t)wf_min(32, width * run.count));
    wf_c_scalar room[] = {{.type = word}, {.type = word}, {.type = word}, {.type = word}};
    wf_c_value words = recast ? (wf_c_value){room, width * run.count / wf_c_width(word)} : run;
    if (store && recast) {
        wf_c_bitcast(e, run, words);
    }
    (store ? store_words : load_words)(e, address, words);
    if (store || !recast) {
        return;
    }
    /* Halves from a buffer are split as integers: loads do not merge across the `asm` for floats.
     */
    wf_c_type type = run.at[0].type;
    for (uint32_t n = 0; type == WF_C_F16 && is_global(address) && n < run.count; n++) {
        run.at[n].type = WF_C_U16;
    }
    wf_c_bitcast(e, words, run);
    for (uint32_t n = 0; n < run.count; n++) {
        run.at[n].type = type;
    }
}

void wf_c_access_scalars(wf_emitter *e, wf_c_address start, wf_c_value value,
                         const uint32_t *offsets, bool store) {
    for (uint32_t n = 0, count; n < value.count; n += count) {
        wf_c_address address = start;
        add_offset(e, &address, offsets ? offsets[n] : n * wf_c_width(value.at[n].type) / 8);
        wf_c_value rest = {value.at + n, value.count - n};
        count = is_volatile_or_coherent(e, &address)
                    ? 1
                    : run_length(rest, offsets ? offsets + n : NULL, address.alignment);
        access_run(e, &address, (wf_c_value){rest.at, count}, store);
    }
}

static void load_or_store(wf_emitter *e, wf_id pointer, wf_c_value value, bool store) {
    if (wf_type_of(e->ir, pointer)->args[0] == SpvStorageClassFunction) {
        wf_c_access_local(e, pointer, value, store);
        return;
    }
    uint32_t *offsets = wf_ir_alloc(e->ir, value.count + 1, sizeof *offsets);
    wf_id type = store ? wf_def(e->ir, e->inst->args[1])->type : e->inst->type;
    list_offsets(e->ir, type, 0, offsets);
    wf_c_address address = wf_c_address_of(e, pointer);
    if (e->inst->flags & WF_MERGED) {
        address.alignment = (uint32_t)wf_type_size(e->ir, type);
    }
    wf_c_access_scalars(e, address, value, offsets, store);
}

static bool pointer_value(wf_emitter *e, wf_c_value result) {
    const wf_inst *inst = e->inst;
    switch (inst->op) {
    case SpvOpAccessChain:
    case SpvOpPtrAccessChain:
        if (e->shared_pointers && wf_def(e->ir, inst->type)->args[0] == SpvStorageClassWorkgroup) {
            wf_c_address distance = {.text = wf_c_scalar_arg(e, 0).text};
            follow_chain(e, inst, &distance);
            result.at[0] = wf_c_let(e, WF_C_U32, "%s", distance.text);
        }
        return true;
    case SpvOpPtrEqual:
    case SpvOpPtrNotEqual:
        result.at[0] = wf_c_compare(e, wf_c_scalar_arg(e, 0),
                                    inst->op == SpvOpPtrEqual ? "==" : "!=", wf_c_scalar_arg(e, 1));
        return true;
    case SpvOpPtrDiff:
        result.at[0] = wf_c_let(e, result.at[0].type, "(i32)(%s - %s) / %d",
                                wf_c_scalar_arg(e, 0).text, wf_c_scalar_arg(e, 1).text,
                                (int)wf_type_size(e->ir, pointee(e->ir, inst->args[0])));
        return true;
    default:
        return inst->op == WF_OP_PLACE;
    }
}

bool wf_c_access(wf_emitter *e, wf_c_value result) {
    bool store = e->inst->op == SpvOpStore;
    if (!store && e->inst->op != SpvOpLoad) {
        return pointer_value(e, result);
    }
    load_or_store(e, e->inst->args[0], store ? wf_c_arg(e, 1) : result, store);
    return true;
}
