/* What the merge sort and the radix sort share. This is the host's side of sort_keys.glsl. */
#ifndef WEFT_KERNELS_SORT_H
#define WEFT_KERNELS_SORT_H

#include "kernels/common/op.h"

typedef struct wf_records {
    weft_array keys;
    weft_array values; /* absent if it has no buffer */
} wf_records;

/* A checked call, with at least one key. The input may overlap the output. */
typedef struct wf_sort {
    wf_op *op;
    wf_records in, out;
    uint64_t length;
    uint32_t flip[2]; /* the key bits to invert, for signed keys and descending order */
} wf_sort;

static inline uint32_t wf_words_in(weft_array array) {
    return array.view.buffer ? (uint32_t)weft_type_size(array.type) / 4 : 0;
}

static inline weft_array wf_words_of(weft_array array, uint64_t first, uint64_t count) {
    return weft_array_of(wf_part(array, first, count).view, WEFT_TYPE_U32);
}

/* Returns a launch with the macros of sort_keys.glsl. */
wf_launch wf_sort_launch(const wf_sort *sort);
/* Allocates room for a copy of the input. */
weft_status wf_sort_scratch(const wf_sort *sort, wf_records *scratch);

bool wf_merging_pays(const wf_sort *sort);
weft_status wf_merge_sort(const wf_sort *sort);
weft_status wf_radix_sort(const wf_sort *sort);

#endif
