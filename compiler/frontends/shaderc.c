/* Runs shaderc, which is loaded on first use. */
#include "base/platform.h"
#include "base/util.h"
#include "compiler/compiler.h"
#include "compiler/frontends/hlsl/hlsl.h"
#include "compiler/frontends/include.h"
#include "compiler/frontends/text.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

#define SHADERC_FUNCTIONS(X)                                                                       \
    X(compiler_initialize)                                                                         \
    X(compile_into_preprocessed_text)                                                              \
    X(compile_into_spv)                                                                            \
    X(compile_options_initialize)                                                                  \
    X(compile_options_release)                                                                     \
    X(compile_options_add_macro_definition)                                                        \
    X(compile_options_set_auto_bind_uniforms)                                                      \
    X(compile_options_set_forced_version_profile)                                                  \
    X(compile_options_set_generate_debug_info)                                                     \
    X(compile_options_set_hlsl_16bit_types)                                                        \
    X(compile_options_set_include_callbacks)                                                       \
    X(compile_options_set_limit)                                                                   \
    X(compile_options_set_nan_clamp)                                                               \
    X(compile_options_set_source_language)                                                         \
    X(compile_options_set_suppress_warnings)                                                       \
    X(compile_options_set_target_env)                                                              \
    X(compile_options_set_target_spirv)                                                            \
    X(result_get_bytes)                                                                            \
    X(result_get_compilation_status)                                                               \
    X(result_get_error_message)                                                                    \
    X(result_get_length)                                                                           \
    X(result_release)

typedef struct shaderc_library {
#define X(name) __typeof__(shaderc_##name) *(name);
    SHADERC_FUNCTIONS(X)
#undef X
    shaderc_compiler_t compiler; /* kept, because glslang's built-in tables live as long */
    char failure[512];
} shaderc_library;

static shaderc_library shaderc;

#ifdef WF_SHADERC_PATH
static weft_status find_functions(void) {
    /* The path serves where a sanitizer's dlopen() hides this library's run path. */
    static const char *const names[] = {"libshaderc.so.1", "libshaderc_shared.so.1",
                                        WF_SHADERC_PATH, NULL};
    static const wf_symbol symbols[] = {
#define X(name) {"shaderc_" #name, offsetof(shaderc_library, name), false},
        SHADERC_FUNCTIONS(X)
#undef X
    };
    return wf_load_library("shaderc library", names, symbols, WF_COUNT(symbols), &shaderc);
}
#else /* linked in: see CMakeLists.txt */
static weft_status find_functions(void) {
#define X(name) shaderc.name = shaderc_##name;
    SHADERC_FUNCTIONS(X)
#undef X
    return WEFT_OK;
}
#endif

static void load_once(void) {
    bool found = find_functions() == WEFT_OK;
    shaderc.compiler = found ? shaderc.compiler_initialize() : NULL;
    snprintf(shaderc.failure, sizeof shaderc.failure, "%s",
             found ? "it did not start" : weft_last_error());
}

static weft_status load_shaderc(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_once);
    if (!shaderc.compiler) {
        return wf_fail(WEFT_ERROR_DRIVER, "GLSL and HLSL need shaderc: %s", shaderc.failure);
    }
    return WEFT_OK;
}

static bool starts_with_version(const char *text) {
    text = wf_skip_blanks_and_comments(text);
    return *text == '#' && strncmp(wf_skip_blanks_and_comments(text + 1), "version", 7) == 0;
}

static const char name_characters[] =
    "0123456789_ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

static weft_status add_define(shaderc_compile_options_t settings, const char *define) {
    size_t name = strspn(define, name_characters);
    bool named = name && !strspn(define, "0123456789") && strchr("=(", define[name]);
    if (!named || strpbrk(define, "\r\n") || define[strlen(define) - 1] == '\\') {
        return wf_fail(WEFT_ERROR_INVALID,
                       "the define \"%s\" is not NAME or NAME=VALUE on one line", define);
    }
    size_t head = strcspn(define, "=");
    const char *value = define[head] ? define + head + 1 : "1";
    shaderc.compile_options_add_macro_definition(settings, define, head, value, strlen(value));
    return WEFT_OK;
}

static void set_target(shaderc_compile_options_t settings, uint32_t spirv_version) {
    uint32_t vulkan = spirv_version >= WF_SPIRV_VERSION(1, 6)   ? shaderc_env_version_vulkan_1_3
                      : spirv_version >= WF_SPIRV_VERSION(1, 4) ? shaderc_env_version_vulkan_1_2
                                                                : shaderc_env_version_vulkan_1_1;
    shaderc.compile_options_set_target_env(settings, shaderc_target_env_vulkan, vulkan);
    shaderc.compile_options_set_target_spirv(settings, (shaderc_spirv_version)spirv_version);
    /* The device's limits are checked later, with a message that names them. */
    static const shaderc_limit lifted[] = {shaderc_limit_max_compute_work_group_size_x,
                                           shaderc_limit_max_compute_work_group_size_y,
                                           shaderc_limit_max_compute_work_group_size_z};
    for (size_t i = 0; i < WF_COUNT(lifted); i++) {
        shaderc.compile_options_set_limit(settings, lifted[i], INT32_MAX);
    }
}

static weft_status take_result(shaderc_compilation_result_t result, const char *name,
                               wf_bytes *output) {
    if (!result) {
        return wf_out_of_memory();
    }
    weft_status status = WEFT_OK;
    if (shaderc.result_get_compilation_status(result) == shaderc_compilation_status_success) {
        wf_bytes_append(output, shaderc.result_get_bytes(result),
                        shaderc.result_get_length(result));
        status = wf_bytes_status(output);
    } else {
        const char *message = shaderc.result_get_error_message(result);
        size_t length = strlen(message);
        while (length && message[length - 1] == '\n') {
            length--;
        }
        bool too_old = strstr(message, "extension not supported");
        status =
            length ? wf_fail(too_old ? WEFT_ERROR_UNSUPPORTED : WEFT_ERROR_COMPILE, "%.*s",
                             (int)length, message)
                   : wf_fail(WEFT_ERROR_COMPILE,
                             "%s: shaderc gave up with no message, as it does when memory runs out",
                             name);
    }
    shaderc.result_release(result);
    return status;
}

static void keep_include(void *includer, shaderc_include_result *result) {
    (void)includer;
    (void)result;
}

/* What one run of the compiler needs. */
typedef struct job {
    const wf_source *source;
    uint32_t spirv_version;
    wf_includer includer;
    shaderc_compile_options_t settings;
} job;

/* Gives the job new settings, with the first `define_count` of the user's defines. */
static weft_status configure(job *work, size_t define_count) {
    if (work->settings) {
        shaderc.compile_options_release(work->settings);
    }
    shaderc_compile_options_t settings = work->settings = shaderc.compile_options_initialize();
    if (!settings) {
        return wf_out_of_memory();
    }
    for (size_t i = 0; i < define_count; i++) {
        WF_TRY(add_define(settings, work->includer.options->defines[i]));
    }
    /* Older versions of glslang give HLSL's buffers a decoration that SPIR-V 1.4 dropped. */
    bool is_hlsl = work->source->language == WEFT_LANGUAGE_HLSL;
    set_target(settings, is_hlsl ? WF_SPIRV_VERSION(1, 3) : work->spirv_version);
    shaderc.compile_options_set_include_callbacks(settings, wf_include, keep_include,
                                                  &work->includer);
    shaderc.compile_options_set_suppress_warnings(settings);
    if (work->includer.options->report_bounds) {
        shaderc.compile_options_set_generate_debug_info(settings);
    }
    if (is_hlsl) {
        shaderc.compile_options_set_source_language(settings, shaderc_source_language_hlsl);
        shaderc.compile_options_set_auto_bind_uniforms(settings, true);
        shaderc.compile_options_set_nan_clamp(settings, true);
    } else if (!starts_with_version(work->source->code.data)) {
        shaderc.compile_options_set_forced_version_profile(settings, 460, shaderc_profile_core);
    }
    return WEFT_OK;
}

static weft_status run(const job *work, __typeof__(shaderc_compile_into_spv) *step,
                       const wf_bytes *text, const char *entry, wf_bytes *output) {
    const char *name = work->source->name;
    return take_result(step(shaderc.compiler, text->data, text->size, shaderc_compute_shader, name,
                            entry, work->settings),
                       name, output);
}

static bool calls_sign(const char *text) {
    while (*(text = wf_skip_blanks_and_comments(text))) {
        size_t word = strspn(text, name_characters);
        if (word == strlen("sign") && strncmp(text, "sign", word) == 0 &&
            *wf_skip_blanks_and_comments(text + word) == '(') {
            return true;
        }
        text += word ? word : 1;
    }
    return false;
}

static bool enables_sized_integers(const char *text) {
    return strstr(text, "GL_EXT_shader_explicit_arithmetic_types") ||
           strstr(text, "_gpu_shader_int");
}

static bool any_text(const job *work, bool (*holds)(const char *text)) {
    const weft_kernel_options *options = work->includer.options;
    bool found = holds(work->source->code.data) || wf_includer_any(&work->includer, holds);
    for (size_t i = 0; i < options->define_count; i++) {
        found |= holds(options->defines[i]);
    }
    return found;
}

/* glslang folds sign() of a constant integer wrongly unless it has 32 bits. Source that could meet
 * this is compiled again, with a comma that keeps each operand from being a constant. */
static weft_status compile_glsl(job *work, wf_bytes *spirv) {
    size_t start = spirv->size;
    WF_TRY(run(work, shaderc.compile_into_spv, &work->source->code, "main", spirv));
    if (!any_text(work, calls_sign) || !any_text(work, enables_sized_integers)) {
        return WEFT_OK;
    }
    wf_bytes_truncate(spirv, start);
    wf_includer fresh = {.options = work->includer.options, .consulted = work->includer.consulted};
    wf_includer_free(&work->includer);
    work->includer = fresh;
    WF_TRY(add_define(work->settings, "sign(x)=sign((0, x))"));
    weft_status status = run(work, shaderc.compile_into_spv, &work->source->code, "main", spirv);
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

typedef struct hlsl_stages {
    wf_hlsl hlsl;
    wf_bytes preprocessed, mended, compiled;
} hlsl_stages;

static weft_status pass_stages(job *work, hlsl_stages *made, wf_bytes *spirv) {
    wf_hlsl *hlsl = &made->hlsl;
    WF_TRY(run(work, shaderc.compile_into_preprocessed_text, &work->source->code, "main",
               &made->preprocessed));
    WF_TRY(wf_tokenize(made->preprocessed.data, hlsl->name, &hlsl->tokens));
    WF_TRY(wf_hlsl_outline(hlsl, work->source->entry));
    WF_TRY(wf_hlsl_mend(hlsl, &made->mended));
    WF_TRY(configure(work, 0));
    shaderc.compile_options_set_hlsl_16bit_types(work->settings, hlsl->small_types);
    weft_status status =
        run(work, shaderc.compile_into_spv, &made->mended, hlsl->entry, &made->compiled);
    if (status == WEFT_OK) {
        return wf_hlsl_patch(hlsl, &made->compiled, spirv);
    }
    if (strstr(weft_last_error(), "failed to optimize")) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED,
                       "%s: glslang makes invalid code of this HLSL; avoid what docs/hlsl.md "
                       "lists, or give Weft SPIR-V from DXC\n%s",
                       hlsl->name, weft_last_error());
    }
    return wf_fail(
        status, "%s\nIf the HLSL is valid, glslang lacks a part of it: give Weft SPIR-V from DXC.",
        weft_last_error());
}

static weft_status compile_hlsl(job *work, wf_bytes *spirv) {
    hlsl_stages made = {.hlsl.name = work->source->name};
    weft_status status = pass_stages(work, &made, spirv);
    wf_bytes_free(&made.hlsl.tokens);
    wf_bytes_free(&made.hlsl.resources);
    wf_bytes_free(&made.preprocessed);
    wf_bytes_free(&made.mended);
    wf_bytes_free(&made.compiled);
    return status;
}

weft_status wf_source_to_spirv(const wf_source *source, const weft_kernel_options *options,
                               uint32_t spirv_version, wf_bytes *spirv, wf_bytes *consulted) {
    WF_TRY(wf_check_expressions(source));
    WF_TRY(load_shaderc());
    job work = {source, spirv_version, {.options = options, .consulted = consulted}, NULL};
    weft_status status = configure(&work, options->define_count);
    if (status == WEFT_OK) {
        status = source->language == WEFT_LANGUAGE_HLSL ? compile_hlsl(&work, spirv)
                                                        : compile_glsl(&work, spirv);
    }
    status = work.includer.status == WEFT_ERROR_OUT_OF_MEMORY ? work.includer.status : status;
    wf_includer_free(&work.includer);
    shaderc.compile_options_release(work.settings);
    return status;
}
