/* Buffers, and views of them. */
#ifndef WEFT_CORE_MEMORY_BUFFER_H
#define WEFT_CORE_MEMORY_BUFFER_H

#include "core/queue/event.h"

/* Unless it is wrapped or managed, a buffer is a block of the pool, and this struct outlives it. */
struct weft_buffer {
    weft_device *device;
    const wf_memory *memory;
    uint64_t offset;  /* In `memory`. It is a multiple of 256 unless the buffer is wrapped. */
    uint64_t size;    /* As asked for. The block has a multiple of 256 bytes, and is never empty. */
    weft_memory kind; /* Of the memory itself, so WEFT_MEMORY_SHARED only if that is managed. */
    _Atomic uint32_t references;
    _Atomic bool addressed; /* The user has taken its address. */
    wf_usage usage;
    struct wf_image_texture *texture; /* It is the mirror in `usage`, or null. */
    char *label;
    struct wf_slab *slab; /* Null if the buffer is wrapped or managed. */
    weft_buffer *next_free;
};

static inline weft_buffer *wf_buffer_retain(weft_buffer *buffer) {
    buffer->references++;
    return buffer;
}

static inline bool wf_buffer_is_wrapped(const weft_buffer *buffer) {
    return !buffer->slab && buffer->kind != WEFT_MEMORY_SHARED;
}

/* Where the host sees the buffer, or null if it is not mapped. */
static inline char *wf_block_bytes(const weft_buffer *block) {
    return block->memory->host ? (char *)block->memory->host + block->offset : NULL;
}

/* Comes before the host writes to the mapping. */
static inline void wf_buffer_outdate_mirror(const weft_buffer *buffer) {
    if (buffer->usage.mirror) {
        buffer->usage.mirror->behind = true;
    }
}

/* Explains what is wrong with a view that wf_view_valid() rejects. `role` names it, as "the
 * source". */
weft_status wf_view_refuse(const weft_device *device, weft_view view, const char *role);

static inline bool wf_view_valid(const weft_device *device, weft_view view) {
    return view.buffer && view.buffer->device == device && view.offset <= view.buffer->size &&
           view.size <= view.buffer->size - view.offset;
}

static inline weft_status wf_view_check(const weft_device *device, weft_view view,
                                        const char *role) {
    return wf_view_valid(device, view) ? WEFT_OK : wf_view_refuse(device, view, role);
}

static inline bool wf_views_overlap(weft_view a, weft_view b) {
    return a.buffer == b.buffer && a.size && b.size && a.offset < b.offset + b.size &&
           b.offset < a.offset + a.size;
}

static inline wf_range wf_view_range(weft_view view) {
    return (wf_range){view.buffer->memory, view.buffer->offset + view.offset, view.size};
}

/* The use of a view as it appears to kernels that reach memory through addresses. */
wf_use wf_addressed_use(weft_view view, bool writes);

/* Sets the one or two uses that stand for an access to the view, and returns their count. */
static inline size_t wf_view_uses(weft_view view, bool writes, wf_use uses[2]) {
    uses[0] = (wf_use){&view.buffer->usage, view.offset, view.offset + view.size, writes};
    if (!atomic_load_explicit(&view.buffer->addressed, memory_order_relaxed)) {
        return 1;
    }
    uses[1] = wf_addressed_use(view, writes);
    return 2;
}

/* Whether no command may still use the buffer, and the wait until that is so. */
bool wf_buffer_idle(const weft_buffer *buffer);
weft_status wf_buffer_wait(const weft_buffer *buffer);

#endif
