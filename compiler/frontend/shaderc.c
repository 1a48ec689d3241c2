/* Runs shaderc, which is loaded on first use. */
#include "base/platform.h"
#include "base/util.h"
#include "compiler/compiler.h"
#include "compiler/frontend/include.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

#define SHADERC_FUNCTIONS(X)                                                                       \
    X(compiler_initialize)                                                                         \
    X(compile_into_spv)                                                                            \
    X(compile_options_initialize)                                                                  \
    X(compile_options_release)                                                                     \
    X(compile_options_add_macro_definition)                                                        \
    X(compile_options_set_forced_version_profile)                                                  \
    X(compile_options_set_generate_debug_info)                                                     \
    X(compile_options_set_include_callbacks)                                                       \
    X(compile_options_set_limit)                                                                   \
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

static const char *skip_blanks_and_comments(const char *text) {
    for (;;) {
        text += strspn(text, " \t\n\v\f");
        if (strncmp(text, "//", 2) == 0) {
            text += strcspn(text, "\n");
        } else if (strncmp(text, "/*", 2) == 0 && strstr(text + 2, "*/")) {
            text = strstr(text + 2, "*/") + 2;
        } else {
            return text;
        }
    }
}

static bool starts_with_version(const char *text) {
    text = skip_blanks_and_comments(text);
    return *text == '#' && strncmp(skip_blanks_and_comments(text + 1), "version", 7) == 0;
}

static weft_status add_define(shaderc_compile_options_t settings, const char *define) {
    static const char name_characters[] =
        "0123456789_ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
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
        status = length ? wf_fail(WEFT_ERROR_COMPILE, "%.*s", (int)length, message)
                        : wf_fail(WEFT_ERROR_COMPILE, "%s: shaderc failed with no message", name);
    }
    shaderc.result_release(result);
    return status;
}

static void keep_include(void *includer, shaderc_include_result *result) {
    (void)includer;
    (void)result;
}

static weft_status compile(const wf_source *source, shaderc_compile_options_t settings,
                           wf_includer *includer, wf_bytes *spirv) {
    for (size_t i = 0; i < includer->options->define_count; i++) {
        WF_TRY(add_define(settings, includer->options->defines[i]));
    }
    shaderc.compile_options_set_include_callbacks(settings, wf_include, keep_include, includer);
    shaderc.compile_options_set_suppress_warnings(settings);
    if (includer->options->report_bounds) {
        shaderc.compile_options_set_generate_debug_info(settings);
    }
    if (source->language == WEFT_LANGUAGE_HLSL) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED, "%s: HLSL is not supported", source->name);
    }
    if (!starts_with_version(source->code.data)) {
        shaderc.compile_options_set_forced_version_profile(settings, 460, shaderc_profile_core);
    }
    return take_result(shaderc.compile_into_spv(shaderc.compiler, source->code.data,
                                                source->code.size, shaderc_compute_shader,
                                                source->name, "main", settings),
                       source->name, spirv);
}

weft_status wf_source_to_spirv(const wf_source *source, const weft_kernel_options *options,
                               uint32_t spirv_version, wf_bytes *spirv, wf_bytes *consulted) {
    WF_TRY(load_shaderc());
    shaderc_compile_options_t settings = shaderc.compile_options_initialize();
    if (!settings) {
        return wf_out_of_memory();
    }
    set_target(settings, spirv_version);
    wf_includer includer = {.options = options, .consulted = consulted};
    weft_status status = compile(source, settings, &includer, spirv);
    wf_includer_free(&includer);
    shaderc.compile_options_release(settings);
    return status;
}
