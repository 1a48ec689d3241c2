/* The benchmarks behind `weft bench`. All calls print a table, and return the command's exit
 * status. A wrong result is a failure; an absent baseline is none. */
#ifndef WEFT_BENCH_BENCH_H
#define WEFT_BENCH_BENCH_H

#include "job/job.h"

typedef struct wf_bench_options {
    /* Selectors, with commas between. Null stands for WEFT_DEVICE, and without that for all. Every
     * GPU that fits is used, or if there is none every CPU driver. */
    const char *device;
    /* Globs for the name or the area of a benchmark, with commas between; null selects all. A
     * leading '!' excludes, and a trailing @SIZE or @* gives other sizes. */
    const char *filter;
    bool quick;
    uint32_t seed; /* of the sizes in the area `untuned`; 0 takes a new one */
    const char *json_path, *csv_path, *html_path, *markdown_path, *svg_path; /* each may be null */
    /* How far the floats that a user's kernel writes may differ between devices, as a part of the
     * value's magnitude plus the buffer's root mean square. 0 is a default that fits the type. */
    double tolerance;
} wf_bench_options;

wf_exit wf_bench_run(const wf_bench_options *options);

/* Runs a user's kernel on each device, compares what it writes, and times it. */
wf_exit wf_bench_run_kernel(const wf_bench_options *options, const wf_job_options *job);

/* These two read the JSON files of earlier runs. */
wf_exit wf_bench_report(const wf_bench_options *options, const char *path);
wf_exit wf_bench_compare(const wf_bench_options *options, const char *old_path,
                         const char *new_path);

#endif
