/* What the parts of the harness share. Benchmarks need only "bench/benchmark.h". */
#ifndef WEFT_BENCH_HARNESS_H
#define WEFT_BENCH_HARNESS_H

#include "bench/bench.h"
#include "bench/report/rows.h"

#define WF_MAX_BENCH_DEVICES 16
#define WF_MAX_SAMPLES 15
#define WF_NAME_SIZE 128

/* ---- devices.c ---- */

typedef struct wf_bench_devices {
    weft_device *items[WF_MAX_BENCH_DEVICES];
    size_t count;
} wf_bench_devices;

/* Opens the devices that wf_bench_options describes. Release after a failure too. */
wf_exit wf_bench_devices_open(const char *selector, wf_bench_devices *devices);
void wf_bench_devices_print(const wf_bench_devices *devices);
void wf_bench_devices_release(wf_bench_devices *devices);

/* ---- filter.c ---- */

#define WF_MAX_PATTERNS 256

typedef struct wf_pattern {
    char glob[WF_NAME_SIZE];
    bool excludes;
    bool matched;                /* by some name so far */
    uint64_t size[WF_SIZE_AXES]; /* zeros for the usual one */
    uint64_t offset;
    bool sweeps;
} wf_pattern;

typedef struct wf_filter {
    wf_pattern patterns[WF_MAX_PATTERNS + 1];
    size_t pattern_count;
    bool takes_all; /* the text only excludes, so "*" was added */
} wf_filter;

/* `text` may be null, and `filter` starts as zeros. */
wf_exit wf_filter_parse(const char *text, wf_filter *filter);
bool wf_pattern_fits(wf_pattern *pattern, const char *area, const char *name);
bool wf_filter_excludes(wf_filter *filter, const char *area, const char *name);
bool wf_filter_takes(wf_filter *filter, const char *area, const char *name);

/* ---- selection.c ---- */

typedef struct wf_bench_case {
    const wf_benchmark *benchmark;
    const char *area;
    uint64_t size[WF_SIZE_AXES];
    uint64_t offset;
    bool curve_only;
    bool brief;              /* timed as with --quick */
    char name[WF_NAME_SIZE]; /* with @SIZE unless that is the benchmark's own */
} wf_bench_case;

typedef struct wf_bench_cases {
    wf_bench_case *items; /* to be freed, after a failure too */
    size_t count;
} wf_bench_cases;

/* `seed` draws the sizes of the area `untuned`. */
wf_exit wf_choose_benchmarks(const char *filter, bool quick, bool on_cpu, uint32_t seed,
                             wf_bench_cases *choices);
/* Empty for a user's kernel, and for a benchmark that this version lacks. */
const char *wf_area_of(const char *name);

/* ---- trial.c ---- */

void wf_trial_begin(wf_trial *trial, weft_device *device);
void wf_trial_end(wf_trial *trial);

/* ---- check.c ---- */

#define WF_WINDOWS 16
#define WF_WINDOW_LENGTH 64

/* The right values of some stretches of the output, its two ends among them. */
typedef struct wf_reference {
    uint64_t starts[WF_WINDOWS];
    size_t window_count;
    size_t window_length;
    double values[WF_WINDOWS][WF_WINDOW_LENGTH];
    double scale; /* their root mean square */
} wf_reference;

void wf_reference_make(wf_trial *trial, wf_reference *reference);
void wf_check_output(wf_trial *trial, const wf_reference *reference);

double wf_decode(weft_type type, const void *data, size_t index);
/* |value - expected| over |expected| + scale. NaNs and infinities must match: 0 or infinite. */
double wf_deviation(double value, double expected, double scale);

/* ---- data.c ---- */

/* A NaN in every float type. kernels/summary.comp counts it. */
#define WF_POISON 0xffc5ffc5U

/* Facts about the whole 32-bit words of a tensor. */
typedef struct wf_summary {
    uint32_t poisoned;
    uint32_t descents;
    uint32_t checksum; /* does not depend on their order */
} wf_summary;

/* Moves each input on to its next copy. */
void wf_inputs_rotate(wf_trial *trial);

wf_summary wf_tensor_summarize(wf_trial *trial, const wf_tensor *tensor);

/* ---- comparison.c: the implementations of one trial ---- */

typedef struct wf_timing {
    wf_implementation implementation;
    void *state;
    bool opened;
    wf_trial_failure fault;
    wf_figure figure;
    unsigned runs; /* in each sample */
    unsigned sample_count;
    double samples[WF_MAX_SAMPLES]; /* seconds a run; in rising order once timing is over */
} wf_timing;

typedef struct wf_comparison {
    wf_trial trial;
    wf_timing entries[WF_MAX_IMPLEMENTATIONS + 1];
    size_t entry_count;
} wf_comparison;

bool wf_runs_beside(const wf_implementation *implementation, const weft_device_info *info);
/* Prepares `comparison->trial.benchmark`, then opens and checks its implementations. */
void wf_comparison_prepare(wf_comparison *comparison);
void wf_comparison_time(wf_comparison *comparison, bool quick);
void wf_comparison_end(wf_comparison *comparison);

/* ---- record.c ---- */

/* Keeps and prints the rows of one benchmark. A user's kernel has no `choice`. */
wf_exit wf_record_comparisons(wf_result_rows *rows, const char *name, const wf_bench_case *choice,
                              const wf_comparison *comparisons, size_t count);

/* ---- ../results.c ---- */

/* Prints the summary and writes the files. Fails if any row has. */
wf_exit wf_bench_conclude(const wf_result_rows *rows, const wf_bench_options *options);

#endif
