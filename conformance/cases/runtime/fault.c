/* Kernels that go wrong. Each of these cases leaves its process unfit for another. */
#include "conformance/cases/steps.h"

static void long_kernel_times_out(wf_test *t) {
    if (t->info->limits.max_loop_iterations) { /* There a dispatch blocks to check its loops. */
        wf_test_skip(t, "needs a driver that does not limit loops");
    }
    bool cpu = t->info->type == WEFT_DEVICE_CPU;
    weft_view view = wf_words(t, WF_AFFINE_GROUP, 0);
    wf_affine_push push = {1, 1, cpu ? 60000 : 100000000};
    wf_affine(t, t->queue, view, view, 1, 1);
    wf_abandon_process(t);
    WF_RUN_PUSH(t, wf_affine_kernel(t), cpu ? 60000 : 1, push, view, view);
    weft_event *event = wf_event(t, t->queue, false);
    WF_REFUSED(t, weft_event_wait(event, 20000000), WEFT_TIMEOUT, "");
    WF_REFUSED(t, weft_event_wait(event, 0), WEFT_TIMEOUT, "");
}

static void expect_lost(wf_test *t, weft_queue *other, weft_view view) {
    uint32_t words[1];
    weft_buffer *buffer = NULL;
    WF_REFUSED(t, weft_wait(other), WEFT_ERROR_DEVICE_LOST, "lost");
    WF_REFUSED(t, weft_fill(other, view, 0), WEFT_ERROR_DEVICE_LOST, "lost");
    WF_REFUSED(t, weft_read(t->queue, view, words), WEFT_ERROR_DEVICE_LOST, "lost");
    WF_REFUSED(t, weft_buffer_create(t->queue, 4, NULL, &buffer), WEFT_ERROR_DEVICE_LOST, "lost");
    WF_REFUSED(t, wf_try_affine(t->queue, wf_affine_kernel(t), view, view, (wf_affine_push){0}),
               WEFT_ERROR_DEVICE_LOST, "lost");
}

static void expect_transfers(wf_test *t, weft_queue *queue) {
    weft_buffer *buffer = NULL;
    uint32_t word = 0;
    WF_OK(t, weft_buffer_create(queue, 4, NULL, &buffer));
    WF_OK(t, weft_fill(queue, weft_whole(buffer), 7));
    WF_OK(t, weft_read(queue, weft_whole(buffer), &word));
    WF_EQUAL(t, word, 7);
}

/* A kernel stores through an address that no buffer has. The error lasts, objects can still be
 * released, and a device of another backend carries on. */
static void kernel_fault(wf_test *t) {
    if (t->info->type != WEFT_DEVICE_DISCRETE_GPU) {
        wf_test_skip(t, "needs a discrete GPU");
    }
    wf_abandon_process(t);
    weft_device *bystander = wf_other_backend(t);
    size_t mark = wf_mark(t);
    weft_queue *other = wf_queue(t);
    weft_view view = wf_words(t, 1, 0);
    wf_expect_usable(t);
    WF_OK(t, weft_graph_begin(other));
    wf_affine(t, other, view, view, 1, 1);
    WF_OK(t, weft_graph_replay(other, wf_end_graph(t, other)));
    WF_OK(t, weft_wait(other));

    /* The list is empty, and the place for the results is the fault. */
    const uint64_t push[] = {0, 16, 0};
    weft_kernel_options options = wf_kernel_options(t, "language/addresses.comp");
    wf_launch(t, t->queue, wf_kernel_from(t, &options), weft_grid1(1), push, sizeof push, NULL, 0);
    weft_event *event = NULL;
    weft_status status = weft_event_record(t->queue, NULL, &event);
    WF_EXPECT(t, status == WEFT_OK || status == WEFT_ERROR_DEVICE_LOST);
    WF_REFUSED(t, weft_wait(t->queue), WEFT_ERROR_DEVICE_LOST, "lost");
    if (event) {
        WF_REFUSED(t, weft_event_wait(event, WEFT_FOREVER), WEFT_ERROR_DEVICE_LOST, "lost");
    }
    expect_lost(t, other, view);
    weft_event_release(event);
    wf_release_since(t, mark);
    if (bystander) {
        expect_transfers(t, weft_device_queue(bystander));
    }
}

const wf_case wf_alone_fault_cases[] = {
    WF_CASE(long_kernel_times_out),
    WF_CASE(kernel_fault, .needs = WEFT_FEATURE_BUFFER_ADDRESS),
    {0},
};
