/* Native handles. Weft itself plays the other library: through wrappers of its own handles it does
 * work that the wrapped objects know nothing of. */
#include "conformance/cases/steps.h"

#include <string.h>
#include <weft/interop.h>

enum { COUNT = 256, SIZE = 4 * COUNT };

static void *handle_of(wf_test *t, weft_queue *queue) {
    void *handle = NULL;
    weft_status status = weft_queue_native(queue, &handle);
    if (status == WEFT_ERROR_UNSUPPORTED) {
        wf_test_skip(t, "needs native handles");
    }
    WF_OK(t, status);
    WF_EXPECT(t, handle);
    return handle;
}

static void release_queue(void *queue) {
    weft_queue_release(queue);
}

static void release_buffer(void *buffer) {
    weft_buffer_release(buffer);
}

static weft_queue *stranger_on(wf_test *t, weft_queue *queue) {
    weft_queue *wrapped = NULL;
    WF_OK(t, weft_queue_wrap(t->device, handle_of(t, queue), &wrapped));
    wf_defer(t, release_queue, wrapped);
    return wrapped;
}

static weft_view alias_of(wf_test *t, weft_queue *queue, weft_view view) {
    weft_native_buffer native;
    weft_buffer *wrapped = NULL;
    WF_OK(t, weft_buffer_native(view, &native));
    WF_EQUAL(t, native.size, view.size);
    WF_OK(t, weft_buffer_wrap(queue, &native, &wrapped));
    wf_defer(t, release_buffer, wrapped);
    return weft_whole(wrapped);
}

static void handles_last(wf_test *t) {
    void *handle = handle_of(t, t->queue);
    if (t->info->features & WEFT_FEATURE_TIMESTAMPS) {
        wf_event(t, t->queue, true);
    }
    WF_EXPECT(t, handle_of(t, t->queue) == handle);
    WF_EXPECT(t, handle_of(t, stranger_on(t, t->queue)) == handle);
    weft_native_device native;
    WF_OK(t, weft_device_native(t->device, &native));
    /* A runtime for HIP source has no contexts. */
    WF_EXPECT(t, native.context || t->info->native_language == WEFT_LANGUAGE_HIP);
}

/* Each round leaves dispatches held for a batch, and the buffer with another queue. */
static void work_between_dispatches(wf_test *t) {
    weft_queue *stranger = stranger_on(t, t->queue);
    weft_queue *other = wf_queue(t);
    weft_view view = wf_words(t, COUNT, 1);
    WF_OK(t, weft_native_barrier(t->queue, &view, 1));
    weft_view alias = alias_of(t, stranger, view);
    uint32_t want = 1;
    for (uint32_t round = 0; round < 4; round++) {
        wf_slow_affine(t, other, view, view, 7, round);
        want = want * 7 + round;
        for (uint32_t i = 0; i < 10 * round; i++) {
            wf_affine(t, t->queue, view, view, 3, i);
            want = want * 3 + i;
        }
        weft_view views[] = {view, wf_words(t, 1, 0)};
        WF_OK(t, weft_native_barrier(t->queue, views, 2));
        wf_slow_affine(t, stranger, alias, alias, 5, 1);
        WF_OK(t, weft_native_barrier(stranger, NULL, 0));
        WF_OK(t, weft_native_barrier(t->queue, views, 2));
        want = want * 5 + 1;
    }
    wf_expect_filled(t, "result", view, want);
}

static void wrapped_at_any_offset(wf_test *t) {
    handle_of(t, t->queue);
    for (uint32_t misalignment = 1; misalignment <= 64; misalignment *= 2) {
        wf_context(t, "%u bytes off", misalignment);
        weft_view view = wf_guarded(t, NULL, SIZE, misalignment);
        WF_OK(t, weft_native_barrier(t->queue, &view, 1));
        weft_view alias = alias_of(t, t->queue, view);
        WF_OK(t, weft_fill(t->queue, alias, 0x01020304));
        weft_status status =
            wf_try_affine(t->queue, wf_affine_kernel(t), alias, alias, (wf_affine_push){2, 1, 0});
        WF_EQUAL(t, status, misalignment < 4 ? WEFT_ERROR_INVALID : WEFT_OK);
        WF_OK(t, weft_wait(t->queue));
        wf_expect_filled(t, "result", view, misalignment < 4 ? 0x01020304 : 0x02040609);
    }
}

static void two_ranges_of_one_handle(wf_test *t) {
    handle_of(t, t->queue);
    weft_view both = wf_words(t, 2ULL * COUNT, 3);
    weft_view halves[] = {weft_slice(both.buffer, both.offset, SIZE),
                          weft_slice(both.buffer, both.offset + SIZE, SIZE)};
    WF_OK(t, weft_native_barrier(t->queue, &both, 1));
    wf_affine(t, t->queue, alias_of(t, t->queue, halves[0]), alias_of(t, t->queue, halves[1]), 2,
              1);
    WF_OK(t, weft_wait(t->queue));
    wf_expect_filled(t, "result", halves[0], 7);
}

static void wrapped_beside_its_owner(wf_test *t) {
    handle_of(t, t->queue);
    weft_view both = wf_words(t, 2ULL * COUNT, 3);
    weft_view first = weft_slice(both.buffer, both.offset, SIZE);
    WF_OK(t, weft_native_barrier(t->queue, &both, 1));
    wf_affine(t, t->queue, first,
              alias_of(t, t->queue, weft_slice(both.buffer, both.offset + SIZE, SIZE)), 2, 1);
    wf_expect_filled(t, "result", first, 7);
}

/* One kernel takes turns on such a buffer and on one of Weft's. */
static void launch_on_a_stream(wf_test *t) {
    void *stream = handle_of(t, t->queue);
    weft_view view = wf_words(t, COUNT, 2);
    weft_native_buffer native;
    WF_OK(t, weft_native_barrier(t->queue, &view, 1));
    WF_OK(t, weft_buffer_native(view, &native));
    const weft_view bare = {.offset = native.address, .size = SIZE};
    const weft_binding bindings[] = {weft_bind(0, bare), weft_bind(1, bare)};
    const wf_affine_push push = {3, 1, 0};
    const weft_arguments arguments = {bindings, 2, &push, .push_size = sizeof push};
    weft_status status = weft_dispatch_native(stream, wf_affine_kernel(t),
                                              weft_grid1(COUNT / WF_AFFINE_GROUP), &arguments);
    if (native.handle) { /* only CUDA and HIP have streams, and buffers that are bare addresses */
        WF_REFUSED(t, status, WEFT_ERROR_UNSUPPORTED, "no streams");
        return;
    }
    WF_OK(t, status);
    wf_affine(t, t->queue, view, view, 2, 0);
    wf_expect_filled(t, "result", view, 14);
}

static void wrapped_without_address(wf_test *t) {
    handle_of(t, t->queue);
    weft_view view = wf_words(t, COUNT, 1);
    weft_view own = wf_words(t, COUNT, 0);
    weft_native_buffer native;
    weft_buffer *wrapped = NULL;
    WF_OK(t, weft_native_barrier(t->queue, &view, 1));
    WF_OK(t, weft_buffer_native(view, &native));
    native.address = native.handle ? 0 : native.address;
    WF_OK(t, weft_buffer_wrap(t->queue, &native, &wrapped));
    wf_defer(t, release_buffer, wrapped);
    for (int round = 0; round < 3; round++) {
        wf_affine(t, t->queue, own, weft_whole(wrapped), 2, 0);
        wf_affine(t, t->queue, own, own, 1, 1);
        wf_affine(t, t->queue, weft_whole(wrapped), own, 1, 0);
    }
    WF_OK(t, weft_wait(t->queue));
    wf_expect_filled(t, "result", view, 15);
}

static void count_release(void *releases) {
    ++*(int *)releases;
}

static void owner_told_when_done(wf_test *t) {
    static int releases; /* a failed case may be told after it has ended */
    releases = 0;
    handle_of(t, t->queue);
    weft_view view = wf_words(t, COUNT, 2);
    weft_native_buffer native;
    weft_buffer *wrapped = NULL;
    WF_OK(t, weft_native_barrier(t->queue, &view, 1));
    WF_OK(t, weft_buffer_native(view, &native));
    native.release = count_release;
    native.owner = &releases;
    WF_OK(t, weft_buffer_wrap(t->queue, &native, &wrapped));
    WF_OK(t, weft_graph_begin(t->queue));
    wf_slow_affine(t, t->queue, weft_whole(wrapped), weft_whole(wrapped), 3, 1);
    size_t mark = wf_mark(t);
    weft_graph *graph = wf_end_graph(t, t->queue);
    weft_buffer_release(wrapped);
    WF_OK(t, weft_graph_replay(t->queue, graph));
    WF_OK(t, weft_wait(t->queue));
    WF_EQUAL(t, releases, 0);
    wf_release_since(t, mark);
    WF_OK(t, weft_wait(t->queue));
    WF_EQUAL(t, releases, 1);
    wf_expect_filled(t, "result", view, 7);
}

static void refusals(wf_test *t) {
    handle_of(t, t->queue);
    weft_view view = wf_words(t, COUNT, 0);
    weft_native_buffer native = {.size = SIZE};
    weft_buffer *buffer = NULL;
    weft_device *device = NULL;
    void *data = NULL;
    WF_REFUSED(t, weft_buffer_wrap(t->queue, &native, &buffer), WEFT_ERROR_INVALID, "wrap");
    WF_OK(t, weft_buffer_native(view, &native));
    native.size = UINT64_MAX;
    WF_REFUSED(t, weft_buffer_wrap(t->queue, &native, &buffer), WEFT_ERROR_INVALID, "size");
    WF_REFUSED(t, weft_buffer_map(alias_of(t, t->queue, view).buffer, &data),
               WEFT_ERROR_UNSUPPORTED, "wrapped");
    WF_OK(t, weft_fill(t->queue, alias_of(t, t->queue, weft_slice(view.buffer, 0, 0)), 1));
    weft_view outside = weft_slice(view.buffer, 1, SIZE);
    WF_REFUSED(t, weft_native_barrier(t->queue, &outside, 1), WEFT_ERROR_INVALID, "outside");
    const weft_native_device nothing = {.ordinal = UINT32_MAX};
    WF_REFUSED(t, weft_device_wrap("glide", &nothing, &device), WEFT_ERROR_INVALID, "glide");
    WF_EXPECT(t, weft_device_wrap(t->info->backend, &nothing, &device) != WEFT_OK && !device);
    WF_OK(t, weft_graph_begin(t->queue));
    weft_status status = weft_native_barrier(t->queue, &view, 1);
    wf_end_graph(t, t->queue);
    WF_EQUAL(t, status, WEFT_ERROR_INVALID);
    wf_expect_usable(t);
}

const wf_case wf_interop_cases[] = {
    WF_CASE(handles_last),
    WF_CASE(work_between_dispatches),
    WF_CASE(launch_on_a_stream),
    WF_CASE(wrapped_at_any_offset),
    WF_CASE(two_ranges_of_one_handle),
    WF_CASE(wrapped_beside_its_owner),
    WF_CASE(wrapped_without_address),
    WF_CASE(owner_told_when_done),
    WF_CASE(refusals),
    {0},
};
