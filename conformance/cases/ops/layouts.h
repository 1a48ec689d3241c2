/* Tensors for cases: the same values in several layouts, with poison in every gap. */
#ifndef WEFT_CONFORMANCE_CASES_OPS_LAYOUTS_H
#define WEFT_CONFORMANCE_CASES_OPS_LAYOUTS_H

#include "conformance/cases/ops/support.h"

#include <weft/tensor.h>

typedef enum wf_arrangement {
    WF_DENSE,
    WF_PADDED,      /* 8 elements lie between the rows */
    WF_INTERLEAVED, /* the two axes before the last are exchanged, as heads and positions often are */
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

#endif
