/* Loads wgpu-native, and lists its adapters. */
#ifndef WEFT_BACKENDS_WEBGPU_ADAPTER_H
#define WEFT_BACKENDS_WEBGPU_ADAPTER_H

#include "backends/backend.h"

#include <wgpu.h>

#define WF_WG_FUNCTIONS(X)                                                                         \
    X(AdapterGetInfo)                                                                              \
    X(AdapterGetLimits)                                                                            \
    X(AdapterHasFeature)                                                                           \
    X(AdapterInfoFreeMembers)                                                                      \
    X(AdapterRelease)                                                                              \
    X(AdapterRequestDevice)                                                                        \
    X(BindGroupLayoutRelease)                                                                      \
    X(BindGroupRelease)                                                                            \
    X(BufferGetConstMappedRange)                                                                   \
    X(BufferGetMappedRange)                                                                        \
    X(BufferGetSize)                                                                               \
    X(BufferGetUsage)                                                                              \
    X(BufferMapAsync)                                                                              \
    X(BufferRelease)                                                                               \
    X(BufferUnmap)                                                                                 \
    X(CommandBufferRelease)                                                                        \
    X(CommandEncoderBeginComputePass)                                                              \
    X(CommandEncoderClearBuffer)                                                                   \
    X(CommandEncoderCopyBufferToBuffer)                                                            \
    X(CommandEncoderCopyBufferToTexture)                                                           \
    X(CommandEncoderFinish)                                                                        \
    X(CommandEncoderRelease)                                                                       \
    X(CommandEncoderResolveQuerySet)                                                               \
    X(ComputePassEncoderDispatchWorkgroups)                                                        \
    X(ComputePassEncoderDispatchWorkgroupsIndirect)                                                \
    X(ComputePassEncoderEnd)                                                                       \
    X(ComputePassEncoderRelease)                                                                   \
    X(ComputePassEncoderSetBindGroup)                                                              \
    X(ComputePassEncoderSetPipeline)                                                               \
    X(ComputePassEncoderSetPushConstants)                                                          \
    X(ComputePipelineRelease)                                                                      \
    X(CreateInstance)                                                                              \
    X(DeviceCreateBindGroup)                                                                       \
    X(DeviceCreateBindGroupLayout)                                                                 \
    X(DeviceCreateBuffer)                                                                          \
    X(DeviceCreateCommandEncoder)                                                                  \
    X(DeviceCreateComputePipeline)                                                                 \
    X(DeviceCreatePipelineLayout)                                                                  \
    X(DeviceCreateQuerySet)                                                                        \
    X(DeviceCreateSampler)                                                                         \
    X(DeviceCreateShaderModule)                                                                    \
    X(DeviceCreateTexture)                                                                         \
    X(DeviceGetQueue)                                                                              \
    X(DeviceHasFeature)                                                                            \
    X(DevicePoll)                                                                                  \
    X(DevicePopErrorScope)                                                                         \
    X(DevicePushErrorScope)                                                                        \
    X(DeviceRelease)                                                                               \
    X(GetVersion)                                                                                  \
    X(InstanceEnumerateAdapters)                                                                   \
    X(PipelineLayoutRelease)                                                                       \
    X(QuerySetRelease)                                                                             \
    X(QueueGetTimestampPeriod)                                                                     \
    X(QueueOnSubmittedWorkDone)                                                                    \
    X(QueueRelease)                                                                                \
    X(QueueSubmitForIndex)                                                                         \
    X(QueueWriteBuffer)                                                                            \
    X(SamplerRelease)                                                                              \
    X(ShaderModuleRelease)                                                                         \
    X(TextureCreateView)                                                                           \
    X(TextureRelease)                                                                              \
    X(TextureViewRelease)

typedef struct wf_wg_library {
#define X(name) __typeof__(wgpu##name) *(name);
    WF_WG_FUNCTIONS(X)
#undef X
} wf_wg_library;

extern wf_wg_library wf_wg;

#define WF_WG_PUSH_FEATURE ((WGPUFeatureName)WGPUNativeFeature_PushConstants)

typedef struct wf_wg_limits {
    WGPULimits common;
    WGPUNativeLimits native;
} wf_wg_limits;

weft_status wf_wg_enumerate(wf_bytes *infos);
/* The adapter at an index of that list. */
WGPUAdapter wf_wg_adapter(uint32_t index);
void wf_wg_read_limits(WGPUAdapter adapter, wf_wg_limits *read);

#endif
