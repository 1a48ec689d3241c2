/* Making and changing IR. */
#ifndef WEFT_COMPILER_BUILD_H
#define WEFT_COMPILER_BUILD_H

#include "base/util.h"
#include "compiler/ir/ir.h"

#define WF_MAX_INSTRUCTIONS (1U << 21)
#define WF_MAX_TYPE_SIZE (1U << 30)

/* Expands to a count and an array. */
#define WF_WORDS(...)                                                                              \
    (uint32_t)(sizeof((uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t)), (const uint32_t[]) {         \
        __VA_ARGS__                                                                                \
    }

/* The operands of a WF_OP_PLACE. */
enum { WF_PLACE_SLOT, WF_PLACE_OFFSET, WF_PLACE_BASE, WF_PLACE_GUARD, WF_PLACE_TERMS };
enum { WF_TERM_WORDS = 3, WF_MAX_TERMS = 16 };

/* ---- Instructions ---- */

/* Creates an instruction that is in no list yet. Null `args` stands for zeros. */
__attribute__((returns_nonnull)) wf_inst *wf_create(wf_ir *ir, uint32_t op, wf_id type,
                                                    uint32_t count, const uint32_t *args);
/* A copy with a new id, in no list yet. */
wf_inst *wf_clone(wf_ir *ir, const wf_inst *inst);
/* Adds an instruction to a list before `before`, or at its end for null. */
void wf_link(wf_list *list, wf_inst *before, wf_inst *inst);
/* Leaves `inst->next` as it is, so that a walk over the list can go on. */
void wf_unlink(wf_list *list, wf_inst *inst);

/* Sets the cursor: new code goes into the body before `before`, or at its end for null. Returns the
 * old cursor. */
wf_inst *wf_set_cursor(wf_ir *ir, wf_inst *before);
/* Sets the source line for code that is appended. Code that is inserted takes the line of the
 * instruction at the cursor. */
void wf_set_line(wf_ir *ir, uint32_t line);
uint32_t wf_current_line(const wf_ir *ir);
/* Inserts an instruction at the cursor and returns its id. If it folds to a value that exists, this
 * inserts nothing and returns that value. */
wf_id wf_insert(wf_ir *ir, wf_inst *inst);
#define wf_build(ir, op, type, ...) wf_insert(ir, wf_create(ir, op, type, WF_WORDS(__VA_ARGS__)))

/* A label to be inserted later. */
wf_id wf_label(wf_ir *ir);
void wf_start_block(wf_ir *ir, wf_id label);
wf_id wf_local(wf_ir *ir, wf_id type);
wf_id wf_global_variable(wf_ir *ir, SpvStorageClass space, wf_id type);
wf_id wf_load(wf_ir *ir, wf_id pointer);
void wf_store(wf_ir *ir, wf_id pointer, wf_id value);
/* These build an operation on scalars or vectors. The result has the type of `a`, or for
 * wf_compare() a Bool for each component. */
wf_id wf_binary(wf_ir *ir, uint32_t op, wf_id a, wf_id b);
wf_id wf_compare(wf_ir *ir, uint32_t op, wf_id a, wf_id b);
/* Like wf_binary(), with the constant `b` as the second operand. */
wf_id wf_binary_by(wf_ir *ir, uint32_t op, wf_id a, uint64_t b);
wf_id wf_select(wf_ir *ir, wf_id condition, wf_id a, wf_id b);
/* Marks a float result, so that it is neither fused nor regrouped, and returns it. */
wf_id wf_precise(wf_ir *ir, wf_id result);
wf_id wf_unsigned_min(wf_ir *ir, wf_id a, wf_id b);
/* Gives `a && b`. Either may be 0, which stands for no condition. */
wf_id wf_both(wf_ir *ir, wf_id a, wf_id b);
/* Zero-extends or truncates a scalar integer. */
wf_id wf_resize(wf_ir *ir, wf_id value, uint32_t width);
wf_id wf_extract(wf_ir *ir, wf_id composite, uint32_t n);
/* A vector of scalars, and one component of a vector. Both treat a scalar as a vector of one. */
wf_id wf_construct(wf_ir *ir, uint32_t count, const wf_id *parts);
wf_id wf_component(wf_ir *ir, wf_id value, uint32_t n);
/* Repeats a scalar, or a constant's bits, in each component of a scalar or vector type. */
wf_id wf_splat(wf_ir *ir, wf_id type, wf_id scalar);
wf_id wf_splat_bits(wf_ir *ir, wf_id type, uint64_t bits);
/* Creates a place, which the caller inserts directly before its user. */
wf_inst *wf_create_place(wf_ir *ir, const wf_place *place, const wf_term *terms);
/* Loads an integer from the block of arguments. */
wf_id wf_load_argument(wf_ir *ir, uint32_t offset, uint32_t width);

/* Appends to `ir->annotations`. WF_DECORATE_MEMBER decorates a struct's first member. */
void wf_annotate(wf_ir *ir, uint32_t op, uint32_t count, const uint32_t *args);
#define WF_DECORATE(ir, ...) wf_annotate(ir, SpvOpDecorate, WF_WORDS(__VA_ARGS__))
#define WF_DECORATE_MEMBER(ir, type, ...)                                                          \
    wf_annotate(ir, SpvOpMemberDecorate, WF_WORDS(type, 0, __VA_ARGS__))

/* ---- Built-ins ---- */

wf_id wf_builtin(wf_ir *ir, SpvBuiltIn builtin, uint32_t component);
/* These give constants where the kernel fixes the value. */
wf_id wf_local_id(wf_ir *ir, uint32_t axis);
wf_id wf_global_id(wf_ir *ir, wf_id group_id, uint32_t axis);
wf_id wf_local_index(wf_ir *ir);
wf_id wf_subgroup_size(wf_ir *ir);
/* The number of invocations in a group. */
uint32_t wf_invocation_count(const wf_ir *ir);

/* ---- Control flow ---- */

typedef struct wf_loop {
    wf_id header, continuing, merge;
} wf_loop;

/* Ends the open block with a branch to `label`, and starts that block. */
void wf_branch_into(wf_ir *ir, wf_id label);
/* Code built between these two repeats until wf_continue_while_below() leaves the loop. */
wf_loop wf_open_loop(wf_ir *ir);
void wf_close_loop(wf_ir *ir, const wf_loop *opened);
void wf_continue_while_below(wf_ir *ir, const wf_loop *in, wf_id value, wf_id limit);
/* A barrier for the group that also orders shared memory. */
void wf_shared_barrier(wf_ir *ir);
/* Turns a terminator into a plain branch. */
void wf_become_branch(wf_inst *terminator, wf_id target);

/* ---- Replacing ---- */

/* Takes `inst` out of the body and makes its id an alias of `value`. The IR has no lists of uses,
 * so its users still hold the old id until wf_update_operands() is called on them. A pass must
 * update all users before it ends. */
void wf_replace(wf_ir *ir, wf_inst *inst, wf_id value);
void wf_update_operands(wf_ir *ir, wf_inst *inst);
void wf_update_all_operands(wf_ir *ir);
/* For a pass that splits blocks. This calls `rewrite` on each instruction, with the label of the
 * block that is open before it; `rewrite` returns the label that is open after it. Afterwards phis
 * name their new predecessors, and all instructions are refreshed. */
void wf_rewrite_blocks(wf_ir *ir, wf_id (*rewrite)(void *, wf_inst *, wf_id), void *context);

/* A value that exists and equals the result of `inst`, or 0. May simplify the operands. */
wf_id wf_fold(wf_ir *ir, wf_inst *inst);

/* Computes an integer or logical operation on scalars of `width` bits; `b` is ignored if it takes
 * one. The result may have stray high bits. Returns false for any other operation. */
bool wf_evaluate_integer(uint32_t op, uint64_t a, uint64_t b, uint32_t width, uint64_t *result);

/* ---- Types and constants, each made once ---- */

wf_id wf_intern(wf_ir *ir, uint32_t op, wf_id type, uint32_t count, const uint32_t *args);
/* Sets the size and alignment of a type that wf_intern() did not make. */
void wf_measure_type(wf_ir *ir, wf_inst *type);
/* Rebuilds the table of types and constants. Call this after removing any. */
void wf_reintern(wf_ir *ir);

wf_id wf_bool_type(wf_ir *ir);
wf_id wf_int_type(wf_ir *ir, uint32_t width);
wf_id wf_float_type(wf_ir *ir, uint32_t width);
/* The scalar itself for a count of 1. */
wf_id wf_vector_type(wf_ir *ir, wf_id scalar, uint32_t count);
/* The type of `scalar` with as many components as the value `like` has. */
wf_id wf_type_shaped_like(wf_ir *ir, wf_id scalar, wf_id like);
wf_id wf_pointer_type(wf_ir *ir, SpvStorageClass space, wf_id pointee);

/* Gives a scalar constant. Bits beyond the type's width are dropped. */
wf_id wf_constant(wf_ir *ir, wf_id type, uint64_t bits);
wf_id wf_uint(wf_ir *ir, uint32_t value);
wf_id wf_zero(wf_ir *ir, wf_id type);

/* These convert between a number and the bits of a float of some width, rounding to nearest
 * even. */
uint64_t wf_float_bits(double value, uint32_t width);
double wf_float_value(uint64_t bits, uint32_t width);

static inline uint64_t wf_width_mask(uint32_t width) {
    return width < 64 ? (1ULL << width) - 1 : UINT64_MAX;
}

static inline int64_t wf_sign_extend(uint64_t bits, uint32_t width) {
    uint64_t sign = (wf_width_mask(width) >> 1) + 1;
    return (int64_t)((bits ^ sign) - sign);
}

static inline uint32_t wf_width_of(const wf_ir *ir, wf_id value) {
    return wf_scalar_width(ir, wf_def(ir, value)->type);
}

#endif
