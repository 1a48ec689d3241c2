/* Runs glslang through shaderc, which is loaded on first use. */
#ifndef WEFT_COMPILER_FRONTENDS_SHADERC_H
#define WEFT_COMPILER_FRONTENDS_SHADERC_H

#include "compiler/frontends/include.h"

typedef struct wf_shaderc_job {
    const char *name;
    const wf_bytes *text;
    uint32_t spirv_version;
    bool keeps_lines;
    /* For GLSL. The includer's options give the defines. */
    wf_includer *includer;
    const char *extra_defines[2]; /* each "NAME=VALUE", or null */
    bool lacks_version;
    bool relaxes_rules; /* for what only OpenGL allows */
    /* For HLSL, which is preprocessed already. */
    const char *hlsl_entry;
    bool has_16_bit_types;
} wf_shaderc_job;

bool wf_shaderc_can_relax_rules(void);
/* Appends the module, and the compiler's warnings unless `warnings` is null. */
weft_status wf_shaderc_compile(const wf_shaderc_job *job, wf_bytes *spirv, wf_bytes *warnings);

#endif
