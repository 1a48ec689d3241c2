/* The functions and constants of ROCm 5 to 7 that Weft uses and that have no twin in CUDA. */
#ifndef WEFT_BACKENDS_HIP_API_H
#define WEFT_BACKENDS_HIP_API_H

#include "backends/cuhip/api.h"

/* X(name, value, HIP's name) */
#define WF_HIP_CONSTANTS(X)                                                                        \
    X(WF_HIP_COPY_DEFAULT, 4, hipMemcpyDefault)                                                    \
    X(WF_HIP_HOST_COHERENT, 0x40000000, hipHostMallocCoherent)

enum { WF_HIP_CONSTANTS(WF_CONSTANT) };

/* Room for any version of hipDeviceProp_t, and the size of the name that it starts with. */
enum { WF_HIP_PROPERTIES_SIZE = 8192, WF_HIP_NAME_SIZE = 256 };

/* X(member, name, optional, parameters...) */
#define WF_HIP_SYMBOLS(X)                                                                          \
    X(get_device, hipGetDevice, false, int *)                                                      \
    X(last_error, hipGetLastError, false, void)                                                    \
    X(set_device, hipSetDevice, false, int)                                                        \
    X(properties, hipGetDeviceProperties, true, void *, int)                                       \
    X(swap_capture_mode, hipThreadExchangeStreamCaptureMode, true, int *)                          \
    X(is_capturing, hipStreamIsCapturing, true, void *, int *)                                     \
    X(copy, hipMemcpyAsync, false, void *, const void *, size_t, int, void *)

/* The library that hiprtc compiles with. */
#define WF_COMGR_SYMBOLS(X)                                                                        \
    X(isa_count, amd_comgr_get_isa_count, false, size_t *)                                         \
    X(isa_name, amd_comgr_get_isa_name, false, size_t, const char **)

typedef struct wf_hip_api {
    wf_driver shared;
    WF_HIP_SYMBOLS(WF_OWN_MEMBER)
    int (*properties_6)(void *, int); /* hipGetDevicePropertiesR0600, from ROCm 6 on */
    const char *(*error_name)(int);   /* hipGetErrorName */
} wf_hip_api;

typedef struct wf_comgr_api {
    WF_COMGR_SYMBOLS(WF_OWN_MEMBER)
} wf_comgr_api;

#endif
