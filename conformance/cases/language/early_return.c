/* An invocation that has returned counts as arrived at every later barrier. The references follow
 * the shapes of language/early_return.comp, for one group. */
#include "conformance/cases/steps.h"

#include <string.h>

enum { GROUP = 80, GROUPS = 12, COUNT = GROUP * GROUPS };

typedef struct group {
    uint32_t index;
    const uint32_t *keys;
    uint32_t *results;
    uint32_t cells[GROUP];
    bool returned[GROUP];
} group;

static void exchange(group *g, uint32_t distance) {
    uint32_t before[GROUP];
    memcpy(before, g->cells, sizeof before);
    for (size_t i = 0; i < GROUP; i++) {
        if (!g->returned[i]) {
            g->cells[i] = 3 * before[i] + before[(i + distance) % GROUP];
            g->results[i] += g->cells[i];
        }
    }
}

static void return_where(group *g, uint32_t modulus, uint32_t remainder) {
    for (size_t i = 0; i < GROUP; i++) {
        g->returned[i] |= g->keys[i] % modulus == remainder;
    }
}

static void between_barriers(group *g) {
    return_where(g, 4, 0);
    exchange(g, 1);
    return_where(g, 4, 1);
    for (size_t i = 0; i < GROUP; i++) {
        g->cells[i] = g->keys[i] % 4 == 1 ? 7 : g->cells[i];
    }
    exchange(g, 33);
    exchange(g, 2);
}

static void from_a_loop(group *g) {
    for (uint32_t round = 0; round < 8; round++) {
        return_where(g, 8, round);
        exchange(g, round + 1);
    }
}

static void run_switch(group *g, uint32_t offset) {
    for (size_t i = 0; i < GROUP; i++) {
        uint32_t choice = (g->keys[i] + offset) % 16;
        g->returned[i] |= choice == 0;
        for (uint32_t k = 0; choice == 1 && k < g->keys[i] % 5 && !g->returned[i]; k++) {
            g->returned[i] = ++g->results[i] % 4 == 0;
        }
    }
}

static void from_nested_loops(group *g) {
    for (uint32_t outer = 0; outer < 3; outer++) {
        for (uint32_t inner = 0; inner < g->index % 4; inner++) {
            run_switch(g, 3 * outer + inner);
            if (inner != 1) {
                exchange(g, outer + inner + 1);
            }
        }
    }
    exchange(g, 40);
}

static void off_the_end(group *g) {
    for (uint32_t round = 0; round < 4; round++) {
        return_where(g, 4, round);
        exchange(g, round + 1);
    }
}

typedef struct shape {
    const char *kernel;
    void (*reference)(group *g);
} shape;

/* In the first group all invocations return at once, and in the second the first 64 do. An indirect
 * dispatch may run several groups in one, and then a return must not end the thread. */
static void check_shape(wf_test *t) {
    const shape *tested = t->data;
    uint32_t *keys = wf_random_bytes(t, 4ULL * COUNT);
    memset(keys, 0, 4ULL * (GROUP + 64));
    uint32_t *want = wf_scratch(t, 4ULL * COUNT);
    for (size_t n = 0; n < GROUPS; n++) {
        group g = {(uint32_t)n, keys + n * GROUP, .results = want + n * GROUP};
        memcpy(g.cells, g.keys, sizeof g.cells);
        tested->reference(&g);
    }

    weft_kernel *kernel = wf_kernel(t, tested->kernel);
    weft_view input = wf_input(t, keys, 4ULL * COUNT);
    weft_view results = wf_words(t, COUNT, 0);
    WF_RUN(t, kernel, GROUPS, input, results);
    wf_expect_exact(t, "results", WEFT_TYPE_U32, results, want);

    const weft_binding bindings[] = {weft_bind(0, input), weft_bind(1, wf_words(t, COUNT, 0))};
    weft_view grid = wf_input(t, (uint32_t[]){GROUPS, 1, 1}, 12);
    WF_OK(t, weft_dispatch_indirect(t->queue, kernel, grid,
                                    &(weft_arguments){.bindings = bindings, .binding_count = 2}));
    wf_expect_exact(t, "indirect results", WEFT_TYPE_U32, bindings[1].view, want);
}

static const shape shapes[] = {
    {"language/early_return.comp SHAPE=0", between_barriers},
    {"language/early_return.comp SHAPE=1", from_a_loop},
    {"language/early_return.comp SHAPE=2", from_nested_loops},
    {"language/early_return.comp SHAPE=3", off_the_end},
};

/* The marks that each group of language/skipped_barriers.comp reaches, with the period of each. */
static void of_whole_groups(wf_test *t) {
    enum { THREADS = 8, MARKING_GROUPS = 4, MARKS = 16, THREAD_COUNT = THREADS * MARKING_GROUPS };
    static const uint8_t periods[][MARKING_GROUPS][MARKS] = {
        {{[4] = 4, [8] = 3, [11] = 2, [12] = 3, [15] = 3},
         {[4] = 4, [8] = 3, [15] = 3},
         {0},
         {[5] = 4, [7] = 2, [8] = 3, [11] = 2, [12] = 3, [15] = 3}},
        {{0, 3, 2, [15] = 3}, {0, 3, 2, [15] = 3}, {0, 3, 2, [15] = 3}, {[15] = 3}},
    };
    static const char *const kernels[] = {"language/skipped_barriers.comp SHAPE=0",
                                          "language/skipped_barriers.comp SHAPE=1"};
    for (size_t n = 0; n < WF_LENGTH(kernels); n++) {
        uint32_t want[THREAD_COUNT] = {0};
        for (uint32_t i = 0; i < THREAD_COUNT; i++) {
            for (uint32_t mark = 0; mark < MARKS; mark++) {
                uint32_t period = periods[n][i / THREADS][mark];
                want[i] |= period && (i % THREADS + mark) % period == 0 ? 1U << mark : 0;
            }
        }
        weft_kernel_options options = wf_kernel_options(t, kernels[n]);
        options.unchecked = true;
        weft_view results = wf_words(t, THREAD_COUNT, 0);
        WF_RUN(t, wf_kernel_from(t, &options), MARKING_GROUPS, results);
        wf_expect_exact(t, kernels[n], WEFT_TYPE_U32, results, want);
    }
}

const wf_case wf_early_return_cases[] = {
    {"between_barriers", check_shape, .data = &shapes[0]},
    {"from_a_loop", check_shape, .data = &shapes[1]},
    {"from_nested_loops", check_shape, .data = &shapes[2]},
    {"off_the_end", check_shape, .data = &shapes[3]},
    WF_CASE(of_whole_groups),
    {0},
};
