/* A layer for the OpenCL loader that fails a program which ends with references to OpenCL objects.
 * LeakSanitizer cannot tell those from what PoCL itself never frees. Name it in OPENCL_LAYERS. */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CONTEXT, QUEUE, BUFFER, SHARED_BLOCK, PROGRAM, KERNEL, EVENT, KINDS };

static atomic_long held[KINDS];
static cl_icd_dispatch driver, counting;

static void *made(int kind, void *object) {
    held[kind] += object != NULL;
    return object;
}

static cl_int counted(int kind, int change, cl_int result) {
    held[kind] += result == CL_SUCCESS ? change : 0;
    return result;
}

/* X(call, kind, the type of its result, parameters, arguments) */
#define MAKERS(X)                                                                                  \
    X(clCreateContext, CONTEXT, cl_context,                                                        \
      (const cl_context_properties *a, cl_uint b, const cl_device_id *c,                           \
       void (*d)(const char *, const void *, size_t, void *), void *e, cl_int *f),                 \
      (a, b, c, d, e, f))                                                                          \
    X(clCreateCommandQueue, QUEUE, cl_command_queue,                                               \
      (cl_context a, cl_device_id b, cl_command_queue_properties c, cl_int * d), (a, b, c, d))     \
    X(clCreateBuffer, BUFFER, cl_mem,                                                              \
      (cl_context a, cl_mem_flags b, size_t c, void *d, cl_int *e), (a, b, c, d, e))               \
    X(clCreateSubBuffer, BUFFER, cl_mem,                                                           \
      (cl_mem a, cl_mem_flags b, cl_buffer_create_type c, const void *d, cl_int *e),               \
      (a, b, c, d, e))                                                                             \
    X(clSVMAlloc, SHARED_BLOCK, void *, (cl_context a, cl_svm_mem_flags b, size_t c, cl_uint d),   \
      (a, b, c, d))                                                                                \
    X(clCreateProgramWithSource, PROGRAM, cl_program,                                              \
      (cl_context a, cl_uint b, const char **c, const size_t *d, cl_int *e), (a, b, c, d, e))      \
    X(clCreateProgramWithBinary, PROGRAM, cl_program,                                              \
      (cl_context a, cl_uint b, const cl_device_id *c, const size_t *d, const unsigned char **e,   \
       cl_int *f, cl_int *g),                                                                      \
      (a, b, c, d, e, f, g))                                                                       \
    X(clLinkProgram, PROGRAM, cl_program,                                                          \
      (cl_context a, cl_uint b, const cl_device_id *c, const char *d, cl_uint e,                   \
       const cl_program *f, void (*g)(cl_program, void *), void *h, cl_int *i),                    \
      (a, b, c, d, e, f, g, h, i))                                                                 \
    X(clCreateKernel, KERNEL, cl_kernel, (cl_program a, const char *b, cl_int *c), (a, b, c))

/* X(call, kind, the type of its parameter, the change) */
#define COUNTERS(X)                                                                                \
    X(clRetainContext, CONTEXT, cl_context, 1)                                                     \
    X(clReleaseContext, CONTEXT, cl_context, -1)                                                   \
    X(clReleaseCommandQueue, QUEUE, cl_command_queue, -1)                                          \
    X(clReleaseMemObject, BUFFER, cl_mem, -1)                                                      \
    X(clReleaseProgram, PROGRAM, cl_program, -1)                                                   \
    X(clReleaseKernel, KERNEL, cl_kernel, -1)                                                      \
    X(clReleaseEvent, EVENT, cl_event, -1)

/* The commands of which Weft takes events. */
#define FENCES(X) X(clEnqueueBarrierWithWaitList, ) X(clEnqueueMarkerWithWaitList, )

#define MAKER(call, kind, type, parameters, arguments)                                             \
    static type count_##call parameters {                                                          \
        return made(kind, driver.call arguments);                                                  \
    }
#define COUNTER(call, kind, type, change)                                                          \
    static cl_int count_##call(type object) {                                                      \
        return counted(kind, change, driver.call(object));                                         \
    }
#define FENCE(call, ...)                                                                           \
    static cl_int count_##call(cl_command_queue queue, cl_uint count, const cl_event *awaited,     \
                               cl_event *event) {                                                  \
        return counted(EVENT, event != NULL, driver.call(queue, count, awaited, event));           \
    }
MAKERS(MAKER)
COUNTERS(COUNTER)
FENCES(FENCE)

static void count_clSVMFree(cl_context context, void *block) {
    held[SHARED_BLOCK] -= block != NULL;
    driver.clSVMFree(context, block);
}

static void report(void) {
    static const char *const names[KINDS] = {"contexts", "queues",  "buffers", "shared blocks",
                                             "programs", "kernels", "events"};
    bool leaked = false;
    for (int kind = 0; kind < KINDS; kind++) {
        if (held[kind]) {
            fprintf(stderr, "OpenCL %s still held at exit: %ld\n", names[kind], (long)held[kind]);
            leaked = true;
        }
    }
    if (leaked) {
        _Exit(EXIT_FAILURE);
    }
}

cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                      size_t *param_value_size_ret) {
    const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    if (param_name != CL_LAYER_API_VERSION || (param_value && param_value_size < sizeof version)) {
        return CL_INVALID_VALUE;
    }
    if (param_value) {
        memcpy(param_value, &version, sizeof version);
    }
    if (param_value_size_ret) {
        *param_value_size_ret = sizeof version;
    }
    return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                   cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret) {
    const cl_uint known = sizeof driver / sizeof(void *);
    *num_entries_ret = num_entries < known ? num_entries : known;
    memcpy(&driver, target_dispatch, *num_entries_ret * sizeof(void *));
    counting = driver;
#define HOOK(call, ...) counting.call = count_##call;
    MAKERS(HOOK) COUNTERS(HOOK) FENCES(HOOK) HOOK(clSVMFree, ) *layer_dispatch_ret = &counting;
    return atexit(report) == 0 ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
}
