/* Arithmetic on pointers. Offsets are counted in the largest unit that divides them, so that the
 * usual access, a[i], needs no multiplication or shift. */
#include "compiler/frontends/clang/lower/lower.h"

/* As an integer, a pointer has the number of its root in the top byte. No device has addresses
 * there but those of all zeros and, on AMD's GPUs, all ones. */
#define ROOT_SHIFT 56

wf_leaf wf_root_pointer(wf_ir *ir, uint32_t root) {
    return (wf_leaf){wf_zero(ir, wf_int_type(ir, 64)), wf_uint(ir, root), 0, WF_WIDEST_ACCESS};
}

static bool is_zero(const wf_ir *ir, wf_id value) {
    return wf_is_constant(ir, value) && wf_constant_bits(ir, value) == 0;
}

wf_leaf wf_advance_pointer(wf_ir *ir, wf_leaf pointer, wf_id index, int64_t stride) {
    uint32_t unit = wf_alignment_of((uint64_t)stride | pointer.unit);
    wf_id before = wf_binary_by(ir, SpvOpIMul, pointer.id, pointer.unit / unit);
    wf_id added = wf_binary_by(ir, SpvOpIMul, index, (uint64_t)(stride / unit));
    pointer.id = wf_binary(ir, SpvOpIAdd, before, added);
    pointer.unit = unit;
    return pointer;
}

wf_leaf wf_lower_gep(wf_lowering *l, LLVMValueRef gep) {
    wf_ir *ir = l->ir;
    wf_leaf pointer = *wf_leaves_of(l, wf_operand(gep, 0));
    LLVMTypeRef type = NULL;
    for (int n = 1; n < wf_llvm.GetNumOperands(gep); n++) {
        wf_gep_step step = wf_read_gep_step(l, gep, (unsigned)n, &type);
        pointer.offset = (int64_t)((uint64_t)pointer.offset + (uint64_t)step.offset);
        if (step.value) {
            wf_scalar scalar = wf_scalar_of(l, wf_llvm.TypeOf(step.value));
            wf_id index = wf_to_bits(ir, wf_leaves_of(l, step.value)->id, scalar);
            index = wf_build(ir, SpvOpSConvert, wf_int_type(ir, 64),
                             wf_sign_upper(ir, index, scalar.bits));
            pointer = wf_advance_pointer(ir, pointer, index, step.stride);
        }
    }
    return pointer;
}

wf_id wf_offset_in(wf_ir *ir, wf_leaf pointer, uint32_t unit) {
    uint32_t common = wf_alignment_of(pointer.unit | unit);
    int shift = __builtin_ctz(common);
    wf_id count = wf_binary_by(ir, SpvOpIMul, pointer.id, pointer.unit / common);
    count = wf_binary_by(ir, SpvOpIAdd, count, (uint64_t)(pointer.offset >> shift));
    return common == unit ? count
                          : wf_binary_by(ir, SpvOpShiftRightArithmetic, count,
                                         (uint64_t)(__builtin_ctz(unit) - shift));
}

uint32_t wf_common_unit(wf_lowering *l, LLVMValueRef value) {
    return wf_llvm_kind(value) == WF_LLVM_PointerTypeKind
               ? wf_alignment_of(wf_traced(l, value)->low_bits)
               : 1;
}

wf_id wf_encode_pointer(wf_ir *ir, wf_leaf pointer) {
    wf_id root =
        wf_binary_by(ir, SpvOpShiftLeftLogical, wf_resize(ir, pointer.root, 64), ROOT_SHIFT);
    return wf_binary(ir, SpvOpIAdd, root, wf_offset_in(ir, pointer, 1));
}

wf_leaf wf_decode_pointer(wf_ir *ir, wf_id integer, const wf_root_set *roots) {
    if (!(roots->bits[0] >> 1 | roots->bits[1] | roots->bits[2] | roots->bits[3])) {
        return (wf_leaf){integer, wf_uint(ir, 0), 0, 1};
    }
    /* Rounding to the nearest undoes the borrow of a negative offset. */
    wf_id root = wf_binary_by(ir, SpvOpIAdd, integer, 1ULL << (ROOT_SHIFT - 1));
    root = wf_binary_by(ir, SpvOpShiftRightLogical, root, ROOT_SHIFT);
    wf_id start = wf_binary_by(ir, SpvOpShiftLeftLogical, root, ROOT_SHIFT);
    return (wf_leaf){wf_binary(ir, SpvOpISub, integer, start), wf_resize(ir, root, 32), 0, 1};
}

wf_id wf_is_null(wf_lowering *l, wf_leaf pointer, const wf_root_set *roots) {
    wf_ir *ir = l->ir;
    wf_id zero = wf_uint(ir, 0), null = wf_compare(ir, SpvOpIEqual, pointer.root, zero);
    if (wf_has_root(roots, 0) && !is_zero(ir, null)) {
        wf_id address = wf_offset_in(ir, pointer, 1);
        null = wf_both(ir, null,
                       wf_compare(ir, SpvOpIEqual, address, wf_zero(ir, wf_int_type(ir, 64))));
    }
    for (uint32_t n = 1; n < l->root_count; n++) {
        wf_root *root = &l->roots[n];
        if (wf_has_root(roots, n) && root->kind == WF_ROOT_BUFFER && root->set == 0) {
            wf_id bytes = wf_buffer_view(l, root, wf_int_type(ir, 8), false);
            wf_id size = wf_build(ir, SpvOpArrayLength, wf_int_type(ir, 32), bytes, 0);
            wf_id chosen = wf_compare(ir, SpvOpIEqual, pointer.root, wf_uint(ir, n));
            null = wf_binary(ir, SpvOpLogicalOr, null,
                             wf_both(ir, chosen, wf_compare(ir, SpvOpIEqual, size, zero)));
        }
    }
    return null;
}
