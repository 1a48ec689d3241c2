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
    unsigned essl_version; /* default 310 */
    const char *entry;     /* default: the first */
    /* ESSL: keeps mediump results of built-in functions from lowering the precision of what uses
     * them. */
    bool temporaries;
    /* If set, the name of the push constants and of their first member. */
    const char *push_name;
} wf_cross_options;

/* "essl", "msl" or "hlsl", in any letter case. */
wf_cross_dialect wf_cross_dialect_named(const char *name);
weft_status wf_cross_load(void);
/* Takes valid SPIR-V. What the language cannot express is refused. */
weft_status wf_cross_compile(const wf_bytes *spirv, const wf_cross_options *options,
                             wf_bytes *text);

#endif
