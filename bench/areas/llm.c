/* The model of examples/llm, on random weights in Q4_0, for the sizes tokens and width. A width of
 * 4096 gives Llama 3 8B's shapes, and the others are in proportion. */
#include "bench/areas/areas.h"
#include "examples/llm/model.h"

#include <math.h>

enum { DECODE, PREFILL };
enum { HEAD_SIZE = 128, BLOCK_VALUES = 32, BLOCK_BYTES = 18 };
enum {
    SPARE_POSITIONS = 256, /* a cache in use is seldom full */
    CHECKED_TOKENS = 32,   /* the prompt that checks a step */
    MATRIX_SHIFT = 128,    /* the blocks between the starts of two matrices in the pool */
};

typedef struct session {
    llm_model model;
    uint32_t *tokens;
    uint32_t first, end; /* the tokens that a run takes */
    uint32_t choice;
    weft_view pool; /* random blocks, from which each matrix is packed into memory of its own */
} session;

static llm_shape shape_of(uint32_t width, uint32_t context) {
    uint32_t heads = width / HEAD_SIZE;
    return (llm_shape){
        .vocabulary = width / 16 * 501,
        .width = width,
        .inner_width = width / 2 * 7,
        .heads = heads,
        .key_heads = heads % 4 == 0 ? heads / 4 : heads,
        .head_size = HEAD_SIZE,
        .layer_count = heads,
        .context = context,
        .candidates = 1,
        .epsilon = 1e-5,
    };
}

/* The blocks' scales are such that a product is about as large as its input. */
static weft_view make_pool(wf_trial *trial, const llm_shape *shape) {
    uint64_t blocks = (uint64_t)shape->vocabulary * shape->width / BLOCK_VALUES +
                      (4 * shape->layer_count + 2) * MATRIX_SHIFT;
    wf_tensor bits = wf_tensor_random(trial, WEFT_TYPE_U32, blocks * BLOCK_BYTES / 4);
    wf_tensor scales = wf_tensor_random(trial, WEFT_TYPE_F16, blocks);
    if (wf_trial_fine(trial)) {
        weft_tensor halves =
            weft_tensor_of(bits.view, WEFT_TYPE_F16, WEFT_SHAPE(blocks, BLOCK_BYTES / 2));
        weft_tensor out = weft_tensor_select(halves, 1, 0);
        const weft_tensor_operand operands[] = {
            weft_tensor_input("x", weft_tensor_of(scales.view, WEFT_TYPE_F16, WEFT_SHAPE(blocks))),
            weft_tensor_scalar("factor", 0.4 / sqrt(shape->width)),
        };
        wf_trial_call(trial, weft_tensor_map(trial->queue, &out, 1, "x * factor", operands, 2));
    }
    return bits.view;
}

static weft_weights *make_weights(wf_trial *trial, session *s, uint64_t rows, uint64_t columns) {
    weft_weights *weights = NULL;
    if (wf_trial_fine(trial)) {
        weft_view data =
            weft_slice(s->pool.buffer, s->pool.offset, rows * columns / BLOCK_VALUES * BLOCK_BYTES);
        weft_weights_options options = {WEFT_WEIGHTS_Q4_0, rows, .columns = columns};
        wf_trial_call(trial, weft_weights_create(trial->queue, data, &options, &weights));
        s->pool.offset += MATRIX_SHIFT * BLOCK_BYTES;
    }
    return weights;
}

static weft_tensor make_norm(wf_trial *trial, uint64_t width) {
    const uint32_t one = 0x3f800000;
    weft_tensor weight = {0};
    if (wf_trial_fine(trial) &&
        wf_trial_call(trial, weft_tensor_create(trial->queue, WEFT_TYPE_F32, WEFT_SHAPE(width),
                                                NULL, &weight))) {
        wf_trial_call(trial, weft_fill(trial->queue, weft_tensor_view(weight), one));
    }
    return weight;
}

static void make_model(wf_trial *trial, session *s, llm_shape shape) {
    double frequencies[HEAD_SIZE / 2];
    for (int i = 0; i < HEAD_SIZE / 2; i++) {
        frequencies[i] = pow(500000, -2.0 * i / HEAD_SIZE);
    }
    llm_model *m = &s->model;
    if (!wf_trial_call(trial, llm_model_create(m, trial->queue, &shape, frequencies))) {
        return;
    }
    s->pool = make_pool(trial, &shape);
    m->embedding = make_weights(trial, s, shape.vocabulary, shape.width);
    m->output = make_weights(trial, s, shape.vocabulary, shape.width);
    m->output_norm = make_norm(trial, shape.width);
    for (llm_layer *layer = m->layers; layer < m->layers + shape.layer_count; layer++) {
        layer->attention_norm = make_norm(trial, shape.width);
        layer->mlp_norm = make_norm(trial, shape.width);
        layer->qkv[0].rows = (shape.heads + 2 * shape.key_heads) * HEAD_SIZE;
        layer->qkv[0].weights = make_weights(trial, s, layer->qkv[0].rows, shape.width);
        layer->attention_out = make_weights(trial, s, shape.width, shape.width);
        layer->gate_up = make_weights(trial, s, 2 * shape.inner_width, shape.width);
        layer->down = make_weights(trial, s, shape.width, shape.inner_width);
    }
}

/* A step reads every weight but the embedding's, and the cache. A prompt multiplies each token by
 * the weights of all layers but the last, which only gives it keys and values. */
static void count_work(wf_trial *trial, const session *s) {
    const llm_shape *shape = &s->model.shape;
    double cached = 2.0 * shape->key_heads * HEAD_SIZE;
    double qkv = (shape->width + cached) * shape->width;
    double layer = qkv + (shape->width + 3.0 * shape->inner_width) * shape->width;
    double weights = layer * shape->layer_count + (double)shape->vocabulary * shape->width;
    trial->work.bytes =
        weights / BLOCK_VALUES * BLOCK_BYTES + 2 * cached * shape->layer_count * s->end;
    if (trial->benchmark->variant == PREFILL) {
        trial->work.flops = 2 * (layer * (shape->layer_count - 1) + qkv) * s->end;
    }
}

static void take(wf_trial *trial, session *s, uint32_t first, uint32_t end) {
    s->model.position = first;
    if (wf_trial_fine(trial) &&
        wf_trial_call(trial, llm_model_take(&s->model, &s->tokens[first], end - first))) {
        wf_trial_call(trial, llm_model_candidates(&s->model, &s->choice, NULL));
    }
}

static void open_session(wf_trial *trial, void *state) {
    session *s = state;
    uint64_t count = trial->size[0];
    uint64_t width = trial->size[1];
    if (count < 2 || count > 1 << 20 || width % HEAD_SIZE != 0 || width > 1 << 14) {
        wf_trial_fault(trial, WF_ABSENT,
                       "it takes 2 to 2^20 tokens, and a multiple of 128 up to 2^14 as the width");
        return;
    }
    bool decodes = trial->benchmark->variant == DECODE;
    s->first = decodes ? (uint32_t)count : 0;
    s->end = (uint32_t)count + decodes;
    make_model(trial, s, shape_of((uint32_t)width, (uint32_t)count + SPARE_POSITIONS));
    s->tokens = wf_trial_allocate(trial, s->end * sizeof *s->tokens);
    if (!s->tokens || !wf_trial_call(trial, llm_model_prepare(&s->model, (uint32_t)count))) {
        return;
    }
    for (uint32_t i = 0; i < s->end; i++) {
        s->tokens[i] = wf_scramble(i) % s->model.shape.vocabulary;
    }
    count_work(trial, s);
    if (decodes) {
        take(trial, s, 0, s->first);
    }
}

static void run_session(wf_trial *trial, void *state) {
    session *s = state;
    take(trial, s, s->first, s->end);
}

static const float *read_logits(wf_trial *trial, const session *s) {
    weft_view view = weft_tensor_view(s->model.logits);
    float *logits = wf_trial_allocate(trial, view.size);
    if (logits && wf_trial_call(trial, weft_read(trial->queue, view, logits))) {
        wf_trial_call(trial, weft_fill(trial->queue, view, 0));
    }
    return logits;
}

/* Steps and prompts take different kernels, so each is checked by the other, for the same last
 * token. They round to f16 at different places, and the layers magnify that. */
static void verify_session(wf_trial *trial, void *state) {
    session *s = state;
    uint32_t choice = s->choice;
    const float *got = read_logits(trial, s);
    uint32_t again = trial->benchmark->variant == DECODE ? CHECKED_TOKENS : 1;
    take(trial, s, s->end > again ? s->end - again : 0, s->end);
    const float *want = read_logits(trial, s);
    if (!wf_trial_fine(trial)) {
        return;
    }
    double squares = 0;
    double errors = 0;
    uint32_t best = 0;
    for (uint32_t i = 0; i < s->model.shape.vocabulary; i++) {
        squares += (double)want[i] * want[i];
        errors += ((double)got[i] - want[i]) * ((double)got[i] - want[i]);
        best = got[i] > got[best] ? i : best;
    }
    double error = sqrt(errors / squares);
    if (!(error <= 0.02)) {
        wf_trial_fault(trial, WF_FAILED,
                       "wrong result: a step's logits and a prompt's differ by %.3g of their size",
                       error);
    } else if (choice != best) {
        wf_trial_fault(trial, WF_FAILED, "wrong result: token %u was chosen, not %u", choice, best);
    }
}

static void close_session(wf_trial *trial, void *state) {
    (void)trial;
    llm_model_release(&((session *)state)->model);
}

static const wf_implementation example = {
    .name = "weft",
    .state_size = sizeof(session),
    .open = open_session,
    .run = run_session,
    .verify = verify_session,
    .close = close_session,
};

#define TOKENS(count, small_count, kind)                                                           \
    {count, 4096}, {small_count, 256}, .implementations = {&example}, .variant = (kind)

const wf_benchmark wf_llm_benchmarks[] = {
    {"llm/decode-512", TOKENS(512, 32, DECODE)},
    {"llm/decode-8192", TOKENS(8192, 128, DECODE)},
    {"llm/prefill-32", TOKENS(32, 32, PREFILL)},
    {"llm/prefill-512", TOKENS(512, 128, PREFILL)},
    {0},
};
