#include "core/kernel/source.h"

#include "base/cache.h"
#include "base/platform.h"
#include "base/stack.h"
#include "base/util.h"

#include <string.h>

enum { SHALLOW_MODULE_SIZE = 8192 }; /* bytes of SPIR-V, which cannot nest deeply */

static weft_status check_strings(const char *const *strings, size_t count, const char *member) {
    for (size_t i = 0; i < count; i++) {
        if (!strings || !strings[i]) {
            return wf_fail(WEFT_ERROR_INVALID, "the kernel's %s[%zu] is null", member, i);
        }
    }
    return WEFT_OK;
}

static weft_status check_sources(const weft_source *sources, size_t count, const char *member) {
    for (size_t i = 0; i < count; i++) {
        if (!sources || (!sources[i].path && !sources[i].code)) {
            return wf_fail(WEFT_ERROR_INVALID, "the kernel's %s has neither a path nor code",
                           member);
        }
        WF_TRY(wf_check_reserved(sources[i].reserved, sizeof sources[i].reserved, "weft_source"));
    }
    return WEFT_OK;
}

/* Refuses null arrays and strings, and members that this version does not know. */
static weft_status check_options(const weft_kernel_options *options) {
    WF_TRY(wf_check_reserved(options->reserved, sizeof options->reserved, "weft_kernel_options"));
    WF_TRY(check_sources(&options->source, 1, "source"));
    WF_TRY(
        check_sources(options->native_variants, options->native_variant_count, "native variant"));
    WF_TRY(check_sources(options->headers, options->header_count, "header"));
    for (size_t i = 0; i < options->header_count; i++) {
        if (!options->headers[i].path || !options->headers[i].code) {
            return wf_fail(WEFT_ERROR_INVALID, "the kernel's headers[%zu] needs a path and code",
                           i);
        }
    }
    WF_TRY(check_strings(options->defines, options->define_count, "defines"));
    WF_TRY(check_strings(options->include_dirs, options->include_dir_count, "include_dirs"));
    if (options->local_size_count && !options->local_sizes) {
        return wf_fail(WEFT_ERROR_INVALID, "the kernel's local_sizes are null");
    }
    if (options->constant_count && !options->constants) {
        return wf_fail(WEFT_ERROR_INVALID, "the kernel's constants are null");
    }
    return WEFT_OK;
}

typedef struct source_call {
    wf_source source;
    const weft_kernel_options *options;
    wf_source_user *use;
    void *context;
} source_call;

static weft_status use_source(void *argument) {
    const source_call *call = argument;
    return call->use(&call->source, call->options, call->context);
}

weft_status wf_with_source(const weft_kernel_options *options, wf_source_user *use, void *context) {
    wf_set_warnings("");
    WF_TRY(check_options(options));
    source_call call = {.options = options, .use = use, .context = context};
    weft_status status = wf_source_load(&options->source, &call.source);
    if (status == WEFT_OK) { /* variants are read later, and a pipe can be read only once */
        status = options->native_variant_count ? wf_call_with_large_stack(use_source, &call)
                                               : wf_try_own_stack(use_source, &call);
    }
    wf_bytes_free(&call.source.code);
    return status;
}

const char *wf_native_backend(weft_language language) {
    switch (language) {
    case WEFT_LANGUAGE_OPENCL:
        return "opencl";
    case WEFT_LANGUAGE_CUDA:
        return "cuda";
    case WEFT_LANGUAGE_HIP:
        return "hip";
    default:
        return NULL;
    }
}

weft_status wf_blame_source(weft_status status, const char *name) {
    if (status != WEFT_OK && !strstr(weft_last_error(), name)) {
        wf_set_error("%s: %s", name, weft_last_error());
    }
    return status;
}

static void add_strings(wf_digest *digest, const char *const *strings, size_t count) {
    for (size_t i = 0; i < count; i++) {
        wf_digest_add_text(digest, strings[i]);
    }
    wf_digest_add_text(digest, NULL);
}

wf_digest wf_source_digest(const wf_source *source, const weft_kernel_options *options) {
    wf_digest digest = wf_digest_of(source->code.data, source->code.size);
    wf_digest_add(&digest, &source->language, sizeof source->language);
    wf_digest_add_text(&digest, source->name); /* It decides where #include searches first. */
    wf_digest_add_text(&digest, source->entry);
    add_strings(&digest, options->defines, options->define_count);
    add_strings(&digest, options->include_dirs, options->include_dir_count);
    for (size_t i = 0; i < options->header_count; i++) {
        const weft_source *header = &options->headers[i];
        wf_digest_add_text(&digest, header->path);
        wf_digest_add(&digest, header->code, header->size ? header->size : strlen(header->code));
    }
    return digest;
}

/* Whether every file that wf_source_to_spirv() recorded still has the same contents. */
static bool files_unchanged(const char *records, const char *end) {
    bool unchanged = true;
    while (unchanged && records < end) {
        const char *path_end = memchr(records, '\0', (size_t)(end - records));
        wf_digest then;
        if (!path_end || (size_t)(end - path_end) <= sizeof then) {
            return false;
        }
        memcpy(&then, path_end + 1, sizeof then);
        wf_bytes contents = {0};
        bool readable = wf_read_file(records, WF_MAX_SOURCE_SIZE, &contents) == WEFT_OK;
        unchanged = wf_digest_equal(then, readable ? wf_digest_of(contents.data, contents.size)
                                                   : (wf_digest){0});
        wf_bytes_free(&contents);
        records = path_end + 1 + sizeof then;
    }
    return unchanged;
}

/* An entry is the module, the warnings with a NUL, the records of the files consulted, and the
 * module's size. */
bool wf_cached_spirv(wf_digest key, wf_bytes *spirv, wf_bytes *consulted) {
    size_t size = 0;
    if (wf_cache_load(key, spirv) && spirv->size >= sizeof size) {
        size_t records_end = spirv->size - sizeof size;
        memcpy(&size, spirv->data + records_end, sizeof size);
        const char *warnings_end =
            size < records_end ? memchr(spirv->data + size, '\0', records_end - size) : NULL;
        if (warnings_end && files_unchanged(warnings_end + 1, spirv->data + records_end)) {
            wf_set_warnings(spirv->data + size);
            wf_bytes_append(consulted, warnings_end + 1,
                            (size_t)(spirv->data + records_end - warnings_end) - 1);
        } else {
            size = 0;
        }
    }
    wf_bytes_truncate(spirv, size);
    return size > 0;
}

static void store_spirv(wf_digest key, const wf_bytes *spirv, const wf_bytes *consulted) {
    wf_bytes entry = {.failed = consulted->failed};
    wf_bytes_append(&entry, spirv->data, spirv->size);
    wf_bytes_append(&entry, weft_last_warnings(), strlen(weft_last_warnings()) + 1);
    wf_bytes_append(&entry, consulted->data, consulted->size);
    wf_bytes_append(&entry, &spirv->size, sizeof spirv->size);
    wf_cache_store(key, &entry);
    wf_bytes_free(&entry);
}

static weft_status compile_spirv(const wf_source *source, const weft_kernel_options *options,
                                 uint32_t spirv_version, wf_bytes *spirv, wf_bytes *consulted) {
    if (source->language == WEFT_LANGUAGE_SPIRV) {
        wf_bytes_append(spirv, source->code.data, source->code.size);
        WF_TRY(wf_bytes_status(spirv));
    } else {
        WF_TRY(wf_source_to_spirv(source, options, spirv_version, spirv, consulted));
    }
    return wf_spirv_validate(spirv->data, spirv->size);
}

weft_status wf_spirv_and_includes(const wf_source *source, const weft_kernel_options *options,
                                  uint32_t spirv_version, wf_bytes *spirv, wf_bytes *consulted) {
    wf_digest contents = wf_source_digest(source, options);
    wf_digest key = wf_cache_key("spirv");
    wf_digest_add(&key, &contents, sizeof contents);
    wf_digest_add(&key, &spirv_version, sizeof spirv_version);
    /* It keeps line numbers. */
    wf_digest_add(&key, &options->report_bounds, sizeof options->report_bounds);
    WF_TRY(wf_add_compiler_to_key(source, &key));
    if (!wf_cached_spirv(key, spirv, consulted)) {
        WF_TRY(wf_need_large_stack());
        WF_TRY(compile_spirv(source, options, spirv_version, spirv, consulted));
        store_spirv(key, spirv, consulted);
    }
    return spirv->size > SHALLOW_MODULE_SIZE ? wf_need_large_stack() : WEFT_OK;
}

weft_status wf_portable_spirv(const wf_source *source, const weft_kernel_options *options,
                              uint32_t spirv_version, wf_bytes *spirv) {
    wf_bytes consulted = {0};
    weft_status status = wf_spirv_and_includes(source, options, spirv_version, spirv, &consulted);
    wf_bytes_free(&consulted);
    return status;
}

static wf_digest module_digest(const wf_bytes *spirv, const char *entry,
                               const weft_kernel_options *options) {
    wf_digest digest = wf_digest_of(spirv->data, spirv->size);
    uint32_t settings[] = {options->subgroup_size, options->unsized_array_length,
                           options->unchecked, options->report_bounds, options->strict_math};
    wf_digest_add(&digest, settings, sizeof settings);
    wf_digest_add(&digest, options->group_size, sizeof options->group_size);
    wf_digest_add(&digest, &options->dynamic_shared_size, sizeof options->dynamic_shared_size);
    for (size_t i = 0; i < options->local_size_count; i++) {
        wf_digest_add(&digest, &options->local_sizes[i], sizeof *options->local_sizes);
    }
    wf_digest_add_text(&digest, entry);
    for (size_t i = 0; i < options->constant_count; i++) {
        const weft_constant *constant = &options->constants[i];
        wf_digest_add(&digest, &constant->id, sizeof constant->id);
        wf_digest_add(&digest, &constant->integer, sizeof constant->integer);
        wf_digest_add(&digest, &constant->real, sizeof constant->real);
    }
    return digest;
}

weft_status wf_portable_module(const wf_source *source, const weft_kernel_options *options,
                               wf_module **module, wf_digest *digest) {
    wf_bytes spirv = {0};
    /* The newest SPIR-V version accepts all source. The code for a driver is emitted again from the
     * IR, in the version that the driver takes. */
    weft_status status = wf_portable_spirv(source, options, WF_SPIRV_VERSION(1, 6), &spirv);
    if (status == WEFT_OK) {
        *digest = module_digest(&spirv, source->entry, options);
        status = wf_module_create(spirv.data, spirv.size, source->entry, options, module);
    }
    wf_bytes_free(&spirv);
    const weft_constant_info *missing =
        status == WEFT_OK ? wf_module_reflection(*module)->missing_constant : NULL;
    if (missing) {
        status =
            wf_fail(WEFT_ERROR_INVALID,
                    "the override '%s' has no default; give specialization constant %u a value",
                    missing->name, missing->value.id);
        wf_module_destroy(*module);
        *module = NULL;
    }
    return status;
}

/* Only source that names a type of image is worth a run of clang. */
static bool takes_images(const wf_source *source, const weft_kernel_options *options) {
    static const char *const types[] = {"TextureObject_t", "SurfaceObject_t", "image1d_",
                                        "image2d_", "image3d_"};
    bool named = false, takes = false;
    for (size_t i = 0; i < WF_COUNT(types); i++) {
        named |= strstr(source->code.data, types[i]) != NULL;
    }
    wf_module *module = NULL;
    wf_digest digest;
    if (named && wf_portable_module(source, options, &module, &digest) == WEFT_OK) {
        const weft_kernel_info *info = &wf_module_reflection(module)->info;
        for (size_t i = 0; i < info->resource_count; i++) {
            takes |= info->resources[i].type >= WEFT_RESOURCE_STORAGE_IMAGE;
        }
        wf_module_destroy(module);
    }
    return takes;
}

bool wf_stays_native(const wf_source *source, const weft_kernel_options *options,
                     weft_language native) {
    return wf_is_c_language(source->language) && source->language == native && !options->portable &&
           !takes_images(source, options);
}
