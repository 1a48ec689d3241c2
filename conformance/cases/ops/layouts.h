/* Tensors for cases: the same values in several layouts, with poison in every gap. */
#ifndef WEFT_CONFORMANCE_CASES_OPS_LAYOUTS_H
#define WEFT_CONFORMANCE_CASES_OPS_LAYOUTS_H

#include "conformance/cases/ops/support.h"

#include <weft/tensor.h>

typedef enum wf_arrangement {
    WF_DENSE,
    WF_PADDED,      /* 8 elements lie between the rows */
    WF_INTERLEAVED, /* the two axes before the last are exchanged, as heads and positions often are
                     */
    WF_BY_COLUMNS,  /* the first axis is the fastest */
    WF_BACKWARDS,   /* every axis runs backwards, the last in steps of 3, from an odd place */
} wf_arrangement;

/* `values` have the last axis the fastest. Null gives poison. */
weft_tensor wf_arranged(wf_test *t, weft_type type, wf_arrangement arrangement,
                        const double *values, uint32_t rank, const uint64_t *shape);
/* Uniform from `low` up to `high`. */
weft_tensor wf_arranged_random(wf_test *t, weft_type type, wf_arrangement arrangement, double low,
                               double high, uint32_t rank, const uint64_t *shape);
/* The elements of any view, with the last axis the fastest. */
void *wf_elements_of(wf_test *t, weft_tensor tensor);
double *wf_values_of(wf_test *t, weft_tensor tensor);
/* Also checks that the gaps between the elements hold poison. */
void wf_expect_tensor(wf_test *t, const char *what, weft_tensor got, const double *want,
                      wf_tolerance tolerance);

/* The lines along an axis, among the elements of wf_values_of(). */
typedef struct wf_lines {
    uint64_t count, length, step;
} wf_lines;

wf_lines wf_lines_of(weft_tensor tensor, int axis);

static inline uint64_t wf_line_start(wf_lines lines, uint64_t line) {
    return line / lines.step * lines.length * lines.step + line % lines.step;
}

/* One trial of an operation, as wf_shape is for arrays. */
typedef struct wf_tensor_trial {
    weft_type in, out;
    uint64_t shape[WEFT_MAX_AXES]; /* up to the first 0 */
    int axis;
    wf_arrangement from, to;
    int variant;
    weft_ops_settings settings;
} wf_tensor_trial;

typedef void wf_trial_check(wf_test *t, const wf_tensor_trial *trial);

weft_tensor wf_trial_input(wf_test *t, const wf_tensor_trial *trial, double low, double high);
weft_tensor wf_trial_output(wf_test *t, const wf_tensor_trial *trial);
void wf_check_trials(wf_test *t, wf_trial_check *check, const wf_tensor_trial *trials,
                     size_t count);
#define WF_CHECK_TRIALS(t, check, ...)                                                             \
    wf_check_trials(t, check, (const wf_tensor_trial[]){__VA_ARGS__},                              \
                    WF_LENGTH(((const wf_tensor_trial[]){__VA_ARGS__})))
/* As wf_check_random(). */
void wf_check_random_trials(wf_test *t, wf_trial_check *check, bool integers_too);

#endif
