/* From a kernel in LLVM's IR, with every call inlined, to a SPIR-V module for Vulkan.
 *
 * Values    Vectors, arrays and structs are taken apart into their scalars, called leaves. An
 *           integer of 2 to 32 bits is kept zero-extended in 32, and a wider one in 64.
 * Pointers  SPIR-V has no pointer arithmetic, so a pointer is a root and an offset. A root is a
 *           parameter, a variable or the space of device addresses. An access through a pointer
 *           that can have several roots tests for each of them.
 * Flow      Values that cross blocks go through variables, which lets flow.c nest the blocks
 *           freely. The reader of SPIR-V turns the variables back into values.
 *
 * The module is built as a wf_ir, for its types, constants and folding, but does not keep the rules
 * that passes expect. */
#ifndef WEFT_COMPILER_CLANG_LOWER_H
#define WEFT_COMPILER_CLANG_LOWER_H

#include "compiler/frontends/clang/clang.h"
#include "compiler/frontends/signature.h"
#include "compiler/frontends/writer.h"

#include <string.h>

#define WF_MAX_ROOTS 255
#define WF_WIDEST_ACCESS 16

typedef struct wf_leaf {
    wf_id id;
    /* A pointer leads `id * unit + offset` bytes into the root whose number is the value `root`.
     * Its `id` is a 64-bit integer, and its unit a power of two. Other leaves have no root. */
    wf_id root;
    int64_t offset;
    uint32_t unit;
} wf_leaf;

typedef struct wf_root_set {
    uint64_t bits[4];
} wf_root_set;

typedef enum wf_root_kind {
    WF_ROOT_ADDRESS, /* root 0, whose offsets are device addresses */
    WF_ROOT_BUFFER,  /* a pointer parameter, or a variable that the host can set */
    WF_ROOT_SHARED,
    WF_ROOT_ARGUMENT, /* a struct among the push constants that is only read */
    WF_ROOT_PRIVATE,  /* a local variable, a constant table, or a struct argument that is written */
} wf_root_kind;

/* One declaration of a root as an array, with the type of element that some access needs. */
typedef struct wf_root_view {
    struct wf_root_view *next;
    wf_id element, id;
    bool coherent;
} wf_root_view;

typedef struct wf_root {
    wf_root_kind kind;
    LLVMValueRef value;
    uint32_t set, binding; /* of a buffer */
    uint32_t offset, size; /* among the push constants or in shared memory */
    bool dynamic;          /* it is shared memory that is sized when the kernel is created */
    uint32_t region;       /* which of those */
    uint32_t narrowest;    /* access, in bytes and at most 4: the element of a private array */
    bool written;
    wf_root_set contents; /* where the pointers in it may lead */
    wf_root_view *views;
} wf_root;

/* A parameter that is an image or a sampler, or a sampler that the source defines. */
typedef struct wf_llvm_image {
    wf_signature_op role;
    uint32_t shape; /* see include/weft/images.h */
    bool typed;     /* a call has told what its texels are */
    wf_id type, variable;
} wf_llvm_image;

/* What is known of an LLVM value or block. */
typedef struct wf_llvm_entry {
    const void *key;
    uint32_t own_root;  /* of a parameter or a variable; else 0 */
    wf_root_set roots;  /* of the pointers in it, and of integers that were made from pointers */
    uint32_t low_bits;  /* of a pointer: those of the lowest four that its offset can have */
    wf_leaf *leaves;    /* valid in the block that defines it */
    wf_leaf *variables; /* that hold the leaves for other blocks */
    wf_leaf *inputs;    /* of a phi: the variables that its predecessors set */
    wf_id matrix;       /* of a matrix primitive: its result, before that was taken apart */
    wf_llvm_image *image;
    struct wf_llvm_block *block;
} wf_llvm_entry;

typedef struct wf_lowering {
    wf_ir *ir;
    const wf_clang_unit *unit;
    LLVMTargetDataRef layout;
    LLVMValueRef current;    /* the instruction being translated, for messages */
    LLVMBasicBlockRef block; /* the one being translated */

    wf_llvm_entry **entries; /* open addressing, under half full */
    uint32_t entry_capacity, entry_count;

    wf_root roots[WF_MAX_ROOTS];
    uint32_t root_count, variable_count;
    uint32_t push_size, static_shared_size, region_count;
    wf_root arguments; /* all the push constants */
    bool fences;       /* groups pass data to each other through buffers */
    bool has_matrices; /* Those need Vulkan's memory model, in which each access has a scope. */
    bool has_bfloat, has_images;

    wf_id group_size[3];
    wf_id region_sizes[WF_MAX_SLOTS];
    wf_id builtins[SpvBuiltInSubgroupLocalInvocationId + 1]; /* the Input variables */
    /* These go among the IR's globals in the module. They are apart so that they are not interned.
     */
    wf_list declarations;
    wf_list strings, names;
    wf_id glsl_set, print_set, signature_set;
} wf_lowering;

static inline LLVMValueRef wf_operand(LLVMValueRef user, unsigned n) {
    return wf_llvm.GetOperand(user, n);
}

static inline unsigned wf_llvm_kind(LLVMValueRef value) {
    return wf_llvm.GetTypeKind(wf_llvm.TypeOf(value));
}

static inline bool wf_has_metadata(const wf_lowering *l, LLVMValueRef inst, const char *kind) {
    return wf_llvm.GetMetadata(inst, wf_llvm.GetMDKindIDInContext(l->unit->context, kind,
                                                                  (unsigned)strlen(kind))) != NULL;
}

/* The largest power of two, up to the widest access, that divides `bytes`. */
static inline uint32_t wf_alignment_of(uint64_t bytes) {
    return wf_align_with(WF_WIDEST_ACCESS, bytes);
}

/* ---- module.c ---- */

/* Makes the entry if there is none. */
__attribute__((returns_nonnull)) wf_llvm_entry *wf_entry_of(wf_lowering *l, const void *key);
/* Fails, with the file and line of the current instruction before the message. */
WF_PRINTF(2, 3) _Noreturn void wf_refuse(wf_lowering *l, const char *format, ...);
/* Refuses the current instruction, by its text. */
_Noreturn void wf_refuse_current(wf_lowering *l);
wf_id wf_declare(wf_lowering *l, uint32_t op, wf_id type, uint32_t count, const uint32_t *args);
wf_id wf_declare_variable(wf_lowering *l, SpvStorageClass space, wf_id type);
/* Translates a block's instructions but for the last, and sets the phis of its successors. */
void wf_lower_block(wf_lowering *l, LLVMBasicBlockRef block);

/* ---- parameters.c ---- */

/* Gives the parameters their roots or values, and declares the signature and the group size. */
void wf_declare_parameters(wf_lowering *l);
void wf_load_parameters(wf_lowering *l);
/* Adds a `__device__` or `__constant__` variable to the signature. */
void wf_declare_device_variable(wf_lowering *l, wf_root *root);

/* ---- roots.c ---- */

wf_root *wf_add_root(wf_lowering *l, wf_root_kind kind, LLVMValueRef value);
/* Finds where each pointer may lead, and how each root is accessed. */
void wf_trace_pointers(wf_lowering *l);
/* The entry of any value, with its roots filled in. */
const wf_llvm_entry *wf_traced(wf_lowering *l, LLVMValueRef value);

static inline bool wf_has_root(const wf_root_set *set, uint32_t root) {
    return set->bits[root / 64] >> root % 64 & 1;
}

/* A copy or a fill of memory, which moves `step` bytes at a time. */
typedef struct wf_block_move {
    LLVMValueRef to, from, byte, size; /* a fill has a `byte`, and a copy a `from` */
    uint32_t step;
} wf_block_move;

bool wf_is_block_move(LLVMValueRef inst, wf_block_move *move);

/* What one index of a getelementptr adds: `value * stride + offset` bytes. `value` may be null. */
typedef struct wf_gep_step {
    LLVMValueRef value;
    int64_t stride, offset;
} wf_gep_step;

/* Describes operand `n`, from 1 on. `*type` is null at first, and carries over to the next. */
wf_gep_step wf_read_gep_step(const wf_lowering *l, LLVMValueRef gep, unsigned n, LLVMTypeRef *type);

/* ---- values.c ---- */

/* A scalar type. A pointer counts as an integer of 64 bits. */
typedef struct wf_scalar {
    uint32_t bits;
    bool real, pointer;
} wf_scalar;

/* How many parts a vector, an array or a struct has, and the type and offset of one. */
uint32_t wf_llvm_part_count(LLVMTypeRef type);
LLVMTypeRef wf_llvm_part(LLVMTypeRef type, uint32_t n);
uint64_t wf_llvm_part_offset(const wf_lowering *l, LLVMTypeRef type, uint32_t n);
bool wf_is_composite(LLVMTypeRef type);
uint32_t wf_leaf_count(wf_lowering *l, LLVMTypeRef type);
/* Of a scalar type, or of a vector's components. */
wf_scalar wf_scalar_of(wf_lowering *l, LLVMTypeRef type);
/* The SPIR-V type that holds it. */
wf_id wf_holder(wf_ir *ir, wf_scalar scalar);

const wf_leaf *wf_leaves_of(wf_lowering *l, LLVMValueRef value);
wf_leaf *wf_new_leaves(wf_lowering *l, LLVMTypeRef type);
/* Records an instruction's result, and saves it if another block uses it. */
void wf_define(wf_lowering *l, LLVMValueRef inst, wf_leaf *leaves);
wf_leaf *wf_load_phi(wf_lowering *l, LLVMValueRef phi);
void wf_store_phi(wf_lowering *l, LLVMValueRef phi, LLVMValueRef input);
/* The bytes of a constant, followed by zeros up to a whole word and by at least one. */
const uint8_t *wf_constant_bytes(wf_lowering *l, LLVMValueRef constant);
/* A constant array of 32-bit integers, each from `width` of the bytes. */
wf_id wf_constant_array(wf_lowering *l, const uint8_t *bytes, uint32_t width, uint32_t length);

/* ---- arithmetic.c ---- */

/* Translates an instruction or a constant expression that neither accesses memory nor calls. */
wf_leaf *wf_lower_operation(wf_lowering *l, LLVMValueRef inst);
/* Clears the bits of a holder above an integer's, or fills them with its sign. */
wf_id wf_zero_upper(wf_ir *ir, wf_id value, uint32_t bits);
wf_id wf_sign_upper(wf_ir *ir, wf_id value, uint32_t bits);
/* Between a scalar and its bits, as an integer. */
wf_id wf_to_bits(wf_ir *ir, wf_id value, wf_scalar scalar);
wf_id wf_from_bits(wf_ir *ir, wf_id bits, wf_scalar scalar);
/* The same bits as scalars of another type. */
wf_id *wf_recast(wf_ir *ir, const wf_id *values, uint32_t count, wf_scalar from, wf_scalar to);

/* ---- pointers.c ---- */

wf_leaf wf_root_pointer(wf_ir *ir, uint32_t root);
wf_leaf wf_lower_gep(wf_lowering *l, LLVMValueRef gep);
wf_leaf wf_advance_pointer(wf_ir *ir, wf_leaf pointer, wf_id index, int64_t stride);
/* The pointer's offset in units of a power of two, rounded down, as a 64-bit integer. */
wf_id wf_offset_in(wf_ir *ir, wf_leaf pointer, uint32_t unit);
/* The unit that serves every pointer that a phi or a select can give. */
uint32_t wf_common_unit(wf_lowering *l, LLVMValueRef value);
/* Between a pointer and a 64-bit integer. */
wf_id wf_encode_pointer(wf_ir *ir, wf_leaf pointer);
wf_leaf wf_decode_pointer(wf_ir *ir, wf_id integer, const wf_root_set *roots);
/* Whether a pointer is null, which a parameter is if its view is empty. */
wf_id wf_is_null(wf_lowering *l, wf_leaf pointer, const wf_root_set *roots);

/* ---- views.c ---- */

/* Points to the scalar or vector at a pointer into `root`. A private root and the push constants
 * have only 32-bit integers, of which a private one holds `narrowest` bytes. */
wf_id wf_point_into(wf_lowering *l, wf_root *root, wf_leaf at, wf_id element, bool is_volatile);
/* Whether other groups must see an access to a buffer, or through an address, at once. */
bool wf_is_coherent(const wf_lowering *l, const wf_root *root, bool is_volatile);
/* The variable that declares a buffer as an array of `element`. */
wf_id wf_buffer_view(wf_lowering *l, wf_root *root, wf_id element, bool coherent);
/* Declares the private roots, and gives them their first values. */
void wf_declare_private_roots(wf_lowering *l);

/* ---- memory.c ---- */

#define WF_MAX_ACCESS_OPERANDS 3

/* Writes the memory operands of a load or a store of a `type`, and returns how many they are. */
uint32_t wf_access_operands(wf_lowering *l, const wf_root *root, wf_id type, bool stores,
                            bool is_volatile, uint32_t *operands);
/* Translates a load, a store, an atomic, a copy or a fill; false if it is another instruction. */
bool wf_lower_access(wf_lowering *l, LLVMValueRef inst, wf_leaf **result);
wf_leaf *wf_load_argument_value(wf_lowering *l, LLVMValueRef parameter, uint32_t offset);
/* Whether it is a fence, or an atomic with an ordering. Both reach across groups. */
bool wf_is_device_fence(LLVMValueRef inst);

/* ---- intrinsics.c and primitives.c ---- */

/* Translate a call of one of LLVM's intrinsics, or of any other function that has no body. */
wf_leaf *wf_lower_intrinsic(wf_lowering *l, LLVMValueRef inst, const char *name);
wf_leaf *wf_lower_primitive(wf_lowering *l, LLVMValueRef call);
bool wf_is_print(LLVMValueRef inst);
/* Argument `n` of a primitive, which must be a constant. */
uint32_t wf_literal(wf_lowering *l, LLVMValueRef call, unsigned n);
/* A scalar, or a vector as SPIR-V has them. */
wf_id wf_whole_value(wf_lowering *l, LLVMValueRef value);

/* ---- images.c ---- */

bool wf_is_image_call(LLVMValueRef inst);
/* Sets the `image` in the entry of each handle that a call uses. */
void wf_find_images(wf_lowering *l);
void wf_declare_image_variable(wf_lowering *l, wf_llvm_image *image, uint32_t set, uint32_t binding,
                               const char *name);
wf_id wf_lower_image_call(wf_lowering *l, LLVMValueRef call);

/* ---- matrices.c ---- */

bool wf_is_matrix_call(LLVMValueRef inst);
/* The pointer through which an instruction stores a matrix, or null if it stores none. */
LLVMValueRef wf_matrix_destination(LLVMValueRef inst);
wf_leaf *wf_lower_matrix_call(wf_lowering *l, LLVMValueRef call);

/* ---- flow.c and write.c ---- */

/* Appends the kernel's blocks to the open block, as structured control flow. */
void wf_lower_flow(wf_lowering *l);
void wf_write_lowered(wf_lowering *l, wf_bytes *spirv);

#endif
