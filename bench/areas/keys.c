/* The operations whose speed depends on their data: sorts, histograms and compaction. */
#include "bench/areas/areas.h"
#include "bench/baselines/baselines.h"

enum { RANDOM, SORTED, CONSTANT };

static void sort_into(wf_trial *trial, const wf_tensor *out) {
    wf_trial_call(
        trial, weft_sort(trial->queue, wf_tensor_array(out), wf_tensor_array(&trial->in[0]), NULL));
}

void wf_prepare_sort(wf_trial *trial) {
    trial->in[0] = wf_tensor_random(trial, WEFT_TYPE_U32, trial->size[0]);
    trial->out = wf_tensor_blank(trial, WEFT_TYPE_U32, trial->size[0]);
    trial->work.keys = (double)trial->size[0];
    trial->permutes = true;
    trial->sorts = true;
    if (trial->benchmark->variant == SORTED) {
        sort_into(trial, &trial->in[0]);
    } else if (trial->benchmark->variant == CONSTANT) {
        wf_trial_call(trial, weft_fill(trial->queue, trial->in[0].view, trial->in[0].seed));
    }
}

void wf_run_sort(wf_trial *trial, void *state) {
    (void)state;
    sort_into(trial, &trial->out);
}

/* The values, in[1], equal their keys, and `out` is theirs. The keys go to in[2]. */
static void prepare_pairs(wf_trial *trial) {
    wf_prepare_sort(trial);
    trial->in[1] = wf_tensor_random(trial, WEFT_TYPE_U32, trial->size[0]);
    trial->in[2] = wf_tensor_blank(trial, WEFT_TYPE_U32, trial->size[0]);
    if (wf_trial_fine(trial)) {
        wf_trial_call(trial, weft_copy(trial->queue, trial->in[1].view, trial->in[0].view));
    }
}

static void run_pairs(wf_trial *trial, void *state) {
    (void)state;
    weft_sort_options options = {.values_out = wf_tensor_array(&trial->out),
                                 .values = wf_tensor_array(&trial->in[1])};
    wf_trial_call(trial, weft_sort(trial->queue, wf_tensor_array(&trial->in[2]),
                                   wf_tensor_array(&trial->in[0]), &options));
}

/* ---- size[0] floats into size[1] bins over [-1, 1); a power of two leaves no doubt at edges ----
 */

static double expect_count(wf_trial *trial, uint64_t bin) {
    return ((const uint32_t *)trial->shared)[bin];
}

static void prepare_histogram(wf_trial *trial) {
    uint64_t bins = trial->size[1];
    if (bins & (bins - 1)) {
        wf_trial_fault(trial, WF_ABSENT, "this benchmark needs a power of two of bins");
    }
    bool constant = trial->benchmark->variant == CONSTANT;
    trial->in[0] = wf_tensor_random(trial, WEFT_TYPE_F32, trial->size[0]);
    trial->out = wf_tensor_blank(trial, WEFT_TYPE_U32, bins);
    if (constant) {
        wf_trial_call(trial, weft_fill(trial->queue, trial->in[0].view, 0xbf800000)); /* -1 */
    }
    uint32_t *counts = wf_trial_allocate(trial, bins * sizeof *counts);
    for (uint64_t i = 0; counts && i < trial->size[0]; i++) {
        double value = constant ? -1 : wf_tensor_value(&trial->in[0], i);
        counts[(int64_t)((value + 1) / 2 * (double)bins)]++;
    }
    trial->shared = counts;
    trial->work.bytes = (double)(trial->in[0].view.size + trial->out.view.size);
    trial->expected = expect_count;
}

static void run_histogram(wf_trial *trial, void *state) {
    (void)state;
    weft_histogram_options options = {.lower = -1, .upper = 1};
    wf_trial_call(trial, weft_histogram(trial->queue, wf_tensor_array(&trial->out),
                                        wf_tensor_array(&trial->in[0]), &options));
}

/* ---- Keeps the positive half of in[0], by the flags in[1]; in[2] gets their number ---- */

/* `memo_key` elements have been looked at, and memo[0] of them were kept. */
static double expect_kept(wf_trial *trial, uint64_t index) {
    double value = 0;
    uint64_t kept = (uint64_t)trial->memo[0];
    while (kept <= index) {
        value = wf_tensor_value(&trial->in[0], trial->memo_key++);
        kept += value > 0;
    }
    trial->memo[0] = (double)kept;
    return value;
}

static void prepare_compact(wf_trial *trial) {
    uint64_t count = trial->size[0];
    trial->in[0] = wf_tensor_random(trial, WEFT_TYPE_F32, count);
    trial->in[1] = wf_tensor_random(trial, WEFT_TYPE_U32, count);
    trial->in[2] = wf_tensor_blank(trial, WEFT_TYPE_U32, 1);
    trial->out = wf_tensor_blank(trial, WEFT_TYPE_F32, count);
    weft_operand x = weft_input("x", wf_tensor_array(&trial->in[0]));
    if (!wf_trial_call(trial,
                       weft_map(trial->queue, wf_tensor_array(&trial->in[1]), "x > 0", &x, 1))) {
        return;
    }
    uint64_t kept = 0;
    for (uint64_t i = 0; i < count; i++) {
        kept += wf_tensor_value(&trial->in[0], i) > 0;
    }
    if (kept == 0) {
        wf_trial_fault(trial, WF_ABSENT, "nothing is kept at this size");
    }
    trial->out.count = kept;
    trial->out.view.size = kept * sizeof(float);
    trial->work.bytes = (double)((2 * count + kept) * sizeof(float));
    trial->expected = expect_kept;
}

static void run_compact(wf_trial *trial, void *state) {
    (void)state;
    weft_array out = wf_tensor_array(&trial->out);
    out.view.size = trial->in[0].view.size;
    wf_trial_call(trial,
                  weft_compact(trial->queue, out, wf_tensor_array(&trial->in[2]),
                               wf_tensor_array(&trial->in[0]), wf_tensor_array(&trial->in[1])));
}

const wf_benchmark wf_key_benchmarks[] = {
    {"sort/sorted",
     {1 << 26},
     {1 << 16},
     wf_prepare_sort,
     wf_run_sort,
     {&wf_cub_sort},
     .variant = SORTED},
    {"sort/constant",
     {1 << 26},
     {1 << 16},
     wf_prepare_sort,
     wf_run_sort,
     {&wf_cub_sort},
     .variant = CONSTANT},
    {"sort/pairs",
     {1 << 26},
     {1 << 16},
     prepare_pairs,
     run_pairs,
     .implementations = {&wf_cub_sort_pairs}},
    {"histogram/random", {1 << 26, 256}, {1 << 18, 256}, prepare_histogram, .run = run_histogram},
    {"histogram/constant",
     {1 << 26, 256},
     {1 << 18, 256},
     prepare_histogram,
     run_histogram,
     .variant = CONSTANT},
    {"compact/half", {1 << 26}, {1 << 18}, prepare_compact, .run = run_compact},
    {0},
};
