#include "host.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

enum { OFFSET = 20 };

static cl_context context;
static cl_command_queue queue;
static cl_mem buffer;

void host_open(host *self) {
    cl_platform_id platform = NULL;
    cl_device_id device = NULL;
    cl_int result = CL_SUCCESS;
    const cl_uint one = HOST_ONE;
    CHECK(clGetPlatformIDs(1, &platform, NULL));
    CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    context = clCreateContext(NULL, 1, &device, NULL, NULL, &result);
    CHECK(result);
    queue = clCreateCommandQueue(context, device, 0, &result);
    CHECK(result);
    buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, OFFSET + HOST_SIZE, NULL, &result);
    CHECK(result);
    CHECK(clEnqueueFillBuffer(queue, buffer, &one, sizeof one, OFFSET, HOST_SIZE, 0, NULL, NULL));
    *self = (host){
        .backend = "opencl",
        .device = {.context = context, .physical_device = device},
        .queue = queue,
        .buffer = {.handle = buffer, .offset = OFFSET, .size = HOST_SIZE},
    };
}

void host_copy(const weft_native_buffer *to, const weft_native_buffer *from) {
    CHECK(clEnqueueCopyBuffer(queue, from->handle, to->handle, from->offset, to->offset, to->size,
                              0, NULL, NULL));
}

void host_close(void) {
    CHECK(clFinish(queue));
    CHECK(clReleaseMemObject(buffer));
    CHECK(clReleaseCommandQueue(queue));
    CHECK(clReleaseContext(context));
}
