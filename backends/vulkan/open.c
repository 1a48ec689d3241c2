#include "backends/vulkan/open.h"

#include "backends/vulkan/adopt.h"
#include "backends/vulkan/capability.h"
#include "backends/vulkan/memory.h"
#include "backends/vulkan/program.h"
#include "backends/vulkan/scratch.h"
#include "backends/vulkan/stall.h"
#include "backends/vulkan/texture.h"
#include "base/util.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static weft_device_type type_of(const wf_vk_adapter *adapter) {
    switch (adapter->properties.deviceType) {
    case VK_PHYSICAL_DEVICE_TYPE_CPU:
        return WEFT_DEVICE_CPU;
    case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU:
        return WEFT_DEVICE_DISCRETE_GPU;
    default:
        return WEFT_DEVICE_INTEGRATED_GPU;
    }
}

static weft_limits limits_of(const wf_vk_adapter *adapter, uint64_t memory_size) {
    const VkPhysicalDeviceLimits *given = &adapter->properties.limits;
    uint64_t largest = wf_min(memory_size, adapter->allocations.maxMemoryAllocationSize);
    if (adapter->buffers.maxBufferSize) {
        largest = wf_min(largest, adapter->buffers.maxBufferSize);
    }
    largest -= largest % 256; /* The core rounds sizes up to this multiple. */
    uint32_t subgroup = adapter->subgroups.subgroupSize;
    bool choice = wf_vk_controls_subgroups(adapter);
    weft_limits limits = {
        .max_buffer_size = largest,
        .max_binding_size = wf_min(largest, given->maxStorageBufferRange),
        .max_group_threads = given->maxComputeWorkGroupInvocations,
        .max_shared_size = given->maxComputeSharedMemorySize,
        .subgroup_size = subgroup,
        .min_subgroup_size = choice ? adapter->sizes.minSubgroupSize : subgroup,
        .max_subgroup_size = choice ? adapter->sizes.maxSubgroupSize : subgroup,
    };
    memcpy(limits.max_group_size, given->maxComputeWorkGroupSize, sizeof limits.max_group_size);
    memcpy(limits.max_groups, given->maxComputeWorkGroupCount, sizeof limits.max_groups);
    return limits;
}

static weft_device_info describe(const wf_vk_adapter *adapter) {
    const VkPhysicalDeviceProperties *properties = &adapter->properties;
    uint64_t memory_size = adapter->memory.memoryHeaps[wf_vk_device_heap(adapter)].size;
    weft_device_info info = {
        .type = type_of(adapter),
        .vendor_id = properties->vendorID <= UINT16_MAX ? properties->vendorID : 0,
        .compute_units = adapter->nvidia.shaderSMCount + adapter->amd.activeComputeUnitCount,
        .memory_size = memory_size,
        .features = wf_vk_shader_features(adapter) | WEFT_FEATURE_HOST_BINDINGS |
                    WEFT_FEATURE_NONTEMPORAL_LOADS | WEFT_FEATURE_FAST_DISPATCH |
                    (wf_vk_is_unified(adapter) ? WEFT_FEATURE_UNIFIED_MEMORY : 0) |
                    (adapter->queues.timestampValidBits ? WEFT_FEATURE_TIMESTAMPS : 0),
        .limits = limits_of(adapter, memory_size),
    };
    snprintf(info.name, sizeof info.name, "%s", properties->deviceName);
    wf_vk_name_architecture(adapter, info.architecture, sizeof info.architecture);
    if (adapter->driver.driverName[0]) {
        snprintf(info.driver, sizeof info.driver, "%.64s %.128s", adapter->driver.driverName,
                 adapter->driver.driverInfo);
    } else {
        snprintf(info.driver, sizeof info.driver, "version %#x", properties->driverVersion);
    }
    return info;
}

weft_status wf_vk_enumerate(wf_bytes *infos) {
    wf_bytes adapters = {0};
    weft_status status = wf_vk_find_adapters(&adapters);
    for (size_t at = 0; status == WEFT_OK && at < adapters.size; at += sizeof(wf_vk_adapter)) {
        weft_device_info info = describe((const wf_vk_adapter *)(adapters.data + at));
        wf_bytes_append(infos, &info, sizeof info);
        status = wf_bytes_status(infos);
    }
    wf_bytes_free(&adapters);
    return status;
}

static uint32_t spirv_version(const wf_vk_adapter *adapter) {
    if (adapter->minor_version >= 2) {
        /* SPIR-V 1.6 lets the driver vary the subgroup size, unless the pipeline asks for one. */
        bool steady = wf_vk_controls_subgroups(adapter) ||
                      adapter->sizes.minSubgroupSize == adapter->sizes.maxSubgroupSize;
        return WF_SPIRV_VERSION(1, adapter->minor_version >= 3 && steady ? 6 : 5);
    }
    return WF_SPIRV_VERSION(1, wf_vk_has_extension(adapter, "VK_KHR_spirv_1_4") ? 4 : 3);
}

static void fill_traits(const wf_vk_adapter *adapter, const weft_device_info *info,
                        wf_traits *traits) {
    const VkPhysicalDeviceLimits *limits = &adapter->properties.limits;
    traits->target.language = WEFT_LANGUAGE_SPIRV;
    traits->target.spirv_version = spirv_version(adapter);
    traits->target.features = info->features;
    traits->target.subgroup_size = info->limits.subgroup_size;
    traits->target.max_push_size = limits->maxPushConstantsSize;
    if (info->features & WEFT_FEATURE_BUFFER_ADDRESS) {
        traits->target.max_storage_buffers = (uint32_t)wf_min(
            limits->maxPerStageDescriptorStorageBuffers, limits->maxDescriptorSetStorageBuffers);
    }
    traits->target.cpu = info->type == WEFT_DEVICE_CPU;
    traits->target.preserves_specials =
        (adapter->float_controls.shaderSignedZeroInfNanPreserveFloat16 ? 16 : 0) |
        (adapter->float_controls.shaderSignedZeroInfNanPreserveFloat32 ? 32 : 0) |
        (adapter->float_controls.shaderSignedZeroInfNanPreserveFloat64 ? 64 : 0);
    /* Kernels may reach small types through the words that hold them. */
    traits->storage_alignment = (uint32_t)wf_max(limits->minStorageBufferOffsetAlignment, 4);
    traits->uniform_alignment = (uint32_t)limits->minUniformBufferOffsetAlignment;
    traits->max_uniform_size = limits->maxUniformBufferRange;
    traits->indirect = true;
    WF_VK_RECENT(traits->shape_count =
                     wf_vk_list_matrix_shapes(adapter, traits->shapes, WF_MAX_MATRIX_SHAPES);)
    for (size_t i = 0; i < VK_UUID_SIZE; i++) {
        snprintf(traits->compiler + 2 * i, 3, "%02x", adapter->properties.pipelineCacheUUID[i]);
    }
}

static weft_status find_adapter(uint32_t index, wf_vk_adapter *adapter) {
    wf_bytes adapters = {0};
    weft_status status = wf_vk_find_adapters(&adapters);
    if (status == WEFT_OK && index >= adapters.size / sizeof *adapter) {
        status = wf_fail(WEFT_ERROR_NO_DEVICE, "the device vulkan:%u is gone", index);
    }
    if (status == WEFT_OK) {
        *adapter = ((const wf_vk_adapter *)adapters.data)[index];
    }
    wf_bytes_free(&adapters);
    return status;
}

/* Creates the VkDevice, unless there is one. */
static weft_status start(wf_vk_device *device) {
    enum { OWN_QUEUES = 2 }; /* Each takes some drivers 20 ms to create. */
    wf_vk_adapter *adapter = &device->adapter;
    if (device->handle || !adapter->timeline.timelineSemaphore || wf_vk_is_unified(adapter)) {
        adapter->transfer_family = adapter->family;
    }
    /* Without timeline semaphores, barriers within one VkQueue order Weft's queues. */
    device->queue_count = adapter->timeline.timelineSemaphore
                              ? (uint32_t)wf_min(adapter->queues.queueCount,
                                                 device->handle ? WEFT_MAX_QUEUES : OWN_QUEUES)
                              : 1;
    if (!device->handle) {
        device->descriptors_in_memory =
            adapter->descriptor_buffer.descriptorBuffer && adapter->address.bufferDeviceAddress;
        WF_TRY(wf_vk_create_device(adapter, device->queue_count, &device->handle));
    }
    wf_vk_load_device(adapter->instance, device->handle, &device->vk);
    for (uint32_t i = 0; i < device->queue_count; i++) {
        device->vk.GetDeviceQueue(device->handle, adapter->family, device->first_queue + i,
                                  &device->queues[i].handle);
        pthread_mutex_init(&device->queues[i].lock, NULL);
    }
    if (wf_vk_has_transfer_family(adapter)) {
        device->vk.GetDeviceQueue(device->handle, adapter->transfer_family, 0,
                                  &device->transfer_queue.handle);
    }
    pthread_mutex_init(&device->transfer_queue.lock, NULL);
    pthread_mutex_init(&device->build_lock, NULL);
    pthread_mutex_init(&device->scratch.lock, NULL);
    wf_vk_stalls_open(device);
    return WEFT_OK;
}

static weft_status adopt(wf_vk_device *device, const weft_native_device *native) {
    if (!native->instance || !native->physical_device || !native->context || !native->create_info) {
        return wf_fail(WEFT_ERROR_INVALID,
                       "it takes an instance, a physical_device, a context and its create_info");
    }
    device->handle = native->context;
    device->first_queue = native->first_queue;
    WF_TRY(wf_vk_load_instance(native->instance, &device->borrowed));
    return wf_vk_adopt_adapter(&device->borrowed, native, &device->adapter);
}

static weft_status open_device(const weft_native_device *native, uint32_t index, wf_traits *traits,
                               wf_device **opened) {
    wf_vk_device *device = calloc(1, sizeof *device);
    if (!device) {
        return wf_out_of_memory();
    }
    weft_status status = native ? adopt(device, native) : find_adapter(index, &device->adapter);
    if (status == WEFT_OK) {
        status = start(device);
    }
    if (status != WEFT_OK) {
        free(device);
        return status;
    }
    weft_device_info info = describe(&device->adapter);
    fill_traits(&device->adapter, &info, traits);
    uint64_t group_size = wf_min(info.limits.max_group_threads, info.limits.max_group_size[0]);
    device->transfer_kernel =
        (wf_transfer_kernel){wf_vk_program_create, (wf_device *)device, traits,
                             .group_size = group_size < 256 ? 128 : 256};
    *opened = (wf_device *)device;
    return WEFT_OK;
}

weft_status wf_vk_device_open(const weft_device_info *info, wf_traits *traits, wf_device **opened) {
    return open_device(NULL, info->index, traits, opened);
}

weft_status wf_vk_device_wrap(const weft_native_device *native, weft_device_info *info,
                              wf_traits *traits, wf_device **opened) {
    WF_TRY(open_device(native, 0, traits, opened));
    *info = describe(&((wf_vk_device *)*opened)->adapter);
    return WEFT_OK;
}

void wf_vk_device_close(wf_device *handle) {
    wf_vk_device *device = (wf_vk_device *)handle;
    if (device->transfer_kernel.program) {
        wf_vk_program_destroy(handle, device->transfer_kernel.program);
    }
    wf_vk_textures_close(device);
    wf_vk_stalls_close(device);
    wf_vk_scratch_close(device);
    pthread_mutex_destroy(&device->scratch.lock);
    pthread_mutex_destroy(&device->build_lock);
    pthread_mutex_destroy(&device->transfer_queue.lock);
    if (!device->borrowed.handle) {
        device->vk.DestroyDevice(device->handle, NULL);
    }
    for (uint32_t i = 0; i < device->queue_count; i++) {
        pthread_mutex_destroy(&device->queues[i].lock);
    }
    free(device);
}
