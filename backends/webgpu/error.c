#include "backends/webgpu/error.h"

#include <stdio.h>
#include <string.h>

void wf_wg_lose(wf_wg_device *device, WGPUStringView message) {
    if (!atomic_exchange(&device->failing, true)) {
        snprintf(device->failure, sizeof device->failure, "WebGPU failed: %.*s",
                 (int)message.length, message.data);
        device->failed = true;
    }
    while (!device->failed) { /* Another thread is writing the message. */
    }
}

static void on_loss(const WGPUDevice *handle, WGPUDeviceLostReason reason, WGPUStringView message,
                    void *device, void *unused) {
    (void)handle, (void)reason, (void)unused;
    ((wf_wg_device *)device)->lost = true;
    wf_wg_lose(device, message);
}

static void on_error(const WGPUDevice *handle, WGPUErrorType type, WGPUStringView message,
                     void *device, void *unused) {
    (void)handle, (void)type, (void)unused;
    wf_wg_lose(device, message);
}

static void on_scope(WGPUPopErrorScopeStatus status, WGPUErrorType type, WGPUStringView message,
                     void *caught, void *device) {
    (void)status;
    /* When a driver fails to build a pipeline, wgpu gives up the device and calls that invalid. */
    static const char loss[] = "Parent device is lost";
    if (type != WGPUErrorType_NoError &&
        memmem(message.data, message.length, loss, sizeof loss - 1)) {
        on_loss(NULL, WGPUDeviceLostReason_Unknown, message, device, NULL);
    } else if (type != WGPUErrorType_NoError) {
        *(WGPUErrorType *)caught = type;
        wf_set_error("%.*s", (int)message.length, message.data);
    }
}

void wf_wg_catch(wf_wg_device *device) {
    pthread_rwlock_wrlock(&device->scope_lock);
    wf_wg.DevicePushErrorScope(device->handle, WGPUErrorFilter_OutOfMemory);
    wf_wg.DevicePushErrorScope(device->handle, WGPUErrorFilter_Validation);
}

weft_status wf_wg_caught(wf_wg_device *device, weft_status invalid) {
    WGPUErrorType caught = WGPUErrorType_NoError;
    const WGPUPopErrorScopeCallbackInfo callback = {.mode = WGPUCallbackMode_AllowSpontaneous,
                                                    .callback = on_scope,
                                                    .userdata1 = &caught,
                                                    .userdata2 = device};
    wf_wg.DevicePopErrorScope(device->handle, callback);
    wf_wg.DevicePopErrorScope(device->handle, callback);
    pthread_rwlock_unlock(&device->scope_lock);
    WF_TRY(wf_wg_check(device));
    return caught == WGPUErrorType_NoError       ? WEFT_OK
           : caught == WGPUErrorType_OutOfMemory ? WEFT_ERROR_OUT_OF_MEMORY
                                                 : invalid;
}

void wf_wg_set_error_callbacks(wf_wg_device *device, WGPUDeviceDescriptor *descriptor) {
    descriptor->deviceLostCallbackInfo = (WGPUDeviceLostCallbackInfo){
        .mode = WGPUCallbackMode_AllowSpontaneous, .callback = on_loss, .userdata1 = device};
    descriptor->uncapturedErrorCallbackInfo =
        (WGPUUncapturedErrorCallbackInfo){.callback = on_error, .userdata1 = device};
}
