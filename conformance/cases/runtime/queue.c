/* Queues, events, timestamps and copies between devices. */
#include "conformance/cases/steps.h"

#include <math.h>
#include <time.h>

enum { COUNT = 256, SIZE = 4 * COUNT };

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void pause_for(double seconds) {
    int64_t ns = (int64_t)(seconds * 1e9);
    nanosleep(&(struct timespec){ns / 1000000000, ns % 1000000000}, NULL);
}

static void as_many_as_stated(wf_test *t) {
    weft_view view = wf_words(t, COUNT, 0);
    for (int round = 0; round < 3; round++) {
        size_t mark = wf_mark(t);
        for (int i = 1; i < WEFT_MAX_QUEUES; i++) {
            weft_queue *queue = wf_queue(t);
            WF_EXPECT(t, weft_queue_device(queue) == t->device);
            wf_affine(t, queue, view, view, 2, 1);
        }
        weft_queue *extra = NULL;
        WF_REFUSED(t, weft_queue_create(t->device, &extra), WEFT_ERROR_UNSUPPORTED, "queue");
        wf_release_since(t, mark);
    }
    wf_expect_filled(t, "result", view, (1U << 3 * (WEFT_MAX_QUEUES - 1)) - 1);
}

static void released_in_flight(wf_test *t) {
    weft_view view = wf_words(t, COUNT, 2);
    weft_event *event = NULL;
    size_t mark = wf_mark(t);
    weft_queue *queue = wf_queue(t);
    wf_slow_affine(t, queue, view, view, 3, 1);
    wf_event(t, queue, false);
    WF_OK(t, weft_event_record(queue, NULL, &event));
    wf_release_since(t, mark);
    wf_affine(t, wf_queue(t), view, view, 2, 0);
    WF_OK(t, weft_event_wait(event, WEFT_FOREVER));
    weft_event_release(event);
    wf_expect_filled(t, "result", view, 14);
}

/* A buffer's zeroing or first contents reach a queue other than the one that created it. */
static void creation_seen_by_other_queues(wf_test *t) {
    weft_queue *other = wf_queue(t);
    weft_view busy = wf_words(t, COUNT, 0);
    weft_view results[] = {wf_output(t, SIZE), wf_output(t, SIZE)};
    const void *data = wf_random_bytes(t, SIZE);
    wf_leave_dirty_memory(t, SIZE);
    wf_slow_affine(t, t->queue, busy, busy, 1, 0);
    wf_affine(t, other, results[0], weft_whole(wf_buffer(t, SIZE, NULL)), 1, 1);
    wf_affine(t, other, results[1], wf_input(t, data, SIZE), 1, 0);
    wf_expect_filled(t, "from a zeroed buffer", results[0], 1);
    wf_expect_exact(t, "from a buffer with data", WEFT_TYPE_U32, results[1], data);
}

static void event_on_idle_queue(wf_test *t) {
    weft_event *event = wf_event(t, wf_queue(t), false);
    WF_OK(t, weft_event_wait(event, WEFT_FOREVER));
    WF_OK(t, weft_event_wait(event, 0));
    WF_OK(t, weft_queue_wait_event(t->queue, event));
    wf_expect_usable(t);
}

/* Work must finish even if the program only polls, and never blocks. */
static void poll_and_time_out(wf_test *t) {
    if (t->info->limits.max_loop_iterations) {
        wf_test_skip(t, "on a driver that limits loops, dispatching a slow kernel waits for it");
    }
    const uint64_t timeouts[] = {0, 1000};
    weft_view view = wf_words(t, COUNT, 0);
    for (size_t i = 0; i < WF_LENGTH(timeouts); i++) {
        weft_event *event = NULL;
        weft_status status = WEFT_OK;
        for (int attempt = 0; attempt < 20 && status == WEFT_OK; attempt++) {
            for (int k = 0; k <= attempt; k++) {
                wf_slow_affine(t, t->queue, view, view, 1, 1);
            }
            event = wf_event(t, t->queue, false);
            status = weft_event_wait(event, timeouts[i]);
        }
        WF_EQUAL(t, status, WEFT_TIMEOUT);
        while ((status = weft_event_wait(event, timeouts[i])) == WEFT_TIMEOUT) {
            pause_for(0.001);
        }
        WF_OK(t, status);
    }
}

/* The queues share no buffer, so only the event can order them. */
static void wait_across_queues(wf_test *t) {
    weft_queue *other = wf_queue(t);
    weft_view slow = wf_words(t, COUNT, 0);
    weft_view quick = wf_words(t, COUNT, 0);
    wf_affine(t, other, quick, quick, 1, 1);
    WF_OK(t, weft_wait(other));
    wf_slow_affine(t, t->queue, slow, slow, 1, 1);
    weft_event *event = wf_event(t, t->queue, false);
    WF_OK(t, weft_queue_wait_event(other, event));
    wf_affine(t, other, quick, quick, 1, 1);
    WF_OK(t, weft_wait(other));
    WF_OK(t, weft_event_wait(event, 0));
    wf_expect_filled(t, "result", quick, 2);
}

static void wait_across_devices(wf_test *t) {
    weft_queue *foreign = weft_device_queue(wf_device(t, t->selector));
    weft_view view = wf_words(t, COUNT, 0);
    wf_slow_affine(t, t->queue, view, view, 1, 1);
    weft_event *event = wf_event(t, t->queue, false);
    WF_OK(t, weft_queue_wait_event(foreign, event));
    WF_OK(t, weft_event_wait(event, 0));
}

/* Device time lies within the host's time around it, and adds up. Most of the host's time in the
 * best of several tries is device time, which shows that the unit is right. */
static void timestamps(wf_test *t) {
    weft_view view = wf_words(t, COUNT, 0);
    double best_share = 0;
    for (int attempt = 0; attempt < 20 && best_share < 0.3; attempt++) {
        double host_start = now();
        weft_event *events[3] = {wf_event(t, t->queue, true)};
        for (int i = 1; i < 3; i++) {
            wf_slow_affine(t, t->queue, view, view, 1, 1);
            events[i] = wf_event(t, t->queue, true);
        }
        double first = 0, second = 0, both = 0;
        WF_OK(t, weft_event_elapsed(events[0], events[2], &both));
        double host = now() - host_start;
        WF_OK(t, weft_event_elapsed(events[0], events[1], &first));
        WF_OK(t, weft_event_elapsed(events[1], events[2], &second));
        wf_context(t, "%g s and %g s, %g s together, %g s on the host", first, second, both, host);
        WF_EXPECT(t, first > 0 && second > 0 && both <= 1.01 * host);
        WF_EXPECT(t, first + second > 0.99 * both && first + second < 1.01 * both);
        best_share = both / host > best_share ? both / host : best_share;
    }
    WF_EXPECT(t, best_share >= 0.3);
    double seconds = 0;
    WF_REFUSED(
        t, weft_event_elapsed(wf_event(t, t->queue, false), wf_event(t, t->queue, true), &seconds),
        WEFT_ERROR_INVALID, "timed");
}

/* Dispatches a run that ends with one long kernel, stays away from Weft for `pause`, and gives the
 * time that a wait then takes. */
static double wait_after_pause(wf_test *t, weft_view view, int run, uint32_t load, double pause) {
    bool cpu = t->info->type == WEFT_DEVICE_CPU;
    wf_affine_push push = {1, 1, cpu ? 20000 : 100000 * load};
    for (int i = 0; i < run; i++) {
        wf_affine(t, t->queue, view, view, 1, 1);
    }
    WF_RUN_PUSH(t, wf_affine_kernel(t), cpu ? load : 1, push, view, view);
    pause_for(pause);
    double start = now();
    WF_OK(t, weft_wait(t->queue));
    return now() - start;
}

static double least_time(wf_test *t, weft_view view, uint32_t load) {
    double least = INFINITY;
    for (int i = 0; i < 3; i++) {
        double start = now();
        wait_after_pause(t, view, 0, load, 0);
        least = fmin(least, now() - start);
    }
    return least;
}

/* Work that is held back until the wait takes its full time in every try, however long the pause.
 * It is made long enough to dwarf what a wait costs on a busy machine. */
static void starts_without_flush(wf_test *t) {
    const int runs[] = {0, 1, 7, 100, 1003};
    weft_view view = wf_words(t, COUNT, 0);
    uint32_t load = 1;
    double work = least_time(t, view, load);
    while (work < 0.08 && load < 10000) {
        load *= 2;
        work = least_time(t, view, load);
    }
    for (size_t i = 0; i < WF_LENGTH(runs); i++) {
        double pause = 2 * work;
        while (wait_after_pause(t, view, runs[i], load, pause) > work / 3) {
            pause *= 2;
            if (pause > 20 + 100 * work) {
                wf_test_fail(t, "a run of %d dispatches did not end unaided", runs[i] + 1);
            }
        }
    }
}

static void release_buffer(void *buffer) {
    weft_buffer_release(buffer);
}

/* Copies to the other device and back, once on each device's queue, between kernels. */
static void copy_through(wf_test *t, weft_device *other) {
    const uint32_t counts[] = {1, COUNT, 3000001};
    weft_queue *foreign = weft_device_queue(other);
    for (size_t i = 0; i < 2 * WF_LENGTH(counts); i++) {
        size_t mark = wf_mark(t);
        uint64_t size = 4ULL * counts[i / 2];
        wf_context(t, "%s, %u words", weft_device_get_info(other)->name, counts[i / 2]);
        weft_buffer *there = NULL;
        WF_OK(t, weft_buffer_create(foreign, size + 3, NULL, &there));
        wf_defer(t, release_buffer, there);
        uint32_t *want = wf_random_bytes(t, size);
        weft_view source = wf_input(t, want, size);
        weft_view first = weft_slice(source.buffer, source.offset, 4);
        weft_view result = wf_output(t, size);
        wf_slow_affine(t, t->queue, first, first, 1, 1);
        want[0]++;
        WF_OK(t, weft_copy(i % 2 ? foreign : t->queue, weft_slice(there, 3, size), source));
        WF_OK(t, weft_fill(t->queue, source, 0));
        WF_OK(t, weft_copy(i % 2 ? foreign : t->queue, result, weft_slice(there, 3, size)));
        wf_expect_exact(t, "result", WEFT_TYPE_U32, result, want);
        wf_release_since(t, mark);
    }
}

static void copy_between_devices(wf_test *t) {
    copy_through(t, wf_device(t, t->selector));
}

static void copy_between_backends(wf_test *t) {
    weft_device *other = wf_other_backend(t);
    if (!other) {
        wf_test_skip(t, "needs a device of a second backend");
    }
    copy_through(t, other);
}

const wf_case wf_queue_cases[] = {
    WF_CASE(as_many_as_stated),
    WF_CASE(released_in_flight),
    WF_CASE(creation_seen_by_other_queues),
    WF_CASE(event_on_idle_queue),
    WF_CASE(poll_and_time_out),
    WF_CASE(wait_across_queues),
    WF_CASE(wait_across_devices),
    WF_CASE(timestamps, .needs = WEFT_FEATURE_TIMESTAMPS),
    WF_CASE(starts_without_flush),
    WF_CASE(copy_between_devices),
    WF_CASE(copy_between_backends),
    {0},
};
