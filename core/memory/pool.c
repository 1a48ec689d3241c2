#include "core/memory/pool.h"

#include "base/util.h"
#include "core/queue/deferred.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    MIN_BLOCK_SIZE = 256,
    MAX_ROUNDING = 2 << 20,
    /* Blocks up to this size share an allocation, since drivers limit how many there may be. */
    MAX_SHARED_BLOCK_SIZE = 1 << 20,
    SLAB_SIZE = 8 << 20,
    MAX_SLAB_BLOCKS = 1024,
    /* Vulkan may allow only 4096 allocations. Past this many, a slab for blocks of any size is a
     * fixed fraction of all that is allocated, so that their number grows only logarithmically. */
    MAX_SMALL_SLABS = 512,
    GROWTH_DIVISOR = 128,
    MAX_GROWN_SLAB_SIZE = 1 << 30,
    /* A driver that tracks allocations spends time on all of them at each submission. */
    MAX_LONE_BLOCKS = 4096,
    SEARCH_DEPTH = 16,
    /* Past this much busy host memory of one size, wait for it rather than pin more. */
    MAX_BUSY_HOST_SIZE = 64 << 20,
    MAX_FREE_HOST_SIZE = 1 << 30,
    /* With more than this spare, slabs go back to the driver after a second with no use. */
    MAX_IDLE_SIZE = 64 << 20,
    TICK_NS = 10000000, /* short, since closing the device waits for one */
    IDLE_TICKS = 100,
    TICKS_PER_LOOK = 10,
};

/* One allocation of the driver's, in equal blocks. */
struct wf_slab {
    wf_slab *next;
    wf_memory memory;
    uint64_t block_size;
    uint32_t block_count;
    uint32_t free_count;
    uint64_t used_at; /* the shrinker's tick when a block last came back */
    bool detached;
    weft_buffer blocks[];
};

static unsigned log2_of(uint64_t value) {
    return 63 - (unsigned)__builtin_clzll(value);
}

/* There are four block sizes for each power of two, and more where rounding would waste over 2
 * MiB. */
static uint64_t block_size_for(const weft_device *device, uint64_t size) {
    size = wf_round_up(wf_max(size, 1), MIN_BLOCK_SIZE);
    uint64_t rounded = wf_round_up(size, wf_min(1ULL << (log2_of(size) - 2), MAX_ROUNDING));
    return rounded <= device->info.limits.max_buffer_size ? rounded : size;
}

static wf_free_list *free_list_for(wf_pool *pool, weft_memory kind, uint64_t block_size) {
    unsigned exponent = log2_of(block_size);
    return &pool->kinds[kind].free_lists[4 * exponent + (block_size >> (exponent - 2) & 3)];
}

static void add_free(wf_free_list *list, weft_buffer *block, bool in_front) {
    block->next_free = in_front ? list->first : NULL;
    *(in_front || !list->last ? &list->first : &list->last->next_free) = block;
    list->last = block->next_free ? list->last : block;
    list->count++;
    block->slab->free_count++;
}

static void remove_free(wf_free_list *list, weft_buffer *previous, weft_buffer *block) {
    *(previous ? &previous->next_free : &list->first) = block->next_free;
    list->last = block->next_free ? list->last : previous;
    list->count--;
    block->slab->free_count--;
}

/* Whether a free block can be reused without stalling. Device memory that this same queue still
 * uses costs at most a barrier, but memory that another queue uses would make this queue wait for
 * it. */
static bool is_ready(const weft_queue *queue, const weft_buffer *block, const wf_free_list *list) {
    if (block->kind == WEFT_MEMORY_DEVICE
            ? block->usage.readers == 1U << queue->position.queue
            : list->count * block->slab->block_size >= MAX_BUSY_HOST_SIZE) {
        return true;
    }
    return wf_usage_idle(queue->device, &block->usage);
}

static weft_buffer *take_free(weft_queue *queue, weft_memory kind, uint64_t block_size) {
    wf_pool *pool = queue->device->pool;
    wf_free_list *list = free_list_for(pool, kind, block_size);
    weft_buffer *previous = NULL;
    weft_buffer *block = list->first;
    for (unsigned i = 0; block && i < SEARCH_DEPTH; i++) {
        if (block->slab->block_size >= block_size && is_ready(queue, block, list)) {
            pool->kinds[kind].used += block->slab->block_size;
            remove_free(list, previous, block);
            return block;
        }
        previous = block;
        block = block->next_free;
    }
    return NULL;
}

/* ---- Giving memory back ---- */

static bool slab_idle(const weft_device *device, const wf_slab *slab) {
    for (uint32_t i = 0; i < slab->block_count; i++) {
        if (!wf_usage_idle(device, &slab->blocks[i].usage)) {
            return false;
        }
    }
    return true;
}

static void remove_detached(wf_free_list *list) {
    weft_buffer *previous = NULL;
    for (weft_buffer *block = list->first; block; block = block->next_free) {
        if (block->slab->detached) {
            remove_free(list, previous, block);
        } else {
            previous = block;
        }
    }
}

/* Takes the slabs that have held no buffer for `ticks` out of the pool. */
static wf_slab *detach_unused(weft_device *device, bool busy_too, uint64_t ticks) {
    wf_pool *pool = device->pool;
    wf_slab *detached = NULL;
    pthread_mutex_lock(&pool->lock);
    for (wf_slab **link = &pool->slabs; *link;) {
        wf_slab *slab = *link;
        slab->detached = slab->free_count == slab->block_count &&
                         pool->shrinker.ticks - slab->used_at >= ticks &&
                         (busy_too || slab_idle(device, slab));
        if (slab->detached) {
            pool->kinds[slab->blocks[0].kind].allocated -= slab->block_size * slab->block_count;
            *link = slab->next;
            slab->next = detached;
            detached = slab;
        } else {
            link = &slab->next;
        }
    }
    for (size_t i = 0; detached && i < WF_SIZE_CLASSES; i++) {
        remove_detached(&pool->kinds[WEFT_MEMORY_DEVICE].free_lists[i]);
        remove_detached(&pool->kinds[WEFT_MEMORY_HOST].free_lists[i]);
    }
    pthread_mutex_unlock(&pool->lock);
    return detached;
}

static void free_slab(weft_device *device, wf_slab *slab) {
    device->backend->memory_free(device->handle, &slab->memory);
    device->pool->slab_count--;
    free(slab);
}

/* Frees each slab once it is idle. If a wait fails, the remaining slabs are kept until the device
 * closes. */
static weft_status free_when_idle(weft_device *device, wf_slab *slabs) {
    weft_status status = WEFT_OK;
    for (wf_slab *slab = slabs, *next = NULL; slab; slab = next) {
        next = slab->next;
        for (uint32_t i = 0; i < slab->block_count && status == WEFT_OK; i++) {
            status = wf_usage_wait(device, &slab->blocks[i].usage);
        }
        if (status == WEFT_OK) {
            free_slab(device, slab);
        } else {
            pthread_mutex_lock(&device->pool->lock);
            slab->next = device->pool->slabs;
            device->pool->slabs = slab;
            pthread_mutex_unlock(&device->pool->lock);
        }
    }
    return status;
}

/* ---- Shrinking when idle ---- */

static bool has_much_spare(const wf_pool *pool) {
    uint64_t spare = 0;
    for (size_t kind = 0; kind < WF_COUNT(pool->kinds); kind++) {
        spare += pool->kinds[kind].allocated - pool->kinds[kind].used;
    }
    return spare > MAX_IDLE_SIZE;
}

/* An event from this thread could land in the user's capture of their own stream. And after a
 * native barrier, a queue that takes one caller at a time is the user's. */
static bool may_add_event(const weft_queue *queue) {
    const wf_interop *interop = queue->device->backend->interop;
    bool handed_over =
        interop && interop->memory_native && queue->position.barrier == queue->position.serial;
    return !queue->attached && !handed_over;
}

/* A queue learns that its work has finished only from an event, which a program that has gone on to
 * other things never asks for. */
static void poll_queue(weft_queue *queue) {
    if (pthread_mutex_trylock(&queue->lock) != 0) {
        return;
    }
    weft_event *event = NULL;
    if (queue->completed < queue->position.serial) {
        event = queue->events[(queue->event_count - 1) % WF_RECENT_EVENTS];
        if (!event || event->serial <= queue->completed) {
            bool added = may_add_event(queue) &&
                         wf_event_find_locked(queue, queue->position.serial, &event) == WEFT_OK;
            event = added ? event : NULL;
        }
    }
    event = event ? wf_event_retain(event) : NULL;
    pthread_mutex_unlock(&queue->lock);
    if (event) {
        wf_event_wait(event, 0);
        wf_event_drop(event);
    }
}

/* Tells whether any slab is due to be freed. With none to wait for, the shrinker goes to sleep. */
static bool has_old_slabs(wf_pool *pool) {
    bool unused = false, old = false;
    for (const wf_slab *slab = pool->slabs; slab; slab = slab->next) {
        if (slab->free_count == slab->block_count) {
            unused = true;
            old |= pool->shrinker.ticks - slab->used_at >= IDLE_TICKS;
        }
    }
    pool->shrinker.awake = unused && has_much_spare(pool);
    return old && pool->shrinker.awake;
}

static uint64_t shrink(void *context) {
    weft_device *device = context;
    wf_pool *pool = device->pool;
    if (pool->shrinker.worker.stopping || wf_device_check(device) != WEFT_OK) {
        return WF_WORKER_IDLE;
    }
    pthread_mutex_lock(&pool->lock);
    bool due = ++pool->shrinker.ticks % TICKS_PER_LOOK == 0 && has_old_slabs(pool);
    bool awake = pool->shrinker.awake;
    pthread_mutex_unlock(&pool->lock);
    if (due && pthread_mutex_trylock(&pool->shrinker.freeing) == 0) {
        for (unsigned i = 0; i < WEFT_MAX_QUEUES; i++) {
            poll_queue(&device->queues->at[i]);
        }
        free_when_idle(device, detach_unused(device, false, IDLE_TICKS));
        pthread_mutex_unlock(&pool->shrinker.freeing);
    }
    return awake ? TICK_NS : WF_WORKER_IDLE;
}

void wf_pool_give(weft_buffer *block) {
    wf_pool *pool = block->device->pool;
    pthread_mutex_lock(&pool->lock);
    pool->kinds[block->kind].used -= block->slab->block_size;
    add_free(free_list_for(pool, block->kind, block->slab->block_size), block, false);
    block->slab->used_at = pool->shrinker.ticks;
    if (!pool->shrinker.awake && has_much_spare(pool)) {
        pool->shrinker.awake = true;
        wf_worker_post(&pool->shrinker.worker);
    }
    pthread_mutex_unlock(&pool->lock);
}

/* ---- The pool's life ---- */

void wf_pool_init(weft_device *device) {
    pthread_mutex_init(&device->pool->lock, NULL);
    pthread_mutex_init(&device->pool->shrinker.freeing, NULL);
    wf_worker_init(&device->pool->shrinker.worker,
                   (wf_worker_options){.context = device, .poll = shrink});
    wf_usage_init(&device->pool->addressed, 0);
}

weft_status wf_pool_start(weft_device *device) {
    WF_TRY(wf_worker_start(&device->pool->shrinker.worker));
    return wf_pool_take(weft_device_queue(device), WEFT_MEMORY_DEVICE, MIN_BLOCK_SIZE,
                        &device->pool->placeholder);
}

void wf_pool_finish(weft_device *device) {
    wf_worker_destroy(&device->pool->shrinker.worker);
    device->pool->shrinker.awake = true; /* So nothing wakes it any more. */
}

void wf_pool_destroy(weft_device *device) {
    for (wf_slab *slab = device->pool->slabs, *next = NULL; slab; slab = next) {
        next = slab->next;
        free_slab(device, slab);
    }
    pthread_mutex_destroy(&device->pool->shrinker.freeing);
    pthread_mutex_destroy(&device->pool->lock);
}

weft_status weft_device_trim(weft_device *device) {
    WF_REQUIRE(device);
    WF_TRY(wf_device_check(device));
    wf_deferred_collect(device);
    pthread_mutex_lock(&device->pool->shrinker.freeing);
    weft_status status = free_when_idle(device, detach_unused(device, true, 0));
    pthread_mutex_unlock(&device->pool->shrinker.freeing);
    return status;
}

/* ---- Taking memory ---- */

static weft_status allocate(weft_device *device, weft_memory kind, uint64_t size,
                            wf_memory *memory) {
    weft_status status = device->backend->memory_allocate(device->handle, kind, size, memory);
    if (status == WEFT_ERROR_OUT_OF_MEMORY) {
        WF_TRY(weft_device_trim(device));
        status = device->backend->memory_allocate(device->handle, kind, size, memory);
    }
    if (status != WEFT_OK) {
        wf_set_error("cannot allocate %" PRIu64 " bytes of %s memory on %s: %s", size,
                     kind == WEFT_MEMORY_HOST ? "host" : "device", device->info.name,
                     weft_last_error());
    }
    return wf_device_note(device, status);
}

static uint32_t blocks_per_slab(const weft_device *device, weft_memory kind, uint64_t block_size) {
    wf_pool *pool = device->pool;
    if (kind == WEFT_MEMORY_DEVICE && device->traits.tracks_allocations &&
        pool->slab_count < MAX_LONE_BLOCKS) {
        return 1;
    }
    uint64_t size = block_size > MAX_SHARED_BLOCK_SIZE ? block_size : SLAB_SIZE;
    if (pool->slab_count >= MAX_SMALL_SLABS) {
        pthread_mutex_lock(&pool->lock);
        uint64_t grown = pool->kinds[kind].allocated / GROWTH_DIVISOR;
        pthread_mutex_unlock(&pool->lock);
        size = wf_max(
            size, wf_min(grown, wf_min(MAX_GROWN_SLAB_SIZE, device->info.limits.max_buffer_size)));
    }
    return (uint32_t)wf_min(size / block_size, MAX_SLAB_BLOCKS);
}

/* Adds a slab of `count` blocks and takes the first. */
static weft_status add_slab(weft_device *device, weft_memory kind, uint64_t block_size,
                            uint32_t count, weft_buffer **block) {
    wf_slab *slab = malloc(sizeof *slab + count * sizeof *slab->blocks);
    if (!slab) {
        return wf_out_of_memory();
    }
    *slab = (wf_slab){.block_size = block_size, .block_count = count};
    weft_status status = allocate(device, kind, block_size * count, &slab->memory);
    if (status != WEFT_OK) {
        free(slab);
        return status;
    }
    wf_pool *pool = device->pool;
    pthread_mutex_lock(&pool->lock);
    for (uint32_t i = count; i-- > 0;) {
        slab->blocks[i] = (weft_buffer){.device = device,
                                        .memory = &slab->memory,
                                        .offset = i * block_size,
                                        .kind = kind,
                                        .slab = slab};
        if (i > 0) {
            add_free(free_list_for(pool, kind, block_size), &slab->blocks[i], true);
        }
    }
    slab->next = pool->slabs;
    pool->slabs = slab;
    pool->slab_count++;
    pool->kinds[kind].allocated += block_size * count;
    pool->kinds[kind].used += block_size;
    pthread_mutex_unlock(&pool->lock);
    *block = slab->blocks;
    return WEFT_OK;
}

/* When memory is short, a smaller slab may still fit. */
static weft_status take_new(weft_device *device, weft_memory kind, uint64_t block_size,
                            weft_buffer **block) {
    uint32_t count = blocks_per_slab(device, kind, block_size);
    weft_status status = add_slab(device, kind, block_size, count, block);
    while (status == WEFT_ERROR_OUT_OF_MEMORY && count > 1 && count * block_size > SLAB_SIZE) {
        count /= 2;
        status = add_slab(device, kind, block_size, count, block);
    }
    return status;
}

weft_status wf_pool_take(weft_queue *queue, weft_memory kind, uint64_t size, weft_buffer **block) {
    weft_device *device = queue->device;
    wf_pool *pool = device->pool;
    uint64_t block_size = block_size_for(device, size);
    WF_TRY(wf_drivers_check(WEFT_ERROR_DEVICE_LOST));
    pthread_mutex_lock(&pool->lock);
    weft_buffer *taken = take_free(queue, kind, block_size);
    uint64_t spare = pool->kinds[kind].allocated - pool->kinds[kind].used;
    pthread_mutex_unlock(&pool->lock);
    if (!taken) {
        /* If much memory is spare and none of it fits, the program has moved on to other sizes. */
        if (spare >
            (kind == WEFT_MEMORY_HOST ? MAX_FREE_HOST_SIZE : device->info.memory_size / 8)) {
            WF_TRY(free_when_idle(device, detach_unused(device, false, 0)));
        }
        WF_TRY(take_new(device, kind, block_size, &taken));
    }
    if (taken->usage.readers != 1U << queue->position.queue &&
        wf_usage_idle(device, &taken->usage)) {
        wf_usage_init(&taken->usage, queue->position.queue);
    }
    taken->size = size;
    atomic_store_explicit(&taken->references, 1, memory_order_relaxed);
    *block = taken;
    return WEFT_OK;
}

weft_status weft_device_memory(weft_device *device, weft_memory_usage *usage) {
    WF_REQUIRE(device);
    WF_REQUIRE(usage);
    WF_TRY(wf_device_check(device));
    wf_pool *pool = device->pool;
    pthread_mutex_lock(&pool->lock);
    uint64_t used = pool->kinds[WEFT_MEMORY_DEVICE].used;
    uint64_t allocated = pool->kinds[WEFT_MEMORY_DEVICE].allocated;
    pthread_mutex_unlock(&pool->lock);
    *usage = (weft_memory_usage){
        .used = used,
        .pooled = allocated - used,
        .available = device->info.memory_size - wf_min(allocated, device->info.memory_size),
    };
    const wf_backend *backend = device->backend;
    return backend->memory_available
               ? wf_device_note(device,
                                backend->memory_available(device->handle, &usage->available))
               : WEFT_OK;
}
