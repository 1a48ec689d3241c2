/* The ways to run a matrix product whose operands each fit a binding. */
#ifndef WEFT_KERNELS_SCHEDULE_H
#define WEFT_KERNELS_SCHEDULE_H

#include "kernels/matmul/product.h"

#include <weft/tile.h>

#define WF_SKINNY_ROWS 8

typedef struct wf_schedule {
    wf_launch launch; /* its file, group size, constants and own defines */
    uint32_t subgroup_size;
    uint64_t tile_rows, tile_columns;
    uint64_t wanted_groups;  /* to fill the device; short of that, the depth is sliced */
    uint64_t staying_groups; /* if not 0, at most so many share out the tiles of the whole batch */
    bool paired;             /* each tile takes two of them */
    uint64_t least_depth;    /* of a slice */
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
/* Whether its quads along `axis` can be accessed at once. */
bool wf_is_wide(const wf_product *p, const wf_operand *operand, wf_axis axis);

/* With plain multiply-adds (schedule_plain.c). */
wf_schedule wf_schedule_skinny(const wf_op *op, const wf_product *p);
wf_schedule wf_schedule_tiled(const wf_op *op, const wf_product *p);
/* With matrix units (schedule_units.c), if they suit the product; else leaves `schedule` alone. It
 * may put copies in the place of the factors. */
weft_status wf_schedule_units(wf_op *op, wf_product *p, wf_schedule *schedule);

/* How Hopper's warpgroups should run a product (schedule_warpgroups.c). */
typedef struct wf_warpgroup_plan {
    weft_tile tile;
    uint64_t slices;
    bool boxes;     /* and groups that stay */
    uint32_t stack; /* groups that have b in common: 1 or 2 */
} wf_warpgroup_plan;

/* `largest` limits the tile's sides. */
wf_warpgroup_plan wf_plan_warpgroups(const wf_op *op, const wf_product *p,
                                     const weft_tile *largest);

#endif
