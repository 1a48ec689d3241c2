/* WebGPU has one queue and orders everything on it, so all of Weft's queues record into one
 * encoder, under the device's lock. It has no lasting mappings either: host buffers are ordinary
 * memory, which uploads read at once and downloads reach when a fence is polled. */
#ifndef WEFT_BACKENDS_WEBGPU_DEVICE_H
#define WEFT_BACKENDS_WEBGPU_DEVICE_H

#include "backends/transfer.h"
#include "backends/webgpu/adapter.h"
#include "base/digest.h"
#include "base/worker.h"

#include <pthread.h>

/* wgpu leaves out barriers between dispatches that only read a buffer. But a dispatch may use a
 * buffer in only one way, so where views may share one, all slots are writable. */
typedef struct wf_wg_program {
    WGPUComputePipeline pipeline;
    WGPUBindGroupLayout layout;
    uint32_t slot_count;
    uint64_t read_only; /* a bit a slot */
    uint32_t push_size;
    bool spilled, native;
    uint32_t
        accepted_sizes[WF_MAX_SLOTS]; /* of native source: the least size that wgpu has accepted */
} wf_wg_program;

/* A bind group that is kept for dispatches with the same slots. */
typedef struct wf_wg_group {
    WGPUBindGroup handle;
    wf_digest key;
} wf_wg_group;

enum { WF_WG_WORD = 4, WF_WG_LARGEST_ELEMENT = 16, WF_WG_GROUPS = 8192, WF_WG_GROUP_WAYS = 8 };

/* A staging buffer, and the transfer that it serves. */
typedef struct wf_wg_staging {
    struct wf_wg_staging *next;
    WGPUBuffer buffer;
    WGPUMapMode mode;
    uint64_t capacity, mapped_size;
    uint64_t serial;     /* of its submission */
    uint64_t skip, size; /* of a download's bytes */
    char *to;            /* where they go; null if nowhere */
    _Atomic WGPUMapAsyncStatus mapped;
    bool claimed; /* a thread is delivering it */
} wf_wg_staging;

/* A dispatch that wgpu has not seen yet. With no program, the release of a group that earlier ones
 * may use. */
typedef struct wf_wg_launch {
    const wf_wg_program *program;
    WGPUBindGroup group;
    uint32_t groups[3]; /* zeros where `scratch` has them */
    uint32_t push_at;
} wf_wg_launch;

enum { WF_WG_BATCHES = 32, WF_WG_LAUNCHES = 128, WF_WG_INLINE_CAPACITY = 1 << 20 };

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
    wf_transfer_kernel transfer_kernel;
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
    wf_wg_staging *transfers, **transfers_end; /* oldest first */
    uint64_t staged;                           /* their capacity */
    wf_wg_staging *spares;

    _Atomic bool failing, failed; /* before and after `failure` is written */
    _Atomic bool lost;            /* wgpu thinks so too */
    char failure[512];

    wf_wg_batch batches[WF_WG_BATCHES];
    bool has_groups;
    wf_wg_group groups[WF_WG_GROUPS];
    /* Small uploads and spilled arguments, which one write takes to `inline_buffer` before a
     * submission. */
    WGPUBuffer inline_buffer;
    size_t inline_size;
    char inline_data[WF_WG_INLINE_CAPACITY];
} wf_wg_device;

#endif
