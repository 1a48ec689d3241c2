/* Loads, stores, atomics, copies and fills. */
#include "compiler/frontends/clang/lower/lower.h"

#include <string.h>

#define MAX_UNROLLED_STEPS 64 /* of a copy or a fill */
#define ALL_MEMORY                                                                                 \
    (SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsUniformMemoryMask |                  \
     SpvMemorySemanticsWorkgroupMemoryMask)

/* An access to `count` scalars that lie side by side. */
typedef struct access {
    wf_lowering *l;
    wf_leaf at;
    uint32_t alignment;
    bool is_volatile;
    wf_scalar scalar;
    uint32_t count;
    const wf_id *stored; /* null for a load */
    uint32_t atomic;     /* its SpvOp, if it is one */
    wf_id expected;      /* by a compare-and-swap */
} access;

/* ---- Within one root ---- */

uint32_t wf_access_operands(wf_lowering *l, const wf_root *root, wf_id type, bool stores,
                            bool is_volatile, uint32_t *operands) {
    bool shared = root->kind != WF_ROOT_PRIVATE && root->kind != WF_ROOT_ARGUMENT;
    uint32_t count = 1;
    *operands = is_volatile && shared ? SpvMemoryAccessVolatileMask : 0;
    if (root->kind == WF_ROOT_BUFFER && wf_has_metadata(l, l->current, "nontemporal")) {
        *operands |= SpvMemoryAccessNontemporalMask;
    }
    if (root->kind == WF_ROOT_ADDRESS) {
        *operands |= SpvMemoryAccessAlignedMask;
        operands[count++] = (uint32_t)wf_type_size(l->ir, type);
    }
    if (l->has_matrices && shared && (root->written || is_volatile)) {
        bool far = root->kind != WF_ROOT_SHARED && wf_is_coherent(l, root, is_volatile);
        *operands |=
            SpvMemoryAccessNonPrivatePointerMask | (stores ? SpvMemoryAccessMakePointerAvailableMask
                                                           : SpvMemoryAccessMakePointerVisibleMask);
        operands[count++] = wf_uint(l->ir, far ? SpvScopeQueueFamily : SpvScopeWorkgroup);
    }
    return count;
}

static wf_id load_or_store(const access *a, wf_root *root, wf_leaf at, wf_id type, wf_id value) {
    wf_ir *ir = a->l->ir;
    uint32_t args[2 + WF_MAX_ACCESS_OPERANDS] = {
        wf_point_into(a->l, root, at, type, a->is_volatile), value};
    uint32_t count = value ? 2 : 1;
    count += wf_access_operands(a->l, root, type, value, a->is_volatile, args + count);
    return wf_insert(ir,
                     wf_create(ir, value ? SpvOpStore : SpvOpLoad, value ? 0 : type, count, args));
}

/* Moves one piece of up to four scalars, which is aligned to its size. */
static void move_piece(const access *a, wf_root *root, wf_leaf at, wf_scalar unit, wf_id *values,
                       uint32_t count) {
    wf_ir *ir = a->l->ir;
    bool words = root->kind == WF_ROOT_PRIVATE || root->kind == WF_ROOT_ARGUMENT;
    wf_id holder = wf_holder(ir, unit);
    wf_id type = unit.real || words ? holder : wf_int_type(ir, unit.bits);
    if (a->stored) {
        wf_id value = wf_construct(ir, count, values);
        if (type != holder) {
            wf_inst *narrow = wf_create(ir, SpvOpUConvert, type, 1, &value);
            wf_link(&ir->body, NULL, narrow); /* unfolded, since small constants need arithmetic */
            value = narrow->id;
        }
        load_or_store(a, root, at, wf_vector_type(ir, type, count), value);
        return;
    }
    wf_id value = load_or_store(a, root, at, wf_vector_type(ir, type, count), 0);
    if (root->kind == WF_ROOT_ARGUMENT && unit.bits < 32) {
        wf_id byte =
            wf_binary_by(ir, SpvOpBitwiseAnd, wf_resize(ir, wf_offset_in(ir, at, 1), 32), 3);
        value = wf_binary(ir, SpvOpShiftRightLogical, value, wf_binary_by(ir, SpvOpIMul, byte, 8));
        value = wf_zero_upper(ir, value, unit.bits);
    }
    for (uint32_t n = 0; n < count; n++) {
        values[n] = type == holder ? wf_component(ir, value, n) : wf_resize(ir, value, 32);
    }
}

/* The scalar in which memory is accessed. Small ones go as words where they can. */
static wf_scalar choose_unit(const access *a, const wf_root *root) {
    uint32_t size = a->scalar.bits / 8, bytes = wf_alignment_of(size | a->alignment);
    if (root->kind == WF_ROOT_PRIVATE) {
        return (wf_scalar){.bits = 8 * root->narrowest};
    }
    if (root->kind == WF_ROOT_ARGUMENT || size < 4) {
        bytes = (uint32_t)wf_min(wf_alignment_of(size * a->count | a->alignment), 4);
    }
    bool same = bytes == size && root->kind != WF_ROOT_ARGUMENT;
    return (wf_scalar){8 * bytes, .real = a->scalar.real && same};
}

static wf_id *move_in_root(const access *a, wf_root *root) {
    wf_ir *ir = a->l->ir;
    wf_scalar unit = choose_unit(a, root);
    uint32_t count = a->count * a->scalar.bits / unit.bits, size = unit.bits / 8;
    wf_id *units = a->stored ? wf_recast(ir, a->stored, a->count, a->scalar, unit)
                             : wf_ir_alloc(ir, count, sizeof *units);
    bool vectors = root->kind != WF_ROOT_PRIVATE && root->kind != WF_ROOT_ARGUMENT && size >= 4;
    for (uint32_t n = 0, length; n < count; n += length) {
        length = vectors ? wf_alignment_of(a->alignment | n * size) / size : 1;
        while (length > count - n) {
            length /= 2;
        }
        wf_leaf at = a->at;
        at.offset += n * size;
        move_piece(a, root, at, unit, units + n, length);
    }
    return a->stored ? NULL : wf_recast(ir, units, count, unit, a->scalar);
}

static wf_id *atomic_in_root(const access *a, wf_root *root) {
    wf_ir *ir = a->l->ir;
    if (root->kind == WF_ROOT_PRIVATE || root->kind == WF_ROOT_ARGUMENT) {
        wf_refuse(a->l, "an atomic operation on a local variable is not supported");
    }
    wf_id holder = wf_holder(ir, a->scalar), relaxed = wf_uint(ir, 0);
    wf_id type = a->scalar.real ? holder : wf_int_type(ir, a->scalar.bits);
    wf_id pointer = wf_point_into(a->l, root, a->at, type, false);
    wf_id scope = wf_uint(ir, root->kind == WF_ROOT_SHARED ? SpvScopeWorkgroup : SpvScopeDevice);
    wf_id value = a->stored ? *a->stored : 0, *old = wf_ir_alloc(ir, 1, sizeof *old);
    if (a->expected) {
        value = wf_resize(ir, value, a->scalar.bits);
        wf_id expected = wf_resize(ir, a->expected, a->scalar.bits);
        *old = wf_build(ir, a->atomic, type, pointer, scope, relaxed, relaxed, value, expected);
        *old = wf_build(ir, SpvOpUConvert, holder, *old);
        return old;
    }
    if (a->atomic == SpvOpAtomicStore) {
        wf_build(ir, a->atomic, 0, pointer, scope, relaxed, value);
        return NULL;
    }
    *old = value ? wf_build(ir, a->atomic, type, pointer, scope, relaxed, value)
                 : wf_build(ir, a->atomic, type, pointer, scope, relaxed);
    return old;
}

/* ---- Through any pointer ---- */

/* Makes the access in whichever root the pointer leads to. With none, it is null or undefined. */
static wf_id *perform(const access *a, const wf_root_set *roots) {
    wf_lowering *l = a->l;
    wf_ir *ir = l->ir;
    wf_id *(*in_root)(const access *, wf_root *) = a->atomic ? atomic_in_root : move_in_root;
    uint32_t candidates = 0, last = 0;
    for (uint32_t n = 0; n < l->root_count; n++) {
        candidates += wf_has_root(roots, n);
        last = wf_has_root(roots, n) ? n : last;
    }
    if (candidates == 1) {
        return in_root(a, &l->roots[last]);
    }
    wf_id type = wf_holder(ir, a->scalar), *results = wf_ir_alloc(ir, a->count, sizeof *results);
    for (uint32_t n = 0; n < a->count; n++) {
        results[n] = wf_local(ir, type);
        wf_store(ir, results[n], wf_zero(ir, type));
    }
    for (uint32_t root = 0; root < l->root_count; root++) {
        if (!wf_has_root(roots, root)) {
            continue;
        }
        wf_id chosen = wf_compare(ir, SpvOpIEqual, a->at.root, wf_uint(ir, root));
        wf_id taken = wf_label(ir), merge = wf_label(ir);
        wf_build(ir, SpvOpSelectionMerge, 0, merge, SpvSelectionControlMaskNone);
        wf_build(ir, SpvOpBranchConditional, 0, chosen, taken, merge);
        wf_start_block(ir, taken);
        const wf_id *loaded = in_root(a, &l->roots[root]);
        for (uint32_t n = 0; loaded && n < a->count; n++) {
            wf_store(ir, results[n], loaded[n]);
        }
        wf_branch_into(ir, merge);
    }
    for (uint32_t n = 0; n < a->count; n++) {
        results[n] = wf_load(ir, results[n]);
    }
    return results;
}

/* ---- Values of any type ---- */

typedef struct transfer {
    const wf_root_set *roots;    /* of the pointer; null for the push constants */
    const wf_root_set *contents; /* of the pointers that are loaded */
    const wf_leaf *stored;
    wf_leaf *loaded;
} transfer;

/* A vector of booleans has a bit for each. LLVM 23 loads one to test the low bit of an element. */
static void load_booleans(access a, transfer *t, wf_scalar boolean) {
    wf_ir *ir = a.l->ir;
    uint32_t count = a.count;
    a.count = (count + 7) / 8;
    const wf_id *bytes = perform(&a, t->roots);
    for (uint32_t n = 0; n < count; n++) {
        wf_id shifted = wf_binary_by(ir, SpvOpShiftRightLogical, bytes[n / 8], n % 8);
        *t->loaded++ = (wf_leaf){.id = wf_from_bits(ir, wf_zero_upper(ir, shifted, 1), boolean)};
    }
}

/* In memory a pointer is an integer, and an integer fills whole bytes. */
static void move_scalars(access a, transfer *t, LLVMTypeRef type) {
    wf_ir *ir = a.l->ir;
    wf_scalar scalar = wf_scalar_of(a.l, type);
    a.count = wf_leaf_count(a.l, type);
    a.scalar = (wf_scalar){(uint32_t)wf_round_up(scalar.bits, 8), .real = scalar.real};
    if (a.count > 1 && scalar.bits == 1 && t->loaded && t->roots) {
        load_booleans(a, t, scalar);
        return;
    }
    if (a.count > 1 && a.scalar.bits != scalar.bits) {
        wf_refuse_current(a.l);
    }
    wf_id *stored = t->stored ? wf_ir_alloc(ir, a.count, sizeof *stored) : NULL;
    for (uint32_t n = 0; stored && n < a.count; n++, t->stored++) {
        stored[n] = scalar.pointer ? wf_encode_pointer(ir, *t->stored)
                    : scalar.real  ? t->stored->id
                                   : wf_to_bits(ir, t->stored->id, scalar);
    }
    a.stored = stored;
    const wf_id *loaded = t->roots ? perform(&a, t->roots) : move_in_root(&a, &a.l->arguments);
    for (uint32_t n = 0; t->loaded && n < a.count; n++, t->loaded++) {
        *t->loaded = (wf_leaf){.id = loaded[n]};
        if (scalar.pointer) {
            *t->loaded = wf_decode_pointer(ir, loaded[n], t->contents);
        } else if (a.scalar.bits != scalar.bits) {
            t->loaded->id = wf_from_bits(ir, wf_zero_upper(ir, loaded[n], scalar.bits), scalar);
        }
    }
}

static void move_value(const access *a, transfer *t, LLVMTypeRef type) {
    if (!wf_is_composite(type) || wf_llvm.GetTypeKind(type) == WF_LLVM_VectorTypeKind) {
        move_scalars(*a, t, type);
        return;
    }
    for (uint32_t n = 0; n < wf_llvm_part_count(type); n++) {
        uint64_t offset = wf_llvm_part_offset(a->l, type, n);
        access part = *a;
        part.at.offset += (int64_t)offset;
        part.alignment = wf_alignment_of(a->alignment | offset);
        move_value(&part, t, wf_llvm_part(type, n));
    }
}

wf_leaf *wf_load_argument_value(wf_lowering *l, LLVMValueRef parameter, uint32_t offset) {
    wf_leaf *leaves = wf_new_leaves(l, wf_llvm.TypeOf(parameter));
    access a = {l, wf_root_pointer(l->ir, 0), .alignment = 4};
    a.at.offset = offset;
    transfer t = {.contents = &wf_traced(l, parameter)->roots, .loaded = leaves};
    move_value(&a, &t, wf_llvm.TypeOf(parameter));
    return leaves;
}

static wf_leaf *load_or_store_value(wf_lowering *l, LLVMValueRef inst, LLVMValueRef pointer,
                                    LLVMValueRef stored) {
    LLVMTypeRef type = wf_llvm.TypeOf(stored ? stored : inst);
    wf_leaf *loaded = stored ? NULL : wf_new_leaves(l, type);
    access a = {l, *wf_leaves_of(l, pointer), wf_alignment_of(wf_llvm.GetAlignment(inst)),
                .is_volatile = wf_llvm.GetVolatile(inst)};
    transfer t = {&wf_traced(l, pointer)->roots, &wf_traced(l, inst)->roots,
                  stored ? wf_leaves_of(l, stored) : NULL, loaded};
    move_value(&a, &t, type);
    return loaded;
}

/* ---- Atomics ---- */

static uint32_t atomic_op(wf_lowering *l, LLVMValueRef inst) {
    static const uint32_t updates[][2] = {
        {WF_LLVM_AtomicRMWBinOpXchg, SpvOpAtomicExchange},
        {WF_LLVM_AtomicRMWBinOpAdd, SpvOpAtomicIAdd},
        {WF_LLVM_AtomicRMWBinOpSub, SpvOpAtomicISub},
        {WF_LLVM_AtomicRMWBinOpAnd, SpvOpAtomicAnd},
        {WF_LLVM_AtomicRMWBinOpOr, SpvOpAtomicOr},
        {WF_LLVM_AtomicRMWBinOpXor, SpvOpAtomicXor},
        {WF_LLVM_AtomicRMWBinOpMax, SpvOpAtomicSMax},
        {WF_LLVM_AtomicRMWBinOpMin, SpvOpAtomicSMin},
        {WF_LLVM_AtomicRMWBinOpUMax, SpvOpAtomicUMax},
        {WF_LLVM_AtomicRMWBinOpUMin, SpvOpAtomicUMin},
        {WF_LLVM_AtomicRMWBinOpFAdd, SpvOpAtomicFAddEXT},
        {WF_LLVM_AtomicRMWBinOpFMax, SpvOpAtomicFMaxEXT},
        {WF_LLVM_AtomicRMWBinOpFMin, SpvOpAtomicFMinEXT},
    };
    unsigned opcode = wf_llvm_opcode(inst);
    if (opcode != WF_LLVM_AtomicRMW) {
        return opcode == WF_LLVM_Load    ? SpvOpAtomicLoad
               : opcode == WF_LLVM_Store ? SpvOpAtomicStore
                                         : SpvOpAtomicCompareExchange;
    }
    for (size_t n = 0; n < WF_COUNT(updates); n++) {
        if (updates[n][0] == wf_llvm.GetAtomicRMWBinOp(inst)) {
            return updates[n][1];
        }
    }
    wf_refuse_current(l);
}

static unsigned ordering_of(LLVMValueRef inst) {
    unsigned opcode = wf_llvm_opcode(inst);
    if (opcode == WF_LLVM_AtomicCmpXchg) {
        return wf_llvm.GetCmpXchgSuccessOrdering(inst);
    }
    bool ordered = opcode == WF_LLVM_Load || opcode == WF_LLVM_Store ||
                   opcode == WF_LLVM_AtomicRMW || opcode == WF_LLVM_Fence;
    return ordered ? wf_llvm.GetOrdering(inst) : 0;
}

bool wf_is_device_fence(LLVMValueRef inst) {
    return ordering_of(inst) > WF_LLVM_AtomicOrderingMonotonic;
}

static void fence_if(wf_ir *ir, bool needed) {
    if (needed) {
        wf_build(ir, SpvOpMemoryBarrier, 0, wf_uint(ir, SpvScopeDevice), wf_uint(ir, ALL_MEMORY));
    }
}

static wf_id atomic_operand(const access *a, LLVMValueRef value, wf_scalar declared) {
    const wf_leaf *leaf = wf_leaves_of(a->l, value);
    return declared.pointer ? wf_encode_pointer(a->l->ir, *leaf)
           : a->scalar.real ? leaf->id
                            : wf_to_bits(a->l->ir, leaf->id, declared);
}

/* The operation itself is relaxed, and fences around it give its ordering. */
static wf_leaf *lower_atomic(wf_lowering *l, LLVMValueRef inst) {
    wf_ir *ir = l->ir;
    uint32_t op = atomic_op(l, inst);
    bool swaps = op == SpvOpAtomicCompareExchange, stores = op == SpvOpAtomicStore;
    LLVMValueRef pointer = wf_operand(inst, stores);
    LLVMValueRef value = op == SpvOpAtomicLoad ? NULL : wf_operand(inst, stores ? 0 : 1 + swaps);
    LLVMTypeRef type = wf_llvm.TypeOf(value ? value : inst);
    wf_scalar declared = wf_scalar_of(l, type);
    bool real = op == SpvOpAtomicFAddEXT || op == SpvOpAtomicFMinEXT || op == SpvOpAtomicFMaxEXT;
    if (wf_is_composite(type) || (declared.bits < (swaps ? 16 : 32) && !real)) {
        wf_refuse_current(l);
    }
    access a = {l, *wf_leaves_of(l, pointer), .scalar = {declared.bits, real}, 1, .atomic = op};
    wf_id operand = value ? atomic_operand(&a, value, declared) : 0;
    a.stored = value ? &operand : NULL;
    a.expected = swaps ? atomic_operand(&a, wf_operand(inst, 1), declared) : 0;

    fence_if(ir, wf_is_device_fence(inst) && ordering_of(inst) != WF_LLVM_AtomicOrderingAcquire);
    const wf_id *old = perform(&a, &wf_traced(l, pointer)->roots);
    fence_if(ir, wf_is_device_fence(inst) && ordering_of(inst) != WF_LLVM_AtomicOrderingRelease);
    if (stores || !old) {
        return NULL;
    }
    wf_leaf *result = wf_new_leaves(l, wf_llvm.TypeOf(inst));
    *result = declared.pointer ? wf_decode_pointer(ir, *old, &wf_traced(l, inst)->roots)
                               : (wf_leaf){.id = real ? *old : wf_from_bits(ir, *old, declared)};
    if (swaps) {
        result[1].id = wf_compare(ir, SpvOpIEqual, *old, a.expected);
    }
    return result;
}

/* ---- Copies and fills ---- */

static void move_step(wf_lowering *l, const wf_block_move *move, wf_id step) {
    wf_ir *ir = l->ir;
    uint32_t size = (uint32_t)wf_min(move->step, 4);
    access a = {l, .alignment = move->step, .scalar.bits = 8 * size, .count = move->step / size};
    wf_id filled[4];
    if (move->from) {
        a.at = wf_advance_pointer(ir, *wf_leaves_of(l, move->from), step, move->step);
        a.stored = perform(&a, &wf_traced(l, move->from)->roots);
    } else {
        wf_id word = wf_binary_by(ir, SpvOpIMul, wf_leaves_of(l, move->byte)->id, 0x01010101);
        filled[0] = filled[1] = filled[2] = filled[3] = wf_zero_upper(ir, word, 8 * size);
        a.stored = filled;
    }
    a.at = wf_advance_pointer(ir, *wf_leaves_of(l, move->to), step, move->step);
    perform(&a, &wf_traced(l, move->to)->roots);
}

static void lower_block_move(wf_lowering *l, const wf_block_move *move) {
    wf_ir *ir = l->ir;
    wf_id type = wf_int_type(ir, 64), size = wf_resize(ir, wf_leaves_of(l, move->size)->id, 64);
    wf_id steps =
        wf_binary_by(ir, SpvOpShiftRightLogical, size, (uint64_t)__builtin_ctz(move->step));
    bool known = wf_is_constant(ir, steps);
    if (known && wf_constant_bits(ir, steps) <= MAX_UNROLLED_STEPS) {
        for (uint64_t n = 0; n < wf_constant_bits(ir, steps); n++) {
            move_step(l, move, wf_constant(ir, type, n));
        }
        return;
    }
    steps = known && wf_constant_bits(ir, steps) <= UINT32_MAX ? wf_resize(ir, steps, 32) : steps;
    wf_id counter = wf_local(ir, wf_def(ir, steps)->type);
    wf_store(ir, counter, wf_zero(ir, wf_def(ir, steps)->type));
    wf_loop loop = wf_open_loop(ir);
    wf_id step = wf_load(ir, counter);
    wf_continue_while_below(ir, &loop, step, steps);
    move_step(l, move, wf_resize(ir, step, 64));
    wf_store(ir, counter, wf_binary_by(ir, SpvOpIAdd, step, 1));
    wf_close_loop(ir, &loop);
}

bool wf_lower_access(wf_lowering *l, LLVMValueRef inst, wf_leaf **result) {
    unsigned opcode = wf_llvm_opcode(inst);
    wf_block_move move;
    if (opcode == WF_LLVM_Fence) {
        fence_if(l->ir, true);
    } else if (ordering_of(inst)) {
        *result = lower_atomic(l, inst);
    } else if (opcode == WF_LLVM_Load) {
        *result = load_or_store_value(l, inst, wf_operand(inst, 0), NULL);
    } else if (opcode == WF_LLVM_Store) {
        load_or_store_value(l, inst, wf_operand(inst, 1), wf_operand(inst, 0));
    } else if (wf_is_block_move(inst, &move)) {
        lower_block_move(l, &move);
    } else {
        return false;
    }
    return true;
}
