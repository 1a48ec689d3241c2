/* What the sorts share. This is the host's side of sort_codes.glsl and sort_keys.glsl. */
#ifndef WEFT_KERNELS_SORT_H
#define WEFT_KERNELS_SORT_H

#include "kernels/tensor/tensor.h"

/* The first push constants of every sorting kernel. */
typedef struct wf_key_order {
    uint32_t flip[2]; /* the key bits to invert, for signed keys and descending order */
    uint32_t first_bit, bit_count;
} wf_key_order;

/* A `bit_count` of 0 stands for all the bits from the first on. */
wf_key_order wf_order_of(weft_type type, bool descending, uint32_t first_bit, uint32_t bit_count);
/* Returns a launch with the macros of sort_codes.glsl. */
wf_launch wf_sort_launch(weft_type type, wf_key_order order);

/* ---- Dense arrays, whose elements have 4 or 8 bytes ---- */

typedef struct wf_records {
    weft_array keys;
    weft_array values; /* absent if it has no buffer */
} wf_records;

/* A checked call, with at least one key. The input may overlap the output. */
typedef struct wf_sort {
    wf_op *op;
    wf_records in, out;
    uint64_t length;
    weft_view device_length; /* optional */
    weft_type type;          /* of the keys; narrower ones have been extended with zeros */
    wf_key_order order;
} wf_sort;

static inline uint32_t wf_words_in(weft_array array) {
    return array.view.buffer ? (uint32_t)weft_type_size(array.type) / 4 : 0;
}

static inline weft_array wf_words_of(weft_array array, uint64_t first, uint64_t count) {
    return weft_array_of(wf_part(array, first, count).view, WEFT_TYPE_U32);
}

static inline bool wf_writes_its_input(const wf_sort *sort) {
    wf_records in = sort->in;
    wf_records out = sort->out;
    return wf_overlap(in.keys, out.keys) || wf_overlap(in.keys, out.values) ||
           wf_overlap(in.values, out.keys) || wf_overlap(in.values, out.values);
}

/* Returns a launch with the macros of sort_keys.glsl, and the length on the device. */
wf_launch wf_records_launch(const wf_sort *sort);
/* Allocates room for a copy of the input. */
weft_status wf_sort_scratch(const wf_sort *sort, wf_records *scratch);

bool wf_merging_pays(const wf_sort *sort);
weft_status wf_merge_sort(const wf_sort *sort);
weft_status wf_radix_sort(const wf_sort *sort);
/* Takes the faster of those two. */
weft_status wf_sort_records(const wf_sort *sort);

/* ---- Rows of tensors (sort_rows.c) ---- */

/* A checked call along the last axis, with at least one key to find. */
typedef struct wf_row_sort {
    weft_tensor keys, out; /* as unsigned bits; `out` is optional */
    weft_tensor positions; /* optional */
    uint64_t rows, row_length;
    uint64_t kept;    /* of each row: the outputs' extent */
    weft_view length; /* optional, on the device */
    weft_type type;   /* of the keys */
    wf_key_order order;
} wf_row_sort;

bool wf_rows_suit_groups(const wf_op *op, const wf_row_sort *s);
/* This may stage the tensors. */
weft_status wf_sort_in_groups(wf_op *op, wf_row_sort *s);

#endif
