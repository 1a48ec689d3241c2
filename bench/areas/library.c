/* The operations that memory limits, beside a copy, CUB and PyTorch. */
#include "bench/areas/areas.h"
#include "bench/baselines/baselines.h"

#include <math.h>

#define EPSILON 1e-5 /* the norms' default */

static double input(const wf_trial *trial, size_t which, uint64_t index) {
    return wf_tensor_value(&trial->in[which], index);
}

/* Prepares `inputs` random tensors and an output, all of the trial's type and size. */
static void prepare_floats(wf_trial *trial, size_t inputs, double tolerance,
                           double (*expected)(wf_trial *, uint64_t)) {
    uint64_t count = trial->size[0] * (trial->size[1] ? trial->size[1] : 1);
    for (size_t i = 0; i < inputs; i++) {
        trial->in[i] = wf_tensor_random(trial, trial->benchmark->type, count);
    }
    trial->out = wf_tensor_blank(trial, trial->benchmark->type, count);
    trial->work.bytes = (double)((inputs + 1) * trial->out.view.size);
    trial->expected = expected;
    trial->tolerance = wf_tolerance(trial->out.type, tolerance);
}

/* ---- Maps ---- */

static void run_map(wf_trial *trial, const char *expression, size_t inputs) {
    weft_operand operands[] = {weft_input("a", wf_tensor_array(&trial->in[0])),
                               weft_input("b", wf_tensor_array(&trial->in[1])),
                               weft_input("c", wf_tensor_array(&trial->in[2]))};
    wf_trial_call(
        trial, weft_map(trial->queue, wf_tensor_array(&trial->out), expression, operands, inputs));
}

static void run_add(wf_trial *trial, void *state) {
    (void)state;
    run_map(trial, "a+b", 2);
}

static double expect_fused(wf_trial *trial, uint64_t i) {
    return fmax(input(trial, 0, i) * input(trial, 1, i) + input(trial, 2, i), 0) * 0.5;
}

static void prepare_fused(wf_trial *trial) {
    prepare_floats(trial, 3, 1e-6, expect_fused);
    trial->work.flops = 4.0 * (double)trial->out.count;
}

static void run_fused(wf_trial *trial, void *state) {
    (void)state;
    run_map(trial, "relu(a*b+c)*.5", 3);
}

/* in[1] has a bias for each column, and in[2] a scale for each row. */
static double expect_broadcast(wf_trial *trial, uint64_t i) {
    uint64_t columns = trial->size[1];
    return tanh(input(trial, 0, i) * input(trial, 2, i / columns) + input(trial, 1, i % columns));
}

static void prepare_broadcast(wf_trial *trial) {
    prepare_floats(trial, 1, 1e-4, expect_broadcast);
    trial->in[1] = wf_tensor_random(trial, trial->out.type, trial->size[1]);
    trial->in[2] = wf_tensor_random(trial, trial->out.type, trial->size[0]);
}

static void run_broadcast(wf_trial *trial, void *state) {
    (void)state;
    weft_operand operands[] = {
        weft_input("x", wf_tensor_array(&trial->in[0])),
        {"bias", WEFT_OPERAND_REPEATED, .array = wf_tensor_array(&trial->in[1])},
        {"scale", WEFT_OPERAND_STRETCHED, .array = wf_tensor_array(&trial->in[2])}};
    wf_trial_call(trial, weft_map(trial->queue, wf_tensor_array(&trial->out), "tanh(x*scale+bias)",
                                  operands, 3));
}

/* ---- Reduce and scan ---- */

static double expect_dot(wf_trial *trial, uint64_t index) {
    (void)index;
    double sum = 0;
    for (uint64_t i = 0; i < trial->size[0]; i++) {
        sum += input(trial, 0, i) * input(trial, 1, i);
    }
    return sum;
}

static void prepare_dot(wf_trial *trial) {
    wf_prepare_sum(trial);
    trial->in[1] = wf_tensor_random(trial, WEFT_TYPE_F32, trial->size[0]);
    trial->work.bytes *= 2;
    trial->work.flops *= 2;
    trial->expected = expect_dot;
}

static void run_dot(wf_trial *trial, void *state) {
    (void)state;
    weft_reduce_options options = {WEFT_OPERATOR_DOT, .other = wf_tensor_array(&trial->in[1])};
    wf_trial_call(trial, weft_reduce(trial->queue, wf_tensor_array(&trial->out),
                                     wf_tensor_array(&trial->in[0]), &options));
}

static void run_sum(wf_trial *trial, void *state) {
    (void)state;
    wf_trial_call(trial, weft_reduce(trial->queue, wf_tensor_array(&trial->out),
                                     wf_tensor_array(&trial->in[0]), NULL));
}

/* `memo` is the sum of the first `memo_key` elements. */
static double expect_scan(wf_trial *trial, uint64_t index) {
    trial->memo[0] += wf_tensor_sum(&trial->in[0], trial->memo_key, index + 1);
    trial->memo_key = index + 1;
    return trial->memo[0];
}

static void prepare_scan(wf_trial *trial) {
    prepare_floats(trial, 1, 1e-4, expect_scan);
    trial->work.flops = (double)trial->out.count;
}

static void run_scan(wf_trial *trial, void *state) {
    (void)state;
    wf_trial_call(trial, weft_scan(trial->queue, wf_tensor_array(&trial->out),
                                   wf_tensor_array(&trial->in[0]), NULL));
}

/* ---- Matrices of size[0] rows and size[1] columns ---- */

static double expect_transpose(wf_trial *trial, uint64_t index) {
    uint64_t rows = trial->size[0];
    return input(trial, 0, index % rows * trial->size[1] + index / rows);
}

static void prepare_transpose(wf_trial *trial) {
    prepare_floats(trial, 1, 0, expect_transpose);
    trial->tolerance = 0;
    trial->permutes = weft_type_size(trial->out.type) == 4;
}

static void run_transpose(wf_trial *trial, void *state) {
    (void)state;
    wf_trial_call(trial,
                  weft_transpose(trial->queue, wf_tensor_array(&trial->out),
                                 wf_tensor_array(&trial->in[0]), trial->size[0], trial->size[1]));
}

enum { SOFTMAX, LAYER_NORM, RMS_NORM };

/* Leaves in `memo` the mean that is taken from each element of the row, and then the divisor. */
static void summarise_row(wf_trial *trial, uint64_t first) {
    int kind = trial->benchmark->variant;
    uint64_t end = first + trial->size[1];
    double length = (double)trial->size[1];
    double mean = kind == LAYER_NORM ? wf_tensor_sum(&trial->in[0], first, end) / length : 0;
    double sum = 0;
    for (uint64_t i = first; i < end; i++) {
        double x = input(trial, 0, i) - mean;
        sum += kind == SOFTMAX ? exp(x) : x * x;
    }
    trial->memo[0] = mean;
    trial->memo[1] = kind == SOFTMAX ? sum : sqrt(sum / length + EPSILON);
    trial->memo_key = end;
}

static double expect_row(wf_trial *trial, uint64_t index) {
    if (index >= trial->memo_key) {
        summarise_row(trial, index - index % trial->size[1]);
    }
    double x = input(trial, 0, index) - trial->memo[0];
    return (trial->benchmark->variant == SOFTMAX ? exp(x) : x) / trial->memo[1];
}

static void prepare_rows(wf_trial *trial) {
    prepare_floats(trial, 1, 1e-5, expect_row);
    trial->work.flops = 5.0 * (double)trial->out.count;
}

static void run_rows(wf_trial *trial, void *state) {
    (void)state;
    int kind = trial->benchmark->variant;
    weft_array out = wf_tensor_array(&trial->out);
    weft_array in = wf_tensor_array(&trial->in[0]);
    weft_softmax_options softmax = {.row_length = trial->size[1]};
    weft_norm_options norm = {.row_length = trial->size[1]};
    wf_trial_call(trial, kind == SOFTMAX      ? weft_softmax(trial->queue, out, in, &softmax)
                         : kind == LAYER_NORM ? weft_layer_norm(trial->queue, out, in, &norm)
                                              : weft_rms_norm(trial->queue, out, in, &norm));
}

static double expect_row_sum(wf_trial *trial, uint64_t row) {
    return wf_tensor_sum(&trial->in[0], row * trial->size[1], (row + 1) * trial->size[1]);
}

static double expect_argmax(wf_trial *trial, uint64_t row) {
    uint64_t best = 0;
    double largest = -INFINITY;
    for (uint64_t i = 0; i < trial->size[1]; i++) {
        double x = input(trial, 0, row * trial->size[1] + i);
        best = x > largest ? i : best;
        largest = fmax(largest, x);
    }
    return (double)best;
}

/* The variant is the operator. */
static void prepare_row_reduction(wf_trial *trial) {
    bool sum = trial->benchmark->variant == WEFT_OPERATOR_SUM;
    trial->in[0] = wf_tensor_random(trial, WEFT_TYPE_F32, trial->size[0] * trial->size[1]);
    trial->out = wf_tensor_blank(trial, sum ? WEFT_TYPE_F32 : WEFT_TYPE_U32, trial->size[0]);
    trial->work.bytes = (double)(trial->in[0].view.size + trial->out.view.size);
    trial->expected = sum ? expect_row_sum : expect_argmax;
    trial->tolerance = sum ? 2e-5 : 0;
}

static void run_row_reduction(wf_trial *trial, void *state) {
    (void)state;
    weft_reduce_options options = {.op = (weft_operator)trial->benchmark->variant,
                                   .row_length = trial->size[1]};
    wf_trial_call(trial, weft_reduce(trial->queue, wf_tensor_array(&trial->out),
                                     wf_tensor_array(&trial->in[0]), &options));
}

/* in[1] is a square filter with sides of size[2]. */
static double expect_convolution(wf_trial *trial, uint64_t index) {
    uint64_t columns = trial->size[1];
    uint64_t side = trial->size[2];
    double sum = 0;
    for (uint64_t tap = 0; tap < side * side; tap++) {
        uint64_t y = index / columns + tap / side - (side - 1) / 2; /* wraps at the edges */
        uint64_t x = index % columns + tap % side - (side - 1) / 2;
        if (y < trial->size[0] && x < columns) {
            sum += input(trial, 1, tap) * input(trial, 0, y * columns + x);
        }
    }
    return sum;
}

static void prepare_convolution(wf_trial *trial) {
    prepare_floats(trial, 1, 1e-5, expect_convolution);
    trial->work.flops = 2.0 * (double)(trial->out.count * trial->size[2] * trial->size[2]);
    trial->in[1] = wf_tensor_random(trial, WEFT_TYPE_F32, trial->size[2] * trial->size[2]);
}

static void run_convolution(wf_trial *trial, void *state) {
    (void)state;
    uint32_t side = (uint32_t)trial->size[2];
    weft_convolve_options options = {.rows = trial->size[0],
                                     .columns = trial->size[1],
                                     .filter_rows = side,
                                     .filter_columns = side};
    wf_trial_call(trial, weft_convolve(trial->queue, wf_tensor_array(&trial->out),
                                       wf_tensor_array(&trial->in[0]),
                                       wf_tensor_array(&trial->in[1]), &options));
}

#define TORCH .implementations = {&wf_pytorch, &wf_torch_compile}

/* The small size has fewer rows, or where there are few, shorter ones. */
#define ROWS(family, kind, rows, columns, small_rows, small_columns)                               \
    {                                                                                              \
        family "/" #rows "x" #columns, {rows, columns}, {small_rows, small_columns}, prepare_rows, \
            run_rows, TORCH, .variant = (kind)                                                     \
    }

const wf_benchmark wf_library_benchmarks[] = {
    {"map/add", {1 << 28}, {1 << 20}, wf_prepare_add, run_add, {&wf_device_copy}, .curve = true},
    {"reduce/sum", {1 << 28}, {1 << 20}, wf_prepare_sum, run_sum, {&wf_cub_sum}, .curve = true},
    {"scan/sum", {1 << 28}, {1 << 20}, prepare_scan, run_scan, .implementations = {&wf_cub_scan}},
    {"sort/u32", {1 << 28}, {1 << 18}, wf_prepare_sort, wf_run_sort, {&wf_cub_sort}, .curve = true},
    {"map/fused", {1 << 26}, {1 << 20}, prepare_fused, run_fused, TORCH},
    {"transpose/f32", {16384, 16384}, {1024, 1024}, prepare_transpose, run_transpose, TORCH},
    ROWS("softmax", SOFTMAX, 1048576, 128, 4096, 128),
    ROWS("softmax", SOFTMAX, 65536, 1024, 512, 1024),
    ROWS("softmax", SOFTMAX, 16384, 8192, 64, 8192),
    ROWS("softmax", SOFTMAX, 1024, 131072, 4, 131072),
    ROWS("softmax", SOFTMAX, 1, 16777216, 1, 524288),
    ROWS("layer-norm", LAYER_NORM, 1048576, 128, 4096, 128),
    ROWS("layer-norm", LAYER_NORM, 65536, 1024, 512, 1024),
    ROWS("layer-norm", LAYER_NORM, 16384, 8192, 64, 8192),
    ROWS("layer-norm", LAYER_NORM, 1024, 131072, 4, 131072),
    ROWS("layer-norm", LAYER_NORM, 1, 16777216, 1, 524288),
    {0},
};

const wf_benchmark wf_extra_benchmarks[] = {
    {"map/fused-f16", {1 << 27}, {1 << 20}, prepare_fused, run_fused, TORCH, .type = WEFT_TYPE_F16},
    {"map/broadcast", {16384, 4096}, {128, 4096}, prepare_broadcast, run_broadcast, TORCH},
    {"reduce/dot", {1 << 25}, {1 << 20}, prepare_dot, run_dot, TORCH},
    {"transpose/f16",
     {16384, 16384},
     {1024, 1024},
     prepare_transpose,
     run_transpose,
     TORCH,
     .type = WEFT_TYPE_F16},
    {"softmax/f16",
     {32768, 4096},
     {128, 4096},
     prepare_rows,
     run_rows,
     TORCH,
     SOFTMAX,
     WEFT_TYPE_F16},
    {"layer-norm/bf16",
     {32768, 4096},
     {128, 4096},
     prepare_rows,
     run_rows,
     TORCH,
     LAYER_NORM,
     WEFT_TYPE_BF16},
    {"rms-norm/f32", {32768, 4096}, {128, 4096}, prepare_rows, run_rows, TORCH, RMS_NORM},
    {"reduce/rows",
     {262144, 1024},
     {1024, 1024},
     prepare_row_reduction,
     run_row_reduction,
     TORCH,
     WEFT_OPERATOR_SUM},
    {"reduce/argmax",
     {8192, 32768},
     {32, 32768},
     prepare_row_reduction,
     run_row_reduction,
     TORCH,
     WEFT_OPERATOR_ARGMAX},
    {"convolve/f32", {8192, 8192, 5}, {512, 512, 5}, prepare_convolution, run_convolution, TORCH},
    {0},
};
