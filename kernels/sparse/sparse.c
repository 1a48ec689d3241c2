/* A matrix in compressed sparse rows times a dense one. sparse.glsl explains the method. */
#include "kernels/tensor/tensor.h"

#include <inttypes.h>
#include <weft/sparse.h>

#define INDEX_TYPES                                                                                \
    (WF_TYPE_BIT(WEFT_TYPE_I32) | WF_TYPE_BIT(WEFT_TYPE_U32) | WF_TYPE_BIT(WEFT_TYPE_I64) |        \
     WF_TYPE_BIT(WEFT_TYPE_U64))

#define VECTOR_ITEMS 11
#define LEAST_SHARE 32        /* steps, for an invocation that walks by itself */
#define WALKERS_PER_UNIT 2048 /* about as many as a compute unit holds */
#define FINISH_LANES 8

enum { OFFSETS, INDICES, VALUES, DENSE, OUT, STARTS, PARTIALS, BINDINGS };

/* The push constants of sparse.glsl. */
typedef struct sparse_push {
    uint32_t alpha[2], beta[2];
    uint64_t first_entry, first_column;
    uint32_t rows, entries, columns, width;
    uint32_t share_length, shares;
} sparse_push;

typedef struct sparse_product {
    weft_array arrays[BINDINGS];
    uint64_t width;
    weft_type type; /* of the sums */
    double alpha, beta;
} sparse_product;

/* ---- A piece whose arrays each fit a binding ---- */

static weft_status dispatch(const wf_op *op, const sparse_product *p, const sparse_push *push,
                            wf_launch launch, uint64_t invocations) {
    launch.value_type = p->type;
    launch.arrays = p->arrays;
    launch.array_count = BINDINGS;
    launch.push = push;
    launch.push_size = sizeof *push;
    return wf_op_launch(op, &launch, weft_grid1(wf_divide_up(invocations, launch.group_size)));
}

/* Chooses the kernel that multiplies, sets the length of a share, and returns its invocations. */
static uint64_t plan(const wf_op *op, const sparse_product *p, sparse_push *push,
                     wf_launch *launch) {
    if (p->width == 1 && !op->cpu && push->entries > 0) {
        *launch = (wf_launch){.file = "sparse/sparse_vector.comp",
                              .group_size = wf_group_size(op, 1024 / weft_type_size(p->type)),
                              .constants = {VECTOR_ITEMS}};
        push->share_length = launch->group_size * VECTOR_ITEMS;
        return launch->group_size;
    }
    const bool wide =
        p->width % 4 == 0 && wf_is_aligned(p->arrays[DENSE]) && wf_is_aligned(p->arrays[OUT]);
    *launch = (wf_launch){.file = "sparse/sparse_matrix.comp",
                          .group_size = wf_group_size(op, 128),
                          .access = wide ? WF_WIDE : WF_NARROW};
    const uint64_t walkers = wide ? p->width / 4 : p->width;
    const uint64_t room = op->max_view_size / (2 * sizeof(double) * p->width);
    const uint64_t wanted =
        wf_divide_up((uint64_t)op->compute_units * (op->cpu ? 1024 : WALKERS_PER_UNIT), walkers);
    const uint64_t steps = (uint64_t)push->rows + push->entries;
    push->share_length = (uint32_t)wf_max(wf_divide_up(steps, wf_min(wanted, room)), LEAST_SHARE);
    return walkers;
}

static weft_status run_piece(wf_op *op, sparse_product *p, sparse_push *push) {
    WF_TRY(wf_to_words("alpha", p->alpha, p->type, push->alpha));
    WF_TRY(wf_to_words("beta", p->beta, p->type, push->beta));
    wf_launch multiply;
    const uint64_t per_share = plan(op, p, push, &multiply);
    const uint64_t shares = wf_divide_up((uint64_t)push->rows + push->entries, push->share_length);
    push->shares = (uint32_t)shares;

    const size_t kept = op->scratch_count;
    WF_TRY(wf_op_scratch(op, WEFT_TYPE_U32, 2 * (shares + 1), &p->arrays[STARTS]));
    WF_TRY(wf_op_scratch(op, p->type, 2 * shares * p->width, &p->arrays[PARTIALS]));
    const uint32_t lanes = op->cpu         ? 1
                           : p->width == 1 ? FINISH_LANES
                                           : 2,
                   group_size = wf_group_size(op, 128);
    const wf_launch search = {.file = "sparse/sparse_search.comp", .group_size = group_size};
    const wf_launch finish = {
        .file = "sparse/sparse_finish.comp", .group_size = group_size, .constants = {lanes}};
    WF_TRY(dispatch(op, p, push, search, shares + 1));
    WF_TRY(dispatch(op, p, push, multiply, shares * per_share));
    WF_TRY(dispatch(op, p, push, finish, shares * p->width * lanes));
    wf_op_release_scratch(op, kept);
    return WEFT_OK;
}

/* ---- Pieces ---- */

/* The indices from 0 on that an array of this type can hold. */
static uint64_t index_limit(weft_array indices) {
    return indices.type == WEFT_TYPE_I32   ? 1ULL << 31
           : indices.type == WEFT_TYPE_U32 ? 1ULL << 32
                                           : UINT64_MAX;
}

/* Runs some rows with each piece of the entries and of the dense factor. All pieces but the first
 * add to the output. */
static weft_status run_rows(wf_op *op, const sparse_product *rows) {
    const weft_array *whole = rows->arrays;
    const uint64_t columns =
        wf_min(wf_length(whole[DENSE]) / rows->width, index_limit(whole[INDICES]));
    const uint64_t entries = columns && rows->alpha != 0
                                 ? wf_min(wf_length(whole[VALUES]), index_limit(whole[OFFSETS]))
                                 : 0;
    const uint64_t most_entries = wf_piece_length(op, &whole[INDICES], 2);
    const uint64_t most_columns = wf_piece_length(op, &whole[DENSE], 1) / rows->width;
    sparse_product p = *rows;
    sparse_push push = {.rows = (uint32_t)(wf_length(whole[OFFSETS]) - 1),
                        .width = (uint32_t)p.width};
    do {
        push.entries = (uint32_t)wf_min(entries - push.first_entry, most_entries);
        p.arrays[INDICES] = wf_part(whole[INDICES], push.first_entry, push.entries);
        p.arrays[VALUES] = wf_part(whole[VALUES], push.first_entry, push.entries);
        push.first_column = 0;
        do {
            push.columns = (uint32_t)wf_min(columns - push.first_column, most_columns);
            p.arrays[DENSE] =
                wf_part(whole[DENSE], push.first_column * p.width, push.columns * p.width);
            WF_TRY(run_piece(op, &p, &push));
            p.beta = 1;
        } while ((push.first_column += most_columns) < columns);
    } while ((push.first_entry += most_entries) < entries);
    return WEFT_OK;
}

static weft_status run_all(wf_op *op, const sparse_product *whole) {
    const weft_array *arrays = whole->arrays;
    const uint64_t rows = wf_length(arrays[OFFSETS]) - 1, width = whole->width;
    if (2 * sizeof(double) * width > op->max_view_size) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED,
                       "the dense factor may have up to %" PRIu64 " columns",
                       op->max_view_size / (2 * sizeof(double)));
    }
    const uint64_t most = wf_min(wf_piece_length(op, &arrays[OFFSETS], 1) - 4,
                                 wf_piece_length(op, &arrays[OUT], 1) / width);
    for (uint64_t first = 0; first < rows; first += most) {
        const uint64_t count = wf_min(rows - first, most);
        sparse_product part = *whole;
        part.arrays[OFFSETS] = wf_part(arrays[OFFSETS], first, count + 1);
        part.arrays[OUT] = wf_part(arrays[OUT], first * width, count * width);
        WF_TRY(run_rows(op, &part));
    }
    return WEFT_OK;
}

/* ---- Checks ---- */

static weft_status check_list(const char *what, const weft_tensor *list, unsigned types) {
    WF_TRY(wf_check_tensor(what, list, types));
    return list->rank == 1 ? WEFT_OK
                           : wf_fail(WEFT_ERROR_INVALID, "%s have the shape %s, but need one axis",
                                     what, wf_describe_shape(list).text);
}

static weft_status check(const weft_tensor *tensors) {
    WF_TRY(check_list("the row offsets", &tensors[OFFSETS], INDEX_TYPES));
    WF_TRY(check_list("the columns", &tensors[INDICES], INDEX_TYPES));
    WF_TRY(check_list("the values", &tensors[VALUES], WF_FLOAT_TYPES));
    WF_TRY(wf_check_shape("the list of values", &tensors[VALUES], &tensors[INDICES]));
    WF_TRY(wf_check_tensor("the dense factor", &tensors[DENSE], WF_FLOAT_TYPES));
    WF_TRY(wf_check_output("the output", &tensors[OUT], WF_FLOAT_TYPES));
    if (tensors[OFFSETS].shape[0] == 0) {
        return wf_fail(WEFT_ERROR_INVALID, "there must be one row offset more than there are rows");
    }
    weft_tensor wanted = tensors[DENSE];
    if (wanted.rank != 1 && wanted.rank != 2) {
        return wf_fail(WEFT_ERROR_INVALID,
                       "the dense factor has the shape %s, but must be a vector or a matrix",
                       wf_describe_shape(&wanted).text);
    }
    wanted.shape[0] = tensors[OFFSETS].shape[0] - 1;
    return wf_check_shape("the output", &tensors[OUT], &wanted);
}

static weft_status multiply(wf_op *op, const weft_tensor *out, const weft_csr *matrix,
                            const weft_tensor *dense, const weft_sparse_options *options) {
    WF_REQUIRE(matrix);
    options = options ? options : &(const weft_sparse_options){0};
    WF_TRY(WF_CHECK_OPTIONS(options));
    weft_tensor tensors[] = {matrix->row_offsets, matrix->columns, matrix->values, *dense, *out};
    WF_TRY(check(tensors));
    sparse_product p = {
        .width = out->rank == 2 ? out->shape[1] : 1,
        .type = wf_common_type(wf_common_type(matrix->values.type, dense->type), out->type),
        .alpha = options->alpha ? *options->alpha : 1,
        .beta = options->beta,
    };
    WF_TRY(wf_check_arithmetic(op, p.type));
    if (wf_count(out) == 0) {
        return WEFT_OK;
    }
    WF_TRY(wf_stage_output(op, &tensors[OUT], WF_DENSE_FORM, p.beta != 0));
    for (int i = 0; i < OUT; i++) {
        WF_TRY(wf_stage_input(op, &tensors[i], WF_DENSE_FORM));
        WF_TRY(wf_keep_apart(op, &tensors[i], &tensors[OUT], false));
    }
    for (int i = 0; i <= OUT; i++) {
        p.arrays[i] = wf_array_of(&tensors[i]);
    }
    return run_all(op, &p);
}

weft_status weft_sparse_matmul(weft_queue *queue, weft_tensor out, const weft_csr *matrix,
                               weft_tensor dense, const weft_sparse_options *options) {
    wf_op op;
    WF_TRY(wf_op_begin(&op, "sparse_matmul", queue));
    return wf_op_end(&op, multiply(&op, &out, matrix, &dense, options));
}
