/* SPIR-V that was written by hand, and the features that modules need. */
#include "conformance/case.h"

#include <string.h>

static void phis_and_rare_instructions(wf_test *t) {
    uint32_t want[1 + 4 * 8] = {1000};
    weft_view results = wf_input(t, want, sizeof want);
    WF_RUN(t, wf_kernel(t, "language/phis.spv"), 1, results);
    want[0] -= 8 * 9;
    for (uint32_t i = 0; i < 8; i++) {
        const uint32_t even[] = {10, i, 0, 20};
        const uint32_t odd[] = {20, 10 + i / 2 * 30, 10, 20};
        memcpy(&want[1 + 4 * i], i % 2 ? odd : even, sizeof even);
    }
    wf_expect_exact(t, "results", WEFT_TYPE_U32, results, want);
}

static void entry_points(wf_test *t) {
    weft_kernel_options options = wf_kernel_options(t, "language/entry_points.spv");
    weft_kernel *kernel = NULL;
    WF_REFUSED(t, weft_kernel_create(t->device, &options, &kernel), WEFT_ERROR_INVALID, "second");
    options.source.entry = "third";
    WF_REFUSED(t, weft_kernel_create(t->device, &options, &kernel), WEFT_ERROR_INVALID, "third");

    weft_view one = wf_input(t, (uint32_t[6]){0}, 24);
    weft_view two = wf_input(t, (uint32_t[6]){0}, 24);
    options.source.entry = "first";
    WF_RUN(t, wf_kernel_from(t, &options), 1, one);
    options.source.entry = "second";
    options.constants = &(weft_constant){5, 5, 0};
    options.constant_count = 1;
    WF_RUN(t, wf_kernel_from(t, &options), 1, one, two);
    wf_expect_exact(t, "first", WEFT_TYPE_U32, one, (uint32_t[6]){1, 1});
    wf_expect_exact(t, "second", WEFT_TYPE_U32, two, (uint32_t[6]){5, 5, 5, 5, 5});
}

/* Other cases skip when a feature is missing. This one checks the error that a user would get.
 */
static void missing_features_are_named(wf_test *t) {
    static const struct {
        weft_features feature;
        const char *kernel;
    } users[] = {
        {WEFT_FEATURE_FLOAT64, "tables/float.comp BITS=64"},
        {WEFT_FEATURE_DOT_PRODUCT, "tables/dot.comp"},
        {WEFT_FEATURE_ATOMIC_INT64, "language/atomic.comp BITS=64"},
        {WEFT_FEATURE_BUFFER_ADDRESS, "language/addresses.comp"},
    };
    bool any = false;
    for (size_t i = 0; i < WF_LENGTH(users); i++) {
        weft_kernel_options options = wf_kernel_options(t, users[i].kernel);
        weft_kernel *kernel = NULL;
        if (!(t->info->features & users[i].feature)) {
            WF_REFUSED(t, weft_kernel_create(t->device, &options, &kernel), WEFT_ERROR_UNSUPPORTED,
                       weft_feature_name(users[i].feature));
            any = true;
        }
    }
    if (!any) {
        wf_test_skip(t, "needs a device that lacks a feature");
    }
}

const wf_case wf_module_cases[] = {
    WF_CASE(phis_and_rare_instructions),
    WF_CASE(entry_points),
    WF_CASE(missing_features_are_named),
    {0},
};
