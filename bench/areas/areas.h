/* The tables of benchmarks. A new one is named here and in harness/selection.c. */
#ifndef WEFT_BENCH_AREAS_H
#define WEFT_BENCH_AREAS_H

#include "bench/benchmark.h"

#include <weft/ops.h>

extern const wf_benchmark wf_ceiling_benchmarks[];
extern const wf_benchmark wf_translate_benchmarks[];
extern const wf_benchmark wf_source_benchmarks[];
extern const wf_benchmark wf_dispatch_benchmarks[];
extern const wf_benchmark wf_memory_benchmarks[];
extern const wf_benchmark wf_host_benchmarks[];
extern const wf_benchmark wf_library_benchmarks[];
extern const wf_benchmark wf_extra_benchmarks[];
extern const wf_benchmark wf_key_benchmarks[];
extern const wf_benchmark wf_matmul_benchmarks[];
extern const wf_benchmark wf_attention_benchmarks[];
extern const wf_benchmark wf_tensor_benchmarks[];
extern const wf_benchmark wf_indexing_benchmarks[];
extern const wf_benchmark wf_weights_benchmarks[];
extern const wf_benchmark wf_llm_benchmarks[];
extern const wf_benchmark wf_fft_benchmarks[];
extern const wf_benchmark wf_neural_benchmarks[];
extern const wf_benchmark wf_sparse_benchmarks[];
extern const wf_benchmark wf_image_benchmarks[];
extern const wf_benchmark wf_call_benchmarks[];
extern const wf_benchmark wf_command_benchmarks[];
extern const wf_benchmark wf_python_benchmarks[];

/* A benchmark of another area, with the largest sizes that are drawn for it. */
typedef struct wf_resizing {
    const char *name; /* null ends the table */
    uint64_t size[WF_SIZE_AXES];
    uint64_t small_size[WF_SIZE_AXES];
    uint64_t offset;
} wf_resizing;

extern const wf_resizing wf_untuned_sizes[];
uint64_t wf_draw_extent(uint64_t most, uint32_t random);

/* The tolerance for a result that is right to `in_f32`, and is then rounded to `type`. */
double wf_tolerance(weft_type type, double in_f32);

/* Prepares out = in[0], of size[0] bytes rounded up to whole words. */
void wf_prepare_copy(wf_trial *trial);
/* Prepares out = in[0] + in[1], of size[0] floats. */
void wf_prepare_add(wf_trial *trial);
/* Prepares out = the sum of in[0], of size[0] floats. */
void wf_prepare_sum(wf_trial *trial);
/* Prepares out = in[0] in rising order, of size[0] unsigned keys. */
void wf_prepare_sort(wf_trial *trial);
wf_trial_action wf_run_sort;
/* Prepares out = in[0] in[1], for the sizes m, n and k, stored by rows unless `b_transposed`. */
void wf_prepare_product(wf_trial *trial);

static inline weft_array wf_tensor_array(const wf_tensor *tensor) {
    return weft_array_of(tensor->view, tensor->type);
}

#endif
