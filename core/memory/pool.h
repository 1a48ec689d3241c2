/* A device's memory, cut into blocks that outlive the buffers in them.
 *
 * A block keeps its wf_usage from one buffer to the next. It can therefore be handed out again
 * while commands still use it: the next owner's commands are ordered after those like any other
 * hazard.
 */
#ifndef WEFT_CORE_POOL_H
#define WEFT_CORE_POOL_H

#include "backends/backend.h"
#include "core/queue/hazard.h"

#include <pthread.h>

typedef struct wf_slab wf_slab;

/* A block. */
struct weft_buffer {
    weft_device *device;
    const wf_memory *memory;
    uint64_t offset; /* in `memory`, a multiple of 256 unless wrapped */
    uint64_t size;   /* as asked for; the block has at least 256 bytes and a multiple of that */
    weft_memory kind;
    _Atomic uint32_t references;
    _Atomic bool addressed;
    wf_usage usage;
    char *label;
    wf_slab *slab;
    weft_buffer *next_spare;
};

/* The spare blocks of about one size, the longest unused first. */
typedef struct wf_shelf {
    weft_buffer *first;
    weft_buffer *last;
    size_t count;
} wf_shelf;

#define WF_SHELVES (4 * 64)

typedef struct wf_pool {
    pthread_mutex_t lock;
    wf_slab *slabs;
    _Atomic uint32_t slab_count;
    struct {
        uint64_t allocated, used;
        wf_shelf shelves[WF_SHELVES];
    } kinds[2]; /* by weft_memory */
} wf_pool;

/* A block with one reference, which does not keep the device alive. Commands may still be using it,
 * so the host must wait for its `usage` before touching it; for host memory that is rare. */
weft_status wf_pool_take(weft_queue *queue, weft_memory kind, uint64_t size, weft_buffer **block);
void wf_pool_give(weft_buffer *block);
/* For a device that is closing, once nothing is running. */
void wf_pool_destroy(weft_device *device);

/* Where the host sees a block, or null. */
static inline char *wf_block_bytes(const weft_buffer *block) {
    return block->memory->host ? (char *)block->memory->host + block->offset : NULL;
}

#endif
