/* Recording commands, and replaying them with other buffers and push constants. */
#include "conformance/cases/steps.h"

#include <string.h>
#include <weft/ops.h>

enum { COUNT = 200, SIZE = 4 * COUNT };

/* A graph that does view = view * scale + offset. */
static weft_graph *affine_graph(wf_test *t, weft_view view, uint32_t scale, uint32_t offset) {
    WF_OK(t, weft_graph_begin(t->queue));
    wf_affine(t, t->queue, view, view, scale, offset);
    return wf_end_graph(t, t->queue);
}

static void runs_only_when_replayed(wf_test *t) {
    weft_view view = wf_words(t, COUNT, 1);
    weft_graph *graph = affine_graph(t, view, 3, 1);
    wf_expect_filled(t, "after recording", view, 1);
    uint32_t want = 1;
    for (int i = 0; i < 300; i++) {
        WF_OK(t, weft_graph_replay(t->queue, graph));
        want = 3 * want + 1;
    }
    wf_expect_filled(t, "after replays", view, want);
}

static void every_command(wf_test *t) {
    weft_view a = wf_output(t, SIZE);
    weft_view b = wf_output(t, SIZE);
    weft_view c = wf_output(t, SIZE);
    weft_view counts = wf_words(t, 3, 0);
    uint32_t groups[] = {2, 1, 1};
    WF_OK(t, weft_graph_begin(t->queue));
    WF_OK(t, weft_fill(t->queue, a, 2));
    wf_slow_affine(t, t->queue, b, a, 3, 1);
    WF_OK(t, weft_copy(t->queue, c, b));
    WF_OK(t, weft_write(t->queue, counts, groups));
    WF_OK(t, wf_try_indirect_affine(t, t->queue, counts, c, c, (wf_affine_push){2, 0, 0}));
    WF_OK(t, weft_fill(t->queue, a, 5));
    weft_graph *graph = wf_end_graph(t, t->queue);
    memset(groups, 0, sizeof groups);

    uint32_t want[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        want[i] = i / WF_AFFINE_GROUP < 2 ? 14 : 7;
    }
    for (int round = 0; round < 3; round++) {
        WF_OK(t, weft_graph_replay(t->queue, graph));
        wf_expect_exact(t, "c", WEFT_TYPE_U32, c, want);
        wf_expect_filled(t, "a", a, 5);
        WF_OK(t, weft_fill(t->queue, counts, 0));
        WF_OK(t, weft_fill(t->queue, c, 0));
    }
}

static void indirect_counts_read_at_replay(wf_test *t) {
    weft_view view = wf_words(t, 3ULL * WF_AFFINE_GROUP, 0);
    weft_view counts = wf_words(t, 3, 1);
    WF_OK(t, weft_graph_begin(t->queue));
    WF_OK(t, wf_try_indirect_affine(t, t->queue, counts, view, view, (wf_affine_push){1, 1, 0}));
    weft_graph *graph = wf_end_graph(t, t->queue);
    for (uint32_t groups = 0; groups <= 3; groups++) {
        WF_OK(t, weft_write(t->queue, weft_slice(counts.buffer, 0, 4), &groups));
        WF_OK(t, weft_graph_replay(t->queue, graph));
    }
    for (uint32_t i = 0; i < 3; i++) {
        wf_expect_filled(t, "group", weft_slice(view.buffer, i * view.size / 3, view.size / 3),
                         3 - i);
    }
}

static void empty(wf_test *t) {
    weft_view view = wf_words(t, COUNT, 1);
    WF_OK(t, weft_graph_begin(t->queue));
    WF_OK(t, weft_graph_replay(t->queue, wf_end_graph(t, t->queue)));
    WF_OK(t, weft_graph_replay(t->queue, affine_graph(t, weft_slice(view.buffer, 0, 0), 0, 0)));
    wf_expect_filled(t, "buffer", view, 1);
}

static void long_graph(wf_test *t) {
    weft_view view = wf_words(t, COUNT, 0);
    WF_OK(t, weft_graph_begin(t->queue));
    for (uint32_t i = 0; i < 3000; i++) {
        wf_affine(t, t->queue, view, view, 3, i);
    }
    weft_graph *graph = wf_end_graph(t, t->queue);
    WF_OK(t, weft_graph_replay(t->queue, graph));
    WF_OK(t, weft_graph_replay(t->queue, graph));
    uint32_t want = 0;
    for (uint32_t i = 0; i < 6000; i++) {
        want = 3 * want + i % 3000;
    }
    wf_expect_filled(t, "result", view, want);
}

/* A change touches later replays only, though earlier ones are still in flight. An empty dispatch
 * has a number like any other. */
static void set_push(wf_test *t) {
    weft_view view = wf_words(t, COUNT, 1);
    WF_OK(t, weft_graph_begin(t->queue));
    wf_affine(t, t->queue, view, view, 3, 0);
    WF_OK(t, weft_fill(t->queue, wf_output(t, 4), 0));
    wf_affine(t, t->queue, weft_slice(view.buffer, 0, 0), view, 0, 0);
    wf_affine(t, t->queue, view, view, 1, 0);
    weft_graph *graph = wf_end_graph(t, t->queue);
    wf_slow_affine(t, t->queue, view, view, 1, 0);
    uint32_t want = 1;
    for (uint32_t i = 0; i < 50; i++) {
        WF_OK(t, weft_graph_replay(t->queue, graph));
        WF_OK(t, weft_graph_set_push(graph, 2, &(wf_affine_push){1, i + 1, 0}, 12));
        want = 3 * want + i;
    }
    wf_expect_filled(t, "result", view, want);
}

/* So many push constants that a backend may keep them in a buffer, which each replay in flight
 * needs unchanged. */
static void set_large_push(wf_test *t) {
    enum { WORDS = WEFT_MAX_PUSH_SIZE / 4, REPLAYS = 20 };
    uint32_t push[WORDS] = {0};
    weft_view latest = wf_words(t, WORDS - 1, 0);
    weft_view results[REPLAYS];
    weft_kernel *kernel = wf_kernel(t, "model/push.comp WORDS=127");
    WF_OK(t, weft_graph_begin(t->queue));
    WF_RUN_PUSH(t, kernel, 1, push, latest);
    weft_graph *graph = wf_end_graph(t, t->queue);
    wf_slow_affine(t, t->queue, latest, latest, 1, 0);
    for (uint32_t i = 0; i < REPLAYS; i++) {
        results[i] = wf_words(t, WORDS - 1, WF_POISON);
        WF_OK(t, weft_graph_replay(t->queue, graph));
        WF_OK(t, weft_copy(t->queue, results[i], latest));
        push[WORDS - 1]++;
        WF_OK(t, weft_graph_set_push(graph, 0, push, sizeof push));
    }
    for (uint32_t i = 0; i < REPLAYS; i++) {
        wf_expect_filled(t, wf_text(t, "replay %u", i), results[i], i);
    }
}

/* A device may need several launches for a large grid, which still count as one dispatch. */
static void split_grid(wf_test *t) {
    weft_view results = wf_words(t, 65, 0);
    uint32_t axis = 0;
    WF_OK(t, weft_graph_begin(t->queue));
    wf_launch(t, t->queue, wf_kernel(t, "model/far_groups.comp"), weft_grid2(1, 70000), &axis,
              sizeof axis, &results, 1);
    wf_affine(t, t->queue, results, results, 0, 0);
    weft_graph *graph = wf_end_graph(t, t->queue);
    axis = 1;
    WF_OK(t, weft_graph_set_push(graph, 0, &axis, sizeof axis));
    WF_OK(t, weft_graph_set_push(graph, 1, &(wf_affine_push){2, 0, 0}, 12));
    WF_OK(t, weft_graph_replay(t->queue, graph));
    wf_compare_exact(t, "count and last id", WEFT_TYPE_U32, wf_fetch(t, results),
                     (uint32_t[]){2 * 18, 2 * 69999}, 2);
}

static void set_buffer(wf_test *t) {
    weft_view source = wf_words(t, COUNT, 2);
    weft_view results[] = {wf_words(t, COUNT, 0), wf_words(t, COUNT, 0), wf_words(t, COUNT, 0)};
    weft_buffer *recorded = results[0].buffer;
    WF_OK(t, weft_graph_begin(t->queue));
    wf_slow_affine(t, t->queue, weft_slice(recorded, 0, 400), source, 3, 1);
    WF_OK(t, weft_copy(t->queue, weft_slice(recorded, 400, 200), weft_slice(recorded, 0, 200)));
    WF_OK(t, weft_fill(t->queue, weft_slice(recorded, 600, 200), 9));
    weft_graph *graph = wf_end_graph(t, t->queue);
    for (uint32_t i = 0; i < WF_LENGTH(results); i++) {
        WF_OK(t, weft_graph_set_buffer(graph, recorded, results[i].buffer));
        WF_OK(t, weft_graph_set_buffer(graph, source.buffer, wf_words(t, COUNT, i).buffer));
        WF_OK(t, weft_graph_replay(t->queue, graph));
    }
    for (uint32_t i = 0; i < WF_LENGTH(results); i++) {
        wf_context(t, "replay %u", i);
        wf_expect_filled(t, "computed and copied", weft_slice(results[i].buffer, 0, 600),
                         3 * i + 1);
        wf_expect_filled(t, "filled", weft_slice(results[i].buffer, 600, 200), 9);
    }
}

static void swap_buffers(wf_test *t) {
    const weft_view views[] = {wf_words(t, COUNT, 1), wf_words(t, COUNT, 0)};
    WF_OK(t, weft_graph_begin(t->queue));
    wf_affine(t, t->queue, views[1], views[0], 2, 1);
    weft_graph *graph = wf_end_graph(t, t->queue);
    for (size_t i = 0; i < 10; i++) {
        WF_OK(t, weft_graph_set_buffer(graph, views[0].buffer, views[i % 2].buffer));
        WF_OK(t, weft_graph_set_buffer(graph, views[1].buffer, views[1 - i % 2].buffer));
        WF_OK(t, weft_graph_replay(t->queue, graph));
    }
    wf_expect_filled(t, "result", views[0], 2047);
}

/* Two dispatches that were independent come to depend on each other. */
static void set_buffer_makes_hazard(wf_test *t) {
    weft_view middle = wf_words(t, COUNT, 0);
    weft_view stand_in = wf_words(t, COUNT, 0);
    weft_view source = wf_words(t, COUNT, 2);
    weft_view result = wf_output(t, SIZE);
    WF_OK(t, weft_graph_begin(t->queue));
    wf_slow_affine(t, t->queue, middle, source, 3, 1);
    wf_affine(t, t->queue, result, stand_in, 2, 0);
    weft_graph *graph = wf_end_graph(t, t->queue);
    WF_OK(t, weft_graph_set_buffer(graph, stand_in.buffer, middle.buffer));
    WF_OK(t, weft_graph_replay(t->queue, graph));
    wf_expect_filled(t, "result", result, 14);
}

static void nested(wf_test *t) {
    weft_view view = wf_words(t, COUNT, 1);
    size_t mark = wf_mark(t);
    weft_graph *inner = affine_graph(t, view, 2, 0);
    weft_graph *outer = NULL;
    WF_OK(t, weft_graph_begin(t->queue));
    WF_OK(t, weft_graph_replay(t->queue, inner));
    wf_affine(t, t->queue, view, view, 1, 1);
    WF_OK(t, weft_graph_replay(t->queue, inner));
    WF_OK(t, weft_graph_end(t->queue, &outer));
    wf_release_since(t, mark);
    WF_OK(t, weft_graph_replay(t->queue, outer));
    WF_OK(t, weft_graph_replay(t->queue, outer));
    weft_graph_release(outer);
    wf_expect_filled(t, "result", view, 26);
}

static void on_other_queues(wf_test *t) {
    weft_view view = wf_words(t, COUNT, 0);
    weft_graph *graph = affine_graph(t, view, 2, 1);
    weft_queue *queues[] = {wf_queue(t), t->queue, wf_queue(t)};
    wf_slow_affine(t, t->queue, view, view, 1, 0);
    for (size_t i = 0; i < 12; i++) {
        WF_OK(t, weft_graph_replay(queues[i % 3], graph));
    }
    wf_expect_filled(t, "result", view, 4095);
}

/* Whether the graph first reads a buffer or first writes it, another queue waits for the write. */
static void read_and_written_in_one_graph(wf_test *t) {
    weft_queue *other = wf_queue(t);
    weft_view views[] = {wf_words(t, COUNT, 1), wf_words(t, COUNT, 0)};
    weft_view results[] = {wf_output(t, SIZE), wf_output(t, SIZE)};
    WF_OK(t, weft_graph_begin(t->queue));
    wf_slow_affine(t, t->queue, views[1], views[0], 2, 0);
    wf_affine(t, t->queue, views[0], views[1], 1, 1);
    weft_graph *graph = wf_end_graph(t, t->queue);
    for (uint32_t round = 0, want = 1; round < 6; round++) {
        want = 2 * want + 1;
        WF_OK(t, weft_wait(t->queue));
        WF_OK(t, weft_graph_replay(t->queue, graph));
        WF_OK(t, weft_copy(other, results[round % 2], views[round % 2]));
        WF_OK(t, weft_wait(other));
        wf_expect_filled(t, "result", results[round % 2], want - round % 2);
    }
}

/* The graph outlives its kernel, its queue and a buffer, and is itself released in flight. */
static void keeps_objects_alive(wf_test *t) {
    weft_view result = wf_output(t, SIZE);
    weft_view source = wf_own_words(t, COUNT, 2);
    weft_graph *graph = NULL;
    wf_drain_pool(t, SIZE);
    size_t mark = wf_mark(t);
    weft_queue *queue = wf_queue(t);
    weft_kernel *kernel = wf_specialized(t, "model/affine.comp", NULL, 0);
    WF_OK(t, weft_graph_begin(queue));
    WF_OK(t, wf_try_affine(queue, kernel, result, source, (wf_affine_push){3, 1, 20000}));
    WF_OK(t, weft_graph_end(queue, &graph));
    wf_release_since(t, mark);
    weft_buffer_release(source.buffer);
    wf_buffer(t, SIZE, NULL);
    WF_OK(t, weft_graph_replay(t->queue, graph));
    weft_graph_release(graph);
    wf_buffer(t, SIZE, NULL);
    wf_expect_filled(t, "result", result, 7);
}

/* A buffer that is created during recording is zeroed once, and not by each replay. */
static void buffer_created_while_recording(wf_test *t) {
    WF_OK(t, weft_graph_begin(t->queue));
    weft_view view = weft_whole(wf_buffer(t, SIZE, NULL));
    weft_view given = wf_input(t, (uint32_t[]){5}, 4);
    wf_affine(t, t->queue, view, view, 1, 1);
    weft_graph *graph = wf_end_graph(t, t->queue);
    wf_expect_filled(t, "initial data", given, 5);
    WF_OK(t, weft_graph_replay(t->queue, graph));
    WF_OK(t, weft_graph_replay(t->queue, graph));
    wf_expect_filled(t, "result", view, 2);
}

static void refusals_while_recording(wf_test *t) {
    weft_view view = wf_words(t, 1, 1);
    weft_graph *graph = NULL;
    weft_event *event = NULL;
    uint32_t word = 0;
    WF_REFUSED(t, weft_graph_end(t->queue, &graph), WEFT_ERROR_INVALID, "record");
    WF_OK(t, weft_graph_begin(t->queue));
    wf_affine(t, t->queue, view, view, 2, 0);
    WF_REFUSED(t, weft_graph_begin(t->queue), WEFT_ERROR_INVALID, "record");
    WF_REFUSED(t, weft_read(t->queue, view, &word), WEFT_ERROR_INVALID, "record");
    WF_REFUSED(t, weft_read_async(t->queue, view, &word), WEFT_ERROR_INVALID, "record");
    WF_REFUSED(t, weft_wait(t->queue), WEFT_ERROR_INVALID, "record");
    WF_REFUSED(t, weft_event_record(t->queue, NULL, &event), WEFT_ERROR_INVALID, "record");
    WF_REFUSED(t, weft_fill(t->queue, weft_slice(view.buffer, 0, 8), 0), WEFT_ERROR_INVALID, "");
    wf_affine(t, t->queue, view, view, 1, 1);
    WF_OK(t, weft_graph_replay(t->queue, wf_end_graph(t, t->queue)));
    wf_expect_filled(t, "result", view, 3);
}

static void refused_changes(wf_test *t) {
    weft_view view = wf_words(t, COUNT, 1);
    weft_graph *graph = affine_graph(t, view, 3, 1);
    weft_buffer *small = wf_buffer(t, SIZE - 4, NULL);
    const uint32_t push[8] = {0};
    WF_REFUSED(t, weft_graph_set_push(graph, 1, push, 12), WEFT_ERROR_INVALID, "dispatch");
    WF_REFUSED(t, weft_graph_set_push(graph, 0, push, 8), WEFT_ERROR_INVALID, "push");
    WF_REFUSED(t, weft_graph_set_buffer(graph, view.buffer, small), WEFT_ERROR_INVALID, "");
    WF_REFUSED(t, weft_graph_set_buffer(graph, small, view.buffer), WEFT_ERROR_INVALID, "");
    WF_OK(t, weft_graph_replay(t->queue, graph));
    wf_expect_filled(t, "result", view, 4);
}

static void replacement_makes_copy_overlap(wf_test *t) {
    weft_view to = wf_words(t, COUNT, 1);
    weft_view from = wf_words(t, COUNT, 2);
    WF_OK(t, weft_graph_begin(t->queue));
    WF_OK(t, weft_copy(t->queue, weft_slice(to.buffer, 4, 8), weft_slice(from.buffer, 0, 8)));
    weft_graph *graph = wf_end_graph(t, t->queue);
    WF_OK(t, weft_graph_set_buffer(graph, from.buffer, to.buffer));
    WF_REFUSED(t, weft_graph_replay(t->queue, graph), WEFT_ERROR_INVALID, "overlap");
    WF_OK(t, weft_graph_set_buffer(graph, from.buffer, from.buffer));
    WF_OK(t, weft_graph_replay(t->queue, graph));
    wf_expect_filled(t, "copy", weft_slice(to.buffer, 4, 8), 2);
}

/* ---- Handles to calls ---- */

static weft_call last_call(wf_test *t) {
    weft_call call;
    WF_OK(t, weft_graph_last_call(t->queue, &call));
    return call;
}

static weft_view row_of(weft_view table, uint64_t row) {
    return weft_slice(table.buffer, row * SIZE, SIZE);
}

static void set_call_push(wf_test *t) {
    weft_view view = wf_words(t, COUNT, 1);
    WF_OK(t, weft_graph_begin(t->queue));
    WF_OK(t, weft_fill(t->queue, wf_output(t, 10), 0));
    wf_affine(t, t->queue, view, view, 3, 0);
    wf_affine(t, t->queue, view, view, 1, 0);
    weft_call call = last_call(t);
    wf_affine(t, t->queue, view, view, 2, 0);
    weft_graph *graph = wf_end_graph(t, t->queue);
    uint32_t want = 1;
    for (uint32_t i = 0; i < 10; i++) {
        WF_OK(t, weft_graph_set_call_push(graph, call, &(wf_affine_push){1, i, 0}, 12));
        WF_OK(t, weft_graph_replay(t->queue, graph));
        want = 2 * (3 * want + i);
    }
    wf_expect_filled(t, "result", view, want);
}

/* Each replay works on the next rows, while the earlier ones are in flight. The last call has the
 * same view as the first, and keeps it. */
static void set_offset(wf_test *t) {
    enum { ROWS = 6 };
    weft_view table = wf_words(t, ROWS * COUNT, 1);
    weft_view total = wf_words(t, COUNT, 0);
    WF_OK(t, weft_graph_begin(t->queue));
    wf_slow_affine(t, t->queue, row_of(table, 1), row_of(table, 0), 2, 1);
    weft_call call = last_call(t);
    wf_affine(t, t->queue, total, row_of(table, 1), 10, 0);
    weft_graph *graph = wf_end_graph(t, t->queue);
    for (uint32_t row = 1; row < ROWS; row++) {
        WF_OK(t, weft_graph_set_offset(graph, call, row_of(table, 0), (row - 1) * SIZE));
        WF_OK(t, weft_graph_set_offset(graph, call, row_of(table, 1), row * SIZE));
        WF_OK(t, weft_graph_replay(t->queue, graph));
    }
    for (uint32_t row = 0; row < ROWS; row++) {
        wf_expect_filled(t, wf_text(t, "row %u", row), row_of(table, row), (2U << row) - 1);
    }
    wf_expect_filled(t, "the other call's result", total, 30);
}

/* A fill of bytes that are not whole words is three commands, and a replay has all of its graph's.
 */
static void set_offset_of_each_kind(wf_test *t) {
    weft_view table = wf_words(t, 8 * COUNT, 0);
    weft_view first = row_of(table, 0);
    weft_view ones = wf_words(t, COUNT, 1);
    weft_graph *inner = affine_graph(t, first, 1, 4);
    weft_call calls[5];
    WF_OK(t, weft_graph_begin(t->queue));
    WF_OK(t, weft_copy(t->queue, first, ones));
    calls[0] = last_call(t);
    WF_OK(t, weft_write(t->queue, weft_slice(table.buffer, 0, 4), &(uint32_t){2}));
    calls[1] = last_call(t);
    WF_OK(t, weft_fill(t->queue, weft_slice(table.buffer, 3, 6), 0x03030303));
    calls[2] = last_call(t);
    WF_OK(t, weft_graph_replay(t->queue, inner));
    calls[3] = last_call(t);
    weft_call_begin(t->queue);
    WF_OK(t, weft_fill(t->queue, first, 2));
    WF_OK(t, weft_graph_replay(t->queue, inner));
    wf_affine(t, t->queue, first, first, 1, 1);
    weft_call_end(t->queue);
    calls[4] = last_call(t);
    weft_graph *graph = wf_end_graph(t, t->queue);
    for (uint32_t i = 0; i < WF_LENGTH(calls); i++) {
        WF_OK(t, weft_graph_set_offset(graph, calls[i], first, (i + 1) * SIZE));
    }
    WF_OK(t, weft_graph_replay(t->queue, graph));
    wf_expect_filled(t, "the recorded place", first, 0);
    wf_expect_filled(t, "copied", row_of(table, 1), 1);
    wf_expect_exact(t, "written", WEFT_TYPE_U32, row_of(table, 2), (uint32_t[COUNT]){2});
    wf_expect_exact(t, "filled", WEFT_TYPE_U32, row_of(table, 3),
                    (uint32_t[COUNT]){0x03000000, 0x03030303, 0x03});
    wf_expect_filled(t, "replayed", row_of(table, 4), 4);
    wf_expect_filled(t, "several as one", row_of(table, 5), 7);
}

/* A long scan is several dispatches. Its input moves back, to a place that is less aligned, and to
 * another buffer. */
static void set_offset_of_an_operation(wf_test *t) {
    enum { LENGTH = 100000, START = 64 };
    uint32_t *values = wf_random_bytes(t, 4 * (START + LENGTH));
    weft_buffer *recorded = wf_buffer(t, 4 * (START + LENGTH), NULL);
    weft_array in = weft_elements(recorded, WEFT_TYPE_U32, START, LENGTH);
    weft_array out = weft_array_of(wf_output(t, 4 * LENGTH), WEFT_TYPE_U32);
    WF_OK(t, weft_graph_begin(t->queue));
    WF_OK(t, weft_scan(t->queue, out, in, NULL));
    weft_call call = last_call(t);
    weft_graph *graph = wf_end_graph(t, t->queue);
    WF_OK(t, weft_graph_set_offset(graph, call, in.view, 4));
    weft_buffer *filled =
        wf_buffer(t, 4 * (START + LENGTH), &(weft_buffer_options){.data = values});
    WF_OK(t, weft_graph_set_buffer(graph, recorded, filled));
    WF_OK(t, weft_graph_replay(t->queue, graph));
    for (size_t i = 2; i <= LENGTH; i++) {
        values[i] += values[i - 1];
    }
    wf_expect_exact(t, "sums", WEFT_TYPE_U32, out.view, &values[1]);
}

/* Two dispatches that were independent come to depend on each other. */
static void set_offset_makes_hazard(wf_test *t) {
    weft_view table = wf_words(t, 2 * COUNT, 0);
    weft_view source = wf_words(t, COUNT, 2);
    weft_view result = wf_output(t, SIZE);
    WF_OK(t, weft_graph_begin(t->queue));
    wf_slow_affine(t, t->queue, row_of(table, 0), source, 3, 1);
    wf_affine(t, t->queue, result, row_of(table, 1), 2, 0);
    weft_call call = last_call(t);
    weft_graph *graph = wf_end_graph(t, t->queue);
    WF_OK(t, weft_graph_set_offset(graph, call, row_of(table, 1), 0));
    WF_OK(t, weft_graph_replay(t->queue, graph));
    wf_expect_filled(t, "result", result, 14);
}

static void refused_changes_of_calls(wf_test *t) {
    weft_view table = wf_words(t, 3 * COUNT, 1);
    weft_view to = row_of(table, 1);
    const wf_affine_push push = {0};
    const weft_status invalid = WEFT_ERROR_INVALID;
    WF_REFUSED(t, weft_graph_last_call(t->queue, &(weft_call){0}), invalid, "not recording");
    WF_OK(t, weft_graph_begin(t->queue));
    WF_OK(t, weft_fill(t->queue, row_of(table, 0), 2));
    WF_OK(t, weft_copy(t->queue, to, row_of(table, 0)));
    weft_call call = last_call(t);
    weft_graph *graph = wf_end_graph(t, t->queue);
    WF_REFUSED(t, weft_graph_set_call_push(graph, call, &push, 12), invalid, "one dispatch");
    WF_REFUSED(t, weft_graph_set_offset(graph, (weft_call){2, 1}, to, 0), invalid, "this graph");
    WF_REFUSED(t, weft_graph_set_offset(graph, call, row_of(table, 2), 0), invalid, "not recorded");
    WF_REFUSED(t, weft_graph_set_offset(graph, call, to, 2 * SIZE + 4), invalid, "");
    WF_REFUSED(t, weft_graph_set_offset(graph, call, to, UINT64_MAX - 3), invalid, "");
    WF_REFUSED(t, weft_graph_set_offset(graph, call, to, SIZE + 2), invalid, "multiples of 4");
    WF_REFUSED(t, weft_graph_set_offset(graph, call, weft_slice(table.buffer, SIZE, 6), SIZE),
               invalid, "multiples of 4");
    WF_OK(t, weft_graph_set_offset(graph, call, to, SIZE - 4));
    WF_REFUSED(t, weft_graph_replay(t->queue, graph), invalid, "overlap");
    WF_OK(t, weft_graph_set_offset(graph, call, to, SIZE));
    WF_OK(t, weft_graph_replay(t->queue, graph));
    wf_expect_filled(t, "the copy", to, 2);
    wf_expect_filled(t, "the rest", row_of(table, 2), 1);
}

/* ---- Scratch buffers ---- */

static weft_view scratch_words(wf_test *t, uint64_t count) {
    return weft_slice(wf_buffer(t, 4 * count, &(weft_buffer_options){.scratch = true}), 0,
                      4 * count);
}

/* Two that are held at once stay apart, and the next round takes the same two. */
static void scratch_is_shared_in_turn(wf_test *t) {
    weft_view view = wf_words(t, COUNT, 1);
    const weft_buffer *first[2] = {0};
    uint32_t want = 1;
    WF_OK(t, weft_graph_begin(t->queue));
    for (uint32_t round = 0; round < 4; round++) {
        size_t mark = wf_mark(t);
        weft_view a = scratch_words(t, COUNT + 8 - round);
        weft_view b = scratch_words(t, 2 * COUNT);
        first[0] = round ? first[0] : a.buffer;
        first[1] = round ? first[1] : b.buffer;
        WF_EXPECT(t, a.buffer == first[0] && b.buffer == first[1] && a.buffer != b.buffer);
        wf_affine(t, t->queue, a, view, 3, round);
        WF_OK(t, weft_fill(t->queue, b, 0));
        wf_slow_affine(t, t->queue, view, a, 1, 0);
        wf_release_since(t, mark);
        want = 3 * want + round;
    }
    WF_EXPECT(t, weft_buffer_size(scratch_words(t, 3 * COUNT).buffer) >= 3 * SIZE);
    weft_graph *graph = wf_end_graph(t, t->queue);
    weft_view later = wf_words(t, COUNT + 8, 5);
    WF_OK(t, weft_graph_replay(t->queue, graph));
    wf_expect_filled(t, "result", view, want);
    wf_expect_filled(t, "a buffer made after the graph", later, 5);
}

static uint64_t memory_of_sorts(wf_test *t, weft_array keys, int count, weft_graph **graph) {
    weft_memory_usage before;
    weft_memory_usage after;
    WF_OK(t, weft_device_memory(t->device, &before));
    WF_OK(t, weft_graph_begin(t->queue));
    for (int i = 0; i < count; i++) {
        WF_OK(t, weft_sort(t->queue, keys, keys, &(weft_sort_options){.descending = i % 2}));
    }
    *graph = wf_end_graph(t, t->queue);
    WF_OK(t, weft_device_memory(t->device, &after));
    return after.used - before.used;
}

static void operations_share_scratch(wf_test *t) {
    enum { LENGTH = 50000 };
    uint32_t *keys = wf_scratch(t, 4 * LENGTH);
    uint32_t *want = wf_scratch(t, 4 * LENGTH);
    for (uint32_t i = 0; i < LENGTH; i++) {
        keys[i] = i * 7919 % LENGTH;
        want[i] = LENGTH - 1 - i;
    }
    weft_array array = weft_array_of(wf_input(t, keys, 4 * LENGTH), WEFT_TYPE_U32);
    weft_graph *graph = NULL;
    uint64_t for_two = memory_of_sorts(t, array, 2, &graph);
    WF_EXPECT(t, for_two >= 4 * LENGTH);
    WF_EXPECT(t, memory_of_sorts(t, array, 12, &graph) < 2 * for_two);
    WF_OK(t, weft_graph_replay(t->queue, graph));
    wf_expect_exact(t, "keys", WEFT_TYPE_U32, array.view, want);
}

static void scratch_outside_a_graph(wf_test *t) {
    weft_view view = scratch_words(t, COUNT);
    WF_EQUAL(t, weft_buffer_size(view.buffer), SIZE);
    WF_OK(t, weft_fill(t->queue, view, 3));
    wf_expect_filled(t, "contents", view, 3);
    weft_buffer *buffer = NULL;
    weft_buffer_options options = {.data = "data", .scratch = true};
    WF_REFUSED(t, weft_buffer_create(t->queue, 4, &options, &buffer), WEFT_ERROR_INVALID,
               "scratch");
    options = (weft_buffer_options){WEFT_MEMORY_HOST, .scratch = true};
    WF_REFUSED(t, weft_buffer_create(t->queue, 4, &options, &buffer), WEFT_ERROR_INVALID,
               "scratch");
}

const wf_case wf_graph_cases[] = {
    WF_CASE(runs_only_when_replayed),
    WF_CASE(every_command),
    WF_CASE(indirect_counts_read_at_replay),
    WF_CASE(empty),
    WF_CASE(long_graph),
    WF_CASE(set_push),
    WF_CASE(set_large_push),
    WF_CASE(split_grid),
    WF_CASE(set_buffer),
    WF_CASE(swap_buffers),
    WF_CASE(set_buffer_makes_hazard),
    WF_CASE(nested),
    WF_CASE(on_other_queues),
    WF_CASE(read_and_written_in_one_graph),
    WF_CASE(keeps_objects_alive),
    WF_CASE(buffer_created_while_recording),
    WF_CASE(refusals_while_recording),
    WF_CASE(refused_changes),
    WF_CASE(replacement_makes_copy_overlap),
    WF_CASE(set_call_push),
    WF_CASE(set_offset),
    WF_CASE(set_offset_of_each_kind),
    WF_CASE(set_offset_of_an_operation),
    WF_CASE(set_offset_makes_hazard),
    WF_CASE(refused_changes_of_calls),
    WF_CASE(scratch_is_shared_in_turn),
    WF_CASE(operations_share_scratch),
    WF_CASE(scratch_outside_a_graph),
    {0},
};
