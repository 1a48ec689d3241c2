/* The table that a backend fills in.
 *
 * A backend never validates: the core has checked every argument, tracks hazards, pools memory,
 * decides when to submit, and destroys an object only when the device is done with it. Calls on one
 * queue never overlap. All others may come from any thread at any time. A failure is reported with
 * wf_fail(), as WEFT_ERROR_DEVICE_LOST if the device cannot go on.
 */
#ifndef WEFT_BACKENDS_BACKEND_H
#define WEFT_BACKENDS_BACKEND_H

#include "compiler/compiler.h"

#include <weft/interop.h>

/* Opaque to the core. Each backend casts these to and from its own types. */
typedef struct wf_device wf_device;
typedef struct wf_allocation wf_allocation;
typedef struct wf_program wf_program;
typedef struct wf_queue wf_queue;
typedef struct wf_fence wf_fence;
typedef struct wf_graph wf_graph;

/* What the core must know of an open device, beyond its weft_device_info. */
typedef struct wf_traits {
    wf_target target;
    /* The offsets at which a range can be bound are multiples of these powers of two; 0 means that
     * only an allocation's start can. The core makes up the rest with WF_VARIANT_SHIFTED. */
    uint32_t storage_alignment;
    uint32_t uniform_alignment;
    uint64_t max_uniform_size; /* of a uniform binding, which is cut to this; 0 for no limit */
    uint64_t max_axis_threads; /* groups times group size on one axis; 0 for no limit */
    bool indirect;             /* takes wf_dispatch.indirect; else the core uses the variant */
    uint32_t batch_size; /* the core submits when this many commands are held; 0 for time alone */
    char compiler[128];  /* with the device's name and driver, what binaries depend on */
} wf_traits;

typedef struct wf_memory {
    wf_allocation *allocation;
    void *host;       /* a lasting, coherent mapping: for WEFT_MEMORY_HOST, or unified memory */
    uint64_t address; /* with WEFT_FEATURE_BUFFER_ADDRESS */
} wf_memory;

typedef struct wf_range {
    const wf_memory *memory;
    uint64_t offset;
    uint64_t size;
} wf_range;

/* A parameter of native source. */
typedef struct wf_parameter {
    bool pointer;
    uint32_t size; /* of a value; 0 where the driver does not tell */
} wf_parameter;

typedef struct wf_signature {
    uint32_t count;
    wf_parameter parameters[WF_MAX_SLOTS];
} wf_signature;

/* Source in the target's language. */
typedef struct wf_code {
    const wf_bytes *text; /* or SPIR-V words */
    const char *name;     /* for messages */
    const char *entry;    /* null for the only kernel of native source */
    /* Set for a user's native source, for its defines, include folders and headers. */
    const weft_kernel_options *native;
} wf_code;

typedef struct wf_program_desc {
    wf_code code;                 /* `text` is null when `cached` is set */
    const wf_bytes *cached;       /* what an earlier creation left in `binary` */
    const weft_kernel_info *info; /* for native source, only the group size */
    unsigned variant;
    wf_calling calling; /* for native source, only the dynamic shared size */
    uint32_t slot_count;
    uint32_t subgroup_size; /* required, or 0 */
} wf_program_desc;

typedef struct wf_dispatch {
    wf_program *program;
    uint32_t groups[3];    /* none is 0 */
    wf_range indirect;     /* if it has memory, the counts are there instead */
    const wf_range *slots; /* none is empty */
    uint32_t slot_count;
    const void *block; /* see wf_calling */
    uint32_t block_size;
    /* Native source has no block, but an entry here for each parameter. One with no data stands
     * for the next slot, whose range may then start at any offset. */
    const weft_value *values;
} wf_dispatch;

typedef enum wf_command_type { WF_DISPATCH, WF_COPY, WF_FILL } wf_command_type;

/* Valid during the call that takes it. */
typedef struct wf_command {
    wf_command_type type;
    bool barrier; /* it depends on earlier commands of its queue, or they on it */
    union {
        wf_dispatch dispatch;
        struct {
            wf_range to, from; /* of equal size, at any offsets, apart and not empty */
        } copy;
        struct {
            wf_range to; /* offset and size are multiples of 4; not empty */
            uint32_t pattern;
        } fill;
    };
} wf_command;

/* What stands behind <weft/interop.h>. Here a backend does check the user's handles, if it can. */
typedef struct wf_interop {
    /* `native` arrives zeroed. */
    void (*device_native)(wf_device *device, weft_native_device *native);
    /* Like `device_open`, but also fills in `info`, all but `backend`. */
    weft_status (*device_wrap)(const weft_native_device *native, weft_device_info *info,
                               wf_traits *traits, wf_device **device);
    weft_status (*queue_native)(wf_queue *queue, void **native);
    /* Sends an idle queue's later commands to `native`, or for null to its own again. */
    weft_status (*queue_attach)(wf_queue *queue, void *native);
    /* Submits, and orders all work so far on the native queue before all later work and fences. */
    weft_status (*queue_barrier)(wf_queue *queue);
    /* Null where memory has only an address. */
    void *(*memory_native)(const wf_memory *memory);
    /* Gives an allocation for a range that is not empty, and the range's offset in it. */
    weft_status (*memory_wrap)(wf_device *device, const weft_native_buffer *native,
                               wf_allocation **allocation, uint64_t *offset);
    /* Optional. */
    void (*memory_unwrap)(const wf_memory *memory);
} wf_interop;

/* Optional parts are null where the API has nothing to offer, and the core does the work. */
typedef struct wf_backend {
    const char *name;

    /* Loads the driver and appends a weft_device_info for each device, in a stable order; the core
     * sets `backend` and `index`. The message of a failure says why there is none. */
    weft_status (*enumerate)(wf_bytes *infos);
    /* `traits` arrives zeroed. */
    weft_status (*device_open)(const weft_device_info *info, wf_traits *traits, wf_device **device);
    void (*device_close)(wf_device *device);

    /* `size` is a multiple of 256. The core divides allocations among buffers. */
    weft_status (*memory_allocate)(wf_device *device, weft_memory kind, uint64_t size,
                                   wf_memory *memory);
    void (*memory_free)(wf_device *device, const wf_memory *memory);
    /* Optional. Leaves `bytes`, the core's estimate, alone if the driver cannot tell. */
    weft_status (*memory_available)(wf_device *device, uint64_t *bytes);

    /* Optional: the target and the binary for a chip, with no device. A null `architecture` asks
     * `offline_target` for a typical one; an unknown one is refused. */
    weft_status (*offline_target)(const char *architecture, wf_target *target);
    weft_status (*offline_build)(const char *architecture, const wf_code *code, wf_bytes *binary);

    /* `binary`, unless null, may be given what makes a later creation fast. `signature` is null
     * except for native source. */
    weft_status (*program_create)(wf_device *device, const wf_program_desc *desc, wf_bytes *binary,
                                  wf_signature *signature, wf_program **program);
    void (*program_destroy)(wf_device *device, wf_program *program);

    weft_status (*queue_create)(wf_device *device, wf_queue **queue);
    void (*queue_destroy)(wf_queue *queue);
    /* May start the command or hold it until `submit`, and allocates nothing once warm. The core
     * keeps fewer than WF_MAX_IN_FLIGHT unfinished on a queue. */
    weft_status (*enqueue)(wf_queue *queue, const wf_command *command);
    /* Starts all that is held. */
    weft_status (*submit)(wf_queue *queue);
    /* Submits, and gives a fence that completes when all so far has finished and its writes are
     * visible to the host. Host writes to mappings are visible to commands enqueued after them. */
    weft_status (*signal)(wf_queue *queue, bool timed, wf_fence **fence);
    /* Later commands wait for a fence of another queue, which may be released right after. */
    weft_status (*await)(wf_queue *queue, wf_fence *fence);

    /* WEFT_OK or, with no message, WEFT_TIMEOUT. */
    weft_status (*fence_poll)(wf_device *device, wf_fence *fence);
    /* Optional: sleeps until the fence completes. */
    weft_status (*fence_block)(wf_device *device, wf_fence *fence);
    /* Both are timed and complete. */
    weft_status (*fence_elapsed)(wf_device *device, wf_fence *start, wf_fence *end,
                                 double *seconds);
    /* The fence need not be complete. */
    void (*fence_release)(wf_device *device, wf_fence *fence);

    /* Optional, all but `graph_update` together. A launch acts like one command with a barrier on
     * either side; it may come on any queue, while earlier launches are still running. */
    weft_status (*graph_create)(wf_device *device, const wf_command *commands, size_t count,
                                wf_graph **graph);
    /* For later launches, gives a dispatch a new block, or other slots and groups. */
    weft_status (*graph_update)(wf_device *device, wf_graph *graph, size_t index,
                                const wf_dispatch *dispatch);
    weft_status (*graph_launch)(wf_queue *queue, wf_graph *graph);
    void (*graph_destroy)(wf_device *device, wf_graph *graph);

    const wf_interop *interop; /* optional */
} wf_backend;

#define WF_MAX_IN_FLIGHT 16384

extern const wf_backend wf_cuda_backend, wf_hip_backend, wf_vulkan_backend, wf_opencl_backend;

#endif
