/* The harness around cases that go wrong on purpose, for test_harness.py.
 * Usage: faulty_suite FILTER JOBS [DEVICE]. It writes results.json and results.xml. */
#include "conformance/harness/harness.h"

#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const uint32_t words[] = {1, 2, 3};

static void passes(wf_test *t) {
    wf_expect_exact(t, "words", WEFT_TYPE_U32, wf_input(t, words, sizeof words), words);
}

static void wrong_value(wf_test *t) {
    wf_context(t, "size %d", 3);
    wf_expect_exact(t, "words", WEFT_TYPE_U32, wf_input(t, words, sizeof words),
                    (uint32_t[]){1, 7, 8});
}

static void unwritten(wf_test *t) {
    wf_expect_near(t, "output", WEFT_TYPE_F32, wf_output(t, 4), (double[]){NAN},
                   (wf_tolerance){.absolute = 1});
}

static void beyond_tolerance(wf_test *t) {
    const float got[] = {1 + 0x1p-22F, 1 + 0x1p-21F};
    wf_compare_near(t, "values", WEFT_TYPE_F32, got, (double[]){1, 1}, 2,
                    (wf_tolerance){.ulps = 2});
}

static void past_the_end(wf_test *t) {
    weft_view view = wf_output(t, 8);
    WF_OK(t, weft_fill(t->queue, weft_slice(view.buffer, view.offset, 9), 0));
    wf_expect_filled(t, "output", view, 0);
}

static void not_refused(wf_test *t) {
    WF_REFUSED(t, weft_wait(t->queue), WEFT_ERROR_INVALID, "");
}

static void crashes(wf_test *t) {
    (void)t;
    raise(SIGSEGV);
}

static void hangs(wf_test *t) {
    (void)t;
    pause();
}

static void upsets_validation(wf_test *t) {
    (void)t;
    puts("Validation Error: [ VUID-example ] <\"&\x01\xFF>");
}

static void skips(wf_test *t) {
    wf_test_skip(t, "needs %s", "wings");
}

/* Every 16-bit pattern but the NaNs comes back from a double, and halfway rounds to even. */
static void short_floats(wf_test *t) {
    for (weft_type type = WEFT_TYPE_F16; type <= WEFT_TYPE_BF16; type++) {
        for (uint32_t bits = 0; bits <= UINT16_MAX; bits++) {
            uint16_t again = 0;
            double value = wf_load_real(type, &bits, 0);
            wf_store_real(type, &again, 0, value);
            WF_EXPECT(t, isnan(value) || again == bits);
            wf_store_real(type, &again, 0, value + copysign(wf_ulp(type, value) / 2, value));
            WF_EXPECT(t, !isfinite(value) || again == bits + bits % 2);
        }
    }
    WF_EXPECT(t, wf_load_real(WEFT_TYPE_F16, &(uint16_t){0x7BFF}, 0) == 65504);
    WF_EXPECT(t, wf_load_real(WEFT_TYPE_F16, &(uint16_t){0x8001}, 0) == -0x1p-24);
    WF_EXPECT(t, wf_load_real(WEFT_TYPE_BF16, &(uint16_t){0x3FC0}, 0) == 1.5);
}

static const wf_case bad_cases[] = {
    WF_CASE(wrong_value),  WF_CASE(unwritten),         WF_CASE(beyond_tolerance),
    WF_CASE(past_the_end), WF_CASE(not_refused),       WF_CASE(crashes),
    WF_CASE(hangs),        WF_CASE(upsets_validation), {0},
};
static const wf_case good_cases[] = {WF_CASE(passes), WF_CASE(skips), WF_CASE(short_floats), {0}};

const wf_group wf_groups[] = {{"bad", bad_cases}, {"good", good_cases}, {0}};

int main(int argc, char **argv) {
    if (argc < 3) {
        return 2;
    }
    return wf_conform(&(wf_conform_options){.device = argc > 3 ? argv[3] : "vulkan",
                                            .filter = argv[1],
                                            .json = "results.json",
                                            .junit = "results.xml",
                                            .jobs = (unsigned)strtoul(argv[2], NULL, 10),
                                            .timeout = 3});
}
