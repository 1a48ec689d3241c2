/* Makes glslang's HLSL mean what DXC's does.
 *
 * glslang miscompiles a fair part of the language, and shaderc optimises its output before anyone
 * can see it. So Weft mends the preprocessed tokens on the way in and the SPIR-V on the way out,
 * and refuses what it knows that it cannot mend. docs/hlsl.md lists the cases. */
#ifndef WEFT_COMPILER_FRONTEND_HLSL_HLSL_H
#define WEFT_COMPILER_FRONTEND_HLSL_HLSL_H

#include "compiler/frontends/hlsl/tokens.h"

#define WF_HLSL_NAME_SIZE 256
#define WF_HLSL_UNSET UINT32_MAX

typedef struct wf_hlsl_resource {
    char name[WF_HLSL_NAME_SIZE]; /* with its namespaces */
    char letter;                  /* of its register, or 0 */
    uint32_t number, space;
    bool placed; /* by [[vk::binding]] */
    uint32_t set, binding, counter_binding;
    bool buffer, uniform;
    bool hand_packed;  /* a cbuffer with packoffset */
    uint32_t variable; /* its id, unless it was optimised away */
} wf_hlsl_resource;

/* Zero is empty. */
typedef struct wf_hlsl {
    const char *name; /* of the source */
    wf_bytes tokens;
    wf_bytes resources;
    char entry[WF_HLSL_NAME_SIZE];
    bool small_types; /* it names 16-bit types, so `half` is one too */
    bool asks_stride; /* it calls GetDimensions on a structured buffer */
} wf_hlsl;

#define WF_EACH_RESOURCE(hlsl, at)                                                                 \
    for (wf_hlsl_resource * (at) = (wf_hlsl_resource *)(hlsl)->resources.data;                     \
         (at) && (char *)(at) < (hlsl)->resources.data + (hlsl)->resources.size; (at)++)

/* Chooses the entry point and lists the resources. `entry` may be null. */
weft_status wf_hlsl_outline(wf_hlsl *hlsl, const char *entry);
/* Appends the text to compile. */
weft_status wf_hlsl_mend(wf_hlsl *hlsl, wf_bytes *text);
/* Appends the module with its bindings, layouts and operations put right. `compiled` is valid
 * SPIR-V, and is changed on the way. */
weft_status wf_hlsl_patch(wf_hlsl *hlsl, wf_bytes *compiled, wf_bytes *spirv);

#endif
