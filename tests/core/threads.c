/* What the header lets threads do at once. Meant for ThreadSanitizer, but checks results too. */
#include "tests/core/model.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { THREADS = 4, ROUNDS = 300, LARGE_SIZE = 9 << 20 };

/* cmocka's assertions belong to the main thread. */
#define EXPECT(condition)                                                                          \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fprintf(stderr, "line %d: %s: %s\n", __LINE__, #condition, weft_last_error());         \
            abort();                                                                               \
        }                                                                                          \
    } while (0)
#define DO(call) EXPECT((call) == WEFT_OK)

typedef struct worker {
    const fixture *shared;
    weft_buffer *counter; /* written by all */
    weft_buffer *zeros;   /* read by all */
    weft_event *event;    /* waited for by all */
    unsigned index;
} worker;

static void use_private_objects(const worker *w, weft_queue *queue, uint32_t value) {
    weft_buffer *own = NULL;
    uint32_t words[2] = {value, 0};
    DO(weft_buffer_create(queue, sizeof words, &(weft_buffer_options){.data = words}, &own));
    /* The unaligned view makes the threads race to build a variant of the kernel. */
    DO(model_dispatch(queue, w->shared->kernel, weft_slice(own, 0, 4), weft_slice(w->zeros, 4, 4),
                      1));
    weft_event *event = NULL;
    DO(weft_read_async(queue, weft_whole(own), words));
    weft_buffer_release(own);
    DO(weft_event_record(queue, NULL, &event));
    DO(weft_queue_wait_event(w->shared->queue, event));
    DO(weft_event_wait(event, WEFT_FOREVER));
    weft_event_release(event);
    EXPECT(words[0] == value * 3 + 1);
}

static void use_graph_and_kernel(const worker *w) {
    weft_queue *queue = NULL;
    weft_kernel *kernel = NULL;
    weft_graph *graph = NULL;
    DO(weft_queue_create(w->shared->device, &queue));
    DO(weft_kernel_create(w->shared->device, &(weft_kernel_options){.source.code = MODEL_KERNEL},
                          &kernel));
    DO(weft_graph_begin(queue));
    DO(model_dispatch(queue, kernel, weft_whole(w->counter), weft_whole(w->zeros), 1));
    DO(weft_graph_end(queue, &graph));
    weft_kernel_release(kernel);
    DO(weft_graph_replay(queue, graph));
    weft_graph_release(graph);
    weft_queue_release(queue);
}

static void transfer_in_lanes(weft_queue *queue, unsigned index) {
    char *sent = malloc(LARGE_SIZE);
    char *received = malloc(LARGE_SIZE);
    weft_buffer *large = NULL;
    EXPECT(sent && received);
    for (size_t i = 0; i < LARGE_SIZE; i += 4096) {
        memset(sent + i, (int)(i / 4096 + index), 4096);
    }
    DO(weft_buffer_create(queue, LARGE_SIZE, &(weft_buffer_options){.data = sent}, &large));
    DO(weft_read(queue, weft_whole(large), received));
    EXPECT(memcmp(sent, received, LARGE_SIZE) == 0);
    weft_buffer_release(large);
    free(sent);
    free(received);
}

static void *work(void *argument) {
    const worker *w = argument;
    weft_queue *queue = w->shared->queue; /* half of the threads share it */
    if (w->index % 2) {
        DO(weft_queue_create(w->shared->device, &queue));
    }
    transfer_in_lanes(queue, w->index);
    for (unsigned round = 0; round < ROUNDS; round++) {
        weft_memory_usage usage;
        if (round % 50 == 0) {
            use_graph_and_kernel(w);
            DO(weft_device_trim(w->shared->device));
        } else {
            DO(model_dispatch(queue, w->shared->kernel, weft_whole(w->counter),
                              weft_whole(w->zeros), 1));
        }
        use_private_objects(w, queue, round);
        DO(weft_event_wait(w->event, WEFT_FOREVER));
        DO(weft_device_memory(w->shared->device, &usage));
    }
    weft_queue_release(queue);
    return NULL;
}

static void threads_share_every_kind_of_object(void **state) {
    const fixture *f = *state;
    worker first = {f, model_buffer(f->queue, 4), model_buffer(f->queue, 8), NULL, 0};
    OK(weft_event_record(f->queue, NULL, &first.event));
    worker workers[THREADS];
    pthread_t threads[THREADS];
    for (unsigned i = 0; i < THREADS; i++) {
        workers[i] = first;
        workers[i].index = i;
        assert_int_equal(pthread_create(&threads[i], NULL, work, &workers[i]), 0);
    }
    uint32_t expected = 0;
    for (unsigned i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        for (unsigned round = 0; round < ROUNDS; round++) {
            expected = expected * 3 + 1;
        }
    }
    uint32_t counted = 0;
    OK(weft_read(f->queue, weft_whole(first.counter), &counted));
    assert_int_equal(counted, expected);
    weft_event_release(first.event);
    weft_buffer_release(first.counter);
    weft_buffer_release(first.zeros);
}

int main(void) {
    const struct CMUnitTest tests[] = {MODEL_TEST(threads_share_every_kind_of_object)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
