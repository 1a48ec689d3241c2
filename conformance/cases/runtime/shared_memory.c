/* WEFT_MEMORY_SHARED: the host and the device take turns, with no transfer in the program. */
#include "conformance/cases/steps.h"

enum { COUNT = 5000 };

static weft_view shared_words(wf_test *t, const void *data) {
    const weft_buffer_options options = {.memory = WEFT_MEMORY_SHARED, .data = data};
    return weft_whole(wf_buffer(t, COUNT * sizeof(uint32_t), &options));
}

static uint32_t *map(wf_test *t, weft_view view) {
    void *data = NULL;
    WF_OK(t, weft_buffer_map(view.buffer, &data));
    return data;
}

static void count_from(uint32_t *words, uint32_t first) {
    for (uint32_t i = 0; i < COUNT; i++) {
        words[i] = first + i;
    }
}

static void expect_line(wf_test *t, const uint32_t *words, uint32_t first, uint32_t step) {
    for (uint32_t i = 0; i < COUNT; i++) {
        WF_EQUAL(t, words[i], first + i * step);
    }
}

static void first_contents(wf_test *t) {
    wf_leave_dirty_memory(t, COUNT * sizeof(uint32_t));
    expect_line(t, map(t, shared_words(t, NULL)), 0, 0);
    uint32_t *words = wf_scratch(t, COUNT * sizeof *words);
    count_from(words, 7);
    expect_line(t, map(t, shared_words(t, words)), 7, 1);
    void *data = NULL;
    weft_buffer *empty = wf_buffer(t, 0, &(weft_buffer_options){.memory = WEFT_MEMORY_SHARED});
    WF_OK(t, weft_buffer_map(empty, &data));
    WF_OK(t, weft_fill(t->queue, weft_whole(empty), 1));
}

static void turns_at_one_address(wf_test *t) {
    weft_view from = shared_words(t, NULL), to = shared_words(t, NULL);
    uint32_t *in = map(t, from), *out = map(t, to);
    weft_queue *queues[] = {t->queue, wf_queue(t)};
    for (uint32_t turn = 0; turn < 4; turn++) {
        count_from(in, turn);
        WF_EXPECT(t, map(t, from) == in);
        wf_slow_affine(t, queues[turn % 2], to, from, 3, 1);
        WF_EXPECT(t, map(t, to) == out && map(t, from) == in);
        expect_line(t, out, 3 * turn + 1, 3);
        expect_line(t, in, turn, 1);
    }
}

/* Each command changes a part, and the host's words must survive around it. */
static void transfers(wf_test *t) {
    weft_view view = shared_words(t, NULL);
    const uint32_t word = 77;
    count_from(map(t, view), 0);
    expect_line(t, wf_fetch(t, view), 0, 1);
    map(t, view)[0] = 100;
    WF_OK(t, weft_write(t->queue, weft_slice(view.buffer, 4, 4), &word));
    map(t, view)[2] = 102;
    WF_OK(t, weft_fill(t->queue, weft_slice(view.buffer, 12, 4), 88));
    map(t, view)[4] = 104;
    WF_OK(t, weft_copy(t->queue, weft_slice(view.buffer, 20, 4), weft_slice(view.buffer, 16, 4)));
    const uint32_t want[] = {100, 77, 102, 88, 104, 104, 6};
    wf_compare_exact(t, "words", WEFT_TYPE_U32, map(t, view), want, WF_LENGTH(want));
}

static void graph(wf_test *t) {
    weft_view from = shared_words(t, NULL), to = shared_words(t, NULL);
    WF_OK(t, weft_graph_begin(t->queue));
    wf_affine(t, t->queue, to, from, 2, 5);
    weft_graph *recorded = wf_end_graph(t, t->queue);
    for (uint32_t turn = 0; turn < 4; turn++) {
        count_from(map(t, from), turn);
        WF_OK(t, weft_graph_replay(t->queue, recorded));
        expect_line(t, map(t, to), 2 * turn + 5, 2);
    }
}

static void addresses(wf_test *t) {
    weft_kernel_options options = {.source.code =
                                       "#extension GL_EXT_buffer_reference : require\n"
                                       "layout(local_size_x = 50) in;\n"
                                       "layout(buffer_reference) buffer Words { uint at[]; };\n"
                                       "layout(push_constant) uniform Push { Words words; };\n"
                                       "void main() { words.at[gl_GlobalInvocationID.x] *= 2; }"};
    weft_kernel *twice = wf_kernel_from(t, &options);
    weft_view view = shared_words(t, NULL);
    uint32_t *words = map(t, view);
    uint64_t address = 0, unused = 0;
    WF_OK(t, weft_buffer_address(view.buffer, &address));
    weft_view other = wf_words(t, 4, 0);
    WF_OK(t, weft_buffer_address(other.buffer, &unused));
    for (uint32_t turn = 0; turn < 2; turn++) {
        WF_OK(t, weft_fill(t->queue, other, 1)); /* This leaves the words to the host. */
        count_from(words, turn);
        wf_launch(t, t->queue, twice, weft_grid1(COUNT / 50), &address, sizeof address, NULL, 0);
        expect_line(t, map(t, view), 2 * turn, 2);
    }
}

static void release_in_flight(wf_test *t) {
    const weft_buffer_options options = {.memory = WEFT_MEMORY_SHARED};
    weft_view sums[3];
    for (uint32_t turn = 0; turn < WF_LENGTH(sums); turn++) {
        weft_buffer *buffer = NULL;
        sums[turn] = wf_words(t, COUNT, 0);
        WF_OK(t, weft_buffer_create(t->queue, sums[turn].size, &options, &buffer));
        count_from(map(t, weft_whole(buffer)), turn);
        wf_slow_affine(t, t->queue, sums[turn], weft_whole(buffer), 1, 0);
        weft_buffer_release(buffer);
    }
    for (uint32_t turn = 0; turn < WF_LENGTH(sums); turn++) {
        expect_line(t, wf_fetch(t, sums[turn]), turn, 1);
    }
}

const wf_case wf_shared_memory_cases[] = {
    WF_CASE(first_contents),
    WF_CASE(turns_at_one_address),
    WF_CASE(transfers),
    WF_CASE(graph),
    WF_CASE(addresses, .needs = WEFT_FEATURE_BUFFER_ADDRESS),
    WF_CASE(release_in_flight),
    {0},
};
