/* Types, constants, and the leaves of values within and between blocks. */
#include "compiler/frontends/clang/lower/lower.h"

#include <stdio.h>
#include <string.h>

#define MAX_LEAVES 4096
#define MAX_CONSTANT_PARTS 65000 /* one SPIR-V instruction holds few more */

/* ---- Types ---- */

bool wf_is_composite(LLVMTypeRef type) {
    unsigned kind = wf_llvm.GetTypeKind(type);
    return kind == WF_LLVM_StructTypeKind || kind == WF_LLVM_ArrayTypeKind ||
           kind == WF_LLVM_VectorTypeKind;
}

uint32_t wf_llvm_part_count(LLVMTypeRef type) {
    switch (wf_llvm.GetTypeKind(type)) {
    case WF_LLVM_StructTypeKind:
        return wf_llvm.CountStructElementTypes(type);
    case WF_LLVM_ArrayTypeKind:
        return (uint32_t)wf_min(wf_llvm.GetArrayLength2(type), UINT32_MAX);
    case WF_LLVM_VectorTypeKind:
        return wf_llvm.GetVectorSize(type);
    default:
        return 0;
    }
}

LLVMTypeRef wf_llvm_part(LLVMTypeRef type, uint32_t n) {
    return wf_llvm.GetTypeKind(type) == WF_LLVM_StructTypeKind
               ? wf_llvm.StructGetTypeAtIndex(type, n)
               : wf_llvm.GetElementType(type);
}

uint64_t wf_llvm_part_offset(const wf_lowering *l, LLVMTypeRef type, uint32_t n) {
    return wf_llvm.GetTypeKind(type) == WF_LLVM_StructTypeKind
               ? wf_llvm.OffsetOfElement(l->layout, type, n)
               : n * wf_llvm.ABISizeOfType(l->layout, wf_llvm.GetElementType(type));
}

uint32_t wf_leaf_count(wf_lowering *l, LLVMTypeRef type) {
    uint32_t count = !wf_is_composite(type) && wf_llvm.GetTypeKind(type) != WF_LLVM_VoidTypeKind;
    for (uint32_t n = 0; n < wf_llvm_part_count(type); n++) {
        count += wf_leaf_count(l, wf_llvm_part(type, n));
        if (count > MAX_LEAVES) {
            wf_refuse(l, "a value of over %d scalars is not supported", MAX_LEAVES);
        }
    }
    return count;
}

wf_scalar wf_scalar_of(wf_lowering *l, LLVMTypeRef type) {
    unsigned kind = wf_llvm.GetTypeKind(type);
    if (kind == WF_LLVM_VectorTypeKind) {
        return wf_scalar_of(l, wf_llvm.GetElementType(type));
    }
    if (kind >= WF_LLVM_HalfTypeKind && kind <= WF_LLVM_DoubleTypeKind) {
        return (wf_scalar){16U << (kind - WF_LLVM_HalfTypeKind), .real = true};
    }
    if (kind == WF_LLVM_PointerTypeKind) {
        return (wf_scalar){64, .pointer = true};
    }
    if (kind == WF_LLVM_IntegerTypeKind && wf_llvm.GetIntTypeWidth(type) <= 64) {
        return (wf_scalar){.bits = wf_llvm.GetIntTypeWidth(type)};
    }
    char name[64];
    char *printed = wf_llvm.PrintTypeToString(type);
    (void)snprintf(name, sizeof name, "%s", printed);
    wf_llvm.DisposeMessage(printed);
    wf_refuse(l, "the type %s is not supported", name);
}

wf_id wf_holder(wf_ir *ir, wf_scalar scalar) {
    if (scalar.real) {
        return wf_float_type(ir, scalar.bits);
    }
    return scalar.bits == 1 ? wf_bool_type(ir) : wf_int_type(ir, scalar.bits > 32 ? 64 : 32);
}

wf_leaf *wf_new_leaves(wf_lowering *l, LLVMTypeRef type) {
    return wf_ir_alloc(l->ir, wf_leaf_count(l, type), sizeof(wf_leaf));
}

/* ---- Constants ---- */

static uint64_t bits_of(wf_lowering *l, LLVMValueRef constant) {
    wf_scalar scalar = wf_scalar_of(l, wf_llvm.TypeOf(constant));
    if (wf_llvm.IsNull(constant) || wf_llvm.IsUndef(constant)) {
        return 0;
    }
    if (wf_llvm.IsAConstantFP(constant)) {
        LLVMTypeRef integer = wf_llvm.IntTypeInContext(l->unit->context, scalar.bits);
        constant = wf_llvm.ConstBitCast(constant, integer);
    }
    if (!wf_llvm.IsAConstantInt(constant)) {
        wf_refuse(l, "a pointer in the initial value of a variable is not supported, and neither "
                     "are virtual functions");
    }
    return (uint64_t)wf_llvm.ConstIntGetSExtValue(constant) & wf_width_mask(scalar.bits);
}

static void put_bytes(wf_lowering *l, LLVMValueRef constant, uint8_t *to) {
    LLVMTypeRef type = wf_llvm.TypeOf(constant);
    if (wf_llvm.IsNull(constant) || wf_llvm.IsUndef(constant)) {
        return;
    }
    for (uint32_t n = 0; n < wf_llvm_part_count(type); n++) {
        put_bytes(l, wf_llvm.GetAggregateElement(constant, n),
                  to + wf_llvm_part_offset(l, type, n));
    }
    for (uint64_t bits = wf_is_composite(type) ? 0 : bits_of(l, constant); bits; bits >>= 8) {
        *to++ = (uint8_t)bits;
    }
}

const uint8_t *wf_constant_bytes(wf_lowering *l, LLVMValueRef constant) {
    uint64_t size = wf_llvm.ABISizeOfType(l->layout, wf_llvm.TypeOf(constant));
    uint8_t *bytes = wf_ir_alloc(l->ir, size + 4, 1);
    put_bytes(l, constant, bytes);
    return bytes;
}

wf_id wf_constant_array(wf_lowering *l, const uint8_t *bytes, uint32_t width, uint32_t length) {
    wf_ir *ir = l->ir;
    if (length > MAX_CONSTANT_PARTS) {
        wf_refuse(l, "a variable's initial value has over %d parts", MAX_CONSTANT_PARTS);
    }
    wf_id *parts = wf_ir_alloc(ir, length, sizeof *parts);
    for (uint32_t n = 0; n < length; n++) {
        uint32_t word = 0;
        memcpy(&word, bytes + n * width, width);
        parts[n] = wf_uint(ir, word);
    }
    wf_id type =
        wf_intern(ir, SpvOpTypeArray, 0, WF_WORDS(wf_int_type(ir, 32), wf_uint(ir, length)));
    return wf_intern(ir, SpvOpConstantComposite, type, length, parts);
}

static wf_leaf *constant_leaves(wf_lowering *l, LLVMValueRef constant) {
    LLVMTypeRef type = wf_llvm.TypeOf(constant);
    if (wf_llvm.IsAConstantExpr(constant)) {
        return wf_lower_operation(l, constant);
    }
    wf_leaf *leaves = wf_new_leaves(l, type);
    for (uint32_t n = 0, at = 0; n < wf_llvm_part_count(type); n++) {
        uint32_t count = wf_leaf_count(l, wf_llvm_part(type, n));
        memcpy(leaves + at, wf_leaves_of(l, wf_llvm.GetAggregateElement(constant, n)),
               count * sizeof *leaves);
        at += count;
    }
    if (wf_llvm.GetTypeKind(type) == WF_LLVM_PointerTypeKind) {
        *leaves = wf_root_pointer(l->ir, 0); /* null */
    } else if (!wf_is_composite(type)) {
        leaves->id =
            wf_constant(l->ir, wf_holder(l->ir, wf_scalar_of(l, type)), bits_of(l, constant));
    }
    return leaves;
}

/* ---- Between blocks ---- */

/* A variable that holds the value. A constant stands for itself. */
static wf_id save(wf_ir *ir, wf_id value) {
    if (!value || wf_is_constant(ir, value)) {
        return value;
    }
    wf_id variable = wf_local(ir, wf_def(ir, value)->type);
    wf_store(ir, variable, value);
    return variable;
}

static wf_id restore(wf_ir *ir, wf_id saved) {
    return saved && wf_def(ir, saved)->op == SpvOpVariable ? wf_load(ir, saved) : saved;
}

static wf_leaf *map_leaves(wf_lowering *l, LLVMValueRef value, const wf_leaf *leaves,
                           wf_id (*change)(wf_ir *, wf_id)) {
    uint32_t count = wf_leaf_count(l, wf_llvm.TypeOf(value));
    wf_leaf *changed = wf_ir_alloc(l->ir, count, sizeof *changed);
    for (uint32_t n = 0; n < count; n++) {
        changed[n] = leaves[n];
        changed[n].id = change(l->ir, leaves[n].id);
        changed[n].root = change(l->ir, leaves[n].root);
    }
    return changed;
}

/* An index may be read by a getelementptr that does not use it directly, so every integer of 64
 * bits is saved. */
static bool may_be_used_elsewhere(const wf_lowering *l, LLVMValueRef inst) {
    for (LLVMUseRef use = wf_llvm.GetFirstUse(inst); use; use = wf_llvm.GetNextUse(use)) {
        LLVMValueRef user = wf_llvm.GetUser(use);
        if (wf_llvm.GetInstructionParent(user) != l->block || wf_llvm_opcode(user) == WF_LLVM_PHI) {
            return true;
        }
    }
    return wf_llvm_kind(inst) == WF_LLVM_IntegerTypeKind &&
           wf_llvm.GetIntTypeWidth(wf_llvm.TypeOf(inst)) == 64;
}

void wf_define(wf_lowering *l, LLVMValueRef inst, wf_leaf *leaves) {
    wf_llvm_entry *entry = wf_entry_of(l, inst);
    entry->leaves = leaves;
    if (may_be_used_elsewhere(l, inst)) {
        entry->variables = map_leaves(l, inst, leaves, save);
    }
}

const wf_leaf *wf_leaves_of(wf_lowering *l, LLVMValueRef value) {
    const wf_llvm_entry *entry = wf_traced(l, value);
    if (entry->own_root) {
        wf_leaf *leaf = wf_ir_alloc(l->ir, 1, sizeof *leaf);
        *leaf = wf_root_pointer(l->ir, entry->own_root);
        return leaf;
    }
    if (!entry->leaves) {
        return constant_leaves(l, value);
    }
    return entry->variables && wf_llvm.GetInstructionParent(value) != l->block
               ? map_leaves(l, value, entry->variables, restore)
               : entry->leaves;
}

/* ---- Phis ---- */

static wf_leaf *declare_inputs(wf_lowering *l, LLVMTypeRef type, uint32_t unit, wf_leaf *next) {
    wf_ir *ir = l->ir;
    for (uint32_t n = 0; n < wf_llvm_part_count(type); n++) {
        next = declare_inputs(l, wf_llvm_part(type, n), unit, next);
    }
    if (wf_is_composite(type)) {
        return next;
    }
    wf_scalar scalar = wf_scalar_of(l, type);
    *next = (wf_leaf){wf_local(ir, wf_holder(ir, scalar)),
                      scalar.pointer ? wf_local(ir, wf_int_type(ir, 32)) : 0, 0, unit};
    return next + 1;
}

static const wf_leaf *inputs_of(wf_lowering *l, LLVMValueRef phi) {
    wf_llvm_entry *entry = wf_entry_of(l, phi);
    if (!entry->inputs) {
        entry->inputs = wf_new_leaves(l, wf_llvm.TypeOf(phi));
        declare_inputs(l, wf_llvm.TypeOf(phi), wf_common_unit(l, phi), entry->inputs);
    }
    return entry->inputs;
}

wf_leaf *wf_load_phi(wf_lowering *l, LLVMValueRef phi) {
    return map_leaves(l, phi, inputs_of(l, phi), restore);
}

void wf_store_phi(wf_lowering *l, LLVMValueRef phi, LLVMValueRef input) {
    const wf_leaf *variables = inputs_of(l, phi), *leaves = wf_leaves_of(l, input);
    for (uint32_t n = 0, count = wf_leaf_count(l, wf_llvm.TypeOf(phi)); n < count; n++) {
        if (variables[n].root) {
            wf_store(l->ir, variables[n].root, leaves[n].root);
        }
        wf_store(l->ir, variables[n].id,
                 variables[n].root ? wf_offset_in(l->ir, leaves[n], variables[n].unit)
                                   : leaves[n].id);
    }
}
