/* GPT-2 on Weft's operation library. It computes in f32, whatever the weights' type. */
#ifndef GPT2_MODEL_H
#define GPT2_MODEL_H

#include "common.h"

/* A layer norm's parameters, or a linear layer's. */
typedef struct affine {
    weft_array weight, bias;
} affine;

typedef struct block {
    affine attention_norm, attention_in, attention_out, mlp_norm, mlp_in, mlp_out;
    weft_buffer *cache; /* a row for each position: its queries, keys and values */
} block;

typedef struct model {
    weft_queue *queue;
    size_t vocabulary, context, width, inner_width, heads, block_count;
    double epsilon;
    weft_array token_table, position_table;
    block *blocks;
    affine final_norm;
    weft_buffer *positions; /* 0, 1, 2, ... */
    weft_buffer *x, *y, *hidden, *scores, *logits, *choice;
} model;

void model_load(model *m, weft_queue *queue, const char *folder);
/* Takes the `count` tokens from position `first` on, after those that it took before. Leaves in
 * `logits` those for the next token, and returns the likeliest. */
uint32_t model_step(const model *m, const uint32_t *tokens, size_t first, size_t count);

#endif
