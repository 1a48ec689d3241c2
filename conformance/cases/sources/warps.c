/* CUDA and HIP see warps of 32, whatever subgroups the device has. */
#include "conformance/cases/sources/support.h"

#include <limits.h>
#include <string.h>
#include <sys/param.h>

enum { WARP = 32, MOST = 96 };

static int x(int thread) {
    return (thread * 37 + 11) % 101 - 50;
}

static weft_binding inputs(wf_test *t) {
    int values[MOST];
    for (int i = 0; i < MOST; i++) {
        values[i] = x(i);
    }
    return WF_POINTER(wf_input(t, values, sizeof values));
}

/* How many builds to run of a kernel that needs what `probe` needs. NVRTC has some functions only
 * on newer chips, and some headers only with CUDA's toolkit. */
static int builds_with(wf_test *t, const char *probe) {
    const weft_kernel_options options = {.source = {.code = probe, .language = WEFT_LANGUAGE_CUDA}};
    weft_kernel *kernel = NULL;
    bool builds = t->info->native_language == WEFT_LANGUAGE_CUDA &&
                  weft_kernel_create(t->device, &options, &kernel) == WEFT_OK;
    weft_kernel_release(kernel);
    return 1 + builds;
}

/* What is found among the threads from `first` to just before `end`. */
typedef struct survey {
    int sum, least, greatest;
    unsigned positive; /* a bit for each lane */
} survey;

static survey among(int first, int end) {
    survey found = {0, INT_MAX, INT_MIN, 0};
    for (int i = first; i < end; i++) {
        found.sum += x(i);
        found.least = MIN(found.least, x(i));
        found.greatest = MAX(found.greatest, x(i));
        found.positive |= (unsigned)(x(i) > 0) << i % WARP;
    }
    return found;
}

static void shuffles_votes_and_reductions(wf_test *t) {
    enum { WIDTH = 12, HEIGHT = 6, THREADS = WIDTH * HEIGHT };
    int want[THREADS][16];
    for (int i = 0; i < THREADS; i++) {
        int lane = i % WARP, first = i - lane, end = MIN(first + WARP, THREADS);
        const survey warp = among(first, end), quad = among(i & ~3, (i | 3) + 1);
        unsigned peers = 0;
        for (int k = first; k < end; k++) {
            peers |= (unsigned)((x(k) & 3) == (x(i) & 3)) << k % WARP;
        }
        const int row[] = {
            x(first + 5),
            x((i & ~7) + (i + 1) % 8),
            x(lane >= 3 ? i - 3 : i),
            i + 2 >= THREADS ? 0 : x(lane < 30 ? i + 2 : i),
            x(i % 8 ? i - 1 : i),
            x(i % 4 ? i : i + 3),
            x(i & 4 ? i ^ 5 : i),
            x(i ^ 6),
            x(i ^ 1) * 1000 + (i ^ 1),
            (int)warp.positive,
            2 * (quad.greatest > 30) + (quad.least > -30),
            (int)peers,
            (i & ~3) / 6 == (i | 3) / 6 ? (int)((0xFU << (lane & ~3)) + 1) : 0,
            warp.sum,
            warp.least + 60,
            quad.greatest,
        };
        memcpy(want[i], row, sizeof *want);
    }
    for (int build = builds_with(t, "__global__ void k(int *p) { *p = __reduce_add_sync(1, 1); }");
         build--;) {
        weft_kernel *kernel = wf_c_kernel(t, "warp_operations.cu", build,
                                          (weft_kernel_options){.group_size = {WIDTH, HEIGHT}});
        weft_view rows = wf_output(t, sizeof want);
        WF_CALL(t, kernel, weft_grid1(1), WF_POINTER(rows), inputs(t));
        wf_expect_exact(t, "rows", WEFT_TYPE_I32, rows, want);
    }
}

static void flow_row(int *row, int group, int i, int count) {
    int lane = i % WARP, first = i - lane, end = MIN(first + WARP, count);
    int own = x(i) + group, other = x(i ^ 1) + group;
    row[0] = own;
    for (int turn = 0; turn < 2 * (i / WARP); turn++) {
        int before = row[0];
        row[0] = 3 * other + lane;
        other = 3 * before + (lane ^ 1);
    }
    row[1] = 0;
    for (int k = end; k-- > first;) {
        int value = x(k) + group;
        if (own & value & 1) {
            row[1] |= (int)((unsigned)(value > 0) << k % WARP);
        } else if (!((own | value) & 1)) {
            row[1] = value;
        }
    }
    row[2] = x(i + 1 < end ? i + 1 : first) + group;
    end = i < WARP ? count : end;
    row[3] = lane ? 0 : among(first, end).sum + group * (end - first);
}

static void divergent_flow(wf_test *t) {
    enum { GROUPS = 2, COUNT = 70 };
    int want[GROUPS][MOST][4];
    memset(want, -1, sizeof want);
    for (int i = 0; i < GROUPS * COUNT; i++) {
        flow_row(want[i / COUNT][i % COUNT], i / COUNT, i % COUNT, COUNT);
    }
    WF_EACH_BUILD(kernel, t, "warp_flow.cu", .group_size = {MOST}) {
        weft_view rows = wf_output(t, sizeof want);
        WF_CALL(t, kernel, weft_grid1(GROUPS), WF_POINTER(rows), inputs(t), WF_VALUE(int, COUNT));
        wf_expect_exact(t, "rows", WEFT_TYPE_I32, rows, want);
    }
}

static void volatile_shared_memory(wf_test *t) {
    int want[MOST] = {0};
    for (int i = WARP; i < MOST; i++) {
        want[i] = among(i - i % WARP, i + 1).sum;
    }
    WF_EACH_BUILD(kernel, t, "warp_lockstep.cu", .group_size = {MOST}) {
        weft_view out = wf_output(t, sizeof want);
        WF_CALL(t, kernel, weft_grid1(1), WF_POINTER(out), inputs(t));
        wf_expect_exact(t, "sums", WEFT_TYPE_I32, out, want);
    }
}

/* Where the device lets it, the warps are halves of its subgroups. */
static void forms_without_masks(wf_test *t) {
    int want[2 * WARP][3];
    for (int i = 0; i < 2 * WARP; i++) {
        want[i][0] = x(i % WARP < 31 ? i + 1 : i) + 100 * x(i ^ 16);
        want[i][1] = (int)among(i & ~31, (i | 31) + 1).positive;
        want[i][2] = 2;
    }
    uint32_t size = t->info->limits.max_subgroup_size == 2 * WARP ? 2 * WARP : 0;
    WF_EACH_BUILD(kernel, t, "warp_forms.hip", .group_size = {2 * WARP}, .subgroup_size = size) {
        weft_view rows = wf_output(t, sizeof want);
        WF_CALL(t, kernel, weft_grid1(1), WF_POINTER(rows), inputs(t));
        wf_expect_exact(t, "rows", WEFT_TYPE_I32, rows, want);
    }
}

static void cooperative_groups(wf_test *t) {
    enum { THREADS = 2 * WARP };
    int want[THREADS][10], positives = 0;
    for (int i = 0; i < THREADS; i++) {
        positives += x(i) > 0;
    }
    for (int i = 0; i < THREADS; i++) {
        int lane = i % WARP;
        const survey warp = among(i - lane, i - lane + WARP), quad = among(i & ~3, (i | 3) + 1);
        unsigned alike = x(i) > 0 ? warp.positive : ~warp.positive;
        unsigned earlier = alike & ((1U << lane) - 1);
        const int row[] = {
            2000 + 100 * (i / WARP) + 10 * (lane / 4) + i % 4,
            x((i + 1) % THREADS),
            x((i & ~7) + (i + 1) % 8),
            warp.sum,
            quad.greatest,
            among(i & ~3, i).sum,
            (int)(quad.positive >> (lane & ~3)),
            100 * __builtin_popcount(alike) + __builtin_popcount(earlier),
            x(earlier ? i - lane + 31 - __builtin_clz(earlier) : i),
            i < positives,
        };
        memcpy(want[i], row, sizeof *want);
    }
    for (int build = builds_with(t, "#include <cooperative_groups/scan.h>\n__global__ void k() {}");
         build--;) {
        weft_kernel *kernel =
            wf_c_kernel(t, "warp_groups.cu", build, (weft_kernel_options){.group_size = {16, 4}});
        weft_view rows = wf_output(t, sizeof want);
        WF_CALL(t, kernel, weft_grid1(1), WF_POINTER(rows), inputs(t));
        wf_expect_exact(t, "rows", WEFT_TYPE_I32, rows, want);
    }
}

const wf_case wf_c_warps_cases[] = {
    WF_CASE(shuffles_votes_and_reductions),
    WF_CASE(divergent_flow),
    WF_CASE(volatile_shared_memory),
    WF_CASE(forms_without_masks),
    WF_CASE(cooperative_groups),
    {0},
};
