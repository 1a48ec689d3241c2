/* HIP's runtime over the CUDA driver. The two number their errors alike. */
#include "chip.h"

#include <cuda.h>
#include <hip/hip_runtime_api.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

static CUcontext context;
static CUresult started;

static void start_driver(void) {
    started = cuInit(0);
    if (started == CUDA_SUCCESS) {
        started = cuDevicePrimaryCtxRetain(&context, 0);
    }
}

/* HIP has no contexts: every thread starts on device 0, the only one here. */
static CUresult enter(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_driver);
    return started == CUDA_SUCCESS ? cuCtxSetCurrent(context) : started;
}

#define FORWARD(call) return (hipError_t)(enter() == CUDA_SUCCESS ? (call) : started)

hipError_t hipInit(unsigned flags) {
    FORWARD(cuInit(flags));
}

hipError_t hipDriverGetVersion(int *driverVersion) {
    *driverVersion = 70000000; /* as the library's name says */
    return hipSuccess;
}

const char *hipGetErrorName(hipError_t hip_error) {
    const char *name = "hipErrorUnknown";
    cuGetErrorName((CUresult)hip_error, &name);
    return name;
}

hipError_t hipGetLastError(void) {
    return hipSuccess;
}

hipError_t hipGetDeviceCount(int *count) {
    *count = 1;
    return hipSuccess;
}

hipError_t hipGetDevice(int *deviceId) {
    *deviceId = 0;
    return hipSuccess;
}

hipError_t hipSetDevice(int deviceId) {
    return deviceId == 0 ? hipSuccess : hipErrorInvalidDevice;
}

hipError_t hipDeviceGet(hipDevice_t *device, int ordinal) {
    FORWARD(cuDeviceGet(device, ordinal));
}

hipError_t hipDeviceGetName(char *name, int len, hipDevice_t device) {
    FORWARD(cuDeviceGetName(name, len, device));
}

hipError_t hipDeviceTotalMem(size_t *bytes, hipDevice_t device) {
    FORWARD(cuDeviceTotalMem(bytes, device));
}

hipError_t hipGetDeviceProperties(hipDeviceProp_t *prop, int deviceId) {
    memset(prop, 0, sizeof *prop);
    snprintf(prop->gcnArchName, sizeof prop->gcnArchName, "%s", CHIP);
    return hipDeviceGetName(prop->name, sizeof prop->name, deviceId);
}

hipError_t hipDeviceGetAttribute(int *pi, hipDeviceAttribute_t attr, int deviceId) {
#define CASE(hip, cuda)                                                                            \
    case hipDeviceAttribute##hip:                                                                  \
        FORWARD(cuDeviceGetAttribute(pi, CU_DEVICE_ATTRIBUTE_##cuda, deviceId))
    switch (attr) {
        CASE(Integrated, INTEGRATED);
        CASE(MaxBlockDimX, MAX_BLOCK_DIM_X);
        CASE(MaxBlockDimY, MAX_BLOCK_DIM_Y);
        CASE(MaxBlockDimZ, MAX_BLOCK_DIM_Z);
        CASE(MaxGridDimX, MAX_GRID_DIM_X);
        CASE(MaxGridDimY, MAX_GRID_DIM_Y);
        CASE(MaxGridDimZ, MAX_GRID_DIM_Z);
        CASE(MaxSharedMemoryPerBlock, MAX_SHARED_MEMORY_PER_BLOCK);
        CASE(MaxThreadsPerBlock, MAX_THREADS_PER_BLOCK);
        CASE(MultiprocessorCount, MULTIPROCESSOR_COUNT);
        CASE(WarpSize, WARP_SIZE);
    default:
        return hipErrorInvalidValue;
    }
}

hipError_t hipThreadExchangeStreamCaptureMode(hipStreamCaptureMode *mode) {
    FORWARD(cuThreadExchangeStreamCaptureMode((CUstreamCaptureMode *)mode));
}

hipError_t hipMalloc(void **ptr, size_t size) {
    FORWARD(cuMemAlloc((CUdeviceptr *)ptr, size));
}

hipError_t hipFree(void *ptr) {
    FORWARD(cuMemFree((CUdeviceptr)ptr));
}

hipError_t hipHostMalloc(void **ptr, size_t size, unsigned flags) {
    FORWARD(cuMemHostAlloc(ptr, size, flags & hipHostMallocMapped ? CU_MEMHOSTALLOC_DEVICEMAP : 0));
}

hipError_t hipHostFree(void *ptr) {
    FORWARD(cuMemFreeHost(ptr));
}

hipError_t hipHostGetDevicePointer(void **devPtr, void *hstPtr, unsigned flags) {
    FORWARD(cuMemHostGetDevicePointer((CUdeviceptr *)devPtr, hstPtr, flags));
}

hipError_t hipPointerGetAttribute(void *data, hipPointer_attribute attribute, hipDeviceptr_t ptr) {
    if (attribute != HIP_POINTER_ATTRIBUTE_DEVICE_POINTER) {
        return hipErrorNotSupported;
    }
    FORWARD(cuPointerGetAttribute(data, CU_POINTER_ATTRIBUTE_DEVICE_POINTER, (CUdeviceptr)ptr));
}

hipError_t hipMemGetInfo(size_t *free, size_t *total) {
    FORWARD(cuMemGetInfo(free, total));
}

hipError_t hipMemcpyAsync(void *dst, const void *src, size_t sizeBytes, hipMemcpyKind kind,
                          hipStream_t stream) {
    if (kind != hipMemcpyDefault) {
        return hipErrorInvalidMemcpyDirection;
    }
    FORWARD(cuMemcpyAsync((CUdeviceptr)dst, (CUdeviceptr)src, sizeBytes, (CUstream)stream));
}

hipError_t hipMemsetD32Async(hipDeviceptr_t dst, int value, size_t count, hipStream_t stream) {
    FORWARD(cuMemsetD32Async((CUdeviceptr)dst, (unsigned)value, count, (CUstream)stream));
}

hipError_t hipModuleLoadData(hipModule_t *module, const void *image) {
    FORWARD(cuModuleLoadData((CUmodule *)module, image));
}

hipError_t hipModuleUnload(hipModule_t module) {
    FORWARD(cuModuleUnload((CUmodule)module));
}

hipError_t hipModuleGetFunction(hipFunction_t *function, hipModule_t module, const char *kname) {
    FORWARD(cuModuleGetFunction((CUfunction *)function, (CUmodule)module, kname));
}

hipError_t hipFuncGetAttribute(int *value, hipFunction_attribute attrib, hipFunction_t hfunc) {
    FORWARD(cuFuncGetAttribute(value, (CUfunction_attribute)attrib, (CUfunction)hfunc));
}

hipError_t hipModuleLaunchKernel(hipFunction_t f, unsigned gridDimX, unsigned gridDimY,
                                 unsigned gridDimZ, unsigned blockDimX, unsigned blockDimY,
                                 unsigned blockDimZ, unsigned sharedMemBytes, hipStream_t stream,
                                 void **kernelParams, void **extra) {
    /* AMD's hardware counts threads, not blocks, in 32 bits. */
    if (extra || (uint64_t)gridDimX * blockDimX > UINT32_MAX) {
        return hipErrorInvalidConfiguration;
    }
    FORWARD(cuLaunchKernel((CUfunction)f, gridDimX, gridDimY, gridDimZ, blockDimX, blockDimY,
                           blockDimZ, sharedMemBytes, (CUstream)stream, kernelParams, NULL));
}

hipError_t hipStreamCreateWithFlags(hipStream_t *stream, unsigned flags) {
    FORWARD(cuStreamCreate((CUstream *)stream,
                           flags & hipStreamNonBlocking ? CU_STREAM_NON_BLOCKING : 0));
}

hipError_t hipStreamSynchronize(hipStream_t stream) {
    FORWARD(cuStreamSynchronize((CUstream)stream));
}

hipError_t hipStreamDestroy(hipStream_t stream) {
    FORWARD(cuStreamDestroy((CUstream)stream));
}

hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned flags) {
    FORWARD(cuStreamWaitEvent((CUstream)stream, (CUevent)event, flags));
}

hipError_t hipEventCreateWithFlags(hipEvent_t *event, unsigned flags) {
    FORWARD(cuEventCreate((CUevent *)event,
                          flags & hipEventDisableTiming ? CU_EVENT_DISABLE_TIMING : 0));
}

hipError_t hipEventDestroy(hipEvent_t event) {
    FORWARD(cuEventDestroy((CUevent)event));
}

hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream) {
    FORWARD(cuEventRecord((CUevent)event, (CUstream)stream));
}

hipError_t hipEventQuery(hipEvent_t event) {
    FORWARD(cuEventQuery((CUevent)event));
}

hipError_t hipEventElapsedTime(float *ms, hipEvent_t start, hipEvent_t stop) {
    FORWARD(cuEventElapsedTime(ms, (CUevent)start, (CUevent)stop));
}

/* ---- Only the benchmarks' baselines call these ---- */

hipError_t hipMallocAsync(void **dev_ptr, size_t size, hipStream_t stream) {
    FORWARD(cuMemAllocAsync((CUdeviceptr *)dev_ptr, size, (CUstream)stream));
}

hipError_t hipFreeAsync(void *dev_ptr, hipStream_t stream) {
    FORWARD(cuMemFreeAsync((CUdeviceptr)dev_ptr, (CUstream)stream));
}

hipError_t hipMemcpyHtoDAsync(hipDeviceptr_t dst, void *src, size_t sizeBytes, hipStream_t stream) {
    FORWARD(cuMemcpyHtoDAsync((CUdeviceptr)dst, src, sizeBytes, (CUstream)stream));
}

hipError_t hipMemcpyDtoHAsync(void *dst, hipDeviceptr_t src, size_t sizeBytes, hipStream_t stream) {
    FORWARD(cuMemcpyDtoHAsync(dst, (CUdeviceptr)src, sizeBytes, (CUstream)stream));
}

hipError_t hipMemcpyDtoDAsync(hipDeviceptr_t dst, hipDeviceptr_t src, size_t sizeBytes,
                              hipStream_t stream) {
    FORWARD(cuMemcpyDtoDAsync((CUdeviceptr)dst, (CUdeviceptr)src, sizeBytes, (CUstream)stream));
}

hipError_t hipStreamBeginCapture(hipStream_t stream, hipStreamCaptureMode mode) {
    FORWARD(cuStreamBeginCapture((CUstream)stream, (CUstreamCaptureMode)mode));
}

hipError_t hipStreamIsCapturing(hipStream_t stream, hipStreamCaptureStatus *pCaptureStatus) {
    FORWARD(cuStreamIsCapturing((CUstream)stream, (CUstreamCaptureStatus *)pCaptureStatus));
}

hipError_t hipStreamEndCapture(hipStream_t stream, hipGraph_t *pGraph) {
    FORWARD(cuStreamEndCapture((CUstream)stream, (CUgraph *)pGraph));
}

hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t *pGraphExec, hipGraph_t graph,
                                        unsigned long long flags) {
    FORWARD(cuGraphInstantiateWithFlags((CUgraphExec *)pGraphExec, (CUgraph)graph, flags));
}

hipError_t hipGraphLaunch(hipGraphExec_t graphExec, hipStream_t stream) {
    FORWARD(cuGraphLaunch((CUgraphExec)graphExec, (CUstream)stream));
}

hipError_t hipGraphDestroy(hipGraph_t graph) {
    FORWARD(cuGraphDestroy((CUgraph)graph));
}

hipError_t hipGraphExecDestroy(hipGraphExec_t graphExec) {
    FORWARD(cuGraphExecDestroy((CUgraphExec)graphExec));
}
