#include "backends/webgpu/device.h"

#include "base/platform.h"
#include "base/util.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PUSH_FEATURE ((WGPUFeatureName)WGPUNativeFeature_PushConstants)

enum { MAJOR_VERSION = 27, MAX_ADAPTERS = 64 };

wf_wg_library wf_wg;

static struct {
    WGPUInstance instance;
    WGPUAdapter adapters[MAX_ADAPTERS];
    size_t count;
    weft_status status;
    char failure[512];
} loaded;

static weft_status find_adapters(void) {
    static const char *const names[] = {"libwgpu_native.so", WF_WGPU_PATH, NULL};
    static const wf_symbol symbols[] = {
#define X(name) {"wgpu" #name, offsetof(wf_wg_library, name), false},
        WF_WG_FUNCTIONS(X)
#undef X
    };
    WF_TRY(wf_load_library("wgpu-native library", names, symbols, WF_COUNT(symbols), &wf_wg));
    /* The library's name has no version, and its structs change. Builds from source report 0. */
    uint32_t major = wf_wg.GetVersion() >> 24;
    if (major && major != MAJOR_VERSION) {
        return wf_fail(WEFT_ERROR_NO_DEVICE, "wgpu-native is version %u, and Weft needs %d", major,
                       MAJOR_VERSION);
    }
    const WGPUInstanceExtras extras = {
        .chain.sType = (WGPUSType)WGPUSType_InstanceExtras,
        .backends = WGPUInstanceBackend_Primary,
        .flags = WGPUInstanceFlag_DiscardHalLabels,
    };
    WGPUInstance instance = loaded.instance =
        wf_wg.CreateInstance(&(WGPUInstanceDescriptor){.nextInChain = &extras.chain});
    size_t count = instance ? wf_wg.InstanceEnumerateAdapters(instance, NULL, NULL) : 0;
    if (count && count <= MAX_ADAPTERS) {
        wf_wg.InstanceEnumerateAdapters(instance, NULL, loaded.adapters);
        for (size_t i = 0; i < count; i++) {
            WGPUAdapter adapter = loaded.adapters[i];
            if (wf_wg.AdapterHasFeature(adapter, PUSH_FEATURE)) {
                loaded.adapters[loaded.count++] = adapter;
            } else {
                wf_wg.AdapterRelease(adapter);
            }
        }
    }
    return loaded.count ? WEFT_OK
                        : wf_fail(WEFT_ERROR_NO_DEVICE, "no WebGPU adapter has push constants");
}

static void load_once(void) {
    loaded.status = find_adapters();
    snprintf(loaded.failure, sizeof loaded.failure, "%s", weft_last_error());
}

typedef struct limits {
    WGPULimits common;
    WGPUNativeLimits native;
} limits;

static void read_limits(WGPUAdapter adapter, limits *read) {
    *read = (limits){.common.nextInChain = &read->native.chain,
                     .native.chain.sType = (WGPUSType)WGPUSType_NativeLimits};
    wf_wg.AdapterGetLimits(adapter, &read->common);
}

/* WebGPU does not tell how much memory there is; the largest buffer stands in for it. */
static weft_device_info describe(WGPUAdapter adapter) {
    WGPUAdapterInfo about = {0};
    limits all;
    wf_wg.AdapterGetInfo(adapter, &about);
    read_limits(adapter, &all);
    const WGPULimits *given = &all.common;
    uint64_t largest = wf_min(given->maxBufferSize, INT32_MAX) / 256 * 256;
    uint32_t groups = given->maxComputeWorkgroupsPerDimension;
    bool timed = wf_wg.AdapterHasFeature(adapter, WGPUFeatureName_TimestampQuery);
    weft_device_info info = {
        .type = about.adapterType == WGPUAdapterType_CPU           ? WEFT_DEVICE_CPU
                : about.adapterType == WGPUAdapterType_DiscreteGPU ? WEFT_DEVICE_DISCRETE_GPU
                                                                   : WEFT_DEVICE_INTEGRATED_GPU,
        .vendor_id = about.vendorID <= UINT16_MAX ? about.vendorID : 0,
        .memory_size = largest,
        .features = WF_CROSS_COMPILED_FEATURES | (timed ? WEFT_FEATURE_TIMESTAMPS : 0),
        .limits =
            {
                .max_buffer_size = largest,
                .max_binding_size = wf_min(largest, given->maxStorageBufferBindingSize),
                .max_group_threads = given->maxComputeInvocationsPerWorkgroup,
                .max_group_size = {given->maxComputeWorkgroupSizeX, given->maxComputeWorkgroupSizeY,
                                   given->maxComputeWorkgroupSizeZ},
                .max_groups = {groups, groups, groups},
                .max_shared_size = given->maxComputeWorkgroupStorageSize,
                .subgroup_size = 1,
                .min_subgroup_size = 1,
                .max_subgroup_size = 1,
            },
    };
    snprintf(info.name, sizeof info.name, "%.*s", (int)about.device.length, about.device.data);
    snprintf(info.driver, sizeof info.driver, "wgpu-native on %.*s", (int)about.description.length,
             about.description.data);
    wf_wg.AdapterInfoFreeMembers(about);
    return info;
}

weft_status wf_wg_enumerate(wf_bytes *infos) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_once);
    for (size_t i = 0; i < loaded.count; i++) {
        weft_device_info info = describe(loaded.adapters[i]);
        wf_bytes_append(infos, &info, sizeof info);
    }
    return loaded.status == WEFT_OK ? wf_bytes_status(infos)
                                    : wf_fail(loaded.status, "%s", loaded.failure);
}

/* ---- Errors. wgpu-native answers requests and error scopes before it returns. ---- */

void wf_wg_lose(wf_wg_device *device, WGPUStringView message) {
    if (!atomic_exchange(&device->failing, true)) {
        snprintf(device->failure, sizeof device->failure, "WebGPU failed: %.*s",
                 (int)message.length, message.data);
        device->failed = true;
    }
    while (!device->failed) { /* the caller must not go on to submit */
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

static void on_device(WGPURequestDeviceStatus status, WGPUDevice handle, WGPUStringView message,
                      void *device, void *unused) {
    (void)unused;
    ((wf_wg_device *)device)->handle = handle;
    if (status != WGPURequestDeviceStatus_Success) {
        wf_wg_lose(device, message);
    }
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

/* ---- Opening ---- */

static weft_status request(wf_wg_device *device, const weft_device_info *info, const limits *all) {
    /* All but the first two are for native WGSL alone. */
    WGPUFeatureName features[] = {
        PUSH_FEATURE,
        WGPUFeatureName_TimestampQuery,
        WGPUFeatureName_ShaderF16,
        (WGPUFeatureName)WGPUNativeFeature_ShaderF64,
        (WGPUFeatureName)WGPUNativeFeature_ShaderInt64,
        (WGPUFeatureName)WGPUNativeFeature_Subgroup,
        (WGPUFeatureName)WGPUNativeFeature_SubgroupBarrier,
    };
    size_t count = 0;
    for (size_t i = 0; i < WF_COUNT(features); i++) {
        if (wf_wg.AdapterHasFeature(loaded.adapters[info->index], features[i])) {
            features[count++] = features[i];
        }
    }
    const WGPUDeviceDescriptor wanted = {
        .requiredFeatureCount = count,
        .requiredFeatures = features,
        .requiredLimits = &all->common,
        .deviceLostCallbackInfo = {.mode = WGPUCallbackMode_AllowSpontaneous,
                                   .callback = on_loss,
                                   .userdata1 = device},
        .uncapturedErrorCallbackInfo = {.callback = on_error, .userdata1 = device},
    };
    wf_wg.AdapterRequestDevice(
        loaded.adapters[info->index], &wanted,
        (WGPURequestDeviceCallbackInfo){
            .mode = WGPUCallbackMode_AllowSpontaneous, .callback = on_device, .userdata1 = device});
    return device->handle ? WEFT_OK : wf_fail(WEFT_ERROR_DRIVER, "%s", device->failure);
}

static weft_status start(wf_wg_device *device, const weft_device_info *info, wf_traits *traits) {
    limits all;
    read_limits(loaded.adapters[info->index], &all);
    WF_TRY(request(device, info, &all));
    device->queue = wf_wg.DeviceGetQueue(device->handle);
    device->alignment = all.common.minStorageBufferOffsetAlignment;
    device->max_slots = all.common.maxStorageBuffersPerShaderStage;
    device->max_push_size = (uint32_t)wf_min(all.native.maxPushConstantSize, WEFT_MAX_PUSH_SIZE);
    device->max_binding_size = all.common.maxStorageBufferBindingSize;
    traits->target.language = WEFT_LANGUAGE_SPIRV;
    traits->target.spirv_version = WF_SPIRV_VERSION(1, 3);
    traits->target.features = info->features;
    traits->target.subgroup_size = info->limits.subgroup_size;
    traits->target.max_push_size = device->max_push_size;
    device->limits_loops = info->limits.max_loop_iterations != 0;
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
    device->stages_end = &device->stages;
    device->transfer =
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
    wf_wg_free_stages(device);
    wf_wg_forget_groups(device);
    if (device->transfer.program) {
        wf_wg_program_destroy((wf_device *)device, device->transfer.program);
    }
    if (device->scratch) {
        wf_wg.BufferRelease(device->scratch);
    }
    if (device->inbox) {
        wf_wg.BufferRelease(device->inbox);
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
