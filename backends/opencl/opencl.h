/* The OpenCL backend's objects. */
#ifndef WEFT_BACKENDS_OPENCL_OPENCL_H
#define WEFT_BACKENDS_OPENCL_OPENCL_H

#include "backends/opencl/api.h"
#include "backends/source.h"
#include "backends/transfer.h"

#include <pthread.h>

/* The kind of memory behind device buffers. It decides whether they have addresses. */
typedef enum wf_cl_backing {
    WF_CL_PLAIN,   /* an ordinary cl_mem, which has no address */
    WF_CL_PROBED,  /* a cl_mem that never moves, as on NVIDIA; a kernel reads its address */
    WF_CL_SVM,     /* coarse-grained shared virtual memory (SVM) */
    WF_CL_UNIFIED, /* fine-grained SVM, on a device that uses the host's memory */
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
    bool saves_binaries; /* programs give their binaries to Weft's kernel cache */
    bool is_nvidia;      /* NVIDIA's driver, which needs a few exceptions */

    pthread_mutex_t lock;              /* guards the members below */
    cl_command_queue allocation_queue; /* maps and places new buffers */
    cl_kernel probe;                   /* WF_CL_PROBED */
    wf_transfer_kernel transfer;
    uint64_t allocated; /* bytes of device memory */
    uint64_t last_serial;
    wf_bytes svm_blocks; /* the pointer of each live SVM allocation */
} wf_cl_device;

typedef struct wf_cl_allocation {
    cl_mem buffer;
    void *svm;
    void *pinned;    /* A host buffer stays mapped here, so commands use this and not `buffer`. */
    uint64_t serial; /* Identifies the allocation. A driver may reuse the handle. */
    uint64_t size;
} wf_cl_allocation;

static inline const wf_cl_allocation *wf_cl_allocation_of(const wf_range *range) {
    return (const wf_cl_allocation *)range->memory->allocation;
}

/* All that is known of a device before it is opened. */
typedef struct wf_cl_description {
    cl_device_id id;
    char extensions[16384];
    weft_device_info info;
    wf_target target;
    wf_cl_backing backing;
    const char *standard; /* as in wf_cl_device */
} wf_cl_description;

/* describe.c */
/* Reads an integer of any width, on a little-endian host. Gives 0 for an unknown query. */
uint64_t wf_cl_query(cl_device_id id, cl_device_info query);
bool wf_cl_is_usable(cl_device_id id);
bool wf_cl_is_cpu(cl_device_id id);
void wf_cl_describe(cl_device_id id, wf_cl_description *device);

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
/* Tells the driver that the kernel may reach any SVM allocation through a buffer address. */
weft_status wf_cl_declare_svm(wf_cl_device *device, cl_kernel kernel);

/* texture.c. A texture is a wf_cl_allocation whose `buffer` is an image. */
weft_status wf_cl_texture_create(wf_device *handle, const wf_texture_desc *desc,
                                 wf_texture **created);
void wf_cl_texture_destroy(wf_device *handle, wf_texture *destroyed);
weft_status wf_cl_texture_load(cl_command_queue queue, const wf_command *command);

/* build.c. The caller releases `*program` if it is not null, even after a failure. `more_options`
 * is empty or starts with a space. */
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
/* Whether the program is translated code that has been launched before. A later launch is then
 * unlikely to be refused, so it can be deferred. */
bool wf_cl_has_launched(const wf_program *handle);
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
