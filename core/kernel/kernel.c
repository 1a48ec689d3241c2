#include "core/kernel/kernel.h"

#include "base/platform.h"
#include "base/stack.h"
#include "base/util.h"
#include "compiler/features.h"
#include "core/device/device.h"
#include "core/kernel/images.h"
#include "core/kernel/program.h"
#include "core/kernel/source.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* ---- Against the device's limits ---- */

static weft_status check_limit(const weft_device *device, const char *what, uint64_t value,
                               uint64_t limit) {
    if (value > limit) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED,
                       "%s is %" PRIu64 ", but the limit of %s on %s is %" PRIu64, what, value,
                       device->info.name, device->info.backend, limit);
    }
    return WEFT_OK;
}

static weft_status check_features(const weft_kernel *kernel) {
    const weft_device *device = kernel->device;
    weft_features missing = kernel->info.features & ~wf_usable_features(device->info.features);
    weft_status status = wf_device_require(device, missing, kernel->info.label);
    if (missing & WEFT_FEATURE_FLOAT64 && kernel->module) {
        wf_bytes cause = {0};
        wf_module_explain_doubles(kernel->module, &cause);
        wf_set_error("%s\n%s", weft_last_error(), cause.failed ? "" : cause.data);
        wf_bytes_free(&cause);
    }
    return status;
}

static weft_status check_against_device(weft_kernel *kernel) {
    static const char *const axes[] = {"the group size along x", "the group size along y",
                                       "the group size along z"};
    const weft_device *device = kernel->device;
    const weft_limits *limits = &device->info.limits;
    const weft_kernel_info *info = &kernel->info;
    WF_TRY(check_features(kernel));
    uint64_t threads = 1;
    for (int axis = 0; axis < 3; axis++) {
        uint32_t size = info->group_size[axis];
        if (size == 0) {
            return wf_fail(WEFT_ERROR_INVALID, "%s is 0", axes[axis]);
        }
        WF_TRY(check_limit(device, axes[axis], size, limits->max_group_size[axis]));
        threads *= size;
        uint64_t axis_threads = device->traits.max_axis_threads;
        kernel->max_groups[axis] = (uint32_t)wf_min(
            limits->max_groups[axis], axis_threads ? axis_threads / size : UINT32_MAX);
    }
    WF_TRY(check_limit(device, "the group size, x * y * z,", threads, limits->max_group_threads));
    WF_TRY(check_limit(device, "the size of shared memory", info->shared_size,
                       limits->max_shared_size));
    WF_TRY(
        check_limit(device, "the size of the push constants", info->push_size, WEFT_MAX_PUSH_SIZE));
    uint32_t width = kernel->subgroup_size;
    if (width && (!wf_is_power_of_two(width) || width < limits->min_subgroup_size ||
                  width > limits->max_subgroup_size)) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED,
                       "a subgroup size of %" PRIu32 " was asked for, but %s on %s has only the "
                       "powers of two from %" PRIu32 " to %" PRIu32,
                       width, device->info.name, device->info.backend, limits->min_subgroup_size,
                       limits->max_subgroup_size);
    }
    return WEFT_OK;
}

/* ---- Slots ---- */

static wf_binding_slot describe_slot(const weft_kernel *kernel, const weft_resource_info *resource,
                                     uint32_t element) {
    const wf_traits *traits = &kernel->device->traits;
    bool uniform = resource->type == WEFT_RESOURCE_UNIFORM_BUFFER;
    return (wf_binding_slot){
        .set = resource->set,
        .binding = resource->binding,
        .element = element,
        .alignment = (uint32_t)wf_max(resource->alignment, 1),
        .offset_mask =
            (uint64_t)(uniform ? traits->uniform_alignment : traits->storage_alignment) - 1,
        .max_size = uniform && traits->max_uniform_size ? traits->max_uniform_size : UINT64_MAX,
        .shape = {.wide_alignment = 1, .granule = 1},
        .writes = resource->access & WEFT_ACCESS_WRITE,
        .in_words = resource->dimensions != 0,
        .resource = resource,
    };
}

/* No SPIR-V device has all atomics on small types, and some cannot even store those. */
static bool reaches_by_words(const weft_kernel *kernel, bool atomics) {
    const wf_target *target = &kernel->device->traits.target;
    weft_features small = kernel->info.features & (WEFT_FEATURE_STORAGE8 | WEFT_FEATURE_STORAGE16);
    return target->language == WEFT_LANGUAGE_SPIRV && (atomics ? small : small & ~target->features);
}

static weft_status list_slots(weft_kernel *kernel) {
    static const weft_resource_info group_counts = {.alignment = sizeof(uint32_t)};
    const weft_kernel_info *info = &kernel->info;
    if (kernel->has_parameters) {
        kernel->value_slots = calloc(info->resource_count + 1, sizeof *kernel->value_slots);
        if (!kernel->value_slots) {
            return wf_out_of_memory();
        }
    }
    for (size_t i = 0; kernel->has_parameters && i < info->resource_count; i++) {
        if (info->resources[i].type == WEFT_RESOURCE_VALUE) {
            kernel->value_slots[kernel->value_count++] =
                describe_slot(kernel, &info->resources[i], 0);
        }
    }
    info = kernel->module ? &kernel->reflection->linkage : info;
    for (size_t i = 0; i < info->resource_count; i++) {
        const weft_resource_info *resource = &info->resources[i];
        bool bound = resource->used && resource->type != WEFT_RESOURCE_VALUE;
        for (uint32_t element = 0; bound && element < resource->count; element++) {
            if (kernel->slot_count == WEFT_MAX_BINDINGS) {
                return wf_fail(WEFT_ERROR_UNSUPPORTED, "a kernel can use at most %d bindings",
                               WEFT_MAX_BINDINGS);
            }
            kernel->slots[kernel->slot_count++] = describe_slot(kernel, resource, element);
        }
    }
    kernel->slots[kernel->slot_count] = describe_slot(kernel, &group_counts, 0);
    return WEFT_OK;
}

/* ---- Native source ---- */

static weft_status build_native(weft_kernel *kernel, const wf_source *source,
                                const weft_kernel_options *options, wf_signature *signature) {
    wf_variant built = {0};
    WF_TRY(wf_program_from_native(kernel, source, options, signature, &built));
    kernel->native_storage = built;
    kernel->native = &kernel->native_storage;
    return WEFT_OK;
}

/* Takes the group size that C source fixes, if it does. With `chosen`, the kernel already has
 * a size, and the two must agree. */
static weft_status adopt_group_size(weft_kernel *kernel, bool chosen, const uint32_t fixed[3]) {
    uint32_t *size = kernel->info.group_size;
    if (fixed[0] && chosen && memcmp(size, fixed, sizeof kernel->info.group_size) != 0) {
        return wf_fail(WEFT_ERROR_INVALID,
                       "the group size is %" PRIu32 " by %" PRIu32 " by %" PRIu32
                       ", but the source fixes it at %" PRIu32 " by %" PRIu32 " by %" PRIu32,
                       size[0], size[1], size[2], fixed[0], fixed[1], fixed[2]);
    }
    if (fixed[0]) {
        memcpy(size, fixed, sizeof kernel->info.group_size);
    }
    return WEFT_OK;
}

static weft_status create_native(weft_kernel *kernel, const wf_source *source,
                                 const weft_kernel_options *options) {
    for (int axis = 0; axis < 3; axis++) {
        kernel->info.group_size[axis] = (uint32_t)wf_max(options->group_size[axis], 1);
    }
    kernel->info.shared_size = wf_dynamic_shared_size(options, 0);
    kernel->info.entry = kernel->entry = strdup(source->entry ? source->entry : "");
    WF_TRY(check_against_device(kernel));
    wf_signature signature = {0};
    WF_TRY(build_native(kernel, source, options, &signature));
    WF_TRY(adopt_group_size(kernel, options->group_size[0], signature.group_size));
    kernel->native_resources = calloc(signature.count + 1, sizeof *kernel->native_resources);
    kernel->has_parameters = true;
    if (!kernel->entry || !kernel->native_resources) {
        return wf_out_of_memory();
    }
    for (uint32_t i = 0; i < signature.count; i++) {
        bool pointer = signature.parameters[i].pointer;
        kernel->native_resources[i] = (weft_resource_info){
            .type = pointer ? WEFT_RESOURCE_STORAGE_BUFFER : WEFT_RESOURCE_VALUE,
            .binding = i,
            .count = 1,
            .access = WEFT_ACCESS_READ | (pointer ? WEFT_ACCESS_WRITE : 0),
            .alignment = 1,
            .value_size = pointer ? 0 : signature.parameters[i].size,
            .used = !signature.parameters[i].local,
        };
    }
    kernel->info.resources = kernel->native_resources;
    kernel->info.resource_count = signature.count;
    return list_slots(kernel);
}

/* Checks that a native variant takes the same parameters as the portable source. Also sets the size
 * of its struct of push constants, which C may have padded. */
static weft_status match_portable(weft_kernel *kernel, const wf_signature *signature) {
    uint32_t push_size = kernel->info.push_size;
    uint32_t count = kernel->slot_count + (push_size > 0);
    bool matches = signature->count >= count;
    for (uint32_t i = 0; matches && i < signature->count; i++) {
        const wf_parameter *parameter = &signature->parameters[i];
        matches = parameter->local ? i >= count
                                   : i < count && parameter->pointer == (i < kernel->slot_count);
    }
    uint32_t declared = matches && push_size ? signature->parameters[kernel->slot_count].size : 0;
    uint32_t size = declared ? declared : push_size;
    if (!matches || size < push_size || size > wf_round_up(push_size, WF_PUSH_PADDING)) {
        return wf_fail(WEFT_ERROR_INVALID,
                       "the native variant must take %" PRIu32 " pointers and then %" PRIu32
                       " bytes of push constants in one struct, as the portable source does",
                       kernel->slot_count, push_size);
    }
    kernel->native->calling.block_size = size;
    return WEFT_OK;
}

static weft_status consider_variant(weft_kernel *kernel, const wf_source *source,
                                    const weft_kernel_options *options) {
    /* No backend takes WGSL natively, so a variant in it is passed over. */
    if (!wf_native_backend(source->language) && source->language != WEFT_LANGUAGE_WGSL) {
        return wf_fail(WEFT_ERROR_INVALID,
                       "the native variant %s is not OpenCL C, CUDA, HIP or WGSL", source->name);
    }
    if (kernel->has_images || kernel->has_parameters) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED, "a kernel %s cannot have native variants",
                       kernel->has_images ? "with images" : "in CUDA, HIP or OpenCL C");
    }
    if (kernel->native || kernel->logs ||
        source->language != kernel->device->info.native_language) {
        return WEFT_OK;
    }
    wf_signature signature = {0};
    WF_TRY(build_native(kernel, source, options, &signature));
    WF_TRY(adopt_group_size(kernel, true, signature.group_size));
    return match_portable(kernel, &signature);
}

/* ---- Portable source ---- */

typedef struct variant_request {
    const weft_kernel *kernel;
    unsigned variant;
    wf_variant *built;
} variant_request;

static weft_status build_variant(void *context) {
    const variant_request *request = context;
    return wf_program_from_module(request->kernel, request->variant, request->built);
}

weft_status wf_kernel_build_variant(weft_kernel *kernel, unsigned variant,
                                    const wf_image_modes *modes, const wf_variant **built) {
    WF_TRY(wf_device_check(kernel->device));
    pthread_mutex_lock(&kernel->build_lock);
    weft_status status = WEFT_OK;
    if (!wf_kernel_variant(kernel, variant, modes)) {
        wf_variant *made = calloc(1, sizeof *made);
        if (made && modes) {
            made->modes = *modes;
        }
        status = made ? wf_call_with_large_stack(build_variant,
                                                 &(variant_request){kernel, variant, made})
                      : wf_out_of_memory();
        if (status == WEFT_OK) {
            made->next = kernel->variants[variant];
            kernel->variants[variant] = made;
        } else {
            free(made);
        }
    }
    pthread_mutex_unlock(&kernel->build_lock);
    *built = wf_kernel_variant(kernel, variant, modes);
    return wf_blame_source(status, kernel->info.label);
}

/* A variable of C source is in a buffer of the kernel's own, unless a dispatch binds another. */
static weft_status create_variables(weft_kernel *kernel) {
    const weft_kernel_info *info = &kernel->info;
    for (size_t i = 0; kernel->has_parameters && i < info->resource_count; i++) {
        const weft_resource_info *variable = &info->resources[i];
        const weft_buffer_options options = {.data = kernel->reflection->parameters[i].first_value};
        for (wf_binding_slot *slot = kernel->slots; slot < kernel->slots + kernel->slot_count;
             slot++) {
            if (variable->set == WEFT_VARIABLE_SET && slot->set == variable->set &&
                slot->binding == variable->binding) {
                WF_TRY(weft_buffer_create(weft_device_queue(kernel->device), variable->value_size,
                                          &options, &slot->own));
            }
        }
    }
    return WEFT_OK;
}

static void release_variables(weft_kernel *kernel) {
    for (uint32_t i = 0; i < kernel->slot_count; i++) {
        weft_buffer_release(kernel->slots[i].own);
    }
}

static weft_status create_portable(weft_kernel *kernel, const wf_source *source,
                                   const weft_kernel_options *options) {
    const wf_traits *traits = &kernel->device->traits;
    WF_TRY(wf_portable_module(source, options, &kernel->module, &kernel->digest));
    const weft_limits *limits = &kernel->device->info.limits;
    WF_TRY(wf_module_choose_subgroups(kernel->module, &traits->target, limits->min_subgroup_size,
                                      limits->max_subgroup_size, &kernel->subgroup_size));
    if (traits->target.quirks & WF_QUIRK_LIMITS_LOOPS) {
        WF_TRY(wf_module_report_cut_loops(kernel->module));
    }
    const wf_reflection *reflection = wf_module_reflection(kernel->module);
    kernel->reflection = reflection;
    kernel->argument_size = reflection->argument_size;
    kernel->has_images = reflection->image_count > 0;
    kernel->logs = reflection->logs;
    kernel->info = reflection->info;
    kernel->info.label = kernel->label;
    kernel->address_access = reflection->address_access;
    kernel->has_parameters = reflection->parameters != NULL;
    if (kernel->has_parameters) {
        for (int axis = 0; axis < 3; axis++) {
            kernel->info.group_size[axis] = (uint32_t)wf_max(options->group_size[axis], 1);
        }
        WF_TRY(adopt_group_size(kernel, options->group_size[0], reflection->info.group_size));
    }
    kernel->shift_mask = (uint64_t)traits->storage_alignment - 1;
    kernel->plain_variant = traits->storage_alignment ? 0 : WF_VARIANT_SHIFTED;
    WF_TRY(check_against_device(kernel));
    WF_TRY(list_slots(kernel));
    for (uint32_t i = 0; i < kernel->slot_count; i++) {
        kernel->slots[i].shape = reflection->shapes[i];
        kernel->slots[i].in_words |= reaches_by_words(kernel, reflection->atomic_slots[i]);
        kernel->slots[i].pcie_atomics = traits->pcie_atomics && reflection->atomic_slots[i];
    }
    WF_TRY(create_variables(kernel));
    /* Any address may point to host memory. */
    if (traits->pcie_atomics && reflection->address_atomics) {
        kernel->plain_variant |= WF_VARIANT_HOST_ATOMICS;
    }
    for (size_t i = 0; i < options->native_variant_count; i++) {
        wf_source variant = {0};
        weft_status status = wf_source_load(&options->native_variants[i], &variant);
        if (status == WEFT_OK) {
            status = consider_variant(kernel, &variant, options);
        }
        wf_bytes_free(&variant.code);
        WF_TRY(status);
    }
    const wf_variant *plain = NULL;
    wf_image_modes modes = wf_default_modes(kernel);
    return kernel->native ? WEFT_OK
                          : wf_kernel_build_variant(kernel, kernel->plain_variant, &modes, &plain);
}

/* ---- Lifetime ---- */

static void destroy_kernel(weft_device *device, wf_deferred_object *deferred) {
    weft_kernel *kernel = (weft_kernel *)deferred;
    for (size_t i = 0; i < WF_VARIANT_COUNT; i++) {
        for (wf_variant *variant = kernel->variants[i], *next; variant; variant = next) {
            next = variant->next;
            device->backend->program_destroy(device->handle, variant->program);
            free(variant);
        }
    }
    if (kernel->native) {
        device->backend->program_destroy(device->handle, kernel->native->program);
    }
    if (kernel->module) {
        wf_module_destroy(kernel->module);
    }
    pthread_mutex_destroy(&kernel->build_lock);
    free(kernel->native_resources);
    free(kernel->value_slots);
    free(kernel->entry);
    free(kernel->label);
    free(kernel);
}

typedef struct kernel_request {
    weft_device *device;
    weft_kernel **kernel;
} kernel_request;

static weft_status create_from_source(const wf_source *source, const weft_kernel_options *options,
                                      void *context) {
    const kernel_request *request = context;
    weft_device *device = request->device;
    weft_kernel *made = calloc(1, sizeof *made);
    if (!made) {
        return wf_out_of_memory();
    }
    made->device = device;
    made->references = 1;
    made->subgroup_size = options->subgroup_size;
    made->unchecked = options->unchecked;
    made->no_new_overlaps = options->no_new_overlaps;
    made->info.label = made->label = strdup(options->label ? options->label : source->name);
    pthread_mutex_init(&made->build_lock, NULL);
    weft_status status = WEFT_OK;
    if (!made->label) {
        status = wf_out_of_memory();
    } else if (wf_stays_native(source, options, device->info.native_language)) {
        status = wf_blame_source(create_native(made, source, options), made->label);
    } else {
        status = wf_blame_source(create_portable(made, source, options), made->label);
    }
    if (status != WEFT_OK) {
        release_variables(made);
        destroy_kernel(device, &made->deferred);
        return status;
    }
    wf_device_retain(device);
    *request->kernel = made;
    return WEFT_OK;
}

weft_status weft_kernel_create(weft_device *device, const weft_kernel_options *options,
                               weft_kernel **kernel) {
    WF_REQUIRE(kernel);
    *kernel = NULL;
    WF_REQUIRE(device);
    WF_REQUIRE(options);
    WF_TRY(wf_device_check(device));
    WF_TRY(wf_deferred_make_room(device));
    weft_kernel_options chosen = *options;
    chosen.report_bounds |= wf_variable_is_on("WEFT_CHECK");
    return wf_with_source(&chosen, create_from_source, &(kernel_request){device, kernel});
}

typedef struct many_request {
    weft_device *device;
    const weft_kernel_options *options;
    weft_kernel **kernels;
} many_request;

static weft_status create_one_of_many(void *context, size_t index) {
    const many_request *request = context;
    return weft_kernel_create(request->device, &request->options[index], &request->kernels[index]);
}

weft_status weft_kernels_create(weft_device *device, const weft_kernel_options *options,
                                size_t count, weft_kernel **kernels) {
    if (count == 0) {
        return WEFT_OK;
    }
    WF_REQUIRE(kernels);
    memset((void *)kernels, 0, count * sizeof(weft_kernel *));
    WF_REQUIRE(options);
    weft_status status =
        wf_call_in_parallel(create_one_of_many, &(many_request){device, options, kernels}, count);
    for (size_t i = 0; i < count && status != WEFT_OK; i++) {
        weft_kernel_release(kernels[i]);
        kernels[i] = NULL;
    }
    return status;
}

const weft_kernel_info *weft_kernel_get_info(const weft_kernel *kernel) {
    return kernel ? &kernel->info : NULL;
}

weft_kernel *wf_kernel_retain(weft_kernel *kernel) {
    kernel->references++;
    return kernel;
}

void weft_kernel_release(weft_kernel *kernel) {
    if (kernel && !wf_drivers_abandoned() && --kernel->references == 0) {
        weft_device *device = kernel->device;
        release_variables(kernel);
        wf_defer_destroy(device, &kernel->deferred, WF_OBJECT_WEIGHT, destroy_kernel);
        wf_device_drop(device);
    }
}
