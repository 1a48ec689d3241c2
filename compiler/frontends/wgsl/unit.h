/* From WGSL's syntax tree to SPIR-V, in one walk that checks types and builds code.
 *
 * Order      A declaration is resolved when it is first named, so only what the entry point
 *            reaches becomes code.
 * Constants  Every operation takes values that are either constants or ids, and gives a constant if
 *            it can. So there is no separate evaluator of constant expressions.
 * Pointers   A pointer is a variable and a path of indices, and becomes an access chain where it is
 *            used. A function that takes pointers or textures is built again for each call.
 *
 * The module is built as a wf_ir, for its types, constants and folding, but does not keep the rules
 * that passes expect. */
#ifndef WEFT_COMPILER_FRONTENDS_WGSL_UNIT_H
#define WEFT_COMPILER_FRONTENDS_WGSL_UNIT_H

#include "compiler/frontends/wgsl/syntax.h"
#include "compiler/frontends/writer.h"

/* ---- Types ---- */

typedef enum wf_wgsl_kind {
    WF_WGSL_BOOL,
    WF_WGSL_ABSTRACT_INT,
    WF_WGSL_I32,
    WF_WGSL_I64,
    WF_WGSL_U32,
    WF_WGSL_U64,
    WF_WGSL_ABSTRACT_FLOAT,
    WF_WGSL_F16,
    WF_WGSL_F32,
    WF_WGSL_F64,
    WF_WGSL_VECTOR,
    WF_WGSL_MATRIX,
    WF_WGSL_ARRAY,
    WF_WGSL_STRUCTURE,
    WF_WGSL_ATOMIC,
    WF_WGSL_POINTER,
    WF_WGSL_SAMPLER,
    WF_WGSL_TEXTURE,
} wf_wgsl_kind;

/* Sets of kinds. */
enum {
    WF_WGSL_BOOLS = 1 << WF_WGSL_BOOL,
    WF_WGSL_SIGNED = 1 << WF_WGSL_ABSTRACT_INT | 1 << WF_WGSL_I32 | 1 << WF_WGSL_I64,
    WF_WGSL_UNSIGNED = 1 << WF_WGSL_U32 | 1 << WF_WGSL_U64,
    WF_WGSL_INTEGERS = WF_WGSL_SIGNED | WF_WGSL_UNSIGNED,
    WF_WGSL_FLOATS =
        1 << WF_WGSL_ABSTRACT_FLOAT | 1 << WF_WGSL_F16 | 1 << WF_WGSL_F32 | 1 << WF_WGSL_F64,
    WF_WGSL_NUMBERS = WF_WGSL_INTEGERS | WF_WGSL_FLOATS,
    WF_WGSL_SCALARS = WF_WGSL_NUMBERS | WF_WGSL_BOOLS,
    WF_WGSL_ABSTRACT = 1 << WF_WGSL_ABSTRACT_INT | 1 << WF_WGSL_ABSTRACT_FLOAT,
};

typedef struct wf_wgsl_member {
    const char *name;
    struct wf_wgsl_type *type;
    uint32_t offset;
} wf_wgsl_member;

typedef struct wf_wgsl_texture {
    const char *name;
    SpvDim dim;
    bool layered, depth, multisampled, storage;
} wf_wgsl_texture;

/* Equal types are one object. */
typedef struct wf_wgsl_type {
    wf_wgsl_kind kind;
    struct wf_wgsl_type
        *element;          /* a matrix's column, a pointer's target, or a texture's channel */
    uint32_t count;        /* of parts; 0 for an array that is sized later */
    wf_id length;          /* of an array that overrides size */
    SpvStorageClass space; /* of a pointer */
    uint32_t access;       /* of a pointer or a storage texture: WEFT_ACCESS_ bits */
    const wf_wgsl_texture *texture;
    SpvImageFormat format;
    const char *name; /* of a scalar, a struct or a sampler */
    wf_wgsl_member *members;
    const wf_wgsl_node *fields; /* that declare them */

    /* The rest follows from those. */
    struct wf_wgsl_type *leaf; /* within vectors, matrices and arrays; otherwise the type itself */
    uint32_t size, alignment, depth;
    uint32_t kinds; /* the set of its own kind and those of all its parts */
    bool unsized;   /* it is, or ends with, an array that is sized at run time */
    wf_id ids[2];   /* without a layout, and with one */
    struct wf_wgsl_type *derived, *sibling; /* the types that have it as their element */
} wf_wgsl_type;

/* ---- Values ---- */

typedef struct wf_wgsl_path {
    const struct wf_wgsl_path *outer; /* null at the variable */
    wf_id id;                         /* an index, or the variable */
} wf_wgsl_path;

typedef struct wf_wgsl_value {
    wf_wgsl_type *type; /* null after a call that gives nothing */
    bool constant;
    bool reference; /* its type is a pointer, which is followed without a '*' */
    wf_id id;       /* unless it is a constant or a pointer; a texture's or sampler's variable */
    union {
        int64_t integer; /* also a bool */
        double real;
        const struct wf_wgsl_value *parts; /* null for all zeros */
        const wf_wgsl_path *path;          /* of a pointer */
    };
} wf_wgsl_value;

/* ---- Names ---- */

typedef struct wf_wgsl_global {
    const wf_wgsl_node *node;
    bool resolving, resolved;
    wf_wgsl_type *type;  /* that it names, or a function's result */
    wf_wgsl_value value; /* that it names */
    wf_id id; /* of a function that is built once, or of an override's flag that it is given */
    uint32_t number; /* of an override */
    bool used;       /* of an override */
    bool computed;   /* its initialiser depends on overrides */
} wf_wgsl_global;

typedef struct wf_wgsl_local {
    struct wf_wgsl_local *previous, *shadowed;
    wf_wgsl_symbol *symbol;
    const struct wf_wgsl_function *owner;
    uint32_t scope;
    const struct wf_wgsl_exits
        *skipped_in; /* the loop in which a `continue` may skip its declaration */
    wf_wgsl_value value;
} wf_wgsl_local;

/* Where `break` and `continue` lead. */
typedef struct wf_wgsl_exits {
    struct wf_wgsl_exits *outer;
    wf_id merge, continuing; /* a switch has no `continuing` */
    bool breaks, continues, in_continuing;
} wf_wgsl_exits;

typedef struct wf_wgsl_function {
    wf_wgsl_type *result;
    wf_wgsl_exits *exits;
} wf_wgsl_function;

/* The meaning of the code that is being walked. */
typedef struct wf_wgsl_context {
    wf_wgsl_function *function; /* null outside one */
    bool live;                  /* it can be reached; other code is checked and dropped */
    bool specializing;          /* it becomes specialization constants */
    bool lenient;               /* its constants wrap or overflow without an error */
    /* In the formula of a built-in function: the arguments, and their common type. */
    const wf_wgsl_value *arguments;
    wf_wgsl_type *generic;
} wf_wgsl_context;

typedef struct wf_wgsl_unit {
    wf_wgsl_text text;
    wf_ir *ir;
    const wf_wgsl_node *declarations;
    bool has_f16;
    uint32_t work, call_depth;

    wf_wgsl_context now;
    wf_wgsl_local *locals;
    uint32_t scope;

    wf_wgsl_type scalars[WF_WGSL_VECTOR], samplers[2];
    wf_wgsl_type *results[3][WF_WGSL_VECTOR][4]; /* the structs of built-in functions */
    const wf_wgsl_node **formulas;               /* each is parsed once */

    /* Types and variables that must not be interned, and other parts of the module. */
    wf_list declared, functions, strings, names, capabilities;
    wf_id file;      /* the name of the source, if lines are kept */
    uint32_t inputs; /* the set of built-in values that are declared */
    bool has_push_constants;
    bool entry_is_built; /* so what is resolved now is unused */
} wf_wgsl_unit;

#define wf_wgsl_fail(u, ...) wf_wgsl_report(&(u)->text, WEFT_ERROR_COMPILE, __VA_ARGS__)
#define wf_wgsl_refuse(u, ...) wf_wgsl_report(&(u)->text, WEFT_ERROR_UNSUPPORTED, __VA_ARGS__)

/* Makes errors point at a node. Those in a formula point at its call. */
static inline void wf_wgsl_point_at(wf_wgsl_unit *u, const wf_wgsl_node *node) {
    u->text.at = u->now.arguments ? u->text.at : node->token;
}

/* ---- types.c ---- */

static inline bool wf_wgsl_among(const wf_wgsl_type *type, uint32_t kinds) {
    return kinds >> type->kind & 1;
}

/* Whether it is a scalar of one of the kinds, or a vector of that. */
static inline bool wf_wgsl_made_of(const wf_wgsl_type *type, uint32_t kinds) {
    return wf_wgsl_among(type->kind == WF_WGSL_VECTOR ? type->element : type, kinds);
}

void wf_wgsl_start_types(wf_wgsl_unit *u);
wf_wgsl_type *wf_wgsl_scalar(wf_wgsl_unit *u, wf_wgsl_kind kind);
/* The one type with the kind, element and other leading members of `shape`. */
wf_wgsl_type *wf_wgsl_derive(wf_wgsl_unit *u, wf_wgsl_type shape);
/* The scalar itself for a count under 2. */
wf_wgsl_type *wf_wgsl_vector(wf_wgsl_unit *u, wf_wgsl_type *scalar, uint32_t count);
wf_wgsl_type *wf_wgsl_matrix(wf_wgsl_unit *u, wf_wgsl_type *column, uint32_t count);
wf_wgsl_type *wf_wgsl_array(wf_wgsl_unit *u, wf_wgsl_type *element, uint32_t count);
wf_wgsl_type *wf_wgsl_pointer(wf_wgsl_unit *u, wf_wgsl_type *target, SpvStorageClass space,
                              uint32_t access);
/* Lays the members out, by the attributes of `fields` unless that is null. */
wf_wgsl_type *wf_wgsl_structure(wf_wgsl_unit *u, const char *name, wf_wgsl_member *members,
                                uint32_t count, const wf_wgsl_node *fields);
/* The same shape with another scalar in it. */
wf_wgsl_type *wf_wgsl_with_leaf(wf_wgsl_unit *u, wf_wgsl_type *type, wf_wgsl_kind leaf);
wf_wgsl_type *wf_wgsl_part_type(const wf_wgsl_type *type, uint32_t n);
/* Whether values of the type can be made, copied and returned. */
bool wf_wgsl_is_constructible(const wf_wgsl_type *type);
const char *wf_wgsl_type_name(wf_wgsl_unit *u, const wf_wgsl_type *type);
/* With `laid_out`, the form that buffers hold. */
wf_id wf_wgsl_type_id(wf_wgsl_unit *u, wf_wgsl_type *type, bool laid_out);
/* A struct with its layout, declared anew. */
wf_id wf_wgsl_declare_struct(wf_wgsl_unit *u, const wf_wgsl_type *type);

/* ---- type_names.c ---- */

/* The type that a name stands for, or null if it stands for none. With `inferred`, a vector, matrix
 * or array may lack its template list; that sets the flag, and gives a type of abstract integers.
 */
wf_wgsl_type *wf_wgsl_find_type(wf_wgsl_unit *u, const wf_wgsl_node *name, bool *inferred);
wf_wgsl_type *wf_wgsl_resolve_type(wf_wgsl_unit *u, const wf_wgsl_node *node);
/* Reads the address space and the optional access mode of a variable or a pointer. */
wf_wgsl_type *wf_wgsl_pointer_from(wf_wgsl_unit *u, wf_wgsl_type *target, const wf_wgsl_node *space,
                                   const wf_wgsl_node *access);

const char *wf_wgsl_space_name(SpvStorageClass space);

/* ---- code.c ---- */

/* Counts steps toward the limit on a whole module. */
void wf_wgsl_spend(wf_wgsl_unit *u, uint32_t steps);
void wf_wgsl_require(wf_wgsl_unit *u, SpvCapability capability);
wf_id wf_wgsl_declare(wf_wgsl_unit *u, uint32_t op, wf_id type, uint32_t count,
                      const uint32_t *args);
void wf_wgsl_name(wf_wgsl_unit *u, wf_id id, const char *name);
/* Adds an instruction where `u->now` says. */
wf_id wf_wgsl_insert(wf_wgsl_unit *u, uint32_t op, wf_id type, uint32_t count,
                     const uint32_t *args);
#define WF_WGSL_DO(u, op, ...) wf_wgsl_insert(u, op, 0, WF_WORDS(__VA_ARGS__))
wf_wgsl_value wf_wgsl_emit(wf_wgsl_unit *u, uint32_t op, wf_wgsl_type *type, uint32_t count,
                           const uint32_t *args);
#define WF_WGSL_EMIT(u, op, type, ...) wf_wgsl_emit(u, op, type, WF_WORDS(__VA_ARGS__))
void wf_wgsl_start_block(wf_wgsl_unit *u, wf_id label);

bool wf_wgsl_has_layout(SpvStorageClass space);
/* A reference to a new variable of the function, which holds `first`. */
wf_wgsl_value wf_wgsl_temporary(wf_wgsl_unit *u, wf_wgsl_value first);
/* Extends a pointer's path by an index, to a part of type `part`. */
wf_wgsl_value wf_wgsl_step(wf_wgsl_unit *u, wf_wgsl_value pointer, wf_id index, wf_wgsl_type *part);
wf_wgsl_value wf_wgsl_reference(wf_wgsl_unit *u, wf_wgsl_type *pointer, wf_id variable);
wf_id wf_wgsl_address(wf_wgsl_unit *u, wf_wgsl_value pointer);
wf_wgsl_value wf_wgsl_load(wf_wgsl_unit *u, wf_wgsl_value pointer);
void wf_wgsl_store(wf_wgsl_unit *u, wf_wgsl_value pointer, wf_wgsl_value value);

/* ---- values.c ---- */

/* These wrap or round the number to the type. */
wf_wgsl_value wf_wgsl_integer(wf_wgsl_type *type, int64_t number);
wf_wgsl_value wf_wgsl_real(wf_wgsl_unit *u, wf_wgsl_type *type, double number);
wf_wgsl_value wf_wgsl_zero(wf_wgsl_type *type);
wf_wgsl_value wf_wgsl_literal(wf_wgsl_unit *u, const wf_wgsl_node *node);
/* The id of a value of a concrete type. */
wf_id wf_wgsl_id(wf_wgsl_unit *u, wf_wgsl_value value);
/* A scalar is each of its own parts. */
wf_wgsl_value wf_wgsl_extract(wf_wgsl_unit *u, wf_wgsl_value value, uint32_t n);
wf_wgsl_value wf_wgsl_compose(wf_wgsl_unit *u, wf_wgsl_type *type, const wf_wgsl_value *parts);
/* Repeats a scalar, if `count` is over 1, and leaves a vector as it is. */
wf_wgsl_value wf_wgsl_splat(wf_wgsl_unit *u, wf_wgsl_value value, uint32_t count);
/* The scalar type to which both convert by themselves, or null. */
wf_wgsl_type *wf_wgsl_common_leaf(wf_wgsl_type *a, wf_wgsl_type *b);
/* Changes the scalars, as a value constructor does. */
wf_wgsl_value wf_wgsl_cast(wf_wgsl_unit *u, wf_wgsl_value value, wf_wgsl_kind leaf);
/* Makes only the conversions of abstract numbers. */
wf_wgsl_value wf_wgsl_convert(wf_wgsl_unit *u, wf_wgsl_value value, wf_wgsl_type *type);
wf_wgsl_value wf_wgsl_concretize(wf_wgsl_unit *u, wf_wgsl_value value);
wf_wgsl_value wf_wgsl_bitcast(wf_wgsl_unit *u, wf_wgsl_value value, wf_wgsl_type *type);

/* ---- operators.c ---- */

wf_wgsl_value wf_wgsl_unary(wf_wgsl_unit *u, char sign, wf_wgsl_value a);
wf_wgsl_value wf_wgsl_binary(wf_wgsl_unit *u, const char *sign, wf_wgsl_value a, wf_wgsl_value b);
/* Takes values of one type, and a bool or a vector of those. */
wf_wgsl_value wf_wgsl_select(wf_wgsl_unit *u, wf_wgsl_value otherwise, wf_wgsl_value chosen,
                             wf_wgsl_value condition);
wf_wgsl_value wf_wgsl_dot(wf_wgsl_unit *u, wf_wgsl_value a, wf_wgsl_value b);

/* ---- expressions.c ---- */

/* May give a reference. */
wf_wgsl_value wf_wgsl_evaluate(wf_wgsl_unit *u, const wf_wgsl_node *node);
/* Follows a reference. With a type, converts the value to that. */
wf_wgsl_value wf_wgsl_value_of(wf_wgsl_unit *u, const wf_wgsl_node *node, wf_wgsl_type *type);
wf_wgsl_value wf_wgsl_constant_of(wf_wgsl_unit *u, const wf_wgsl_node *node, wf_wgsl_type *type);
/* An integer constant from `least` to INT32_MAX. */
uint32_t wf_wgsl_number_of(wf_wgsl_unit *u, const wf_wgsl_node *node, uint32_t least);
/* A positive integer, which outside functions may depend on overrides. */
wf_wgsl_value wf_wgsl_size_of(wf_wgsl_unit *u, const wf_wgsl_node *node);
/* The local that a name stands for, or null. */
const wf_wgsl_local *wf_wgsl_find_local(const wf_wgsl_unit *u, const wf_wgsl_node *name);
/* The declaration of the module that it stands for, or null. */
wf_wgsl_global *wf_wgsl_find_global(const wf_wgsl_unit *u, const wf_wgsl_node *name);

/* ---- calls.c ---- */

typedef struct wf_wgsl_call {
    const char *name;
    const wf_wgsl_node *node;
    wf_wgsl_value *arguments;
    uint32_t count;
} wf_wgsl_call;

wf_wgsl_value wf_wgsl_evaluate_call(wf_wgsl_unit *u, const wf_wgsl_node *node, bool result_is_used);
/* Fails, and lists the types of the arguments. */
_Noreturn void wf_wgsl_mismatch(wf_wgsl_unit *u, const wf_wgsl_call *call);

/* ---- library.c, shared.c and textures.c: built-in functions ---- */

/* Each of these returns false if the name is none of its functions. */
bool wf_wgsl_call_library(wf_wgsl_unit *u, const wf_wgsl_call *call, wf_wgsl_value *result);
bool wf_wgsl_call_shared(wf_wgsl_unit *u, const wf_wgsl_call *call, wf_wgsl_value *result);
bool wf_wgsl_call_texture(wf_wgsl_unit *u, const wf_wgsl_call *call, wf_wgsl_value *result);

typedef enum wf_wgsl_result_struct {
    WF_WGSL_FREXP,
    WF_WGSL_MODF,
    WF_WGSL_EXCHANGE
} wf_wgsl_result_struct;
wf_wgsl_type *wf_wgsl_result_type(wf_wgsl_unit *u, wf_wgsl_result_struct which,
                                  wf_wgsl_type *first);

/* ---- statements.c ---- */

void wf_wgsl_bind(wf_wgsl_unit *u, const wf_wgsl_node *declaration, wf_wgsl_value value);
/* Leaves the innermost scope, which `u->scope++` opened. */
void wf_wgsl_close_scope(wf_wgsl_unit *u);
void wf_wgsl_check_assertion(wf_wgsl_unit *u, const wf_wgsl_node *node);
/* Lowers the statements of a block in the current scope. */
void wf_wgsl_lower_statements(wf_wgsl_unit *u, const wf_wgsl_node *block);

/* ---- declarations.c ---- */

const wf_wgsl_node *wf_wgsl_attribute(const wf_wgsl_node *declaration, const char *name);
/* Gives the global its type or value, once. A function is left as it is. */
void wf_wgsl_resolve(wf_wgsl_unit *u, wf_wgsl_global *global);
wf_wgsl_value wf_wgsl_read_global(wf_wgsl_unit *u, wf_wgsl_global *global);

/* ---- functions.c ---- */

wf_wgsl_value wf_wgsl_call_function(wf_wgsl_unit *u, wf_wgsl_global *callee,
                                    const wf_wgsl_call *call);
wf_id wf_wgsl_build_entry_point(wf_wgsl_unit *u, wf_wgsl_global *entry);

#endif
