/* The OpenCL backend's objects. */
#ifndef WEFT_BACKENDS_OPENCL_OPENCL_H
#define WEFT_BACKENDS_OPENCL_OPENCL_H

#include "backends/opencl/api.h"
#include "backends/source.h"
#include "backends/transfer.h"

#include <pthread.h>

/* What stands behind the buffers that kernels use. */
typedef enum wf_cl_backing {
    WF_CL_PLAIN,   /* the driver's choice, at no known address */
    WF_CL_PROBED,  /* the same, but NVIDIA's stay at one address, which a kernel tells us */
    WF_CL_SVM,     /* coarse-grained shared virtual memory */
    WF_CL_UNIFIED, /* fine-grained, in the host's own memory */
} wf_cl_backing;

typedef struct wf_cl_device {
    cl_device_id id;
    cl_context context;
    wf_cl_backing backing;
    const char *standard; /* the -cl-std option for generated code */
    uint32_t dpas_lanes;  /* as in wf_target */
    uint64_t memory_size;
    uint64_t max_arguments_size;
    uint32_t max_shared_size;
    bool saves_binaries;

    pthread_mutex_t lock;     /* for the rest */
    cl_command_queue service; /* for the commands that an allocation needs */
    cl_kernel probe;          /* WF_CL_PROBED */
    wf_transfer_kernel transfer;
    uint64_t allocated;
    uint64_t serials;
    wf_bytes shared; /* a pointer to each live block of shared virtual memory */
} wf_cl_device;

typedef struct wf_cl_allocation {
    cl_mem buffer;
    void *svm;
    void *pinned;    /* the lasting mapping of a host buffer, which no command may then name */
    uint64_t serial; /* never reused, unlike the handle */
    uint64_t size;
} wf_cl_allocation;

static inline const wf_cl_allocation *wf_cl_allocation_of(const wf_range *range) {
    return (const wf_cl_allocation *)range->memory->allocation;
}

/* device.c */
weft_status wf_cl_enumerate(wf_bytes *infos);
weft_status wf_cl_device_open(const weft_device_info *info, wf_traits *traits, wf_device **handle);
weft_status wf_cl_device_wrap(const weft_native_device *native, weft_device_info *info,
                              wf_traits *traits, wf_device **handle);
void wf_cl_device_close(wf_device *handle);
weft_status wf_cl_offline_target(const char *architecture, wf_target *target);

/* memory.c */
weft_status wf_cl_memory_allocate(wf_device *handle, weft_memory kind, uint64_t size,
                                  wf_memory *memory);
void wf_cl_memory_free(wf_device *handle, const wf_memory *memory);
weft_status wf_cl_memory_wrap(wf_device *handle, const weft_native_buffer *native,
                              wf_allocation **result, uint64_t *offset);
/* Lets a kernel reach every buffer through its address. */
weft_status wf_cl_expose_memory(wf_cl_device *device, cl_kernel kernel);

/* build.c. A `program` that is set must be released, after a failure too. */
weft_status wf_cl_build(const wf_cl_device *device, const wf_code *code, const char *more_options,
                        cl_program *program);
weft_status wf_cl_load_binary(const wf_cl_device *device, weft_value binary, cl_program *program);
weft_status wf_cl_save_binary(cl_program program, wf_bytes *binary);

/* signature.c */
weft_status wf_cl_find_entry(cl_program program, const wf_code *code, wf_entry_point *entry);
weft_status wf_cl_read_signature(cl_kernel kernel, wf_entry_point *entry);

/* program.c */
weft_status wf_cl_program_create(wf_device *handle, const wf_program_desc *desc, wf_bytes *binary,
                                 wf_signature *signature, wf_program **result);
void wf_cl_program_destroy(wf_device *device, wf_program *handle);
/* Whether it is generated code that the driver has launched before, and so should take again. */
bool wf_cl_is_proven(const wf_program *handle);
weft_status wf_cl_launch(wf_cl_device *device, cl_command_queue queue, const wf_dispatch *dispatch);

/* queue.c */
#define WF_CL_BATCH_SIZE 32

weft_status wf_cl_queue_create(wf_device *device, wf_queue **result);
void wf_cl_queue_destroy(wf_queue *handle);
weft_status wf_cl_enqueue(wf_queue *handle, const wf_command *command);
weft_status wf_cl_submit(wf_queue *handle);
weft_status wf_cl_signal(wf_queue *handle, bool timed, wf_fence **fence);
weft_status wf_cl_await(wf_queue *handle, wf_fence *fence);
weft_status wf_cl_queue_native(wf_queue *handle, void **native);
weft_status wf_cl_queue_attach(wf_queue *handle, void *native);
weft_status wf_cl_fence_poll(wf_device *device, wf_fence *fence);
weft_status wf_cl_fence_elapsed(wf_device *device, wf_fence *start, wf_fence *end, double *seconds);
void wf_cl_fence_release(wf_device *device, wf_fence *fence);

#endif
