/* The problems that several areas solve, with their right answers. */
#include "bench/areas/areas.h"

double wf_tolerance(weft_type type, double in_f32) {
    return in_f32 + (type == WEFT_TYPE_F16 ? 0x1p-10 : type == WEFT_TYPE_BF16 ? 0x1p-7 : 0);
}

static double expect_copy(wf_trial *trial, uint64_t index) {
    return wf_tensor_value(&trial->in[0], index);
}

void wf_prepare_copy(wf_trial *trial) {
    uint64_t count = (trial->size[0] + 3) / 4;
    trial->in[0] = wf_tensor_random(trial, WEFT_TYPE_U32, count);
    trial->out = wf_tensor_blank(trial, WEFT_TYPE_U32, count);
    trial->work.bytes = 8.0 * (double)count;
    trial->expected = expect_copy;
    trial->permutes = true;
}

static double expect_add(wf_trial *trial, uint64_t index) {
    return wf_tensor_value(&trial->in[0], index) + wf_tensor_value(&trial->in[1], index);
}

void wf_prepare_add(wf_trial *trial) {
    uint64_t count = trial->size[0];
    trial->in[0] = wf_tensor_random(trial, WEFT_TYPE_F32, count);
    trial->in[1] = wf_tensor_random(trial, WEFT_TYPE_F32, count);
    trial->out = wf_tensor_blank(trial, WEFT_TYPE_F32, count);
    trial->work.bytes = 12.0 * (double)count;
    trial->work.flops = (double)count;
    trial->expected = expect_add;
    trial->tolerance = 1e-7;
}

static double expect_sum(wf_trial *trial, uint64_t index) {
    (void)index;
    return wf_tensor_sum(&trial->in[0], 0, trial->in[0].count);
}

void wf_prepare_sum(wf_trial *trial) {
    trial->in[0] = wf_tensor_random(trial, WEFT_TYPE_F32, trial->size[0]);
    trial->out = wf_tensor_blank(trial, WEFT_TYPE_F32, 1);
    trial->work.bytes = (double)trial->in[0].view.size;
    trial->work.flops = (double)trial->in[0].count;
    trial->expected = expect_sum;
    trial->tolerance = 2e-5;
}

/* Factors of i8 are random words. */
static double factor_value(const wf_tensor *factor, uint64_t index) {
    if (factor->type != WEFT_TYPE_U32) {
        return wf_tensor_value(factor, index);
    }
    return (int8_t)((uint32_t)wf_tensor_value(factor, index / 4) >> index % 4 * 8);
}

static wf_tensor random_factor(wf_trial *trial, weft_type type, uint64_t count) {
    return type == WEFT_TYPE_I8 ? wf_tensor_random(trial, WEFT_TYPE_U32, (count + 3) / 4)
                                : wf_tensor_random(trial, type, count);
}

static double expect_product(wf_trial *trial, uint64_t index) {
    uint64_t n = trial->size[1];
    uint64_t k = trial->size[2];
    uint64_t b_start = index / n / trial->size[0] * k * n;
    double sum = 0;
    for (uint64_t i = 0; i < k; i++) {
        uint64_t in_b = trial->b_transposed ? index % n * k + i : i * n + index % n;
        sum += factor_value(&trial->in[0], index / n * k + i) *
               factor_value(&trial->in[1], b_start + in_b);
    }
    return sum;
}

void wf_prepare_product(wf_trial *trial) {
    weft_type type = trial->benchmark->type;
    weft_type out_type = type == WEFT_TYPE_I8 ? WEFT_TYPE_I32 : type;
    uint64_t m = trial->size[0];
    uint64_t n = trial->size[1];
    uint64_t k = trial->size[2];
    uint64_t batch = trial->batch ? trial->batch : 1;
    trial->in[0] = random_factor(trial, type, batch * m * k);
    trial->in[1] = random_factor(trial, type, batch * k * n);
    trial->out = wf_tensor_blank(trial, out_type, batch * m * n);
    trial->work.bytes =
        (double)(batch * ((m + n) * k * weft_type_size(type) + m * n * weft_type_size(out_type)));
    trial->work.flops = 2.0 * (double)(batch * m) * (double)n * (double)k;
    trial->expected = expect_product;
    /* TF32 operands or 16-bit sums would miss this. */
    trial->tolerance = type == WEFT_TYPE_I8 ? 0 : wf_tolerance(type, 2e-5);
}
