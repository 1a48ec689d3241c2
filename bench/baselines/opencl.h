/* An OpenCL context and an in-order queue of a baseline's own, on the trial's device. */
#ifndef WEFT_BENCH_BASELINES_OPENCL_H
#define WEFT_BENCH_BASELINES_OPENCL_H

#include "bench/baselines/baselines.h"
#include "bench/baselines/library.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#define WF_RAW_OPENCL_FUNCTIONS(X)                                                                 \
    X(clGetPlatformIDs)                                                                            \
    X(clGetDeviceIDs)                                                                              \
    X(clGetDeviceInfo)                                                                             \
    X(clCreateContext)                                                                             \
    X(clReleaseContext)                                                                            \
    X(clCreateCommandQueue)                                                                        \
    X(clReleaseCommandQueue)                                                                       \
    X(clFinish)                                                                                    \
    X(clCreateBuffer)                                                                              \
    X(clReleaseMemObject)                                                                          \
    X(clEnqueueReadBuffer)                                                                         \
    X(clCreateProgramWithSource)                                                                   \
    X(clBuildProgram)                                                                              \
    X(clReleaseProgram)                                                                            \
    X(clCreateKernel)                                                                              \
    X(clReleaseKernel)                                                                             \
    X(clSetKernelArg)                                                                              \
    X(clEnqueueNDRangeKernel)

/* The first member of each OpenCL baseline's state. */
typedef struct wf_raw_opencl_state {
    struct {
        WF_RAW_OPENCL_FUNCTIONS(WF_DECLARED_MEMBER)
    } api;
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
    cl_mem *buffers;
    size_t buffer_count;
} wf_raw_opencl_state;

/* Leaves room for `buffer_capacity` buffers. Returns whether the trial is still fine. */
bool wf_raw_opencl_open(wf_trial *trial, wf_raw_opencl_state *cl, size_t buffer_capacity);
wf_trial_action wf_raw_opencl_wait;
wf_trial_action wf_raw_opencl_close;

/* Takes an OpenCL status, and returns whether the trial is still fine. */
bool wf_raw_opencl_call(wf_trial *trial, cl_int status);
void wf_raw_opencl_add_buffer(wf_trial *trial, wf_raw_opencl_state *cl, void *data, size_t size);

#define WF_OPENCL_BASELINE(label, state_type)                                                      \
    .name = (label), .backend = "opencl", .state_size = sizeof(state_type),                        \
    .wait = wf_raw_opencl_wait

#endif
