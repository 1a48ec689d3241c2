#include "compiler/frontends/glsl/glsl.h"

#include "compiler/frontends/glsl/engines.h"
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
    wf_bytes text, tokens; /* preprocessed */
    wf_opengl opengl;
} repairs;

/* Preprocesses the source, to refuse what is past a limit before glslang tries it. */
static weft_status check_source(const wf_source *source, const weft_kernel_options *options,
                                repairs *needed) {
    wf_bytes consulted = {0};
    weft_status status =
        wf_preprocess(source, options, "#define VULKAN 100\n#define __VERSION__ 460\n", &consulted,
                      &needed->text);
    wf_bytes_free(&consulted);
    WF_TRY(status);
    const char *text = needed->text.data;
    WF_TRY(wf_tokenize(text, source->name, &needed->tokens));
    wf_token *first = wf_first_token(&needed->tokens);
    needed->sign = may_misfold_sign(text, first);
    needed->nontemporal = strstr(text, "GL_EXT_nontemporal_keyword") != NULL;
    WF_TRY(wf_check_nesting(first));
    if (wf_match_brackets(first) != WEFT_OK) {
        return WEFT_OK; /* glslang reports that. */
    }
    WF_TRY(wf_check_expansion(first, false));
    return wf_survey_opengl(first, &needed->opengl);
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

/* Takes what Vulkan's rules refuse, if OpenGL's allow it. */
static weft_status compile_relaxed(wf_shaderc_job job, const weft_kernel_options *options,
                                   const repairs *needed, wf_bytes *spirv, wf_bytes *consulted) {
    if (!wf_shaderc_can_relax_rules()) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED, "%s\nShaders for OpenGL need a newer shaderc.",
                       weft_last_error());
    }
    const wf_bytes *defaults = &needed->opengl.defaults;
    wf_bytes text = {0};
    wf_bytes_printf(&text, "%s\n\n%s", job.text->data, defaults->size ? defaults->data : "");
    job.text = &text;
    job.relaxes_rules = true;
    weft_status status = text.failed
                             ? wf_out_of_memory()
                             : compile_with_repairs(job, options, needed->sign, spirv, consulted);
    wf_bytes_free(&text);
    return status;
}

typedef struct scratch {
    wf_bytes section, changed, compiled;
    repairs needed;
} scratch;

static weft_status run_steps(wf_source source, const weft_kernel_options *options,
                             uint32_t spirv_version, scratch *s, wf_bytes *spirv,
                             wf_bytes *consulted) {
    WF_TRY(wf_take_godot_section(&source, options, &s->section));
    source.code = s->section.size ? s->section : source.code;
    WF_TRY(check_source(&source, options, &s->needed));
    wf_shaderc_job job = {.name = source.name,
                          .text = &source.code,
                          .spirv_version = spirv_version,
                          .keeps_lines = options->report_bounds,
                          .lacks_version = !starts_with_version(source.code.data)};
    if (s->needed.nontemporal) {
        keep_nontemporal(&job, &s->changed);
        WF_TRY(wf_bytes_status(&s->changed));
    }
    wf_opengl *opengl = &s->needed.opengl;
    weft_status status =
        compile_with_repairs(job, options, s->needed.sign, &s->compiled, consulted);
    if (status == WEFT_ERROR_COMPILE && opengl->needs_relaxed_rules) {
        status = compile_relaxed(job, options, &s->needed, &s->compiled, consulted);
    }
    WF_TRY(status);
    opengl->is_for_vulkan |= job.lacks_version;
    if (opengl->needs_relaxed_rules || !opengl->is_for_vulkan) {
        return wf_finish_opengl_module(opengl, &s->compiled, spirv);
    }
    wf_bytes_append(spirv, s->compiled.data, s->compiled.size);
    return wf_bytes_status(spirv);
}

weft_status wf_glsl_to_spirv(const wf_source *source, const weft_kernel_options *options,
                             uint32_t spirv_version, wf_bytes *spirv, wf_bytes *consulted) {
    scratch s = {0};
    weft_status status = run_steps(*source, options, spirv_version, &s, spirv, consulted);
    wf_bytes_free(&s.section);
    wf_bytes_free(&s.changed);
    wf_bytes_free(&s.compiled);
    wf_bytes_free(&s.needed.text);
    wf_bytes_free(&s.needed.tokens);
    wf_bytes_free(&s.needed.opengl.declarations);
    wf_bytes_free(&s.needed.opengl.defaults);
    return status;
}
