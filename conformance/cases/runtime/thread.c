/* Calls from several threads at once. */
#include "conformance/cases/steps.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

enum { THREADS = 4, ROUNDS = 100, COUNT = 100, SIZE = 4 * COUNT };

/* One thread's work. Threads cannot use the helpers, so they leave a message. */
typedef struct task {
    void (*run)(struct task *);
    uint32_t number;
    weft_queue *queue;
    weft_kernel *kernel;
    weft_kernel_options options;
    weft_view common;
    char failure[512];
} task;

static bool ok(task *self, weft_status status) {
    if (status != WEFT_OK && !*self->failure) {
        snprintf(self->failure, sizeof self->failure, "%s", weft_last_error());
    }
    return !*self->failure;
}

static void *run_task(void *self) {
    ((task *)self)->run(self);
    return NULL;
}

/* Runs `run` on each thread, and gives the view that they all had. */
static weft_view run_threads(wf_test *t, void (*run)(task *), bool own_queues) {
    weft_view common = wf_words(t, COUNT, 0);
    task tasks[THREADS];
    for (uint32_t i = 0; i < THREADS; i++) {
        tasks[i] = (task){run,
                          i,
                          own_queues ? wf_queue(t) : t->queue,
                          wf_affine_kernel(t),
                          wf_kernel_options(t, "model/affine.comp"),
                          common,
                          ""};
    }
    pthread_t threads[THREADS];
    size_t started = 0;
    while (started < THREADS &&
           pthread_create(&threads[started], NULL, run_task, &tasks[started]) == 0) {
        started++;
    }
    for (size_t i = 0; i < started; i++) {
        pthread_join(threads[i], NULL);
    }
    WF_EQUAL(t, started, THREADS);
    for (size_t i = 0; i < THREADS; i++) {
        if (*tasks[i].failure) {
            wf_test_fail(t, "thread %zu: %s", i, tasks[i].failure);
        }
    }
    return common;
}

static void add_one(task *self, weft_view view) {
    ok(self, wf_try_affine(self->queue, self->kernel, view, view, (wf_affine_push){1, 1, 0}));
}

/* Uses a buffer of its own from creation to release, and adds 1 to the common one. */
static void run_round(task *self, uint32_t value) {
    weft_buffer *buffer = NULL;
    weft_event *event = NULL;
    uint32_t words[COUNT] = {0};
    if (!ok(self, weft_buffer_create(self->queue, SIZE, NULL, &buffer))) {
        return;
    }
    ok(self, weft_write(self->queue, weft_slice(buffer, 0, 4), &value));
    add_one(self, weft_whole(buffer));
    add_one(self, self->common);
    if (value % 2) {
        ok(self, weft_read(self->queue, weft_whole(buffer), words));
    } else {
        ok(self, weft_read_async(self->queue, weft_whole(buffer), words));
        ok(self, weft_event_record(self->queue, NULL, &event));
        ok(self, weft_event_wait(event, WEFT_FOREVER));
    }
    if (!*self->failure && (words[0] != value + 1 || words[COUNT - 1] != 1)) {
        snprintf(self->failure, sizeof self->failure, "read %u and %u, expected %u and 1", words[0],
                 words[COUNT - 1], value + 1);
    }
    weft_event_release(event);
    weft_buffer_release(buffer);
}

static void run_rounds(task *self) {
    for (uint32_t i = 0; i < ROUNDS; i++) {
        run_round(self, 1000 * self->number + i);
    }
}

static void one_queue(wf_test *t) {
    wf_expect_filled(t, "common buffer", run_threads(t, run_rounds, false), THREADS * ROUNDS);
}

static void a_queue_each(wf_test *t) {
    wf_expect_filled(t, "common buffer", run_threads(t, run_rounds, true), THREADS * ROUNDS);
}

static void record_and_replay(task *self) {
    weft_graph *graph = NULL;
    ok(self, weft_graph_begin(self->queue));
    add_one(self, self->common);
    ok(self, weft_graph_end(self->queue, &graph));
    for (int i = 0; i < ROUNDS; i++) {
        ok(self, weft_graph_replay(self->queue, graph));
    }
    weft_graph_release(graph);
}

static void graphs(wf_test *t) {
    wf_expect_filled(t, "common buffer", run_threads(t, record_and_replay, true), THREADS * ROUNDS);
}

/* Threads share options in pairs, so both one kernel and different ones are compiled at once. */
static void compile_and_run(task *self) {
    self->options.unchecked = self->number % 2;
    if (ok(self,
           weft_kernel_create(weft_queue_device(self->queue), &self->options, &self->kernel))) {
        add_one(self, weft_slice(self->common.buffer, 4, 4ULL * WF_AFFINE_GROUP));
        weft_kernel_release(self->kernel);
    }
}

static void compiling(wf_test *t) {
    weft_view common = run_threads(t, compile_and_run, true);
    wf_expect_filled(t, "result", weft_slice(common.buffer, 4, 4ULL * WF_AFFINE_GROUP), THREADS);
}

static void fail_repeatedly(task *self) {
    char size[16];
    snprintf(size, sizeof size, "%u", 7770 + self->number);
    for (int i = 0; i < 100 * ROUNDS; i++) {
        weft_view outside = weft_slice(self->common.buffer, 0, 7770 + self->number);
        if (weft_fill(self->queue, outside, 1) == WEFT_OK || !strstr(weft_last_error(), size)) {
            snprintf(self->failure, sizeof self->failure, "a fill of %s bytes gave \"%s\"", size,
                     weft_last_error());
        }
    }
}

static void own_error_messages(wf_test *t) {
    wf_expect_filled(t, "common buffer", run_threads(t, fail_repeatedly, false), 0);
}

const wf_case wf_thread_cases[] = {
    WF_CASE(one_queue), WF_CASE(a_queue_each),       WF_CASE(graphs),
    WF_CASE(compiling), WF_CASE(own_error_messages), {0},
};
