/* The entry points of the OpenCL ICD loader. */
#ifndef WEFT_BACKENDS_OPENCL_API_H
#define WEFT_BACKENDS_OPENCL_API_H

#include "base/error.h"

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <CL/cl_ext.h>

/* X(name, optional). The optional ones are those for images and OpenCL 2.0's. Each set comes
 * together. */
#define WF_CL_SYMBOLS(X)                                                                           \
    X(BuildProgram, false)                                                                         \
    X(CompileProgram, false)                                                                       \
    X(CreateBuffer, false)                                                                         \
    X(CreateCommandQueue, false)                                                                   \
    X(CreateContext, false)                                                                        \
    X(CreateImage, true)                                                                           \
    X(CreateKernel, false)                                                                         \
    X(CreateProgramWithBinary, false)                                                              \
    X(CreateProgramWithSource, false)                                                              \
    X(CreateSubBuffer, false)                                                                      \
    X(EnqueueBarrierWithWaitList, false)                                                           \
    X(EnqueueCopyBuffer, false)                                                                    \
    X(EnqueueCopyBufferToImage, true)                                                              \
    X(EnqueueFillBuffer, false)                                                                    \
    X(EnqueueMapBuffer, false)                                                                     \
    X(EnqueueMarkerWithWaitList, false)                                                            \
    X(EnqueueMigrateMemObjects, false)                                                             \
    X(EnqueueNDRangeKernel, false)                                                                 \
    X(EnqueueReadBuffer, false)                                                                    \
    X(EnqueueUnmapMemObject, false)                                                                \
    X(EnqueueWriteBuffer, false)                                                                   \
    X(Finish, false)                                                                               \
    X(Flush, false)                                                                                \
    X(GetCommandQueueInfo, false)                                                                  \
    X(GetContextInfo, false)                                                                       \
    X(GetDeviceIDs, false)                                                                         \
    X(GetDeviceInfo, false)                                                                        \
    X(GetEventInfo, false)                                                                         \
    X(GetEventProfilingInfo, false)                                                                \
    X(GetKernelArgInfo, false)                                                                     \
    X(GetKernelInfo, false)                                                                        \
    X(GetKernelWorkGroupInfo, false)                                                               \
    X(GetMemObjectInfo, false)                                                                     \
    X(GetPlatformIDs, false)                                                                       \
    X(GetPlatformInfo, false)                                                                      \
    X(GetProgramBuildInfo, false)                                                                  \
    X(GetProgramInfo, false)                                                                       \
    X(LinkProgram, false)                                                                          \
    X(ReleaseCommandQueue, false)                                                                  \
    X(ReleaseContext, false)                                                                       \
    X(ReleaseEvent, false)                                                                         \
    X(ReleaseKernel, false)                                                                        \
    X(ReleaseMemObject, false)                                                                     \
    X(ReleaseProgram, false)                                                                       \
    X(RetainContext, false)                                                                        \
    X(SetKernelArg, false)                                                                         \
    X(SetKernelArgSVMPointer, true)                                                                \
    X(SetKernelExecInfo, true)                                                                     \
    X(SVMAlloc, true)                                                                              \
    X(SVMFree, true)                                                                               \
    X(WaitForEvents, false)

typedef struct wf_cl_api {
#define WF_CL_MEMBER(name, optional) __typeof__(cl##name) *(name);
    WF_CL_SYMBOLS(WF_CL_MEMBER)
#undef WF_CL_MEMBER
} wf_cl_api;

extern wf_cl_api wf_cl;

weft_status wf_cl_load(void);

/* Sets the message for a failed `call`. */
__attribute__((cold)) void wf_cl_explain(cl_int result, const char *call);

static inline weft_status wf_cl_check(cl_int result, const char *call) {
    if (result == CL_SUCCESS) {
        return WEFT_OK;
    }
    wf_cl_explain(result, call);
    return result == CL_MEM_OBJECT_ALLOCATION_FAILURE || result == CL_OUT_OF_HOST_MEMORY
               ? WEFT_ERROR_OUT_OF_MEMORY
               : WEFT_ERROR_DRIVER;
}

/* Calls a function that returns its result, and yields a status. */
#define WF_CL(name, ...) wf_cl_check(wf_cl.name(__VA_ARGS__), "cl" #name)

#endif
