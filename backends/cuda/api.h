/* What Weft calls of CUDA 12 and NVRTC, beyond what they share with HIP. */
#ifndef WEFT_BACKENDS_CUDA_API_H
#define WEFT_BACKENDS_CUDA_API_H

#include "backends/cuhip/api.h"

#include <stdint.h>

/* X(name, value, CUDA's name) */
#define WF_CUDA_CONSTANTS(X)                                                                       \
    X(WF_CUDA_CAPABILITY_MAJOR, 75, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)                  \
    X(WF_CUDA_CAPABILITY_MINOR, 76, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)                  \
    X(WF_CUDA_CONCURRENT_MANAGED, 89, CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS)               \
    X(WF_CUDA_ATTACH_GLOBAL, 1, CU_MEM_ATTACH_GLOBAL)                                              \
    X(WF_CUDA_MAX_DYNAMIC_SHARED, 8, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)              \
    X(WF_CUDA_MEMORY_UNIFIED, 4, CU_MEMORYTYPE_UNIFIED)                                            \
    X(WF_CUDA_MEMORY_ARRAY, 3, CU_MEMORYTYPE_ARRAY)                                                \
    X(WF_CUDA_FORMAT_U8, 0x01, CU_AD_FORMAT_UNSIGNED_INT8)                                         \
    X(WF_CUDA_FORMAT_U16, 0x02, CU_AD_FORMAT_UNSIGNED_INT16)                                       \
    X(WF_CUDA_FORMAT_I8, 0x08, CU_AD_FORMAT_SIGNED_INT8)                                           \
    X(WF_CUDA_FORMAT_I16, 0x09, CU_AD_FORMAT_SIGNED_INT16)                                         \
    X(WF_CUDA_FORMAT_F16, 0x10, CU_AD_FORMAT_HALF)                                                 \
    X(WF_CUDA_FORMAT_F32, 0x20, CU_AD_FORMAT_FLOAT)                                                \
    X(WF_CUDA_ARRAY_LAYERED, 1, CUDA_ARRAY3D_LAYERED)                                              \
    X(WF_CUDA_ARRAY_SURFACE, 2, CUDA_ARRAY3D_SURFACE_LDST)                                         \
    X(WF_CUDA_ARRAY_CUBE, 4, CUDA_ARRAY3D_CUBEMAP)                                                 \
    X(WF_CUDA_RESOURCE_ARRAY, 0, CU_RESOURCE_TYPE_ARRAY)                                           \
    X(WF_CUDA_RESOURCE_MIPMAPPED, 1, CU_RESOURCE_TYPE_MIPMAPPED_ARRAY)                             \
    X(WF_CUDA_ADDRESS_REPEAT, 0, CU_TR_ADDRESS_MODE_WRAP)                                          \
    X(WF_CUDA_ADDRESS_CLAMP, 1, CU_TR_ADDRESS_MODE_CLAMP)                                          \
    X(WF_CUDA_ADDRESS_MIRROR, 2, CU_TR_ADDRESS_MODE_MIRROR)                                        \
    X(WF_CUDA_FILTER_LINEAR, 1, CU_TR_FILTER_MODE_LINEAR)                                          \
    X(WF_CUDA_TEXTURE_NORMALIZED, 0x02, CU_TRSF_NORMALIZED_COORDINATES)                            \
    X(WF_CUDA_TEXTURE_SRGB, 0x10, CU_TRSF_SRGB)                                                    \
    X(WF_CUDA_TEXTURE_SEAMLESS, 0x40, CU_TRSF_SEAMLESS_CUBEMAP)                                    \
    X(WF_CUDA_TENSOR_U16, 1, CU_TENSOR_MAP_DATA_TYPE_UINT16)                                       \
    X(WF_CUDA_TENSOR_SWIZZLE_128, 3, CU_TENSOR_MAP_SWIZZLE_128B)                                   \
    X(WF_CUDA_TENSOR_PROMOTE_128, 2, CU_TENSOR_MAP_L2_PROMOTION_L2_128B)                           \
    X(WF_CUDA_PORT_PROGRAMMATIC, 1, CU_GRAPH_KERNEL_NODE_PORT_PROGRAMMATIC)                        \
    X(WF_CUDA_EDGE_PROGRAMMATIC, 1, CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC)

enum { WF_CUDA_CONSTANTS(WF_CONSTANT) };

/* CUDA_KERNEL_NODE_PARAMS */
typedef struct wf_cuda_kernel_node {
    void *function;
    unsigned groups[3];
    unsigned group_size[3];
    unsigned shared_size;
    void **parameters;
    void *unused[3];
} wf_cuda_kernel_node;

/* One side of a CUDA_MEMCPY3D */
typedef struct wf_cuda_place {
    size_t origin[4];
    int type;
    void *host;
    void *address;
    void *array;
    void *unused;
    size_t pitch, height;
} wf_cuda_place;

/* CUDA_MEMCPY3D */
typedef struct wf_cuda_copy_node {
    wf_cuda_place from, to;
    size_t width, height, depth;
} wf_cuda_copy_node;

/* CUDA_MEMSET_NODE_PARAMS */
typedef struct wf_cuda_fill_node {
    void *address;
    size_t pitch;
    unsigned pattern;
    unsigned element_size;
    size_t width, height;
} wf_cuda_fill_node;

/* CUDA_ARRAY3D_DESCRIPTOR */
typedef struct wf_cuda_array_desc {
    size_t width, height, depth;
    int format;
    unsigned channels, flags;
} wf_cuda_array_desc;

/* CUDA_RESOURCE_DESC */
typedef struct wf_cuda_resource_desc {
    int type;
    void *array;
    int unused[31];
} wf_cuda_resource_desc;

/* CUDA_TEXTURE_DESC */
typedef struct wf_cuda_sampler_desc {
    int address[3], filter;
    unsigned flags, max_anisotropy;
    int mip_filter;
    float level_bias, min_level, max_level;
    int unused[16];
} wf_cuda_sampler_desc;

/* CUgraphEdgeData */
typedef struct wf_cuda_edge {
    unsigned char from_port, to_port, type, unused[5];
} wf_cuda_edge;

/* X(member, name, optional, parameters...) */
#define WF_CUDA_SYMBOLS(X)                                                                         \
    X(error_name, cuGetErrorName, false, int, const char **)                                       \
    X(context_retain, cuDevicePrimaryCtxRetain, false, void **, int)                               \
    X(context_release, cuDevicePrimaryCtxRelease_v2, false, int)                                   \
    X(context_current, cuCtxGetCurrent, false, void **)                                            \
    X(context_device, cuCtxGetDevice, false, int *)                                                \
    X(context_push, cuCtxPushCurrent_v2, false, void *)                                            \
    X(context_pop, cuCtxPopCurrent_v2, false, void **)                                             \
    X(swap_capture_mode, cuThreadExchangeStreamCaptureMode, false, int *)                          \
    X(is_capturing, cuStreamIsCapturing, false, void *, int *)                                     \
    X(allocate_managed, cuMemAllocManaged, true, void **, size_t, unsigned)                        \
    X(copy, cuMemcpyAsync, false, void *, const void *, size_t, void *)                            \
    X(copy_3d, cuMemcpy3DAsync_v2, true, const wf_cuda_copy_node *, void *)                        \
    X(array_create, cuMipmappedArrayCreate, true, void **, const wf_cuda_array_desc *, unsigned)   \
    X(array_level, cuMipmappedArrayGetLevel, true, void **, void *, unsigned)                      \
    X(array_destroy, cuMipmappedArrayDestroy, true, void *)                                        \
    X(texture_create, cuTexObjectCreate, true, uint64_t *, const wf_cuda_resource_desc *,          \
      const wf_cuda_sampler_desc *, const void *)                                                  \
    X(texture_destroy, cuTexObjectDestroy, true, uint64_t)                                         \
    X(surface_create, cuSurfObjectCreate, true, uint64_t *, const wf_cuda_resource_desc *)         \
    X(surface_destroy, cuSurfObjectDestroy, true, uint64_t)                                        \
    X(function_set, cuFuncSetAttribute, false, void *, int, int)                                   \
    X(describe_tensor, cuTensorMapEncodeTiled, false, void *, int, uint32_t, void *,               \
      const uint64_t *, const uint64_t *, const uint32_t *, const uint32_t *, int, int, int, int)  \
    X(graph_create, cuGraphCreate, false, void **, unsigned)                                       \
    X(graph_destroy, cuGraphDestroy, false, void *)                                                \
    X(add_kernel, cuGraphAddKernelNode_v2, false, void **, void *, void **, size_t,                \
      const wf_cuda_kernel_node *)                                                                 \
    X(add_copy, cuGraphAddMemcpyNode, false, void **, void *, void **, size_t,                     \
      const wf_cuda_copy_node *, void *)                                                           \
    X(add_fill, cuGraphAddMemsetNode, false, void **, void *, void **, size_t,                     \
      const wf_cuda_fill_node *, void *)                                                           \
    X(add_edges, cuGraphAddDependencies_v2, true, void *, void **, void **, const wf_cuda_edge *,  \
      size_t)                                                                                      \
    X(instantiate, cuGraphInstantiateWithFlags, false, void **, void *, unsigned long long)        \
    X(exec_set_kernel, cuGraphExecKernelNodeSetParams_v2, false, void *, void *,                   \
      const wf_cuda_kernel_node *)                                                                 \
    X(exec_launch, cuGraphLaunch, false, void *, void *)                                           \
    X(exec_destroy, cuGraphExecDestroy, false, void *)

#define WF_NVRTC_SYMBOLS(X)                                                                        \
    X(architecture_count, nvrtcGetNumSupportedArchs, false, int *)                                 \
    X(architectures, nvrtcGetSupportedArchs, false, int *)                                         \
    X(ptx_size, nvrtcGetPTXSize, false, void *, size_t *)                                          \
    X(ptx, nvrtcGetPTX, false, void *, char *)

typedef struct wf_cuda_api {
    wf_driver shared;
    WF_CUDA_SYMBOLS(WF_OWN_MEMBER)
} wf_cuda_api;

typedef struct wf_nvrtc_api {
    wf_rtc shared;
    WF_NVRTC_SYMBOLS(WF_OWN_MEMBER)
} wf_nvrtc_api;

#endif
