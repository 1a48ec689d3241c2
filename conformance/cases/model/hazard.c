/* Commands behave as if they ran in order, on one queue or two, with no barrier from the user. */
#include "conformance/cases/steps.h"

enum { COUNT = 256, SIZE = 4 * COUNT };

typedef enum command { DISPATCH, COPY, REPLAY, HOST, FILL, COMMAND_COUNT } command;
static const char *const command_names[] = {"dispatch", "copy", "replay", "host transfer", "fill"};

static const bool two_queues = true;

static weft_queue *second_queue(wf_test *t) {
    return t->data ? wf_queue(t) : t->queue;
}

/* Copies a view with any command that can read. */
static void move(wf_test *t, weft_queue *queue, command how, weft_view to, weft_view from) {
    uint32_t words[COUNT];
    if (how == DISPATCH) {
        wf_affine(t, queue, to, from, 1, 0);
    } else if (how == COPY) {
        WF_OK(t, weft_copy(queue, to, from));
    } else if (how == REPLAY) {
        WF_OK(t, weft_graph_begin(queue));
        wf_affine(t, queue, to, from, 1, 0);
        WF_OK(t, weft_graph_replay(queue, wf_end_graph(t, queue)));
    } else {
        WF_OK(t, weft_read(queue, from, words));
        WF_OK(t, weft_write(queue, to, words));
    }
}

/* Sets each word of `to` to `value`, which `source` holds too, and waits for nothing. */
static void overwrite(wf_test *t, weft_queue *queue, command how, weft_view to, weft_view source,
                      uint32_t value) {
    uint32_t words[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        words[i] = value;
    }
    if (how == HOST) {
        WF_OK(t, weft_write(queue, to, words));
    } else if (how == FILL) {
        WF_OK(t, weft_fill(queue, to, value));
    } else {
        move(t, queue, how, to, source);
    }
}

static void read_after_write(wf_test *t) {
    weft_queue *queue = second_queue(t);
    for (command how = 0; how < FILL; how++) {
        wf_context(t, "%s", command_names[how]);
        weft_view middle = wf_words(t, COUNT, 0);
        weft_view result = wf_output(t, SIZE);
        wf_slow_affine(t, t->queue, middle, wf_words(t, COUNT, 2), 3, 1);
        move(t, queue, how, result, middle);
        wf_expect_filled(t, "result", result, 7);
    }
}

static void write_after_read(wf_test *t) {
    weft_queue *queue = second_queue(t);
    weft_view nines = wf_words(t, COUNT, 9);
    for (command how = 0; how < COMMAND_COUNT; how++) {
        wf_context(t, "%s", command_names[how]);
        weft_view source = wf_words(t, COUNT, 2);
        weft_view result = wf_output(t, SIZE);
        wf_slow_affine(t, t->queue, result, source, 3, 1);
        overwrite(t, queue, how, source, nines, 9);
        wf_expect_filled(t, "result", result, 7);
        wf_expect_filled(t, "source", source, 9);
    }
}

static void write_after_write(wf_test *t) {
    weft_queue *queue = second_queue(t);
    weft_view nines = wf_words(t, COUNT, 9);
    for (command how = 0; how < COMMAND_COUNT; how++) {
        wf_context(t, "%s", command_names[how]);
        weft_view result = wf_output(t, SIZE);
        wf_slow_affine(t, t->queue, result, wf_words(t, COUNT, 2), 3, 1);
        overwrite(t, queue, how, result, nines, 9);
        wf_expect_filled(t, "result", result, 9);
    }
}

/* The earlier command is a transfer, which is held up behind a slow kernel. */
static void dispatch_after_transfer(wf_test *t) {
    weft_queue *queue = second_queue(t);
    weft_view nines = wf_words(t, COUNT, 9);
    for (command how = 0; how < COMMAND_COUNT; how++) {
        wf_context(t, "%s", command_names[how]);
        weft_view middle = wf_words(t, COUNT, 0);
        weft_view result = wf_output(t, SIZE);
        wf_slow_affine(t, t->queue, middle, middle, 1, 1);
        overwrite(t, t->queue, how, middle, nines, 9);
        wf_affine(t, queue, result, middle, 2, 0);
        wf_expect_filled(t, "result", result, 18);
    }
}

/* A write waits for every earlier reader, not only the latest. */
static void write_after_several_reads(wf_test *t) {
    weft_queue *other = second_queue(t);
    weft_view source = wf_words(t, COUNT, 2);
    weft_view slow = wf_output(t, SIZE);
    weft_view quick = wf_output(t, SIZE);
    wf_slow_affine(t, t->queue, slow, source, 1, 1);
    wf_affine(t, other, quick, source, 1, 2);
    WF_OK(t, weft_fill(other, source, 0));
    wf_expect_filled(t, "slow reader's result", slow, 3);
    wf_expect_filled(t, "quick reader's result", quick, 4);
}

static void views_that_share_a_word(wf_test *t) {
    weft_buffer *buffer = wf_buffer(t, 2ULL * SIZE, NULL);
    weft_view result = wf_output(t, SIZE);
    wf_slow_affine(t, t->queue, weft_slice(buffer, 0, SIZE), wf_words(t, COUNT, 2), 3, 1);
    wf_affine(t, t->queue, result, weft_slice(buffer, SIZE - 4, SIZE), 1, 0);
    const uint32_t want[COUNT] = {7};
    wf_expect_exact(t, "result", WEFT_TYPE_U32, result, want);
}

static void long_chain(wf_test *t) {
    const weft_view views[] = {wf_words(t, COUNT, 1), wf_words(t, COUNT, 1)};
    uint32_t want = 1;
    for (uint32_t i = 0; i < 5000; i++) {
        wf_affine(t, t->queue, views[(i + 1) % 2], views[i % 2], 3, i);
        want = 3 * want + i;
    }
    wf_expect_filled(t, "result", views[0], want);
}

/* What is released in flight must neither vanish nor be handed to a new buffer too early. */
static void buffers_released_in_flight(wf_test *t) {
    weft_queue *queue = second_queue(t);
    weft_view result = wf_output(t, SIZE);
    weft_view source = wf_own_words(t, COUNT, 2);
    weft_view written = wf_own_words(t, COUNT, 0);
    wf_drain_pool(t, SIZE);
    wf_slow_affine(t, t->queue, result, source, 3, 1);
    wf_slow_affine(t, t->queue, written, source, 3, 1);
    weft_buffer_release(source.buffer);
    weft_buffer_release(written.buffer);

    weft_buffer *successors[4];
    for (size_t i = 0; i < WF_LENGTH(successors); i++) {
        WF_OK(t, weft_buffer_create(queue, SIZE, NULL, &successors[i]));
    }
    wf_expect_filled(t, "result", result, 7);
    for (size_t i = 0; i < WF_LENGTH(successors); i++) {
        wf_expect_filled(t, "new buffer", weft_whole(successors[i]), 0);
        weft_buffer_release(successors[i]);
    }
}

static void kernel_released_in_flight(wf_test *t) {
    weft_view view = wf_words(t, COUNT, 2);
    size_t mark = wf_mark(t);
    weft_kernel *kernel = wf_specialized(t, "model/affine.comp", NULL, 0);
    WF_OK(t, wf_try_affine(t->queue, kernel, view, view, (wf_affine_push){1, 0, 0}));
    wf_slow_affine(t, t->queue, view, view, 3, 1);
    for (int i = 0; i < 100; i++) {
        WF_OK(t, wf_try_affine(t->queue, kernel, view, view, (wf_affine_push){1, 1, 0}));
    }
    wf_release_since(t, mark);
    for (int i = 0; i < 100; i++) {
        wf_affine(t, t->queue, view, view, 1, 1);
    }
    wf_expect_filled(t, "result", view, 207);
}

#define ON_ONE_QUEUE_AND_TWO(function)                                                             \
    WF_CASE(function), {                                                                           \
#function "_across_queues", function, 0, &two_queues                                       \
    }

const wf_case wf_hazard_cases[] = {
    ON_ONE_QUEUE_AND_TWO(read_after_write),
    ON_ONE_QUEUE_AND_TWO(write_after_read),
    ON_ONE_QUEUE_AND_TWO(write_after_write),
    ON_ONE_QUEUE_AND_TWO(dispatch_after_transfer),
    ON_ONE_QUEUE_AND_TWO(write_after_several_reads),
    ON_ONE_QUEUE_AND_TWO(buffers_released_in_flight),
    WF_CASE(kernel_released_in_flight),
    WF_CASE(views_that_share_a_word),
    WF_CASE(long_chain),
    {0},
};
