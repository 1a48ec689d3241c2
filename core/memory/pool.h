/* A device's memory pool. It cuts the driver's allocations, called slabs, into equal blocks.
 *
 * A block keeps its hazard record from one buffer to the next. It can therefore be handed out again
 * while commands still use it, since the next owner's commands are ordered after those. */
#ifndef WEFT_CORE_MEMORY_POOL_H
#define WEFT_CORE_MEMORY_POOL_H

#include "base/worker.h"
#include "core/memory/buffer.h"

/* The free blocks of about one size, with the one that has been free longest first. */
typedef struct wf_free_list {
    weft_buffer *first;
    weft_buffer *last;
    size_t count;
} wf_free_list;

#define WF_SIZE_CLASSES (4 * 64)

typedef struct wf_slab wf_slab;

typedef struct wf_pool {
    /* One hazard record for all buffers whose address was taken, with addresses as its offsets. */
    wf_usage addressed;
    _Atomic uint64_t addressed_count; /* It grows whenever a buffer joins those. */
    weft_buffer *placeholder;         /* What is bound in place of an empty view. */

    _Atomic uint64_t managed_size; /* The bytes taken of the driver's managed memory. */
    struct {
        struct wf_host_copy *addressed; /* A list of the copies of buffers with a known address. */
        wf_mirror mirror;               /* It stands for all of those. */
        wf_usage usage;                 /* Kernels that go through addresses read this. */
    } shared;

    pthread_mutex_t lock;
    wf_slab *slabs;
    _Atomic uint32_t slab_count;
    struct {
        uint64_t allocated, used;
        wf_free_list free_lists[WF_SIZE_CLASSES];
    } kinds[2]; /* Indexed by weft_memory. */

    /* While much memory is spare, a thread frees the slabs that nothing has used for a while. */
    struct {
        wf_worker worker;
        pthread_mutex_t freeing; /* Held from the choice of slabs until the driver has them back. */
        bool awake;              /* The pool's lock guards this and `ticks`. */
        uint64_t ticks;
    } shrinker;
} wf_pool;

/* `device->pool` arrives zeroed. Starting it needs the default queue. */
void wf_pool_init(weft_device *device);
weft_status wf_pool_start(weft_device *device);
/* For a device that is closing, while it still has its queues. */
void wf_pool_finish(weft_device *device);
/* For a device that is closing, once nothing is running. */
void wf_pool_destroy(weft_device *device);

/* Gives a block with one reference, which does not keep the device alive. Commands may still be
 * using the block, so the host must wait for its `usage` before touching it. */
weft_status wf_pool_take(weft_queue *queue, weft_memory kind, uint64_t size, weft_buffer **block);
void wf_pool_give(weft_buffer *block);

#endif
