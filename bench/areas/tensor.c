/* Operations on strided tensors and along outer axes, in f32, beside a copy of as many bytes. */
#include "bench/areas/areas.h"
#include "bench/baselines/baselines.h"

#include <math.h>
#include <weft/tensor.h>

static double input(const wf_trial *trial, size_t which, uint64_t index) {
    return wf_tensor_value(&trial->in[which], index);
}

static weft_tensor shaped(const wf_tensor *data, uint32_t rank, const uint64_t *shape) {
    return weft_tensor_of(data->view, data->type, rank, shape);
}

static void prepare(wf_trial *trial, size_t inputs, uint64_t outputs,
                    double (*expected)(wf_trial *, uint64_t)) {
    const uint64_t *size = trial->size, count = size[0] * size[1] * (size[2] ? size[2] : 1);
    for (size_t i = 0; i < inputs; i++) {
        trial->in[i] = wf_tensor_random(trial, WEFT_TYPE_F32, count);
    }
    trial->out = wf_tensor_blank(trial, WEFT_TYPE_F32, outputs ? outputs : count);
    trial->work.bytes = (double)(inputs * trial->in[0].view.size + trial->out.view.size);
    trial->expected = expected;
    trial->tolerance = 1e-4;
}

/* ---- The columns of a matrix of size[0] rows and size[1] columns ---- */

/* Down to the element `last`, and of the exponentials if asked. */
static double sum_column(const wf_trial *trial, uint64_t last, bool exponentials) {
    double sum = 0;
    for (uint64_t i = last % trial->size[1]; i <= last; i += trial->size[1]) {
        sum += exponentials ? exp(input(trial, 0, i)) : input(trial, 0, i);
    }
    return sum;
}

static uint64_t last_in_column(const wf_trial *trial, uint64_t index) {
    return (trial->size[0] - 1) * trial->size[1] + index % trial->size[1];
}

static double expect_sum(wf_trial *trial, uint64_t index) {
    return sum_column(trial, last_in_column(trial, index), false);
}

static void prepare_sum(wf_trial *trial) {
    prepare(trial, 1, trial->size[1], expect_sum);
}

static void run_sum(wf_trial *trial, void *state) {
    (void)state;
    wf_trial_call(trial, weft_tensor_reduce(trial->queue, shaped(&trial->out, 1, &trial->size[1]),
                                            shaped(trial->in, 2, trial->size), NULL));
}

static double expect_scan(wf_trial *trial, uint64_t index) {
    return sum_column(trial, index, false);
}

static void prepare_scan(wf_trial *trial) {
    prepare(trial, 1, 0, expect_scan);
}

static void run_scan(wf_trial *trial, void *state) {
    (void)state;
    wf_trial_call(trial, weft_tensor_scan(trial->queue, shaped(&trial->out, 2, trial->size),
                                          shaped(trial->in, 2, trial->size), 0, NULL));
}

static double expect_softmax(wf_trial *trial, uint64_t index) {
    return exp(input(trial, 0, index)) / sum_column(trial, last_in_column(trial, index), true);
}

static void prepare_softmax(wf_trial *trial) {
    prepare(trial, 1, 0, expect_softmax);
}

static void run_softmax(wf_trial *trial, void *state) {
    (void)state;
    wf_trial_call(trial, weft_tensor_softmax(trial->queue, shaped(&trial->out, 2, trial->size),
                                             shaped(trial->in, 2, trial->size), 0, 0));
}

/* ---- The squared distance between each row of two such matrices ---- */

static double expect_distance(wf_trial *trial, uint64_t row) {
    double sum = 0;
    for (uint64_t i = row * trial->size[1]; i < (row + 1) * trial->size[1]; i++) {
        sum += pow(input(trial, 0, i) - input(trial, 1, i), 2);
    }
    return sum;
}

static void prepare_distance(wf_trial *trial) {
    prepare(trial, 2, trial->size[0], expect_distance);
}

static void run_distance(wf_trial *trial, void *state) {
    (void)state;
    const weft_tensor_operand y = weft_tensor_input("y", shaped(&trial->in[1], 2, trial->size));
    const weft_tensor_reduce_options options = {
        .map = "d = x - y; d * d", .operands = &y, .operand_count = 1};
    wf_trial_call(trial, weft_tensor_reduce(trial->queue,
                                            shaped(&trial->out, WEFT_SHAPE(trial->size[0], 1)),
                                            shaped(trial->in, 2, trial->size), &options));
}

/* ---- A copy that exchanges the first of three axes with the one that the variant names ---- */

static weft_tensor permuted(const wf_trial *trial) {
    return weft_tensor_swap(shaped(trial->in, 3, trial->size), 0, trial->benchmark->variant);
}

static double expect_permuted(wf_trial *trial, uint64_t index) {
    const uint64_t *size = trial->size;
    if (trial->benchmark->variant == 1) {
        uint64_t row = index / size[2];
        return input(trial, 0,
                     (row % size[0] * size[1] + row / size[0]) * size[2] + index % size[2]);
    }
    uint64_t row = index / size[0];
    return input(trial, 0, (index % size[0] * size[1] + row % size[1]) * size[2] + row / size[1]);
}

static void prepare_permuted(wf_trial *trial) {
    prepare(trial, 1, 0, expect_permuted);
    trial->tolerance = 0;
    trial->permutes = true;
}

static void run_permuted(wf_trial *trial, void *state) {
    (void)state;
    const weft_tensor in = permuted(trial);
    wf_trial_call(trial, weft_tensor_copy(trial->queue, shaped(&trial->out, 3, in.shape), in));
}

#define ROW(name, work, ...)                                                                       \
    {                                                                                              \
        name, __VA_ARGS__, prepare_##work, run_##work, .implementations = { &wf_device_copy }      \
    }
#define PERMUTED(name, axis)                                                                       \
    {                                                                                              \
        name, {2048, 256, 128}, {128, 64, 128}, prepare_permuted, run_permuted, {&wf_device_copy}, \
            .variant = (axis)                                                                      \
    }

const wf_benchmark wf_tensor_benchmarks[] = {
    ROW("tensor/column-sum", sum, {8192, 8192}, {1024, 1024}),
    ROW("tensor/column-scan", scan, {2048, 32768}, {256, 4096}),
    ROW("tensor/column-softmax", softmax, {1024, 65536}, {256, 4096}),
    ROW("tensor/distances", distance, {65536, 1024}, {1024, 1024}),
    PERMUTED("tensor/swap-outer", 1),
    PERMUTED("tensor/swap-inner", 2),
    {0},
};
