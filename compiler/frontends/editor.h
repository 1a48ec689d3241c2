/* Edits the SPIR-V that an outside compiler gave. Instructions are changed where they lie, dropped
 * by becoming OpNop, and added to a section. */
#ifndef WEFT_COMPILER_FRONTENDS_EDITOR_H
#define WEFT_COMPILER_FRONTENDS_EDITOR_H

#include "compiler/frontends/spirv/reader.h"

#define WF_NO_MEMBER UINT32_MAX

enum { WF_BOUND_WORD = 3 };

typedef struct wf_editor {
    uint32_t *first, *end;  /* the module's instructions */
    uint32_t **definitions; /* by id, for the ids that it came with */
    uint32_t bound;
    wf_bytes names, decorations, globals, functions;
    void *context;
} wf_editor;

typedef struct wf_edits {
    weft_status (*prepare)(wf_editor *module);
    /* Sees each instruction before it is written, and may append to `code` what must precede it. */
    void (*rewrite)(wf_editor *module, uint32_t *at, wf_bytes *code);
    void *context;
} wf_edits;

/* Appends the edited module to `spirv`. `compiled` is well formed, has a function and an OpName,
 * and is changed on the way. */
weft_status wf_edit_module(wf_bytes *compiled, wf_edits edits, wf_bytes *spirv);

static inline void wf_set_opcode(uint32_t *instruction, SpvOp opcode) {
    *instruction = (*instruction & ~(uint32_t)SpvOpCodeMask) | opcode;
}

/* Over the instructions that precede the functions. */
#define WF_EACH_GLOBAL(module, at)                                                                 \
    for (uint32_t * (at) = (module)->first; wf_opcode(at) != SpvOpFunction; (at) += wf_length(at))

void wf_emit_words(wf_bytes *section, SpvOp opcode, const uint32_t *operands, size_t count);
#define WF_EMIT(section, opcode, ...)                                                              \
    wf_emit_words(section, opcode, (const uint32_t[]){__VA_ARGS__},                                \
                  sizeof((uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t))
/* Adds operands to the instruction that starts at byte `start` and ends the section. */
void wf_extend_instruction(wf_bytes *section, size_t start, const void *data, size_t size);
/* Gives `id` a further name. */
void wf_add_name(wf_editor *module, uint32_t id, const char *name);

/* The OpName that is not empty, or null. */
uint32_t *wf_find_name(const wf_editor *module, uint32_t id);
/* The OpDecorate, or for a `member` other than WF_NO_MEMBER the OpMemberDecorate; or null. */
uint32_t *wf_find_decoration(const wf_editor *module, uint32_t id, uint32_t member,
                             SpvDecoration decoration);
/* The struct of a variable that is a buffer or an array of them; else the type of its element. */
uint32_t wf_block_of(const wf_editor *module, const uint32_t *variable);

/* A `rewrite` for operations whose result SPIR-V leaves open, where HLSL and Slang define it. */
void wf_define_hlsl_operation(wf_editor *module, uint32_t *at, wf_bytes *code);

#endif
