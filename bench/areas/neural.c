/* Layers of neural networks in f16 and NHWC, beside cuDNN. The sizes are the batch and the side of
 * an image, and for conv2d/ also the channels. pytorch.py reads a layer from its name, as this
 * does. */
#include "bench/areas/areas.h"
#include "bench/baselines/baselines.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <weft/neural.h>

/* A square window, padded by half its size. */
typedef struct layer {
    uint32_t window, stride, inputs, outputs, groups;
    uint64_t out_side;
} layer;

static uint64_t depth_of(const layer *l) {
    return (uint64_t)l->window * l->window * l->inputs / l->groups;
}

/* The names of ResNet's layers end as in k3s2-128-256: the window, the stride and the channels. */
static layer layer_of(const wf_trial *trial) {
    const char *name = trial->benchmark->name;
    const uint32_t channels = (uint32_t)trial->size[2];
    layer l = {3,
               strstr(name, "pool") ? 2 : 1,
               channels,
               channels,
               trial->benchmark->variant ? channels : 1,
               0};
    char *at = strstr(name, "/k");
    uint32_t *numbers[] = {&l.window, &l.stride, &l.inputs, &l.outputs};
    for (size_t i = 0; at && i < 4; i++) {
        *numbers[i] = (uint32_t)strtoul(at + (i == 0 ? 2 : 1), &at, 10);
    }
    l.out_side = (trial->size[1] - 1) / l.stride + 1;
    return l;
}

/* The first element of the input pixel under one tap of an output's window, or -1 in the padding.
 */
static int64_t tap_place(const wf_trial *trial, const layer *l, uint64_t index, uint32_t tap) {
    const uint64_t side = trial->size[1], pixel = index / l->outputs, line = pixel / l->out_side;
    const uint64_t y = line % l->out_side * l->stride + tap / l->window - l->window / 2;
    const uint64_t x = pixel % l->out_side * l->stride + tap % l->window - l->window / 2;
    return y < side && x < side
               ? (int64_t)(((line / l->out_side * side + y) * side + x) * l->inputs)
               : -1;
}

static double expected_sum(wf_trial *trial, uint64_t index) {
    const layer *l = trial->shared;
    const uint64_t channel = index % l->outputs, inputs = l->inputs / l->groups;
    const uint64_t first = channel / (l->outputs / l->groups) * inputs;
    double sum = 0;
    for (uint32_t tap = 0; tap < l->window * l->window; tap++) {
        const int64_t place = tap_place(trial, l, index, tap);
        for (uint64_t c = 0; place >= 0 && c < inputs; c++) {
            sum += wf_tensor_value(&trial->in[0], (uint64_t)place + first + c) *
                   wf_tensor_value(&trial->in[1], channel * depth_of(l) + tap * inputs + c);
        }
    }
    return sum;
}

static double expected_maximum(wf_trial *trial, uint64_t index) {
    const layer *l = trial->shared;
    double most = -INFINITY;
    for (uint32_t tap = 0; tap < l->window * l->window; tap++) {
        const int64_t place = tap_place(trial, l, index, tap);
        most =
            place < 0
                ? most
                : fmax(most, wf_tensor_value(&trial->in[0], (uint64_t)place + index % l->outputs));
    }
    return most;
}

static void prepare_pool(wf_trial *trial) {
    const layer l = layer_of(trial);
    const uint64_t batch = trial->size[0], side = trial->size[1];
    const weft_type type = trial->benchmark->type;
    trial->shared = wf_trial_allocate(trial, sizeof l);
    if (trial->shared) {
        memcpy(trial->shared, &l, sizeof l);
    }
    trial->in[0] = wf_tensor_random(trial, type, batch * side * side * l.inputs);
    trial->out = wf_tensor_blank(trial, type, batch * l.out_side * l.out_side * l.outputs);
    trial->work.bytes = (double)(trial->in[0].view.size + trial->out.view.size);
    trial->expected = expected_maximum;
}

static void prepare_conv(wf_trial *trial) {
    const layer l = layer_of(trial);
    prepare_pool(trial);
    trial->in[1] = wf_tensor_random(trial, trial->out.type, l.outputs * depth_of(&l));
    trial->work.bytes += (double)trial->in[1].view.size;
    trial->work.flops = 2.0 * (double)(trial->out.count * depth_of(&l));
    trial->expected = expected_sum;
    trial->tolerance = wf_tolerance(trial->out.type, 1e-4);
}

static weft_tensor nhwc(const wf_tensor *data, uint64_t count, uint64_t side, uint64_t channels) {
    return weft_tensor_from_nhwc(
        weft_tensor_of(data->view, data->type, WEFT_SHAPE(count, side, side, channels)));
}

static void run_layer(wf_trial *trial, void *state) {
    (void)state;
    const layer *l = trial->shared;
    const weft_tensor out = nhwc(&trial->out, trial->size[0], l->out_side, l->outputs);
    const weft_tensor in = nhwc(&trial->in[0], trial->size[0], trial->size[1], l->inputs);
    const uint32_t padding = l->window / 2;
    if (trial->in[1].count == 0) {
        const weft_pool2d_options options = {.size = {l->window, l->window},
                                             .stride = {l->stride, l->stride},
                                             .padding = {padding, padding}};
        wf_trial_call(trial, weft_pool2d(trial->queue, out, in, &options));
        return;
    }
    const weft_conv2d_options options = {.stride = {l->stride, l->stride},
                                         .padding = {padding, padding}};
    const weft_tensor weights = nhwc(&trial->in[1], l->outputs, l->window, l->inputs / l->groups);
    wf_trial_call(trial, weft_conv2d(trial->queue, out, in, weights, &options));
}

#define CUDNN prepare_conv, run_layer, {&wf_cudnn}, .type = WEFT_TYPE_F16
#define RESNET(name, side)                                                                         \
    { "resnet50/" name, {64, side}, {1, 4}, CUDNN }

const wf_benchmark wf_neural_benchmarks[] = {
    {"conv2d/wide", {64, 56, 256}, {1, 14, 64}, CUDNN},
    {"conv2d/narrow", {64, 56, 64}, {1, 14, 16}, CUDNN},
    {"conv2d/single-image", {1, 14, 256}, {1, 7, 64}, CUDNN},
    {"conv2d/depthwise", {64, 56, 144}, {1, 28, 48}, CUDNN, .variant = true},
    {"conv2d/f32",
     {16, 28, 128},
     {1, 14, 32},
     prepare_conv,
     run_layer,
     {&wf_cudnn},
     .type = WEFT_TYPE_F32},
    {"pool2d/max",
     {64, 112, 64},
     {1, 56, 16},
     prepare_pool,
     run_layer,
     {&wf_pytorch},
     .type = WEFT_TYPE_F16,
     .variant = true},
    /* Each shape that occurs in ResNet-50, version 1.5, with the side of its input. */
    RESNET("k7s2-3-64", 224),
    RESNET("k1s1-64-64", 56),
    RESNET("k3s1-64-64", 56),
    RESNET("k1s1-64-256", 56),
    RESNET("k1s1-256-64", 56),
    RESNET("k1s1-256-128", 56),
    RESNET("k3s2-128-128", 56),
    RESNET("k1s2-256-512", 56),
    RESNET("k1s1-128-512", 28),
    RESNET("k1s1-512-128", 28),
    RESNET("k3s1-128-128", 28),
    RESNET("k1s1-512-256", 28),
    RESNET("k3s2-256-256", 28),
    RESNET("k1s2-512-1024", 28),
    RESNET("k1s1-256-1024", 14),
    RESNET("k1s1-1024-256", 14),
    RESNET("k3s1-256-256", 14),
    RESNET("k1s1-1024-512", 14),
    RESNET("k3s2-512-512", 14),
    RESNET("k1s2-1024-2048", 14),
    RESNET("k1s1-512-2048", 7),
    RESNET("k1s1-2048-512", 7),
    RESNET("k3s1-512-512", 7),
    {0},
};
