/* Buffers and views of them. The struct itself is the pool's. */
#ifndef WEFT_CORE_BUFFER_H
#define WEFT_CORE_BUFFER_H

#include "core/memory/pool.h"

weft_buffer *wf_buffer_retain(weft_buffer *buffer);
/* In place of wf_pool_give(), for a buffer of weft_buffer_wrap(), which has no slab. */
void wf_buffer_unwrap(weft_buffer *buffer);

/* Explains what is wrong with a view that wf_view_valid() rejects. `role` is as "the source". */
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

/* A use of a view as kernels that go by addresses see it. */
wf_use wf_addressed_use(weft_view view, bool writes);

/* Whether the host may touch the buffer now, and the wait until it may. */
bool wf_buffer_idle(const weft_buffer *buffer);
weft_status wf_buffer_wait(const weft_buffer *buffer);

#endif
