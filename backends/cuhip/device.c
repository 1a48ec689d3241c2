#include "backends/cuhip/cuhip.h"

#include <stdlib.h>

/* CUDA's alone, and too new for some of its headers. No call of HIP that Weft makes gives these. */
enum { CONTAINED = 226, TENSOR_MEMORY_LEAK = 721, MPS_CLIENT_ENDED = 810, EXTERNAL_DEVICE = 911 };

static bool is_lasting(int result) {
    return result == WF_RESULT_ECC || result == WF_RESULT_ILLEGAL_ADDRESS ||
           result == WF_RESULT_TIMEOUT || result == WF_RESULT_ASSERT ||
           (result >= WF_RESULT_FIRST_FAULT && result <= WF_RESULT_LAST_FAULT) ||
           result == CONTAINED || result == TENSOR_MEMORY_LEAK || result == MPS_CLIENT_ENDED ||
           result == EXTERNAL_DEVICE;
}

weft_status wf_cuhip_fail(const wf_vendor *vendor, int result, const char *action) {
    bool lost = is_lasting(result);
    const char *name = vendor->error_name(result);
    if (vendor->forget_error && !lost) {
        vendor->forget_error();
    }
    if (lost) {
        return wf_fail(WEFT_ERROR_DEVICE_LOST, "the %s device has faulted: %s", vendor->name, name);
    }
    return wf_fail(result == WF_RESULT_OUT_OF_MEMORY ? WEFT_ERROR_OUT_OF_MEMORY : WEFT_ERROR_DRIVER,
                   "%s cannot %s: %s", vendor->name, action, name);
}

static uint32_t attribute(const wf_vendor *vendor, int device, wf_attribute which, int axis) {
    int value = 0;
    vendor->driver->device_attribute(&value, vendor->attributes[which] + axis, device);
    return value < 0 ? INT32_MAX : (uint32_t)value;
}

static weft_status describe(const wf_vendor *vendor, int index, weft_device_info *info) {
    const wf_driver *driver = vendor->driver;
    int device = 0;
    size_t memory = 0;
    WF_TRY(wf_cuhip_check(vendor, driver->device_get(&device, index), "find a device"));
    WF_TRY(wf_cuhip_check(vendor, driver->device_memory(&memory, device), "describe a device"));
    driver->device_name(info->name, sizeof info->name - 1, device);
    info->type = attribute(vendor, device, WF_INTEGRATED, 0) ? WEFT_DEVICE_INTEGRATED_GPU
                                                             : WEFT_DEVICE_DISCRETE_GPU;
    info->vendor_id = vendor->pci_id;
    info->compute_units = attribute(vendor, device, WF_PROCESSORS, 0);
    info->memory_size = memory;
    info->features = WF_LANGUAGE_FEATURES | WEFT_FEATURE_HOST_BINDINGS | WEFT_FEATURE_TIMESTAMPS |
                     WEFT_FEATURE_NONTEMPORAL_LOADS;

    weft_limits *limits = &info->limits;
    limits->max_buffer_size = limits->max_binding_size = memory / 256 * 256;
    limits->max_group_threads = attribute(vendor, device, WF_MAX_GROUP_THREADS, 0);
    for (int axis = 0; axis < 3; axis++) {
        limits->max_group_size[axis] = attribute(vendor, device, WF_MAX_GROUP_X, axis);
        limits->max_groups[axis] = attribute(vendor, device, WF_MAX_GRID_X, axis);
    }
    limits->max_shared_size = attribute(vendor, device, WF_MAX_SHARED, 0);
    limits->subgroup_size = attribute(vendor, device, WF_WARP_SIZE, 0);
    limits->min_subgroup_size = limits->max_subgroup_size = limits->subgroup_size;
    return vendor->identify(device, info);
}

static weft_status count_devices(const wf_vendor *vendor, int *count) {
    WF_TRY(vendor->load_driver());
    int result = vendor->driver->init(0);
    if (result == 0) {
        result = vendor->driver->device_count(count);
    }
    if (result != 0 || *count == 0) {
        return wf_fail(WEFT_ERROR_NO_DEVICE, "no device: the %s driver says %s", vendor->name,
                       vendor->error_name(result ? result : WF_RESULT_NO_DEVICE));
    }
    return vendor->load_compiler(); /* no sooner: it is large, and may clash with another LLVM */
}

weft_status wf_cuhip_describe_native(const wf_vendor *vendor, const weft_native_device *native,
                                     weft_device_info *info) {
    int count = 0;
    WF_TRY(count_devices(vendor, &count));
    if (native->ordinal >= (uint32_t)count) {
        return wf_fail(WEFT_ERROR_NO_DEVICE, "%s has no device %u", vendor->name, native->ordinal);
    }
    *info = (weft_device_info){.index = native->ordinal};
    return describe(vendor, (int)native->ordinal, info);
}

weft_status wf_cuhip_enumerate(const wf_vendor *vendor, wf_bytes *infos) {
    int count = 0;
    WF_TRY(count_devices(vendor, &count));
    /* With no chip that the compiler knows, the default device must come from another backend. */
    weft_status usable = WEFT_ERROR_NO_DEVICE;
    for (int i = 0; i < count; i++) {
        weft_device_info *info = wf_bytes_extend(infos, sizeof *info);
        WF_TRY(info ? describe(vendor, i, info) : wf_out_of_memory());
        wf_toolchain toolchain;
        usable = usable == WEFT_OK ? WEFT_OK : vendor->toolchain(info->architecture, &toolchain);
    }
    return usable;
}

weft_status wf_cuhip_device_create(const wf_vendor *vendor, const weft_device_info *info,
                                   wf_cuhip_device **device) {
    wf_cuhip_device made = {
        .vendor = vendor,
        .ordinal = info->index,
        .max_shared_size = info->limits.max_shared_size,
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    WF_TRY(wf_cuhip_check(vendor, vendor->driver->device_get(&made.id, (int)info->index),
                          "find the device"));
    WF_TRY(vendor->toolchain(info->architecture, &made.toolchain));
    *device = malloc(sizeof made);
    if (!*device) {
        return wf_out_of_memory();
    }
    **device = made;
    return WEFT_OK;
}

void wf_cuhip_device_close(wf_device *handle) {
    wf_cuhip_device *device = (wf_cuhip_device *)handle;
    const wf_vendor *vendor = device->vendor;
    wf_entered entered = wf_cuhip_enter(device);
    for (int timed = 0; timed < 2; timed++) {
        while (device->spare_fences[timed]) {
            wf_cuhip_fence *fence = device->spare_fences[timed];
            device->spare_fences[timed] = fence->next_spare;
            vendor->driver->event_destroy(fence->event);
            free(fence);
        }
    }
    wf_cuhip_leave(entered);
    free(device);
}

void wf_cuhip_target(weft_language language, uint32_t subgroup_size, wf_target *target) {
    target->language = language;
    target->spirv_version = WF_SPIRV_VERSION(1, 6);
    target->features = WF_LANGUAGE_FEATURES;
    target->subgroup_size = subgroup_size;
}
