/* Fused attention, for the sizes heads, positions and head size, beside PyTorch's. */
#include "bench/areas/areas.h"
#include "bench/baselines/baselines.h"

#include <math.h>

enum { FULL, CAUSAL, DECODE };
enum { Q, K, V };

static uint64_t query_count(const wf_trial *trial) {
    return trial->benchmark->variant == DECODE ? 1 : trial->size[1];
}

/* Leaves the query's weights in `shared`, and their number and their sum in `memo`. */
static void weigh_keys(wf_trial *trial, uint64_t query) {
    uint64_t positions = trial->size[1];
    uint64_t width = trial->size[2];
    uint64_t first = query / query_count(trial) * positions;
    uint64_t seen = trial->benchmark->variant == CAUSAL ? query % positions + 1 : positions;
    double *weights = trial->shared;
    double sum = 0;
    for (uint64_t key = 0; key < seen; key++) {
        double score = 0;
        for (uint64_t i = 0; i < width; i++) {
            score += wf_tensor_value(&trial->in[Q], query * width + i) *
                     wf_tensor_value(&trial->in[K], (first + key) * width + i);
        }
        weights[key] = exp(score / sqrt((double)width));
        sum += weights[key];
    }
    trial->memo[0] = (double)seen;
    trial->memo[1] = sum;
    trial->memo_key = (query + 1) * width;
}

static double expect_attention(wf_trial *trial, uint64_t index) {
    uint64_t width = trial->size[2];
    uint64_t first = index / width / query_count(trial) * trial->size[1] * width + index % width;
    if (index >= trial->memo_key) {
        weigh_keys(trial, index / width);
    }
    const double *weights = trial->shared;
    double sum = 0;
    for (uint64_t key = 0; key < (uint64_t)trial->memo[0]; key++) {
        sum += weights[key] * wf_tensor_value(&trial->in[V], first + key * width);
    }
    return sum / trial->memo[1];
}

static void prepare_attention(wf_trial *trial) {
    const uint64_t *size = trial->size;
    weft_type type = trial->benchmark->type;
    uint64_t count = size[0] * query_count(trial) * size[2];
    for (size_t i = Q; i <= V; i++) {
        trial->in[i] = wf_tensor_random(trial, type, i == Q ? count : size[0] * size[1] * size[2]);
    }
    trial->out = wf_tensor_blank(trial, type, count);
    trial->shared = wf_trial_allocate(trial, size[1] * sizeof(double));
    trial->work.bytes = 2.0 * (double)(trial->out.view.size + trial->in[K].view.size);
    trial->work.flops =
        (trial->benchmark->variant == CAUSAL ? 2.0 : 4.0) * (double)count * (double)size[1];
    trial->expected = expect_attention;
    trial->tolerance = 2 * wf_tolerance(type, 0); /* the weights are rounded to the type too */
}

static void run_attention(wf_trial *trial, void *state) {
    (void)state;
    weft_attention_options options = {
        .queries = query_count(trial),
        .keys = trial->size[1],
        .head_size = trial->size[2],
        .causal = trial->benchmark->variant == CAUSAL,
    };
    wf_trial_call(trial,
                  weft_attention(trial->queue, wf_tensor_array(&trial->out),
                                 wf_tensor_array(&trial->in[Q]), wf_tensor_array(&trial->in[K]),
                                 wf_tensor_array(&trial->in[V]), &options));
}

#define HEADS(width, mask)                                                                         \
    {64, 4096, width}, {1, 128, width}, prepare_attention, run_attention, {&wf_pytorch},           \
        .variant = (mask), .type = WEFT_TYPE_F16

const wf_benchmark wf_attention_benchmarks[] = {
    {"attention/64", HEADS(64, FULL)},
    {"attention/128", HEADS(128, FULL)},
    {"attention/64-causal", HEADS(64, CAUSAL)},
    {"attention/128-causal", HEADS(128, CAUSAL)},
    {"attention/decode",
     {32, 8192, 128},
     {2, 256, 128},
     prepare_attention,
     run_attention,
     {&wf_pytorch},
     DECODE,
     .type = WEFT_TYPE_F16},
    {0},
};
