/* debugPrintfEXT, and reports of accesses out of range. */
#include "conformance/cases/steps.h"

#include <stdio.h>
#include <string.h>

typedef struct transcript {
    char text[1024]; /* the messages, each on a line, for as long as they fit */
    char label[64], last[128];
    size_t count;
} transcript;

static void take_message(void *context, const char *kernel_label, const char *message) {
    transcript *seen = context;
    size_t used = strlen(seen->text);
    snprintf(seen->text + used, sizeof seen->text - used, "%s\n", message);
    snprintf(seen->label, sizeof seen->label, "%s", kernel_label);
    snprintf(seen->last, sizeof seen->last, "%s", message);
    seen->count++;
}

static void stop_listening(void *device) {
    weft_device_set_log(device, NULL, NULL);
}

static transcript *listen(wf_test *t) {
    transcript *seen = wf_scratch(t, sizeof *seen);
    WF_OK(t, weft_device_set_log(t->device, take_message, seen));
    wf_defer(t, stop_listening, t->device);
    return seen;
}

static void print(wf_test *t, const char *kernel, uint64_t groups, int32_t number) {
    wf_launch(t, t->queue, wf_kernel(t, kernel), weft_grid1(groups), &number, sizeof number, NULL,
              0);
}

static void expect_text(wf_test *t, const char *got, const char *want) {
    if (strcmp(got, want) != 0) {
        wf_test_fail(t, "the log has \"%s\", expected \"%s\"", got, want);
    }
}

static void print_formats(wf_test *t) {
    print(t, "model/print.comp", 2, 1); /* nobody listens yet */
    const transcript *seen = listen(t);
    print(t, "model/print.comp", 2, 7);
    expect_text(t, seen->text,
                "-7     7|7   |0x77 11 100%\n"
                "3.500000 7.0e+10 0.25 (1.00, 2.00, 7.00) (7, -1) 1\n"
                "%s %n 7 %d %\n\n");
    expect_text(t, seen->label, "model/print.comp");
}

static void print_other_widths(wf_test *t) {
    const transcript *seen = listen(t);
    print(t, "model/print.comp WIDE", 2, 3);
    expect_text(t, seen->text,
                "3298534883328 3 300000000 -12884901888 0.0029296875 -3 3 3.000000\n");
}

static void print_too_much(wf_test *t) {
    enum { GROUPS = 4096, FITTING = (1 << 20) / 16 };
    const transcript *seen = listen(t);
    print(t, "model/print.comp FLOOD", GROUPS, 0);
    WF_EQUAL(t, seen->count, FITTING + 1);
    expect_text(t, seen->last,
                wf_text(t, "[%d more messages did not fit in the log]", 32 * GROUPS - FITTING));
}

static void print_from_graph(wf_test *t) {
    const transcript *seen = listen(t);
    wf_kernel(t, "model/print.comp");
    weft_graph *graph = NULL;
    WF_OK(t, weft_graph_begin(t->queue));
    print(t, "model/print.comp", 2, 1);
    WF_OK(t, weft_graph_end(t->queue, &graph));
    size_t recorded = seen->count;
    weft_status first = weft_graph_replay(t->queue, graph);
    weft_status second = weft_graph_replay(t->queue, graph);
    weft_graph_release(graph);
    WF_OK(t, first);
    WF_OK(t, second);
    WF_EQUAL(t, recorded, 0);
    WF_EQUAL(t, seen->count, 8);
}

static void reports(wf_test *t) {
    static const struct {
        int32_t push[2];
        const char *report;
    } cases[] = {
        {{0, 0}, NULL},
        {{0, 6},
         "model/stray.comp:14: out-of-range load at index 24 of binding 3 (Values), which "
         "has 96 bytes, by invocation (15, 3, 0) of stray"},
        {{0, 9},
         "index 24 of binding 3 (Values), which has 96 bytes, by invocation (15, 0, 0) of "
         "stray; 10 invocations"},
        {{1, -2}, "stray.comp:22: out-of-range store at index -2 of binding 3"},
        {{1, 23}, NULL},
        {{2, 0}, "stray.comp:23: out-of-range atomic at index 100 of binding 3"},
        {{3, 0}, NULL},
        {{3, 1}, "load at byte offset 4 of binding 4[1] (pairs), which has 4 bytes"},
        {{3, 2},
         "stray.comp:24: out-of-range access at index 2 of the array that starts at binding 4[0]"},
        {{4, 0}, NULL},
        {{4, 1},
         "stray.comp:25: out-of-range access at index 16 of a shared array, by invocation (15, 0, "
         "0)"},
        {{5, 0}, NULL},
        {{5, -1}, "stray.comp:26: out-of-range load at texel (-1, -1) of binding 5 (picture)"},
    };
    weft_kernel_options options = wf_kernel_options(t, "model/stray.comp");
    options.label = "stray";
    options.report_bounds = options.unchecked = true;
    weft_kernel *kernel = wf_kernel_from(t, &options);
    weft_view texels = wf_words(t, 64, 0);
    weft_binding bindings[] = {weft_bind(3, wf_words(t, 24, 0)), weft_bind(4, wf_words(t, 2, 0)),
                               weft_bind(4, wf_words(t, 1, 0)),
                               weft_bind_image(5, (weft_image){texels.buffer, texels.offset, 16, 4,
                                                               1, .format = WEFT_FORMAT_R32UI})};
    bindings[2].element = 1;
    for (size_t i = 0; i < WF_LENGTH(cases); i++) {
        wf_context(t, "mode %d at %d", cases[i].push[0], cases[i].push[1]);
        weft_arguments arguments = {
            bindings, WF_LENGTH(bindings), cases[i].push, sizeof cases[i].push, {0}};
        const char *report = cases[i].report;
        WF_REFUSED(t, weft_dispatch(t->queue, kernel, weft_grid2(2, 2), &arguments),
                   report ? WEFT_ERROR_INVALID : WEFT_OK, report ? report : "");
    }
}

const wf_case wf_debug_cases[] = {
    WF_CASE(print_formats),  WF_CASE(print_other_widths, .needs = WEFT_FEATURE_FLOAT64),
    WF_CASE(print_too_much), WF_CASE(print_from_graph),
    WF_CASE(reports),        {0},
};
