/* A layer that slides a window over images, on its way from the user's call to its dispatches. */
#ifndef WEFT_KERNELS_NEURAL_LAYER_H
#define WEFT_KERNELS_NEURAL_LAYER_H

#include "kernels/tensor/tensor.h"

#include <weft/neural.h>

enum { WF_IMAGES, WF_CHANNELS, WF_HEIGHT, WF_WIDTH, WF_IMAGE_AXES };

/* The window along the height or the width. Positions count from the input's first pixel. */
typedef struct wf_window {
    uint32_t size; /* 0 in adaptive pooling */
    uint32_t stride, dilation;
    int64_t start; /* of the first window, which is negative in the padding */
    int64_t end;   /* of the padding */
} wf_window;

/* Images and weights have four axes here. */
typedef struct wf_layer {
    weft_tensor out, in;
    wf_window windows[2];
    uint64_t groups;                     /* in pooling, each channel is one */
    weft_tensor weights, bias, residual; /* these and the activation are a convolution's */
    const char *activation;
    weft_pooling pooling;
} wf_layer;

/* ---- Shapes (shape.c) ---- */

/* Checks the input, and gives it a batch if it has none. */
weft_status wf_take_images(weft_tensor *in);
/* Sets both windows, and the shape of an output with so many channels. `windows` come with their
 * sizes, strides and dilations, of which the last two may be 0 for 1. */
weft_status wf_place_windows(wf_layer *layer, const uint32_t padding[2], const uint32_t extra[2],
                             bool ceil_mode, uint64_t channels);
/* Puts the user's output, for an input of that rank, in place of the shape that it must have. */
weft_status wf_take_output(wf_layer *layer, const weft_tensor *out, uint32_t rank);
weft_status wf_give_shape(const wf_layer *layer, uint32_t rank, uint64_t shape[4]);

/* A stride, or 0 for an axis with one index, whose stride may be anything. */
static inline int64_t wf_step(const weft_tensor *tensor, uint32_t axis) {
    return tensor->shape[axis] > 1 ? tensor->strides[axis] : 0;
}

static inline uint64_t wf_pixel_count(const weft_tensor *images) {
    return images->shape[WF_IMAGES] * images->shape[WF_HEIGHT] * images->shape[WF_WIDTH];
}

/* If the images are a matrix with a row of neighbouring channels for each pixel, the distance
 * between those rows; otherwise 0. */
uint64_t wf_pixel_pitch(const weft_tensor *images);
/* Whether the channels lie in aligned runs of `count`, a power of two. */
bool wf_has_channel_runs(const weft_tensor *images, uint64_t count);

/* ---- Parts and dispatches (layer.c) ---- */

/* A way to run a layer. */
typedef struct wf_layer_method {
    /* Gets a part whose images each fit a binding, and whose residual has the output's strides. */
    weft_status (*run)(wf_op *op, wf_layer *part);
    /* Optional: whether a part is small enough for the scratch memory that `run` takes. */
    bool (*fits)(const wf_op *op, const wf_layer *part);
    bool needs_pixel_pitch; /* in the output */
} wf_layer_method;

/* Cuts a layer into parts as far as it must, and runs each with scratch memory of its own. */
weft_status wf_run_layer(const wf_op *op, const wf_layer *layer, const wf_layer_method *method);

/* Dense NHWC images in scratch memory: new ones, or a copy that takes the place of `images`. */
weft_status wf_scratch_images(wf_op *op, weft_type type, const uint64_t shape[4],
                              weft_tensor *images);
weft_status wf_stage_nhwc(wf_op *op, weft_tensor *images);

/* Into how many tiles a kernel cuts the output's axes. */
typedef struct wf_layer_tiles {
    uint64_t channels, rows, columns;
    uint64_t slice_depth;
} wf_layer_tiles;

/* Completes a launch with what layer.glsl declares, and dispatches it. */
weft_status wf_launch_layer(const wf_op *op, const wf_layer *layer, wf_launch launch,
                            wf_layer_tiles tiles, weft_grid groups);
/* The same for a kernel with position.glsl, in which an invocation has `channels` channels, 1 or 4,
 * of `strip` output pixels, one below the other. */
weft_status wf_launch_positions(const wf_op *op, const wf_layer *layer, wf_launch launch,
                                uint32_t channels, uint32_t strip);

/* ---- Convolution as a matrix product (lower.c) ---- */

weft_status wf_convolve_by_product(wf_op *op, wf_layer *layer);

#endif
