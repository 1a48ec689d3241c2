/* Buffer addresses and variable pointers. */
#include "conformance/cases/steps.h"

enum { THREADS = 64, RESULT_SIZE = 4 + 4 * THREADS };

/* As in language/addresses.comp. */
typedef struct node {
    uint32_t values[4];
    uint64_t next;
    uint64_t padding;
} node;

static uint64_t address_of(wf_test *t, weft_view view) {
    uint64_t address = 0;
    WF_OK(t, weft_buffer_address(view.buffer, &address));
    return address + view.offset;
}

/* A view of a node that holds 1, 2, 3 and 4 times `scale`, plus `offset`. */
static weft_view new_node(wf_test *t, uint32_t scale, uint32_t offset, uint64_t next) {
    node contents = {.next = next};
    for (uint32_t i = 0; i < 4; i++) {
        contents.values[i] = (i + 1) * scale + offset;
    }
    return wf_input(t, &contents, sizeof contents);
}

/* An address that can be read, to end a list with. */
static uint64_t new_sentinel(wf_test *t) {
    return address_of(t, new_node(t, 0, 0, 0));
}

/* The results are a count, and then what each thread summed. */
static void follow_list(wf_test *t, weft_queue *queue, weft_view first, uint64_t end,
                        weft_view results) {
    const uint64_t push[] = {address_of(t, first), address_of(t, results), end};
    wf_launch(t, queue, wf_kernel(t, "language/addresses.comp"), weft_grid1(THREADS / 32), push,
              sizeof push, NULL, 0);
}

static void check_list(wf_test *t, uint64_t end) {
    weft_view first = new_node(t, 10, 0, address_of(t, new_node(t, 1, 0, end)));
    uint32_t want[1 + THREADS] = {0};
    weft_view results = wf_input(t, want, sizeof want);
    follow_list(t, t->queue, first, end, results);
    want[0] = THREADS;
    for (uint32_t i = 0; i < THREADS; i++) {
        want[1 + i] = 31 * (1 + i % 4);
    }
    wf_expect_exact(t, "results", WEFT_TYPE_U32, results, want);
}

static void list_with_sentinel(wf_test *t) {
    check_list(t, new_sentinel(t));
}

static void list_with_null(wf_test *t) {
    check_list(t, 0);
}

/* The kernel binds nothing, yet it keeps its place between those that write what it reads, read
 * what it writes and overwrite what it read: on one queue, across two, and in a graph. */
static void address_hazards(wf_test *t) {
    weft_queue *other = wf_queue(t);
    uint64_t end = new_sentinel(t);
    for (int way = 0; way < 3; way++) {
        wf_context(t, "%s", (const char *[]){"one queue", "two queues", "a graph"}[way]);
        weft_queue *queue = way ? other : t->queue;
        weft_view list = new_node(t, 0, 0, end);
        weft_view values = weft_slice(list.buffer, list.offset, 16);
        weft_view results = wf_words(t, 1 + THREADS, 0);
        weft_view doubled = wf_output(t, RESULT_SIZE);
        wf_kernel(t, "language/addresses.comp");
        wf_slow_affine(t, t->queue, values, values, 1, THREADS);
        if (way == 2) {
            WF_OK(t, weft_graph_begin(queue));
        }
        follow_list(t, queue, list, end, results);
        if (way == 2) {
            WF_OK(t, weft_graph_replay(queue, wf_end_graph(t, queue)));
        }
        WF_OK(t, weft_fill(t->queue, values, 0));
        wf_affine(t, t->queue, doubled, results, 2, 0);
        wf_expect_filled(t, "results", doubled, 2 * THREADS);
    }
}

static void address_released_in_flight(wf_test *t) {
    weft_view results = wf_words(t, 1 + THREADS, 0);
    weft_queue *other = wf_queue(t);
    uint64_t end = new_sentinel(t);
    wf_kernel(t, "language/addresses.comp");
    weft_view list = wf_own_words(t, sizeof(node) / 4, THREADS);
    WF_OK(t, weft_write(t->queue, weft_slice(list.buffer, offsetof(node, next), 8), &end));
    wf_drain_pool(t, list.size);
    address_of(t, list);
    address_of(t, results);
    WF_OK(t, weft_wait(t->queue));
    wf_slow_affine(t, other, results, results, 1, 0);
    follow_list(t, other, list, end, results);
    weft_buffer_release(list.buffer);
    wf_buffer(t, list.size, NULL);
    wf_expect_filled(t, "results", results, THREADS);
}

/* The second binding is too short, and a pointer keeps the bounds of the buffer that it came from.
 */
static void variable_pointers(wf_test *t) {
    const uint32_t even[] = {1, 2, 3, 4, 5, 6, 7, 8};
    const uint32_t odd[] = {10, 20, 30, 40, 50};
    const uint32_t want[] = {1, 1030, 6, 1100, 15, 1150, 28, 1150};
    weft_view results = wf_output(t, sizeof want);
    WF_RUN(t, wf_kernel(t, "language/variable_pointers.spv"), 1, results,
           wf_input(t, even, sizeof even), wf_guarded(t, odd, sizeof odd, 4));
    wf_expect_exact(t, "results", WEFT_TYPE_U32, results, want);
}

static void comparisons(wf_test *t) {
    const int32_t want[4][4] = {{0, 1, -2, 2}, {0, 1, -1, 1}, {1, 0, 0, 0}, {0, 1, 1, -1}};
    weft_view results = wf_output(t, sizeof want);
    WF_RUN(t, wf_kernel(t, "language/pointer_compare.spv"), 1, results);
    wf_expect_exact(t, "results", WEFT_TYPE_I32, results, want);
}

const wf_case wf_pointer_cases[] = {
    WF_CASE(list_with_sentinel, .needs = WEFT_FEATURE_BUFFER_ADDRESS),
    WF_CASE(list_with_null, .needs = WEFT_FEATURE_BUFFER_ADDRESS),
    WF_CASE(address_hazards, .needs = WEFT_FEATURE_BUFFER_ADDRESS),
    WF_CASE(address_released_in_flight, .needs = WEFT_FEATURE_BUFFER_ADDRESS),
    WF_CASE(variable_pointers, .needs = WEFT_FEATURE_VARIABLE_POINTERS),
    WF_CASE(comparisons, .needs = WEFT_FEATURE_VARIABLE_POINTERS),
    {0},
};
