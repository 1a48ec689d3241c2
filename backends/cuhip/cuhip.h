/* The objects that the CUDA and HIP backends share. Each brings a wf_vendor for what differs. */
#ifndef WEFT_BACKENDS_CUHIP_CUHIP_H
#define WEFT_BACKENDS_CUHIP_CUHIP_H

#include "backends/cuhip/api.h"
#include "backends/source.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct wf_cuhip_device wf_cuhip_device;

/* How to compile for one chip. */
typedef struct wf_toolchain {
    const char *name;
    const wf_rtc *rtc;
    char architecture[128];      /* the option that selects the chip */
    const char *include_folder;  /* the vendor's headers for native source, or null */
    const char *native_option;   /* one more for native source, or null */
    const char *built_in_header; /* one that native source may include, though it need not */
    /* Replace the table's `binary_size` and `binary` where the chip is newer than the compiler. */
    int (*code_size)(void *program, size_t *size);
    int (*code)(void *program, char *code);
    bool has_wgmma; /* CUDA: it builds for sm_90a */
} wf_toolchain;

typedef struct wf_vendor {
    const char *name;
    uint32_t pci_id;
    const wf_driver *driver;
    int attributes[WF_ATTRIBUTE_COUNT];
    unsigned host_flags;
    uint32_t unit_registers; /* of a compute unit; 0 leaves occupancy to the compiler */
    weft_status (*load_driver)(void);
    weft_status (*load_compiler)(void);
    const char *(*error_name)(int result);
    /* Completes `info` with `driver`, `architecture` and the features of this vendor or chip. */
    weft_status (*identify)(int device, weft_device_info *info);
    /* Loads the compiler, and refuses a chip that it does not know. */
    weft_status (*toolchain)(const char *architecture, wf_toolchain *toolchain);
    /* Makes the device this thread's own, and gives what `leave` needs to undo that. */
    int (*enter)(const wf_cuhip_device *device);
    void (*leave)(int entered);
    void (*swap_capture_mode)(int *mode);
    int (*is_capturing)(void *stream, int *status);
    int (*copy)(void *to, const void *from, size_t size, void *stream);
    /* Optional: keeps a failure of Weft's from the host program's next check of the last error. */
    void (*forget_error)(void);
    /* Optional: lets a function have this much dynamic shared memory. */
    int (*allow_shared)(void *function, int size);
    /* CUDA: makes a tensor map for TMA. The caller has entered the device. */
    void (*encode_tensor_map)(const wf_tensor_map_source *source, const wf_dispatch *dispatch,
                              void *descriptor);
} wf_vendor;

typedef struct wf_cuhip_fence {
    void *event;
    bool timed;
    struct wf_cuhip_fence *next_spare;
} wf_cuhip_fence;

struct wf_cuhip_device {
    const wf_vendor *vendor;
    uint32_t ordinal;
    int id;
    void *context;                        /* CUDA */
    bool borrowed;                        /* CUDA: the context is the user's */
    bool dependent_launch;                /* CUDA */
    const wf_traits *traits;              /* CUDA */
    _Atomic(wf_program *) texture_loader; /* CUDA: made with the first texture that it suits */
    wf_toolchain toolchain;
    uint32_t max_shared_size;
    pthread_mutex_t lock;
    wf_cuhip_fence *spare_fences[2]; /* under `lock`, by `timed` */
};

/* The calling thread's state, to be put back. */
typedef struct wf_entered {
    const wf_vendor *vendor;
    int device, capture_mode;
} wf_entered;

/* Stands around all calls of the driver. Unless the thread's mode is relaxed, allocating or polling
 * fails while the host program captures a stream anywhere, and voids that capture too. */
static inline wf_entered wf_cuhip_enter(const wf_cuhip_device *device) {
    wf_entered entered = {device->vendor, device->vendor->enter(device), WF_CAPTURE_RELAXED};
    entered.vendor->swap_capture_mode(&entered.capture_mode);
    return entered;
}

static inline void wf_cuhip_leave(wf_entered entered) {
    entered.vendor->swap_capture_mode(&entered.capture_mode);
    entered.vendor->leave(entered.device);
}

typedef struct wf_cuhip_program {
    wf_cuhip_device *device;
    atomic_uint references;
    void *module;
    void *function;
    bool native;
    uint32_t group_size[3];
    wf_calling calling;
    uint32_t shared_size; /* dynamic */
    uint32_t parameter_count;
    uint16_t offsets[WF_MAX_SLOTS + 2]; /* of each parameter in a launch's arguments, and the end */
} wf_cuhip_program;

typedef struct wf_cuhip_texture {
    void *array;
    uint64_t objects[WF_SAMPLER_COUNT];
    uint64_t surface; /* 0 unless the device's `texture_loader` loads it */
} wf_cuhip_texture;

#define WF_MAX_ARGUMENTS_SIZE 4096

/* A dispatch with its arguments by value. Only the first wf_launch_size() bytes are set. */
typedef struct wf_packed_launch {
    wf_cuhip_program *program;
    uint32_t groups[3];
    char arguments[WF_MAX_ARGUMENTS_SIZE];
} wf_packed_launch;

static inline size_t wf_launch_size(const wf_packed_launch *launch) {
    return offsetof(wf_packed_launch, arguments) +
           launch->program->offsets[launch->program->parameter_count];
}

typedef struct wf_cuhip_queue {
    wf_cuhip_device *device;
    void *stream; /* its own, or the user's */
    void *own_stream;
    bool shared;                     /* the user knows the stream, and so could capture it */
    struct wf_cuda_backlog *backlog; /* CUDA */
} wf_cuhip_queue;

static inline void *wf_range_start(const wf_range *range) {
    return (char *)range->memory->allocation + range->offset;
}

/* device.c */
__attribute__((cold)) weft_status wf_cuhip_fail(const wf_vendor *vendor, int result,
                                                const char *action);

/* `action` completes "cannot ...". */
static inline weft_status wf_cuhip_check(const wf_vendor *vendor, int result, const char *action) {
    return result == 0 ? WEFT_OK : wf_cuhip_fail(vendor, result, action);
}

weft_status wf_cuhip_enumerate(const wf_vendor *vendor, wf_bytes *infos);
/* Describes the device that `native` names. */
weft_status wf_cuhip_describe_native(const wf_vendor *vendor, const weft_native_device *native,
                                     weft_device_info *info);
/* Sets all but the members that are marked as CUDA's. */
weft_status wf_cuhip_device_create(const wf_vendor *vendor, const weft_device_info *info,
                                   wf_cuhip_device **device);
void wf_cuhip_device_close(wf_device *handle);
/* Sets what does not depend on the chip. */
void wf_cuhip_target(weft_language language, uint32_t subgroup_size, wf_target *target);

/* memory.c. An allocation is its address on the device. */
weft_status wf_cuhip_memory_allocate(wf_device *handle, weft_memory kind, uint64_t size,
                                     wf_memory *memory);
void wf_cuhip_memory_free(wf_device *handle, const wf_memory *memory);
weft_status wf_cuhip_memory_available(wf_device *handle, uint64_t *bytes);

/* compile.c. With `entry`, also finds the kernel's symbol and signature in native source. */
weft_status wf_cuhip_compile(const wf_toolchain *toolchain, const wf_code *code,
                             wf_entry_point *entry, wf_bytes *binary);
weft_status wf_cuhip_offline_build(const wf_vendor *vendor, const char *architecture,
                                   const wf_code *code, wf_bytes *binary);

/* symbols.c. Appends the C++ names of the kernels in an ELF file, a semicolon between two. */
weft_status wf_cuhip_list_kernels(const wf_bytes *binary, wf_bytes *names);

/* program.c */
weft_status wf_cuhip_program_create(wf_device *handle, const wf_program_desc *desc,
                                    wf_bytes *binary, wf_signature *signature, wf_program **result);
void wf_cuhip_program_destroy(wf_device *device, wf_program *handle);
/* A program's module stays loaded until its last reference goes. */
wf_cuhip_program *wf_cuhip_program_retain(wf_cuhip_program *program);
void wf_cuhip_program_release(wf_cuhip_program *program);
void wf_launch_pack(const wf_dispatch *dispatch, wf_packed_launch *launch);
/* Points `parameters`, with room for WF_MAX_SLOTS + 1, into the launch. */
void wf_launch_parameters(wf_packed_launch *launch, void **parameters);

/* queue.c */
weft_status wf_cuhip_queue_create(wf_device *handle, wf_queue **result);
void wf_cuhip_queue_destroy(wf_queue *handle);
/* The caller has entered the device. Returns the driver's result. */
int wf_cuhip_launch(const wf_cuhip_queue *queue, wf_packed_launch *launch);
/* These three start their work at once. */
weft_status wf_cuhip_enqueue(wf_queue *handle, const wf_command *command);
weft_status wf_cuhip_signal(wf_queue *handle, bool timed, wf_fence **result);
weft_status wf_cuhip_await(wf_queue *handle, wf_fence *fence);
weft_status wf_cuhip_fence_poll(wf_device *handle, wf_fence *fence);
weft_status wf_cuhip_fence_elapsed(wf_device *handle, wf_fence *start, wf_fence *end,
                                   double *seconds);
void wf_cuhip_fence_release(wf_device *handle, wf_fence *fence);

/* interop.c */
/* Whether the user is capturing the queue's stream into a graph of their own. */
bool wf_cuhip_is_captured(const wf_cuhip_queue *queue);

/* Work on a captured stream would be recorded and not run, and a wait for it would end the capture
 * with an error. So every call that would use the stream is refused. */
static inline weft_status wf_cuhip_refuse_capture(const wf_cuhip_queue *queue) {
    return queue->shared && wf_cuhip_is_captured(queue)
               ? wf_fail(WEFT_ERROR_INVALID,
                         "the queue's stream is being captured into a %s graph, which cannot hold "
                         "Weft's work; end the capture first, or record a graph with "
                         "weft_graph_begin()",
                         queue->device->vendor->name)
               : WEFT_OK;
}

void wf_cuhip_device_native(wf_device *handle, weft_native_device *native);
weft_status wf_cuhip_queue_native(wf_queue *handle, void **native);
weft_status wf_cuhip_launch_native(wf_device *handle, void *native, const wf_command *command);
weft_status wf_cuhip_queue_attach(wf_queue *handle, void *native);
weft_status wf_cuhip_memory_wrap(wf_device *handle, const weft_native_buffer *native,
                                 wf_allocation **allocation, uint64_t *offset);

#define WF_CUHIP_INTEROP_ENTRIES                                                                   \
    .device_native = wf_cuhip_device_native, .queue_native = wf_cuhip_queue_native,                \
    .queue_attach = wf_cuhip_queue_attach, .memory_wrap = wf_cuhip_memory_wrap,                    \
    .launch = wf_cuhip_launch_native

/* The entries of a wf_backend that are the same for both. There is no `fence_block`: an event that
 * can put a thread to sleep makes every short wait slower. */
#define WF_CUHIP_ENTRIES                                                                           \
    .memory_allocate = wf_cuhip_memory_allocate, .memory_free = wf_cuhip_memory_free,              \
    .memory_available = wf_cuhip_memory_available, .program_create = wf_cuhip_program_create,      \
    .program_destroy = wf_cuhip_program_destroy, .fence_poll = wf_cuhip_fence_poll,                \
    .fence_elapsed = wf_cuhip_fence_elapsed, .fence_release = wf_cuhip_fence_release

#endif
