/* Programs and commands for opencl.c that run ROCm's OpenCL kernels on tests/hip-emulator. The two
 * APIs have the same code objects. WEFT_CHIP and WEFT_EMULATED_ARCH must name the same chip. */
#include "tests/chips/opencl.h"

#include <hip/hip_runtime_api.h>
#include <stdlib.h>
#include <string.h>
#include <weft/backend.h>

/* Also stands for the program's only kernel. */
typedef struct program {
    char *source;
    hipModule_t module;
    hipFunction_t function;
    void *arguments[WF_MAX_SLOTS + 1];
} program;

/* ---- Programs ---- */

static program *create_program(void *context, cl_uint count, const char **texts,
                               const size_t *sizes) {
    (void)context, (void)count;
    program *self = calloc(1, sizeof *self);
    if (!self) {
        chips_fail("out of memory");
    }
    self->source = strndup(texts[0], sizes[0]);
    return self;
}
EXPORT(clCreateProgramWithSource, create_program)

static cl_int build(program *self, cl_uint count, void *devices, const char *options) {
    (void)count, (void)devices;
    char *image = chips_compile_for_rocm(getenv("WEFT_CHIP"), options, self->source);
    bool loaded = image && hipInit(0) == hipSuccess &&
                  hipModuleLoadData(&self->module, image) == hipSuccess &&
                  hipModuleGetFunction(&self->function, self->module, WF_ENTRY_NAME) == hipSuccess;
    free(image);
    return loaded ? CL_SUCCESS : CL_BUILD_PROGRAM_FAILURE;
}
EXPORT(clBuildProgram, build)

static program *create_kernel(program *self) {
    return self;
}
EXPORT(clCreateKernel, create_kernel)

/* A cl_mem is its address, so it is passed like any other value. */
static cl_int set_argument(program *self, cl_uint index, size_t size, const void *value) {
    free(self->arguments[index]);
    self->arguments[index] = malloc(size);
    if (!self->arguments[index]) {
        return CL_OUT_OF_HOST_MEMORY;
    }
    memcpy(self->arguments[index], value, size);
    return CL_SUCCESS;
}
EXPORT(clSetKernelArg, set_argument)

static cl_int release_program(program *self) {
    if (self->module) {
        (void)hipModuleUnload(self->module);
    }
    for (size_t i = 0; i < sizeof self->arguments / sizeof *self->arguments; i++) {
        free(self->arguments[i]);
    }
    free(self->source);
    free(self);
    return CL_SUCCESS;
}
EXPORT(clReleaseProgram, release_program)

/* The sizes have three axes, as Weft passes them, whatever `axes` is. */
static cl_int launch(void *queue, program *self, cl_uint axes, const size_t *origin,
                     const size_t *threads, const size_t *group) {
    (void)queue, (void)axes, (void)origin;
    bool ran = hipModuleLaunchKernel(self->function, threads[0] / group[0], threads[1] / group[1],
                                     threads[2] / group[2], group[0], group[1], group[2], 0, NULL,
                                     self->arguments, NULL) == hipSuccess &&
               hipStreamSynchronize(NULL) == hipSuccess;
    return ran ? CL_SUCCESS : CL_OUT_OF_RESOURCES;
}
EXPORT(clEnqueueNDRangeKernel, launch)

/* ---- Buffers. The emulator's memory is the host's. ---- */

static void *create_buffer(void *context, cl_ulong flags, size_t size, void *host, cl_int *result) {
    (void)context, (void)flags, (void)host;
    void *buffer = NULL;
    *result = hipMalloc(&buffer, size) == hipSuccess ? CL_SUCCESS : CL_OUT_OF_RESOURCES;
    return buffer;
}
EXPORT(clCreateBuffer, create_buffer)

static cl_int release_buffer(void *buffer) {
    return hipFree(buffer) == hipSuccess ? CL_SUCCESS : CL_INVALID_MEM_OBJECT;
}
EXPORT(clReleaseMemObject, release_buffer)

static cl_int copy(void *queue, const char *from, char *to, size_t from_at, size_t to_at,
                   size_t size) {
    (void)queue;
    memcpy(to + to_at, from + from_at, size);
    return CL_SUCCESS;
}
EXPORT(clEnqueueCopyBuffer, copy)

static cl_int download(void *queue, char *buffer, cl_bool waits, size_t at, size_t size, char *to) {
    (void)waits;
    return copy(queue, buffer, to, at, 0, size);
}
EXPORT(clEnqueueReadBuffer, download)

static cl_int upload(void *queue, char *buffer, cl_bool waits, size_t at, size_t size,
                     const char *from) {
    (void)waits;
    return copy(queue, from, buffer, 0, at, size);
}
EXPORT(clEnqueueWriteBuffer, upload)

static cl_int fill(void *queue, char *buffer, const char *pattern, size_t pattern_size, size_t at,
                   size_t size) {
    for (size_t done = 0; done < size; done += pattern_size) {
        copy(queue, pattern, buffer, 0, at + done, pattern_size);
    }
    return CL_SUCCESS;
}
EXPORT(clEnqueueFillBuffer, fill)
