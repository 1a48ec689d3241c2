/* Commands run as if in order, with no more barriers and waits than that takes. */
#include "tests/core/model.h"

#include <stdlib.h>
#include <string.h>

enum { QUEUES = 3, BUFFERS = 5, WORDS = 64, SIZE = WORDS * 4, MOVES = 4000, RECORDED = 6 };

typedef enum kind { DISPATCH, COPY, FILL } kind;

/* Offsets and counts are in words. */
typedef struct move {
    kind kind;
    unsigned to, from, to_offset, from_offset, count;
    uint32_t word;
} move;

typedef struct world {
    unsigned seed;
    weft_kernel *kernel;
    weft_queue *queues[QUEUES];
    weft_buffer *buffers[BUFFERS];
    uint32_t expected[BUFFERS][WORDS];

    weft_graph *graph;
    move moves[RECORDED];
    weft_buffer *recorded[BUFFERS];
    unsigned standing_in[BUFFERS]; /* which buffer now plays each recorded one */
} world;

static unsigned pick(world *w, unsigned count) {
    return (unsigned)rand_r(&w->seed) % count;
}

static move random_move(world *w) {
    move m = {.kind = pick(w, 3), .to = pick(w, BUFFERS), .count = 1 + pick(w, 16)};
    m.from = (m.to + 1 + pick(w, BUFFERS - 1)) % BUFFERS;
    m.to_offset = pick(w, WORDS - m.count + 1);
    m.from_offset = pick(w, WORDS - m.count + 1);
    m.word = pick(w, 1000);
    return m;
}

static void issue(world *w, weft_queue *queue, move m) {
    weft_view to = weft_slice(w->buffers[m.to], 4 * m.to_offset, 4 * m.count);
    weft_view from = weft_slice(w->buffers[m.from], 4 * m.from_offset, 4 * m.count);
    OK(m.kind == DISPATCH ? model_dispatch(queue, w->kernel, to, from, m.word)
       : m.kind == COPY   ? weft_copy(queue, to, from)
                          : weft_fill(queue, to, m.word));
}

static void predict(world *w, move m) {
    uint32_t *to = w->expected[m.to] + m.to_offset;
    const uint32_t *from = w->expected[m.from] + m.from_offset;
    for (unsigned i = 0; i < m.count; i++) {
        to[i] = m.kind == DISPATCH ? to[i] * 3 + from[i] + m.word
                : m.kind == COPY   ? from[i]
                                   : m.word;
    }
}

static void record(world *w, weft_queue *queue) {
    weft_graph_release(w->graph);
    OK(weft_graph_begin(queue));
    for (unsigned i = 0; i < BUFFERS; i++) {
        w->recorded[i] = w->buffers[i];
        w->standing_in[i] = i;
        /* An empty fill, so that every buffer can be replaced. */
        OK(weft_fill(queue, weft_slice(w->buffers[i], 0, 0), 0));
    }
    bool dispatches_only = pick(w, 2);
    for (unsigned i = 0; i < RECORDED; i++) {
        w->moves[i] = random_move(w);
        w->moves[i].kind = i == 0 || dispatches_only ? DISPATCH : w->moves[i].kind;
        issue(w, queue, w->moves[i]);
    }
    OK(weft_graph_end(queue, &w->graph));
}

static void replay(world *w, weft_queue *queue) {
    if (pick(w, 3) == 0) {
        w->moves[0].word = pick(w, 1000);
        OK(weft_graph_set_push(w->graph, 0, &w->moves[0].word, sizeof(uint32_t)));
    }
    if (pick(w, 3) == 0) {
        unsigned a = pick(w, BUFFERS);
        unsigned b = pick(w, BUFFERS);
        unsigned kept = w->standing_in[a];
        w->standing_in[a] = w->standing_in[b];
        w->standing_in[b] = kept;
    }
    for (unsigned i = 0; i < BUFFERS; i++) {
        OK(weft_graph_set_buffer(w->graph, w->recorded[i], w->buffers[w->standing_in[i]]));
    }
    OK(weft_graph_replay(queue, w->graph));
    for (unsigned i = 0; i < RECORDED; i++) {
        move m = w->moves[i];
        m.to = w->standing_in[m.to];
        m.from = w->standing_in[m.from];
        predict(w, m);
    }
}

static void check(world *w, weft_queue *queue, unsigned buffer) {
    uint32_t words[WORDS];
    if (pick(w, 2)) {
        OK(weft_read(queue, weft_whole(w->buffers[buffer]), words));
    } else {
        OK(weft_read_async(queue, weft_whole(w->buffers[buffer]), words));
        OK(weft_wait(queue));
    }
    assert_memory_equal(words, w->expected[buffer], SIZE);
}

static void take_turn(world *w) {
    weft_queue *queue = w->queues[pick(w, 4) ? w->seed / 512 % QUEUES * pick(w, 2) : 0];
    unsigned buffer = pick(w, BUFFERS);
    unsigned choice = pick(w, 100);
    if (choice < 2) {
        check(w, queue, buffer);
    } else if (choice < 6) {
        weft_buffer_release(w->buffers[buffer]);
        w->buffers[buffer] = model_buffer(queue, SIZE);
        memset(w->expected[buffer], 0, SIZE);
    } else if (choice < 10) {
        uint32_t *word = &w->expected[buffer][pick(w, WORDS)];
        *word = pick(w, 1000);
        OK(weft_write(queue, weft_slice(w->buffers[buffer], 4 * (word - w->expected[buffer]), 4),
                      word));
    } else if (choice < 12) {
        record(w, queue);
    } else if (choice < 22) {
        replay(w, queue);
    } else if (choice < 23) {
        OK(weft_device_trim(weft_queue_device(queue)));
    } else {
        move m = random_move(w);
        issue(w, queue, m);
        predict(w, m);
    }
}

static void random_programs_match_a_sequential_run(void **state) {
    const fixture *f = *state;
    for (unsigned seed = 1; seed <= 20; seed++) {
        world w = {.seed = seed, .kernel = f->kernel, .queues = {f->queue}};
        for (unsigned i = 1; i < QUEUES; i++) {
            OK(weft_queue_create(f->device, &w.queues[i]));
        }
        for (unsigned i = 0; i < BUFFERS; i++) {
            w.buffers[i] = model_buffer(f->queue, SIZE);
        }
        record(&w, f->queue);
        for (unsigned i = 0; i < MOVES; i++) {
            take_turn(&w);
        }
        weft_graph_release(w.graph);
        for (unsigned i = 0; i < BUFFERS; i++) {
            check(&w, w.queues[i % QUEUES], i);
            weft_buffer_release(w.buffers[i]);
        }
        for (unsigned i = 0; i < QUEUES; i++) {
            weft_queue_release(w.queues[i]);
        }
    }
    assert_true(model.awaits > 0 && model.graph_launches > 0 && model.graph_updates > 0);
}

static void only_hazards_get_barriers(void **state) {
    const fixture *f = *state;
    weft_buffer *input = model_buffer(f->queue, SIZE);
    weft_buffer *output = model_buffer(f->queue, SIZE);
    weft_view shared = weft_slice(input, 0, 4);
    assert_int_equal(model.barriers, 0);
    for (uint64_t i = 0; i < WORDS; i++) {
        OK(model_dispatch(f->queue, f->kernel, weft_slice(output, 4 * i, 4), shared, 1));
    }
    assert_int_equal(model.barriers, 1); /* after the zeroing */
    OK(weft_fill(f->queue, weft_slice(input, 4, 4), 0));
    assert_int_equal(model.barriers, 1);
    OK(weft_fill(f->queue, shared, 0));
    assert_int_equal(model.barriers, 2);
    weft_buffer_release(input);
    weft_buffer_release(output);
}

static void queues_that_only_read_together_wait_once(void **state) {
    const fixture *f = *state;
    weft_queue *other = NULL;
    OK(weft_queue_create(f->device, &other));
    weft_buffer *input = model_buffer(f->queue, SIZE);
    weft_buffer *outputs[] = {model_buffer(f->queue, SIZE), model_buffer(other, SIZE)};
    for (unsigned i = 0; i < 100; i++) {
        OK(model_dispatch(i % 2 ? other : f->queue, f->kernel, weft_whole(outputs[i % 2]),
                          weft_whole(input), 1));
    }
    assert_int_equal(model.awaits, 1);
    weft_buffer_release(input);
    weft_buffer_release(outputs[0]);
    weft_buffer_release(outputs[1]);
    weft_queue_release(other);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        MODEL_TEST(random_programs_match_a_sequential_run),
        MODEL_TEST(only_hazards_get_barriers),
        MODEL_TEST(queues_that_only_read_together_wait_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
