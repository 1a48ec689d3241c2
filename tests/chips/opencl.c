/* An OpenCL loader with one device, whose commands are complete when they return. This file has the
 * queries. opencl_idle.c or opencl_emulated.c adds programs, buffers and commands. */
#include "tests/chips/opencl.h"

static char handle; /* its address stands for every object that needs no state */

static cl_int get_device_info(void *device, cl_uint query, size_t room, void *to, size_t *told) {
    return chips_opencl_device_info(device, query, room, to, told);
}
EXPORT(clGetDeviceInfo, get_device_info)

static cl_int get_platforms(cl_uint room, void **list, cl_uint *count) {
    *list = &handle;
    *count = room > 0;
    return CL_SUCCESS;
}
EXPORT(clGetPlatformIDs, get_platforms)

static cl_int get_devices(void *platform, cl_ulong type, cl_uint room, void **list,
                          cl_uint *count) {
    (void)platform, (void)type;
    return get_platforms(room, list, count);
}
EXPORT(clGetDeviceIDs, get_devices)

static cl_int get_kernel_info(void *kernel, void *device, cl_uint query, size_t room, void *to) {
    (void)kernel, (void)device;
    return query == CL_KERNEL_WORK_GROUP_SIZE
               ? chips_opencl_answer(&(size_t){1024}, sizeof(size_t), room, to, NULL)
               : CL_SUCCESS;
}
EXPORT(clGetKernelWorkGroupInfo, get_kernel_info)

static cl_int get_event_info(void *event, cl_uint query, size_t room, void *to) {
    (void)event, (void)query;
    return chips_opencl_answer(&(cl_int){CL_COMPLETE}, sizeof(cl_int), room, to, NULL);
}
EXPORT(clGetEventInfo, get_event_info)

static cl_int mark(void *queue, cl_uint count, void *awaited, void **event) {
    (void)count, (void)awaited;
    if (event) {
        *event = queue;
    }
    return CL_SUCCESS;
}
EXPORT(clEnqueueBarrierWithWaitList, mark)
EXPORT(clEnqueueMarkerWithWaitList, mark)

/* A buffer is its own mapping. */
static void *map_buffer(void *queue, void *buffer) {
    (void)queue;
    return buffer;
}
EXPORT(clEnqueueMapBuffer, map_buffer)

static void *create(void) {
    return &handle;
}
EXPORT(clCreateCommandQueue, create)
EXPORT(clCreateContext, create)

static cl_int succeed(void) {
    return CL_SUCCESS;
}
EXPORT(clEnqueueMigrateMemObjects, succeed)
EXPORT(clEnqueueUnmapMemObject, succeed)
EXPORT(clFinish, succeed)
EXPORT(clFlush, succeed)
EXPORT(clGetContextInfo, succeed)
EXPORT(clGetPlatformInfo, succeed)
EXPORT(clGetProgramBuildInfo, succeed)
EXPORT(clReleaseCommandQueue, succeed)
EXPORT(clReleaseContext, succeed)
EXPORT(clReleaseEvent, succeed)
EXPORT(clReleaseKernel, succeed)
EXPORT(clWaitForEvents, succeed)

/* With no binary to save, Weft's cache never spares the compiler a kernel. */
static cl_int refuse(void) {
    return CL_INVALID_OPERATION;
}
EXPORT(clGetProgramInfo, refuse)

static void unexpected(void) {
    chips_fail("the library has made a call that the stand-in lacks");
}
EXPORT(clCompileProgram, unexpected)
EXPORT(clCreateProgramWithBinary, unexpected)
EXPORT(clCreateSubBuffer, unexpected)
EXPORT(clGetCommandQueueInfo, unexpected)
EXPORT(clGetEventProfilingInfo, unexpected)
EXPORT(clGetKernelArgInfo, unexpected)
EXPORT(clGetKernelInfo, unexpected)
EXPORT(clGetMemObjectInfo, unexpected)
EXPORT(clLinkProgram, unexpected)
EXPORT(clRetainContext, unexpected)
