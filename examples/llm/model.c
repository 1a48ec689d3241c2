/* A dispatch costs a few microseconds, which is much beside the time that a token spends in a
 * layer. So norms, activations and residual sums all happen inside the products, and a layer is six
 * calls. */
#include "model.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

extern const weft_source llm_kernel_sources[];

#define TRY(call)                                                                                  \
    do {                                                                                           \
        weft_status status_ = (call);                                                              \
        if (status_ != WEFT_OK) {                                                                  \
            return status_;                                                                        \
        }                                                                                          \
    } while (0)

/* ---- A pass through the layers ---- */

/* The tokens that a pass works on: `count` rows from `first` on, whose last has `end` keys. */
typedef struct span {
    uint32_t first, count, end;
} span;

static weft_tensor rows_of(weft_tensor tensor, span s) {
    return weft_tensor_slice(tensor, 0, s.first, s.count, 1);
}

static weft_tensor key_count_of(const llm_model *m) {
    return weft_tensor_slice(m->input, 0, 0, 1, 1);
}

static weft_status project(const llm_model *m, const llm_layer *layer, span s) {
    weft_linear_options options = {layer->attention_norm, .epsilon = m->shape.epsilon};
    uint64_t column = 0;
    for (const llm_projection *part = layer->qkv; column < m->qkv.shape[1]; part++) {
        weft_tensor out = weft_tensor_slice(rows_of(m->qkv, s), 1, column, part->rows, 1);
        options.bias = part->bias;
        TRY(weft_linear(m->queue, out, rows_of(m->x, s), part->weights, &options));
        column += part->rows;
    }
    return WEFT_OK;
}

static weft_status turn_and_store(const llm_model *m, const llm_layer *layer, span s) {
    const weft_binding bindings[] = {
        weft_bind(0, weft_tensor_view(m->input)),    weft_bind(1, weft_tensor_view(m->qkv)),
        weft_bind(2, weft_tensor_view(m->turns)),    weft_bind(3, weft_tensor_view(m->queries)),
        weft_bind(4, weft_tensor_view(layer->keys)), weft_bind(5, weft_tensor_view(layer->values)),
    };
    const uint32_t push[] = {s.count, m->shape.context};
    return weft_dispatch_threads(m->queue, m->rope, weft_grid2(m->qkv.shape[1] / 4, s.count),
                                 &(weft_arguments){bindings, 6, push, .push_size = sizeof push});
}

/* From [tokens, heads * head size] to [heads, tokens, head size]. */
static weft_tensor by_head(const llm_model *m, weft_tensor tensor, span s) {
    weft_tensor split = weft_tensor_reshape(
        rows_of(tensor, s), WEFT_SHAPE(s.count, m->shape.heads, m->shape.head_size));
    return weft_tensor_swap(split, 0, 1);
}

static weft_status attend(const llm_model *m, const llm_layer *layer, span s) {
    weft_tensor_attention_options options = {.causal = true, .window = m->shape.window};
    weft_tensor keys = layer->keys;
    weft_tensor values = layer->values;
    if (s.count == 1) { /* so that one graph serves every position */
        options.key_counts = key_count_of(m);
    } else {
        keys = weft_tensor_slice(keys, 1, 0, s.end, 1);
        values = weft_tensor_slice(values, 1, 0, s.end, 1);
    }
    TRY(weft_tensor_attention(m->queue, by_head(m, m->attended, s), by_head(m, m->queries, s), keys,
                              values, &options));
    return weft_linear(m->queue, rows_of(m->x, s), rows_of(m->attended, s), layer->attention_out,
                       &(weft_linear_options){.accumulate = true});
}

static weft_status feed_forward(const llm_model *m, const llm_layer *layer, span s) {
    const weft_linear_options gate = {layer->mlp_norm, m->shape.epsilon,
                                      .activation = "silu(x) * y", .gated = true};
    TRY(weft_linear(m->queue, rows_of(m->hidden, s), rows_of(m->x, s), layer->gate_up, &gate));
    return weft_linear(m->queue, rows_of(m->x, s), rows_of(m->hidden, s), layer->down,
                       &(weft_linear_options){.accumulate = true});
}

static weft_status predict(const llm_model *m, weft_tensor x) {
    TRY(weft_linear(m->queue, m->logits, x, m->output ? m->output : m->embedding,
                    &(weft_linear_options){m->output_norm, .epsilon = m->shape.epsilon}));
    if (m->shape.candidates > 1) {
        return weft_tensor_top_k(m->queue, m->likeliest_logits, m->likeliest, m->logits, -1);
    }
    return weft_tensor_reduce(m->queue, m->likeliest, m->logits,
                              &(weft_tensor_reduce_options){.op = WEFT_OPERATOR_ARGMAX});
}

static weft_status run_pass(const llm_model *m, uint32_t count, uint32_t end) {
    span s = {0, count, end};
    TRY(weft_embedding(m->queue, rows_of(m->x, s), weft_tensor_slice(m->input, 0, 1, count, 1),
                       m->embedding));
    for (uint32_t i = 0; i < m->shape.layer_count; i++) {
        TRY(project(m, &m->layers[i], s));
        TRY(turn_and_store(m, &m->layers[i], s));
        if (i + 1 == m->shape.layer_count) { /* the earlier tokens have left all that they must */
            s = (span){count - 1, 1, end};
        }
        TRY(attend(m, &m->layers[i], s));
        TRY(feed_forward(m, &m->layers[i], s));
    }
    return predict(m, rows_of(m->x, s));
}

static weft_status replay_step(llm_model *m) {
    if (!m->step) {
        TRY(weft_graph_begin(m->queue));
        weft_status status = run_pass(m, 1, 0);
        TRY(weft_graph_end(m->queue, &m->step));
        TRY(status);
    }
    return weft_graph_replay(m->queue, m->step);
}

static uint32_t batch_of(uint64_t tokens_left) {
    return tokens_left < LLM_BATCH ? (uint32_t)tokens_left : LLM_BATCH;
}

weft_status llm_model_take(llm_model *model, const uint32_t *tokens, uint32_t count) {
    for (uint32_t done = 0; done < count; done += LLM_BATCH) {
        uint32_t batch = batch_of(count - done);
        uint32_t input[1 + LLM_BATCH];
        input[0] = model->position += batch;
        memcpy(&input[1], &tokens[done], batch * sizeof *tokens);
        TRY(weft_write(model->queue, weft_slice(model->input.buffer, 0, 4 + 4 * batch), input));
        TRY(batch == 1 ? replay_step(model) : run_pass(model, batch, model->position));
    }
    return WEFT_OK;
}

static weft_status rehearse(weft_queue *queue, uint64_t count, void *context) {
    (void)queue;
    const llm_model *m = context;
    for (uint32_t done = 0; done < count; done += LLM_BATCH) {
        uint32_t batch = batch_of(count - done);
        TRY(run_pass(m, batch, m->position + done + batch));
    }
    return run_pass(m, 1, 0);
}

weft_status llm_model_prepare(llm_model *model, uint32_t count) {
    return weft_prepare(model->queue, rehearse, model, count, count);
}

weft_status llm_model_candidates(llm_model *model, uint32_t *tokens, float *logits) {
    if (model->shape.candidates == 1) {
        return weft_read(model->queue, weft_tensor_view(model->likeliest), tokens);
    }
    TRY(weft_read_async(model->queue, weft_tensor_view(model->likeliest), tokens));
    TRY(weft_read_async(model->queue, weft_tensor_view(model->likeliest_logits), logits));
    return weft_wait(model->queue);
}

/* ---- Making and releasing ---- */

static weft_status make_turns(llm_model *m, const double *frequencies) {
    uint32_t turns[LLM_MAX_HEAD_SIZE / 2];
    for (uint32_t pair = 0; pair < m->shape.head_size / 2; pair++) {
        turns[pair] = (uint32_t)llround(ldexp(fmod(frequencies[pair] / (2 * M_PI), 1), 32));
    }
    return weft_tensor_create(m->queue, WEFT_TYPE_U32, WEFT_SHAPE(m->shape.head_size / 2),
                              &(weft_buffer_options){.data = turns}, &m->turns);
}

static weft_status make_matrix(const llm_model *m, weft_type type, uint64_t rows, uint64_t columns,
                               weft_tensor *tensor) {
    return weft_tensor_create(m->queue, type, WEFT_SHAPE(rows, columns), NULL, tensor);
}

static weft_status make_activations(llm_model *m) {
    const llm_shape *s = &m->shape;
    uint64_t rows = batch_of(s->context);
    uint64_t head_size = s->head_size;
    TRY(weft_tensor_create(m->queue, WEFT_TYPE_U32, WEFT_SHAPE(1 + rows), NULL, &m->input));
    TRY(make_matrix(m, WEFT_TYPE_F32, rows, s->width, &m->x));
    TRY(make_matrix(m, WEFT_TYPE_F32, rows, (s->heads + 2 * s->key_heads) * head_size, &m->qkv));
    TRY(make_matrix(m, WEFT_TYPE_F16, rows, s->heads * head_size, &m->queries));
    TRY(make_matrix(m, WEFT_TYPE_F16, rows, s->heads * head_size, &m->attended));
    TRY(make_matrix(m, WEFT_TYPE_F16, rows, s->inner_width, &m->hidden));
    TRY(make_matrix(m, WEFT_TYPE_F32, 1, s->vocabulary, &m->logits));
    TRY(make_matrix(m, WEFT_TYPE_U32, 1, s->candidates, &m->likeliest));
    return make_matrix(m, WEFT_TYPE_F32, 1, s->candidates, &m->likeliest_logits);
}

weft_status llm_model_create(llm_model *model, weft_queue *queue, const llm_shape *shape,
                             const double *frequencies) {
    *model = (llm_model){*shape, queue, .layers = calloc(shape->layer_count, sizeof(llm_layer))};
    if (!model->layers) {
        return WEFT_ERROR_OUT_OF_MEMORY;
    }
    const uint64_t cache[] = {shape->key_heads, shape->context, shape->head_size};
    for (uint32_t i = 0; i < shape->layer_count; i++) {
        TRY(weft_tensor_create(queue, WEFT_TYPE_F16, 3, cache, NULL, &model->layers[i].keys));
        TRY(weft_tensor_create(queue, WEFT_TYPE_F16, 3, cache, NULL, &model->layers[i].values));
    }
    TRY(make_activations(model));
    TRY(make_turns(model, frequencies));
    const weft_constant constants[] = {{0, .integer = shape->heads},
                                       {1, .integer = shape->key_heads},
                                       {2, .integer = shape->head_size / 4}};
    const weft_kernel_options rope = {llm_kernel_sources[0], .constants = constants,
                                      .constant_count = 3};
    return weft_kernel_create(weft_queue_device(queue), &rope, &model->rope);
}

static void release_layer(llm_layer *layer) {
    weft_buffer_release(layer->attention_norm.buffer);
    weft_buffer_release(layer->mlp_norm.buffer);
    for (size_t i = 0; i < 3; i++) {
        weft_weights_release(layer->qkv[i].weights);
        weft_buffer_release(layer->qkv[i].bias.buffer);
    }
    weft_weights_release(layer->attention_out);
    weft_weights_release(layer->gate_up);
    weft_weights_release(layer->down);
    weft_buffer_release(layer->keys.buffer);
    weft_buffer_release(layer->values.buffer);
}

void llm_model_release(llm_model *model) {
    for (uint32_t i = 0; model->layers && i < model->shape.layer_count; i++) {
        release_layer(&model->layers[i]);
    }
    free(model->layers);
    const weft_tensor tensors[] = {
        model->output_norm, model->logits,    model->input,           model->x,
        model->qkv,         model->queries,   model->attended,        model->hidden,
        model->turns,       model->likeliest, model->likeliest_logits};
    for (size_t i = 0; i < sizeof tensors / sizeof tensors[0]; i++) {
        weft_buffer_release(tensors[i].buffer);
    }
    weft_weights_release(model->embedding);
    weft_weights_release(model->output);
    weft_kernel_release(model->rope);
    weft_graph_release(model->step);
}
