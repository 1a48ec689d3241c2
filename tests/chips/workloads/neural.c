/* Layers of neural networks, and sparse products. */
#include "tests/chips/workloads.h"

#include <weft/neural.h>
#include <weft/sparse.h>

enum { BATCH = 16, SIDE = 56 };

static weft_tensor tensor(int buffer, weft_type type, uint32_t rank, const uint64_t *shape) {
    return weft_tensor_of(weft_whole(buffers[buffer]), type, rank, shape);
}

static weft_tensor images(int buffer, weft_type type, uint64_t count, uint64_t side,
                          uint64_t channels) {
    return weft_tensor_from_nhwc(tensor(buffer, type, WEFT_SHAPE(count, side, side, channels)));
}

/* The sizes are the input channels, the output channels and the window. The form is the groups. */
static weft_status convolution(const workload *w) {
    const uint32_t padding = (uint32_t)w->sizes[2] / 2;
    const weft_tensor out = images(0, w->type, BATCH, SIDE, w->sizes[1]);
    const weft_conv2d_options options = {.padding = {padding, padding},
                                         .bias = tensor(3, w->type, 1, &w->sizes[1]),
                                         .residual = out,
                                         .activation = "relu(x)"};
    return weft_conv2d(queue, out, images(1, w->type, BATCH, SIDE, w->sizes[0]),
                       images(2, w->type, w->sizes[1], w->sizes[2], w->sizes[0] / w->form),
                       &options);
}

static weft_status pooling(const workload *w) {
    return weft_pool2d(queue, images(0, w->type, BATCH, SIDE / 2, w->sizes[0]),
                       images(1, w->type, BATCH, SIDE, w->sizes[0]),
                       &(weft_pool2d_options){.size = {2, 2}});
}

/* The sizes are the rows, the entries, and the width of the dense factor. */
static weft_status sparse(const workload *w) {
    const weft_csr matrix = {tensor(1, U32, WEFT_SHAPE(w->sizes[0] + 1)),
                             tensor(1, U32, 1, &w->sizes[1]), tensor(2, w->type, 1, &w->sizes[1])};
    const uint64_t shape[] = {w->sizes[0], w->sizes[2]};
    return weft_sparse_matmul(queue, tensor(0, w->type, 2, shape), &matrix,
                              tensor(3, w->type, 2, shape), NULL);
}

const workload neural_workloads[] = {
    {"conv2d/wide", convolution, F16, {256, 256, 3}, 1},
    {"conv2d/pointwise", convolution, F16, {512, 128, 1}, 1},
    {"conv2d/first", convolution, F16, {3, 64, 7}, 1},
    {"conv2d/depthwise", convolution, F16, {96, 96, 5}, 96},
    {"pool2d/max", pooling, F16, {64}, 0},
    {"sparse/vector", sparse, F32, {1 << 20, LARGE, 1}, 0},
    {"sparse/matrix", sparse, F32, {1 << 18, LARGE, 64}, 0},
    {0},
};
