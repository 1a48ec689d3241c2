#include "compiler/targets/export/cross.h"

#include "base/platform.h"
#include "base/util.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

const char *const wf_cross_dialect_names[] = {
    [WF_CROSS_ESSL] = "essl", [WF_CROSS_MSL] = "msl", [WF_CROSS_HLSL] = "hlsl"};

wf_cross_dialect wf_cross_dialect_named(const char *name) {
    for (wf_cross_dialect dialect = WF_CROSS_ESSL; dialect <= WF_CROSS_HLSL; dialect++) {
        if (strcasecmp(name, wf_cross_dialect_names[dialect]) == 0) {
            return dialect;
        }
    }
    return WF_CROSS_NONE;
}

#ifndef WF_HAS_SPIRV_CROSS

weft_status wf_cross_load(void) {
    return wf_fail(WEFT_ERROR_UNSUPPORTED, "Weft was built without SPIRV-Cross");
}

weft_status wf_cross_compile(const wf_bytes *spirv, const wf_cross_options *options,
                             wf_bytes *text) {
    (void)spirv;
    (void)options;
    (void)text;
    return wf_cross_load();
}

#else

#include <spirv_cross/spirv_cross_c.h>

#define FUNCTIONS(X)                                                                               \
    X(compiler_add_header_line)                                                                    \
    X(compiler_build_combined_image_samplers)                                                      \
    X(compiler_build_dummy_sampler_for_combined_images)                                            \
    X(compiler_compile)                                                                            \
    X(compiler_create_compiler_options)                                                            \
    X(compiler_create_shader_resources)                                                            \
    X(compiler_get_declared_capabilities)                                                          \
    X(compiler_hlsl_remap_num_workgroups_builtin)                                                  \
    X(compiler_install_compiler_options)                                                           \
    X(compiler_options_set_uint)                                                                   \
    X(compiler_set_entry_point)                                                                    \
    X(compiler_unset_decoration)                                                                   \
    X(context_create)                                                                              \
    X(context_create_compiler)                                                                     \
    X(context_destroy)                                                                             \
    X(context_get_last_error_string)                                                               \
    X(context_parse_spirv)                                                                         \
    X(resources_get_resource_list_for_type)

typedef struct library {
#define X(name) __typeof__(spvc_##name) *(name);
    FUNCTIONS(X)
#undef X
    weft_status status;
    char failure[512];
} library;

static library spvc;

static void load_once(void) {
    static const char *const names[] = {"libspirv-cross-c-shared.so.0", NULL};
    static const wf_symbol symbols[] = {
#define X(name) {"spvc_" #name, offsetof(library, name), false},
        FUNCTIONS(X)
#undef X
    };
    spvc.status = wf_load_library("SPIRV-Cross library", names, symbols, WF_COUNT(symbols), &spvc);
    snprintf(spvc.failure, sizeof spvc.failure, "%s", weft_last_error());
}

weft_status wf_cross_load(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_once);
    return spvc.status == WEFT_OK ? WEFT_OK : wf_fail(spvc.status, "%s", spvc.failure);
}

#define TRY(call)                                                                                  \
    do {                                                                                           \
        if ((call) != SPVC_SUCCESS) {                                                              \
            return false;                                                                          \
        }                                                                                          \
    } while (0)

/* Whether it has scalars of 16 or 64 bits. */
static bool has_other_widths(spvc_compiler compiler) {
    const SpvCapability *list = NULL;
    size_t count = 0;
    spvc.compiler_get_declared_capabilities(compiler, &list, &count);
    bool found = false;
    for (size_t i = 0; i < count; i++) {
        found |= list[i] == SpvCapabilityFloat16 || list[i] == SpvCapabilityInt16 ||
                 list[i] == SpvCapabilityFloat64 || list[i] == SpvCapabilityInt64 ||
                 (list[i] >= SpvCapabilityStorageBuffer16BitAccess &&
                  list[i] <= SpvCapabilityStoragePushConstant16);
    }
    return found;
}

static bool configure(spvc_compiler compiler, const wf_cross_options *given) {
    bool other_widths = has_other_widths(compiler);
    const struct {
        wf_cross_dialect dialect;
        spvc_compiler_option option;
        unsigned value;
    } settings[] = {
        {WF_CROSS_ESSL, SPVC_COMPILER_OPTION_GLSL_ES, true},
        {WF_CROSS_ESSL, SPVC_COMPILER_OPTION_GLSL_VERSION, 310},
        {WF_CROSS_ESSL, SPVC_COMPILER_OPTION_GLSL_VULKAN_SEMANTICS, given->generated},
        {WF_CROSS_ESSL, SPVC_COMPILER_OPTION_GLSL_EMIT_UNIFORM_BUFFER_AS_PLAIN_UNIFORMS,
         given->generated},
        {WF_CROSS_ESSL, SPVC_COMPILER_OPTION_GLSL_ES_DEFAULT_FLOAT_PRECISION_HIGHP, true},
        {WF_CROSS_ESSL, SPVC_COMPILER_OPTION_GLSL_ES_DEFAULT_INT_PRECISION_HIGHP, true},
        /* Without temporaries, a result that ESSL declares as mediump would lower the precision of
         * what uses it. */
        {WF_CROSS_ESSL, SPVC_COMPILER_OPTION_FORCE_TEMPORARY, given->generated},
        {WF_CROSS_MSL, SPVC_COMPILER_OPTION_MSL_VERSION, SPVC_MAKE_MSL_VERSION(2, 3, 0)},
        {WF_CROSS_MSL, SPVC_COMPILER_OPTION_MSL_ENABLE_DECORATION_BINDING, true},
        {WF_CROSS_HLSL, SPVC_COMPILER_OPTION_HLSL_SHADER_MODEL, other_widths ? 62 : 60},
        {WF_CROSS_HLSL, SPVC_COMPILER_OPTION_HLSL_ENABLE_16BIT_TYPES, other_widths},
    };
    spvc_compiler_options options = NULL;
    TRY(spvc.compiler_create_compiler_options(compiler, &options));
    for (size_t i = 0; i < WF_COUNT(settings); i++) {
        if (settings[i].dialect == given->dialect) {
            TRY(spvc.compiler_options_set_uint(options, settings[i].option, settings[i].value));
        }
    }
    return spvc.compiler_install_compiler_options(compiler, options) == SPVC_SUCCESS;
}

static bool unset_on_all(spvc_compiler compiler, spvc_resource_type type,
                         SpvDecoration decoration) {
    spvc_resources resources = NULL;
    const spvc_reflected_resource *list = NULL;
    size_t count = 0;
    TRY(spvc.compiler_create_shader_resources(compiler, &resources));
    TRY(spvc.resources_get_resource_list_for_type(resources, type, &list, &count));
    for (size_t i = 0; i < count; i++) {
        spvc.compiler_unset_decoration(compiler, list[i].id, decoration);
    }
    return true;
}

static bool prepare_generated(spvc_compiler compiler) {
    /* SPIRV-Cross drops `volatile`, but such buffers are coherent too. */
    TRY(spvc.compiler_add_header_line(compiler, "#define coherent coherent volatile"));
    return unset_on_all(compiler, SPVC_RESOURCE_TYPE_STORAGE_BUFFER, SpvDecorationDescriptorSet) &&
           unset_on_all(compiler, SPVC_RESOURCE_TYPE_SAMPLED_IMAGE, SpvDecorationDescriptorSet) &&
           unset_on_all(compiler, SPVC_RESOURCE_TYPE_UNIFORM_BUFFER, SpvDecorationDescriptorSet) &&
           unset_on_all(compiler, SPVC_RESOURCE_TYPE_UNIFORM_BUFFER, SpvDecorationBinding);
}

static bool translate(spvc_context context, const wf_bytes *spirv, const wf_cross_options *options,
                      const char **text) {
    static const spvc_backend backends[] = {[WF_CROSS_ESSL] = SPVC_BACKEND_GLSL,
                                            [WF_CROSS_MSL] = SPVC_BACKEND_MSL,
                                            [WF_CROSS_HLSL] = SPVC_BACKEND_HLSL};
    spvc_parsed_ir module = NULL;
    spvc_compiler compiler = NULL;
    TRY(spvc.context_parse_spirv(context, (const SpvId *)spirv->data, spirv->size / sizeof(SpvId),
                                 &module));
    TRY(spvc.context_create_compiler(context, backends[options->dialect], module,
                                     SPVC_CAPTURE_MODE_TAKE_OWNERSHIP, &compiler));
    if (options->entry) {
        TRY(spvc.compiler_set_entry_point(compiler, options->entry, SpvExecutionModelGLCompute));
    }
    if (options->dialect == WF_CROSS_ESSL) { /* which has no samplers apart from images */
        spvc_variable_id sampler = 0;
        TRY(spvc.compiler_build_dummy_sampler_for_combined_images(compiler, &sampler));
        TRY(spvc.compiler_build_combined_image_samplers(compiler));
    }
    if (options->dialect == WF_CROSS_HLSL) { /* which learns the grid's size from a buffer */
        spvc.compiler_hlsl_remap_num_workgroups_builtin(compiler);
    }
    return configure(compiler, options) && (!options->generated || prepare_generated(compiler)) &&
           spvc.compiler_compile(compiler, text) == SPVC_SUCCESS;
}

weft_status wf_cross_compile(const wf_bytes *spirv, const wf_cross_options *options,
                             wf_bytes *text) {
    WF_TRY(wf_cross_load());
    if (!options->generated) {
        WF_TRY(wf_cross_check(spirv, options->dialect));
    }
    spvc_context context = NULL;
    if (spvc.context_create(&context) != SPVC_SUCCESS) {
        return wf_out_of_memory();
    }
    const char *translated = NULL;
    weft_status status = WEFT_OK;
    if (translate(context, spirv, options, &translated)) {
        wf_bytes_append(text, translated, strlen(translated));
        status = wf_bytes_status(text);
    } else {
        status = wf_fail(WEFT_ERROR_UNSUPPORTED, "SPIRV-Cross cannot write it as %s: %s",
                         wf_cross_dialect_names[options->dialect],
                         spvc.context_get_last_error_string(context));
    }
    spvc.context_destroy(context);
    return status;
}

#endif
