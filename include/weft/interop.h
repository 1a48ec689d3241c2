/* Weft beside other code on the same API: its native handles, and yours wrapped with no copy.
 *
 *     weft_native_barrier(queue, views, count);
 *     cublasSetStream(blas, stream);  cublasSgemm(blas, ...);
 *     weft_native_barrier(queue, views, count);
 *
 * Handles are untyped, so that this header needs no vendor's. Those that Weft gives out are its
 * own: do not destroy them. Those that you give it stay yours, and must outlive their wrappers.
 * A backend without interop refuses these calls as WEFT_ERROR_UNSUPPORTED.
 */
#ifndef WEFT_INTEROP_H
#define WEFT_INTEROP_H

#include <weft/weft.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Devices --------------------------------------------------------------------------------- */

/* Members that do not concern a backend are zero. */
typedef struct weft_native_device {
    uint32_t ordinal;      /* CUDA and HIP */
    void *context;         /* CUcontext (null: the primary), cl_context, VkDevice or WGPUDevice */
    void *physical_device; /* cl_device_id or VkPhysicalDevice */

    /* Vulkan. Weft submits to `queue_count` queues of the family, from `first_queue` on. */
    void *instance;
    uint32_t api_version; /* that the instance was created with; 1.1 or later */
    uint32_t queue_family;
    uint32_t first_queue;
    uint32_t queue_count;
    /* To wrap: the device's VkDeviceCreateInfo, read during the call. Weft offers the features that
     * it enables. */
    const void *create_info;
    uint64_t reserved[4];
} weft_native_device;

WEFT_API weft_status weft_device_native(weft_device *device, weft_native_device *native);
/* Opens a device of the backend "cuda", "hip", "opencl" or "vulkan" on your context. You may
 * destroy the context once the device and all its objects are released. */
WEFT_API weft_status weft_device_wrap(const char *backend, const weft_native_device *native,
                                      weft_device **device);

/* ---- Queues ---------------------------------------------------------------------------------- */

/* Stands for CUDA's or HIP's default stream, whose own handle is null. */
#define WEFT_DEFAULT_STREAM ((void *)1)

/* The queue's CUstream, hipStream_t, cl_command_queue, VkQueue or WGPUQueue, which never changes.
 *
 * A VkQueue takes one caller at a time, and may be shared by several of a device's queues. Weft may
 * submit to it, from a thread of its own too, until each of them has had a barrier or a wait. */
WEFT_API weft_status weft_queue_native(weft_queue *queue, void **handle);
/* A queue whose commands go to yours: a stream, an in-order command queue, or one of the device's
 * VkQueues. weft_queue_release() waits for its work. */
WEFT_API weft_status weft_queue_wrap(weft_device *device, void *handle, weft_queue **queue);

/* Call this before and after you put work of your own on the queue's handle, with the views that
 * the work uses. It starts what Weft has held back for a batch. Your work is then ordered like a
 * command of the queue that reads and writes those views: with other queues, for weft_wait() and
 * events, and before the reuse of their memory. The host does not wait. */
WEFT_API weft_status weft_native_barrier(weft_queue *queue, const weft_view *views, size_t count);

/* For CUDA and HIP: launches the kernel on any stream at once, as a launch of your own would. The
 * stream may be in a capture. Weft orders nothing, and its waits and events do not cover the
 * launch. Each view has no buffer, and its `offset` is an address on the device. Keep the kernel
 * until its launches, and your graphs that hold them, are done. A kernel that prints, reports
 * bounds or has images is WEFT_ERROR_UNSUPPORTED. */
WEFT_API weft_status weft_dispatch_native(void *stream, weft_kernel *kernel, weft_grid groups,
                                          const weft_arguments *arguments);

/* ---- Buffers --------------------------------------------------------------------------------- */

typedef struct weft_native_buffer {
    void *handle;    /* cl_mem, VkBuffer or WGPUBuffer; null on CUDA and HIP */
    uint64_t offset; /* of the first byte in `handle`, which may hold other buffers too */
    uint64_t size;
    uint64_t address; /* of the first byte, on the device; on OpenCL and Vulkan 0 if unknown */
    /* To wrap: optional, and called once the buffer is released and the device is done with it. It
     * runs inside a later call to Weft, such as a wait, on any thread, and must not call Weft. */
    void (*release)(void *owner);
    void *owner;
    uint64_t reserved[4];
} weft_native_buffer;

WEFT_API weft_status weft_buffer_native(weft_view view, weft_native_buffer *native);
/* Wraps your memory as a buffer. Its contents are what your work so far on the queue's handle
 * leaves there. It cannot be mapped. Weft assumes that different buffers do not overlap, so wrap a
 * range once and slice the result.
 *
 * A VkBuffer must be usable on the device's queue family. It needs the usages STORAGE_BUFFER,
 * TRANSFER_SRC and TRANSFER_DST, and UNIFORM_BUFFER or INDIRECT_BUFFER to be used as such. */
WEFT_API weft_status weft_buffer_wrap(weft_queue *queue, const weft_native_buffer *native,
                                      weft_buffer **buffer);

#ifdef __cplusplus
}
#endif

#endif
