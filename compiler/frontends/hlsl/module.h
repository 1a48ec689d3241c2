/* A compiled module while it is being finished. */
#ifndef WEFT_COMPILER_FRONTENDS_HLSL_MODULE_H
#define WEFT_COMPILER_FRONTENDS_HLSL_MODULE_H

#include "compiler/compiler.h"
#include "compiler/frontends/hlsl/hlsl.h"
#include "compiler/frontends/spirv/reader.h"

enum { WF_BOUND_WORD = 3 };

/* Instructions are changed where they lie, dropped by becoming OpNop, and added to a section. */
typedef struct wf_hlsl_module {
    uint32_t *first, *end;  /* its instructions */
    uint32_t **definitions; /* by id, for the ids that it came with */
    uint32_t bound;
    const uint32_t *mark; /* the constant that mul() multiplies by */
    wf_bytes names, decorations, globals, functions;
} wf_hlsl_module;

static inline void wf_set_opcode(uint32_t *instruction, SpvOp opcode) {
    *instruction = (*instruction & ~(uint32_t)SpvOpCodeMask) | opcode;
}

/* Over the instructions that precede the functions. */
#define WF_EACH_GLOBAL(module, at)                                                                 \
    for (uint32_t * (at) = (module)->first; wf_opcode(at) != SpvOpFunction; (at) += wf_length(at))

void wf_hlsl_emit(wf_bytes *section, SpvOp opcode, const uint32_t *operands, size_t count);
#define WF_EMIT(section, opcode, ...)                                                              \
    wf_hlsl_emit(section, opcode, (const uint32_t[]){__VA_ARGS__},                                 \
                 sizeof((uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t))

/* The OpDecorate, or for a `member` other than WF_HLSL_UNSET the OpMemberDecorate; or null. */
uint32_t *wf_hlsl_decoration(const wf_hlsl_module *module, uint32_t id, uint32_t member,
                             SpvDecoration decoration);
/* The struct of a variable that is a buffer or an array of them; else the type of its element. */
uint32_t wf_hlsl_block_of(const wf_hlsl_module *module, const uint32_t *variable);

/* Appends the module with its bindings, names and operations put right. `compiled` is valid SPIR-V,
 * and is changed on the way. */
weft_status wf_hlsl_finish_module(wf_hlsl *hlsl, wf_bytes *compiled, wf_bytes *spirv);

/* Gives every resource its binding and names, and brings back the buffers that were unused. */
weft_status wf_hlsl_bind(wf_hlsl *hlsl, wf_hlsl_module *module);

/* The rest is for glslang's modules alone. */

/* Makes the prelude's opaque factors plain constants. */
void wf_hlsl_reveal_factors(wf_hlsl_module *module);
/* Corrects an instruction, after appending to `code` what must come before it. */
void wf_hlsl_patch_operation(wf_hlsl_module *module, uint32_t *at, wf_bytes *code);
/* Makes the intrinsics of doubles call the maths library. Comes after wf_hlsl_bind(). */
weft_status wf_hlsl_link_double_functions(wf_hlsl_module *module);
/* Lays buffers and push constants out as DXC does. Comes after wf_hlsl_bind(). */
weft_status wf_hlsl_lay_out(const wf_hlsl *hlsl, wf_hlsl_module *module);

#endif
