/* Views: a load past the end gives zero, a store there is dropped, and they may start anywhere. */
#include "conformance/cases/steps.h"

#include <string.h>

/* Those from 2^28 up make a byte offset that wraps round to the view's start in 32 bits. */
static const uint32_t indices[32] = {
    0,          1,          2,          3,          4,          5,          11,         12,
    15,         16,         17,         63,         64,         1000,       0x0FFFFFFF, 0x10000000,
    0x10000001, 0x20000000, 0x3FFFFFFC, 0x3FFFFFFF, 0x40000000, 0x40000001, 0x7FFFFFFF, 0x80000000,
    0x80000001, 0xC0000000, 0xF0000000, 0xFFFFFFC0, 0xFFFFFFF0, 0xFFFFFFFC, 0xFFFFFFFE, 0xFFFFFFFF,
};

/* A mode of model/bounds.comp, which reaches `width` words from first + index * stride. */
typedef struct access {
    uint32_t mode;
    uint32_t first, stride, width;
    bool loads, stores;
} access;

static weft_view run_mode(wf_test *t, uint32_t mode, weft_view target) {
    weft_view loaded = wf_output(t, 16 * WF_LENGTH(indices));
    weft_view unread = wf_words(t, 4, 0);
    bool uniform = mode == 7;
    WF_RUN_PUSH(t, wf_kernel(t, "model/bounds.comp"), 1, mode, wf_input(t, indices, sizeof indices),
                loaded, uniform ? unread : target, uniform ? target : unread);
    return loaded;
}

static void check_access(wf_test *t, const access *how, uint32_t count, uint32_t misalignment) {
    wf_context(t, "a view of %u words at offset %u", count, misalignment);
    uint32_t *words = wf_random_bytes(t, 4ULL * count);
    weft_view target = wf_guarded(t, words, 4ULL * count, misalignment);
    weft_view loaded = run_mode(t, how->mode, target);
    uint32_t want[WF_LENGTH(indices)][4] = {0};
    for (size_t i = 0; i < WF_LENGTH(indices); i++) {
        uint64_t at = how->first + (uint64_t)indices[i] * how->stride;
        for (uint32_t k = 0; k < how->width && at + k < count; k++) {
            want[i][k] = how->loads ? words[at + k] : 0;
            words[at + k] = how->stores ? ~indices[i] : words[at + k];
        }
    }
    wf_expect_exact(t, "loaded", WEFT_TYPE_U32, loaded, want);
    wf_expect_exact(t, "view", WEFT_TYPE_U32, target, words);
}

static void past_the_end(wf_test *t) {
    check_access(t, t->data, 16, 0);
    check_access(t, t->data, 20, 0);
    check_access(t, t->data, 16, 4);
    check_access(t, t->data, 4, 16);
    check_access(t, t->data, 0, 0);
}

/* Each scalar of a vector or a struct is in range or not by itself. */
static void element_across_the_end(wf_test *t) {
    const access ways[] = {{2, 0, 4, 4, true, false},
                           {3, 0, 4, 4, true, false},
                           {7, 0, 4, 4, true, false},
                           {10, 0, 4, 4, false, true},
                           {11, 0, 4, 4, false, true}};
    for (size_t i = 0; i < 3 * WF_LENGTH(ways); i++) {
        check_access(t, &ways[i / 3], 5 + i % 3, 0);
    }
}

/* Runs model/nested.comp on each pair of these. */
static const uint32_t nested_indices[8] = {0, 1, 2, 3, 4, 0x33333334, 0x40000000, 0xFFFFFFFF};

static weft_view run_nested(wf_test *t, uint32_t mode, weft_view target) {
    uint32_t pairs[64][2];
    for (size_t i = 0; i < WF_LENGTH(pairs); i++) {
        pairs[i][0] = nested_indices[i / 8];
        pairs[i][1] = nested_indices[i % 8];
    }
    const uint32_t push[] = {mode, 1, 1, 1, 1};
    weft_view loaded = wf_output(t, 4 * WF_LENGTH(pairs));
    WF_RUN_PUSH(t, wf_kernel(t, "model/nested.comp"), 1, push, wf_input(t, pairs, sizeof pairs),
                loaded, target);
    return loaded;
}

static void array_within_element(wf_test *t) {
    const uint32_t *words = wf_random_bytes(t, 4ULL * 20);
    for (uint32_t run = 0; run < 2 * 21; run++) {
        uint32_t mode = run % 2;
        uint32_t count = run / 2;
        wf_context(t, "mode %u, a view of %u words", mode, count);
        uint32_t want[64];
        for (size_t i = 0; i < WF_LENGTH(want); i++) {
            uint32_t cell = nested_indices[i % 8];
            uint64_t at = 3 * mode + 5ULL * nested_indices[i / 8] + 1 + cell;
            want[i] = cell < 4 && at < count ? words[at] : 0;
        }
        weft_view loaded = run_nested(t, mode, wf_input(t, words, 4ULL * count));
        wf_expect_exact(t, "loaded", WEFT_TYPE_U32, loaded, want);
    }
}

/* A stray index into a shared or local array stays within it; among push constants it gives zero.
 */
static void arrays_outside_buffers(wf_test *t) {
    wf_expect_filled(t, "sums", run_nested(t, 2, wf_words(t, 5, 0)), 6);
}

static void array_length(wf_test *t) {
    const uint32_t sizes[] = {0, 3, 4, 12, 16, 20, 47, 4000};
    for (size_t i = 0; i < 2 * WF_LENGTH(sizes); i++) {
        uint32_t size = sizes[i / 2];
        wf_context(t, "%u bytes", size);
        const uint32_t want[] = {size / 4, size / 16, size / 16, size < 16 ? 0 : (size - 16) / 4};
        const void *got = wf_fetch(t, run_mode(t, 15, wf_guarded(t, NULL, size, i % 2 ? 4 : 0)));
        wf_compare_exact(t, "lengths", WEFT_TYPE_U32, got, want, 4);
    }
}

static void empty_buffer(wf_test *t) {
    weft_view nothing = weft_whole(wf_buffer(t, 0, NULL));
    wf_expect_filled(t, "loaded", run_mode(t, 14, nothing), 0);
    wf_expect_filled(t, "loaded", run_mode(t, 7, nothing), 0);
    weft_view at_end = weft_slice(wf_words(t, 64, 1).buffer, 256, 0);
    wf_expect_filled(t, "loaded", run_mode(t, 0, at_end), 0);
}

/* The pool may put small buffers side by side. */
static void neighbours_unharmed(wf_test *t) {
    weft_view views[9];
    for (size_t i = 0; i < WF_LENGTH(views); i++) {
        views[i] = wf_words(t, 3, 1);
    }
    wf_affine_push push = {1, 1, 0};
    WF_RUN_PUSH(t, wf_affine_kernel(t), 64, push, views[4], views[3]);
    for (size_t i = 0; i < WF_LENGTH(views); i++) {
        wf_expect_filled(t, wf_text(t, "buffer %zu", i), views[i], i == 4 ? 2 : 1);
    }
}

static void check_vectors(wf_test *t, weft_kernel *kernel, const uint32_t offsets[3]) {
    enum { COUNT = 4 * 128 };
    wf_context(t, "views at offsets %u, %u and %u", offsets[0], offsets[1], offsets[2]);
    const uint32_t *from = wf_random_bytes(t, 4ULL * COUNT);
    const uint32_t *added = wf_random_bytes(t, 16);
    uint32_t want[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        want[i] = from[i ^ 3] + added[i % 4];
    }
    weft_view to = wf_guarded(t, NULL, sizeof want, offsets[0]);
    WF_RUN(t, kernel, 2, to, wf_guarded(t, from, sizeof want, offsets[1]),
           wf_guarded(t, added, 16, offsets[2]));
    wf_expect_exact(t, "result", WEFT_TYPE_U32, to, want);
}

static const uint32_t view_offsets[][3] = {{0, 0, 0},   {4, 0, 0},    {0, 8, 0},     {0, 0, 12},
                                           {16, 0, 32}, {20, 36, 68}, {128, 64, 48}, {0, 0, 0}};

static void unaligned_views(wf_test *t) {
    for (size_t i = 0; i < WF_LENGTH(view_offsets); i++) {
        check_vectors(t, wf_kernel(t, "model/vectors.comp"), view_offsets[i]);
    }
}

static void unchecked(wf_test *t) {
    weft_kernel_options options = wf_kernel_options(t, "model/vectors.comp");
    options.unchecked = true;
    weft_kernel *kernel = wf_kernel_from(t, &options);
    check_vectors(t, kernel, view_offsets[0]);
    check_vectors(t, kernel, view_offsets[5]);
}

/* Without bounds checks, a compiler is most likely to merge the two loads by mistake. */
static void overlapping_views(wf_test *t) {
    weft_kernel_options options = wf_kernel_options(t, "model/overlap.comp");
    options.unchecked = true;
    weft_kernel *kernel = wf_kernel_from(t, &options);
    weft_view apart = wf_output(t, 8);
    weft_view overlapping = wf_output(t, 8);
    weft_view words = wf_words(t, 8, 5);
    WF_RUN(t, kernel, 1, apart, wf_words(t, 8, 5), words);
    WF_RUN(t, kernel, 1, overlapping, words, weft_slice(words.buffer, 16, 4));
    wf_expect_exact(t, "loads from another buffer", WEFT_TYPE_U32, apart, (uint32_t[]){5, 5});
    wf_expect_exact(t, "loads around the store", WEFT_TYPE_U32, overlapping, (uint32_t[]){5, 6});
}

#define ACCESS(name, ...)                                                                          \
    {                                                                                              \
        name, past_the_end, 0, &(const access) {                                                   \
            __VA_ARGS__                                                                            \
        }                                                                                          \
    }

const wf_case wf_bounds_cases[] = {
    ACCESS("load_word", 0, 0, 1, 1, true, false),
    ACCESS("load_by_signed_index", 1, 0, 1, 1, true, false),
    ACCESS("load_vector", 2, 0, 4, 4, true, false),
    ACCESS("load_struct", 3, 0, 4, 4, true, false),
    ACCESS("load_member", 4, 2, 4, 1, true, false),
    ACCESS("load_after_header", 5, 4, 1, 1, true, false),
    ACCESS("load_at_fixed_offset", 6, 16, 0, 1, true, false),
    ACCESS("load_uniform", 7, 0, 4, 4, true, false),
    ACCESS("store_word", 8, 0, 1, 1, false, true),
    ACCESS("store_by_signed_index", 9, 0, 1, 1, false, true),
    ACCESS("store_vector", 10, 0, 4, 4, false, true),
    ACCESS("store_struct", 11, 0, 4, 4, false, true),
    ACCESS("store_member", 12, 2, 4, 1, false, true),
    ACCESS("store_after_header", 13, 4, 1, 1, false, true),
    ACCESS("atomic", 14, 0, 1, 1, true, true),
    WF_CASE(element_across_the_end),
    WF_CASE(array_within_element),
    WF_CASE(arrays_outside_buffers),
    WF_CASE(array_length),
    WF_CASE(empty_buffer),
    WF_CASE(neighbours_unharmed),
    WF_CASE(unaligned_views),
    WF_CASE(unchecked),
    WF_CASE(overlapping_views),
    {0},
};
