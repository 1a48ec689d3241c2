/* Tile sizes for matrix products, attention and sort, chosen by the device's architecture. */
#ifndef WEFT_KERNELS_COMMON_TILING_H
#define WEFT_KERNELS_COMMON_TILING_H

#include <weft/tile.h>

/* The largest tile of a product on matrix units. Smaller products get a fraction of it. */
typedef struct wf_product_tile {
    weft_tile_body body;
    uint32_t m, n;
    uint32_t depth_bytes; /* of each row of a stage */
    uint32_t stages;      /* fewer are used if shared memory is short */
    uint32_t warps_down, warps_across;
} wf_product_tile;

/* The block of scores that one group of an attention kernel works on. */
typedef struct wf_attention_tile {
    uint32_t queries, keys;
    uint32_t stages;     /* blocks of keys, and of values, in shared memory */
    uint32_t strips;     /* of 16 queries, for each warp */
    bool shared_queries; /* the queries stay in shared memory, which spares registers */
} wf_attention_tile;

/* The tile of one pass of the radix sort. */
typedef struct wf_sort_tile {
    uint32_t group_size, items_per_thread;
} wf_sort_tile;

typedef struct wf_tiling {
    uint32_t lanes;         /* the subgroup size of the kernels that use matrix units */
    uint32_t subgroup_size; /* that of the other kernels */
    wf_product_tile half, int8;
    /* If set, it replaces `half` in a convolution whose tile has a side of 64, which would spill.
     */
    wf_product_tile narrow_convolution;
    /* The registers that an invocation spends on sums, in a product without matrix units. */
    uint32_t float_sums, integer_sums, double_sums;
    uint32_t attention_sums;                       /* the same, in attention without matrix units */
    wf_attention_tile attention_64, attention_128; /* by the largest head size */
    wf_sort_tile sort_32, sort_64;                 /* by the bits of the wider of key and value */
    wf_sort_tile long_sort; /* for arrays that fill the shared memory of every compute unit */
} wf_tiling;

wf_tiling wf_choose_tiling(const weft_device_info *device);

/* Whether kernels with this body must run in subgroups of the tile's `lanes`. */
static inline bool wf_uses_subgroups(weft_tile_body body) {
    return body != WEFT_TILE_PLAIN && body != WEFT_TILE_WARPGROUP;
}

/* weft_tile_choose(), for checked arguments and a tiling that is at hand. */
weft_tile wf_choose_tile(const weft_device *device, const wf_tiling *tiling, weft_type type);

#endif
