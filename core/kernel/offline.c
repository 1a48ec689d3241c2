/* weft_compile(): code for a target, with no device. */
#include "backends/quirks.h"
#include "base/stack.h"
#include "compiler/features.h"
#include "compiler/targets/export/cross.h"
#include "core/device/registry.h"
#include "core/kernel/source.h"

#include <stdlib.h>
#include <string.h>

static weft_status translate(const wf_source *source, const weft_kernel_options *options,
                             const wf_target *target, wf_generated *result) {
    wf_module *module = NULL;
    wf_digest digest;
    WF_TRY(wf_portable_module(source, options, &module, &digest));
    /* As on a device: OpenCL cannot bind at an offset. */
    unsigned variant = target->language == WEFT_LANGUAGE_OPENCL ? WF_VARIANT_SHIFTED : 0;
    uint32_t size = target->subgroup_size;
    weft_status status = wf_module_choose_subgroups(module, target, size, size, &size);
    if (status == WEFT_OK) {
        status = wf_module_generate(
            module, &(wf_generate_options){.target = target, .variant = variant}, result);
    }
    wf_module_destroy(module);
    return status;
}

static weft_status compile_for(const wf_backend *backend, const char *architecture,
                               const wf_source *source, const weft_kernel_options *options,
                               wf_bytes *result) {
    wf_target target;
    memset(&target, 0, sizeof target);
    WF_TRY(backend->offline_target(architecture, &target));
    target.quirks |= wf_offline_quirks(&target);
    wf_generated generated = {0};
    wf_code code = {.text = &generated.code, .name = source->name, .entry = WF_ENTRY_NAME};
    weft_status status = WEFT_OK;
    if (wf_stays_native(source, options, backend->native_language)) {
        code = wf_native_code(source, options);
    } else {
        status = translate(source, options, &target, &generated);
        code.language = generated.language;
    }
    if (status == WEFT_OK && architecture) {
        status = backend->offline_build(architecture, &code, result);
    } else if (status == WEFT_OK) {
        wf_bytes_append(result, code.text->data, code.text->size);
    }
    wf_bytes_free(&generated.code);
    return status;
}

static weft_status check_for_browser(const wf_module *module) {
    const weft_kernel_info *info = &wf_module_reflection(module)->info;
    weft_features missing = info->features & ~wf_usable_features(WF_CROSS_COMPILED_FEATURES);
    if (!missing) {
        return WEFT_OK;
    }
    wf_bytes text = {0};
    for (weft_features rest = missing; rest; rest &= rest - 1) {
        wf_bytes_printf(&text, " %s", weft_feature_name(rest & -rest));
    }
    if (missing & WEFT_FEATURE_FLOAT64) {
        wf_bytes_printf(&text, "\n");
        wf_module_explain_doubles(module, &text);
    }
    wf_set_error("the kernel needs what WGSL lacks:%s", text.failed ? "" : text.data);
    wf_bytes_free(&text);
    return WEFT_ERROR_UNSUPPORTED;
}

/* Gives standard WGSL, or if `reflects` the JSON that describes it. */
static weft_status compile_for_browser(const wf_source *source, const weft_kernel_options *options,
                                       bool reflects, wf_bytes *result) {
    static const wf_target browser = {.language = WEFT_LANGUAGE_SPIRV,
                                      .spirv_version = WF_SPIRV_VERSION(1, 3),
                                      .features = WF_CROSS_COMPILED_FEATURES,
                                      .subgroup_size = 1,
                                      .cross_compiler = WF_CROSS_COMPILER_NAGA};
    wf_module *module = NULL;
    wf_digest digest;
    WF_TRY(wf_portable_module(source, options, &module, &digest));
    wf_generated generated = {0};
    uint32_t required;
    weft_status status = wf_module_choose_subgroups(module, &browser, 1, 1, &required);
    status = status == WEFT_OK ? check_for_browser(module) : status;
    if (status == WEFT_OK) {
        const wf_generate_options settings = {.target = &browser, .for_browser = true};
        status = wf_module_generate(module, &settings, &generated);
    }
    *result = reflects ? generated.reflection : generated.code;
    wf_bytes_free(reflects ? &generated.code : &generated.reflection);
    wf_module_destroy(module);
    return status;
}

static weft_status export_as(wf_cross_dialect dialect, const wf_source *source,
                             const weft_kernel_options *options, wf_bytes *result) {
    wf_bytes spirv = {0};
    weft_status status = wf_portable_spirv(source, options, WF_SPIRV_VERSION(1, 3), &spirv);
    if (status == WEFT_OK) {
        const wf_cross_options settings = {.dialect = dialect, .entry = source->entry};
        status = wf_cross_compile(&spirv, &settings, result);
    }
    wf_bytes_free(&spirv);
    return status;
}

static weft_status compile_source(const wf_source *source, const weft_kernel_options *options,
                                  const char *target, const char *architecture, wf_bytes *result) {
    const wf_backend *backend = wf_find_backend(target, strlen(target));
    bool spirv = strcasecmp(target, "spirv") == 0;
    wf_cross_dialect exported = wf_cross_dialect_named(target);
    bool reflects = strcasecmp(target, "wgsl-reflection") == 0;
    if (reflects || strcasecmp(target, "wgsl") == 0) {
        return architecture ? wf_fail(WEFT_ERROR_INVALID, "the target wgsl takes no architecture")
                            : compile_for_browser(source, options, reflects, result);
    }
    if (!spirv && !exported && !(backend && backend->offline_target)) {
        return wf_fail(WEFT_ERROR_INVALID,
                       "the target \"%s\" is not spirv, opencl, cuda, hip, wgsl, essl, msl or hlsl",
                       target);
    }
    const char *native = wf_native_backend(source->language);
    if (native && exported) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED, "native %s source cannot be compiled for %s", native,
                       target);
    }
    if (architecture && (spirv || exported || !backend->offline_build)) {
        return wf_fail(WEFT_ERROR_INVALID, "the target %s takes no architecture", target);
    }
    if (options->constant_count && (spirv || exported)) {
        return wf_fail(WEFT_ERROR_INVALID,
                       "the target %s keeps specialization constants open; set them where the "
                       "result is used",
                       target);
    }
    if (exported) {
        return export_as(exported, source, options, result);
    }
    return spirv ? wf_portable_spirv(source, options, WF_SPIRV_VERSION(1, 6), result)
                 : compile_for(backend, architecture, source, options, result);
}

typedef struct compile_request {
    const char *target, *architecture;
    wf_bytes *result;
} compile_request;

static weft_status serve(const wf_source *source, const weft_kernel_options *options,
                         void *context) {
    const compile_request *request = context;
    WF_TRY(wf_need_large_stack());
    return wf_blame_source(
        compile_source(source, options, request->target, request->architecture, request->result),
        source->name);
}

weft_status weft_compile(const weft_kernel_options *options, const char *target,
                         const char *architecture, void **code, size_t *size) {
    WF_REQUIRE(code);
    WF_REQUIRE(size);
    *code = NULL;
    *size = 0;
    WF_REQUIRE(options);
    WF_REQUIRE(target);
    wf_bytes result = {0};
    weft_status status =
        wf_with_source(options, serve, &(compile_request){target, architecture, &result});
    status = status == WEFT_OK ? wf_bytes_status(&result) : status;
    if (status != WEFT_OK) {
        wf_bytes_free(&result);
        return status;
    }
    *code = result.data;
    *size = result.size;
    return WEFT_OK;
}

void weft_free(void *code) {
    free(code);
}
