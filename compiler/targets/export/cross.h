/* From SPIR-V to other shading languages, through SPIRV-Cross, which is loaded on first use. */
#ifndef WEFT_COMPILER_CROSS_CROSS_H
#define WEFT_COMPILER_CROSS_CROSS_H

#include "base/bytes.h"

typedef enum wf_cross_dialect {
    WF_CROSS_NONE,
    WF_CROSS_ESSL,
    WF_CROSS_MSL,
    WF_CROSS_HLSL
} wf_cross_dialect;

typedef struct wf_cross_options {
    wf_cross_dialect dialect;
    const char *entry; /* default: the first */
    /* The module was made for WF_CROSS_COMPILER_SPIRV_CROSS, with its arguments spilled. They
     * become a plain uniform. Nothing else in it is Vulkan's alone, so it is written as Vulkan's
     * ESSL: only there does SPIRV-Cross have all subgroup operations. */
    bool generated;
} wf_cross_options;

extern const char *const wf_cross_dialect_names[];

/* "essl", "msl" or "hlsl", in any letter case. */
wf_cross_dialect wf_cross_dialect_named(const char *name);
weft_status wf_cross_load(void);
/* Refuses what the language lacks, where SPIRV-Cross would write text that does not compile, or
 * fail for no clear reason. */
weft_status wf_cross_check(const wf_bytes *spirv, wf_cross_dialect dialect);
/* Takes valid SPIR-V. What the language cannot express is refused. */
weft_status wf_cross_compile(const wf_bytes *spirv, const wf_cross_options *options,
                             wf_bytes *text);

#endif
