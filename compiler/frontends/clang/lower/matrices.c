/* The primitives of include/mma.h, as cooperative matrices.
 *
 * A fragment is an array of scalars to LLVM. Each primitive gathers those into a matrix, or takes a
 * matrix apart. Only the driver knows how many an invocation has, so both are loops. */
#include "compiler/frontends/clang/lower/lower.h"

#include <string.h>

#define PREFIX "__weft_matrix_"

enum { USE_A, USE_B, USE_SUMS };
/* The arguments of a load and a store, and those of a product. */
enum { USE, TYPE, ROWS, COLUMNS, BY_COLUMNS, POINTER, STRIDE, STORED };
enum { FACTOR_TYPE, SUM_TYPE, M, N, K, FIRST_FACTOR, SECOND_FACTOR, SUMS };
enum { SIGNED_FACTORS = 3, SIGNED_SUMS = 12 }; /* operands of the product */

bool wf_is_matrix_call(LLVMValueRef inst) {
    return strstr(wf_llvm_callee(inst), PREFIX) != NULL;
}

LLVMValueRef wf_matrix_destination(LLVMValueRef inst) {
    return strstr(wf_llvm_callee(inst), PREFIX "store") ? wf_operand(inst, POINTER) : NULL;
}

static wf_id element_type(wf_lowering *l, weft_type type) {
    uint32_t width = 8 * (uint32_t)weft_type_size(type);
    if (!width) {
        wf_refuse_current(l);
    }
    l->has_bfloat |= type == WEFT_TYPE_BF16;
    return type == WEFT_TYPE_BF16  ? wf_intern(l->ir, SpvOpTypeFloat, 0, WF_WORDS(width, 0))
           : type <= WEFT_TYPE_F64 ? wf_float_type(l->ir, width)
                                   : wf_int_type(l->ir, width);
}

static wf_id matrix_type(wf_lowering *l, weft_type type, uint32_t rows, uint32_t columns,
                         uint32_t use) {
    wf_ir *ir = l->ir;
    return wf_intern(ir, WF_OP_TYPE_COOPERATIVE, 0,
                     WF_WORDS(element_type(l, type), wf_uint(ir, SpvScopeSubgroup),
                              wf_uint(ir, rows), wf_uint(ir, columns), wf_uint(ir, use)));
}

/* Between a leaf's holder and a matrix's element. A bfloat16 is held as its bits. */
static wf_id convert(wf_ir *ir, wf_id value, wf_id type) {
    if (wf_is_bfloat(ir, wf_def(ir, value)->type)) {
        value = wf_build(ir, SpvOpBitcast, wf_int_type(ir, 16), value);
    }
    if (wf_type_of(ir, value)->op == SpvOpTypeInt) {
        value = wf_resize(ir, value, wf_scalar_width(ir, type));
    }
    return wf_is_bfloat(ir, type) ? wf_build(ir, SpvOpBitcast, type, value) : value;
}

static wf_id point_to(wf_ir *ir, wf_id variable, wf_id element, wf_id index) {
    return wf_build(ir, SpvOpAccessChain, wf_pointer_type(ir, SpvStorageClassFunction, element),
                    variable, index);
}

/* Copies an invocation's share of a matrix between two variables, an array and that matrix. */
static void copy_elements(wf_ir *ir, wf_id matrix, wf_id from, wf_id to) {
    wf_id word = wf_int_type(ir, 32), counter = wf_local(ir, word);
    wf_id count = wf_build(ir, WF_OP_COOPERATIVE_LENGTH, word, matrix);
    wf_id element = wf_def(ir, matrix)->args[0];
    wf_store(ir, counter, wf_uint(ir, 0));
    const wf_loop loop = wf_open_loop(ir);
    wf_def(ir, loop.header)->next->args[2] = SpvLoopControlUnrollMask;
    wf_id index = wf_load(ir, counter);
    wf_continue_while_below(ir, &loop, index, count);
    wf_store(ir, point_to(ir, to, element, index), wf_load(ir, point_to(ir, from, element, index)));
    wf_store(ir, counter, wf_binary_by(ir, SpvOpIAdd, index, 1));
    wf_close_loop(ir, &loop);
}

static wf_id array_for(wf_ir *ir, wf_id matrix, uint32_t count) {
    return wf_intern(ir, SpvOpTypeArray, 0,
                     WF_WORDS(wf_def(ir, matrix)->args[0], wf_uint(ir, count)));
}

static wf_id gather(wf_lowering *l, wf_id type, LLVMValueRef fragment) {
    wf_ir *ir = l->ir;
    wf_id whole = wf_entry_of(l, fragment)->matrix;
    if (whole && wf_def(ir, whole)->type == type &&
        wf_llvm.GetInstructionParent(fragment) == l->block) {
        return whole;
    }
    const wf_leaf *leaves = wf_leaves_of(l, fragment);
    uint32_t count = wf_leaf_count(l, wf_llvm.TypeOf(fragment));
    wf_id element = wf_def(ir, type)->args[0];
    wf_id array = wf_local(ir, array_for(ir, type, count)), matrix = wf_local(ir, type);
    for (uint32_t n = 0; n < count; n++) {
        wf_id value = convert(ir, leaves[n].id, element);
        wf_store(ir, point_to(ir, array, element, wf_uint(ir, n)), value);
    }
    copy_elements(ir, type, array, matrix);
    return wf_load(ir, matrix);
}

/* The leaves past the invocation's share are zero. */
static wf_leaf *scatter(wf_lowering *l, wf_id value, LLVMValueRef call) {
    wf_ir *ir = l->ir;
    LLVMTypeRef fragment = wf_llvm.TypeOf(call);
    uint32_t count = wf_leaf_count(l, fragment);
    wf_id type = wf_def(ir, value)->type, element = wf_def(ir, type)->args[0];
    wf_id array = wf_local(ir, array_for(ir, type, count)), matrix = wf_local(ir, type);
    wf_entry_of(l, call)->matrix = value;
    wf_store(ir, array, wf_zero(ir, array_for(ir, type, count)));
    wf_store(ir, matrix, value);
    copy_elements(ir, type, matrix, array);
    wf_leaf *leaves = wf_new_leaves(l, fragment);
    for (uint32_t n = 0; n < count; n++) {
        leaves[n].id = convert(ir, wf_load(ir, point_to(ir, array, element, wf_uint(ir, n))),
                               wf_holder(ir, wf_scalar_of(l, fragment)));
    }
    return leaves;
}

static wf_root *only_root(wf_lowering *l, LLVMValueRef pointer) {
    const wf_root_set *roots = &wf_traced(l, pointer)->roots;
    wf_root *root = NULL;
    uint32_t count = 0;
    for (uint32_t n = 0; n < l->root_count; n++) {
        count += wf_has_root(roots, n);
        root = wf_has_root(roots, n) ? &l->roots[n] : root;
    }
    if (count != 1 || (root->kind != WF_ROOT_BUFFER && root->kind != WF_ROOT_SHARED)) {
        wf_refuse(l, "a pointer that wmma takes must lead into one parameter or shared array");
    }
    return root;
}

static wf_leaf *load_or_store(wf_lowering *l, LLVMValueRef call) {
    wf_ir *ir = l->ir;
    bool stores = wf_matrix_destination(call);
    weft_type scalar = wf_literal(l, call, TYPE);
    wf_id type = matrix_type(l, scalar, wf_literal(l, call, ROWS), wf_literal(l, call, COLUMNS),
                             wf_literal(l, call, USE));
    wf_id stored = stores ? gather(l, type, wf_operand(call, STORED)) : 0;
    wf_root *root = only_root(l, wf_operand(call, POINTER));
    wf_id element = scalar == WEFT_TYPE_BF16 ? wf_int_type(ir, 16) : element_type(l, scalar);
    wf_leaf at = *wf_leaves_of(l, wf_operand(call, POINTER));
    uint32_t args[4 + WF_MAX_ACCESS_OPERANDS] = {wf_point_into(l, root, at, element, false),
                                                 stored};
    uint32_t count = stores ? 2 : 1;
    args[count++] = wf_uint(ir, wf_literal(l, call, BY_COLUMNS));
    args[count++] = wf_leaves_of(l, wf_operand(call, STRIDE))->id;
    count += wf_access_operands(l, root, element, stores, false, args + count);
    wf_id loaded =
        wf_insert(ir, wf_create(ir, stores ? WF_OP_COOPERATIVE_STORE : WF_OP_COOPERATIVE_LOAD,
                                stores ? 0 : type, count, args));
    return stores ? NULL : scatter(l, loaded, call);
}

static wf_leaf *multiply(wf_lowering *l, LLVMValueRef call) {
    weft_type factor = wf_literal(l, call, FACTOR_TYPE), sum = wf_literal(l, call, SUM_TYPE);
    uint32_t m = wf_literal(l, call, M), n = wf_literal(l, call, N), k = wf_literal(l, call, K);
    wf_id type = matrix_type(l, sum, m, n, USE_SUMS);
    wf_id a = gather(l, matrix_type(l, factor, m, k, USE_A), wf_operand(call, FIRST_FACTOR));
    wf_id b = gather(l, matrix_type(l, factor, k, n, USE_B), wf_operand(call, SECOND_FACTOR));
    wf_id c = gather(l, type, wf_operand(call, SUMS));
    uint32_t signs = factor == WEFT_TYPE_I8 ? SIGNED_FACTORS | SIGNED_SUMS : 0;
    return scatter(l, wf_build(l->ir, WF_OP_COOPERATIVE_MUL_ADD, type, a, b, c, signs), call);
}

wf_leaf *wf_lower_matrix_call(wf_lowering *l, LLVMValueRef call) {
    bool product = strstr(wf_llvm_callee(call), PREFIX "multiply") != NULL;
    if (wf_llvm.GetNumArgOperands(call) != (product || wf_matrix_destination(call) ? 8U : 7U)) {
        wf_refuse_current(l);
    }
    return product ? multiply(l, call) : load_or_store(l, call);
}
