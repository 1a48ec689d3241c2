/* The convolution and pooling layers of neural networks. The rules of <weft/tensor.h> hold.
 *
 * Images have the axes [batch, channels, height, width], as in PyTorch, whatever their order in
 * memory. The batch may be left out. Pairs of settings are for the height and then the width. */
#ifndef WEFT_NEURAL_H
#define WEFT_NEURAL_H

#include <weft/tensor.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Views [batch, height, width, channels] with the axes above. It also suits a layer's weights.
 * This order in memory is the fastest. */
WEFT_API weft_tensor weft_tensor_from_nhwc(weft_tensor tensor);

/* ---- Convolution ----------------------------------------------------------------------------- */

typedef struct weft_conv2d_options {
    uint32_t stride[2];        /* default 1 */
    uint32_t dilation[2];      /* default 1 */
    uint32_t padding[2];       /* zeros on both sides */
    uint32_t extra_padding[2]; /* more below and to the right, as "same" needs for an even filter */
    /* The rest are optional. */
    weft_tensor bias;       /* a value for each output channel */
    weft_tensor residual;   /* like the output, which it may be */
    const char *activation; /* an expression of `x`, as for a map */
    uint64_t reserved[4];
} weft_conv2d_options;

/* out = activation(correlation(in, weights) + bias + residual), for f32, f16 and bf16, with sums in
 * f32. The weights are [output channels, channels of a group, height, width], and so give the
 * number of groups. */
WEFT_API weft_status weft_conv2d(weft_queue *queue, weft_tensor out, weft_tensor in,
                                 weft_tensor weights, const weft_conv2d_options *options);
/* The shape that the output must have, with as many axes as `in`. */
WEFT_API weft_status weft_conv2d_shape(weft_tensor in, weft_tensor weights,
                                       const weft_conv2d_options *options, uint64_t shape[4]);

/* ---- Pooling --------------------------------------------------------------------------------- */

typedef enum weft_pooling {
    WEFT_POOL_MAX,            /* NaN if the window holds one */
    WEFT_POOL_AVERAGE,        /* the padding counts as zeros */
    WEFT_POOL_AVERAGE_INSIDE, /* the padding does not count */
} weft_pooling;

typedef struct weft_pool2d_options {
    weft_pooling kind;
    /* The window. With none, and none of the settings below, pooling is adaptive: the windows cover
     * the input as evenly as the output's shape allows. An output of 1 by 1 gives global pooling.
     */
    uint32_t size[2];
    uint32_t stride[2];   /* default: the window's size */
    uint32_t dilation[2]; /* default 1 */
    uint32_t padding[2];  /* on both sides, and at most half the window */
    bool ceil_mode;       /* keep a last window that reaches past the padding */
    uint64_t reserved[4];
} weft_pool2d_options;

/* For f32, f16 and bf16. */
WEFT_API weft_status weft_pool2d(weft_queue *queue, weft_tensor out, weft_tensor in,
                                 const weft_pool2d_options *options);
/* The shape that the output must have, with as many axes as `in`. With no window, that of global
 * pooling. */
WEFT_API weft_status weft_pool2d_shape(weft_tensor in, const weft_pool2d_options *options,
                                       uint64_t shape[4]);

#ifdef __cplusplus
}
#endif

#endif
