/* The IR: one function of typed SSA instructions, with SPIR-V's opcodes and operand order.
 *
 * What a code generator is handed, after the passes:
 *
 * Types     Void, Bool, Int, Float, Vector, Matrix, Array, Struct, Pointer and cooperative matrix.
 *           Equal types have equal ids, and none has a layout. Every integer type is unsigned: the
 *           opcode gives the sign. A buffer address is a 64-bit integer.
 * Constants OpConstant, OpConstantTrue, OpConstantFalse, OpConstantComposite and, for composites
 *           alone, OpConstantNull. Nothing is left to specialise, and only a pointer is OpUndef.
 * Flow      No calls. Control flow is structured, and blocks are in structured order: a construct
 *           is the run of blocks from its header up to its merge block, a continue construct ends
 *           its loop's run, and a case precedes the one it falls into. A loop header holds only
 *           phis, OpLoopMerge and OpBranch. An early return from an inlined function is a break
 *           from a loop that never repeats. A block that nothing reaches is empty, and ends with
 *           OpUnreachable or, as a continue target, a back edge. OpSwitch has constants' ids in
 *           place of literals.
 * Memory    OpLoad (pointer), OpStore (pointer, value) and the atomics take a pointer, which is a
 *           WF_OP_PLACE or comes from an OpVariable through OpAccessChain. Only pointers to
 *           Workgroup variables pass through OpSelect, OpPhi and OpPtrAccessChain. Memory operands
 *           and decorations have become flags.
 * Gone      OpCopyObject, OpCopyLogical, OpCopyMemory, OpArrayLength, Input and Private variables,
 *           zeroing of shared memory, the pointer forms of Modf and Frexp, and all dead code.
 *
 * compiler/ir/opcodes.h lists the instructions that remain. */
#ifndef WEFT_COMPILER_IR_H
#define WEFT_COMPILER_IR_H

#include "compiler/compiler.h"

#include <setjmp.h>
#include <spirv/unified1/GLSL.std.450.h>
#include <spirv/unified1/spirv.h>

typedef uint32_t wf_id; /* 0 is none */

/* Capabilities that older headers lack. */
enum {
    WF_CAPABILITY_BFLOAT16 = 5116,
    WF_CAPABILITY_BFLOAT16_DOT = 5117,
    WF_CAPABILITY_BFLOAT16_MATRIX = 5118,
    WF_CAPABILITY_COOPERATIVE_MATRIX = 6022,
};

/* Opcodes beyond SpvOp. */
enum {
    /* SPV_KHR_cooperative_matrix, which older headers lack. The load is (pointer, layout, stride)
     * and the store (pointer, matrix, layout, stride); the stride counts the pointer's type. */
    WF_OP_TYPE_COOPERATIVE = 4456,
    WF_OP_COOPERATIVE_LOAD = 4457,
    WF_OP_COOPERATIVE_STORE = 4458,
    WF_OP_COOPERATIVE_MUL_ADD = 4459,
    WF_OP_COOPERATIVE_LENGTH = 4460,

    WF_OP_GLSL = 0x10000, /* (literal GLSLstd450, operands...) */
    /* (literal SpvBuiltIn, literal component), a 32-bit integer. One of LocalInvocationId,
     * WorkgroupId and NumWorkgroups, all as launched; SubgroupSize, SubgroupLocalInvocationId,
     * SubgroupId and NumSubgroups. The rest are computed from these. */
    WF_OP_BUILTIN,
    /* (literal wf_intrinsic, the variable WF_TILE_MEMORY, arguments...), for C targets alone */
    WF_OP_INTRINSIC,
    WF_OP_PLACE, /* a pointer into memory with an explicit layout: see wf_place */
    /* (literal index into wf_calling.textures, coordinates, level): four floats from one level.
     * The operands are floats. A layer or a level is a whole number, and exists. */
    WF_OP_TEXTURE_SAMPLE,

    /* Passes replace the rest before code is generated. */
    WF_OP_ARRAY_LENGTH, /* (place, literal stride); WGSL for a browser has it on variables */
    /* debugPrintfEXT: (the format's position in the module, then a wf_log_value and a value for
     * each argument) */
    WF_OP_PRINT,
    /* (literal wf_fault_site, literal resource, condition, index): reports the index into an array
     * of resources unless the condition holds */
    WF_OP_EXPECT,
    /* These take the WF_IMAGE_ operands. Texel values have four channels. */
    WF_OP_IMAGE_SIZE, /* the extents, and then the number of layers or cubes if it is `layered` */
    WF_OP_IMAGE_LEVELS,
    WF_OP_IMAGE_LOAD,
    WF_OP_IMAGE_STORE,
    WF_OP_IMAGE_LOCATE, /* gives a struct of the texel's index and whether it is in the image */
    WF_OP_IMAGE_SAMPLE,
    WF_OP_IMAGE_GATHER,
};

/* The operands of an image instruction. Those that do not apply are 0. */
enum {
    WF_IMAGE_RESOURCE,   /* a literal index into wf_ir.resources */
    WF_IMAGE_SAMPLER,    /* likewise */
    WF_IMAGE_ELEMENT,    /* of an array of images */
    WF_IMAGE_GUARD,      /* whether that element exists */
    WF_IMAGE_COORDINATE, /* then the layer; a cube is sampled by direction, and fetched by face */
    WF_IMAGE_OFFSET,
    WF_IMAGE_VALUE, /* the texel to store, or the channel to gather */
    WF_IMAGE_LEVEL, /* a float for a sample, and otherwise an integer */
    WF_IMAGE_DX,    /* gradients, in place of the level */
    WF_IMAGE_DY,
    WF_IMAGE_OPERANDS,
};

/* Flags of an instruction. */
enum {
    WF_PRECISE = 1 << 0,        /* NoContraction */
    WF_VOLATILE = 1 << 1,       /* of an access */
    WF_COHERENT = 1 << 2,       /* of an access: other groups see it, and it sees theirs */
    WF_NON_PRIVATE = 1 << 3,    /* of an access: barriers order it, in the Vulkan memory model */
    WF_GROUP_COHERENT = 1 << 4, /* of an access: as WF_COHERENT, but within the group */
    WF_NON_TEMPORAL = 1 << 5,
    WF_NON_UNIFORM = 1 << 6, /* of a place: its `base` may differ within a subgroup */
    WF_RELAXED = 1 << 7,     /* RelaxedPrecision */
    WF_ROUND_EVEN = 1 << 8,  /* FPRoundingMode of a conversion */
    WF_ROUND_ZERO = 1 << 9,
    WF_DIVERGENT = 1 << 10, /* the value, branch or block may differ within a subgroup */
    /* Of a cooperative matrix's load or store: its buffer may lack the alignment that Vulkan asks
       of the pointer. */
    WF_UNALIGNED = 1 << 11,
    WF_IN_RANGE = 1 << 12, /* of a place: its guard is all the check that it needs */
    /* Of a store: the value is wider than the pointer's type, and aligned to its own size. */
    WF_MERGED = 1 << 13,
    /* Of a block that has one group barrier: wf_make_barriers_uniform() has all invocations run all
     * of it. It uses no value from another block, and only the next block uses its values.
     * Of a load from shared memory: all invocations make it together, from one address. */
    WF_WHOLE_GROUP = 1 << 14,
    /* Of a sum, a difference or a product in an unchecked kernel: as signed integers, it does not
     * overflow. */
    WF_NO_SIGNED_WRAP = 1 << 15,
};

typedef struct wf_inst {
    struct wf_inst *previous, *next; /* null at the ends of its list */
    uint32_t op;                     /* an SpvOp or a WF_OP_ */
    wf_id id;                        /* every instruction has one */
    wf_id type;                      /* 0 if there is no result, and for types and labels */
    union {
        struct {
            uint32_t flags;
            uint32_t line; /* where its OpLine is in the module, or 0 */
        };
        struct {
            uint32_t alignment, size; /* of a type: see wf_type_size() */
        };
    };
    uint32_t count; /* of `args` */
    uint32_t *args; /* SPIR-V's operands after the result id */
} wf_inst;

typedef struct wf_list {
    wf_inst *first, *last;
} wf_list;

#define WF_EACH(inst, list) for (wf_inst * (inst) = (list).first; (inst); (inst) = (inst)->next)

/* A buffer, image or sampler that the kernel declares, or an array of them. Several may share one
 * binding. */
typedef struct wf_resource {
    uint32_t set, binding, count;
    weft_resource_type type;
    uint32_t dimensions; /* of an image, or of one of its layers */
    weft_image_kind kind;
    bool layered; /* it is declared as an array of layers or of cubes */
    weft_format format;
    bool integer; /* the image's channels are integers in the kernel */
    bool arrayed, unsized;
    bool samples; /* its sampler is used */
    bool escapes; /* a pointer into it is used as a value */
} wf_resource;

/* Until wf_assign_slots(), the `slot` of a place in a buffer is an index into wf_ir.resources, or
 * WF_ANY_BUFFER for a variable pointer. The place's `base` is then the key of a resource plus the
 * element. */
#define WF_ANY_BUFFER UINT32_MAX
#define WF_BUFFER_KEY(resource) (((resource) + 1) * WEFT_MAX_BINDINGS)
/* Until the module is reflected, nobody knows where an image's extents are among the arguments. A
 * place that loads them has this in its `slot`. */
#define WF_EXTENTS_OF(resource) ((resource) + 1)

/* One buffer that the generated code takes. */
typedef struct wf_slot {
    uint32_t binding; /* which of the used resources it belongs to */
    uint32_t element;
    uint32_t count;  /* of that resource's elements */
    uint32_t access; /* WEFT_ACCESS_ bits */
    bool uniform;    /* declared as a uniform buffer */
    /* Of the slot's start. Knowing it, a C compiler can merge accesses to the members of a
     * struct. */
    uint32_t alignment;
    /* For SPIR-V: if the slot is accessed as several types, it is declared once, as words. */
    bool as_words;
} wf_slot;

/* Execution modes of SPV_KHR_float_controls. Each is a sum of the widths (16, 32, 64) it is for. */
typedef struct wf_float_controls {
    uint8_t preserve_denormals, flush_denormals, preserve_specials, round_even, round_zero;
} wf_float_controls;

typedef struct wf_ir {
    /* Types, constants and Workgroup variables, each after what it refers to. A Workgroup variable
     * is (literal storage class). */
    wf_list globals;
    /* Function variables. One with an initialiser is a constant table: nothing stores to it. */
    wf_list locals;
    wf_list body;        /* blocks, each from its OpLabel to its terminator */
    wf_list annotations; /* OpCapability, OpDecorate and OpMemberDecorate, for SPIR-V and WGSL */
    wf_inst **defs;
    uint32_t bound; /* ids are below this */

    uint32_t group_size[3];
    uint32_t shared_size; /* of all shared memory, with C's layout and no vec3 padding */
    /* The bytes of shared memory that have an explicit layout, and so are reached through places.
     * They start at a multiple of 16. */
    uint32_t placed_shared_size;
    /* The last resource is the log of compiler/log.h. The index after it stands for the buffer that
     * holds an indirect dispatch's group counts. */
    wf_resource *resources;
    uint32_t resource_count;
    wf_slot slots[WF_MAX_SLOTS];
    uint32_t slot_count;
    bool may_alias;         /* written memory may be reached through two slots, or by address too */
    weft_features features; /* that the kernel needs, once it is reflected */
    weft_features small_types; /* the 8- and 16-bit types that the source may compute with */
    wf_float_controls float_controls;
    bool vulkan_memory_model;
    bool from_c;        /* the source was CUDA, HIP or OpenCL C */
    uint32_t warp_size; /* the subgroup size that its code is written for, or 0 for any */
    bool uniform_control_flow, maximal_reconvergence; /* execution modes */

    wf_id fault; /* the variable that keeps an invocation's first access out of range, or 0 */

    /* The kernel's options. */
    bool unchecked, report_bounds, strict_math;
    bool reports_cut_loops;          /* see wf_module_report_cut_loops() */
    uint32_t required_subgroup_size; /* or 0 */
    bool emulates_subgroups;         /* of that size: see emulate_subgroups.c */

    /* What code is being generated for. These are null or 0 while a module is first analysed. */
    const wf_target *target;
    unsigned variant; /* WF_VARIANT_ bits */
    const wf_reflection *reflection;
    const wf_image_modes *modes; /* null for the declared formats and the default sampler */
    bool for_browser;            /* see wf_generate_options */
    bool needs_uniform_barriers; /* see make_barriers_uniform.c */
    wf_calling *calling;
    wf_pass_observer observer;

    struct wf_ir_arena *arena; /* memory, and the table of types and constants */
    weft_status status;
    jmp_buf escape;
} wf_ir;

/* ---- Memory and failure ---- */

/* All work on an IR runs under wf_ir_run(), which frees the IR and all that wf_ir_alloc() gave.
 * A refusal, or running out of memory, leaves `work` at once: hold nothing else that needs freeing.
 */
weft_status wf_ir_run(void (*work)(wf_ir *ir, void *context), void *context);
WF_PRINTF(3, 4) _Noreturn void wf_ir_fail(wf_ir *ir, weft_status status, const char *format, ...);
#define wf_ir_refuse(ir, ...) wf_ir_fail(ir, WEFT_ERROR_UNSUPPORTED, __VA_ARGS__)
/* Zeroed, and never null. */
__attribute__((returns_nonnull)) void *wf_ir_alloc(wf_ir *ir, size_t count, size_t size);

/* Fails, with a message that names the instruction and `step`, unless the IR keeps the rules that
 * this header gives. That would be a fault in the step that made it, so only tests and
 * WEFT_DEBUG=validate call this. */
void wf_validate_ir(wf_ir *ir, const char *step);

/* ---- Reading ---- */

static inline wf_inst *wf_def(const wf_ir *ir, wf_id id) {
    return ir->defs[id];
}

/* The instruction that declares the type of a value. */
static inline wf_inst *wf_type_of(const wf_ir *ir, wf_id value) {
    return wf_def(ir, wf_def(ir, value)->type);
}

/* Whether `args[n]` is an id, which may be 0, rather than a literal. */
bool wf_arg_is_id(const wf_inst *inst, uint32_t n);
/* Whether it must run even if its result is unused. */
bool wf_has_effect(const wf_inst *inst);
bool wf_is_type(uint32_t op);
bool wf_is_atomic(const wf_inst *inst);
bool wf_is_matrix_access(const wf_inst *inst);
bool wf_is_terminator(const wf_inst *inst);
bool wf_is_group_barrier(const wf_ir *ir, const wf_inst *inst);
/* Whether an instruction involves the other lanes that run it, so that C code must name those in a
 * mask, as CUDA's __shfl_sync() does. */
bool wf_needs_lane_mask(const wf_ir *ir, const wf_inst *inst);
bool wf_is_glsl(const wf_inst *inst, uint32_t operation);
/* The terminator of the block that holds an instruction or starts with a label. */
wf_inst *wf_terminator(const wf_ir *ir, wf_id id);
/* The labels that a terminator may branch to, with repeats. */
uint32_t wf_successor_count(const wf_inst *terminator);
wf_id wf_successor(const wf_inst *terminator, uint32_t n);
wf_id *wf_successor_operand(const wf_inst *terminator, uint32_t n);
/* For each id, how many operands of the body name it. */
uint32_t *wf_count_uses(wf_ir *ir);
/* Such as "IAdd", for messages. */
const char *wf_op_name(uint32_t op);

bool wf_is_constant(const wf_ir *ir, wf_id value);
/* The bits of a scalar constant, zero-extended. */
uint64_t wf_constant_bits(const wf_ir *ir, wf_id constant);

/* How many parts a composite type has, and the type of one. A scalar has none. */
uint32_t wf_part_count(const wf_ir *ir, wf_id type);
wf_id wf_part_type(const wf_ir *ir, wf_id type, uint32_t n);
/* The scalar type within a scalar, vector or matrix type, and its width in bits; 32 for Bool. */
wf_id wf_scalar_type(const wf_ir *ir, wf_id type);
uint32_t wf_scalar_width(const wf_ir *ir, wf_id type);
/* Whether that scalar is a bfloat16: a Float of width 16 with an encoding operand. */
bool wf_is_bfloat(const wf_ir *ir, wf_id type);
/* Whether a type is the scalar f16. */
bool wf_is_half(const wf_ir *ir, wf_id type);
/* Bytes of a type, with parts aligned to their scalars. */
uint64_t wf_type_size(const wf_ir *ir, wf_id type);

/* The alignment of an address with `alignment` after a multiple of `amount` is added to it. */
static inline uint32_t wf_align_with(uint32_t alignment, uint64_t amount) {
    uint64_t either = alignment | amount;
    return (uint32_t)(either & -either);
}

/* Follows access chains back to where a pointer comes from: a variable, a place, or a select or phi
 * of pointers. */
wf_inst *wf_pointer_root(const wf_ir *ir, wf_id pointer);
/* Returns wf_pointer_root() if that is a variable, and otherwise null. */
wf_inst *wf_root_variable(const wf_ir *ir, wf_id pointer);

/* ---- Places ---- */

/* The address `start + offset + the sum of index * stride`, where indices are unsigned and of 32 or
 * 64 bits, and the arithmetic is 64-bit. The storage class of the pointer's type gives the start:
 *
 *   StorageBuffer          slot `slot`, or with a `base`, slot `slot + base` of the same resource
 *   PushConstant           the block of arguments
 *   PhysicalStorageBuffer  the 64-bit integer `base`
 *   Workgroup              the `placed_shared_size` bytes of shared memory
 *
 * It points to a numeric scalar, or to a vector of 2 or 4 with at most 16 bytes, and is aligned to
 * the size of that. Its one user follows it directly. */
typedef struct wf_place {
    SpvStorageClass space;
    wf_id pointee;
    uint32_t slot;
    uint32_t offset;
    wf_id base;
    wf_id guard; /* if set and false, the access is not made, and a result is zero */
    uint32_t term_count;
} wf_place;

typedef struct wf_term {
    wf_id index;
    uint32_t stride;
    uint32_t length; /* valid indices are below this; 0 if the declaration sets no limit */
} wf_term;

wf_place wf_place_of(const wf_ir *ir, const wf_inst *place);
wf_term wf_place_term(const wf_inst *place, uint32_t n);
bool wf_is_buffer_place(const wf_ir *ir, const wf_inst *inst);
/* The WEFT_ACCESS_ bits of a place's user. */
uint32_t wf_place_access(const wf_inst *place);

#endif
