/* The ways to run a matrix product whose operands each fit a binding. */
#ifndef WEFT_KERNELS_SCHEDULE_H
#define WEFT_KERNELS_SCHEDULE_H

#include "kernels/matmul/product.h"

#include <weft/tile.h>

#define WF_SKINNY_ROWS 8

typedef struct wf_schedule {
    wf_launch launch; /* with its file, group size, constants and own defines set */
    uint32_t subgroup_size;
    uint64_t tile_rows, tile_columns;
    /* If the product has fewer tiles than this, its depth is cut into slices (split-K). */
    uint64_t wanted_groups;
    uint64_t least_depth; /* of a slice */
    /* If not 0, at most this many groups are launched, and they loop over the batch's tiles. */
    uint64_t persistent_groups;
    bool clustered; /* a cluster of two groups computes each tile */
} wf_schedule;

static inline uint64_t wf_tile_count(const wf_product *p, uint64_t rows, uint64_t columns) {
    return wf_divide_up(p->extents[WF_M], rows) * wf_divide_up(p->extents[WF_N], columns);
}

static inline bool wf_is_along_k(const wf_operand *factor) {
    return factor->pitches[WF_K] == 1;
}

/* Whether an operand's lines along `axis` start on and end at multiples of `count` elements. */
bool wf_has_whole_lines(const wf_product *p, const wf_operand *operand, wf_axis axis,
                        uint64_t count);
/* Whether four neighbouring elements along `axis` can be accessed at once. */
bool wf_is_wide(const wf_product *p, const wf_operand *operand, wf_axis axis);

/* With plain multiply-adds (schedule_plain.c). */
wf_schedule wf_schedule_skinny(const wf_op *op, const wf_product *p);
wf_schedule wf_schedule_tiled(const wf_op *op, const wf_product *p);
/* With matrix units (schedule_units.c), if they suit the product; otherwise `schedule` stays as it
 * is. A factor that they cannot read is replaced with a packed copy. */
weft_status wf_schedule_units(wf_op *op, wf_product *p, wf_schedule *schedule);
/* Whether they are faster than the skinny kernel, for a product that has few enough rows for it. */
bool wf_few_rows_suit_units(const wf_op *op, const wf_product *p);

/* How Hopper's warpgroups should run a product (schedule_warpgroups.c). */
typedef struct wf_warpgroup_plan {
    weft_tile tile;
    uint64_t slices;
    bool tensor_copies;    /* persistent groups fill their stages by TMA */
    uint32_t cluster_size; /* 1, or 2 for groups that multicast their tile of b */
} wf_warpgroup_plan;

/* `largest` limits the tile's sides. */
wf_warpgroup_plan wf_plan_warpgroups(const wf_op *op, const wf_product *p,
                                     const weft_tile *largest);

#endif
