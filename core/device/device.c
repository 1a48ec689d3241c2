#include "core/device/device.h"

#include <stdio.h>

size_t weft_device_matrix_shapes(const weft_device *device, const weft_matrix_shape **shapes) {
    if (shapes) {
        *shapes = device ? device->traits.shapes : NULL;
    }
    return device ? device->traits.shape_count : 0;
}

const weft_device_info *weft_device_get_info(const weft_device *device) {
    return device ? &device->info : NULL;
}

void wf_device_retain(weft_device *device) {
    device->references++;
}

void wf_device_drop(weft_device *device) {
    if (--device->references == 0) {
        device->destroy(device);
    }
}

void wf_device_lose(weft_device *device) {
    if (!atomic_exchange(&device->losing, true)) {
        snprintf(device->loss_text, sizeof device->loss_text, "%s", weft_last_error());
        device->loss = device->loss_text;
    }
    wf_device_check(device); /* This sets the message. */
}

weft_status wf_device_require(const weft_device *device, weft_features features, const char *user) {
    weft_features missing = features & ~device->info.features;
    if (!missing) {
        return WEFT_OK;
    }
    wf_set_error("%s needs what %s lacks on %s:", user, device->info.name, device->info.backend);
    for (; missing; missing &= missing - 1) {
        wf_set_error("%s %s", weft_last_error(), weft_feature_name(missing & -missing));
    }
    return WEFT_ERROR_UNSUPPORTED;
}

weft_status wf_require_interop(const wf_backend *backend) {
    return backend->interop ? WEFT_OK
                            : wf_fail(WEFT_ERROR_UNSUPPORTED,
                                      "the %s backend has no native handles", backend->name);
}

weft_status wf_device_check_interop(const weft_device *device) {
    WF_TRY(wf_require_interop(device->backend));
    return wf_device_check(device);
}

weft_status weft_device_native(weft_device *device, weft_native_device *native) {
    WF_REQUIRE(device);
    WF_REQUIRE(native);
    WF_TRY(wf_device_check_interop(device));
    *native = (weft_native_device){0};
    device->backend->interop->device_native(device->handle, native);
    return WEFT_OK;
}
