/* The core of C and C++: control flow, pointers, types and classes. */
#include "conformance/cases/sources/support.h"

#include <string.h>

#define DEVICE static
#include "conformance/kernels/sources/language.h"

static void flow_pointers_and_types(wf_test *t) {
    _Alignas(16) int a[INPUTS], b[INPUTS], want[THREADS][COLUMNS];
    const Settings settings = {1.5F, {1, 2, 3, 4}, -3, -300};
    for (int i = 0; i < INPUTS; i++) {
        a[i] = (i * 37 + 11) % 83;
        b[i] = i * 123457 - 99;
    }
    for (int thread = 0; thread < THREADS; thread++) {
        fill_row(want[thread], a, b, settings, thread, 10);
    }
    WF_EACH_BUILD(kernel, t, "language.cu", .group_size = {THREADS / 2}) {
        weft_view rows = wf_output(t, sizeof want);
        WF_CALL(t, kernel, weft_grid1(2), WF_POINTER(rows), WF_POINTER(wf_input(t, a, sizeof a)),
                WF_POINTER(wf_input(t, b, sizeof b)), WF_VALUE(Settings, settings),
                WF_VALUE(int, 10));
        wf_expect_exact(t, "rows", WEFT_TYPE_I32, rows, want);
    }
}

static void check_classes(wf_test *t, uint32_t width, uint32_t height) {
    enum { GROUPS = 2, MOST = 64 };
    typedef struct pair {
        float x, y;
    } pair;
    uint32_t threads = width * height;
    float in[GROUPS * MOST][4], want[GROUPS * MOST][4];
    for (uint32_t i = 0; i < GROUPS * threads; i++) {
        float sum = in[i][0] = (float)i;
        for (uint32_t part = 0; part < 4; part++) {
            in[i][part] = (float)(i + part);
            sum = 2 * sum + in[i][part];
        }
        memcpy(want[i], (float[]){sum, (float)(3 * (i % threads ^ 1)), 7, GROUPS}, sizeof *want);
    }
    size_t size = GROUPS * threads * sizeof *want;
    WF_EACH_BUILD(kernel, t, "classes.hip", .group_size = {width, height},
                  .dynamic_shared_size = 5 * threads) {
        weft_view out = wf_output(t, size);
        WF_CALL(t, kernel, weft_grid1(GROUPS), WF_POINTER(out), WF_POINTER(wf_input(t, in, size)),
                WF_VALUE(pair, {2, 7}));
        wf_expect_exact(t, "out", WEFT_TYPE_F32, out, want);
    }
}

/* One module serves any group size. */
static void classes_and_shared_memory(wf_test *t) {
    check_classes(t, 16, 4);
    check_classes(t, 6, 1);
}

static void returns_before_barriers(wf_test *t) {
    enum { COUNT = 32 };
    const uint32_t(*in)[2] = wf_random_bytes(t, COUNT * sizeof *in);
    uint32_t want[COUNT];
    for (uint32_t i = 0; i < COUNT; i++) {
        bool returns = (i < in[i][1] ? i : in[i][1]) % 6 == 5 && in[i][0] % 3 != 0;
        want[i] = returns ? ~i : i * 16777619 + in[(i + 4) % COUNT][0];
    }
    weft_kernel *kernel =
        wf_c_kernel(t, "returns.cu", 0, (weft_kernel_options){.group_size = {COUNT}});
    weft_view out = wf_output(t, sizeof want);
    WF_CALL(t, kernel, weft_grid1(1), WF_POINTER(out),
            WF_POINTER(wf_input(t, in, COUNT * sizeof *in)));
    wf_expect_exact(t, "out", WEFT_TYPE_U32, out, want);
}

const wf_case wf_c_language_cases[] = {
    WF_CASE(flow_pointers_and_types),
    WF_CASE(classes_and_shared_memory),
    WF_CASE(returns_before_barriers),
    {0},
};
