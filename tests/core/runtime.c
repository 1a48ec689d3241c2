/* Submission, memory and failure, as the backend sees them. */
#include "tests/core/model.h"

#include "backends/backend.h"
#include "base/platform.h"

#include <stdlib.h>
#include <string.h>

enum { MIB = 1 << 20 };

/* The linker's --wrap sends the core's allocations here. */
static _Atomic uint64_t host_allocations;
void *real_malloc(size_t size) __asm__("__real_malloc");
void *real_calloc(size_t count, size_t size) __asm__("__real_calloc");
void *real_realloc(void *memory, size_t size) __asm__("__real_realloc");
void *counted_malloc(size_t size) __asm__("__wrap_malloc");
void *counted_calloc(size_t count, size_t size) __asm__("__wrap_calloc");
void *counted_realloc(void *memory, size_t size) __asm__("__wrap_realloc");

void *counted_malloc(size_t size) {
    host_allocations++;
    return real_malloc(size);
}

void *counted_calloc(size_t count, size_t size) {
    host_allocations++;
    return real_calloc(count, size);
}

void *counted_realloc(void *memory, size_t size) {
    host_allocations++;
    return real_realloc(memory, size);
}

static void count_up(const fixture *f, weft_buffer *buffer, unsigned dispatches) {
    for (unsigned i = 0; i < dispatches; i++) {
        OK(model_dispatch(f->queue, f->kernel, weft_slice(buffer, 0, 4), weft_slice(buffer, 16, 4),
                          i));
    }
}

static void dispatch_allocates_nothing_and_stays_bounded(void **state) {
    const fixture *f = *state;
    weft_buffer *buffer = model_buffer(f->queue, 32);
    count_up(f, buffer, 4 * WF_MAX_IN_FLIGHT);
    uint64_t before = host_allocations;
    assert_true(before > 0);
    count_up(f, buffer, 8 * WF_MAX_IN_FLIGHT);
    assert_int_equal(host_allocations, before);
    assert_true(model.most_in_flight < WF_MAX_IN_FLIGHT);
    weft_buffer_release(buffer);
}

static void work_starts_with_no_further_call(void **state) {
    const fixture *f = *state;
    weft_buffer *buffer = model_buffer(f->queue, 32);
    for (unsigned round = 0; round < 50; round++) {
        OK(weft_wait(f->queue));
        count_up(f, buffer, 1);
        assert_int_equal(model.submitted, model.enqueued); /* on an idle queue, at once */
        count_up(f, buffer, 5);
        for (unsigned naps = 0; naps < 100000 && model.submitted < model.enqueued; naps++) {
            wf_sleep_ns(100000);
        }
        assert_int_equal(model.submitted, model.enqueued);
        wf_sleep_ns(round % 10 * 1000000); /* some rounds find the flush timer asleep */
    }
    weft_buffer_release(buffer);
}

static void a_released_buffer_is_reused_while_in_flight(void **state) {
    const fixture *f = *state;
    model.stalled = true;
    weft_buffer_release(model_buffer(f->queue, 4 * MIB));
    uint64_t before = model.allocations;
    for (unsigned i = 0; i < 10; i++) {
        weft_buffer_release(model_buffer(f->queue, 4 * MIB));
    }
    assert_int_equal(model.allocations, before);
    model.stalled = false;
}

static void running_out_of_memory_empties_the_pool_first(void **state) {
    const fixture *f = *state;
    model.memory_limit = 64 * MIB;
    weft_buffer_release(model_buffer(f->queue, 40 * MIB));
    weft_buffer *kept = model_buffer(f->queue, 32 * MIB);
    weft_buffer *refused = kept;
    assert_int_equal(weft_buffer_create(f->queue, 40 * MIB, NULL, &refused),
                     WEFT_ERROR_OUT_OF_MEMORY);
    assert_null(refused);
    assert_non_null(strstr(weft_last_error(), "41943040 bytes of device memory"));
    uint32_t word = 0;
    OK(weft_fill(f->queue, weft_whole(kept), 7));
    OK(weft_read(f->queue, weft_slice(kept, 400, 4), &word));
    assert_int_equal(word, 7);
    weft_buffer_release(kept);
    OK(weft_device_trim(f->device));
    assert_true(model.allocated < MIB);
}

static void a_kernel_outlives_its_release_until_its_work_ends(void **state) {
    fixture *f = *state;
    weft_buffer *buffer = model_buffer(f->queue, 32);
    model.stalled = true;
    count_up(f, buffer, 3);
    weft_kernel_release(f->kernel);
    f->kernel = NULL;
    weft_event *event = NULL;
    OK(weft_event_record(f->queue, NULL, &event));
    assert_int_equal(weft_event_wait(event, 0), WEFT_TIMEOUT);
    assert_int_equal(weft_event_wait(event, 1000000), WEFT_TIMEOUT);
    assert_int_equal(model.programs, 1);
    model.stalled = false;
    OK(weft_event_wait(event, WEFT_FOREVER));
    assert_int_equal(model.programs, 0);
    weft_event_release(event);
    weft_buffer_release(buffer);
}

static void released_graphs_do_not_pile_up(void **state) {
    const fixture *f = *state;
    enum { ROUNDS = 2000, MOST_PENDING = 260 };
    weft_buffer *buffer = model_buffer(f->queue, 32);
    model.lazy = true;
    for (unsigned i = 0; i < ROUNDS; i++) {
        weft_graph *graph = NULL;
        OK(weft_graph_begin(f->queue));
        count_up(f, buffer, 1);
        OK(weft_graph_end(f->queue, &graph));
        OK(weft_graph_replay(f->queue, graph));
        weft_graph_release(graph);
        assert_true(model.graphs < MOST_PENDING);
    }
    assert_true(model.graphs > MOST_PENDING / 2); /* The host still runs ahead of the device. */
    weft_buffer_release(buffer);
}

static void a_lost_device_stays_lost_and_can_be_released(void **state) {
    const fixture *f = *state;
    weft_buffer *buffer = model_buffer(f->queue, 32);
    uint32_t word = 42;
    count_up(f, buffer, 3);
    OK(weft_read_async(f->queue, weft_slice(buffer, 0, 4), &word));
    model.broken = true;
    assert_int_equal(weft_wait(f->queue), WEFT_ERROR_DEVICE_LOST);
    assert_int_equal(weft_fill(f->queue, weft_whole(buffer), 0), WEFT_ERROR_DEVICE_LOST);
    assert_string_equal(weft_last_error(), "model is lost: the model broke");
    assert_int_equal(word, 42);
    weft_buffer_release(buffer);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        MODEL_TEST(dispatch_allocates_nothing_and_stays_bounded),
        MODEL_TEST(work_starts_with_no_further_call),
        MODEL_TEST(a_released_buffer_is_reused_while_in_flight),
        MODEL_TEST(running_out_of_memory_empties_the_pool_first),
        MODEL_TEST(a_kernel_outlives_its_release_until_its_work_ends),
        MODEL_TEST(released_graphs_do_not_pile_up),
        MODEL_TEST(a_lost_device_stays_lost_and_can_be_released),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
