/* Shared memory and barriers. */
#include "conformance/case.h"

#include <string.h>

static void barriers(wf_test *t) {
    enum { GROUP = 100, GROUPS = 50, COUNT = GROUP * GROUPS };
    const uint32_t *values = wf_random_bytes(t, 4ULL * COUNT);
    uint32_t(*want)[4] = wf_scratch(t, COUNT * sizeof *want);
    for (size_t i = 0; i < COUNT; i++) {
        size_t thread = i % GROUP;
        size_t rounds = i / GROUP % 3;
        const uint32_t *own = values + i - thread;
        uint32_t other = own[GROUP - 1 - thread];
        want[i][0] = values[i] + (thread ? want[i - 1][0] : 0);
        want[i][1] = 2 * other + other % 2 + other % 100;
        want[i][2] = own[(thread + 1) % GROUP];
        want[i][3] = (rounds > 0 ? own[0] : 0) + (rounds > 1 ? own[1] : 0);
    }
    weft_view results = wf_output(t, COUNT * sizeof *want);
    WF_RUN(t, wf_kernel(t, "language/barriers.comp"), GROUPS, wf_input(t, values, 4ULL * COUNT),
           results, wf_output(t, 4ULL * COUNT));
    wf_expect_exact(t, "results (4 words each)", WEFT_TYPE_U32, results, want);
}

/* ---- The shapes of language/barrier_flow.comp, for one group ---- */

enum { FLOW_GROUP = 24, FLOW_GROUPS = 16 };

static void add_from_thread(uint32_t *values, size_t source) {
    uint32_t taken = values[source];
    for (size_t i = 0; i < FLOW_GROUP; i++) {
        values[i] += taken;
    }
}

static void early_returns(uint32_t *values, uint32_t choice) {
    for (uint32_t step = 1; step <= choice && step <= 2; step++) {
        add_from_thread(values, step);
    }
    for (size_t i = 0; choice == 1 && i < FLOW_GROUP; i += 2) {
        values[i] = 0;
    }
}

static void both_branches(uint32_t *values, uint32_t choice) {
    for (size_t i = 0; choice >= 2 && i < FLOW_GROUP; i++) {
        values[i] *= (uint32_t[]){1, 3, 9}[i % 3];
    }
    add_from_thread(values, choice < 2 ? choice : 5);
}

static void loop_with_break(uint32_t *values, uint32_t choice) {
    for (size_t round = 0; round < 20 && values[round] % 4 != choice; round++) {
        uint32_t taken = values[round];
        for (size_t i = taken % 2; i < FLOW_GROUP; i += 2) {
            values[i] += taken >> 3;
        }
    }
}

typedef struct shape {
    const char *kernel;
    void (*reference)(uint32_t *values, uint32_t choice);
} shape;

static void barrier_flow(wf_test *t) {
    const shape *flow = t->data;
    const size_t size = 4ULL * FLOW_GROUP * FLOW_GROUPS;
    uint32_t *values = wf_random_bytes(t, size);
    weft_view results = wf_output(t, size);
    WF_RUN(t, wf_kernel(t, flow->kernel), FLOW_GROUPS, wf_input(t, values, size), results);
    for (size_t group = 0; group < FLOW_GROUPS; group++) {
        flow->reference(values + group * FLOW_GROUP, group % 4);
    }
    wf_expect_exact(t, "results", WEFT_TYPE_U32, results, values);
}

#define SHAPE(number, reference)                                                                   \
    {                                                                                              \
        "barriers_with_" #reference, barrier_flow, 0, &(const shape) {                             \
            "language/barrier_flow.comp SHAPE=" #number, reference                                 \
        }                                                                                          \
    }

/* ---- Size, first values and layout ---- */

enum { SUM_GROUP = 64, SUM_GROUPS = 600 };

/* Uses all of the shared memory, which on many chips is more than 48 KiB. */
static void all_that_the_device_has(wf_test *t) {
    uint32_t words = t->info->limits.max_shared_size / 4;
    weft_kernel_options options = wf_kernel_options(t, "language/shared_size.comp");
    options.constants = &(weft_constant){0, words, 0};
    options.constant_count = 1;
    uint32_t want[3][SUM_GROUP] = {0};
    for (uint32_t i = 0; i < WF_LENGTH(want) * words; i++) {
        want[i / words][i % words % SUM_GROUP] += i % words + 1 + i / words;
    }
    weft_view sums = wf_output(t, sizeof want);
    WF_RUN(t, wf_kernel_from(t, &options), WF_LENGTH(want), sums);
    wf_expect_exact(t, "sums", WEFT_TYPE_U32, sums, want);
}

static void booleans(wf_test *t) {
    enum { GROUP = 64 };
    const uint32_t *values = wf_random_bytes(t, 4ULL * GROUP);
    uint32_t want[GROUP];
    for (size_t i = 0; i < GROUP; i++) {
        want[i] = values[GROUP - 1 - i] % 16 | (values[i] >> values[i] % 32 & 1) << 4;
    }
    weft_view results = wf_output(t, sizeof want);
    WF_RUN(t, wf_kernel(t, "language/booleans.comp"), 1, wf_input(t, values, sizeof want), results);
    wf_expect_exact(t, "results", WEFT_TYPE_U32, results, want);
}

static void zero_initialized(wf_test *t) {
    for (int round = 0; round < 2; round++) {
        weft_view sums = wf_output(t, 4ULL * SUM_GROUP * SUM_GROUPS);
        WF_RUN(t, wf_kernel(t, "language/shared_size.comp ZEROED"), SUM_GROUPS, sums);
        wf_expect_filled(t, "sums", sums, 0);
    }
}

static void explicit_layout(wf_test *t) {
    uint32_t want[16][2];
    for (uint32_t i = 0; i < WF_LENGTH(want); i++) {
        want[i][0] = 63 - 3 * i;
        want[i][1] = 4 + 4 * (i % 15);
    }
    weft_view results = wf_output(t, sizeof want);
    weft_kernel *kernel = wf_kernel(t, "language/shared_blocks.comp");
    WF_EQUAL(t, weft_kernel_get_info(kernel)->shared_size, 256);
    WF_RUN(t, kernel, 1, results);
    wf_expect_exact(t, "results", WEFT_TYPE_U32, results, want);
}

static void neighbouring_stores(wf_test *t) {
    uint32_t want[32][16];
    const uint32_t *values = wf_random_bytes(t, 4 * WF_LENGTH(want));
    for (size_t i = 0; i < WF_LENGTH(want); i++) {
        uint32_t odd = values[i] % 2, x = values[i] % 8, y = values[i] / 8 % 8;
        const uint32_t summed[] = {x * y + (odd ? 1 : x) + 2, y * y + (odd ? 2 : y) + 3};
        const uint32_t scaled[] = {2 * x, 6 * x};
        const uint32_t rest[] = {odd ? x : y, x + y, x + 1,       x + 2, 8,         y,
                                 x,           11,    odd ? y : x, x,     x * y + x, y * y + x};
        memcpy(want[i], odd ? scaled : summed, sizeof summed);
        memcpy(want[i] + 2, odd ? summed : scaled, sizeof summed);
        memcpy(want[i] + 4, rest, sizeof rest);
    }
    weft_view results = wf_output(t, sizeof want);
    WF_RUN(t, wf_kernel(t, t->data), 1, wf_input(t, values, 4 * WF_LENGTH(want)), results);
    wf_expect_exact(t, "results", WEFT_TYPE_U32, results, want);
}

const wf_case wf_shared_cases[] = {
    WF_CASE(barriers),
    SHAPE(0, early_returns),
    SHAPE(1, both_branches),
    SHAPE(2, loop_with_break),
    {"neighbouring_stores", neighbouring_stores, 0, "language/neighbours.comp"},
    {"neighbouring_halves", neighbouring_stores, 0, "language/neighbours.comp HALVES"},
    WF_CASE(booleans),
    WF_CASE(all_that_the_device_has),
    WF_CASE(zero_initialized, .needs = WEFT_FEATURE_SHARED_ZERO_INIT),
    WF_CASE(explicit_layout),
    {0},
};
