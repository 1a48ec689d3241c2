#include "backends/webgpu/open.h"

#include "backends/webgpu/batch.h"
#include "backends/webgpu/buffer.h"
#include "backends/webgpu/dispatch.h"
#include "backends/webgpu/error.h"
#include "backends/webgpu/program.h"
#include "backends/webgpu/staging.h"
#include "backends/webgpu/texture.h"
#include "base/util.h"

#include <stdlib.h>

/* wgpu-native calls this before the request returns. */
static void on_device(WGPURequestDeviceStatus status, WGPUDevice handle, WGPUStringView message,
                      void *device, void *unused) {
    (void)unused;
    ((wf_wg_device *)device)->handle = handle;
    if (status != WGPURequestDeviceStatus_Success) {
        wf_wg_lose(device, message);
    }
}

static weft_status request(wf_wg_device *device, const weft_device_info *info,
                           const wf_wg_limits *all) {
    /* All but the first three are for programs that share the device. */
    WGPUFeatureName features[] = {
        WF_WG_PUSH_FEATURE,
        WGPUFeatureName_TimestampQuery,
        WGPUFeatureName_Float32Filterable,
        WGPUFeatureName_ShaderF16,
        (WGPUFeatureName)WGPUNativeFeature_ShaderF64,
        (WGPUFeatureName)WGPUNativeFeature_ShaderInt64,
        (WGPUFeatureName)WGPUNativeFeature_Subgroup,
        (WGPUFeatureName)WGPUNativeFeature_SubgroupBarrier,
    };
    size_t count = 0;
    for (size_t i = 0; i < WF_COUNT(features); i++) {
        if (wf_wg.AdapterHasFeature(wf_wg_adapter(info->index), features[i])) {
            features[count++] = features[i];
        }
    }
    WGPUDeviceDescriptor wanted = {
        .requiredFeatureCount = count,
        .requiredFeatures = features,
        .requiredLimits = &all->common,
    };
    wf_wg_set_error_callbacks(device, &wanted);
    wf_wg.AdapterRequestDevice(
        wf_wg_adapter(info->index), &wanted,
        (WGPURequestDeviceCallbackInfo){
            .mode = WGPUCallbackMode_AllowSpontaneous, .callback = on_device, .userdata1 = device});
    return device->handle ? WEFT_OK : wf_fail(WEFT_ERROR_DRIVER, "%s", device->failure);
}

static weft_status start(wf_wg_device *device, const weft_device_info *info, wf_traits *traits) {
    wf_wg_limits all;
    wf_wg_read_limits(wf_wg_adapter(info->index), &all);
    WF_TRY(request(device, info, &all));
    device->queue = wf_wg.DeviceGetQueue(device->handle);
    device->alignment = all.common.minStorageBufferOffsetAlignment;
    device->max_slots = all.common.maxStorageBuffersPerShaderStage;
    device->max_binding_size = all.common.maxStorageBufferBindingSize;
    traits->target.language = WEFT_LANGUAGE_SPIRV;
    traits->target.spirv_version = WF_SPIRV_VERSION(1, 3);
    traits->target.features = info->features;
    traits->target.subgroup_size = info->limits.subgroup_size;
    traits->target.max_push_size =
        (uint32_t)wf_min(all.native.maxPushConstantSize, WEFT_MAX_PUSH_SIZE);
    traits->target.cpu = device->cpu = info->type == WEFT_DEVICE_CPU;
    traits->target.cross_compiler = WF_CROSS_COMPILER_NAGA;
    traits->storage_alignment = traits->uniform_alignment = device->alignment;
    traits->batch_size = WF_WG_LAUNCHES;
    traits->indirect = true;
    traits->tracks_allocations = true;
    if (info->features & WEFT_FEATURE_TIMESTAMPS) {
        device->clock = wf_wg.DeviceCreateQuerySet(
            device->handle, &(WGPUQuerySetDescriptor){.type = WGPUQueryType_Timestamp, .count = 1});
    }
    return wf_wg_create_buffer(
        device, WF_WG_USAGE | WGPUBufferUsage_Indirect | WGPUBufferUsage_QueryResolve,
        3 * sizeof(uint32_t), &device->scratch);
}

weft_status wf_wg_device_open(const weft_device_info *info, wf_traits *traits, wf_device **opened) {
    wf_wg_device *device = calloc(1, sizeof *device);
    if (!device) {
        return wf_out_of_memory();
    }
    pthread_mutex_init(&device->lock, NULL);
    pthread_rwlock_init(&device->scope_lock, NULL);
    device->transfers_end = &device->transfers;
    device->transfer_kernel =
        (wf_transfer_kernel){wf_wg_program_create_locked, (wf_device *)device, traits,
                             .group_size = (uint32_t)wf_min(info->limits.max_group_threads, 256)};
    wf_wg_submit_thread_init(device, info->type == WEFT_DEVICE_CPU);
    weft_status status = start(device, info, traits);
    if (status != WEFT_OK) {
        wf_wg_device_close((wf_device *)device);
        return status;
    }
    *opened = (wf_device *)device;
    return WEFT_OK;
}

static void release_objects(wf_wg_device *device) {
    wf_worker_drain(&device->submit_thread, 0);
    wf_wg_free_staging(device);
    wf_wg_forget_groups(device);
    if (device->transfer_kernel.program) {
        wf_wg_program_destroy((wf_device *)device, device->transfer_kernel.program);
    }
    wf_wg_release_texture_tools(device);
    if (device->scratch) {
        wf_wg.BufferRelease(device->scratch);
    }
    if (device->inline_buffer) {
        wf_wg.BufferRelease(device->inline_buffer);
    }
    if (device->clock) {
        wf_wg.QuerySetRelease(device->clock);
    }
    /* wgpu-native waits for a device as it releases it, and ends the process if that fails. */
    if (!device->lost) {
        wf_wg.QueueRelease(device->queue);
        wf_wg.DeviceRelease(device->handle);
    }
}

void wf_wg_device_close(wf_device *handle) {
    wf_wg_device *device = (wf_wg_device *)handle;
    if (device->handle) {
        release_objects(device);
    }
    wf_worker_destroy(&device->submit_thread);
    pthread_rwlock_destroy(&device->scope_lock);
    pthread_mutex_destroy(&device->lock);
    free(device);
}
