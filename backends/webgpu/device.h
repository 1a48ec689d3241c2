/* The state of an open device, which the files of this folder share. Their functions expect the
 * device's lock to be held, except for those in the backend's table.
 *
 * WebGPU has one queue and orders everything on it, so all of Weft's queues record into one
 * encoder. It has no persistent mappings either. Host buffers are therefore ordinary memory, which
 * an upload reads at once and a download writes when a fence is polled. */
#ifndef WEFT_BACKENDS_WEBGPU_DEVICE_H
#define WEFT_BACKENDS_WEBGPU_DEVICE_H

#include "backends/transfer.h"
#include "backends/webgpu/adapter.h"
#include "base/digest.h"
#include "base/worker.h"

#include <pthread.h>

/* Read-only slots let wgpu leave out barriers. But a dispatch may not bind one buffer as both
 * read-only and writable, so in a variant whose views may share a buffer, every slot is
 * writable. */
typedef struct wf_wg_program {
    WGPUComputePipeline pipeline;
    WGPUBindGroupLayout layout;
    uint32_t slot_count;
    uint64_t read_only; /* It has a bit for each slot. */
    uint32_t push_size;
    bool spilled;
    uint32_t texture_count;
    wf_texture_use textures[WF_MAX_TEXTURES];
    WGPUTextureFormat stored; /* A loader has no uses, and stores to one texture of this format. */
} wf_wg_program;

/* A bind group has the slots, a spilled block, and then each texture with its sampler. */
#define WF_WG_MAX_ENTRIES (WF_MAX_SLOTS + 1 + 2 * WF_MAX_TEXTURES)

static inline uint32_t wf_wg_entry_count(const wf_wg_program *program) {
    return program->slot_count + program->spilled + 2 * program->texture_count +
           (program->stored != 0);
}

typedef struct wf_wg_texture {
    WGPUTexture handle;
    WGPUTextureView view;
    WGPUBuffer padded; /* Null, or room for a level whose rows WebGPU cannot copy as they are. */
    wf_wg_program *loader; /* Null if WebGPU copies to it. */
} wf_wg_texture;

static inline WGPUTextureViewDimension wf_wg_view_dimension(wf_texture_shape shape) {
    return shape == WF_TEXTURE_2D     ? WGPUTextureViewDimension_2D
           : shape == WF_TEXTURE_3D   ? WGPUTextureViewDimension_3D
           : shape == WF_TEXTURE_CUBE ? WGPUTextureViewDimension_Cube
                                      : WGPUTextureViewDimension_2DArray;
}

enum { WF_WG_LOADERS = 4 };

/* A bind group that is kept for dispatches with the same slots. */
typedef struct wf_wg_group {
    WGPUBindGroup handle;
    wf_digest key;
} wf_wg_group;

enum { WF_WG_WORD = 4, WF_WG_LARGEST_ELEMENT = 16, WF_WG_GROUPS = 8192, WF_WG_GROUP_WAYS = 8 };

/* A staging buffer, with the transfer that uses it. */
typedef struct wf_wg_staging {
    struct wf_wg_staging *next;
    WGPUBuffer buffer;
    WGPUMapMode mode;
    uint64_t capacity, mapped_size;
    uint64_t serial;     /* The serial of its submission. */
    uint64_t skip, size; /* Where a download's bytes lie in the buffer. */
    char *to;            /* Their destination, or null if they are no longer wanted. */
    _Atomic WGPUMapAsyncStatus mapped;
    bool claimed; /* A thread is copying the bytes out. */
} wf_wg_staging;

/* A dispatch that is not encoded yet. One with no program instead releases `group`, after the
 * earlier dispatches that may use it. */
typedef struct wf_wg_launch {
    const wf_wg_program *program;
    WGPUBindGroup group;
    uint32_t groups[3]; /* They are zero for an indirect dispatch. */
    uint32_t push_at;
} wf_wg_launch;

enum { WF_WG_BATCHES = 32, WF_WG_LAUNCHES = 128, WF_WG_INLINE_CAPACITY = 1 << 20 };

typedef struct wf_wg_batch {
    uint32_t count, push_size;
    wf_wg_launch launches[WF_WG_LAUNCHES];
    char push[WF_WG_LAUNCHES * 64];
} wf_wg_batch;

/* The atomic members are also set by callbacks, which run inside any thread's calls to wgpu. */
typedef struct wf_wg_device {
    pthread_mutex_t lock;
    /* It is taken after `lock`. Error scopes belong to the device and not to a thread, so a thread
     * with an open scope holds this for writing, and threads that submit hold it for reading. */
    pthread_rwlock_t scope_lock;
    WGPUDevice handle;
    WGPUQueue queue;
    uint32_t alignment, max_slots;
    uint64_t max_binding_size;
    bool cpu;
    wf_transfer_kernel transfer_kernel;
    wf_wg_program *padding_kernel; /* This and the samplers are made with the first texture. */
    WGPUSampler samplers[WF_SAMPLER_COUNT];
    wf_wg_program *loaders[WF_WG_LOADERS]; /* Each is made with the first texture of its format. */
    /* It holds the group counts of an indirect dispatch, or a timestamp. */
    WGPUBuffer scratch;
    WGPUQuerySet clock;
    struct wf_wg_allocation *wrapped;

    WGPUCommandEncoder encoder; /* It holds the commands before the open batch, or is null. */
    bool must_flush;            /* An upload or a download awaits the next submission. */
    bool unfenced;              /* The submit thread has been given work since the last flush. */
    /* Its job n submits `batches[n % WF_WG_BATCHES]`. The next job is the open batch. */
    wf_worker submit_thread;

    uint64_t submitted; /* The number of flushes so far. */
    _Atomic uint64_t finished;
    _Atomic WGPUSubmissionIndex latest;
    wf_wg_staging *transfers, **transfers_end; /* The pending ones, with the oldest first. */
    uint64_t staged;                           /* Their total capacity. */
    wf_wg_staging *spares;

    _Atomic bool failing, failed; /* They are set before and after `failure` is written. */
    _Atomic bool lost;            /* wgpu itself has given up the device. */
    char failure[512];

    wf_wg_batch batches[WF_WG_BATCHES];
    bool has_groups;
    wf_wg_group groups[WF_WG_GROUPS];
    /* Small uploads and large argument blocks gather in `inline_data`, which one write copies to
     * `inline_buffer` before a submission. */
    WGPUBuffer inline_buffer;
    size_t inline_size;
    char inline_data[WF_WG_INLINE_CAPACITY];
} wf_wg_device;

#endif
