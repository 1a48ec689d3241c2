/* Grids, direct and indirect, and the ids that invocations get. */
#include "conformance/cases/steps.h"

#include <string.h>

/* As in model/ids.comp. */
typedef struct ids {
    uint32_t global_id[3], local_index;
    uint32_t local_id[4], group_id[4], group_count[4], group_size[4];
} ids;

static const uint32_t default_size[3] = {4, 3, 2};

static size_t volume(const uint32_t extent[3]) {
    return (size_t)extent[0] * extent[1] * extent[2];
}

static void unflatten(size_t index, const uint32_t extent[3], uint32_t id[3]) {
    for (int axis = 0; axis < 3; axis++) {
        id[axis] = (uint32_t)(index % extent[axis]);
        index /= extent[axis];
    }
}

/* Room for the ids of a grid and of one more invocation, which must stay poison. */
static weft_view room_for(wf_test *t, const uint32_t groups[3], const uint32_t size[3]) {
    wf_context(t, "%ux%ux%u groups of %ux%ux%u", groups[0], groups[1], groups[2], size[0], size[1],
               size[2]);
    return wf_output(t, (volume(groups) * volume(size) + 1) * sizeof(ids));
}

static void expect_ids(wf_test *t, weft_view got, const uint32_t groups[3],
                       const uint32_t size[3]) {
    size_t count = volume(groups) * volume(size);
    ids *want = wf_scratch(t, count * sizeof *want);
    for (size_t i = 0; i < count; i++) {
        want[i].local_index = (uint32_t)(i % volume(size));
        unflatten(i % volume(size), size, want[i].local_id);
        unflatten(i / volume(size), groups, want[i].group_id);
        for (int axis = 0; axis < 3; axis++) {
            want[i].global_id[axis] = want[i].group_id[axis] * size[axis] + want[i].local_id[axis];
            want[i].group_count[axis] = groups[axis];
            want[i].group_size[axis] = size[axis];
        }
    }
    got.size -= sizeof(ids);
    wf_expect_exact(t, "ids (20 words each)", WEFT_TYPE_U32, got, want);
    wf_expect_filled(t, "past the grid", weft_slice(got.buffer, got.offset + got.size, sizeof(ids)),
                     WF_POISON);
}

static void check_grid(wf_test *t, weft_kernel *kernel, const uint32_t groups[3],
                       const uint32_t size[3]) {
    weft_view got = room_for(t, groups, size);
    wf_launch(t, t->queue, kernel, weft_grid3(groups[0], groups[1], groups[2]), NULL, 0, &got, 1);
    expect_ids(t, got, groups, size);
}

static const uint32_t grids[][3] = {{1, 1, 1},   {7, 1, 1}, {3, 5, 1}, {2, 3, 4}, {1, 1, 9},
                                    {700, 2, 1}, {0, 1, 1}, {1, 0, 1}, {1, 1, 0}, {0, 0, 0}};

static void by_groups(wf_test *t) {
    for (size_t i = 0; i < WF_LENGTH(grids); i++) {
        check_grid(t, wf_kernel(t, "model/ids.comp"), grids[i], default_size);
    }
}

static void by_threads(wf_test *t) {
    const uint32_t threads[][3] = {{1, 1, 1}, {4, 3, 2}, {5, 4, 3}, {33, 1, 1}, {9, 0, 9}};
    for (size_t i = 0; i < WF_LENGTH(threads); i++) {
        const uint32_t *n = threads[i];
        const uint32_t groups[] = {(n[0] + 3) / 4, (n[1] + 2) / 3, (n[2] + 1) / 2};
        weft_binding binding = weft_bind(0, room_for(t, groups, default_size));
        weft_arguments arguments = {.bindings = &binding, .binding_count = 1};
        WF_OK(t, weft_dispatch_threads(t->queue, wf_kernel(t, "model/ids.comp"),
                                       weft_grid3(n[0], n[1], n[2]), &arguments));
        expect_ids(t, binding.view, groups, default_size);
    }
}

static void check_group_size(wf_test *t, const uint32_t size[3]) {
    const weft_constant constants[] = {{0, size[0], 0}, {1, size[1], 0}, {2, size[2], 0}};
    weft_kernel *kernel = wf_specialized(t, "model/ids.comp", constants, 3);
    wf_compare_exact(t, "reflected size", WEFT_TYPE_U32, weft_kernel_get_info(kernel)->group_size,
                     size, 3);
    check_grid(t, kernel, (uint32_t[]){3, 2, 1}, size);
}

static void specialized_group_size(wf_test *t) {
    check_group_size(t, (uint32_t[]){1, 7, 5});
}

static void largest_group(wf_test *t) {
    uint32_t threads = t->info->limits.max_group_threads;
    check_group_size(t, (uint32_t[]){32, (threads < 1024 ? threads : 1024) / 32, 1});
}

static void check_long_axis(wf_test *t, uint32_t axis, uint32_t count) {
    uint64_t extent[] = {1, 1, 1};
    extent[axis] = count;
    uint32_t want[65] = {0};
    weft_view got = wf_input(t, want, sizeof want);
    wf_launch(t, t->queue, wf_kernel(t, "model/far_groups.comp"),
              weft_grid3(extent[0], extent[1], extent[2]), &axis, sizeof axis, &got, 1);
    want[0] = (count + 4095) / 4096;
    for (uint32_t i = 1; i <= 64; i++) {
        want[i] = count - i;
    }
    wf_expect_exact(t, "count and last ids", WEFT_TYPE_U32, got, want);
}

/* 65535 is the limit of most drivers, on most axes. */
static void beyond_axis_limit(wf_test *t) {
    check_long_axis(t, *(const uint32_t *)t->data, 2 * 65535 + 20);
}

/* The grid is past a GPU's limit of 2^31 - 1 groups in x. It takes a GPU some seconds. */
static void beyond_two_billion_groups(wf_test *t) {
    if (t->info->type != WEFT_DEVICE_DISCRETE_GPU) {
        wf_test_skip(t, "needs a discrete GPU");
    }
    if (t->info->compute_units > 0 && t->info->compute_units <= 4) {
        wf_test_skip(t, "needs more than four compute units to end in time");
    }
    check_long_axis(t, 0, (1U << 31) + 20);
}

static void check_loop(wf_test *t, const char *path, uint32_t count) {
    wf_context(t, "%s, %u iterations", path, count);
    weft_view rounds = wf_words(t, 1, count);
    const weft_binding binding = weft_bind(0, rounds);
    const weft_arguments arguments = {.bindings = &binding, .binding_count = 1};
    weft_status status = weft_dispatch(t->queue, wf_kernel(t, path), weft_grid1(1), &arguments);
    uint32_t limit = t->info->limits.max_loop_iterations;
    if (status != WEFT_OK && limit && count > limit) {
        WF_REFUSED(t, status, WEFT_ERROR_UNSUPPORTED, "loops");
    } else {
        WF_OK(t, status);
        wf_expect_filled(t, "rounds", rounds, count);
    }
}

/* A driver that limits loops may give an error, but never a wrong count. */
static void long_loop(wf_test *t) {
    const char *const kernels[] = {"model/long_loop.comp", "model/long_loop.comp RETURNS"};
    for (size_t i = 0; i < WF_LENGTH(kernels); i++) {
        check_loop(t, kernels[i], 200000);
        check_loop(t, kernels[i], 65536);
        check_loop(t, kernels[i], 65000);
    }
    check_loop(t, "model/long_loop.comp UNROLLED", 1000000);
}

static void split_grid_ids(wf_test *t) {
    const uint32_t size[] = {1, 2, 1};
    const weft_constant constants[] = {{0, size[0], 0}, {1, size[1], 0}, {2, size[2], 0}};
    check_grid(t, wf_specialized(t, "model/ids.comp", constants, 3), (uint32_t[]){2, 65540, 1},
               size);
}

static void indirect(wf_test *t) {
    for (size_t i = 0; i < WF_LENGTH(grids); i++) {
        weft_binding binding = weft_bind(0, room_for(t, grids[i], default_size));
        weft_arguments arguments = {.bindings = &binding, .binding_count = 1};
        weft_view counts = wf_guarded(t, grids[i], 12, i % 2 ? 4 : 0);
        WF_OK(t,
              weft_dispatch_indirect(t->queue, wf_kernel(t, "model/ids.comp"), counts, &arguments));
        expect_ids(t, binding.view, grids[i], default_size);
    }
}

/* The counts are read in order: after the kernel that makes them, and before the next write. */
static void indirect_counts_from_kernel(wf_test *t) {
    enum { GROUP_SIZE = 4 * WF_AFFINE_GROUP };
    weft_view counts = wf_words(t, 3, 0);
    weft_view result = wf_words(t, 5ULL * WF_AFFINE_GROUP, 0);
    wf_slow_affine(t, t->queue, counts, wf_input(t, (uint32_t[]){2, 0, 0}, 12), 1, 1);
    WF_OK(t,
          wf_try_indirect_affine(t, t->queue, counts, result, result, (wf_affine_push){1, 1, 0}));
    WF_OK(t, weft_fill(t->queue, counts, 0));
    wf_expect_filled(t, "three groups", weft_slice(result.buffer, 0, 3ULL * GROUP_SIZE), 1);
    wf_expect_filled(t, "rest", weft_slice(result.buffer, 3ULL * GROUP_SIZE, 2ULL * GROUP_SIZE), 0);
}

/* More groups than run at once, so that a backend that loops must renew shared memory. */
static void indirect_with_barriers(wf_test *t) {
    enum { GROUPS = 20000, COUNT = GROUPS * WF_BLEND_GROUP, SIZE = 4 * COUNT };
    uint32_t *total = wf_random_bytes(t, SIZE);
    const uint32_t *a = wf_random_bytes(t, SIZE);
    const uint32_t *terms = wf_random_bytes(t, 4ULL * WF_BLEND_TERMS);
    weft_view a_view = wf_input(t, a, SIZE);
    const weft_binding bindings[] = {weft_bind(0, wf_input(t, total, SIZE)), weft_bind(1, a_view),
                                     weft_bind(2, a_view)};
    weft_arguments arguments = {bindings, 3, terms, 4ULL * WF_BLEND_TERMS, {0}};
    WF_OK(t, weft_dispatch_indirect(t->queue, wf_kernel(t, "model/blend.comp"),
                                    wf_input(t, (uint32_t[]){GROUPS, 1, 1}, 12), &arguments));
    wf_blend_on_host(total, a, a, terms, COUNT);
    wf_expect_exact(t, "total", WEFT_TYPE_U32, bindings[0].view, total);
}

/* ---- Long runs, as a backend might batch them ---- */

/* Two buffers and their copies on the host, and three kernels that differ in the sizes of their
 * arguments and of their shared memory. */
typedef struct mixture {
    weft_kernel *blends[2], *affine;
    uint32_t *total, *a;
    weft_view total_view, a_view;
} mixture;

static weft_kernel *blend_with_most_shared(wf_test *t) {
    const weft_constant words = {0, t->info->limits.max_shared_size / 4, 0};
    return wf_specialized(t, "model/blend.comp", &words, 1);
}

static mixture new_mixture(wf_test *t, size_t count) {
    mixture m = {{wf_kernel(t, "model/blend.comp")},
                 wf_affine_kernel(t),
                 wf_random_bytes(t, 4 * count),
                 .a = wf_random_bytes(t, 4 * count)};
    m.total_view = wf_input(t, m.total, 4 * count);
    m.a_view = wf_input(t, m.a, 4 * count);
    wf_slow_affine(t, t->queue, wf_words(t, 1, 0), m.a_view, 1, 0);
    return m;
}

typedef struct ingredient {
    uint32_t kernel, count;
    uint32_t terms[WF_BLEND_TERMS];
} ingredient;

static ingredient new_ingredient(wf_test *t, uint32_t kernel, uint32_t count) {
    ingredient made = {.kernel = kernel, .count = count};
    for (size_t i = 0; i < WF_BLEND_TERMS; i++) {
        made.terms[i] = wf_random(t);
    }
    return made;
}

static void mix_on_device(wf_test *t, const mixture *m, const ingredient *in) {
    if (in->kernel < 2) {
        WF_RUN_PUSH(t, m->blends[in->kernel], in->count / WF_BLEND_GROUP, in->terms, m->total_view,
                    m->a_view, m->a_view);
        return;
    }
    wf_affine_push push = {in->terms[0] | 1, in->terms[1], 0};
    WF_RUN_PUSH(t, m->affine, in->count / WF_AFFINE_GROUP, push, m->a_view, m->total_view);
}

static void mix_on_host(mixture *m, const ingredient *in) {
    if (in->kernel < 2) {
        wf_blend_on_host(m->total, m->a, m->a, in->terms, in->count);
        return;
    }
    for (uint32_t i = 0; i < in->count; i++) {
        m->a[i] = m->total[i] * (in->terms[0] | 1) + in->terms[1];
    }
}

static void mix(wf_test *t, mixture *m, uint32_t kernel, uint32_t count) {
    ingredient in = new_ingredient(t, kernel, count);
    mix_on_device(t, m, &in);
    mix_on_host(m, &in);
}

static void mixed_kernels(wf_test *t) {
    mixture m = new_mixture(t, 4ULL * WF_AFFINE_GROUP);
    m.blends[1] = blend_with_most_shared(t);
    for (int step = 0; step < 1500; step++) {
        uint32_t kernel = wf_random_below(t, 3);
        mix(t, &m, kernel, WF_AFFINE_GROUP * (1 + wf_random_below(t, 4)));
    }
    wf_expect_exact(t, "total", WEFT_TYPE_U32, m.total_view, m.total);
}

/* The same as fast as the host can call, so that batches fill. A large copy ends each run, and must
 * not overtake it wherever in a batch that falls. */
static void mixed_kernels_in_bursts(wf_test *t) {
    enum { SHORTEST = 188, LONGEST = 200, WORDS = 40 * 512 };
    ingredient run[LONGEST];
    mixture m = new_mixture(t, WORDS);
    m.blends[1] = blend_with_most_shared(t);
    for (int length = SHORTEST; length <= LONGEST; length++) {
        for (int i = 0; i < length; i++) {
            uint32_t kernel = wf_random_below(t, 3);
            run[i] = new_ingredient(t, kernel, WF_AFFINE_GROUP * (1 + wf_random_below(t, 4)));
        }
        for (int i = 0; i < length; i++) {
            mix_on_device(t, &m, &run[i]);
        }
        WF_OK(t, weft_copy(t->queue, m.a_view, m.total_view));
        for (int i = 0; i < length; i++) {
            mix_on_host(&m, &run[i]);
        }
        memcpy(m.a, m.total, WORDS * sizeof *m.a);
    }
    wf_expect_exact(t, "total", WEFT_TYPE_U32, m.total_view, m.total);
}

/* Copies, fills, writes and reads of up to 80,000 bytes, each behind two dispatches. */
static void transfers_between_kernels(wf_test *t) {
    enum { STEPS = 240, WORDS = 40 * 512 };
    uint32_t(*seen)[2] = wf_random_bytes(t, STEPS * sizeof *seen);
    uint32_t expected[STEPS][2];
    const uint32_t *fresh = wf_random_bytes(t, sizeof(uint32_t[WORDS]));
    mixture m = new_mixture(t, WORDS);
    for (int step = 0; step < STEPS; step++) {
        mix(t, &m, 0, WF_AFFINE_GROUP);
        mix(t, &m, 2, WF_AFFINE_GROUP);
        size_t count = 1 + wf_random_below(t, step % 5 ? 100 : WORDS - 100);
        size_t to = wf_random_below(t, 100);
        size_t from = wf_random_below(t, 100);
        weft_view target = weft_slice(m.a_view.buffer, m.a_view.offset + 4 * to, 4 * count);
        weft_view source =
            weft_slice(m.total_view.buffer, m.total_view.offset + 4 * from, 4 * count);
        const uint32_t *values = step % 3 == 0 ? m.total + from : fresh + from;
        WF_OK(t, step % 3 == 0   ? weft_copy(t->queue, target, source)
                 : step % 3 == 1 ? weft_write(t->queue, target, values)
                                 : weft_fill(t->queue, target, *values));
        for (size_t i = 0; i < count; i++) {
            m.a[to + i] = values[step % 3 == 2 ? 0 : i];
        }
        target.size = sizeof seen[step];
        target.offset += 4 * (count - 1); /* the last word, and the one after it */
        WF_OK(t, weft_read_async(t->queue, target, seen[step]));
        memcpy(expected[step], m.a + to + count - 1, sizeof expected[step]);
    }
    WF_OK(t, weft_wait(t->queue));
    wf_expect_exact(t, "reads", WEFT_TYPE_U32, wf_input(t, seen, sizeof expected), expected);
    wf_expect_exact(t, "a", WEFT_TYPE_U32, m.a_view, m.a);
    wf_expect_exact(t, "total", WEFT_TYPE_U32, m.total_view, m.total);
}

/* One sequence of kernels comes again and again, with other arguments and with small and large
 * grids. Halfway, one kernel is released and made anew. */
static void repeated_sequence(wf_test *t) {
    enum { LENGTH = 100, LARGE = 600 * WF_AFFINE_GROUP };
    const uint8_t *sequence = wf_random_bytes(t, LENGTH);
    mixture m = new_mixture(t, LARGE);
    for (int half = 0; half < 2; half++) {
        size_t mark = wf_mark(t);
        m.blends[1] = blend_with_most_shared(t);
        for (int step = 0; step < 10 * LENGTH; step++) {
            mix(t, &m, sequence[step % LENGTH] % 3,
                wf_random_below(t, 10) ? WF_AFFINE_GROUP : LARGE);
        }
        wf_release_since(t, mark);
    }
    wf_expect_exact(t, "total", WEFT_TYPE_U32, m.total_view, m.total);
}

static const uint32_t axes[] = {0, 1, 2};

const wf_case wf_dispatch_cases[] = {
    WF_CASE(by_groups),
    WF_CASE(by_threads),
    WF_CASE(specialized_group_size),
    WF_CASE(largest_group),
    {"beyond_limit_in_x", beyond_axis_limit, 0, &axes[0]},
    {"beyond_limit_in_y", beyond_axis_limit, 0, &axes[1]},
    {"beyond_limit_in_z", beyond_axis_limit, 0, &axes[2]},
    WF_CASE(split_grid_ids),
    WF_CASE(long_loop),
    WF_CASE(indirect),
    WF_CASE(indirect_counts_from_kernel),
    WF_CASE(indirect_with_barriers),
    WF_CASE(mixed_kernels),
    WF_CASE(mixed_kernels_in_bursts),
    WF_CASE(transfers_between_kernels),
    WF_CASE(repeated_sequence),
    {0},
};

const wf_case wf_alone_dispatch_cases[] = {WF_CASE(beyond_two_billion_groups), {0}};
