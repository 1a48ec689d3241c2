/* WebGPU has one queue and orders everything on it, so all of Weft's queues record into one
 * encoder, under the device's lock. It has no lasting mappings either: host buffers are ordinary
 * memory, which uploads read at once and downloads reach when a fence is polled. */
#ifndef WEFT_BACKENDS_WEBGPU_DEVICE_H
#define WEFT_BACKENDS_WEBGPU_DEVICE_H

#include "backends/backend.h"
#include "backends/transfer.h"
#include "base/digest.h"
#include "base/worker.h"

#include <pthread.h>
#include <wgpu.h>

#define WF_WG_FUNCTIONS(X)                                                                         \
    X(AdapterGetInfo)                                                                              \
    X(AdapterGetLimits)                                                                            \
    X(AdapterHasFeature)                                                                           \
    X(AdapterInfoFreeMembers)                                                                      \
    X(AdapterRelease)                                                                              \
    X(AdapterRequestDevice)                                                                        \
    X(BindGroupLayoutRelease)                                                                      \
    X(BindGroupRelease)                                                                            \
    X(BufferGetConstMappedRange)                                                                   \
    X(BufferGetMappedRange)                                                                        \
    X(BufferGetSize)                                                                               \
    X(BufferGetUsage)                                                                              \
    X(BufferMapAsync)                                                                              \
    X(BufferRelease)                                                                               \
    X(BufferUnmap)                                                                                 \
    X(CommandBufferRelease)                                                                        \
    X(CommandEncoderBeginComputePass)                                                              \
    X(CommandEncoderClearBuffer)                                                                   \
    X(CommandEncoderCopyBufferToBuffer)                                                            \
    X(CommandEncoderFinish)                                                                        \
    X(CommandEncoderRelease)                                                                       \
    X(CommandEncoderResolveQuerySet)                                                               \
    X(ComputePassEncoderDispatchWorkgroups)                                                        \
    X(ComputePassEncoderDispatchWorkgroupsIndirect)                                                \
    X(ComputePassEncoderEnd)                                                                       \
    X(ComputePassEncoderRelease)                                                                   \
    X(ComputePassEncoderSetBindGroup)                                                              \
    X(ComputePassEncoderSetPipeline)                                                               \
    X(ComputePassEncoderSetPushConstants)                                                          \
    X(ComputePipelineRelease)                                                                      \
    X(CreateInstance)                                                                              \
    X(DeviceCreateBindGroup)                                                                       \
    X(DeviceCreateBindGroupLayout)                                                                 \
    X(DeviceCreateBuffer)                                                                          \
    X(DeviceCreateCommandEncoder)                                                                  \
    X(DeviceCreateComputePipeline)                                                                 \
    X(DeviceCreatePipelineLayout)                                                                  \
    X(DeviceCreateQuerySet)                                                                        \
    X(DeviceCreateShaderModule)                                                                    \
    X(DeviceGetQueue)                                                                              \
    X(DevicePoll)                                                                                  \
    X(DevicePopErrorScope)                                                                         \
    X(DevicePushErrorScope)                                                                        \
    X(DeviceRelease)                                                                               \
    X(GetVersion)                                                                                  \
    X(InstanceEnumerateAdapters)                                                                   \
    X(PipelineLayoutRelease)                                                                       \
    X(QuerySetRelease)                                                                             \
    X(QueueGetTimestampPeriod)                                                                     \
    X(QueueOnSubmittedWorkDone)                                                                    \
    X(QueueRelease)                                                                                \
    X(QueueSubmitForIndex)                                                                         \
    X(QueueWriteBuffer)                                                                            \
    X(ShaderModuleRelease)

typedef struct wf_wg_library {
#define X(name) __typeof__(wgpu##name) *(name);
    WF_WG_FUNCTIONS(X)
#undef X
} wf_wg_library;

extern wf_wg_library wf_wg;

/* wgpu leaves out barriers between dispatches that only read a buffer. But a dispatch may use a
 * buffer in only one way, so where views may share one, all slots are writable. */
typedef struct wf_wg_program {
    WGPUComputePipeline pipeline;
    WGPUBindGroupLayout layout;
    uint32_t slot_count;
    uint64_t read_only; /* a bit a slot */
    uint32_t push_size;
    bool spilled, native;
    uint32_t enough[WF_MAX_SLOTS]; /* of native source: the least size that wgpu has accepted */
} wf_wg_program;

/* A bind group that is kept for dispatches with the same slots. */
typedef struct wf_wg_group {
    WGPUBindGroup handle;
    wf_digest key;
} wf_wg_group;

enum { WF_WG_WORD = 4, WF_WG_LARGEST_ELEMENT = 16, WF_WG_GROUPS = 8192, WF_WG_GROUP_WAYS = 8 };

/* A staging buffer, and the transfer that it serves. */
typedef struct wf_wg_stage {
    struct wf_wg_stage *next;
    WGPUBuffer buffer;
    WGPUMapMode mode;
    uint64_t capacity, mapped_size;
    uint64_t serial;     /* of its submission */
    uint64_t skip, size; /* of a download's bytes */
    char *to;            /* where they go; null if nowhere */
    _Atomic WGPUMapAsyncStatus mapped;
    bool claimed; /* a thread is delivering it */
} wf_wg_stage;

/* A dispatch that wgpu has not seen yet. With no program, the release of a group that earlier ones
 * may use. */
typedef struct wf_wg_launch {
    const wf_wg_program *program;
    WGPUBindGroup group;
    uint32_t groups[3]; /* zeros where `scratch` has them */
    uint32_t push_at;
} wf_wg_launch;

enum { WF_WG_BATCHES = 32, WF_WG_LAUNCHES = 128, WF_WG_INBOX_SIZE = 1 << 20 };

typedef struct wf_wg_batch {
    uint32_t count, push_size;
    wf_wg_launch launches[WF_WG_LAUNCHES];
    char push[WF_WG_LAUNCHES * 64];
} wf_wg_batch;

/* What is atomic is also set by callbacks, which run within any thread's calls to wgpu. */
typedef struct wf_wg_device {
    pthread_mutex_t lock;
    /* Taken second. Error scopes belong to the device, not to a thread: one with a scope open has
     * this alone, and those that submit share it. */
    pthread_rwlock_t scope_lock;
    WGPUDevice handle;
    WGPUQueue queue;
    uint32_t alignment, max_slots, max_push_size;
    uint64_t max_binding_size;
    bool cpu;
    bool limits_loops; /* see weft_limits.max_loop_iterations */
    wf_transfer_kernel transfer;
    /* The counts of an indirect dispatch, which may not also write their buffer; or a timestamp. */
    WGPUBuffer scratch;
    WGPUQuerySet clock;
    struct wf_wg_allocation *wrapped;

    WGPUCommandEncoder encoder; /* null, or what comes before the open batch */
    bool must_flush;            /* an upload or a download awaits the next submission */
    bool unfenced;              /* the submit thread has been given work since the last flush */
    /* Its job n encodes and submits `batches[n % WF_WG_BATCHES]`. The next batch is the open one.
     */
    wf_worker submit_thread;

    uint64_t submitted; /* flushes so far */
    _Atomic uint64_t finished;
    _Atomic WGPUSubmissionIndex latest;
    wf_wg_stage *stages, **stages_end; /* oldest first */
    uint64_t staged;                   /* their capacity */
    wf_wg_stage *spares;

    _Atomic bool failing, failed; /* before and after `failure` is written */
    _Atomic bool lost;            /* wgpu thinks so too */
    char failure[512];

    wf_wg_batch batches[WF_WG_BATCHES];
    bool has_groups;
    wf_wg_group groups[WF_WG_GROUPS];
    /* Small uploads and spilled arguments, which one write takes to `inbox` before a submission. */
    WGPUBuffer inbox;
    size_t posted;
    char post[WF_WG_INBOX_SIZE];
} wf_wg_device;

/* All but the table's functions are called with the lock held. */

/* ---- device.c ---- */

weft_status wf_wg_enumerate(wf_bytes *infos);
weft_status wf_wg_device_open(const weft_device_info *info, wf_traits *traits, wf_device **opened);
void wf_wg_device_close(wf_device *handle);
/* An error between these two is returned, a validation error as `invalid`. Any other loses the
 * device. */
void wf_wg_catch(wf_wg_device *device);
weft_status wf_wg_caught(wf_wg_device *device, weft_status invalid);
void wf_wg_lose(wf_wg_device *device, WGPUStringView message);

static inline weft_status wf_wg_check(const wf_wg_device *device) {
    return device->failed ? wf_fail(WEFT_ERROR_DEVICE_LOST, "%s", device->failure) : WEFT_OK;
}

/* ---- memory.c ---- */

#define WF_WG_USAGE (WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc | WGPUBufferUsage_CopyDst)

typedef struct wf_wg_allocation {
    WGPUBuffer buffer;
    /* The rest is for a user's buffer. Its wrappers share this, as wgpu takes them for one. */
    wf_wg_device *device;
    uint32_t wrappers;
    struct wf_wg_allocation *next;
} wf_wg_allocation;

static inline WGPUBuffer wf_wg_buffer(const wf_memory *memory) {
    return ((const wf_wg_allocation *)memory->allocation)->buffer;
}

/* A range of a buffer that the core does not know. */
#define WF_WG_RANGE(handle, offset, size)                                                          \
    (&(wf_range){                                                                                  \
        &(wf_memory){.allocation = (wf_allocation *)&(wf_wg_allocation){.buffer = (handle)}},      \
        offset, size})

/* Its size is rounded up to an element. One that can be mapped for writing starts so. */
weft_status wf_wg_create_buffer(wf_wg_device *device, WGPUBufferUsage usage, uint64_t size,
                                WGPUBuffer *buffer);
weft_status wf_wg_memory_allocate(wf_device *handle, weft_memory kind, uint64_t size,
                                  wf_memory *memory);
void wf_wg_memory_free(wf_device *handle, const wf_memory *memory);

/* ---- program.c, wgsl.c ---- */

weft_status wf_wg_program_create(wf_device *handle, const wf_program_desc *desc, wf_bytes *binary,
                                 wf_signature *signature, wf_program **created);
void wf_wg_program_destroy(wf_device *handle, wf_program *destroyed);
/* Like wf_wg_program_create(), for a caller that holds the lock. */
weft_status wf_wg_program_create_locked(wf_device *handle, const wf_program_desc *desc,
                                        wf_bytes *binary, wf_signature *signature,
                                        wf_program **created);
/* Appends native source with every buffer made writable storage, and describes it. */
weft_status wf_wg_prepare_wgsl(const wf_code *code, bool limits_loops, wf_bytes *text,
                               wf_signature *signature);

/* ---- dispatch.c, copy.c, staging.c ---- */

weft_status wf_wg_dispatch(wf_wg_device *device, const wf_dispatch *dispatch);
/* They would keep a buffer alive, and be found again for another with the same handle. */
void wf_wg_forget_groups(wf_wg_device *device);
weft_status wf_wg_copy(wf_wg_device *device, const wf_range *to, const wf_range *from);
weft_status wf_wg_fill(wf_wg_device *device, const wf_range *to, uint32_t pattern);

weft_status wf_wg_upload_words(wf_wg_device *device, const wf_range *to, const char *bytes);
weft_status wf_wg_download_to(wf_wg_device *device, void *to, const wf_range *from);
/* Comes after each submission. */
void wf_wg_map_stages(wf_wg_device *device);
/* Lets go of the lock while it delivers a large download. */
void wf_wg_collect_stages(wf_wg_device *device);
/* Whether a download before `end`, or any for null, is on its way to these bytes. */
bool wf_wg_awaits_download(const wf_wg_device *device, const wf_wg_stage *end, const char *bytes,
                           uint64_t size);
/* Whether transfers hold more staging memory than is kept for later ones. */
bool wf_wg_has_staged_enough(const wf_wg_device *device);
void wf_wg_free_stages(wf_wg_device *device);

extern const wf_interop wf_wg_interop;

/* ---- submit.c, queue.c ---- */

static inline wf_wg_batch *wf_wg_open_batch(wf_wg_device *device) {
    return &device->batches[device->submit_thread.posted % WF_WG_BATCHES];
}

/* The encoder, with the open batch moved into it. */
WGPUCommandEncoder wf_wg_encoder(wf_wg_device *device);
/* Adds to the open batch. `push` is zero-extended to the program's size. */
void wf_wg_add_launch(wf_wg_device *device, wf_wg_launch launch, weft_value push);
/* Leaves no batch that names a bind group. */
void wf_wg_encode_all(wf_wg_device *device);
/* Sees to it that what is held will be submitted. */
weft_status wf_wg_start(wf_wg_device *device);
/* Submits it now. `finished` reaches `submitted` when it is done. */
weft_status wf_wg_flush(wf_wg_device *device);
/* Gives the offset in `inbox` at which the next command will find these bytes. It may flush. */
weft_status wf_wg_post(wf_wg_device *device, const void *bytes, size_t size, uint64_t *offset);
void wf_wg_submit_thread_init(wf_wg_device *device, bool shares_processor);
/* Runs callbacks and delivers downloads, after waiting for all that is submitted if asked to. */
weft_status wf_wg_poll(wf_wg_device *device, bool wait);

weft_status wf_wg_queue_create(wf_device *device, wf_queue **created);
void wf_wg_queue_destroy(wf_queue *handle);
weft_status wf_wg_enqueue(wf_queue *handle, const wf_command *command);
weft_status wf_wg_submit(wf_queue *handle);
weft_status wf_wg_signal(wf_queue *handle, bool timed, wf_fence **signalled);
weft_status wf_wg_await(wf_queue *handle, wf_fence *awaited);
weft_status wf_wg_fence_poll(wf_device *handle, wf_fence *polled);
weft_status wf_wg_fence_block(wf_device *handle, wf_fence *awaited);
weft_status wf_wg_fence_elapsed(wf_device *handle, wf_fence *start, wf_fence *end, double *seconds);
void wf_wg_fence_release(wf_device *handle, wf_fence *released);

#endif
