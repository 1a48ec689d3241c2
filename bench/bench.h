/* The benchmarks behind `weft bench`.
 *
 * Both calls print a table on standard output and faults on standard error, and return the
 * command's exit status: 0 done, 1 a failure or a wrong result, 2 wrong usage, 3 no device supports
 * the user's kernel. */
#ifndef WEFT_BENCH_BENCH_H
#define WEFT_BENCH_BENCH_H

#include <weft/weft.h>

typedef struct wf_bench_options {
    /* A selector. Null stands for WEFT_DEVICE, and without that for all. Every GPU that fits is
     * used, or if there is none every CPU driver. */
    const char *device;
    /* Globs for the name or the area of a benchmark, each optionally followed by @SIZE. One string
     * may hold several with commas between them. None selects all. */
    const char *const *filters;
    size_t filter_count;
    bool quick;
    const char *json_path; /* or null */
} wf_bench_options;

int wf_bench_run(const wf_bench_options *options);

/* A user's kernel on one device, with its buffers filled. */
typedef struct wf_bench_launch {
    weft_kernel *kernel;
    weft_grid groups;
    weft_arguments arguments;
    void *owner; /* for `unload` */
} wf_bench_launch;

typedef struct wf_bench_kernel {
    const char *name; /* of the benchmark in the report */
    void *context;
    /* Returns an exit status, having printed any fault. Devices that give 3 are left out. */
    int (*load)(void *context, weft_device *device, wf_bench_launch *launch);
    /* Optional. Called once, after the first run on the first device, to save its outputs. */
    int (*save)(void *context, wf_bench_launch *launch);
    void (*unload)(void *context, wf_bench_launch *launch);
    /* Buffers that the kernel writes are compared between devices as values of this type. Integers
     * must be equal. Floats may differ by `tolerance` times the sum of the value's magnitude and
     * the buffer's root mean square. */
    weft_type compare_as;
    double tolerance;
} wf_bench_kernel;

#define WF_BENCH_DEFAULT_TOLERANCE 1e-4

/* Ignores the filters. */
int wf_bench_run_kernel(const wf_bench_options *options, const wf_bench_kernel *kernel);

#endif
