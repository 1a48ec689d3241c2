/* Finds the roots that each pointer may lead into. A pointer may pass through integers and through
 * memory, so those carry sets of roots too. The sets grow until none changes. */
#include "compiler/frontends/clang/lower/lower.h"

#include <string.h>

#define ADDRESSES ((wf_root_set){{1}})
#define ALL_LOW_BITS (WF_WIDEST_ACCESS - 1)

/* ---- Reading instructions ---- */

static bool is_constant_operation(LLVMValueRef value, unsigned opcode, int64_t *constant) {
    bool matches = wf_llvm_opcode(value) == opcode && wf_llvm.IsAConstantInt(wf_operand(value, 1));
    *constant = matches ? wf_llvm.ConstIntGetSExtValue(wf_operand(value, 1)) : 0;
    return matches;
}

/* LLVM moves factors and terms between an index and its stride freely. This moves them out. */
static wf_gep_step factor(LLVMValueRef index, uint64_t stride) {
    uint64_t offset = 0;
    for (int64_t by; wf_llvm.GetIntTypeWidth(wf_llvm.TypeOf(index)) == 64;
         index = wf_operand(index, 0)) {
        if (is_constant_operation(index, WF_LLVM_Add, &by)) {
            offset += (uint64_t)by * stride;
        } else if (is_constant_operation(index, WF_LLVM_Mul, &by)) {
            stride *= (uint64_t)by;
        } else if (is_constant_operation(index, WF_LLVM_Shl, &by)) {
            stride <<= by & 63;
        } else {
            break;
        }
    }
    if (wf_llvm.IsAConstantInt(index)) {
        offset += (uint64_t)wf_llvm.ConstIntGetSExtValue(index) * stride;
        index = NULL;
    }
    return (wf_gep_step){index, index ? (int64_t)stride : 0, (int64_t)offset};
}

wf_gep_step wf_read_gep_step(const wf_lowering *l, LLVMValueRef gep, unsigned n,
                             LLVMTypeRef *type) {
    LLVMValueRef index = wf_operand(gep, n);
    LLVMTypeRef outer = *type;
    if (outer && wf_llvm.GetTypeKind(outer) == WF_LLVM_StructTypeKind) {
        uint32_t member = (uint32_t)wf_llvm.ConstIntGetSExtValue(index);
        *type = wf_llvm_part(outer, member);
        return (wf_gep_step){.offset = (int64_t)wf_llvm_part_offset(l, outer, member)};
    }
    *type = outer ? wf_llvm_part(outer, 0) : wf_llvm.GetGEPSourceElementType(gep);
    return factor(index, wf_llvm.ABISizeOfType(l->layout, *type));
}

static uint64_t argument_alignment(LLVMValueRef call, unsigned n) {
    LLVMAttributeRef known =
        wf_llvm.GetCallSiteEnumAttribute(call, n + 1, wf_llvm_attribute("align"));
    return known ? wf_llvm.GetEnumAttributeValue(known) : 1;
}

bool wf_is_block_move(LLVMValueRef inst, wf_block_move *move) {
    const char *name = wf_llvm_callee(inst);
    bool fills = strncmp(name, "llvm.memset.", strlen("llvm.memset.")) == 0;
    if (!fills && strncmp(name, "llvm.memcpy.", strlen("llvm.memcpy.")) != 0) {
        return false;
    }
    *move = (wf_block_move){wf_operand(inst, 0), fills ? NULL : wf_operand(inst, 1),
                            fills ? wf_operand(inst, 1) : NULL, wf_operand(inst, 2), 0};
    wf_gep_step size = factor(move->size, 1);
    move->step = wf_alignment_of((uint64_t)(size.stride | size.offset) |
                                 argument_alignment(inst, 0) | argument_alignment(inst, !fills));
    return true;
}

/* ---- Roots ---- */

wf_root *wf_add_root(wf_lowering *l, wf_root_kind kind, LLVMValueRef value) {
    if (l->root_count == WF_MAX_ROOTS) {
        wf_refuse(l, "the kernel has over %d pointer parameters and variables in memory",
                  WF_MAX_ROOTS - 1);
    }
    uint32_t number = l->root_count++;
    wf_llvm_entry *entry = wf_entry_of(l, value);
    entry->own_root = number;
    entry->roots.bits[number / 64] |= 1ULL << number % 64;
    bool from_host = kind == WF_ROOT_BUFFER || kind == WF_ROOT_ARGUMENT;
    l->roots[number] = (wf_root){kind, value, .narrowest = 4,
                                 .contents = from_host ? ADDRESSES : (wf_root_set){{0}}};
    return &l->roots[number];
}

static uint32_t size_of_variable(wf_lowering *l, LLVMTypeRef type) {
    uint64_t size = wf_llvm.ABISizeOfType(l->layout, type);
    if (size > WF_MAX_TYPE_SIZE) {
        wf_refuse(l, "a variable has %llu bytes; the limit is %u", (unsigned long long)size,
                  WF_MAX_TYPE_SIZE);
    }
    return (uint32_t)size;
}

static void add_global(wf_lowering *l, LLVMValueRef global) {
    uint32_t size = size_of_variable(l, wf_llvm.GlobalGetValueType(global));
    if (wf_llvm.GetPointerAddressSpace(wf_llvm.TypeOf(global)) == WF_LLVM_SHARED_SPACE) {
        wf_root *root = wf_add_root(l, WF_ROOT_SHARED, global);
        root->dynamic = wf_llvm.IsDeclaration(global);
        if (!root->dynamic) {
            uint32_t alignment = wf_alignment_of(wf_llvm.GetAlignment(global));
            root->offset = (uint32_t)wf_round_up(l->static_shared_size, alignment);
            root->size = size;
            l->static_shared_size = (uint32_t)wf_min(root->offset + size, WF_MAX_TYPE_SIZE);
        }
    } else if (wf_llvm.IsDeclaration(global)) {
        wf_refuse(l, "the variable '%s' is declared but not defined", wf_llvm_name(global));
    } else if (wf_llvm.IsGlobalConstant(global) && !wf_llvm.IsExternallyInitialized(global)) {
        wf_add_root(l, WF_ROOT_PRIVATE, global)->size = size;
    } else {
        wf_root *root = wf_add_root(l, WF_ROOT_BUFFER, global);
        root->size = size;
        wf_declare_device_variable(l, root);
    }
}

static void add_local(wf_lowering *l, LLVMValueRef allocation) {
    LLVMValueRef count = wf_operand(allocation, 0);
    if (!wf_llvm.IsAConstantInt(count) || wf_llvm.ConstIntGetSExtValue(count) != 1) {
        wf_refuse(l, "alloca() and arrays of variable length are not supported");
    }
    uint32_t size = size_of_variable(l, wf_llvm.GetAllocatedType(allocation));
    wf_add_root(l, WF_ROOT_PRIVATE, allocation)->size = size;
}

/* ---- Sets ---- */

static bool unite(wf_root_set *into, const wf_root_set *more) {
    uint64_t added = 0;
    for (size_t n = 0; n < WF_COUNT(into->bits); n++) {
        added |= more->bits[n] & ~into->bits[n];
        into->bits[n] |= more->bits[n];
    }
    return added != 0;
}

static bool leads_to_variable(const wf_root_set *set) {
    return (set->bits[0] >> 1 | set->bits[1] | set->bits[2] | set->bits[3]) != 0;
}

static bool can_hold_pointer(LLVMTypeRef type) {
    unsigned kind = wf_llvm.GetTypeKind(type);
    bool holds = kind == WF_LLVM_PointerTypeKind ||
                 (kind == WF_LLVM_IntegerTypeKind && wf_llvm.GetIntTypeWidth(type) == 64);
    uint32_t parts = wf_llvm_part_count(type);
    for (uint32_t n = 0; !holds && n < (kind == WF_LLVM_StructTypeKind ? parts : parts > 0); n++) {
        holds = can_hold_pointer(wf_llvm_part(type, n));
    }
    return holds;
}

/* The bytes of the narrowest scalar in a type, as a power of two. */
static uint32_t narrowest_scalar(wf_lowering *l, LLVMTypeRef type) {
    if (!wf_is_composite(type)) {
        return wf_alignment_of(wf_divide_up(wf_scalar_of(l, type).bits, 8));
    }
    uint32_t least = WF_WIDEST_ACCESS;
    for (uint32_t n = 0; n < wf_llvm_part_count(type); n++) {
        least = (uint32_t)wf_min(least, narrowest_scalar(l, wf_llvm_part(type, n)));
    }
    return least;
}

/* ---- Accesses ---- */

/* Notes an access of `width` bytes at a time, and gives the roots of what it may load. */
static wf_root_set note_access(wf_lowering *l, LLVMValueRef pointer, uint32_t width, bool writes) {
    const wf_root_set *roots = &wf_traced(l, pointer)->roots;
    wf_root_set loaded = {{0}};
    for (uint32_t n = 0; n < l->root_count; n++) {
        wf_root *root = &l->roots[n];
        if (wf_has_root(roots, n)) {
            root->narrowest = (uint32_t)wf_min(root->narrowest, width);
            root->written |= writes;
            unite(&loaded, &root->contents);
        }
    }
    return loaded;
}

/* The number of a root means nothing outside the dispatch, so it must not be kept in a buffer. */
static bool note_stored(wf_lowering *l, LLVMValueRef pointer, const wf_root_set *stored) {
    const wf_root_set *roots = &wf_traced(l, pointer)->roots;
    bool changed = false;
    for (uint32_t n = 0; n < l->root_count; n++) {
        wf_root *root = &l->roots[n];
        bool lasting = root->kind == WF_ROOT_BUFFER || root->kind == WF_ROOT_ADDRESS;
        if (wf_has_root(roots, n) && lasting && leads_to_variable(stored)) {
            wf_refuse(l, "storing a pointer to a parameter or a variable in global memory is not "
                         "supported; pass its address, from weft_buffer_address(), as a value");
        }
        changed |= wf_has_root(roots, n) && unite(&root->contents, stored);
    }
    return changed;
}

static wf_root_set note_typed(wf_lowering *l, LLVMValueRef inst, LLVMValueRef pointer,
                              LLVMValueRef stored, bool *changed) {
    uint32_t width = narrowest_scalar(l, wf_llvm.TypeOf(stored ? stored : inst));
    if (stored) {
        *changed |= note_stored(l, pointer, &wf_traced(l, stored)->roots);
    }
    return note_access(l, pointer, (uint32_t)wf_min(width, wf_llvm.GetAlignment(inst)), stored);
}

/* ---- Values ---- */

static uint32_t low_bits_of_gep(wf_lowering *l, LLVMValueRef gep) {
    if (wf_llvm_kind(gep) != WF_LLVM_PointerTypeKind) {
        wf_refuse_current(l);
    }
    uint64_t bits = wf_traced(l, wf_operand(gep, 0))->low_bits;
    LLVMTypeRef type = NULL;
    for (int n = 1; n < wf_llvm.GetNumOperands(gep); n++) {
        wf_gep_step step = wf_read_gep_step(l, gep, (unsigned)n, &type);
        bits |= (uint64_t)(step.stride | step.offset);
    }
    return bits & ALL_LOW_BITS;
}

/* Gives a value the roots of its operands. */
static void follow_operands(wf_lowering *l, LLVMValueRef value, wf_llvm_entry *found) {
    unsigned opcode = wf_llvm_opcode(value);
    int count = opcode == WF_LLVM_GetElementPtr ? 1
                : opcode == WF_LLVM_Call        ? (int)wf_llvm.GetNumArgOperands(value)
                                                : wf_llvm.GetNumOperands(value);
    for (int n = 0; n < count; n++) {
        const wf_llvm_entry *operand = wf_traced(l, wf_operand(value, (unsigned)n));
        unite(&found->roots, &operand->roots);
        found->low_bits |= operand->low_bits;
    }
    if (opcode == WF_LLVM_GetElementPtr) {
        found->low_bits = low_bits_of_gep(l, value);
    } else if (opcode == WF_LLVM_Sub && wf_llvm_opcode(wf_operand(value, 1)) == WF_LLVM_PtrToInt) {
        found->roots = (wf_root_set){{0}}; /* it is a distance */
    } else if (opcode != WF_LLVM_PHI && opcode != WF_LLVM_Select &&
               opcode != WF_LLVM_AddrSpaceCast && opcode != WF_LLVM_Freeze) {
        found->low_bits = ALL_LOW_BITS;
    }
}

const wf_llvm_entry *wf_traced(wf_lowering *l, LLVMValueRef value) {
    wf_llvm_entry *entry = wf_entry_of(l, value);
    if (entry->own_root || wf_llvm.IsAInstruction(value)) {
        return entry;
    }
    if (wf_llvm.IsAGlobalVariable(value)) {
        add_global(l, value);
    } else if (wf_llvm.IsAFunction(value)) {
        wf_refuse(l, "a pointer to the function '%s' is not supported",
                  wf_llvm_source_name(l->unit->context, value));
    } else if (wf_llvm.IsAArgument(value) && can_hold_pointer(wf_llvm.TypeOf(value))) {
        entry->roots = ADDRESSES;
    } else if (wf_llvm.IsAConstant(value)) {
        follow_operands(l, value, entry);
        entry->low_bits = wf_llvm.IsAConstantExpr(value) ? entry->low_bits : 0;
    }
    return entry;
}

static bool is_empty(const wf_root_set *set) {
    return !wf_has_root(set, 0) && !leads_to_variable(set);
}

/* With `guess`, a pointer that came from no other is taken for an address. */
static bool trace(wf_lowering *l, LLVMValueRef inst, bool guess) {
    wf_llvm_entry *entry = wf_entry_of(l, inst), found = {.low_bits = ALL_LOW_BITS};
    unsigned opcode = wf_llvm_opcode(inst);
    bool changed = false;
    wf_block_move move;
    if (opcode == WF_LLVM_Alloca || wf_is_print(inst) ||
        inst == wf_llvm.GetBasicBlockTerminator(wf_llvm.GetInstructionParent(inst))) {
        return false;
    }
    if (opcode == WF_LLVM_Load) {
        found.roots = note_typed(l, inst, wf_operand(inst, 0), NULL, &changed);
    } else if (opcode == WF_LLVM_Store) {
        note_typed(l, inst, wf_operand(inst, 1), wf_operand(inst, 0), &changed);
    } else if (opcode == WF_LLVM_AtomicRMW || opcode == WF_LLVM_AtomicCmpXchg) {
        LLVMValueRef stored = wf_operand(inst, opcode == WF_LLVM_AtomicRMW ? 1 : 2);
        found.roots = note_typed(l, inst, wf_operand(inst, 0), stored, &changed);
    } else if (wf_matrix_destination(inst)) {
        note_access(l, wf_matrix_destination(inst), WF_WIDEST_ACCESS, true);
    } else if (wf_is_block_move(inst, &move)) {
        wf_root_set copied = move.from ? note_access(l, move.from, move.step, false) : found.roots;
        note_access(l, move.to, move.step, true);
        changed = note_stored(l, move.to, &copied);
    } else {
        found.low_bits = 0;
        follow_operands(l, inst, &found);
    }
    if (guess && is_empty(&found.roots) && wf_llvm_kind(inst) == WF_LLVM_PointerTypeKind &&
        (opcode == WF_LLVM_IntToPtr || opcode == WF_LLVM_Load)) {
        found.roots = ADDRESSES;
    }
    if (can_hold_pointer(wf_llvm.TypeOf(inst))) {
        changed |= unite(&entry->roots, &found.roots) || found.low_bits & ~entry->low_bits;
        entry->low_bits |= found.low_bits;
    }
    return changed;
}

static bool trace_all(wf_lowering *l, bool guess) {
    bool changed = false;
    WF_EACH_BLOCK(block, l->unit->kernel) {
        WF_EACH_INSTRUCTION(inst, block) {
            l->current = inst;
            changed |= trace(l, inst, guess);
        }
    }
    return changed;
}

void wf_trace_pointers(wf_lowering *l) {
    l->roots[0].contents = ADDRESSES;
    WF_EACH_BLOCK(block, l->unit->kernel) {
        WF_EACH_INSTRUCTION(inst, block) {
            l->current = inst;
            l->fences |= wf_is_device_fence(inst);
            l->has_matrices |= wf_is_matrix_call(inst);
            if (wf_llvm_opcode(inst) == WF_LLVM_Alloca) {
                add_local(l, inst);
            }
        }
    }
    while (trace_all(l, false) || trace_all(l, true)) {
    }
    l->current = NULL;
}
