/* A wrong call gets a message that names the cause, changes nothing and leaves the device usable.
 */
#include "conformance/cases/steps.h"

#include <string.h>

static void expect_no_kernel(wf_test *t, const weft_kernel_options *options, weft_status status,
                             const char *words) {
    weft_kernel *kernel = NULL;
    WF_REFUSED(t, weft_kernel_create(t->device, options, &kernel), status, words);
    WF_EXPECT(t, !kernel);
    wf_expect_usable(t);
}

static void compile_error(wf_test *t) {
    weft_kernel_options options = wf_kernel_options(t, "invalid/typo.comp");
    expect_no_kernel(t, &options, WEFT_ERROR_COMPILE, "invalid/typo.comp:5");
    expect_no_kernel(t, &options, WEFT_ERROR_COMPILE, "misspelt_name");
}

static void missing_file(wf_test *t) {
    weft_kernel_options options = {.source.path = "/no such folder/kernel.comp"};
    expect_no_kernel(t, &options, WEFT_ERROR_IO, options.source.path);
    expect_no_kernel(t, &(weft_kernel_options){0}, WEFT_ERROR_INVALID, "source");
}

static void image(wf_test *t) {
    weft_kernel_options options = wf_kernel_options(t, "invalid/image.comp");
    expect_no_kernel(t, &options, WEFT_ERROR_UNSUPPORTED, "image");
}

static void group_too_large(wf_test *t) {
    const weft_limits *limits = &t->info->limits;
    const weft_constant sizes[][3] = {
        {{0, limits->max_group_size[0] + 1LL, 0}, {1, 1, 0}, {2, 1, 0}},
        {{0, 1, 0}, {1, 1, 0}, {2, limits->max_group_size[2] + 1LL, 0}},
        {{0, limits->max_group_threads / 2, 0}, {1, 3, 0}, {2, 1, 0}},
    };
    weft_kernel_options options = wf_kernel_options(t, "model/ids.comp");
    options.constant_count = 3;
    for (size_t i = 0; i < WF_LENGTH(sizes); i++) {
        options.constants = sizes[i];
        expect_no_kernel(t, &options, WEFT_ERROR_UNSUPPORTED, "group");
    }
    options.constants = (weft_constant[]){{0, 0, 0}, {1, 1, 0}, {2, 1, 0}};
    expect_no_kernel(t, &options, WEFT_ERROR_INVALID, "group");
}

static void too_much_shared_memory(wf_test *t) {
    weft_kernel_options options = wf_kernel_options(t, "model/blend.comp");
    options.constants = &(weft_constant){0, t->info->limits.max_shared_size / 4 + 1, 0};
    options.constant_count = 1;
    expect_no_kernel(t, &options, WEFT_ERROR_UNSUPPORTED, "shared");
}

static void too_many_push_constants(wf_test *t) {
    weft_kernel_options options = wf_kernel_options(t, "model/push.comp WORDS=128");
    expect_no_kernel(t, &options, WEFT_ERROR_UNSUPPORTED, "push");
}

static void subgroup_size_not_offered(wf_test *t) {
    weft_kernel_options options = wf_kernel_options(t, "model/affine.comp");
    options.subgroup_size =
        t->info->limits.max_subgroup_size > 1 ? 2 * t->info->limits.max_subgroup_size : 64;
    expect_no_kernel(t, &options, WEFT_ERROR_UNSUPPORTED, "subgroup");
}

static void expect_no_dispatch(wf_test *t, weft_grid grid, const weft_arguments *arguments,
                               const char *words) {
    weft_kernel *kernel = wf_affine_kernel(t);
    WF_REFUSED(t, weft_dispatch(t->queue, kernel, grid, arguments), WEFT_ERROR_INVALID, words);
    WF_EXPECT(t, strstr(weft_last_error(), "affine.comp"));
    wf_expect_filled(t, "output", arguments->bindings[0].view, WF_POISON);
    wf_expect_usable(t);
}

static const uint32_t push[8] = {1, 1};

static void missing_binding(wf_test *t) {
    weft_binding bindings[] = {weft_bind(0, wf_output(t, 256)), weft_bind(1, wf_words(t, 64, 1))};
    weft_arguments arguments = {bindings, 1, push, 12, {0}};
    expect_no_dispatch(t, weft_grid1(1), &arguments, "From");
    arguments.binding_count = 2;
    bindings[1].set = 1;
    expect_no_dispatch(t, weft_grid1(1), &arguments, "binding");
    bindings[1] = weft_bind(1, weft_slice(NULL, 0, 4));
    expect_no_dispatch(t, weft_grid1(1), &arguments, "binding");
}

static void wrong_push_size(wf_test *t) {
    const weft_binding bindings[] = {weft_bind(0, wf_output(t, 256)),
                                     weft_bind(1, wf_words(t, 64, 1))};
    const size_t sizes[] = {0, 8, 11, 20, 32};
    for (size_t i = 0; i < WF_LENGTH(sizes); i++) {
        wf_context(t, "%zu bytes", sizes[i]);
        expect_no_dispatch(t, weft_grid1(1), &(weft_arguments){bindings, 2, push, sizes[i], {0}},
                           "push");
    }
    expect_no_dispatch(t, weft_grid1(1), &(weft_arguments){bindings, 2, NULL, 12, {0}}, "push");
}

static void misaligned_view(wf_test *t) {
    const weft_binding bindings[] = {weft_bind(0, wf_output(t, 256)),
                                     weft_bind(1, wf_guarded(t, NULL, 256, 2))};
    expect_no_dispatch(t, weft_grid1(1), &(weft_arguments){bindings, 2, push, 12, {0}}, "multiple");
}

static void grid_too_large(wf_test *t) {
    const weft_binding bindings[] = {weft_bind(0, wf_output(t, 256)),
                                     weft_bind(1, wf_words(t, 64, 1))};
    weft_arguments arguments = {bindings, 2, push, 12, {0}};
    weft_kernel *kernel = wf_affine_kernel(t);
    const weft_grid grids[] = {{(1ULL << 32) + 1, 1, 1}, {1, 1, UINT64_MAX}};
    for (size_t i = 0; i < WF_LENGTH(grids); i++) {
        WF_REFUSED(t, weft_dispatch(t->queue, kernel, grids[i], &arguments), WEFT_ERROR_UNSUPPORTED,
                   "groups");
    }
    WF_REFUSED(t, weft_dispatch_threads(t->queue, kernel, weft_grid1(UINT64_MAX), &arguments),
               WEFT_ERROR_UNSUPPORTED, "groups");
    wf_expect_filled(t, "output", bindings[0].view, WF_POISON);
}

static void range_outside_buffer(wf_test *t) {
    weft_view words = wf_words(t, 64, 1);
    weft_buffer *other = wf_words(t, 128, 2).buffer;
    const uint64_t ranges[][2] = {
        {0, 260},       {4, 256}, {256, 4}, {260, 0}, {UINT64_MAX - 3, 8}, {8, UINT64_MAX - 3},
        {1ULL << 32, 4}};
    uint32_t host[128] = {0};
    for (size_t i = 0; i < WF_LENGTH(ranges); i++) {
        wf_context(t, "range %zu", i);
        weft_view bad = weft_slice(words.buffer, ranges[i][0], ranges[i][1]);
        weft_view partner = weft_slice(other, 0, bad.size);
        WF_REFUSED(t, weft_write(t->queue, bad, host), WEFT_ERROR_INVALID, "256");
        WF_REFUSED(t, weft_read(t->queue, bad, host), WEFT_ERROR_INVALID, "256");
        WF_REFUSED(t, weft_read_async(t->queue, bad, host), WEFT_ERROR_INVALID, "256");
        WF_REFUSED(t, weft_fill(t->queue, bad, 0), WEFT_ERROR_INVALID, "256");
        WF_REFUSED(t, weft_copy(t->queue, bad, partner), WEFT_ERROR_INVALID, "");
        WF_REFUSED(t, weft_copy(t->queue, partner, bad), WEFT_ERROR_INVALID, "");
        const weft_binding bindings[] = {weft_bind(0, wf_output(t, 256)), weft_bind(1, bad)};
        expect_no_dispatch(t, weft_grid1(1), &(weft_arguments){bindings, 2, push, 12, {0}}, "256");
    }
    wf_expect_filled(t, "buffer", words, 1);
    wf_expect_filled(t, "other buffer", weft_whole(other), 2);
    WF_EQUAL(t, host[0], 0);
}

static void wrong_copies(wf_test *t) {
    const void *data = wf_random_bytes(t, 256);
    weft_buffer *buffer = wf_buffer(t, 256, &(weft_buffer_options){.data = data});
    weft_view first = weft_slice(buffer, 0, 100);
    WF_REFUSED(t, weft_copy(t->queue, first, weft_slice(buffer, 99, 100)), WEFT_ERROR_INVALID,
               "overlap");
    WF_REFUSED(t, weft_copy(t->queue, first, weft_slice(buffer, 100, 96)), WEFT_ERROR_INVALID,
               "96");
    wf_expect_exact(t, "buffer", WEFT_TYPE_U8, weft_whole(buffer), data);
}

static void wrong_indirect_counts(wf_test *t) {
    weft_view result = wf_output(t, 256);
    weft_view counts = wf_words(t, 8, 1);
    const weft_view views[] = {weft_slice(counts.buffer, 0, 8), weft_slice(counts.buffer, 2, 12),
                               weft_slice(counts.buffer, 24, 12), weft_slice(NULL, 0, 12)};
    for (size_t i = 0; i < WF_LENGTH(views); i++) {
        wf_context(t, "view %zu", i);
        WF_REFUSED(
            t, wf_try_indirect_affine(t, t->queue, views[i], result, counts, (wf_affine_push){0}),
            WEFT_ERROR_INVALID, "");
    }
    wf_expect_filled(t, "output", result, WF_POISON);
}

static void null_arguments(wf_test *t) {
    weft_view words = wf_words(t, 4, 1);
    weft_buffer *buffer = NULL;
    weft_kernel *kernel = NULL;
    WF_REFUSED(t, weft_write(t->queue, words, NULL), WEFT_ERROR_INVALID, "");
    WF_REFUSED(t, weft_read(t->queue, words, NULL), WEFT_ERROR_INVALID, "");
    WF_REFUSED(t, weft_fill(NULL, words, 0), WEFT_ERROR_INVALID, "queue");
    WF_REFUSED(t, weft_wait(NULL), WEFT_ERROR_INVALID, "queue");
    WF_REFUSED(t, weft_buffer_create(NULL, 4, NULL, &buffer), WEFT_ERROR_INVALID, "queue");
    WF_REFUSED(t, weft_buffer_create(t->queue, 4, NULL, NULL), WEFT_ERROR_INVALID, "");
    WF_REFUSED(t, weft_kernel_create(t->device, NULL, &kernel), WEFT_ERROR_INVALID, "");
    WF_REFUSED(t, weft_dispatch(t->queue, NULL, weft_grid1(1), NULL), WEFT_ERROR_INVALID, "kernel");
    WF_REFUSED(t, weft_dispatch(t->queue, wf_affine_kernel(t), weft_grid1(1), NULL),
               WEFT_ERROR_INVALID, "");
    WF_REFUSED(t, weft_graph_replay(t->queue, NULL), WEFT_ERROR_INVALID, "graph");
    WF_REFUSED(t, weft_event_wait(NULL, 0), WEFT_ERROR_INVALID, "event");
    wf_expect_filled(t, "buffer", words, 1);
}

static void objects_of_another_device(wf_test *t) {
    weft_view words = wf_words(t, 64, 1);
    weft_queue *foreign = weft_device_queue(wf_device(t, t->selector));
    weft_buffer *buffer = NULL;
    WF_OK(t, weft_buffer_create(foreign, 256, NULL, &buffer));
    weft_view there = weft_whole(buffer);
    weft_kernel *kernel = wf_affine_kernel(t);
    wf_affine_push any = {0};
    WF_REFUSED(t, weft_fill(foreign, words, 0), WEFT_ERROR_INVALID, "device");
    WF_REFUSED(t, wf_try_affine(t->queue, kernel, words, there, any), WEFT_ERROR_INVALID, "device");
    WF_REFUSED(t, wf_try_affine(foreign, kernel, there, there, any), WEFT_ERROR_INVALID, "device");
    WF_OK(t, weft_graph_begin(t->queue));
    WF_OK(t, weft_fill(t->queue, words, 0));
    weft_graph *graph = wf_end_graph(t, t->queue);
    WF_REFUSED(t, weft_graph_replay(foreign, graph), WEFT_ERROR_INVALID, "device");
    WF_REFUSED(t, weft_graph_set_buffer(graph, words.buffer, buffer), WEFT_ERROR_INVALID, "device");
    weft_buffer_release(buffer);
    wf_expect_filled(t, "buffer", words, 1);
}

/* A label is copied, shows in messages until it is removed, and changes nothing else. */
static void labels(wf_test *t) {
    weft_view words = wf_words(t, 1, 1);
    weft_view outside = weft_slice(words.buffer, 0, 8);
    weft_queue *queue = wf_queue(t);
    char label[] = "weights";
    WF_OK(t, weft_buffer_set_label(words.buffer, label));
    label[0] = 'h';
    WF_REFUSED(t, weft_fill(queue, outside, 0), WEFT_ERROR_INVALID, "weights");
    WF_OK(t, weft_buffer_set_label(words.buffer, NULL));
    WF_REFUSED(t, weft_fill(queue, outside, 0), WEFT_ERROR_INVALID, "outside");
    WF_EXPECT(t, !strstr(weft_last_error(), "weights"));

    WF_OK(t, weft_queue_set_label(queue, "side"));
    WF_OK(t, weft_graph_begin(queue));
    wf_affine(t, queue, words, words, 3, 1);
    weft_graph *graph = wf_end_graph(t, queue);
    WF_OK(t, weft_graph_set_label(graph, "step"));
    WF_OK(t, weft_graph_replay(queue, graph));
    wf_expect_filled(t, "result", words, 4);
}

const wf_case wf_error_cases[] = {
    WF_CASE(compile_error),
    WF_CASE(missing_file),
    WF_CASE(image),
    WF_CASE(group_too_large),
    WF_CASE(too_much_shared_memory),
    WF_CASE(too_many_push_constants),
    WF_CASE(subgroup_size_not_offered),
    WF_CASE(missing_binding),
    WF_CASE(wrong_push_size),
    WF_CASE(misaligned_view),
    WF_CASE(grid_too_large),
    WF_CASE(range_outside_buffer),
    WF_CASE(wrong_copies),
    WF_CASE(wrong_indirect_counts),
    WF_CASE(null_arguments),
    WF_CASE(objects_of_another_device),
    WF_CASE(labels),
    {0},
};
