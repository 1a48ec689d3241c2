#include "bench/baselines/opencl.h"

#include <string.h>

#define MAX_LISTED 16

bool wf_raw_opencl_call(wf_trial *trial, cl_int status) {
    if (status != CL_SUCCESS) {
        wf_trial_fault(trial, WF_FAILED, "OpenCL status %d", status);
    }
    return wf_trial_fine(trial);
}

static cl_device_id find_in_platform(const wf_raw_opencl_state *cl, cl_platform_id platform,
                                     const char *wanted) {
    cl_device_id devices[MAX_LISTED];
    cl_uint count = 0;
    cl->api.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MAX_LISTED, devices, &count);
    for (cl_uint i = 0; i < count && i < MAX_LISTED; i++) {
        char name[256] = "";
        cl->api.clGetDeviceInfo(devices[i], CL_DEVICE_NAME, sizeof name, name, NULL);
        if (strstr(name, wanted)) { /* some drivers pad their names */
            return devices[i];
        }
    }
    return NULL;
}

bool wf_raw_opencl_open(wf_trial *trial, wf_raw_opencl_state *cl, size_t buffer_capacity) {
    static const char *const files[] = {"libOpenCL.so.1", NULL};
    static const char *const functions[] = {WF_RAW_OPENCL_FUNCTIONS(WF_DECLARED_NAME) NULL};
    cl_platform_id platforms[MAX_LISTED];
    cl_uint count = 0;
    cl->buffers = (cl_mem *)wf_trial_allocate(trial, buffer_capacity * sizeof(cl_mem));
    if (!wf_baseline_load(trial, files, functions, &cl->api) ||
        !wf_raw_opencl_call(trial, cl->api.clGetPlatformIDs(MAX_LISTED, platforms, &count))) {
        return false;
    }
    for (cl_uint i = 0; i < count && i < MAX_LISTED && !cl->device; i++) {
        cl->device = find_in_platform(cl, platforms[i], trial->info->name);
    }
    cl_int status = CL_DEVICE_NOT_FOUND;
    if (cl->device) {
        cl->context = cl->api.clCreateContext(NULL, 1, &cl->device, NULL, NULL, &status);
    }
    if (cl->context) {
        cl->queue = cl->api.clCreateCommandQueue(cl->context, cl->device, 0, &status);
    }
    return wf_raw_opencl_call(trial, status);
}

void wf_raw_opencl_add_buffer(wf_trial *trial, wf_raw_opencl_state *cl, void *data, size_t size) {
    if (wf_trial_fine(trial)) {
        cl_int status;
        cl->buffers[cl->buffer_count] =
            cl->api.clCreateBuffer(cl->context, CL_MEM_COPY_HOST_PTR, size, data, &status);
        cl->buffer_count += wf_raw_opencl_call(trial, status);
    }
}

void wf_raw_opencl_wait(wf_trial *trial, void *state) {
    const wf_raw_opencl_state *cl = state;
    wf_raw_opencl_call(trial, cl->api.clFinish(cl->queue));
}

void wf_raw_opencl_close(wf_trial *trial, void *state) {
    (void)trial;
    const wf_raw_opencl_state *cl = state;
    for (size_t i = 0; i < cl->buffer_count; i++) {
        cl->api.clReleaseMemObject(cl->buffers[i]);
    }
    if (cl->queue) {
        cl->api.clReleaseCommandQueue(cl->queue);
    }
    if (cl->context) {
        cl->api.clReleaseContext(cl->context);
    }
}
