/* From HLSL to SPIR-V, with DXC if it is installed and otherwise with glslang.
 *
 * For both, Weft preprocesses the source, finds its entry point and resources (outline.c), and
 * gives the compiled module its bindings and names (bind.c). glslang miscompiles a fair part of the
 * language, so the files in glslang/ rewrite the source on the way in and the module on the way
 * out. docs/hlsl.md lists the cases. */
#ifndef WEFT_COMPILER_FRONTENDS_HLSL_HLSL_H
#define WEFT_COMPILER_FRONTENDS_HLSL_HLSL_H

#include "compiler/frontends/frontend.h"
#include "compiler/frontends/text/symbols.h"
#include "compiler/frontends/text/tokens.h"

#define WF_HLSL_MAX_NAME 255
#define WF_HLSL_UNSET UINT32_MAX
/* The remedy for whatever glslang lacks. */
#define WF_INSTALL_DXC "install DXC, which Weft uses when dxc is on the PATH"

typedef struct wf_hlsl_resource {
    const char *name;          /* with its namespaces, as users see it */
    const char *compiled_name; /* as the compiler sees it */
    wf_token *token;           /* its name in the source; null if the compiler added it */
    char letter;               /* of its register, or 0 */
    uint32_t number, space;
    bool placed; /* by [[vk::binding]] */
    uint32_t set, binding, counter_binding;
    const char *counted; /* for a counter, the name of its buffer */
    bool buffer, uniform;
    bool hand_packed;  /* a cbuffer with packoffset */
    uint32_t variable; /* its id, unless it was optimised away */
} wf_hlsl_resource;

/* One attempt at compiling a source. Set the first five members and zero the rest. */
typedef struct wf_hlsl {
    const wf_source *source;
    const weft_kernel_options *options;
    const char *dxc;       /* its path; null when the compiler is glslang */
    int version;           /* 2018 or 2021 */
    bool has_16_bit_types; /* so `half` is one too; naming one of them also sets this */

    wf_bytes text, tokens; /* preprocessed */
    wf_symbol_table symbols;
    wf_bytes resources;
    wf_bytes warnings;
    const char *entry;
    wf_token *entry_token, *push_constants; /* their names */
    const char *asks_stride; /* the start of a message about a structured buffer's GetDimensions */
    bool lacks_spirv;        /* this build of DXC cannot make SPIR-V */
    bool is_for_unity;       /* Structured buffers have no padding, as in Direct3D. */
    const uint32_t *mark;    /* in glslang's module, the constant that mul() multiplies by */
} wf_hlsl;

#define WF_EACH_RESOURCE(hlsl, at)                                                                 \
    for (wf_hlsl_resource * (at) = (wf_hlsl_resource *)(hlsl)->resources.data;                     \
         (at) && (char *)(at) < (hlsl)->resources.data + (hlsl)->resources.size; (at)++)

/* wf_source_to_spirv() and wf_add_compiler_to_key() for HLSL. */
weft_status wf_hlsl_to_spirv(const wf_source *source, const weft_kernel_options *options,
                             wf_bytes *spirv, wf_bytes *consulted);
weft_status wf_hlsl_add_compiler_to_key(wf_digest *key);

/* Appends a #define for each macro that Unity's #pragma kernel and #pragma multi_compile give the
 * entry point. Sets `entry` if the user or those lines name one. */
weft_status wf_hlsl_read_unity_pragmas(wf_hlsl *hlsl, wf_bytes *defines);
/* Chooses the entry point and lists the resources. */
weft_status wf_hlsl_outline(wf_hlsl *hlsl);

/* Tokens that are printed away from their place. */
typedef struct wf_token_move {
    struct wf_token_move *next;
    const char *before, *after;
    wf_token *first, *end;
} wf_token_move;

/* Has the tokens of `move` printed in front of `place`, after any that were moved there earlier. */
void wf_hlsl_move(wf_hlsl *hlsl, wf_token *place, wf_token_move move);
/* Prints a token in its own way and returns true, or does nothing. */
typedef bool wf_token_printer(void *context, wf_token *token);
/* Appends the tokens as they have been edited. Lines stay where they were, for the sake of
 * messages. `printer` may be null. */
void wf_hlsl_print(wf_token *first, wf_token_printer *printer, void *context, wf_bytes *text);

/* Appends DXC's path, or nothing if glslang is to be used. */
weft_status wf_find_dxc(wf_bytes *path);
/* These come after wf_hlsl_outline(), and append the finished module. */
weft_status wf_hlsl_compile_with_dxc(wf_hlsl *hlsl, wf_bytes *spirv);
weft_status wf_hlsl_compile_with_glslang(wf_hlsl *hlsl, wf_bytes *spirv);

#endif
