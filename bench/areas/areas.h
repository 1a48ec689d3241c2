/* The tables of benchmarks. A new one is named here and in harness/selection.c. */
#ifndef WEFT_BENCH_AREAS_H
#define WEFT_BENCH_AREAS_H

#include "bench/benchmark.h"

extern const wf_benchmark wf_translate_benchmarks[];
extern const wf_benchmark wf_dispatch_benchmarks[];
extern const wf_benchmark wf_memory_benchmarks[];
extern const wf_benchmark wf_host_benchmarks[];

/* For wf_trial.expected: the sum of in[0] up to and including `index`. */
double wf_expect_prefix_sum(wf_trial *trial, uint64_t index);

/* Prepares out = in[0], of size[0] bytes rounded up to whole words. */
void wf_prepare_copy(wf_trial *trial);
/* Prepares out = in[0] + in[1], of size[0] floats. */
void wf_prepare_add(wf_trial *trial);
/* Prepares out = the sum of in[0], of size[0] floats. */
void wf_prepare_sum(wf_trial *trial);
/* Prepares out = in[0] in[1], for the sizes m, n and k, with all three stored by rows. */
void wf_prepare_product(wf_trial *trial, weft_type type);

#endif
