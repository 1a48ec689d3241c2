#include "compiler/frontends/glsl/glsl.h"

#include "compiler/frontends/preprocessor/preprocessor.h"
#include "compiler/frontends/shaderc.h"
#include "compiler/frontends/text/source_limits.h"

#include <string.h>

static bool starts_with_version(const char *text) {
    text = wf_skip_blanks_and_comments(text);
    return *text == '#' && strncmp(wf_skip_blanks_and_comments(text + 1), "version", 7) == 0;
}

/* glslang folds sign() of a constant integer wrongly unless it has 32 bits. */
static bool may_misfold_sign(const char *text, const wf_token *token) {
    while (token->kind && !(wf_token_is(token, "sign") && wf_token_is(token + 1, "("))) {
        token++;
    }
    return token->kind && (strstr(text, "GL_EXT_shader_explicit_arithmetic_types") ||
                           strstr(text, "_gpu_shader_int"));
}

/* What the source needs done to it before glslang gets it right. */
typedef struct repairs {
    bool sign, nontemporal;
} repairs;

static weft_status check_text(const char *name, const wf_bytes *text, wf_bytes *tokens,
                              repairs *needed) {
    WF_TRY(wf_tokenize(text->data, name, tokens));
    wf_token *first = wf_first_token(tokens);
    needed->sign = may_misfold_sign(text->data, first);
    needed->nontemporal = strstr(text->data, "GL_EXT_nontemporal_keyword") != NULL;
    WF_TRY(wf_check_nesting(first));
    /* glslang reports brackets that do not match. */
    return wf_match_brackets(first) == WEFT_OK ? wf_check_expansion(first, false) : WEFT_OK;
}

/* Preprocesses the source, only to refuse what is past a limit before glslang tries it. */
static weft_status check_source(const wf_source *source, const weft_kernel_options *options,
                                repairs *needed) {
    wf_bytes consulted = {0}, text = {0}, tokens = {0};
    weft_status status = wf_preprocess(
        source, options, "#define VULKAN 100\n#define __VERSION__ 460\n", &consulted, &text);
    if (status == WEFT_OK) {
        status = check_text(source->name, &text, &tokens, needed);
    }
    wf_bytes_free(&consulted);
    wf_bytes_free(&text);
    wf_bytes_free(&tokens);
    return status;
}

static weft_status compile(wf_shaderc_job job, const weft_kernel_options *options, wf_bytes *spirv,
                           wf_bytes *consulted) {
    wf_includer includer = {.options = options, .consulted = consulted};
    job.includer = &includer;
    weft_status status = wf_shaderc_compile(&job, spirv, NULL);
    wf_includer_free(&includer);
    return includer.status == WEFT_ERROR_OUT_OF_MEMORY ? includer.status : status;
}

static weft_status compile_with_repairs(wf_shaderc_job job, const weft_kernel_options *options,
                                        bool guards_sign, wf_bytes *spirv, wf_bytes *consulted) {
    size_t start = spirv->size;
    WF_TRY(compile(job, options, spirv, consulted));
    if (!guards_sign) {
        return WEFT_OK;
    }
    /* The source is sound. Compile it again, with a comma that keeps each operand of sign() from
     * being a constant. */
    wf_bytes_truncate(spirv, start);
    job.extra_defines[1] = "sign(x)=sign((0, x))";
    weft_status status = compile(job, options, spirv, consulted);
    if (status == WEFT_ERROR_COMPILE) {
        return wf_fail(
            WEFT_ERROR_UNSUPPORTED,
            "%s\nglslang miscomputes sign() of constant integers of 8, 16 and 64 bits. So "
            "with those types enabled, write out the value of a sign() in a constant "
            "expression, and give a function of your own another name.",
            weft_last_error());
    }
    return status;
}

/* A directive goes on through comments, and past a backslash at the end of a line. */
static const char *end_of_directive(const char *text) {
    for (bool in_line_comment = false; *text && *text != '\n'; text++) {
        const char *comment_end =
            !in_line_comment && strncmp(text, "/*", 2) == 0 ? strstr(text + 2, "*/") : NULL;
        in_line_comment |= strncmp(text, "//", 2) == 0;
        text = comment_end ? comment_end + 1 : text + (strncmp(text, "\\\n", 2) == 0);
    }
    return text;
}

/* glslang drops `nontemporal` unless the kernel uses the Vulkan memory model, which many devices
 * lack. So the word becomes a decoration, whose extension is enabled after the #version line. */
static void keep_nontemporal(wf_shaderc_job *job, wf_bytes *changed) {
    const char *text = job->text->data;
    const char *rest =
        job->lacks_version ? text : end_of_directive(wf_skip_blanks_and_comments(text));
    unsigned line = 1;
    for (const char *c = text; c < rest; c++) {
        line += *c == '\n';
    }
    wf_bytes_append(changed, text, (size_t)(rest - text));
    wf_bytes_printf(changed, "\n#extension GL_EXT_spirv_intrinsics : enable\n#line %u\n%s", line,
                    rest);
    job->text = changed;
    job->extra_defines[0] =
        "nontemporal=spirv_decorate_string(5635, \"nontemporal\")"; /* UserSemantic */
}

weft_status wf_glsl_to_spirv(const wf_source *source, const weft_kernel_options *options,
                             uint32_t spirv_version, wf_bytes *spirv, wf_bytes *consulted) {
    repairs needed = {0};
    WF_TRY(check_source(source, options, &needed));
    wf_shaderc_job job = {.name = source->name,
                          .text = &source->code,
                          .spirv_version = spirv_version,
                          .keeps_lines = options->report_bounds,
                          .lacks_version = !starts_with_version(source->code.data)};
    wf_bytes changed = {0};
    if (needed.nontemporal) {
        keep_nontemporal(&job, &changed);
    }
    weft_status status = changed.failed
                             ? wf_out_of_memory()
                             : compile_with_repairs(job, options, needed.sign, spirv, consulted);
    wf_bytes_free(&changed);
    return status;
}
