/* The search that library workloads and users' kernels share. */
#ifndef WEFT_KERNELS_TUNER_SEARCH_H
#define WEFT_KERNELS_TUNER_SEARCH_H

#include "base/bytes.h"

#include <weft/tune.h>

typedef struct wf_choice {
    int64_t values[WEFT_MAX_KNOBS];
} wf_choice;

typedef struct wf_dimension {
    char name[32]; /* in reports and in the tuning file */
    const int64_t *values;
    size_t count;
} wf_dimension;

typedef struct wf_search {
    weft_queue *queue;
    const char *section; /* of the tuning file */
    const char *name;
    wf_dimension dimensions[WEFT_MAX_KNOBS];
    size_t dimension_count;
    wf_choice defaults;

    void *context;
    weft_status (*choose)(void *context, const wf_choice *choice); /* for the runs that follow */
    weft_status (*run)(void *context);

    const weft_view *written; /* put back before each candidate, and at the end */
    size_t written_count;
    const weft_array *outputs;
    size_t output_count;
} wf_search;

/* Refuses bad options, and a tuning file that could not take a result, before any time is spent. */
weft_status wf_check_tune_options(weft_queue *queue, const weft_tune_options *options);
/* Finds the winner, and stores it. */
weft_status wf_search_run(const wf_search *search, const weft_tune_options *options,
                          wf_choice *winner);

/* ---- The verifier (verifier.c) ---- */

/* Holds copies of a search's buffers: their initial contents, which every candidate starts from,
 * and the default choice's outputs, which every candidate must match. It starts zeroed. */
typedef struct wf_verifier {
    wf_bytes initial;  /* a weft_buffer * for each written view */
    wf_bytes expected; /* and for each output */
} wf_verifier;

weft_status wf_verifier_save_initial(wf_verifier *verifier, const wf_search *search);
weft_status wf_verifier_restore(const wf_verifier *verifier, const wf_search *search);
weft_status wf_verifier_save_expected(wf_verifier *verifier, const wf_search *search);
/* Fails with WEFT_ERROR_INVALID if the outputs differ from the expected ones. */
weft_status wf_verifier_compare(const wf_verifier *verifier, const wf_search *search,
                                double tolerance);
void wf_verifier_free(wf_verifier *verifier);

#endif
