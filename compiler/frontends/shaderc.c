#include "compiler/frontends/shaderc.h"

#include "base/platform.h"
#include "base/util.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

#define SHADERC_FUNCTIONS(X)                                                                       \
    X(compiler_initialize)                                                                         \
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
    void (*set_relaxed_rules)(shaderc_compile_options_t, bool); /* null in older versions */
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
            {"shaderc_compile_options_set_vulkan_rules_relaxed",
             offsetof(shaderc_library, set_relaxed_rules), true},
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

/* The preprocessor has checked the define's form. */
static void add_define(shaderc_compile_options_t settings, const char *define) {
    size_t head = strcspn(define, "=");
    const char *value = define[head] ? define + head + 1 : "1";
    shaderc.compile_options_add_macro_definition(settings, define, head, value, strlen(value));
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
                               wf_bytes *output, wf_bytes *warnings) {
    if (!result) {
        return wf_out_of_memory();
    }
    weft_status status = WEFT_OK;
    if (shaderc.result_get_compilation_status(result) == shaderc_compilation_status_success) {
        wf_bytes_append(output, shaderc.result_get_bytes(result),
                        shaderc.result_get_length(result));
        status = wf_bytes_status(output);
        if (warnings) {
            wf_bytes_printf(warnings, "%s", shaderc.result_get_error_message(result));
        }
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

static void configure_glsl(shaderc_compile_options_t settings, const wf_shaderc_job *job) {
    const weft_kernel_options *options = job->includer->options;
    for (size_t i = 0; i < options->define_count; i++) {
        add_define(settings, options->defines[i]);
    }
    for (size_t i = 0; i < WF_COUNT(job->extra_defines); i++) {
        if (job->extra_defines[i]) {
            add_define(settings, job->extra_defines[i]);
        }
    }
    shaderc.compile_options_set_include_callbacks(settings, wf_include, keep_include,
                                                  job->includer);
    shaderc.compile_options_set_suppress_warnings(settings);
    if (job->relaxes_rules) {
        shaderc.set_relaxed_rules(settings, true);
        /* glslang's own have a signed 1, which is wrong in OpenGL ES. */
        add_define(settings, "atomicCounterIncrement(c)=atomicAdd(c, 1u)");
        add_define(settings, "atomicCounterDecrement(c)=(atomicAdd(c, ~0u) - 1u)");
        shaderc.compile_options_set_auto_bind_uniforms(settings, true);
    }
    if (job->lacks_version) {
        shaderc.compile_options_set_forced_version_profile(settings, 460, shaderc_profile_core);
    }
}

static void configure_hlsl(shaderc_compile_options_t settings, const wf_shaderc_job *job) {
    shaderc.compile_options_set_source_language(settings, shaderc_source_language_hlsl);
    shaderc.compile_options_set_auto_bind_uniforms(settings, true);
    shaderc.compile_options_set_nan_clamp(settings, true);
    shaderc.compile_options_set_hlsl_16bit_types(settings, job->has_16_bit_types);
}

bool wf_shaderc_can_relax_rules(void) {
    return load_shaderc() == WEFT_OK && shaderc.set_relaxed_rules;
}

weft_status wf_shaderc_compile(const wf_shaderc_job *job, wf_bytes *spirv, wf_bytes *warnings) {
    WF_TRY(load_shaderc());
    shaderc_compile_options_t settings = shaderc.compile_options_initialize();
    if (!settings) {
        return wf_out_of_memory();
    }
    set_target(settings, job->spirv_version);
    if (job->keeps_lines) {
        shaderc.compile_options_set_generate_debug_info(settings);
    }
    (job->hlsl_entry ? configure_hlsl : configure_glsl)(settings, job);
    shaderc_compilation_result_t result = shaderc.compile_into_spv(
        shaderc.compiler, job->text->data, job->text->size, shaderc_compute_shader, job->name,
        job->hlsl_entry ? job->hlsl_entry : "main", settings);
    shaderc.compile_options_release(settings);
    return take_result(result, job->name, spirv, warnings);
}
