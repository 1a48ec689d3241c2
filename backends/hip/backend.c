/* The HIP backend. It supplies what differs from CUDA; backends/cuhip has the rest. */
#include "backends/hip/hip.h"

#include <stdio.h>

enum { TYPICAL_GFX = 0x942, FIRST_WAVE32_GFX = 0x1000, NOT_SWITCHED = -1 };

static const char *error_name(int result) {
    return wf_hip.error_name(result);
}

/* The layout of hipDeviceProp_t changes between versions, so this searches it for the text "gfx".
 * It skips the device's name, which comes first and could contain that text too. */
static weft_status identify(int device, weft_device_info *info) {
    _Alignas(16) char properties[WF_HIP_PROPERTIES_SIZE] = "";
    int (*describe)(void *, int) = wf_hip.properties_6 ? wf_hip.properties_6 : wf_hip.properties;
    const char *architecture = describe && describe(properties, device) == 0
                                   ? wf_find_text(properties + WF_HIP_NAME_SIZE,
                                                  sizeof properties - WF_HIP_NAME_SIZE, "gfx")
                                   : NULL;
    if (!architecture) {
        return wf_fail(WEFT_ERROR_DRIVER, "HIP does not name the architecture of device %d",
                       device);
    }
    int version = 0;
    wf_hip.shared.driver_version(&version);
    snprintf(info->architecture, sizeof info->architecture, "%.63s", architecture);
    snprintf(info->driver, sizeof info->driver, "HIP %d.%d.%d", version / WF_HIP_MAJOR,
             version / 100000 % 100, version % 100000);
    return WEFT_OK;
}

/* Makes the device current on this thread, and returns the one that leave() must restore. */
static int enter(const wf_cuhip_device *device) {
    int current = NOT_SWITCHED;
    wf_hip.get_device(&current);
    return current != device->id && wf_hip.set_device(device->id) == 0 ? current : NOT_SWITCHED;
}

static void leave(int previous) {
    if (previous != NOT_SWITCHED) {
        wf_hip.set_device(previous);
    }
}

static void swap_capture_mode(int *mode) {
    if (wf_hip.swap_capture_mode) {
        wf_hip.swap_capture_mode(mode);
    }
}

static int is_capturing(void *stream, int *status) {
    return wf_hip.is_capturing ? wf_hip.is_capturing(stream, status) : 0;
}

static int copy(void *to, const void *from, size_t size, void *stream) {
    return wf_hip.copy(to, from, size, WF_HIP_COPY_DEFAULT, stream);
}

/* From ROCm 7 on, an error stays set until hipGetLastError() reads it. The host program would
 * otherwise take a failure of Weft's for its own. */
static void forget_error(void) {
    wf_hip.last_error();
}

#define ATTRIBUTE(name, cuda, cuda_name, hip, hip_name) [name] = (hip),

static const wf_vendor amd = {
    .name = "HIP",
    .pci_id = 0x1002,
    .driver = &wf_hip.shared,
    .attributes = {WF_DEVICE_ATTRIBUTES(ATTRIBUTE)},
    .host_flags = WF_HIP_HOST_COHERENT,
    .load_driver = wf_hip_load_driver,
    .load_compiler = wf_hip_load_compiler,
    .error_name = error_name,
    .identify = identify,
    .toolchain = wf_hip_toolchain,
    .enter = enter,
    .leave = leave,
    .swap_capture_mode = swap_capture_mode,
    .is_capturing = is_capturing,
    .copy = copy,
    .forget_error = forget_error,
};

static weft_status enumerate(wf_bytes *infos) {
    return wf_cuhip_enumerate(&amd, infos);
}

static weft_status offline_target(const char *architecture, wf_target *target) {
    target->gfx = architecture ? wf_hip_gfx(architecture) : TYPICAL_GFX;
    wf_cuhip_target(WEFT_LANGUAGE_HIP, target->gfx < FIRST_WAVE32_GFX ? 64 : 32, target);
    if (!target->gfx) {
        return wf_fail(WEFT_ERROR_INVALID, "%s is no HIP architecture, such as gfx942",
                       architecture);
    }
    return WEFT_OK;
}

static weft_status offline_build(const char *architecture, const wf_code *code, wf_bytes *binary) {
    return wf_cuhip_offline_build(&amd, architecture, code, binary);
}

static weft_status device_open(const weft_device_info *info, wf_traits *traits,
                               wf_device **handle) {
    wf_cuhip_device *device = NULL;
    WF_TRY(offline_target(info->architecture, &traits->target));
    WF_TRY(wf_cuhip_device_create(&amd, info, &device));
    traits->storage_alignment = traits->uniform_alignment = 1;
    traits->max_axis_threads = UINT32_MAX;
    traits->pcie_atomics = true;
    *handle = (wf_device *)device;
    return WEFT_OK;
}

/* Each command starts when it is enqueued, so there is nothing to submit. */
static weft_status submit(wf_queue *queue) {
    (void)queue;
    return WEFT_OK;
}

static weft_status device_wrap(const weft_native_device *native, weft_device_info *info,
                               wf_traits *traits, wf_device **handle) {
    WF_TRY(wf_cuhip_describe_native(&amd, native, info));
    return device_open(info, traits, handle);
}

static const wf_interop interop = {WF_CUHIP_INTEROP_ENTRIES, .device_wrap = device_wrap,
                                   .queue_barrier = submit};

const wf_backend wf_hip_backend = {
    WF_CUHIP_ENTRIES,
    .name = "hip",
    .native_language = WEFT_LANGUAGE_HIP,
    .enumerate = enumerate,
    .device_open = device_open,
    .device_close = wf_cuhip_device_close,
    .offline_target = offline_target,
    .offline_build = offline_build,
    .queue_create = wf_cuhip_queue_create,
    .queue_destroy = wf_cuhip_queue_destroy,
    .enqueue = wf_cuhip_enqueue,
    .submit = submit,
    .signal = wf_cuhip_signal,
    .await = wf_cuhip_await,
    .interop = &interop,
};
