/* Checks a matrix product, and cuts it into pieces whose operands each fit a binding. */
#include "kernels/expression/expression.h"
#include "kernels/matmul/product.h"

#include <inttypes.h>

uint64_t wf_span(const wf_product *product, const wf_operand *operand) {
    uint64_t span = operand->array.view.buffer != NULL;
    for (int axis = 0; span != 0 && axis < WF_AXES; axis++) {
        uint64_t extent = product->extents[axis];
        uint64_t reach = 0;
        if (operand->pitches[axis] != 0 && extent == 0) {
            return 0;
        }
        if (__builtin_mul_overflow(extent - 1, operand->pitches[axis], &reach) ||
            __builtin_add_overflow(span, reach, &span)) {
            span = UINT64_MAX;
        }
    }
    return span;
}

/* ---- Pieces ---- */

static wf_product part_of(const wf_product *whole, wf_axis axis, uint64_t first, uint64_t count) {
    wf_product part = *whole;
    part.extents[axis] = count;
    for (wf_operand *o = part.operands; o < part.operands + WF_OPERANDS; o++) {
        o->array = wf_part(o->array, first * o->pitches[axis], wf_span(&part, o));
    }
    return part;
}

/* The axis to cut, or WF_AXES if all fits. The output comes first: cutting k needs scratch of its
 * size. */
static wf_axis axis_to_cut(const wf_op *op, const wf_product *p) {
    uint64_t limit = wf_piece_length(op, &(weft_array){.type = p->type}, 1);
    for (int i = WF_OPERANDS - 1; i >= 0; i--) {
        const wf_operand *operand = &p->operands[i];
        wf_axis widest = WF_BATCH;
        for (wf_axis axis = WF_M; axis < WF_AXES; axis++) {
            if ((p->extents[axis] - 1) * operand->pitches[axis] >
                (p->extents[widest] - 1) * operand->pitches[widest]) {
                widest = axis;
            }
        }
        uint64_t size = wf_max(weft_type_size(operand->array.type), 1);
        if (wf_span(p, operand) > (i >= WF_C ? limit : op->max_view_size / size - 4)) {
            return widest;
        }
    }
    return WF_AXES;
}

static weft_status run_pieces(const wf_op *op, const wf_product *p);

static weft_status run_halves(const wf_op *op, const wf_product *p, wf_axis axis) {
    uint64_t half = p->extents[axis] / 2;
    half -= half > 256 ? half % 256 : half > 8 ? half % 8 : 0; /* whole tiles, aligned */
    wf_product first = part_of(p, axis, 0, half);
    wf_product second = part_of(p, axis, half, p->extents[axis] - half);
    second.beta = axis == WF_K ? 1 : p->beta;
    WF_TRY(run_pieces(op, &first));
    return run_pieces(op, &second);
}

/* If the depth must be cut, its halves are added up in the output where that holds plain sums, and
 * otherwise in scratch memory. */
static weft_status run_piece(wf_op *op, const wf_product *p) {
    wf_axis axis = axis_to_cut(op, p);
    if (p->extents[WF_K] == 0 && axis == WF_AXES) {
        return wf_product_finish(op, p, weft_array_of(p->operands[WF_A].array.view, p->sum_type),
                                 0);
    }
    if (axis == WF_AXES) {
        return wf_product_run(op, p);
    }
    if (axis != WF_K || (p->operands[WF_C].array.type == p->sum_type && !p->activation &&
                         !p->operands[WF_BIAS].array.view.buffer)) {
        return run_halves(op, p, axis);
    }
    wf_product sums;
    WF_TRY(wf_product_into_scratch(op, p, 1, &sums));
    WF_TRY(run_halves(op, &sums, WF_K));
    return wf_product_finish(op, p, sums.operands[WF_C].array, 1);
}

static weft_status run_pieces(const wf_op *op, const wf_product *p) {
    wf_op piece = *op;
    piece.scratch_count = 0;
    weft_status status = run_piece(&piece, p);
    wf_op_release_scratch(&piece, 0);
    return status;
}

/* ---- Checks ---- */

static weft_status add_matrix(wf_product *p, int which, const weft_matrix *matrix, wf_axis rows,
                              wf_axis columns, unsigned types) {
    const char *name = which == WF_A ? "a" : which == WF_B ? "b" : "c";
    WF_TRY(wf_check_array(name, matrix->array, types));
    wf_axis lines = matrix->transposed ? columns : rows;
    wf_axis along = matrix->transposed ? rows : columns;
    uint64_t pitch = matrix->pitch ? matrix->pitch : wf_max(p->extents[along], 1);
    if (pitch < p->extents[along]) {
        return wf_fail(WEFT_ERROR_INVALID,
                       "the pitch of %s is %" PRIu64 ", but its lines have %" PRIu64 " elements",
                       name, pitch, p->extents[along]);
    }
    if (matrix->shared && matrix->batch_pitch) {
        return wf_fail(WEFT_ERROR_INVALID, "%s is shared, so it takes no batch pitch", name);
    }
    wf_operand *operand = &p->operands[which];
    *operand = (wf_operand){matrix->array, {matrix->batch_pitch}};
    operand->pitches[along] = 1;
    operand->pitches[lines] = pitch;
    if (!matrix->shared && !matrix->batch_pitch &&
        __builtin_mul_overflow(p->extents[lines], pitch, &operand->pitches[WF_BATCH])) {
        operand->pitches[WF_BATCH] = UINT64_MAX;
    }
    uint64_t span = wf_span(p, operand);
    if (span > wf_length(matrix->array)) {
        return wf_fail(WEFT_ERROR_INVALID,
                       "%s has %" PRIu64 " elements, but %" PRIu64 " of %" PRIu64 " by %" PRIu64
                       " take %" PRIu64,
                       name, wf_length(matrix->array), matrix->shared ? 1 : p->extents[WF_BATCH],
                       p->extents[rows], p->extents[columns], span);
    }
    operand->array = wf_part(matrix->array, 0, span);
    return WEFT_OK;
}

/* The matrices of the output must follow each other, or have their lines interleaved. */
static weft_status check_output_batch(const wf_product *p, bool transposed) {
    const uint64_t *pitches = p->operands[WF_C].pitches;
    wf_axis lines = transposed ? WF_N : WF_M;
    uint64_t length = p->extents[transposed ? WF_M : WF_N];
    uint64_t batch = p->extents[WF_BATCH];
    if (batch == 1 || p->operands[WF_C].array.view.size == 0 ||
        pitches[WF_BATCH] >= (p->extents[lines] - 1) * pitches[lines] + length ||
        (pitches[WF_BATCH] >= length &&
         (batch - 1) * pitches[WF_BATCH] + length <= pitches[lines])) {
        return WEFT_OK;
    }
    return wf_fail(WEFT_ERROR_INVALID, "the matrices of c overlap each other");
}

static weft_status add_operands(wf_product *p, const weft_matrix *c, const weft_matrix *a,
                                const weft_matrix *b, weft_array bias) {
    bool integers = a->array.type == WEFT_TYPE_I8;
    unsigned results = WF_FLOAT_TYPES | (integers ? WF_TYPE_BIT(WEFT_TYPE_I32) : 0);
    WF_TRY(add_matrix(p, WF_A, a, WF_M, WF_K, WF_FLOAT_TYPES | WF_TYPE_BIT(WEFT_TYPE_I8)));
    WF_TRY(
        add_matrix(p, WF_B, b, WF_K, WF_N, integers ? WF_TYPE_BIT(WEFT_TYPE_I8) : WF_FLOAT_TYPES));
    WF_TRY(add_matrix(p, WF_C, c, WF_M, WF_N, results));
    WF_TRY(check_output_batch(p, c->transposed));
    p->type = wf_common_type(wf_common_type(a->array.type, b->array.type), c->array.type);
    weft_array out = p->operands[WF_C].array;
    if (bias.view.buffer) {
        WF_TRY(wf_check_array("the bias", bias,
                              p->type == WEFT_TYPE_I32 ? WF_TYPE_BIT(WEFT_TYPE_I32) : results));
        WF_TRY(wf_check_length("the bias", bias, p->extents[WF_N]));
        WF_TRY(wf_check_apart("the bias", bias, out, false));
        p->operands[WF_BIAS] = (wf_operand){bias, {[WF_N] = 1}};
        p->type = wf_common_type(p->type, bias.type);
    }
    p->sum_type = integers ? WEFT_TYPE_I32 : p->type;
    WF_TRY(wf_check_apart("a", p->operands[WF_A].array, out, false));
    return wf_check_apart("b", p->operands[WF_B].array, out, false);
}

weft_status wf_matmul(const wf_op *op, const weft_matrix *c, const weft_matrix *a,
                      const weft_matrix *b, const weft_matmul_options *options) {
    if (!options) {
        return wf_fail(WEFT_ERROR_INVALID, "the options, which give m, n and k, are null");
    }
    WF_TRY(WF_CHECK_OPTIONS(options));
    wf_product p = {
        .extents = {wf_max(options->batch, 1), options->m, options->n, options->k},
        .alpha = options->alpha ? *options->alpha : 1,
        .beta = options->beta,
        .activation = options->activation,
    };
    uint32_t words[2];
    WF_TRY(add_operands(&p, c, a, b, options->bias));
    WF_TRY(wf_check_arithmetic(op, p.type));
    WF_TRY(wf_to_words("alpha", p.alpha, p.type, words));
    WF_TRY(wf_to_words("beta", p.beta, p.type, words));
    WF_TRY(p.activation ? wf_check_expression(p.activation) : WEFT_OK);
    if (options->m == 0 || options->n == 0) {
        return WEFT_OK;
    }
    if (p.alpha == 0) {
        p = part_of(&p, WF_K, 0, 0);
    }
    return run_pieces(op, &p);
}

weft_status weft_matmul(weft_queue *queue, weft_matrix c, weft_matrix a, weft_matrix b,
                        const weft_matmul_options *options) {
    wf_op op;
    WF_TRY(wf_op_begin(&op, "matmul", queue));
    return wf_op_end(&op, wf_matmul(&op, &c, &a, &b, options));
}
