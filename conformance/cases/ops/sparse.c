/* Products with matrices in compressed sparse rows, against loops in double precision. */
#include "conformance/cases/ops/support.h"

#include <math.h>
#include <weft/sparse.h>

#define F32 WEFT_TYPE_F32
#define I32 WEFT_TYPE_I32

/* A shape's `rows` are the matrix's, its `columns` the dense factor's, and its variant is of these.
 */
enum {
    UNEVEN = 1,     /* runs of empty rows, and rows that span many shares */
    SCALED = 2,     /* with an alpha and a beta */
    LONG_INDEX = 4, /* indices of 64 bits */
    BY_COLUMNS = 8, /* the dense factor and the output are stored so */
};

static weft_tensor list_of(wf_sample sample) {
    return weft_tensor_of(sample.array.view, sample.array.type, WEFT_SHAPE(sample.count));
}

static size_t row_length(wf_test *t, const wf_shape *shape, size_t row) {
    if (!(shape->variant & UNEVEN)) {
        return 5 + wf_random_below(t, 3);
    }
    return row == shape->rows / 7 ? 9000
           : row / 1000 % 3 == 1 || row + 2 > shape->rows
               ? 0
               : (size_t)pow(wf_random_real(t, 1e-4, 1), -0.8) - 1;
}

static weft_tensor matrix_of(wf_sample sample, const wf_shape *shape) {
    const uint64_t width = shape->columns, height = sample.count / width;
    const weft_tensor list = list_of(sample);
    return width == 1 ? list
           : shape->variant & BY_COLUMNS
               ? weft_tensor_swap(weft_tensor_reshape(list, WEFT_SHAPE(width, height)), 0, 1)
               : weft_tensor_reshape(list, WEFT_SHAPE(height, width));
}

static size_t place_in(const weft_tensor *matrix, size_t row, size_t column) {
    return row * (size_t)matrix->strides[0] + column * (size_t)matrix->strides[1];
}

/* Some entries come before the first row and after the last, and some lie outside the matrix. */
static void check_product(wf_test *t, const wf_shape *shape) {
    const size_t rows = shape->rows, width = shape->columns, depth = rows + 3;
    double *starts = wf_doubles(t, rows + 1);
    starts[0] = 3;
    for (size_t row = 0; row < rows; row++) {
        starts[row + 1] = starts[row] + (double)row_length(t, shape, row);
    }
    const size_t entries = (size_t)starts[rows] + 2;
    double *places = wf_doubles(t, entries);
    for (size_t i = 0; i < entries; i++) {
        places[i] = (double)wf_random_below(t, (uint32_t)depth + 2) - 1;
    }
    const weft_type index_type = shape->variant & LONG_INDEX ? WEFT_TYPE_I64 : I32;
    const wf_sample values = wf_random_sample(t, shape->type, entries, -1, 1, shape->skew);
    const wf_sample factors = wf_random_sample(t, shape->type, depth * width, -1, 1, shape->skew);
    wf_sample results = wf_random_sample(t, shape->type, rows * width, -1, 1, shape->skew);
    const double alpha = shape->variant & SCALED ? -0.5 : 1,
                 beta = shape->variant & SCALED ? 0.25 : 0;
    if (beta == 0) {
        results.array = wf_poisoned(t, shape->type, results.count, shape->skew);
    }
    const weft_csr matrix = {list_of(wf_sample_of(t, index_type, starts, rows + 1, shape->skew)),
                             list_of(wf_sample_of(t, index_type, places, entries, shape->skew)),
                             list_of(values)};
    const weft_tensor out = matrix_of(results, shape), dense = matrix_of(factors, shape);
    WF_OK(t, weft_sparse_matmul(t->queue, out, &matrix, dense,
                                &(weft_sparse_options){.alpha = &alpha, .beta = beta}));

    double *bounds = wf_doubles(t, results.count);
    for (size_t i = 0; i < results.count; i++) {
        const size_t row = i / width, column = i % width, place = place_in(&out, row, column);
        double sum = 0, size = 1;
        for (size_t entry = (size_t)starts[row]; entry < (size_t)starts[row + 1]; entry++) {
            if (places[entry] >= 0 && places[entry] < (double)depth) {
                double term = values.values[entry] *
                              factors.values[place_in(&dense, (size_t)places[entry], column)];
                sum += term;
                size += fabs(term);
            }
        }
        results.values[place] = alpha * sum + beta * results.values[place];
        bounds[place] = 4 * wf_epsilon(shape->type) * size;
    }
    wf_expect_near(t, "the product", shape->type, results.array.view, results.values,
                   (wf_tolerance){.ulps = 0.51, .each = bounds});
}

static void vector(wf_test *t) {
    WF_CHECK_SHAPES(t, check_product, {F32, 1, 1, WF_AS_GPU}, {F32, 700, 1, WF_AS_GPU},
                    {F32, 3500, 1, 0, UNEVEN | SCALED, WF_AS_GPU},
                    {F32, 3500, 1, 0, UNEVEN, WF_AS_GPU, .settings.subgroup_size = 1},
                    {F32, 3500, 1, 0, UNEVEN | SCALED, .settings.schedule = WEFT_SCHEDULE_CPU});
}

static void doubles(wf_test *t) {
    WF_CHECK_SHAPES(t, check_product, {WEFT_TYPE_F64, 2500, 1, 1, UNEVEN | LONG_INDEX, WF_AS_GPU});
}

static void matrix(wf_test *t) {
    WF_CHECK_SHAPES(t, check_product, {F32, 2500, 12, 0, UNEVEN | SCALED, WF_AS_GPU},
                    {F32, 90, 5, 0, SCALED | BY_COLUMNS, WF_AS_GPU},
                    {WEFT_TYPE_F16, 300, 8, 0, UNEVEN, WF_AS_GPU});
}

static void larger_than_a_binding(wf_test *t) {
    WF_CHECK_SHAPES(t, check_product, {F32, 17000, 1, 0, UNEVEN | SCALED, WF_AS_GPU, WF_IN_PIECES},
                    {F32, 1500, 12, 0, UNEVEN, WF_AS_GPU, WF_IN_PIECES});
}

static void check_random_product(wf_test *t, const wf_shape *given) {
    wf_shape shape = *given;
    shape.columns = wf_random_below(t, 2) ? 1 : wf_random_extent(t, 40);
    shape.rows = wf_random_extent(t, 20000 / shape.columns);
    check_product(t, &shape);
}

static void random_shapes(wf_test *t) {
    wf_check_random(t, check_random_product, false);
}

/* An infinity spoils only the rows that have an entry for it. The output is the dense factor. */
static void infinities_in_place(wf_test *t) {
    wf_configure(t, (weft_ops_settings){.schedule = WEFT_SCHEDULE_GPU});
    const weft_csr matrix = {list_of(wf_sample_of(t, I32, (double[]){0, 1, 3, 3, 5}, 5, 0)),
                             list_of(wf_sample_of(t, I32, (double[]){3, 1, 1, 0, 4}, 5, 0)),
                             list_of(wf_sample_of(t, F32, (double[]){1, 2, 3, 4, NAN}, 5, 0))};
    const wf_sample x = wf_sample_of(t, F32, (double[]){1, 10, 100, INFINITY}, 4, 0);
    WF_OK(t, weft_sparse_matmul(t->queue, list_of(x), &matrix, list_of(x), NULL));
    wf_expect_near(t, "the product", F32, x.array.view, (double[]){INFINITY, 50, 0, 4},
                   (wf_tolerance){0});
}

static void no_entries(wf_test *t) {
    const weft_tensor offsets = list_of(wf_sample_of(t, I32, (double[]){0, 0, 0}, 3, 0));
    const wf_sample y = wf_sample_of(t, F32, (double[]){3, 4}, 2, 0);
    const weft_tensor none = weft_tensor_slice(list_of(y), 0, 0, 0, 1);
    const weft_csr matrix = {offsets, weft_tensor_as(none, I32), none};
    WF_OK(t, weft_sparse_matmul(t->queue, list_of(y), &matrix, none,
                                &(weft_sparse_options){.beta = 2}));
    wf_expect_near(t, "the product", F32, y.array.view, (double[]){6, 8}, (wf_tolerance){0});
}

/* The values are undefined, but the call must end, and leave the guards around its output alone. */
static void check_disorder(wf_test *t, const wf_shape *shape) {
    enum { ENTRIES = 5000 };
    const weft_csr matrix = {
        list_of(wf_random_sample(t, I32, shape->rows + 1, -500, 2 * ENTRIES, 0)),
        list_of(wf_random_sample(t, I32, ENTRIES, -1e9, 1e9, 0)),
        list_of(wf_random_sample(t, F32, ENTRIES, -1, 1, 0))};
    const wf_sample out = wf_random_sample(t, F32, shape->rows * shape->columns, -1, 1, 0);
    const wf_sample dense = wf_random_sample(t, F32, 9 * shape->columns, -1, 1, 0);
    WF_OK(t, weft_sparse_matmul(t->queue, matrix_of(out, shape), &matrix, matrix_of(dense, shape),
                                NULL));
    wf_fetch(t, out.array.view);
}

static void disordered_offsets(wf_test *t) {
    WF_CHECK_SHAPES(t, check_disorder, {F32, 3000, 1, WF_AS_GPU}, {F32, 3000, 4, WF_AS_GPU});
}

static void refusals(wf_test *t) {
    const weft_view memory = weft_whole(wf_buffer(t, 256, NULL));
    const weft_tensor indices = weft_tensor_of(memory, I32, WEFT_SHAPE(4));
    const weft_tensor four = weft_tensor_as(indices, F32),
                      three = weft_tensor_slice(four, 0, 0, 3, 1);
    const weft_tensor cube = weft_tensor_of(memory, F32, WEFT_SHAPE(2, 2, 2));
    const weft_status invalid = WEFT_ERROR_INVALID;
#define PRODUCT(out, dense, ...)                                                                   \
    weft_sparse_matmul(t->queue, out, &(weft_csr){__VA_ARGS__}, dense, NULL)
    WF_REFUSED(t, PRODUCT(four, four, indices, indices, four), invalid, "must have [3]");
    WF_REFUSED(t, PRODUCT(three, cube, indices, indices, four), invalid, "a vector or a matrix");
    WF_REFUSED(t, PRODUCT(three, four, indices, indices, three), invalid, "values");
    WF_REFUSED(t, PRODUCT(three, four, indices, indices, cube), invalid, "one axis");
    WF_REFUSED(t, PRODUCT(three, four, four, indices, four), invalid, "the row offsets");
    WF_REFUSED(t, PRODUCT(three, four, weft_tensor_slice(indices, 0, 0, 0, 1), indices, four),
               invalid, "one row offset more");
    WF_REFUSED(t, weft_sparse_matmul(t->queue, three, NULL, four, NULL), invalid, "matrix");
}

const wf_case wf_ops_sparse_cases[] = {
    WF_CASE(vector),        WF_CASE(doubles, .needs = WEFT_FEATURE_FLOAT64),
    WF_CASE(matrix),        WF_CASE(larger_than_a_binding),
    WF_CASE(random_shapes), WF_CASE(infinities_in_place),
    WF_CASE(no_entries),    WF_CASE(disordered_offsets),
    WF_CASE(refusals),      {0},
};
