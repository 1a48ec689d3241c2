/* The CUDA backend's table, and the opening and closing of devices. */
#include "backends/cuda/cuda.h"

#include <stdio.h>
#include <stdlib.h>

enum { WARP_SIZE = 32, TYPICAL_SM = 80, HOPPER_SM = 90, DEPENDENT_LAUNCH_SM = 90 };

static const char *error_name(int result) {
    const char *name = NULL;
    return wf_cuda.error_name(result, &name) == 0 ? name : "an unknown error";
}

static int enter(const wf_cuhip_device *device) {
    void *current = NULL;
    wf_cuda.context_current(&current);
    return current != device->context && wf_cuda.context_push(device->context) == 0;
}

static void leave(int pushed) {
    void *popped = NULL;
    if (pushed) {
        wf_cuda.context_pop(&popped);
    }
}

static void swap_capture_mode(int *mode) {
    wf_cuda.swap_capture_mode(mode);
}

static int is_capturing(void *stream, int *status) {
    return wf_cuda.is_capturing(stream, status);
}

static int copy(void *to, const void *from, size_t size, void *stream) {
    return wf_cuda.copy(to, from, size, stream);
}

static int allow_shared(void *function, int size) {
    return wf_cuda.function_set(function, WF_CUDA_MAX_DYNAMIC_SHARED, size);
}

#define ATTRIBUTE(name, cuda, ...) [name] = (cuda),

static const wf_vendor nvidia = {
    .name = "CUDA",
    .unit_registers = 65536,
    .pci_id = 0x10de,
    .driver = &wf_cuda.shared,
    .attributes = {WF_DEVICE_ATTRIBUTES(ATTRIBUTE)},
    .load_driver = wf_cuda_load_driver,
    .load_compiler = wf_cuda_load_compiler,
    .error_name = error_name,
    .identify = wf_cuda_identify,
    .toolchain = wf_cuda_toolchain,
    .enter = enter,
    .leave = leave,
    .swap_capture_mode = swap_capture_mode,
    .encode_tensor_map = wf_cuda_encode_tensor_map,
    .is_capturing = is_capturing,
    .copy = copy,
    .allow_shared = allow_shared,
};

static weft_status enumerate(wf_bytes *infos) {
    return wf_cuhip_enumerate(&nvidia, infos);
}

static weft_status offline_target(const char *architecture, wf_target *target) {
    wf_cuhip_target(WEFT_LANGUAGE_CUDA, WARP_SIZE, target);
    target->sm = architecture ? wf_cuda_sm(architecture) : TYPICAL_SM;
    target->features |= wf_cuda_chip_features(target->sm, target->sm == HOPPER_SM);
    target->dependent_launch = target->sm >= DEPENDENT_LAUNCH_SM;
    if (!target->sm) {
        return wf_fail(WEFT_ERROR_INVALID, "%s is no CUDA architecture, such as sm_90",
                       architecture);
    }
    return WEFT_OK;
}

static weft_status offline_build(const char *architecture, const wf_code *code, wf_bytes *binary) {
    return wf_cuhip_offline_build(&nvidia, architecture, code, binary);
}

/* Opens the device on the user's `context` or, if that is null, on the primary context. */
static weft_status open_on(void *context, const weft_device_info *info, wf_traits *traits,
                           wf_device **handle) {
    wf_cuhip_device *device = NULL;
    WF_TRY(offline_target(info->architecture, &traits->target));
    WF_TRY(wf_cuhip_device_create(&nvidia, info, &device));
    device->context = context;
    device->traits = traits;
    device->borrowed = context != NULL;
    wf_cuda_device_toolchain(device->id, info->architecture, &device->toolchain);
    traits->target.features &= info->features;
    int result = context ? 0 : wf_cuda.context_retain(&device->context, device->id);
    if (result != 0) {
        free(device);
        return wf_cuhip_fail(&nvidia, result, "open the device");
    }
    bool binaries = device->toolchain.code == device->toolchain.rtc->binary;
    device->dependent_launch = traits->target.dependent_launch && binaries && wf_cuda.add_edges;
    traits->target.dependent_launch = device->dependent_launch;
    traits->storage_alignment = traits->uniform_alignment = 1;
    traits->batch_size = WF_CUDA_BATCH_SIZE;
    snprintf(traits->compiler, sizeof traits->compiler, "%.31s %.90s", device->toolchain.name,
             device->toolchain.architecture);
    *handle = (wf_device *)device;
    return WEFT_OK;
}

static weft_status device_open(const weft_device_info *info, wf_traits *traits,
                               wf_device **handle) {
    return open_on(NULL, info, traits, handle);
}

static weft_status device_wrap(const weft_native_device *native, weft_device_info *info,
                               wf_traits *traits, wf_device **handle) {
    WF_TRY(wf_cuhip_describe_native(&nvidia, native, info));
    if (native->context) {
        int named = 0;
        int actual = 0;
        WF_TRY(wf_cuhip_check(&nvidia, wf_cuda.context_push(native->context), "use the context"));
        wf_cuda.context_device(&actual);
        leave(true);
        wf_cuda.shared.device_get(&named, (int)native->ordinal);
        if (actual != named) {
            return wf_fail(WEFT_ERROR_INVALID, "the context is not of device %u", native->ordinal);
        }
    }
    return open_on(native->context, info, traits, handle);
}

static void device_close(wf_device *handle) {
    int id = ((wf_cuhip_device *)handle)->id;
    bool borrowed = ((wf_cuhip_device *)handle)->borrowed;
    wf_cuhip_program_destroy(handle, ((wf_cuhip_device *)handle)->texture_loader);
    wf_cuhip_device_close(handle);
    if (!borrowed) {
        wf_cuda.context_release(id);
    }
}

static weft_status managed_allocate(wf_device *handle, uint64_t size, wf_memory *memory) {
    const wf_cuhip_device *device = (wf_cuhip_device *)handle;
    int concurrent = 0;
    wf_cuda.shared.device_attribute(&concurrent, WF_CUDA_CONCURRENT_MANAGED, device->id);
    if (!concurrent || !wf_cuda.allocate_managed) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED, "the driver cannot move managed memory on demand");
    }
    void *address = NULL;
    wf_entered entered = wf_cuhip_enter(device);
    int result = wf_cuda.allocate_managed(&address, size, WF_CUDA_ATTACH_GLOBAL);
    wf_cuhip_leave(entered);
    *memory = (wf_memory){.allocation = address, .host = address, .address = (uintptr_t)address};
    return wf_cuhip_check(&nvidia, result, "allocate managed memory");
}

static void managed_free(wf_device *handle, const wf_memory *memory) {
    wf_cuhip_memory_free(handle, &(wf_memory){.allocation = memory->allocation});
}

static const wf_interop interop = {WF_CUHIP_INTEROP_ENTRIES, .device_wrap = device_wrap,
                                   .queue_barrier = wf_cuda_flush};

const wf_backend wf_cuda_backend = {
    WF_CUHIP_ENTRIES,
    .name = "cuda",
    .native_language = WEFT_LANGUAGE_CUDA,
    .enumerate = enumerate,
    .device_open = device_open,
    .device_close = device_close,
    .managed_allocate = managed_allocate,
    .managed_free = managed_free,
    .texture_create = wf_cuda_texture_create,
    .texture_destroy = wf_cuda_texture_destroy,
    .offline_target = offline_target,
    .offline_build = offline_build,
    .queue_create = wf_cuda_queue_create,
    .queue_destroy = wf_cuda_queue_destroy,
    .enqueue = wf_cuda_enqueue,
    .submit = wf_cuda_submit,
    .signal = wf_cuda_signal,
    .await = wf_cuda_await,
    .graph_create = wf_cuda_graph_create,
    .graph_update = wf_cuda_graph_update,
    .graph_launch = wf_cuda_graph_launch,
    .graph_destroy = wf_cuda_graph_destroy,
    .interop = &interop,
};
