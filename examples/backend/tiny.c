/* A whole backend from outside Weft, for an OpenCL 2.0 device that shares the host's memory.
 *
 *     cc -shared -fPIC tiny.c -lweft -lOpenCL -o tiny.so
 *     WEFT_BACKENDS=./tiny.so weft conform --device tiny
 */
#define CL_TARGET_OPENCL_VERSION 200
#include <CL/cl.h>
#include <pthread.h>
#include <stdlib.h>
#include <weft/backend.h>

/* The core sees only pointers to these. A queue is a cl_command_queue, and a fence a cl_event. */
struct wf_device {
    cl_device_id id;
    cl_context context;
};

struct wf_program {
    pthread_mutex_t lock; /* several queues may launch it at once */
    cl_kernel kernel;
    size_t group_size[3];
};

static weft_status check(cl_int result, const char *action) {
    return result == CL_SUCCESS
               ? WEFT_OK
               : weft_backend_fail(WEFT_ERROR_DRIVER, "cannot %s: error %d", action, result);
}

static weft_status out_of_memory(void) {
    return weft_backend_fail(WEFT_ERROR_OUT_OF_MEMORY, "out of memory");
}

/* ---- 1. Devices ---- */

#define QUERY(id, name, value) clGetDeviceInfo(id, CL_DEVICE_##name, sizeof(value), &(value), NULL)

static cl_device_id find_device(void) {
    cl_platform_id platforms[8];
    cl_uint count = 0;
    clGetPlatformIDs(8, platforms, &count);
    for (cl_uint i = 0; i < count && i < 8; i++) {
        cl_device_id id = NULL;
        cl_device_svm_capabilities svm = 0;
        if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_CPU, 1, &id, NULL) == CL_SUCCESS &&
            QUERY(id, SVM_CAPABILITIES, svm) == CL_SUCCESS &&
            svm & CL_DEVICE_SVM_FINE_GRAIN_BUFFER) {
            return id;
        }
    }
    return NULL;
}

static weft_status enumerate(wf_bytes *infos) {
    cl_device_id id = find_device();
    if (!id) {
        return weft_backend_fail(WEFT_ERROR_NO_DEVICE, "no CPU device with shared virtual memory");
    }
    /* Report only what works: the suite skips the rest, and kernels that need it are refused. */
    weft_device_info info = {
        .type = WEFT_DEVICE_CPU,
        .features = WEFT_FEATURE_UNIFIED_MEMORY | WEFT_FEATURE_HOST_BINDINGS |
                    WEFT_FEATURE_TIMESTAMPS | WEFT_FEATURE_INT64,
        .limits = {.max_group_threads = 1024,
                   .max_group_size = {1024, 1024, 64},
                   .max_groups = {65535, 65535, 65535},
                   .max_shared_size = 32768,
                   .subgroup_size = 1,
                   .min_subgroup_size = 1,
                   .max_subgroup_size = 1},
    };
    QUERY(id, NAME, info.name);
    QUERY(id, VERSION, info.driver);
    QUERY(id, MAX_COMPUTE_UNITS, info.compute_units);
    QUERY(id, GLOBAL_MEM_SIZE, info.memory_size);
    QUERY(id, MAX_MEM_ALLOC_SIZE, info.limits.max_buffer_size);
    info.limits.max_buffer_size -= info.limits.max_buffer_size % 256;
    info.limits.max_binding_size = info.limits.max_buffer_size;
    return weft_backend_append(infos, &info, sizeof info);
}

static weft_status device_open(const weft_device_info *info, wf_traits *traits, wf_device **made) {
    wf_device *device = malloc(sizeof *device);
    if (!device) {
        return out_of_memory();
    }
    cl_int result = CL_SUCCESS;
    device->id = find_device();
    device->context = clCreateContext(NULL, 1, &device->id, NULL, NULL, &result);
    if (result != CL_SUCCESS) {
        free(device);
        return check(result, "open the device");
    }
    /* Ask the translator for OpenCL C. A pointer can start at any byte. */
    traits->target.language = WEFT_LANGUAGE_OPENCL;
    traits->target.spirv_version = WF_SPIRV_VERSION(1, 6);
    traits->target.features = info->features;
    traits->target.subgroup_size = 1;
    traits->target.cpu = true;
    traits->storage_alignment = traits->uniform_alignment = 1;
    *made = device;
    return WEFT_OK;
}

static void device_close(wf_device *device) {
    clReleaseContext(device->context);
    free(device);
}

/* ---- 2. Memory ---- */

static weft_status memory_allocate(wf_device *device, weft_memory kind, uint64_t size,
                                   wf_memory *memory) {
    (void)kind;
    *memory =
        (wf_memory){.host = clSVMAlloc(device->context,
                                       CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER, size, 0)};
    return memory->host ? WEFT_OK : out_of_memory();
}

static void memory_free(wf_device *device, const wf_memory *memory) {
    clSVMFree(device->context, memory->host);
}

static void *start_of(const wf_range *range) {
    return (char *)range->memory->host + range->offset;
}

/* ---- 3. Programs ---- */

static weft_status program_create(wf_device *device, const wf_program_desc *desc, wf_bytes *binary,
                                  wf_signature *signature, wf_program **made) {
    (void)binary;    /* left empty, so nothing is cached */
    (void)signature; /* for native source, which only Weft's own backends get */
    wf_program *program = malloc(sizeof *program);
    if (!program) {
        return out_of_memory();
    }
    const uint32_t *size = desc->info->group_size;
    *program = (wf_program){PTHREAD_MUTEX_INITIALIZER, NULL, {size[0], size[1], size[2]}};
    const char *text = desc->code.text->data;
    cl_int result = CL_SUCCESS;
    cl_program built = clCreateProgramWithSource(device->context, 1, &text, NULL, &result);
    if (built) {
        clBuildProgram(built, 1, &device->id, "-w -cl-std=CL1.2", NULL, NULL);
        program->kernel = clCreateKernel(built, WF_ENTRY_NAME, &result);
        clReleaseProgram(built);
    }
    if (result != CL_SUCCESS) {
        free(program);
        return check(result, "build a kernel");
    }
    *made = program;
    return WEFT_OK;
}

static void program_destroy(wf_device *device, wf_program *program) {
    (void)device;
    clReleaseKernel(program->kernel);
    free(program);
}

/* ---- 4. Queues ---- */

static weft_status queue_create(wf_device *device, wf_queue **queue) {
    const cl_queue_properties timed[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
    cl_int result = CL_SUCCESS;
    *queue =
        (wf_queue *)clCreateCommandQueueWithProperties(device->context, device->id, timed, &result);
    return check(result, "create a queue");
}

static void queue_destroy(wf_queue *queue) {
    clReleaseCommandQueue((cl_command_queue)queue);
}

/* A pointer for each slot, then the block. A refused argument shows in the launch's result. */
static cl_int launch(cl_command_queue queue, const wf_dispatch *dispatch) {
    wf_program *program = dispatch->program;
    size_t threads[3];
    for (int axis = 0; axis < 3; axis++) {
        threads[axis] = dispatch->groups[axis] * program->group_size[axis];
    }
    pthread_mutex_lock(&program->lock);
    for (cl_uint i = 0; i < dispatch->slot_count; i++) {
        clSetKernelArgSVMPointer(program->kernel, i, start_of(&dispatch->slots[i]));
    }
    if (dispatch->block_size) {
        clSetKernelArg(program->kernel, dispatch->slot_count, dispatch->block_size,
                       dispatch->block);
    }
    cl_int result = clEnqueueNDRangeKernel(queue, program->kernel, 3, NULL, threads,
                                           program->group_size, 0, NULL, NULL);
    pthread_mutex_unlock(&program->lock);
    return result;
}

/* The queue is in order, so `command->barrier` asks for nothing more. */
static weft_status enqueue(wf_queue *handle, const wf_command *command) {
    cl_command_queue queue = (cl_command_queue)handle;
    if (command->type == WF_DISPATCH) {
        return check(launch(queue, &command->dispatch), "launch");
    }
    if (command->type == WF_COPY) {
        return check(clEnqueueSVMMemcpy(queue, CL_FALSE, start_of(&command->copy.to),
                                        start_of(&command->copy.from), command->copy.to.size, 0,
                                        NULL, NULL),
                     "copy");
    }
    return check(clEnqueueSVMMemFill(queue, start_of(&command->fill.to), &command->fill.pattern, 4,
                                     command->fill.to.size, 0, NULL, NULL),
                 "fill");
}

static weft_status submit(wf_queue *queue) {
    return check(clFlush((cl_command_queue)queue), "submit");
}

/* ---- 5. Fences ---- */

static weft_status signal_queue(wf_queue *queue, bool timed, wf_fence **fence) {
    (void)timed;
    cl_event event = NULL;
    cl_int result = clEnqueueMarkerWithWaitList((cl_command_queue)queue, 0, NULL, &event);
    *fence = (wf_fence *)event;
    return result == CL_SUCCESS ? submit(queue) : check(result, "signal");
}

static weft_status await(wf_queue *queue, wf_fence *fence) {
    cl_event event = (cl_event)fence;
    return check(clEnqueueBarrierWithWaitList((cl_command_queue)queue, 1, &event, NULL), "await");
}

static weft_status fence_poll(wf_device *device, wf_fence *fence) {
    (void)device;
    cl_int state = -1;
    clGetEventInfo((cl_event)fence, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    if (state < 0) {
        return weft_backend_fail(WEFT_ERROR_DEVICE_LOST, "a command failed with error %d", state);
    }
    return state == CL_COMPLETE ? WEFT_OK : WEFT_TIMEOUT;
}

static weft_status fence_elapsed(wf_device *device, wf_fence *start, wf_fence *end,
                                 double *seconds) {
    (void)device;
    cl_long ns[2] = {0};
    cl_int result = CL_SUCCESS;
    for (int i = 0; i < 2 && result == CL_SUCCESS; i++) {
        result = clGetEventProfilingInfo((cl_event)(i ? end : start), CL_PROFILING_COMMAND_END,
                                         sizeof ns[i], &ns[i], NULL);
    }
    *seconds = (double)(ns[1] - ns[0]) * 1e-9;
    return check(result, "read a timestamp");
}

static void fence_release(wf_device *device, wf_fence *fence) {
    (void)device;
    clReleaseEvent((cl_event)fence);
}

/* ---- 6. The table ---- */

weft_status weft_backend_main(void) {
    static const wf_backend tiny = {
        .name = "tiny",
        .enumerate = enumerate,
        .device_open = device_open,
        .device_close = device_close,
        .memory_allocate = memory_allocate,
        .memory_free = memory_free,
        .program_create = program_create,
        .program_destroy = program_destroy,
        .queue_create = queue_create,
        .queue_destroy = queue_destroy,
        .enqueue = enqueue,
        .submit = submit,
        .signal = signal_queue,
        .await = await,
        .fence_poll = fence_poll,
        .fence_elapsed = fence_elapsed,
        .fence_release = fence_release,
    };
    return weft_backend_register(&tiny, WEFT_BACKEND_VERSION);
}
