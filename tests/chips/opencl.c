/* An OpenCL loader that has one device, compiles with its vendor's compiler, and runs nothing. */
#include "tests/chips/opencl.h"

#include <stdlib.h>
#include <string.h>

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <CL/cl_ext.h>

/* Exports `function` under one of OpenCL's names, whose later parameters it need not declare. */
#define EXPORT(name, function)                                                                     \
    extern __typeof__(function) exported_##name __asm__(#name) __attribute__((alias(#function)));

static char handle; /* its address stands for every object that needs no state */

static cl_int answer(const void *value, size_t size, size_t room, void *to, size_t *told) {
    if (to && room < size) {
        return CL_INVALID_VALUE;
    }
    if (to) {
        memcpy(to, value, size);
    }
    if (told) {
        *told = size;
    }
    return CL_SUCCESS;
}

static cl_int get_device_info(void *device, cl_uint query, size_t room, void *to, size_t *told) {
#define TEXT(text) answer(text, strlen(text) + 1, room, to, told)
#define VALUE(type, ...)                                                                           \
    answer((type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}), room, to, told)
    const chips_opencl_device chip = chips_opencl_describe(getenv("WEFT_CHIP"));
    switch (query) {
    case CL_DEVICE_NAME:
        return TEXT(chip.name);
    case CL_DEVICE_VERSION:
        return TEXT(chip.version);
    case CL_DRIVER_VERSION:
        return TEXT(chip.driver_version);
    case CL_DEVICE_EXTENSIONS:
        return TEXT(chip.extensions);
    case CL_DEVICE_PROFILE:
        return TEXT("FULL_PROFILE");
    case CL_DEVICE_PLATFORM:
        return VALUE(void *, device);
    case CL_DEVICE_TYPE:
        return VALUE(cl_ulong, CL_DEVICE_TYPE_GPU);
    case CL_DEVICE_VENDOR_ID:
        return VALUE(cl_uint, chip.vendor_id);
    case CL_DEVICE_AVAILABLE:
    case CL_DEVICE_COMPILER_AVAILABLE:
    case CL_DEVICE_ENDIAN_LITTLE:
        return VALUE(cl_bool, CL_TRUE);
    case CL_DEVICE_IMAGE_SUPPORT:
        return VALUE(cl_bool, chip.has_images);
    case CL_DEVICE_ADDRESS_BITS:
    case CL_DEVICE_MAX_COMPUTE_UNITS:
        return VALUE(cl_uint, 64);
    case CL_DEVICE_MAX_WORK_GROUP_SIZE:
        return VALUE(size_t, chip.max_group_size);
    case CL_DEVICE_MAX_WORK_ITEM_SIZES:
        return VALUE(size_t, 1024, 1024, 1024);
    case CL_DEVICE_MAX_PARAMETER_SIZE:
        return VALUE(size_t, 1024);
    case CL_DEVICE_LOCAL_MEM_SIZE:
        return VALUE(cl_ulong, 65536);
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
        return VALUE(cl_ulong, 2ULL << 30);
    case CL_DEVICE_GLOBAL_MEM_SIZE:
        return VALUE(cl_ulong, 16ULL << 30);
    case CL_DEVICE_SINGLE_FP_CONFIG:
        return VALUE(cl_ulong, CL_FP_DENORM);
    case CL_DEVICE_WAVEFRONT_WIDTH_AMD:
        return VALUE(cl_uint, chip.wavefront_width);
    case CL_DEVICE_SUB_GROUP_SIZES_INTEL:
        return chip.min_subgroup_size == 8 ? VALUE(size_t, 8, 16, 32) : VALUE(size_t, 16, 32);
    default:
        return CL_INVALID_VALUE;
    }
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

static cl_int build(void *program, cl_uint count, void *devices, const char *options) {
    (void)program, (void)count, (void)devices;
    chips_kernel kernel = chips_claim_kernel();
    if (kernel.path[0] && !chips_opencl_compile(getenv("WEFT_CHIP"), options, &kernel)) {
        return CL_BUILD_PROGRAM_FAILURE;
    }
    chips_report(&kernel);
    return CL_SUCCESS;
}
EXPORT(clBuildProgram, build)

static cl_int get_kernel_info(void *kernel, void *device, cl_uint query, size_t room, void *to) {
    (void)kernel, (void)device;
    return query == CL_KERNEL_WORK_GROUP_SIZE
               ? answer(&(size_t){1024}, sizeof(size_t), room, to, NULL)
               : CL_SUCCESS;
}
EXPORT(clGetKernelWorkGroupInfo, get_kernel_info)

static cl_int get_event_info(void *event, cl_uint query, size_t room, void *to) {
    (void)event, (void)query;
    return answer(&(cl_int){CL_COMPLETE}, sizeof(cl_int), room, to, NULL);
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
static void *create_buffer(void *context, cl_ulong flags, size_t size) {
    (void)context, (void)flags;
    return malloc(size);
}
EXPORT(clCreateBuffer, create_buffer)

static void *map_buffer(void *queue, void *buffer) {
    (void)queue;
    return buffer;
}
EXPORT(clEnqueueMapBuffer, map_buffer)

static cl_int release_buffer(void *buffer) {
    free(buffer);
    return CL_SUCCESS;
}
EXPORT(clReleaseMemObject, release_buffer)

static void *create(void) {
    return &handle;
}
EXPORT(clCreateCommandQueue, create)
EXPORT(clCreateContext, create)
EXPORT(clCreateKernel, create)
EXPORT(clCreateProgramWithSource, create)

static cl_int succeed(void) {
    return CL_SUCCESS;
}
EXPORT(clEnqueueCopyBuffer, succeed)
EXPORT(clEnqueueFillBuffer, succeed)
EXPORT(clEnqueueMigrateMemObjects, succeed)
EXPORT(clEnqueueNDRangeKernel, succeed)
EXPORT(clEnqueueReadBuffer, succeed)
EXPORT(clEnqueueUnmapMemObject, succeed)
EXPORT(clEnqueueWriteBuffer, succeed)
EXPORT(clFinish, succeed)
EXPORT(clFlush, succeed)
EXPORT(clGetContextInfo, succeed)
EXPORT(clGetPlatformInfo, succeed)
EXPORT(clGetProgramBuildInfo, succeed)
EXPORT(clReleaseCommandQueue, succeed)
EXPORT(clReleaseContext, succeed)
EXPORT(clReleaseEvent, succeed)
EXPORT(clReleaseKernel, succeed)
EXPORT(clReleaseProgram, succeed)
EXPORT(clSetKernelArg, succeed)
EXPORT(clWaitForEvents, succeed)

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
EXPORT(clGetProgramInfo, unexpected)
EXPORT(clLinkProgram, unexpected)
EXPORT(clRetainContext, unexpected)
