/* Small pieces of work with known results, from which cases of the API build their programs. */
#ifndef WEFT_CONFORMANCE_CASES_STEPS_H
#define WEFT_CONFORMANCE_CASES_STEPS_H

#include "conformance/case.h"

enum { WF_AFFINE_GROUP = 64, WF_BLEND_GROUP = 32, WF_BLEND_TERMS = 16 };

/* The push constants of model/affine.comp. */
typedef struct wf_affine_push {
    uint32_t scale, offset, delay;
} wf_affine_push;

weft_kernel *wf_affine_kernel(wf_test *t);
/* to = from * scale + offset, in words. */
void wf_affine(wf_test *t, weft_queue *queue, weft_view to, weft_view from, uint32_t scale,
               uint32_t offset);
/* The same, but it waits some milliseconds before it touches memory. */
void wf_slow_affine(wf_test *t, weft_queue *queue, weft_view to, weft_view from, uint32_t scale,
                    uint32_t offset);
/* The same with no helper involved, for other threads and devices, and for calls that may fail. */
weft_status wf_try_affine(weft_queue *queue, weft_kernel *kernel, weft_view to, weft_view from,
                          wf_affine_push push);
/* Runs it over the grid that `groups` holds. */
weft_status wf_try_indirect_affine(wf_test *t, weft_queue *queue, weft_view groups, weft_view to,
                                   weft_view from, wf_affine_push push);

/* What model/blend.comp makes of `count` words of `total`. */
void wf_blend_on_host(uint32_t *total, const uint32_t *a, const uint32_t *b, const uint32_t *terms,
                      size_t count);

/* A whole buffer in which each of `count` words is `value`. */
weft_view wf_words(wf_test *t, size_t count, uint32_t value);
/* The same, but the case must release the buffer itself. */
weft_view wf_own_words(wf_test *t, size_t count, uint32_t value);
/* Takes all the pool's spare memory that fits buffers of `size` bytes, so that the next such buffer
 * gets the memory of whichever is released first, if the pool will part with that. */
void wf_drain_pool(wf_test *t, uint64_t size);
/* Drains the pool, and then releases a poisoned buffer for the next one of `size` to reuse. */
void wf_leave_dirty_memory(wf_test *t, uint64_t size);
/* Fails unless the device still runs a kernel and gives its result. */
void wf_expect_usable(wf_test *t);

/* Objects that are released when the case ends. */
weft_device *wf_device(wf_test *t, const char *selector);
/* The best device of another backend, or null. */
weft_device *wf_other_backend(wf_test *t);
weft_queue *wf_queue(wf_test *t);
weft_event *wf_event(wf_test *t, weft_queue *queue, bool timed);
weft_graph *wf_end_graph(wf_test *t, weft_queue *queue);
/* A suite's kernel with the given specialization constants. */
weft_kernel *wf_specialized(wf_test *t, const char *path, const weft_constant *constants,
                            size_t count);

/* A new folder, which is removed with all that it holds. */
char *wf_folder(wf_test *t);

#endif
