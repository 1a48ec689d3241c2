#include "core/kernel/program.h"

#include "base/cache.h"
#include "base/dump.h"
#include "base/platform.h"
#include "base/stack.h"
#include "core/device/device.h"
#include "core/kernel/source.h"

#include <string.h>

/* What a cache entry holds after the backend's binary. */
typedef struct trailer {
    wf_calling calling;
    wf_signature signature;
} trailer;

static wf_digest program_key(const weft_kernel *kernel, wf_digest code) {
    const weft_device *device = kernel->device;
    wf_digest key = wf_cache_key("program");
    wf_digest_add(&key, &code, sizeof code);
    wf_digest_add(&key, &device->traits.target, sizeof device->traits.target);
    wf_digest_add(&key, kernel->info.group_size, sizeof kernel->info.group_size);
    wf_digest_add(&key, &kernel->subgroup_size, sizeof kernel->subgroup_size);
    wf_digest_add_text(&key, device->info.backend);
    wf_digest_add_text(&key, device->info.name);
    wf_digest_add_text(&key, device->info.driver);
    wf_digest_add_text(&key, device->traits.compiler);
    return key;
}

/* A driver may reject a binary that it once made, which counts as a miss. */
static bool create_from_cache(weft_device *device, wf_digest key, wf_program_desc desc,
                              wf_signature *signature, wf_variant *built) {
    wf_bytes entry = {0};
    trailer kept;
    bool created = wf_cache_load(key, &entry) && entry.size > sizeof kept;
    if (created) {
        memcpy(&kept, entry.data + entry.size - sizeof kept, sizeof kept);
        wf_bytes_truncate(&entry, entry.size - sizeof kept);
        desc.code.text = NULL;
        desc.cached = &entry;
        desc.calling = built->calling = kept.calling;
        created = device->backend->program_create(device->handle, &desc, NULL, signature,
                                                  &built->program) == WEFT_OK;
    }
    if (created && signature) {
        *signature = kept.signature;
    }
    wf_bytes_free(&entry);
    return created;
}

/* A null `key` keeps the program out of the cache. */
static weft_status create_from_code(weft_device *device, const wf_digest *key,
                                    const wf_program_desc *desc, wf_signature *signature,
                                    wf_variant *built) {
    wf_bytes entry = {0};
    built->calling = desc->calling;
    weft_status status = device->backend->program_create(device->handle, desc,
                                                         key && wf_cache_enabled() ? &entry : NULL,
                                                         signature, &built->program);
    if (status == WEFT_OK && key && entry.size) {
        trailer kept = {.calling = desc->calling};
        if (signature) {
            kept.signature = *signature;
        }
        wf_bytes_append(&entry, &kept, sizeof kept);
        wf_cache_store(*key, &entry);
    }
    wf_bytes_free(&entry);
    return wf_device_note(device, status);
}

static const char *const file_endings[] = {
    [WEFT_LANGUAGE_SPIRV] = "spv", [WEFT_LANGUAGE_OPENCL] = "cl", [WEFT_LANGUAGE_CUDA] = "cu",
    [WEFT_LANGUAGE_HIP] = "hip",   [WEFT_LANGUAGE_WGSL] = "wgsl",
};

weft_status wf_program_from_module(const weft_kernel *kernel, unsigned variant, wf_variant *built) {
    weft_device *device = kernel->device;
    weft_kernel_info linkage = kernel->reflection->linkage;
    linkage.label = kernel->info.label;
    wf_program_desc desc = {
        .code = {.name = kernel->info.label, .entry = WF_ENTRY_NAME},
        .info = &linkage,
        .variant = variant,
        .slot_count = kernel->slot_count + !!(variant & WF_VARIANT_INDIRECT),
        .subgroup_size = kernel->subgroup_size,
        .unchecked = kernel->unchecked,
    };
    wf_digest key = program_key(kernel, kernel->digest);
    wf_digest_add(&key, &variant, sizeof variant);
    wf_digest_add(&key, &built->modes, sizeof built->modes);
    if (!wf_dumps() && !wf_prints_passes() && create_from_cache(device, key, desc, NULL, built)) {
        return WEFT_OK;
    }
    WF_TRY(wf_need_large_stack());
    const wf_generate_options options = {
        .target = &device->traits.target, .variant = variant, .modes = &built->modes};
    wf_generated generated;
    weft_status status = wf_module_generate(kernel->module, &options, &generated);
    desc.code.language = generated.language;
    desc.code.text = &generated.code;
    desc.calling = generated.calling;
    if (status == WEFT_OK) {
        status = wf_dump(kernel->info.label, file_endings[generated.language], &generated.code);
    }
    if (status == WEFT_OK) {
        status = create_from_code(device, &key, &desc, NULL, built);
    }
    wf_bytes_free(&generated.code);
    return status;
}

/* Drivers' compilers do not tell which files they read, so source that might read any is never
 * cached. */
static bool may_include(const wf_source *source) {
    return memmem(source->code.data, source->code.size, "include", strlen("include"));
}

weft_status wf_program_from_native(const weft_kernel *kernel, const wf_source *source,
                                   const weft_kernel_options *options, wf_signature *signature,
                                   wf_variant *built) {
    wf_program_desc desc = {
        .code = wf_native_code(source, options),
        .info = &kernel->info,
        .calling = {.sizes_at = WF_ABSENT,
                    .shifts_at = WF_ABSENT,
                    .grid_at = WF_ABSENT,
                    .dynamic_shared_size = wf_dynamic_shared_size(options, 0)},
        .subgroup_size = kernel->subgroup_size,
    };
    wf_digest key = program_key(kernel, wf_source_digest(source, options));
    wf_digest_add(&key, &desc.calling.dynamic_shared_size, sizeof desc.calling.dynamic_shared_size);
    bool cacheable = !may_include(source);
    if (cacheable && create_from_cache(kernel->device, key, desc, signature, built)) {
        return WEFT_OK;
    }
    WF_TRY(wf_need_large_stack());
    return create_from_code(kernel->device, cacheable ? &key : NULL, &desc, signature, built);
}
