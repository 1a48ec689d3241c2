/* The tuner's C calls. The command's tests cover its files. */
#include "conformance/cases/ops/support.h"
#include "conformance/cases/steps.h"

#include <weft/tune.h>

#include <stdlib.h>
#include <string.h>

/* WAY 2 is the quickest, but wrong in one place. */
static const char source[] =
    "#version 450\n"
    "layout(local_size_x = 16, local_size_x_id = 0) in;\n"
    "layout(constant_id = 1) const uint WAY = 0;\n"
    "layout(binding = 0) buffer Data { uint x[]; };\n"
    "void main() {\n"
    "    uint i = gl_GlobalInvocationID.x, value = x[i], state = value;\n"
    "    for (uint k = 0; WAY < 2 && k < 1000 >> WAY; k++) {\n"
    "        state = state * state ^ k;\n"
    "    }\n"
    "    x[i] = state == 0x12345678 || WAY == 2 && i == 9 ? 0 : 3 * value;\n"
    "}\n";

typedef struct tally {
    size_t timed, rejected, winners;
    bool wrong_rejection, slower_winner;
} tally;

static void count_report(void *context, const weft_tune_report *report) {
    tally *counts = context;
    counts->winners += report->winner;
    counts->slower_winner |= report->winner && report->seconds > report->default_seconds;
    counts->timed += !report->winner && !report->rejection && report->seconds > 0;
    counts->rejected += report->rejection != NULL;
    counts->wrong_rejection |= report->rejection && !strstr(report->candidate, "1=2");
}

static void own_kernel(wf_test *t) {
    enum { COUNT = 1024 };
    const void *values = wf_random_bytes(t, COUNT * 4);
    weft_binding data = weft_bind(0, wf_input(t, values, COUNT * 4));
    weft_knob knobs[] = {
        {.id = 0, .values = (int64_t[]){8}, .value_count = 1, .covers = WEFT_AXIS_X},
        {.id = 1, .values = (int64_t[]){2, 1}, .value_count = 2},
    };
    weft_tune_job job = {
        .name = "triple",
        .kernel.source.code = source,
        .groups = weft_grid1(COUNT / 16),
        .arguments = {.bindings = &data, .binding_count = 1},
        .knobs = knobs,
        .knob_count = 2,
    };
    tally counts = {0};
    weft_tune_options options = {.progress = count_report, .context = &counts, .dry_run = true};
    weft_constant winner[2] = {0};
    WF_OK(t, weft_tune_kernel(t->queue, &job, &options, winner));
    WF_EXPECT(t, winner[1].id == 1 && (winner[1].integer == 0 || winner[1].integer == 1));
    WF_EQUAL(t, winner[0].integer, winner[1].integer == 1 ? 8 : 16);
    WF_EXPECT(t, counts.timed == 2 && counts.rejected == 1 && counts.winners == 1);
    WF_EXPECT(t, !counts.wrong_rejection && !counts.slower_winner);
    wf_expect_exact(t, "the bound buffer", WEFT_TYPE_U32, data.view, values);

    knobs[1].id = 7;
    WF_REFUSED(t, weft_tune_kernel(t->queue, &job, &options, NULL), WEFT_ERROR_INVALID,
               "no integer or boolean constant 7");
    WF_REFUSED(t, weft_tune_library(t->queue, "nothing/*", &options), WEFT_ERROR_INVALID,
               "no workload fits");
}

static void restore_folder(void *earlier) {
    if (earlier) {
        setenv("WEFT_TUNING_DIR", earlier, 1);
    } else {
        unsetenv("WEFT_TUNING_DIR");
    }
}

static void stored_winners(wf_test *t) {
    const char *earlier = getenv("WEFT_TUNING_DIR");
    const char *folder = wf_folder(t);
    wf_defer(t, restore_folder, earlier ? wf_text(t, "%s", earlier) : NULL);
    setenv("WEFT_TUNING_DIR", folder, 1);

    weft_binding data = weft_bind(0, wf_output(t, 64));
    weft_knob knob = {.id = 0, .covers = WEFT_AXIS_X, .values = (int64_t[]){8}, .value_count = 1};
    weft_tune_job job = {"triple",      {.source.code = source},
                         weft_grid1(1), {.bindings = &data, .binding_count = 1},
                         &knob,         .knob_count = 1};
    weft_constant winner = {0};
    weft_constant constants[] = {{.id = 1, .integer = -1}, {.id = 0, .integer = -1}};
    WF_OK(t, weft_tuned_constants(t->device, "triple", constants, 2));
    WF_OK(t, weft_tune_kernel(t->queue, &job, NULL, &winner));
    WF_OK(t, weft_tuned_constants(t->device, "another", constants, 2));
    WF_EXPECT(t, constants[0].integer == -1 && constants[1].integer == -1);
    WF_OK(t, weft_tuned_constants(t->device, "triple", constants, 2));
    WF_EXPECT(t, constants[0].integer == -1 && constants[1].integer == winner.integer);
}

const wf_case wf_ops_tune_cases[] = {WF_CASE(own_kernel), WF_CASE(stored_winners), {0}};
