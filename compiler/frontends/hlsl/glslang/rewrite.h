/* The first of two rewrites for glslang. This one works on declarations and scopes; the second,
 * mend.c, works on expressions. */
#ifndef WEFT_COMPILER_FRONTENDS_HLSL_GLSLANG_REWRITE_H
#define WEFT_COMPILER_FRONTENDS_HLSL_GLSLANG_REWRITE_H

#include "compiler/frontends/hlsl/scopes.h"
#include "compiler/frontends/shaderc.h"

#define WF_PRELUDE_NAME "<prelude>" /* in messages */
#define WF_INVALID_CODE                                                                            \
    "failed to optimize" /* what shaderc says when glslang's code is invalid                       \
                          */

/* Appends the source with no namespaces, static members or loop variables that outlive their loops,
 * and with each declaration in a form that glslang compiles right. */
weft_status wf_hlsl_rewrite(wf_hlsl *hlsl, wf_bytes *text);
/* Takes what that gave, and appends the text to compile. */
weft_status wf_hlsl_mend(wf_hlsl *hlsl, const wf_bytes *rewritten, wf_bytes *text);

/* Fails with the line of which glslang made invalid code in this job. */
weft_status wf_hlsl_refuse_invalid_code(const wf_shaderc_job *job);

/* Parts of wf_hlsl_rewrite(). */
weft_status wf_hlsl_group_initialiser(const wf_hlsl_decl *variable);
/* These two append declarations of temporary variables to `text`. */
weft_status wf_hlsl_copy_swizzled_texel(wf_hlsl *hlsl, wf_token *image, wf_bytes *text);
weft_status wf_hlsl_copy_texels(wf_hlsl *hlsl, wf_token *called, wf_bytes *text);

/* How many numbers a built-in type has, such as 12 for float3x4; 0 for any other type. */
int wf_component_count(const wf_token *type);
bool wf_is_matrix(const wf_token *type);
/* The type of a writable image's index, or null for any other type. */
const char *wf_image_index_type(const wf_token *type);
/* Whether a matrix variable or member is stored row by row. */
bool wf_is_row_major(const wf_hlsl_decl *variable);

#endif
