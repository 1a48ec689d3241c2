// Holds Weft's declarations against CUDA's and NVRTC's headers, and the libraries in argv.
#include "abi.hpp"
#include "backends/cuda/api.h"

#include <cstddef>
#include <cuda.h>
#include <nvrtc.h>

// Its second version takes the same arguments, and drivers before 12.8 have only the first.
#ifdef cuEventElapsedTime
#undef cuEventElapsedTime
extern "C" decltype(cuEventElapsedTime_v2) cuEventElapsedTime;
#endif

#define CONSTANT(name, value, cuda, hip) CHECK_CONSTANT(name, value, cuda)
#define ATTRIBUTE(name, value, cuda, ...) CHECK_CONSTANT(name, value, cuda)
WF_DRIVER_CONSTANTS(CONSTANT)
WF_DEVICE_ATTRIBUTES(ATTRIBUTE)
WF_CUDA_CONSTANTS(CHECK_CONSTANT)
static_assert(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z == CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X + 2);
static_assert(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z == CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X + 2);

#define MEMBER(ours, member, theirs, their_member)                                                 \
    static_assert(offsetof(ours, member) == offsetof(theirs, their_member) &&                      \
                  sizeof(ours{}.member) == sizeof(theirs{}.their_member))
MEMBER(wf_cuda_kernel_node, function, CUDA_KERNEL_NODE_PARAMS, func);
MEMBER(wf_cuda_kernel_node, groups[0], CUDA_KERNEL_NODE_PARAMS, gridDimX);
MEMBER(wf_cuda_kernel_node, group_size[0], CUDA_KERNEL_NODE_PARAMS, blockDimX);
MEMBER(wf_cuda_kernel_node, shared_size, CUDA_KERNEL_NODE_PARAMS, sharedMemBytes);
MEMBER(wf_cuda_kernel_node, parameters, CUDA_KERNEL_NODE_PARAMS, kernelParams);
MEMBER(wf_cuda_copy_node, from.type, CUDA_MEMCPY3D, srcMemoryType);
MEMBER(wf_cuda_copy_node, from.address, CUDA_MEMCPY3D, srcDevice);
MEMBER(wf_cuda_copy_node, to.type, CUDA_MEMCPY3D, dstMemoryType);
MEMBER(wf_cuda_copy_node, to.address, CUDA_MEMCPY3D, dstDevice);
MEMBER(wf_cuda_copy_node, width, CUDA_MEMCPY3D, WidthInBytes);
MEMBER(wf_cuda_copy_node, height, CUDA_MEMCPY3D, Height);
MEMBER(wf_cuda_copy_node, depth, CUDA_MEMCPY3D, Depth);
MEMBER(wf_cuda_copy_node, from.pitch, CUDA_MEMCPY3D, srcPitch);
MEMBER(wf_cuda_copy_node, from.height, CUDA_MEMCPY3D, srcHeight);
MEMBER(wf_cuda_copy_node, to.array, CUDA_MEMCPY3D, dstArray);
MEMBER(wf_cuda_array_desc, format, CUDA_ARRAY3D_DESCRIPTOR, Format);
MEMBER(wf_cuda_array_desc, flags, CUDA_ARRAY3D_DESCRIPTOR, Flags);
MEMBER(wf_cuda_resource_desc, array, CUDA_RESOURCE_DESC, res.mipmap.hMipmappedArray);
MEMBER(wf_cuda_sampler_desc, flags, CUDA_TEXTURE_DESC, flags);
MEMBER(wf_cuda_sampler_desc, max_level, CUDA_TEXTURE_DESC, maxMipmapLevelClamp);
MEMBER(wf_cuda_fill_node, address, CUDA_MEMSET_NODE_PARAMS, dst);
MEMBER(wf_cuda_fill_node, pattern, CUDA_MEMSET_NODE_PARAMS, value);
MEMBER(wf_cuda_fill_node, element_size, CUDA_MEMSET_NODE_PARAMS, elementSize);
MEMBER(wf_cuda_fill_node, width, CUDA_MEMSET_NODE_PARAMS, width);
MEMBER(wf_cuda_fill_node, height, CUDA_MEMSET_NODE_PARAMS, height);
MEMBER(wf_cuda_edge, from_port, CUgraphEdgeData, from_port);
MEMBER(wf_cuda_edge, type, CUgraphEdgeData, type);

#define SHARED(member, name, hip, ...) CHECK(#name, name, __VA_ARGS__)

int main(int, char **argv) {
    int failures = 0;
    void *library = dlopen(argv[1], RTLD_LAZY);
    WF_DRIVER_SYMBOLS(SHARED)
    WF_CUDA_SYMBOLS(CHECK_OWN)
    library = dlopen(argv[2], RTLD_LAZY);
    WF_RTC_SYMBOLS(SHARED)
    WF_NVRTC_SYMBOLS(CHECK_OWN)
    return failures != 0;
}
