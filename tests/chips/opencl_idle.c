/* Programs and commands for opencl.c: each kernel is compiled and reported, and nothing runs. */
#include "tests/chips/opencl.h"

#include <stdlib.h>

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

static void *create_buffer(void *context, cl_ulong flags, size_t size) {
    (void)context, (void)flags;
    return malloc(size);
}
EXPORT(clCreateBuffer, create_buffer)

static cl_int release_buffer(void *buffer) {
    free(buffer);
    return CL_SUCCESS;
}
EXPORT(clReleaseMemObject, release_buffer)

static void *create(void *parent) {
    return parent;
}
EXPORT(clCreateKernel, create)
EXPORT(clCreateProgramWithSource, create)

static cl_int succeed(void) {
    return CL_SUCCESS;
}
EXPORT(clEnqueueCopyBuffer, succeed)
EXPORT(clEnqueueFillBuffer, succeed)
EXPORT(clEnqueueNDRangeKernel, succeed)
EXPORT(clEnqueueReadBuffer, succeed)
EXPORT(clEnqueueWriteBuffer, succeed)
EXPORT(clReleaseProgram, succeed)
EXPORT(clSetKernelArg, succeed)
