/* The ways to run a convolution as a matrix product: pixels by depth, times depth by channels. */
#ifndef WEFT_KERNELS_NEURAL_LOWER_H
#define WEFT_KERNELS_NEURAL_LOWER_H

#include "kernels/matmul/schedule.h"
#include "kernels/neural/layer.h"

#define WF_PIECE 8        /* elements that matrix units load at once */
#define WF_STAGE_DEPTH 64 /* no stage of their pipeline is deeper */

static inline uint64_t wf_group_inputs(const wf_layer *layer) {
    return layer->weights.shape[WF_CHANNELS];
}

static inline uint64_t wf_group_outputs(const wf_layer *layer) {
    return layer->weights.shape[0] / layer->groups;
}

static inline uint64_t wf_depth_of(const wf_layer *layer) {
    return wf_count(&layer->weights) / layer->weights.shape[0];
}

/* ---- With the matrix product's kernels (lower.c) ---- */

/* Whether each output pixel reads just the input pixel in its place. */
bool wf_is_pointwise(const wf_layer *layer);
/* Replaces images with `height` by `width` pixels, each of which holds a window of the old ones:
 * for each group, its depth and then zeros up to a whole piece. */
weft_status wf_unfold(wf_op *op, weft_tensor *images, uint64_t groups, const wf_window windows[2],
                      uint64_t height, uint64_t width);
/* The first group's product, with no left factor yet. The output has evenly spaced pixels. */
wf_product wf_product_of(const wf_layer *layer);
/* Copies the residual to the output, since a matrix product adds only what that holds already. */
weft_status wf_move_residual(wf_op *op, const wf_layer *layer);

/* ---- With kernels of its own, on matrix units (units.c and turns.c) ---- */

bool wf_suits_units(wf_op *op, const wf_layer *layer);
weft_status wf_convolve_on_units(wf_op *op, wf_layer *layer);

typedef struct wf_units_plan {
    wf_launch launch; /* with its file and the defines of its tile */
    uint32_t subgroup_size;
    wf_layer_tiles tiles;
    uint64_t tile_columns;
    uint64_t group_count; /* for each slice of the depth */
} wf_units_plan;

/* Changes a plan to one for conv_warpgroups.comp, if that fits the device. It keeps the slices. */
void wf_plan_turns(const wf_op *op, const wf_layer *layer, wf_units_plan *plan);

#endif
