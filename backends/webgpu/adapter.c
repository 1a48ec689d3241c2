#include "backends/webgpu/adapter.h"

#include "base/platform.h"
#include "base/util.h"

#include <pthread.h>
#include <stdio.h>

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
            if (wf_wg.AdapterHasFeature(adapter, WF_WG_PUSH_FEATURE)) {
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

void wf_wg_read_limits(WGPUAdapter adapter, wf_wg_limits *read) {
    *read = (wf_wg_limits){.common.nextInChain = &read->native.chain,
                           .native.chain.sType = (WGPUSType)WGPUSType_NativeLimits};
    wf_wg.AdapterGetLimits(adapter, &read->common);
}

/* WebGPU does not tell how much memory there is; the largest buffer stands in for it. */
static weft_device_info describe(WGPUAdapter adapter) {
    WGPUAdapterInfo about = {0};
    wf_wg_limits all;
    wf_wg.AdapterGetInfo(adapter, &about);
    wf_wg_read_limits(adapter, &all);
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

WGPUAdapter wf_wg_adapter(uint32_t index) {
    return loaded.adapters[index];
}
