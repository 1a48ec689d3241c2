#include "model.h"

#include <math.h>

static weft_array floats(weft_buffer *buffer, size_t first, size_t count) {
    return weft_elements(buffer, WEFT_TYPE_F32, first, count);
}

static weft_array row_of(const model *m, weft_array table, size_t row) {
    return weft_elements(table.view.buffer, table.type, row * m->width, m->width);
}

static void normalize(const model *m, weft_array out, weft_array in, affine norm) {
    weft_norm_options options = {m->width, norm.weight, norm.bias, .epsilon = m->epsilon};
    check(weft_layer_norm(m->queue, out, in, &options));
}

static void linear(const model *m, weft_array out, weft_array in, affine layer,
                   weft_matmul_options options) {
    options.bias = layer.bias;
    check(
        weft_matmul(m->queue, weft_dense(out), weft_dense(in), weft_dense(layer.weight), &options));
}

/* The queries (0), keys (1) or values (2) of some positions, with a matrix for each head. */
static weft_matrix cached(const model *m, const block *b, size_t part, size_t first, size_t count) {
    size_t pitch = 3 * m->width;
    weft_array array =
        floats(b->cache, first * pitch + part * m->width, count * pitch - 2 * m->width);
    return (weft_matrix){array, .pitch = pitch, .batch_pitch = m->width / m->heads};
}

static void attend(const model *m, const block *b, weft_array out, size_t first, size_t count) {
    /* Rounded up, so that few shapes need kernels. The mask hides the surplus. */
    size_t seen = (first + count + 63) / 64 * 64;
    seen = seen < m->context ? seen : m->context;
    size_t head = m->width / m->heads;
    weft_array scores = floats(m->scores, 0, count * m->heads * seen);
    weft_matrix by_head = {scores, .pitch = m->heads * seen, .batch_pitch = seen};
    weft_matrix keys = cached(m, b, 1, 0, seen);
    keys.transposed = true;
    check(weft_matmul(m->queue, by_head, cached(m, b, 0, first, count), keys,
                      &(weft_matmul_options){count, seen, head, .batch = m->heads}));

    const weft_operand operands[] = {
        weft_input("score", scores),
        {"key", WEFT_OPERAND_REPEATED, .array = floats(m->positions, 0, seen)},
        {"query", WEFT_OPERAND_STRETCHED, .array = floats(m->positions, first, count)},
    };
    check(weft_map(m->queue, scores, "key <= query ? score : -inf", operands, 3));
    check(weft_softmax(m->queue, scores, scores,
                       &(weft_softmax_options){seen, .scale = 1 / sqrt((double)head)}));

    check(weft_matmul(m->queue, (weft_matrix){out, .pitch = m->width, .batch_pitch = head}, by_head,
                      cached(m, b, 2, 0, seen),
                      &(weft_matmul_options){count, head, seen, .batch = m->heads}));
}

static void run_block(const model *m, const block *b, size_t first, size_t count) {
    size_t width = m->width;
    weft_array x = floats(m->x, 0, count * width);
    weft_array y = floats(m->y, 0, count * width);
    weft_array hidden = floats(m->hidden, 0, count * m->inner_width);
    normalize(m, y, x, b->attention_norm);
    linear(m, floats(b->cache, first * 3 * width, count * 3 * width), y, b->attention_in,
           (weft_matmul_options){count, 3 * width, .k = width});
    attend(m, b, y, first, count);
    linear(m, x, y, b->attention_out, (weft_matmul_options){count, width, width, .beta = 1});
    normalize(m, y, x, b->mlp_norm);
    linear(m, hidden, y, b->mlp_in,
           (weft_matmul_options){count, m->inner_width, width, .activation = "gelu_tanh(x)"});
    linear(m, x, hidden, b->mlp_out,
           (weft_matmul_options){count, width, m->inner_width, .beta = 1});
}

uint32_t model_step(const model *m, const uint32_t *tokens, size_t first, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const weft_operand operands[] = {
            weft_input("token", row_of(m, m->token_table, tokens[first + i])),
            weft_input("position", row_of(m, m->position_table, first + i)),
        };
        check(weft_map(m->queue, floats(m->x, i * m->width, m->width), "token + position", operands,
                       2));
    }
    for (size_t i = 0; i < m->block_count; i++) {
        run_block(m, &m->blocks[i], first, count);
    }
    weft_array last = floats(m->x, (count - 1) * m->width, m->width);
    weft_array logits = floats(m->logits, 0, m->vocabulary);
    weft_array choice = weft_array_of(weft_whole(m->choice), WEFT_TYPE_U32);
    normalize(m, last, last, m->final_norm);
    check(weft_matmul(m->queue, weft_dense(logits), weft_dense(last),
                      (weft_matrix){m->token_table, .transposed = true},
                      &(weft_matmul_options){1, m->vocabulary, .k = m->width}));
    check(
        weft_reduce(m->queue, choice, logits, &(weft_reduce_options){.op = WEFT_OPERATOR_ARGMAX}));
    uint32_t token = 0;
    check(weft_read(m->queue, choice.view, &token));
    return token;
}
