/* A transformer of the Llama family, on Weft's tensor operations and one kernel of its own. */
#ifndef LLM_MODEL_H
#define LLM_MODEL_H

#include <weft/tensor.h>

#define LLM_BATCH 512 /* the most tokens of one pass through the layers */
#define LLM_MAX_HEAD_SIZE 256
#define LLM_MAX_CANDIDATES 1024

typedef struct llm_shape {
    uint32_t vocabulary, width, inner_width, heads, key_heads, head_size, layer_count;
    uint32_t window;     /* of attention; 0 for none */
    uint32_t context;    /* the positions that the cache holds */
    uint32_t candidates; /* how many of the likeliest tokens a pass picks */
    double epsilon;
} llm_shape;

/* Some of the rows that give queries, keys and values, which follow each other in that order. RoPE
 * turns neighbouring elements of a head. */
typedef struct llm_projection {
    weft_weights *weights;
    uint32_t rows;
    weft_tensor bias; /* optional */
} llm_projection;

typedef struct llm_layer {
    weft_tensor attention_norm, mlp_norm;
    llm_projection qkv[3]; /* just one, unless their formats differ */
    weft_weights *attention_out;
    weft_weights *gate_up; /* rows of the two in turn */
    weft_weights *down;
    weft_tensor keys, values; /* the cache: [key heads, context, head size] */
} llm_layer;

typedef struct llm_model {
    llm_shape shape;
    weft_queue *queue;
    uint32_t position; /* the tokens taken so far; lower it to forget the latest */

    /* The caller loads these, and the weights of each layer. The model then owns them. */
    weft_weights *embedding;
    weft_weights *output; /* null if the embedding serves for both */
    weft_tensor output_norm;
    llm_layer *layers;

    weft_tensor logits; /* of the next token */
    weft_tensor input;  /* the number of keys after this pass, and then its tokens */
    weft_tensor x, qkv, queries, attended, hidden; /* a row for each token of a pass */
    weft_tensor likeliest, likeliest_logits;
    weft_tensor turns; /* RoPE's angle for each pair of a head, where 2^32 is a whole turn */
    weft_kernel *rope;
    weft_graph *step; /* the pass of a single token */
} llm_model;

/* Makes all but the weights. `frequencies` has the angle by which each pair of a head turns from
 * one position to the next. Release the model even if this fails. */
weft_status llm_model_create(llm_model *model, weft_queue *queue, const llm_shape *shape,
                             const double *frequencies);
void llm_model_release(llm_model *model);

/* Compiles, on all cores, what is needed to take `count` tokens now and single ones afterwards. */
weft_status llm_model_prepare(llm_model *model, uint32_t count);
/* Starts to take the next tokens, which must fit the context. */
weft_status llm_model_take(llm_model *model, const uint32_t *tokens, uint32_t count);
/* Waits for the candidates for the next token, the likeliest first. If there are several, `logits`
 * gets theirs. */
weft_status llm_model_candidates(llm_model *model, uint32_t *tokens, float *logits);

#endif
