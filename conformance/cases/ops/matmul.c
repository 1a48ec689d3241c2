#include "conformance/cases/ops/support.h"

#include <math.h>

/* A variant is a sum of these and of DEPTH(k). */
enum {
    A_TRANSPOSED = 1 << 0,
    B_TRANSPOSED = 1 << 1,
    C_TRANSPOSED = 1 << 2,
    PADDED = 1 << 3,
    BATCHED = 1 << 4,
    B_SHARED = 1 << 5,
    INTERLEAVED = 1 << 6, /* the lines of a batch's matrices take turns */
    SCALED = 1 << 7,
    BIASED = 1 << 8, /* and rectified */
    F32_RESULT = 1 << 9,
    FLAG_BITS = 10,
};
#define MOST_TERMS 200000000 /* of the reference; a larger product is checked by samples */
#define DEPTH(k) ((k) << FLAG_BITS)

/* A batch of matrices with NaN in its gaps, or with the lowest value if it has integers. */
typedef struct operand {
    weft_matrix matrix;
    wf_sample sample;
    size_t row_pitch, column_pitch, batch_pitch;
} operand;

static size_t place_of(const operand *o, size_t batch, size_t row, size_t column) {
    return batch * o->batch_pitch + row * o->row_pitch + column * o->column_pitch;
}

static operand make_operand(wf_test *t, const wf_shape *shape, weft_type type, size_t batch,
                            size_t rows, size_t columns, bool transposed, bool poisoned) {
    size_t lines = transposed ? columns : rows;
    size_t length = transposed ? rows : columns;
    size_t padded = length + (shape->variant & PADDED ? 16 + shape->skew : 0);
    bool interleaved = shape->variant & INTERLEAVED && padded != 0;
    size_t pitch = interleaved ? batch * padded : padded;
    operand o = {
        .matrix = {.transposed = transposed,
                   .shared = batch == 1,
                   .pitch = pitch == length ? 0 : pitch,
                   .batch_pitch = interleaved && batch > 1 ? padded : 0},
        .row_pitch = transposed ? 1 : pitch,
        .column_pitch = transposed ? pitch : 1,
        .batch_pitch = batch == 1    ? 0
                       : interleaved ? padded
                                     : lines * pitch,
    };
    size_t count = rows && columns ? place_of(&o, batch - 1, rows - 1, columns - 1) + 1 : 0;
    double *values = wf_doubles(t, count);
    double size = wf_is_float(type) ? 1 : 128;
    for (size_t i = 0; i < count; i++) {
        values[i] = wf_is_float(type) ? NAN : -128;
    }
    for (size_t i = 0; !poisoned && rows && columns && i < batch * rows * columns; i++) {
        values[place_of(&o, i / columns / rows, i / columns % rows, i % columns)] =
            wf_random_real(t, -size, size);
    }
    o.sample = wf_sample_of(t, type, values, count, shape->skew);
    o.matrix.array = o.sample.array;
    return o;
}

static void check(wf_test *t, const wf_shape *shape) {
    int flags = shape->variant;
    bool integers = shape->type == WEFT_TYPE_I8;
    weft_type out_type = flags & F32_RESULT && shape->type != WEFT_TYPE_F64 ? WEFT_TYPE_F32
                         : integers                                         ? WEFT_TYPE_I32
                                                                            : shape->type;
    double alpha = flags & SCALED ? -3 : 1;
    weft_matmul_options o = {
        .m = shape->rows,
        .n = shape->columns,
        .k = (uint64_t)flags >> FLAG_BITS,
        .batch = flags & BATCHED ? 3 : 1,
        .alpha = flags & SCALED ? &alpha : NULL,
        .beta = flags & SCALED ? 2 : 0,
        .activation = flags & BIASED ? "relu(x)" : NULL,
    };
    operand a = make_operand(t, shape, shape->type, o.batch, o.m, o.k, flags & A_TRANSPOSED, false);
    operand b = make_operand(t, shape, shape->type, flags & B_SHARED ? 1 : o.batch, o.k, o.n,
                             flags & B_TRANSPOSED, false);
    operand c =
        make_operand(t, shape, out_type, o.batch, o.m, o.n, flags & C_TRANSPOSED, o.beta == 0);
    wf_sample bias = wf_random_sample(t, out_type, o.n, -9, 9, shape->skew);
    o.bias = flags & BIASED ? bias.array : o.bias;
    WF_OK(t, weft_matmul(t->queue, c.matrix, a.matrix, b.matrix, &o));

    double *want = c.sample.values;
    double *bounds = wf_doubles(t, c.sample.count);
    size_t stride = o.batch * o.m * o.n * o.k > MOST_TERMS ? 499 : 1;
    for (size_t i = 0; i < o.batch * o.m * o.n; i++) {
        size_t batch = i / o.n / o.m;
        size_t at = place_of(&c, batch, i / o.n % o.m, i % o.n);
        if (i % stride != 0) { /* it need only have been written */
            want[at] = 0;
            bounds[at] = 1e30;
            continue;
        }
        const double *row = a.sample.values + place_of(&a, batch, i / o.n % o.m, 0);
        const double *column = b.sample.values + place_of(&b, batch, 0, i % o.n);
        long double sum =
            (o.beta != 0 ? o.beta * want[at] : 0) + (flags & BIASED ? bias.values[i % o.n] : 0);
        double weight = fabs((double)sum);
        for (size_t k = 0; k < o.k; k++) {
            long double term =
                (long double)alpha * row[k * a.column_pitch] * column[k * b.row_pitch];
            sum += term;
            weight += fabs((double)term);
        }
        want[at] = flags & BIASED ? fmax((double)sum, 0) : (double)sum;
        /* TF32's rounding of the factors would pass this many times over. */
        bounds[at] = wf_is_float(out_type) ? 4 * wf_epsilon(out_type) * weight : 0;
    }
    wf_expect_near(t, "c", out_type, c.matrix.array.view, want,
                   (wf_tolerance){.ulps = 0.5 * wf_is_float(out_type), .each = bounds});
}

static void f32(wf_test *t) {
    WF_CHECK_SHAPES(t, check, {WEFT_TYPE_F32, 132, 200, .variant = DEPTH(52), WF_AS_GPU},
                    {WEFT_TYPE_F32, 67, 45, 1,
                     DEPTH(33) | A_TRANSPOSED | B_TRANSPOSED | SCALED | BIASED, .settings = {0}},
                    {WEFT_TYPE_F32, 20, 24,
                     .variant = DEPTH(1500) | C_TRANSPOSED | BIASED | BATCHED | INTERLEAVED,
                     WF_AS_GPU});
}

static void skinny(wf_test *t) {
    WF_CHECK_SHAPES(
        t, check, {WEFT_TYPE_F16, 1, 300, .variant = DEPTH(1000) | BIASED, WF_AS_GPU},
        {WEFT_TYPE_F32, 301, 3, .variant = DEPTH(203) | SCALED | BIASED | PADDED, WF_AS_GPU},
        {WEFT_TYPE_F16, 5, 72, .variant = DEPTH(1104) | BIASED, WF_AS_GPU},
        {WEFT_TYPE_BF16, 7, 5, .variant = DEPTH(9) | BATCHED | B_SHARED});
}

static void halves(wf_test *t) {
    WF_CHECK_SHAPES(t, check, {WEFT_TYPE_F16, 70, 72, .variant = DEPTH(1100) | BIASED, WF_AS_GPU},
                    {WEFT_TYPE_BF16, 136, 77,
                     .variant = DEPTH(72) | A_TRANSPOSED | B_TRANSPOSED | F32_RESULT | SCALED |
                                BATCHED | B_SHARED,
                     WF_AS_GPU},
                    {WEFT_TYPE_F16, 35, 37, 1, DEPTH(39) | PADDED, WF_IN_WORDS});
}

static void i8(wf_test *t) {
    WF_CHECK_SHAPES(t, check, {WEFT_TYPE_I8, 150, 132, .variant = DEPTH(208) | SCALED, WF_AS_GPU},
                    {WEFT_TYPE_I8, 5, 37, 3, DEPTH(39) | F32_RESULT | BIASED, WF_IN_WORDS});
}

static void f64(wf_test *t) {
    WF_CHECK_SHAPES(t, check, {WEFT_TYPE_F64, 70, 44, .variant = DEPTH(50) | SCALED, WF_AS_GPU});
}

static void need_gpu(wf_test *t) {
    if (t->info->type == WEFT_DEVICE_CPU) {
        wf_test_skip(t, "needs a GPU");
    }
}

/* Large tiles, and groups that make several of them. */
static void many_tiles(wf_test *t) {
    need_gpu(t);
    WF_CHECK_SHAPES(t, check, {WEFT_TYPE_F16, 3000, 2504, .variant = DEPTH(520) | BIASED},
                    {WEFT_TYPE_BF16, 1096, 1500,
                     .variant = DEPTH(328) | A_TRANSPOSED | B_TRANSPOSED | BATCHED | B_SHARED});
}

/* A tile for each compute unit, which gives the skinny product its largest groups. */
static void long_row(wf_test *t) {
    need_gpu(t);
    WF_CHECK_SHAPES(t, check,
                    {WEFT_TYPE_F16, 1, 100ULL * t->info->compute_units, .variant = DEPTH(2052)});
}

static void pieces(wf_test *t) {
    WF_CHECK_SHAPES(t, check,
                    {WEFT_TYPE_F32, 160, 128, .variant = DEPTH(300) | BIASED, WF_IN_PIECES});
}

static void empty(wf_test *t) {
    WF_CHECK_SHAPES(t, check, {WEFT_TYPE_F32, 5, 7, .variant = DEPTH(0) | SCALED | BIASED},
                    {WEFT_TYPE_F32, 0, 7, .variant = DEPTH(3)},
                    {WEFT_TYPE_F32, 5, 0, .variant = DEPTH(3)});
}

static void alpha_of_zero_reads_no_factor(wf_test *t) {
    weft_matrix poison = weft_dense(wf_poisoned(t, WEFT_TYPE_F32, 4, 0));
    weft_matrix c = weft_dense(wf_poisoned(t, WEFT_TYPE_F32, 4, 0));
    WF_OK(t, weft_matmul(t->queue, c, poison, poison,
                         &(weft_matmul_options){2, 2, 2, .alpha = &(double){0}}));
    wf_expect_filled(t, "c", c.array.view, 0);
}

static void check_any(wf_test *t, const wf_shape *random) {
    wf_shape shape = *random;
    size_t most = wf_random_below(t, 4) ? 300 : 3000;
    shape.type = wf_is_float(shape.type) ? shape.type : WEFT_TYPE_I8;
    shape.rows = wf_random_extent(t, most);
    shape.columns = wf_random_extent(t, 100000 / shape.rows + 1);
    size_t depth = wf_random_extent(t, 10000000 / shape.rows / shape.columns / 3 % 20000 + 1);
    if (wf_random_below(t, 2)) { /* as matrix units like it */
        shape.rows = (shape.rows + 15) / 16 * 16;
        shape.columns = (shape.columns + 15) / 16 * 16;
        depth = (depth + 15) / 16 * 16;
    }
    shape.variant = shape.variant % DEPTH(1) | DEPTH((int)depth);
    wf_check_shapes(t, check, &shape, 1);
}

static void random_shapes(wf_test *t) {
    wf_check_random(t, check_any, true);
}

static void refusals(wf_test *t) {
    weft_array x = wf_poisoned(t, WEFT_TYPE_F32, 24, 0);
    weft_array out = wf_poisoned(t, WEFT_TYPE_F32, 24, 0);
    weft_matrix in = weft_dense(x);
    weft_matrix c = weft_dense(out);
    const struct {
        weft_matrix c, a;
        weft_matmul_options options;
        const char *words;
    } faults[] = {
        {c, in, {5, 2, .k = 5}, "a has 24 elements, but 1 of 5 by 5 take 25"},
        {c, in, {1ULL << 63, 2, .k = 2}, "a has 24 elements"},
        {c, {x, .pitch = 2}, {2, 2, .k = 3}, "the pitch of a is 2"},
        {{out, .batch_pitch = 3}, in, {2, 2, 2, .batch = 2}, "overlap each other"},
        {{out, .shared = true}, in, {2, 2, 2, .batch = 2}, "overlap each other"},
        {c, c, {2, 2, .k = 2}, "a overlaps the output"},
        {c, {.array = {x.view, WEFT_TYPE_I8}}, {2, 2, .k = 2}, "b is f32, but must be i8"},
        {c, in, {2, 2, 2, .bias = x}, "the bias has 24 elements, but must have 2"},
    };
    for (size_t i = 0; i < WF_LENGTH(faults); i++) {
        WF_REFUSED(t, weft_matmul(t->queue, faults[i].c, faults[i].a, in, &faults[i].options),
                   WEFT_ERROR_INVALID, faults[i].words);
    }
    WF_REFUSED(t, weft_matmul(t->queue, c, in, in, NULL), WEFT_ERROR_INVALID, "null");
    WF_REFUSED(
        t, weft_matmul(t->queue, c, in, in, &(weft_matmul_options){2, 2, 2, .activation = "relu"}),
        WEFT_ERROR_COMPILE, "no operand 'relu'");
    wf_expect_filled(t, "c", out.view, WF_POISON);
}

/* Some matrix units count such factors as zero. Some rows of a, and columns of b, are subnormal,
 * so each pairing of small and large factors occurs. */
static void subnormal_halves(wf_test *t) {
    enum { SIDE = 48, K = 64, COUNT = SIDE * K };
    double *values = wf_doubles(t, COUNT);
    for (size_t i = 0; i < COUNT; i++) {
        size_t line = i / K;
        values[i] = line % 2 && line > 16 ? 5e-5 : 1000;
    }
    wf_sample a = wf_sample_of(t, WEFT_TYPE_F16, values, COUNT, 0);
    weft_array c = wf_poisoned(t, WEFT_TYPE_F32, SIDE * SIDE, 0);
    wf_configure(t, (weft_ops_settings){0});
    WF_OK(t, weft_matmul(t->queue, weft_dense(c), weft_dense(a.array),
                         (weft_matrix){a.array, .transposed = true},
                         &(weft_matmul_options){SIDE, SIDE, .k = K}));
    double *want = wf_doubles(t, SIDE * SIDE);
    for (size_t i = 0; i < SIDE * SIDE; i++) {
        want[i] = K * a.values[i / SIDE * K] * a.values[i % SIDE * K];
    }
    wf_expect_near(t, "c", WEFT_TYPE_F32, c.view, want,
                   (wf_tolerance){.relative = K * wf_epsilon(WEFT_TYPE_F32)});
}

const wf_case wf_ops_matmul_cases[] = {
    WF_CASE(f32),
    WF_CASE(skinny),
    WF_CASE(halves),
    WF_CASE(subnormal_halves),
    WF_CASE(i8),
    WF_CASE(f64, .needs = WEFT_FEATURE_FLOAT64),
    WF_CASE(many_tiles),
    WF_CASE(long_row),
    WF_CASE(pieces),
    WF_CASE(empty),
    WF_CASE(alpha_of_zero_reads_no_factor),
    WF_CASE(random_shapes),
    WF_CASE(refusals),
    {0},
};
