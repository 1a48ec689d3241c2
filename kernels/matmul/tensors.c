/* The matrix product on tensors, which describes them as batches of matrices. */
#include "kernels/matmul/product.h"
#include "kernels/tensor/tensor.h"

/* Batches whose axes cannot be joined take up to this many products, or else are copied. */
#define MOST_PRODUCTS 16

enum { MATRICES = WF_C + 1 };

/* Whether the last two axes hold lines of neighbouring elements, one line after another. */
static bool has_lines(const weft_tensor *t, uint32_t lines, uint32_t along) {
    return (t->shape[along] <= 1 || t->strides[along] == 1) &&
           (t->shape[lines] <= 1 || t->strides[lines] >= (int64_t)t->shape[along]);
}

static bool is_batch_of_matrices(const weft_tensor *t) {
    const uint32_t rows = t->rank - 2, columns = t->rank - 1;
    bool forwards = true;
    for (uint32_t axis = 0; axis < rows; axis++) {
        forwards &= t->shape[axis] <= 1 || t->strides[axis] >= 0;
    }
    return forwards && (has_lines(t, rows, columns) || has_lines(t, columns, rows));
}

/* Of a tensor with three axes. */
static weft_matrix matrix_of(const weft_tensor *t) {
    const bool transposed = !has_lines(t, 1, 2);
    const uint32_t lines = transposed ? 2 : 1;
    const uint64_t batch_pitch = t->shape[0] > 1 ? (uint64_t)t->strides[0] : 0;
    return (weft_matrix){wf_array_of(t), transposed, .shared = batch_pitch == 0,
                         t->shape[lines] > 1 ? (uint64_t)t->strides[lines] : 0, batch_pitch};
}

static void remove_axis(weft_tensor *tensors, uint32_t axis) {
    for (size_t i = 0; i < MATRICES; i++) {
        tensors[i] = wf_axis_last(tensors[i], axis);
        tensors[i].rank--;
    }
}

static bool steps_over(const weft_tensor *t, uint32_t outer, uint32_t inner) {
    return t->strides[outer] == t->strides[inner] * (int64_t)t->shape[inner];
}

/* Joins the axes of the batch where all the strides allow it. If b is shared, they may join the
 * rows too, which makes one tall product of many short ones. */
static void join_axes(weft_tensor *t) {
    for (uint32_t axis = t->rank - 2; axis-- > 0;) {
        const uint32_t next = axis + 1;
        const bool rows = next == t->rank - 2, single = t[WF_C].shape[next] == 1;
        weft_tensor joined[MATRICES] = {t[0], t[1], t[2]};
        bool joins = !rows || t[WF_B].strides[axis] == 0;
        for (size_t i = 0; i < MATRICES; i++) {
            if (!rows || i != WF_B) {
                joined[i].shape[next] *= t[i].shape[axis];
                joined[i].strides[next] = t[i].strides[single ? axis : next];
                joins &=
                    (single || steps_over(&t[i], axis, next)) && is_batch_of_matrices(&joined[i]);
            }
        }
        for (size_t i = 0; joins && i < MATRICES; i++) {
            t[i] = joined[i];
        }
        if (joins || t[WF_C].shape[axis] == 1) {
            remove_axis(t, axis);
        }
    }
}

static weft_status multiply(const wf_op *op, const weft_tensor *t, weft_matmul_options *options) {
    weft_tensor parts[MATRICES];
    if (t->rank == 3) {
        const weft_matrix a = matrix_of(&t[WF_A]), b = matrix_of(&t[WF_B]), c = matrix_of(&t[WF_C]);
        options->batch = t[WF_C].shape[0];
        options->m = t[WF_C].shape[1];
        return wf_matmul(op, &c, &a, &b, options);
    }
    for (uint64_t index = 0; index < (t->rank == 2 ? 1 : t->shape[0]); index++) {
        for (size_t i = 0; i < MATRICES; i++) {
            const uint64_t shape[] = {1, t[i].shape[0], t[i].shape[1]};
            parts[i] = t->rank == 2 ? weft_tensor_broadcast(t[i], 3, shape)
                                    : weft_tensor_select(t[i], 0, index);
        }
        WF_TRY(multiply(op, parts, options));
    }
    return WEFT_OK;
}

static uint64_t count_products(const weft_tensor *c) {
    uint64_t count = 1;
    for (uint32_t axis = 0; axis + 3 < c->rank; axis++) {
        count *= c->shape[axis];
    }
    return count;
}

static weft_status check_shapes(const weft_tensor *t) {
    const weft_tensor *a = &t[WF_A], *b = &t[WF_B], *c = &t[WF_C];
    if (a->rank < 2 || b->rank < 2 || c->rank < 2 ||
        a->shape[a->rank - 2] != c->shape[c->rank - 2] ||
        b->shape[b->rank - 1] != c->shape[c->rank - 1] ||
        a->shape[a->rank - 1] != b->shape[b->rank - 2]) {
        return wf_fail(WEFT_ERROR_INVALID,
                       "a, b and c are %s, %s and %s, but must end in [m, k], [k, n] and [m, n]",
                       wf_describe_shape(a).text, wf_describe_shape(b).text,
                       wf_describe_shape(c).text);
    }
    return WEFT_OK;
}

/* A product takes no input that has a byte between the output's first and last. */
static weft_status stage_beside(wf_op *op, weft_tensor *input, bool usable, const weft_tensor *c) {
    const bool apart = !wf_overlap(wf_array_of(input), wf_array_of(c));
    return wf_stage_input(op, input, usable && apart ? WF_ANY_FORM : WF_COPIED_FORM);
}

static weft_status take_bias(wf_op *op, weft_tensor bias, const weft_tensor *c, weft_array *array) {
    if (wf_is_given(&bias)) {
        const weft_tensor row = {.rank = 1, .shape = {c->shape[c->rank - 1]}};
        WF_TRY(wf_check_input("the bias", &bias, WF_NUMBER_TYPES, &row));
        WF_TRY(stage_beside(op, &bias, wf_is_dense(&bias), c));
        *array = wf_array_of(&bias);
    }
    return WEFT_OK;
}

/* A factor is staged before it is broadcast, so that its copy is no larger than it. */
static weft_status take_factor(wf_op *op, const char *name, weft_tensor *factor,
                               const weft_tensor *c) {
    weft_tensor like = *c;
    like.shape[c->rank - 2] = factor->shape[factor->rank - 2];
    like.shape[c->rank - 1] = factor->shape[factor->rank - 1];
    WF_TRY(stage_beside(op, factor, is_batch_of_matrices(factor), c));
    return wf_check_input(name, factor, WF_NUMBER_TYPES, &like);
}

static weft_status matmul(wf_op *op, weft_tensor *t, const weft_tensor_matmul_options *given) {
    weft_tensor *c = &t[WF_C];
    WF_TRY(WF_CHECK_OPTIONS(given));
    WF_TRY(wf_check_tensor("a", &t[WF_A], WF_NUMBER_TYPES));
    WF_TRY(wf_check_tensor("b", &t[WF_B], WF_NUMBER_TYPES));
    WF_TRY(wf_check_output("c", c, WF_NUMBER_TYPES));
    WF_TRY(check_shapes(t));
    weft_matmul_options options = {.n = c->shape[c->rank - 1],
                                   .k = t[WF_A].shape[t[WF_A].rank - 1],
                                   .alpha = given->alpha,
                                   .beta = given->beta,
                                   .activation = given->activation};
    WF_TRY(take_bias(op, given->bias, c, &options.bias));
    WF_TRY(take_factor(op, "a", &t[WF_A], c));
    WF_TRY(take_factor(op, "b", &t[WF_B], c));
    if (wf_count(c) == 0) {
        return WEFT_OK;
    }
    const bool read = given->beta != 0;
    WF_TRY(wf_stage_output(op, c, is_batch_of_matrices(c) ? WF_ANY_FORM : WF_DENSE_FORM, read));
    join_axes(t);
    if (count_products(c) > MOST_PRODUCTS) {
        WF_TRY(wf_stage_input(op, &t[WF_A], WF_DENSE_FORM));
        WF_TRY(wf_stage_input(op, &t[WF_B], WF_DENSE_FORM));
        WF_TRY(wf_stage_output(op, c, WF_DENSE_FORM, read));
        join_axes(t);
    }
    return multiply(op, t, &options);
}

weft_status weft_tensor_matmul(weft_queue *queue, weft_tensor c, weft_tensor a, weft_tensor b,
                               const weft_tensor_matmul_options *options) {
    static const weft_tensor_matmul_options defaults;
    weft_tensor tensors[MATRICES] = {[WF_A] = a, [WF_B] = b, [WF_C] = c};
    wf_op op;
    WF_TRY(wf_op_begin(&op, "matmul", queue));
    return wf_op_end(&op, matmul(&op, tensors, options ? options : &defaults));
}
