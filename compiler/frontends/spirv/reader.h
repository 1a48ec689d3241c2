/* The reader's internals. It turns a valid SPIR-V module into IR in one walk, which also applies
 * specialization constants, inlines calls and computes offsets in memory. Declarations are
 * translated when first used, so a kernel is refused only for what it does.
 *
 * A uint32_t id is the module's, and a wf_id is the IR's. */
#ifndef WEFT_COMPILER_READER_H
#define WEFT_COMPILER_READER_H

#include "compiler/frontends/spirv/spirv.h"
#include "compiler/ir/build.h"

#define WF_HEADER_WORDS 5
#define WF_MAX_NESTING 256 /* of calls, types, constants and access chains together */

/* An instruction that names or decorates an id, or one of its members. */
typedef struct wf_source_annotation {
    struct wf_source_annotation *next;
    const uint32_t *words;
} wf_source_annotation;

typedef struct wf_member {
    const char *name;
    uint32_t type, offset, matrix_stride, flags;
    bool row_major;
} wf_member;

/* What is known of an id. Within a function, it is for the call that is being inlined. */
typedef struct wf_entry {
    const uint32_t *words; /* the instruction that defines it */
    wf_source_annotation *notes;
    uint32_t type;
    wf_id value;
    wf_id variable; /* holds a phi's operand, or a value that must outlive a loop */
    bool in_variable;
    union {
        uint32_t argument;             /* of a parameter */
        uint32_t resource;             /* of a variable in a descriptor set */
        wf_member *members;            /* of a struct */
        struct wf_function *function;  /* of a function */
        struct wf_source_block *block; /* of a label */
    };
} wf_entry;

/* The module's ids for one of wf_ir.resources. */
typedef struct wf_declaration {
    uint32_t variable, block_type;
} wf_declaration;

typedef struct wf_reader {
    wf_ir *ir;
    const uint32_t *words, *end;
    const wf_read_options *options;

    wf_entry *entries;
    const uint32_t *entry_point;
    const uint32_t *first_function;
    wf_declaration *declarations; /* by resource */
    uint32_t push_variable;       /* that the entry point uses */
    bool non_uniform;             /* it may index arrays of buffers divergently */

    uint32_t depth;
    uint64_t work;
    wf_inst *prologue; /* code before this runs once a group, ahead of the entry point */
    wf_id group_id[3], group_count[3];
    uint32_t tile_memory; /* the variable of weft/tile.glsl, once it is looked for */
} wf_reader;

static inline uint32_t wf_opcode(const uint32_t *words) {
    return *words & SpvOpCodeMask;
}

static inline uint32_t wf_length(const uint32_t *words) {
    return *words >> SpvWordCountShift;
}

static inline const uint32_t *wf_words(const wf_reader *reader, uint32_t id) {
    return reader->entries[id].words;
}

#define WF_EACH_WORDS(words, start, end)                                                           \
    for (const uint32_t *(words) = (start); (words) < (end); (words) += wf_length(words))

/* ---- module.c ---- */

/* The instruction's result id, or 0. */
uint32_t wf_result_id(const uint32_t *words);
/* The operands of a decoration, or null. */
const uint32_t *wf_decoration(const wf_reader *reader, uint32_t id, SpvDecoration decoration);
/* Whether the id has a UserSemantic decoration with this text. */
bool wf_is_marked(const wf_reader *reader, uint32_t id, const char *text);
/* The WF_ flags that an id's decorations stand for. */
uint32_t wf_decoration_flags(const wf_reader *reader, uint32_t id);
const wf_member *wf_members(wf_reader *reader, uint32_t type);
/* Call these before and after each recursive step. They refuse a depth above WF_MAX_NESTING. */
void wf_descend(wf_reader *reader);
void wf_ascend(wf_reader *reader);
_Noreturn void wf_refuse_opcode(wf_reader *reader, uint32_t op);
/* Names the enumerants in an instruction, such as a decoration or an execution mode. */
_Noreturn void wf_refuse_instruction(wf_reader *reader, const uint32_t *words);

/* ---- value.c ---- */

wf_id wf_read_type(wf_reader *reader, uint32_t id);
wf_id wf_read_value(wf_reader *reader, uint32_t id);
/* The bits of a scalar constant. */
uint64_t wf_read_constant(wf_reader *reader, uint32_t id);
uint32_t wf_read_array_length(wf_reader *reader, uint32_t type);
bool wf_is_signed(const wf_reader *reader, uint32_t type);
/* Translates an instruction that is neither control flow nor about memory. */
wf_id wf_read_operation(wf_reader *reader, const uint32_t *words);
/* Images become buffers, so this extends the semantics of a barrier or an atomic from image memory
 * to buffers. */
void wf_extend_semantics(wf_ir *ir, wf_id *semantics);
/* Makes an instruction from operands in the module's terms. */
wf_inst *wf_read_operands(wf_reader *reader, uint32_t op, uint32_t type, uint32_t count,
                          const uint32_t *operands);

/* ---- shapes.c ---- */

/* Refuses an instruction whose arrays or cooperative matrices no longer have matching sizes once
 * specialised, and a subgroup operation of the wrong types. */
void wf_check_shapes(wf_ir *ir, const wf_inst *inst);
/* wf_fold() for the operation of an OpSpecConstantOp, whose types are checked first. */
wf_id wf_fold_specialised(wf_ir *ir, wf_inst *inst);

/* ---- pointer.c and access.c ---- */

/* A type in memory with an explicit layout, and where it lies. */
typedef struct wf_memory_layout {
    uint32_t type;
    uint64_t offset;
    uint32_t matrix_stride;
    bool row_major;
    uint32_t flags;
} wf_memory_layout;

/* Where a pointer leads: a place, or else a variable and a chain of indices. */
typedef struct wf_pointer {
    bool placed;
    bool at_array; /* of buffers or images, with no element chosen yet */
    bool in_range; /* it needs no check beyond its guard */
    SpvStorageClass space;
    wf_memory_layout layout;
    uint32_t slot;
    wf_id base;
    wf_id guard;
    uint32_t term_count;
    wf_term terms[WF_MAX_TERMS];
} wf_pointer;

/* The distance between the parts of a vector, matrix or array, and the layout of one part. */
uint32_t wf_part_stride(wf_reader *reader, const wf_memory_layout *layout);
wf_memory_layout wf_part_layout(wf_reader *reader, const wf_memory_layout *layout, uint32_t n);
/* Where the type's last byte ends. */
uint64_t wf_layout_end(wf_reader *reader, const wf_memory_layout *layout);

bool wf_is_chain(uint32_t op);
void wf_read_pointer(wf_reader *reader, uint32_t id, wf_pointer *pointer);
wf_id wf_pointer_value(wf_reader *reader, const wf_pointer *pointer);
/* Translates an instruction with a pointer operand; false if it is another. */
bool wf_read_access(wf_reader *reader, const uint32_t *words, wf_id *result);
void wf_write_through(wf_reader *reader, uint32_t pointer, wf_id value);

/* ---- contents.c ---- */

/* The scalars within a type: a bit for each weft_type that can stand for one, and their bytes. */
typedef struct wf_contents {
    uint32_t types, size;
} wf_contents;

/* Describes every type of the module, by id. */
const wf_contents *wf_describe_types(const wf_reader *reader);
/* Merges one declaration of a buffer into the resource's scalar types and element layout. */
void wf_add_contents(const wf_reader *reader, const wf_contents *types, uint32_t block_type,
                     weft_resource_info *resource);

/* ---- reflect.c and signature.c ---- */

/* Zeroed memory that lives as long as the reflection. */
__attribute__((returns_nonnull)) void *wf_keep(wf_ir *ir, wf_kept **kept, size_t count,
                                               size_t size);
void wf_read_signature(wf_reader *reader);
/* Replaces the public resources, push constants and constants by the parameters of C source. */
void wf_reflect_signature(wf_reader *reader, wf_reflection *reflection, wf_kept **kept);

/* ---- image.c ---- */

/* Whether a type is an image or a sampler. Values of those are traced back at each use. */
bool wf_is_opaque(const wf_reader *reader, uint32_t type);
void wf_declare_image(const wf_reader *reader, uint32_t declared, wf_resource *resource);
/* Translates an instruction with an image operand; false if it is another. */
bool wf_read_image(wf_reader *reader, const uint32_t *words, wf_id *result);
void wf_point_at_texel(wf_reader *reader, const uint32_t *words, wf_pointer *pointer);

/* ---- intrinsic.c ---- */

/* Translates an OpFunctionCall that the target has an instruction for; false if it is another. */
bool wf_read_intrinsic(wf_reader *reader, const uint32_t *words, wf_id *result);

/* ---- function.c and entry.c ---- */

/* Appends a function's body to the open block, and leaves the block after it open. With
 * `may_exit`, its returns end the invocation instead, and no block is left open. */
wf_id wf_read_call(wf_reader *reader, uint32_t id, const uint32_t *arguments, bool may_exit);
/* Builds the whole body. */
void wf_read_entry_point(wf_reader *reader);
/* The value of an Input variable. */
wf_id wf_read_builtin(wf_reader *reader, uint32_t variable, wf_id type);

#endif
