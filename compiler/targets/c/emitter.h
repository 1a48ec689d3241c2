/* What the parts of the C emitter share.
 *
 * Generated code has only scalars. A composite value is a list of scalar variables, so building one
 * and taking it apart cost nothing, and no dialect's vector types or struct layouts matter. Strings
 * live as long as the IR. */
#ifndef WEFT_COMPILER_C_EMITTER_H
#define WEFT_COMPILER_C_EMITTER_H

#include "base/util.h"
#include "compiler/targets/targets.h"

/* ---- dialect.c ---- */

/* What differs between the languages, beyond their preludes. */
typedef struct wf_dialect {
    const char *kernel;       /* before the kernel's name */
    const char *restrict_;    /* the qualifier */
    const char *shared;       /* before a variable in shared memory */
    const char *table;        /* before a constant array */
    uint32_t max_shared_size; /* beyond this, shared memory is dynamic */
    bool fuses_expressions;   /* a product and a sum are fused only within one expression */
} wf_dialect;

#define WF_MAX_PRELUDES 24

const wf_dialect *wf_c_dialect(const wf_target *target);
/* Whether the target takes inline PTX. */
bool wf_c_has_ptx(const wf_target *target);
/* The prelude files for a target, most special first, and then null. */
void wf_c_choose_preludes(const wf_ir *ir, const wf_target *target,
                          const char *files[WF_MAX_PRELUDES]);

/* ---- values.c ---- */

typedef enum wf_c_type {
    WF_C_BOOL,
    WF_C_U8,
    WF_C_U16,
    WF_C_U32,
    WF_C_U64,
    WF_C_F16,
    WF_C_BF16,
    WF_C_F32,
    WF_C_F64,
    WF_C_TYPE_COUNT,
} wf_c_type;

typedef struct wf_c_scalar {
    const char *text; /* a variable or a literal; an operand may also be a cast or a call */
    wf_c_type type;
    uint32_t part;    /* which part of `word` it is */
    const char *word; /* if not null, a u32 that it was taken from; packing it again is then free */
} wf_c_scalar;

typedef struct wf_c_value {
    wf_c_scalar *at;
    uint32_t count;
} wf_c_value;

typedef struct wf_emitter {
    wf_ir *ir;
    const wf_target *target;
    const wf_dialect *dialect;
    const wf_calling *calling;
    wf_bytes *code;
    wf_c_value *values; /* by id */
    uint32_t variable_counts[WF_C_TYPE_COUNT];
    uint32_t depth;       /* of indentation */
    uint32_t lanes;       /* in a subgroup */
    bool whole_subgroups; /* none is partial */
    bool ptx;
    wf_id warpgroup_memory;
    const char *thread_x; /* the variable that holds the local id on the first axis, or null */
    bool shared_pointers; /* pointers to shared memory are chosen or moved at run time */
    const wf_inst *opening_prefetch; /* after which the kernel waits for its predecessor */
    struct wf_c_address *shared;     /* by id: where a Workgroup variable starts; 0 is for places */
    const wf_inst *block;            /* the label of the block being written */
    const wf_inst *inst;             /* the instruction being written */
} wf_emitter;

WF_PRINTF(2, 3) const char *wf_c_format(wf_ir *ir, const char *format, ...);
/* Writes a line, indented as its braces and those before it suggest. */
WF_PRINTF(2, 3) void wf_c_line(wf_emitter *e, const char *format, ...);

wf_c_type wf_c_type_of(const wf_emitter *e, wf_id scalar_type);
wf_c_type wf_c_unsigned(uint32_t width);
uint32_t wf_c_width(wf_c_type type);
/* Such as "u32" or, with `is_signed`, "i32". */
const char *wf_c_name(wf_c_type type, bool is_signed);

static inline bool wf_c_is_float(wf_c_type type) {
    return type >= WF_C_F16;
}

/* wf_part_count(), where the parts of a cooperative matrix are this lane's elements. */
uint32_t wf_c_part_count(const wf_emitter *e, wf_id type);
/* How many scalars a type holds, and how many of them come before one of its parts. */
uint32_t wf_c_scalar_count(const wf_emitter *e, wf_id type);
uint32_t wf_c_scalars_before(const wf_emitter *e, wf_id type, uint32_t part);
/* A value whose scalars have their types, and no text yet. */
wf_c_value wf_c_blank(wf_emitter *e, wf_id type);

wf_c_scalar wf_c_literal(wf_emitter *e, wf_c_type type, uint64_t bits);
/* Gives a whole number in any type. For f16 it must be at most 2048. */
wf_c_scalar wf_c_number(wf_emitter *e, wf_c_type type, uint32_t number);
/* The scalars of a constant, or with `as_bits` their bits as unsigned integers. */
wf_c_value wf_c_constant(wf_emitter *e, wf_id constant, bool as_bits);
wf_c_value wf_c_value_of(wf_emitter *e, wf_id id);
/* Of the instruction being written: an operand, and the only scalar of one. */
wf_c_value wf_c_arg(wf_emitter *e, uint32_t n);
wf_c_scalar wf_c_scalar_arg(wf_emitter *e, uint32_t n);

/* A new variable, declared at the top of the kernel so that jumps cross no declarations. */
wf_c_scalar wf_c_variable(wf_emitter *e, wf_c_type type);
/* A new variable, set to an expression. */
WF_PRINTF(3, 4) wf_c_scalar wf_c_let(wf_emitter *e, wf_c_type type, const char *format, ...);
void wf_c_declare_variables(wf_emitter *e);

/* ---- arithmetic.c ---- */

/* The prelude's `wf_NAME_TYPE` of the operands, for the type of the first, under the kernel's float
 * controls and the instruction's NoContraction. A name that starts with '-' takes signed integers.
 */
wf_c_scalar wf_c_call(wf_emitter *e, const char *name, wf_c_type result, uint32_t count,
                      const wf_c_scalar *operands);
wf_c_scalar wf_c_unary(wf_emitter *e, const char *name, wf_c_scalar a);
wf_c_scalar wf_c_binary(wf_emitter *e, const char *name, wf_c_scalar a, wf_c_scalar b);
/* a * b + c, fused where that is allowed. */
wf_c_scalar wf_c_multiply_add(wf_emitter *e, wf_c_scalar a, wf_c_scalar b, wf_c_scalar c);
wf_c_scalar wf_c_compare(wf_emitter *e, wf_c_scalar a, const char *relation, wf_c_scalar b);
wf_c_scalar wf_c_select(wf_emitter *e, wf_c_scalar condition, wf_c_scalar yes, wf_c_scalar no);
wf_c_scalar wf_c_convert(wf_emitter *e, wf_c_scalar from, wf_c_type to, bool is_signed);
/* Fills in `to`, which has as many bits as `from`. */
void wf_c_bitcast(wf_emitter *e, wf_c_value from, wf_c_value to);
/* Fills in `result` with wf_c_call() of the operands from `first` on. Scalar operands repeat. */
void wf_c_map(wf_emitter *e, const char *name, uint32_t first, wf_c_value result);

/* Each of these writes e->inst and fills in its result, or returns false if it does not handle that
 * opcode. */
bool wf_c_arithmetic(wf_emitter *e, wf_c_value result);
bool wf_c_composite(wf_emitter *e, wf_c_value result);
bool wf_c_matrix(wf_emitter *e, wf_c_value result);
bool wf_c_intrinsic(wf_emitter *e, wf_c_value result);
bool wf_c_glsl(wf_emitter *e, wf_c_value result);
bool wf_c_access(wf_emitter *e, wf_c_value result);
bool wf_c_atomic(wf_emitter *e, wf_c_value result);
bool wf_c_texture(wf_emitter *e, wf_c_value result);
bool wf_c_subgroup(wf_emitter *e, wf_c_value result);

/* ---- kernel.c ---- */

/* Writes any instruction but those of control flow. */
void wf_c_write_instruction(wf_emitter *e, const wf_inst *inst);

/* ---- composites.c ---- */

wf_c_scalar wf_c_dot(wf_emitter *e, wf_c_value a, wf_c_value b);

/* ---- matrices.c ---- */

/* How many elements of a cooperative matrix each lane holds. */
uint32_t wf_c_matrix_length(const wf_emitter *e, wf_id type);
/* The operand of a conversion; a cooperative matrix is first given the result's layout. */
wf_c_value wf_c_arg_like_result(wf_emitter *e);

/* ---- atomics.c ---- */

/* ---- memory.c ---- */

/* Where a pointer leads, in memory that is addressed by bytes. */
typedef struct wf_c_address {
    const char *space; /* "global", "local", or null for the block of arguments */
    const char *text;  /* a pointer to u8 */
    uint32_t alignment;
    const char *guard; /* if not null, the access is made only if this holds */
} wf_c_address;

wf_c_address wf_c_address_of(wf_emitter *e, wf_id pointer);
/* Loads or stores scalars with as few accesses as alignment allows. With no `offsets`, they lie
 * side by side. */
void wf_c_access_scalars(wf_emitter *e, wf_c_address start, wf_c_value value,
                         const uint32_t *offsets, bool store);
/* Writes the declarations of shared memory, and returns the bytes that must be dynamic. */
uint32_t wf_c_declare_shared(wf_emitter *e);

/* ---- intrinsics.c ---- */

/* Whether one thread of the first subgroup carries an instruction out. */
bool wf_c_elects_thread(const wf_inst *inst);
/* The last of the prefetches, if any, that come before all else that a kernel does with memory. */
const wf_inst *wf_c_opening_prefetch(wf_ir *ir);
/* The address of the 16 bytes of tile memory whose index is an intrinsic's operand `arg`. */
wf_c_address wf_c_tile_piece(wf_emitter *e, uint32_t arg);

/* ---- textures.c ---- */

/* Writes the parameters that follow the block, each after a comma. */
void wf_c_declare_textures(wf_emitter *e);

/* ---- locals.c ---- */

/* Writes the Function variables that are constant tables, or those that are not. */
void wf_c_declare_locals(wf_emitter *e, bool tables);
/* Loads `value` from a Function variable, or stores it there. */
void wf_c_access_local(wf_emitter *e, wf_id pointer, wf_c_value value, bool store);

/* ---- subgroups.c ---- */

/* The lanes that the subgroup started with, and those that run the block being written. */
const char *wf_c_entry_mask(const wf_emitter *e);
const char *wf_c_mask(const wf_emitter *e);

/* ---- flow.c ---- */

void wf_c_write_body(wf_emitter *e);

#endif
