/* The entry points that CUDA and HIP have in common, and those of NVRTC and hiprtc.
 *
 * Results and enumerations are ints, and handles and device addresses are pointers. A test holds
 * every declaration here against both vendors' headers.
 */
#ifndef WEFT_BACKENDS_CUHIP_API_H
#define WEFT_BACKENDS_CUHIP_API_H

#include <stddef.h>

/* X(member, CUDA's name, HIP's name, parameters...) */
#define WF_DRIVER_SYMBOLS(X)                                                                       \
    X(init, cuInit, hipInit, unsigned)                                                             \
    X(driver_version, cuDriverGetVersion, hipDriverGetVersion, int *)                              \
    X(device_count, cuDeviceGetCount, hipGetDeviceCount, int *)                                    \
    X(device_get, cuDeviceGet, hipDeviceGet, int *, int)                                           \
    X(device_name, cuDeviceGetName, hipDeviceGetName, char *, int, int)                            \
    X(device_memory, cuDeviceTotalMem_v2, hipDeviceTotalMem, size_t *, int)                        \
    X(device_attribute, cuDeviceGetAttribute, hipDeviceGetAttribute, int *, int, int)              \
    X(allocate, cuMemAlloc_v2, hipMalloc, void **, size_t)                                         \
    X(free, cuMemFree_v2, hipFree, void *)                                                         \
    X(host_allocate, cuMemHostAlloc, hipHostMalloc, void **, size_t, unsigned)                     \
    X(host_free, cuMemFreeHost, hipHostFree, void *)                                               \
    X(host_address, cuMemHostGetDevicePointer_v2, hipHostGetDevicePointer, void **, void *,        \
      unsigned)                                                                                    \
    X(pointer_attribute, cuPointerGetAttribute, hipPointerGetAttribute, void *, int, void *)       \
    X(memory_info, cuMemGetInfo_v2, hipMemGetInfo, size_t *, size_t *)                             \
    X(fill, cuMemsetD32Async, hipMemsetD32Async, void *, unsigned, size_t, void *)                 \
    X(module_load, cuModuleLoadData, hipModuleLoadData, void **, const void *)                     \
    X(module_unload, cuModuleUnload, hipModuleUnload, void *)                                      \
    X(module_function, cuModuleGetFunction, hipModuleGetFunction, void **, void *, const char *)   \
    X(function_attribute, cuFuncGetAttribute, hipFuncGetAttribute, int *, int, void *)             \
    X(launch, cuLaunchKernel, hipModuleLaunchKernel, void *, unsigned, unsigned, unsigned,         \
      unsigned, unsigned, unsigned, unsigned, void *, void **, void **)                            \
    X(stream_create, cuStreamCreate, hipStreamCreateWithFlags, void **, unsigned)                  \
    X(stream_finish, cuStreamSynchronize, hipStreamSynchronize, void *)                            \
    X(stream_destroy, cuStreamDestroy_v2, hipStreamDestroy, void *)                                \
    X(stream_wait, cuStreamWaitEvent, hipStreamWaitEvent, void *, void *, unsigned)                \
    X(event_create, cuEventCreate, hipEventCreateWithFlags, void **, unsigned)                     \
    X(event_destroy, cuEventDestroy_v2, hipEventDestroy, void *)                                   \
    X(event_record, cuEventRecord, hipEventRecord, void *, void *)                                 \
    X(event_query, cuEventQuery, hipEventQuery, void *)                                            \
    X(event_elapsed, cuEventElapsedTime, hipEventElapsedTime, float *, void *, void *)

#define WF_RTC_SYMBOLS(X)                                                                          \
    X(version, nvrtcVersion, hiprtcVersion, int *, int *)                                          \
    X(create, nvrtcCreateProgram, hiprtcCreateProgram, void **, const char *, const char *, int,   \
      const char **, const char **)                                                                \
    X(destroy, nvrtcDestroyProgram, hiprtcDestroyProgram, void **)                                 \
    X(add_name, nvrtcAddNameExpression, hiprtcAddNameExpression, void *, const char *)             \
    X(compile, nvrtcCompileProgram, hiprtcCompileProgram, void *, int, const char **)              \
    X(lowered_name, nvrtcGetLoweredName, hiprtcGetLoweredName, void *, const char *,               \
      const char **)                                                                               \
    X(log_size, nvrtcGetProgramLogSize, hiprtcGetProgramLogSize, void *, size_t *)                 \
    X(log, nvrtcGetProgramLog, hiprtcGetProgramLog, void *, char *)                                \
    X(binary_size, nvrtcGetCUBINSize, hiprtcGetCodeSize, void *, size_t *)                         \
    X(binary, nvrtcGetCUBIN, hiprtcGetCode, void *, char *)

/* X(name, value, CUDA's name, HIP's name) */
#define WF_DRIVER_CONSTANTS(X)                                                                     \
    X(WF_RESULT_OUT_OF_MEMORY, 2, CUDA_ERROR_OUT_OF_MEMORY, hipErrorOutOfMemory)                   \
    X(WF_RESULT_NO_DEVICE, 100, CUDA_ERROR_NO_DEVICE, hipErrorNoDevice)                            \
    X(WF_RESULT_ECC, 214, CUDA_ERROR_ECC_UNCORRECTABLE, hipErrorECCNotCorrectable)                 \
    X(WF_RESULT_NOT_READY, 600, CUDA_ERROR_NOT_READY, hipErrorNotReady)                            \
    X(WF_RESULT_ILLEGAL_ADDRESS, 700, CUDA_ERROR_ILLEGAL_ADDRESS, hipErrorIllegalAddress)          \
    X(WF_RESULT_TIMEOUT, 702, CUDA_ERROR_LAUNCH_TIMEOUT, hipErrorLaunchTimeOut)                    \
    X(WF_RESULT_IMPLICIT_CAPTURE, 906, CUDA_ERROR_STREAM_CAPTURE_IMPLICIT,                         \
      hipErrorStreamCaptureImplicit)                                                               \
    X(WF_RESULT_FIRST_FAULT, 714, CUDA_ERROR_HARDWARE_STACK_ERROR, 714)                            \
    X(WF_RESULT_LAST_FAULT, 719, CUDA_ERROR_LAUNCH_FAILED, hipErrorLaunchFailure)                  \
    X(WF_RESULT_ASSERT, 710, CUDA_ERROR_ASSERT, hipErrorAssert)                                    \
    X(WF_HOST_PORTABLE, 1, CU_MEMHOSTALLOC_PORTABLE, hipHostMallocPortable)                        \
    X(WF_HOST_MAPPED, 2, CU_MEMHOSTALLOC_DEVICEMAP, hipHostMallocMapped)                           \
    X(WF_POINTER_ON_DEVICE, 3, CU_POINTER_ATTRIBUTE_DEVICE_POINTER,                                \
      HIP_POINTER_ATTRIBUTE_DEVICE_POINTER)                                                        \
    X(WF_STREAM_NON_BLOCKING, 1, CU_STREAM_NON_BLOCKING, hipStreamNonBlocking)                     \
    X(WF_CAPTURE_RELAXED, 2, CU_STREAM_CAPTURE_MODE_RELAXED, hipStreamCaptureModeRelaxed)          \
    X(WF_EVENT_UNTIMED, 2, CU_EVENT_DISABLE_TIMING, hipEventDisableTiming)                         \
    X(WF_FUNCTION_MAX_THREADS, 0, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK,                         \
      HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)                                                    \
    X(WF_FUNCTION_LOCAL_SIZE, 3, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES,                               \
      HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES)                                                         \
    X(WF_FUNCTION_REGISTERS, 4, CU_FUNC_ATTRIBUTE_NUM_REGS, HIP_FUNC_ATTRIBUTE_NUM_REGS)           \
    X(WF_FUNCTION_SHARED_SIZE, 1, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES,                             \
      HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)

/* X(name, CUDA's value and name, HIP's value and name). Y and Z follow each X. */
#define WF_DEVICE_ATTRIBUTES(X)                                                                    \
    X(WF_MAX_GROUP_THREADS, 1, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 56,                      \
      hipDeviceAttributeMaxThreadsPerBlock)                                                        \
    X(WF_MAX_GROUP_X, 2, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, 26, hipDeviceAttributeMaxBlockDimX)  \
    X(WF_MAX_GRID_X, 5, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, 29, hipDeviceAttributeMaxGridDimX)     \
    X(WF_MAX_SHARED, 97, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 74,                \
      hipDeviceAttributeMaxSharedMemoryPerBlock)                                                   \
    X(WF_WARP_SIZE, 10, CU_DEVICE_ATTRIBUTE_WARP_SIZE, 87, hipDeviceAttributeWarpSize)             \
    X(WF_PROCESSORS, 16, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 63,                             \
      hipDeviceAttributeMultiprocessorCount)                                                       \
    X(WF_INTEGRATED, 18, CU_DEVICE_ATTRIBUTE_INTEGRATED, 16, hipDeviceAttributeIntegrated)

#define WF_SHARED_MEMBER(member, cuda, hip, ...) int (*(member))(__VA_ARGS__);
#define WF_OWN_MEMBER(member, name, optional, ...) int (*(member))(__VA_ARGS__);
#define WF_CONSTANT(name, value, ...) name = (value),
#define WF_ATTRIBUTE_NAME(name, ...) name,

typedef struct wf_driver {
    WF_DRIVER_SYMBOLS(WF_SHARED_MEMBER)
} wf_driver;

typedef struct wf_rtc {
    WF_RTC_SYMBOLS(WF_SHARED_MEMBER)
} wf_rtc;

enum { WF_DRIVER_CONSTANTS(WF_CONSTANT) };
typedef enum wf_attribute {
    WF_DEVICE_ATTRIBUTES(WF_ATTRIBUTE_NAME) WF_ATTRIBUTE_COUNT
} wf_attribute;

#endif
