/* Fused attention, for the sizes heads, positions and head size, beside PyTorch's. */
#include "bench/areas/areas.h"
#include "bench/baselines/baselines.h"

#include <math.h>
#include <weft/tensor.h>

enum { FULL, CAUSAL, DECODE };
enum { Q, K, V };

static uint64_t query_count(const wf_trial *trial) {
    return trial->benchmark->variant == DECODE ? 1 : trial->size[1];
}

/* A query sees `seen` keys, from the row `first` on. While its results are asked for, `shared`
 * keeps its weights, and `memo` their sum. */
static double attend(wf_trial *trial, uint64_t index, uint64_t width, uint64_t first,
                     uint64_t seen) {
    const uint64_t query = index / width;
    double *weights = trial->shared, sum = 0;
    if (index >= trial->memo_key) {
        trial->memo[0] = 0;
        trial->memo_key = (query + 1) * width;
        for (uint64_t key = 0; key < seen; key++) {
            double score = 0;
            for (uint64_t i = 0; i < width; i++) {
                score += wf_tensor_value(&trial->in[Q], query * width + i) *
                         wf_tensor_value(&trial->in[K], (first + key) * width + i);
            }
            trial->memo[0] += weights[key] = exp(score / sqrt((double)width));
        }
    }
    for (uint64_t key = 0; key < seen; key++) {
        sum += weights[key] * wf_tensor_value(&trial->in[V], (first + key) * width + index % width);
    }
    return sum / trial->memo[0];
}

static double expect_attention(wf_trial *trial, uint64_t index) {
    const uint64_t positions = trial->size[1], query = index / trial->size[2];
    return attend(trial, index, trial->size[2], query / query_count(trial) * positions,
                  trial->benchmark->variant == CAUSAL ? query % positions + 1 : positions);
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

/* ---- Llama 3 8B's caches, for the sizes layers, keys and queries. The count is on the device.
 * ---- */

enum { QUERY_HEADS = 32, KEY_HEADS = 8, HEAD_SIZE = 128, SPARE_KEYS = 256 };

static uint64_t capacity_of(const wf_trial *trial) {
    const uint64_t least = trial->benchmark->variant == DECODE ? 8192 : 0;
    return (trial->size[1] > least ? trial->size[1] : least) + SPARE_KEYS;
}

static double expect_cached(wf_trial *trial, uint64_t index) {
    const uint64_t queries = trial->size[2], row = index / HEAD_SIZE;
    const uint64_t key_head = row / queries / (QUERY_HEADS / KEY_HEADS);
    return attend(trial, index, HEAD_SIZE, key_head * capacity_of(trial),
                  trial->size[1] + 1 + row % queries - queries);
}

static void prepare_cached(wf_trial *trial) {
    const uint64_t layers = trial->size[0], keys = trial->size[1], queries = trial->size[2];
    const uint64_t count = layers * QUERY_HEADS * queries * HEAD_SIZE;
    if (queries > keys) {
        wf_trial_fault(trial, WF_ABSENT, "the queries are more than the keys");
    }
    trial->in[Q] = wf_tensor_random(trial, WEFT_TYPE_F16, count);
    for (size_t i = K; i <= V; i++) {
        trial->in[i] = wf_tensor_random(trial, WEFT_TYPE_F16,
                                        layers * KEY_HEADS * capacity_of(trial) * HEAD_SIZE);
    }
    trial->out = wf_tensor_blank(trial, WEFT_TYPE_F32, count);
    trial->shared = wf_trial_allocate(trial, keys * sizeof(double));
    trial->work.bytes = (double)(6 * count + 4 * layers * KEY_HEADS * keys * HEAD_SIZE);
    trial->work.flops = 2.0 * (double)count * (double)(2 * keys + 1 - queries);
    trial->work.calls = (double)layers;
    trial->expected = expect_cached;
    trial->tolerance = 2 * wf_tolerance(WEFT_TYPE_F16, 0);
}

static weft_tensor layer_of(const wf_trial *trial, const wf_tensor *all, uint64_t layer) {
    const bool cached = all == &trial->in[K] || all == &trial->in[V];
    const uint64_t shape[] = {trial->size[0], cached ? KEY_HEADS : QUERY_HEADS,
                              cached ? capacity_of(trial) : trial->size[2], HEAD_SIZE};
    return weft_tensor_select(weft_tensor_of(all->view, all->type, 4, shape), 0, layer);
}

/* A layer takes less time than a call does on the host, so the layers are recorded in a graph. */
static void record_layers(wf_trial *trial, void *state) {
    const uint32_t keys = (uint32_t)trial->size[1];
    weft_buffer *count = wf_trial_buffer(trial, sizeof keys, &(weft_buffer_options){.data = &keys});
    if (!count || !wf_trial_call(trial, weft_graph_begin(trial->queue))) {
        return;
    }
    const weft_tensor_attention_options options = {
        .causal = true, .key_counts = weft_tensor_of(weft_whole(count), WEFT_TYPE_U32, 0, NULL)};
    for (uint64_t i = 0; i < trial->size[0]; i++) {
        wf_trial_call(trial, weft_tensor_attention(trial->queue, layer_of(trial, &trial->out, i),
                                                   layer_of(trial, &trial->in[Q], i),
                                                   layer_of(trial, &trial->in[K], i),
                                                   layer_of(trial, &trial->in[V], i), &options));
    }
    wf_trial_call(trial, weft_graph_end(trial->queue, state));
}

static void replay_layers(wf_trial *trial, void *state) {
    wf_trial_call(trial, weft_graph_replay(trial->queue, *(weft_graph **)state));
}

static void release_layers(wf_trial *trial, void *state) {
    (void)trial;
    weft_graph_release(*(weft_graph **)state);
}

static const wf_implementation layers = {
    .name = "weft",
    .state_size = sizeof(weft_graph *),
    .open = record_layers,
    .run = replay_layers,
    .close = release_layers,
};

#define CACHED(kind) prepare_cached, NULL, {&layers, &wf_device_copy}, .variant = (kind)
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
    {"attention/cache-512", {32, 512, 1}, {1, 128, 1}, CACHED(DECODE)},
    {"attention/cache-8192", {32, 8192, 1}, {1, 1024, 1}, CACHED(DECODE)},
    {"attention/cache-prefill", {32, 512, 512}, {1, 64, 32}, CACHED(CAUSAL)},
    {0},
};
