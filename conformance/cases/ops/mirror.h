/* Tensors in random layouts, each with a copy on the host that a case turns into the right answer.
 */
#ifndef WEFT_CONFORMANCE_CASES_OPS_MIRROR_H
#define WEFT_CONFORMANCE_CASES_OPS_MIRROR_H

#include "conformance/cases/ops/support.h"

#include <weft/tensor.h>

typedef struct wf_mirrored {
    weft_tensor tensor;
    weft_view storage; /* with any gaps between the elements */
    void *host;        /* the same bytes */
} wf_mirrored;

/* Random bytes, in a dense tensor, or if `strided` with its axes in any order and direction, and
 * with gaps. */
wf_mirrored wf_mirror(wf_test *t, weft_type type, uint32_t rank, const uint64_t *shape,
                      bool strided, uint32_t skew);
/* Makes them whole numbers from `low` up to `high` instead. */
void wf_mirror_integers(wf_test *t, const wf_mirrored *m, int64_t low, int64_t high);
/* Sends the host's copy to the device. */
void wf_mirror_upload(wf_test *t, const wf_mirrored *m);
/* The device has what the host has, in the gaps too. */
void wf_expect_mirrored(wf_test *t, const char *what, const wf_mirrored *m);

/* Sets the indices of the element that is number `i` in order. */
void wf_unravel(const weft_tensor *tensor, uint64_t i, uint64_t *indices);
/* The element of `host` with those indices. Any index will do for an axis of extent 1. */
size_t wf_place_in(const wf_mirrored *m, const uint64_t *indices);

#endif
