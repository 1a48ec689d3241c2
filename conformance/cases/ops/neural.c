/* Convolution and pooling layers, against loops in double precision. */
#include "conformance/cases/ops/support.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <weft/neural.h>

#define F32 WEFT_TYPE_F32
#define F16 WEFT_TYPE_F16
#define BF16 WEFT_TYPE_BF16

/* How images lie in memory. */
typedef enum layout {
    NHWC,
    NCHW,
    SLICED,   /* NHWC, as the first channels of wider images */
    MIRRORED, /* NCHW, with the width running backwards */
    LAYOUTS
} layout;

typedef struct images {
    wf_sample memory;
    weft_tensor tensor;
} images;

static images random_images(wf_test *t, weft_type type, const uint64_t shape[4], layout how,
                            uint32_t skew) {
    const uint64_t n = shape[0], c = shape[1] + (how == SLICED ? 8 : 0), h = shape[2], w = shape[3];
    images made = {.memory = wf_random_sample(t, type, n * c * h * w, -1, 1, skew)};
    const weft_view view = made.memory.array.view;
    made.tensor = how == NHWC || how == SLICED
                      ? weft_tensor_from_nhwc(weft_tensor_of(view, type, WEFT_SHAPE(n, h, w, c)))
                      : weft_tensor_of(view, type, WEFT_SHAPE(n, c, h, w));
    made.tensor = how == MIRRORED ? weft_tensor_slice(made.tensor, 3, w - 1, w, -1)
                                  : weft_tensor_slice(made.tensor, 1, 0, shape[1], 1);
    return made;
}

static size_t place_of(const images *of, const int64_t index[4]) {
    int64_t place = (int64_t)((of->tensor.offset - of->memory.array.view.offset) /
                              weft_type_size(of->tensor.type));
    for (int axis = 0; axis < 4; axis++) {
        place += index[axis] * of->tensor.strides[axis];
    }
    return (size_t)place;
}

static double value_at(const images *of, const int64_t index[4]) {
    return of->memory.values[place_of(of, index)];
}

static bool is_inside(const images *of, int64_t y, int64_t x) {
    return (uint64_t)y < of->tensor.shape[2] && (uint64_t)x < of->tensor.shape[3];
}

static void index_of(const weft_tensor *tensor, uint64_t element, int64_t index[4]) {
    for (int axis = 3; axis >= 0; element /= tensor->shape[axis--]) {
        index[axis] = (int64_t)(element % tensor->shape[axis]);
    }
}

/* What the output's memory holds now, which only its own elements may change. */
static double *values_before(wf_test *t, const images *out) {
    return memcpy(wf_doubles(t, out->memory.count), out->memory.values,
                  out->memory.count * sizeof(double));
}

static uint32_t or_default(uint32_t value, uint32_t otherwise) {
    return value ? value : otherwise;
}

/* ---- Convolution ---- */

enum { BIAS = 1, RELU = 2, RESIDUAL = 4, IN_PLACE = 8 /* the residual is the output */ };

typedef struct conv_layer {
    weft_type type;
    uint64_t in[4];
    uint64_t outputs, height, width; /* of the weights */
    unsigned fused;
    uint64_t groups;
    layout in_layout, out_layout;
    uint32_t skew;
    weft_conv2d_options options;
    weft_ops_settings settings;
} conv_layer;

/* Returns the sum for one output, and adds the magnitudes of its terms to `size`. */
static double correlate(const images *in, const images *weights, const weft_conv2d_options *o,
                        const int64_t at[4], double *size) {
    const uint64_t *shape = weights->tensor.shape;
    const uint64_t group = (uint64_t)at[1] / (shape[0] / (in->tensor.shape[1] / shape[1]));
    double sum = 0;
    for (int64_t row = 0; row < (int64_t)shape[2]; row++) {
        for (int64_t column = 0; column < (int64_t)shape[3]; column++) {
            int64_t y = at[2] * or_default(o->stride[0], 1) + row * or_default(o->dilation[0], 1) -
                        o->padding[0];
            int64_t x = at[3] * or_default(o->stride[1], 1) +
                        column * or_default(o->dilation[1], 1) - o->padding[1];
            if (!is_inside(in, y, x)) {
                continue;
            }
            const double *pixel =
                in->memory.values +
                place_of(in, (int64_t[]){at[0], (int64_t)(group * shape[1]), y, x});
            const double *tap =
                weights->memory.values + place_of(weights, (int64_t[]){at[1], 0, row, column});
            for (int64_t c = 0; c < (int64_t)shape[1]; c++) {
                double term =
                    pixel[c * in->tensor.strides[1]] * tap[c * weights->tensor.strides[1]];
                sum += term;
                *size += fabs(term);
            }
        }
    }
    return sum;
}

static void check_conv(wf_test *t, const conv_layer *l) {
    const uint64_t filter[] = {l->outputs, l->in[1] / (l->groups ? l->groups : 1), l->height,
                               l->width};
    const images in = random_images(t, l->type, l->in, l->in_layout, l->skew);
    const images weights = random_images(t, l->type, filter, l->in_layout, l->skew);
    weft_conv2d_options options = l->options;
    uint64_t shape[4];
    WF_OK(t, weft_conv2d_shape(in.tensor, weights.tensor, &options, shape));
    const images out = random_images(t, l->type, shape, l->out_layout, l->skew);
    const images residual =
        l->fused & IN_PLACE ? out : random_images(t, l->type, shape, l->in_layout, l->skew);
    const wf_sample bias = wf_random_sample(t, l->type, l->outputs, -1, 1, l->skew);
    if (l->fused & BIAS) {
        options.bias = weft_tensor_of(bias.array.view, l->type, 1, &l->outputs);
    }
    options.residual = l->fused & (RESIDUAL | IN_PLACE) ? residual.tensor : (weft_tensor){0};
    options.activation = l->fused & RELU ? "relu(x)" : NULL;
    WF_OK(t, weft_conv2d(t->queue, out.tensor, in.tensor, weights.tensor, &options));

    double *want = values_before(t, &out), *bounds = wf_doubles(t, out.memory.count);
    for (uint64_t i = 0; i < weft_tensor_count(out.tensor); i++) {
        int64_t at[4];
        index_of(&out.tensor, i, at);
        double size = 2, sum = correlate(&in, &weights, &options, at, &size);
        sum += l->fused & BIAS ? bias.values[at[1]] : 0;
        sum += options.residual.buffer ? value_at(&residual, at) : 0;
        want[place_of(&out, at)] = l->fused & RELU ? fmax(sum, 0) : sum;
        bounds[place_of(&out, at)] = 8 * wf_epsilon(F32) * size;
    }
    wf_expect_near(t, "the output", l->type, out.memory.array.view, want,
                   (wf_tolerance){.ulps = 0.51, .each = bounds});
}

static void check_convs(wf_test *t, const conv_layer *layers, size_t count) {
    for (const conv_layer *l = layers; l < layers + count; l++) {
        const size_t mark = wf_mark(t);
        const uint32_t *stride = l->options.stride;
        wf_context(t,
                   "%s [%d, %d, %d, %d] to %d channels, %d by %d, stride %u %u, %d groups, layouts "
                   "%d %d, fused %u",
                   weft_type_name(l->type), (int)l->in[0], (int)l->in[1], (int)l->in[2],
                   (int)l->in[3], (int)l->outputs, (int)l->height, (int)l->width, stride[0],
                   stride[1], (int)l->groups, l->in_layout, l->out_layout, l->fused);
        wf_configure(t, l->settings);
        check_conv(t, l);
        wf_release_since(t, mark);
    }
}

#define CHECK_CONVS(t, ...)                                                                        \
    check_convs(t, (const conv_layer[]){__VA_ARGS__},                                              \
                WF_LENGTH(((const conv_layer[]){__VA_ARGS__})))
#define PADDED(y, x) .options.padding = {y, x}
#define STRIDED(y, x) .options.stride = {y, x}
#define DILATED(y, x) .options.dilation = {y, x}
#define PLANAR .in_layout = NCHW, .out_layout = NCHW

static void half_precision(wf_test *t) {
    CHECK_CONVS(
        t, {F16, {2, 24, 9, 7}, 40, 3, 3, BIAS | RELU, PADDED(1, 1), WF_AS_GPU},
        {F16,
         {1, 16, 13, 11},
         8,
         2,
         3,
         BIAS | RELU,
         STRIDED(2, 1),
         DILATED(1, 3),
         PADDED(4, 2),
         .options.extra_padding = {1, 2},
         .in_layout = SLICED,
         .out_layout = SLICED,
         WF_AS_GPU},
        {F16, {1, 32, 5, 6}, 32, 3, 2, BIAS | RELU, .groups = 2, PLANAR, WF_AS_GPU},
        {F16, {2, 3, 15, 14}, 16, 7, 7, BIAS | RELU, STRIDED(2, 2), PADDED(3, 3), WF_AS_GPU},
        {F16, {1, 11, 6, 5}, 12, 3, 3, BIAS | RELU, PADDED(1, 0), WF_AS_GPU});
}

/* These have more tiles than the device has compute units, and so reach Hopper's persistent kernel.
 * That copies patches if the stride is 1 and the channels are a multiple of 64. */
static void many_tiles(wf_test *t) {
    if (!getenv("WEFT_CONFORM_ROUNDS")) { /* its portable form takes long to compile */
        wf_require(t, WEFT_FEATURE_WARPGROUP_MATRIX);
    }
    const uint64_t batch = t->info->type == WEFT_DEVICE_CPU ? 3 : 2ULL * t->info->compute_units + 1;
    CHECK_CONVS(t, {F16, {batch, 64, 9, 8}, 8, 2, 2, BIAS | RELU, PADDED(3, 2), WF_AS_GPU},
                {F16, {batch, 64, 14, 13}, 8, 3, 3, BIAS | RELU, WF_AS_GPU},
                {F16,
                 {batch, 128, 11, 12},
                 8,
                 3,
                 2,
                 BIAS | RELU,
                 DILATED(1, 2),
                 PADDED(1, 0),
                 .options.extra_padding = {0, 2},
                 WF_AS_GPU},
                {F16,
                 {batch, 48, 14, 23},
                 32,
                 2,
                 2,
                 BIAS | RELU,
                 .groups = 2,
                 STRIDED(1, 2),
                 PADDED(0, 1),
                 WF_AS_GPU},
                {F16, {batch, 72, 11, 12}, 40, 1, 1, BIAS | RELU | RESIDUAL, WF_AS_GPU});
}

/* With few pixels, the depth is cut into slices. */
static void deep(wf_test *t) {
    CHECK_CONVS(t, {BF16, {1, 128, 4, 3}, 18, 3, 3, BIAS | RESIDUAL, PADDED(1, 1), WF_AS_GPU});
}

static void single_precision(wf_test *t) {
    CHECK_CONVS(
        t, {F32, {2, 8, 9, 7}, 20, 3, 3, BIAS | RESIDUAL, PADDED(1, 1)},
        {F32, {1, 16, 12, 9}, 32, 2, 3, BIAS | IN_PLACE, .groups = 2, STRIDED(3, 2), DILATED(2, 1)},
        {F32,
         {2, 3, 8, 9},
         17,
         3,
         3,
         RELU,
         PADDED(2, 1),
         .in_layout = MIRRORED,
         .out_layout = NCHW,
         .skew = 1});
}

static void pointwise(wf_test *t) {
    CHECK_CONVS(t, {F32, {2, 8, 5, 7}, 20, 1, 1, BIAS | RESIDUAL, .in_layout = SLICED},
                {F32, {2, 12, 6, 6}, 20, 1, 1, BIAS | RESIDUAL, PLANAR},
                {F16, {2, 16, 5, 7}, 24, 1, 1, BIAS | RELU | RESIDUAL, WF_AS_GPU});
}

static void small_groups(wf_test *t) {
    CHECK_CONVS(
        t, {F16, {2, 12, 9, 7}, 12, 3, 3, BIAS | RELU | IN_PLACE, .groups = 12, PADDED(1, 1)},
        {F32, {1, 6, 14, 9}, 12, 5, 2, BIAS, .groups = 3, STRIDED(2, 3), PADDED(2, 0), PLANAR},
        {F16,
         {2, 5, 11, 6},
         10,
         3,
         3,
         RESIDUAL,
         .groups = 5,
         DILATED(2, 2),
         PADDED(3, 1),
         .in_layout = MIRRORED,
         .out_layout = MIRRORED,
         .skew = 1,
         WF_IN_WORDS});
}

/* These are cut by images, by rows, and by columns; the last has parts that are all padding. */
static void larger_than_a_binding(wf_test *t) {
    CHECK_CONVS(
        t,
        {F32, {3, 8, 41, 60}, 20, 3, 3, BIAS | RESIDUAL, PADDED(1, 1), STRIDED(2, 1), WF_IN_PIECES},
        {F16, {1, 24, 15, 14}, 40, 3, 3, BIAS | RELU, PADDED(1, 1), WF_AS_GPU, WF_IN_PIECES},
        {F16,
         {1, 12, 2, 3001},
         12,
         3,
         3,
         BIAS | RELU | IN_PLACE,
         .groups = 12,
         PADDED(3, 1),
         WF_IN_PIECES});
}

static conv_layer random_conv(wf_test *t) {
    static const weft_type types[] = {F32, F16, BF16};
    conv_layer l = {.type = types[wf_random_below(t, 3)]};
    l.groups = wf_random_below(t, 2) ? 1 : wf_random_extent(t, 8);
    l.in[0] = wf_random_extent(t, 3);
    l.in[1] = l.groups * wf_random_extent(t, 64 / l.groups);
    l.outputs = l.groups * wf_random_extent(t, 80 / l.groups);
    l.height = 1 + wf_random_below(t, 3);
    l.width = 1 + wf_random_below(t, 3);
    for (int i = 0; i < 2; i++) {
        l.options.stride[i] = wf_random_below(t, 4);
        l.options.dilation[i] = wf_random_below(t, 3);
        l.options.padding[i] = wf_random_below(t, 2) * wf_random_below(t, 4);
        l.in[2 + i] = 4 + wf_random_extent(t, 20);
    }
    l.fused = wf_random_below(t, 16);
    l.in_layout = (layout)wf_random_below(t, LAYOUTS);
    l.out_layout = wf_random_below(t, 2) ? l.in_layout : (layout)wf_random_below(t, LAYOUTS);
    return l;
}

static void check_random_conv(wf_test *t, const wf_shape *shape) {
    conv_layer l = random_conv(t);
    l.skew = shape->skew;
    l.settings = shape->settings;
    l.settings.max_binding_size *= 4; /* for the weights */
    check_convs(t, &l, 1);
}

static void random_shapes(wf_test *t) {
    wf_check_random(t, check_random_conv, false);
}

/* Exact values, with a filter that tells its taps apart. */
static void known_values(wf_test *t) {
    const double pixels[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    const wf_sample in = wf_sample_of(t, F32, pixels, 16, 0);
    const wf_sample taps = wf_sample_of(t, F32, (const double[]){1, 10, 100, 1000}, 4, 0);
    const weft_tensor image = weft_tensor_of(in.array.view, F32, WEFT_SHAPE(1, 4, 4));
    /* The output overlaps the input, and there is no batch. */
    WF_OK(t, weft_conv2d(t->queue, weft_tensor_of(in.array.view, F32, WEFT_SHAPE(1, 3, 2)), image,
                         weft_tensor_of(taps.array.view, F32, WEFT_SHAPE(1, 1, 2, 2)),
                         &(weft_conv2d_options){.stride = {2, 2}, .padding = {1, 0}}));
    const double want[] = {1000, 3200, 9854, 12076, 142, 164, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    wf_expect_near(t, "the output", F32, in.array.view, want, (wf_tolerance){0});
}

/* ---- Pooling ---- */

typedef struct pool_layer {
    weft_type type;
    uint64_t in[4];
    uint64_t height, width; /* of the output, as PyTorch has them */
    weft_pool2d_options options;
    layout layout;
    weft_ops_settings settings;
} pool_layer;

typedef struct taps {
    int64_t first, end, step;
} taps;

static taps window_taps(const pool_layer *l, int i, int64_t position) {
    const weft_pool2d_options *o = &l->options;
    const int64_t extent = (int64_t)l->in[2 + i], count = (int64_t)(i == 0 ? l->height : l->width);
    if (o->size[i] == 0) {
        return (taps){position * extent / count, ((position + 1) * extent + count - 1) / count, 1};
    }
    const int64_t first = position * or_default(o->stride[i], o->size[i]) - o->padding[i];
    const int64_t step = or_default(o->dilation[i], 1), end = first + o->size[i] * step;
    return (taps){first, end < extent + o->padding[i] ? end : extent + o->padding[i], step};
}

static double pooled(const pool_layer *l, const images *in, const int64_t at[4]) {
    const taps rows = window_taps(l, 0, at[2]), columns = window_taps(l, 1, at[3]);
    double most = -INFINITY, sum = 0, count = 0;
    for (int64_t y = rows.first; y < rows.end; y += rows.step) {
        for (int64_t x = columns.first; x < columns.end; x += columns.step) {
            count += is_inside(in, y, x) || l->options.kind == WEFT_POOL_AVERAGE;
            if (is_inside(in, y, x)) {
                double value = value_at(in, (int64_t[]){at[0], at[1], y, x});
                most = value > most || isnan(value) ? value : most;
                sum += value;
            }
        }
    }
    return l->options.kind == WEFT_POOL_MAX ? most : sum / count;
}

static void check_pool(wf_test *t, const pool_layer *l) {
    images in = random_images(t, l->type, l->in, l->layout, 0);
    /* One input is NaN, and must reach just the outputs whose windows hold it. */
    uint32_t word = 0;
    in.memory.values[2] = in.memory.values[3] = NAN;
    wf_store_real(l->type, &word, 0, NAN);
    const weft_view memory = in.memory.array.view;
    const uint64_t size = weft_type_size(l->type);
    WF_OK(t, weft_fill(t->queue, weft_slice(memory.buffer, memory.offset + 2 * size, 2 * size),
                       size == 2 ? word * 0x10001 : word));

    const uint64_t shape[] = {l->in[0], l->in[1], l->height, l->width};
    const images out = random_images(t, l->type, shape, l->layout, 0);
    uint64_t told[4];
    WF_OK(t, weft_pool2d_shape(in.tensor, &l->options, told));
    for (int axis = 0; axis < 4; axis++) {
        WF_EQUAL(t, told[axis], axis < 2 || l->options.size[0] ? shape[axis] : 1);
    }
    WF_OK(t, weft_pool2d(t->queue, out.tensor, in.tensor, &l->options));
    double *want = values_before(t, &out);
    for (uint64_t i = 0; i < weft_tensor_count(out.tensor); i++) {
        int64_t at[4];
        index_of(&out.tensor, i, at);
        want[place_of(&out, at)] = pooled(l, &in, at);
    }
    const wf_tolerance rounding = {.absolute = 4 * wf_epsilon(F32), .ulps = 0.51};
    wf_expect_near(t, "the output", l->type, out.memory.array.view, want,
                   l->options.kind == WEFT_POOL_MAX ? (wf_tolerance){0} : rounding);
}

static void pooling(wf_test *t) {
    static const pool_layer layers[] = {
        {F16, {2, 8, 9, 12}, 5, 6, .options = {WEFT_POOL_MAX, {3, 3}, {2, 2}, .padding = {1, 1}}},
        {F16,
         {1, 4, 8, 9},
         3,
         3,
         {WEFT_POOL_MAX, {2, 3}, {3, 2}, {2, 2}, .ceil_mode = true},
         .layout = SLICED},
        {F16,
         {1, 4, 5, 2},
         3,
         1,
         .options = {WEFT_POOL_MAX, {2, 3}, .padding = {1, 0}, .ceil_mode = true}},
        {F16,
         {1, 8, 130, 260},
         65,
         130,
         .options = {WEFT_POOL_MAX, {3, 3}, {2, 2}, .padding = {1, 1}},
         WF_IN_PIECES},
        {F32,
         {2, 3, 8, 6},
         5,
         4,
         {WEFT_POOL_AVERAGE, {3, 3}, {2, 2}, .padding = {1, 1}, .ceil_mode = true},
         .layout = NCHW},
        {F32,
         {1, 1, 200, 90},
         101,
         46,
         {WEFT_POOL_AVERAGE, {3, 3}, {2, 2}, .padding = {1, 1}, .ceil_mode = true},
         NCHW,
         WF_IN_PIECES},
        {BF16,
         {2, 3, 8, 7},
         4,
         8,
         {WEFT_POOL_AVERAGE_INSIDE, {3, 4}, {2, 1}, .padding = {1, 2}},
         .layout = MIRRORED},
        {F32, {2, 4, 10, 3}, 4, 5, .options.kind = WEFT_POOL_AVERAGE},
        {F32, {2, 4, 7, 7}, 1, 1, .options.kind = WEFT_POOL_AVERAGE},
        {F32, {2, 4, 37, 41}, 1, 1, .options.kind = WEFT_POOL_AVERAGE},
        {F32, {2, 4, 37, 41}, 1, 1, .options.kind = WEFT_POOL_MAX},
    };
    for (size_t i = 0; i < WF_LENGTH(layers); i++) {
        const size_t mark = wf_mark(t);
        wf_context(t, "layer %zu", i);
        wf_configure(t, layers[i].settings);
        check_pool(t, &layers[i]);
        wf_release_since(t, mark);
    }
}

/* ---- Mistakes ---- */

static void refusals(wf_test *t) {
    const weft_view memory = weft_whole(wf_buffer(t, 4096, NULL));
    const weft_tensor in = weft_tensor_of(memory, F32, WEFT_SHAPE(1, 6, 4, 4));
    const weft_tensor weights = weft_tensor_of(memory, F32, WEFT_SHAPE(6, 6, 3, 3));
    const weft_tensor out = weft_tensor_of(memory, F32, WEFT_SHAPE(1, 6, 2, 2));
    const weft_tensor five = weft_tensor_of(memory, F32, WEFT_SHAPE(5));
    const weft_status invalid = WEFT_ERROR_INVALID;
#define CONV(out, in, weights, ...)                                                                \
    weft_conv2d(t->queue, out, in, weights, &(weft_conv2d_options){__VA_ARGS__})
    WF_REFUSED(t, CONV(in, in, weights, .stride = {0}), invalid, "must have [1, 6, 2, 2]");
    WF_REFUSED(t, CONV(out, five, weights, .stride = {0}), invalid,
               "[batch, channels, height, width]");
    WF_REFUSED(t, CONV(out, in, five, .stride = {0}), invalid, "the weights have the shape [5]");
    WF_REFUSED(t, CONV(out, in, weft_tensor_slice(weights, 1, 0, 4, 1), .stride = {0}), invalid,
               "equal groups");
    WF_REFUSED(t, CONV(out, in, weights, .dilation = {1, 2}), invalid,
               "spans 5 pixels, but the padded width is 4");
    WF_REFUSED(t, CONV(out, in, weights, .padding = {UINT32_MAX}), WEFT_ERROR_UNSUPPORTED, "2^30");
    WF_REFUSED(t, CONV(out, in, weights, .bias = five), invalid, "the bias");
    WF_REFUSED(t, CONV(out, in, weights, .residual = in), invalid, "the residual");
    WF_REFUSED(t, CONV(out, in, weights, .activation = "y"), WEFT_ERROR_COMPILE, "no operand");
    WF_REFUSED(t, CONV(out, weft_tensor_from_nhwc(five), weights, .stride = {0}), invalid, "NHWC");
    WF_OK(t, CONV(weft_tensor_slice(out, 0, 0, 0, 1), weft_tensor_slice(in, 0, 0, 0, 1), weights,
                  .stride = {0}));
#define POOL(out, in, ...) weft_pool2d(t->queue, out, in, &(weft_pool2d_options){__VA_ARGS__})
    WF_REFUSED(t, POOL(in, in, .size = {2, 2}), invalid, "must have [1, 6, 2, 2]");
    WF_REFUSED(t, POOL(out, in, .size = {2}), invalid, "both a height and a width");
    WF_REFUSED(t, POOL(out, in, .size = {2, 2}, .padding = {2}), invalid, "half the window");
    WF_REFUSED(t, POOL(out, in, .kind = (weft_pooling)3), invalid, "kind");
}

const wf_case wf_ops_neural_cases[] = {
    WF_CASE(half_precision),
    WF_CASE(many_tiles),
    WF_CASE(deep),
    WF_CASE(single_precision),
    WF_CASE(pointwise),
    WF_CASE(small_groups),
    WF_CASE(larger_than_a_binding),
    WF_CASE(random_shapes),
    WF_CASE(known_values),
    WF_CASE(pooling),
    WF_CASE(refusals),
    {0},
};
