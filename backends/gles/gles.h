/* A GL context belongs to one thread, so each device has a worker that makes every GL call, and the
 * caller's own context is never touched. All queues feed that one stream, in the order of
 * submission. */
#ifndef WEFT_BACKENDS_GLES_GLES_H
#define WEFT_BACKENDS_GLES_GLES_H

#include "backends/backend.h"
#include "backends/gles/context.h"
#include "backends/transfer.h"
#include "base/worker.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct wf_gl_program {
    GLuint name;
    GLint arguments; /* the location of its uniform array of uvec4; or -1 */
    uint32_t texture_count;
    uint8_t samplers[WF_MAX_TEXTURES];
} wf_gl_program;

typedef struct wf_gl_texture {
    GLuint name;
    GLenum target;
    uint64_t size;
    const wf_gl_program *loader; /* null if GL copies to it */
    GLenum format;
} wf_gl_texture;

#define WF_GL_LOADERS 4

typedef struct wf_gl_range {
    GLuint buffer;
    bool mapped;
    GLintptr offset;
    GLsizeiptr size;
} wf_gl_range;

typedef struct wf_gl_fence {
    atomic_int references;
    atomic_bool done;
    bool timed;
    uint64_t time_ns;
    GLsync sync;
    GLuint query;
    struct wf_gl_fence *next;
} wf_gl_fence;

typedef struct wf_gl_device {
    /* Only the worker uses these. */
    wf_gl_context gl;
    wf_gl_fence *oldest_fence, *newest_fence;
    GLuint bound_program;
    wf_gl_range bound[WF_MAX_SLOTS];
    GLbitfield recent_bits;  /* for the kernels since the core's last barrier */
    GLbitfield pending_bits; /* for earlier kernels, and not issued yet */
    uint64_t held_since;     /* of the oldest command that is not flushed; 0 if there is none */
    uint64_t active_at;      /* when the latest messages ended */
    uint64_t allocated;
    GLuint samplers[WF_SAMPLER_COUNT];    /* made with the first texture */
    wf_gl_program loaders[WF_GL_LOADERS]; /* each made with the first texture of its format */
    wf_bytes running;                     /* the messages that were last taken from `inbox` */

    /* Set once, when the device opens. */
    weft_device_info info;
    uint32_t alignment, max_bindings;

    pthread_mutex_t build_lock; /* It is held while `transfer` is built. */
    wf_transfer_kernel transfer;

    wf_worker worker; /* Its job is to run the messages in `inbox`. */
    pthread_mutex_t inbox_lock;
    wf_bytes inbox;
    atomic_bool lost;
    char loss_message[256];
} wf_gl_device;

/* The header of a message, which is a command for the worker to run. */
typedef struct wf_gl_message {
    void (*run)(wf_gl_device *device, const struct wf_gl_message *message);
    size_t size; /* with what follows it; a multiple of 8 */
} wf_gl_message;

typedef weft_status (*wf_gl_task)(wf_gl_device *device, void *argument);

/* ---- worker.c ---- */

weft_status wf_gl_worker_start(wf_gl_device *device);
/* Destroys the context, after all that was posted. */
void wf_gl_worker_stop(wf_gl_device *device);
weft_status wf_gl_post(wf_gl_device *device, const void *messages, size_t size);
/* Runs `task` on the worker and waits for it. Its error message is passed to this thread. */
weft_status wf_gl_call(wf_gl_device *device, wf_gl_task task, void *argument);
/* On the worker: calls glFlush(). */
void wf_gl_flush(wf_gl_device *device);

/* ---- fence.c ---- */

/* On the worker: starts a fence, and keeps a reference to it until it is finished. */
void wf_gl_watch(wf_gl_device *device, wf_gl_fence *fence);
void wf_gl_finish_fences(wf_gl_device *device);
/* On the worker. A command that failed cannot be taken back, and so loses the device. */
void wf_gl_check_commands(wf_gl_device *device);

weft_status wf_gl_fence_poll(wf_device *handle, wf_fence *fence);
weft_status wf_gl_fence_block(wf_device *handle, wf_fence *fence);
weft_status wf_gl_fence_elapsed(wf_device *handle, wf_fence *start, wf_fence *end, double *seconds);
void wf_gl_fence_release(wf_device *handle, wf_fence *fence);

/* ---- command.c: each appends a message ---- */

weft_status wf_gl_encode(wf_gl_device *device, wf_bytes *messages, const wf_command *command);
void wf_gl_encode_barrier(wf_bytes *messages);
void wf_gl_encode_fence(wf_bytes *messages, wf_gl_fence *fence);

/* ---- texture.c ---- */

weft_status wf_gl_texture_create(wf_device *handle, const wf_texture_desc *desc,
                                 wf_texture **created);
void wf_gl_texture_destroy(wf_device *handle, wf_texture *destroyed);
/* On the worker: loads a texture that has no `loader`. */
void wf_gl_texture_copy(const wf_gl_context *gl, const wf_gl_texture *to,
                        const wf_texture_desc *desc, wf_gl_range from);

/* ---- The rest of the table ---- */

weft_status wf_gl_describe(const wf_gl_context *gl, weft_device_info *info);
weft_status wf_gl_enumerate(wf_bytes *infos);
weft_status wf_gl_device_open(const weft_device_info *info, wf_traits *traits, wf_device **opened);
void wf_gl_device_close(wf_device *handle);

GLuint wf_gl_buffer(const wf_memory *memory);
weft_status wf_gl_memory_allocate(wf_device *handle, weft_memory kind, uint64_t size,
                                  wf_memory *memory);
void wf_gl_memory_free(wf_device *handle, const wf_memory *memory);

weft_status wf_gl_program_create(wf_device *handle, const wf_program_desc *desc, wf_bytes *binary,
                                 wf_signature *signature, wf_program **created);
/* On the worker: builds a program from ESSL. */
weft_status wf_gl_compile(wf_gl_device *device, const char *text, wf_gl_program *program);
void wf_gl_program_destroy(wf_device *handle, wf_program *program);

weft_status wf_gl_queue_create(wf_device *device, wf_queue **created);
void wf_gl_queue_destroy(wf_queue *handle);
weft_status wf_gl_enqueue(wf_queue *handle, const wf_command *command);
weft_status wf_gl_submit(wf_queue *handle);
weft_status wf_gl_signal(wf_queue *handle, bool timed, wf_fence **signalled);
weft_status wf_gl_await(wf_queue *handle, wf_fence *fence);

#endif
