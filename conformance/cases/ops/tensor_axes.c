/* Operations along any axis of a tensor, and lengths on the device. */
#include "conformance/cases/ops/layouts.h"

#include <math.h>

#define F16 WEFT_TYPE_F16
#define F32 WEFT_TYPE_F32
#define I8 WEFT_TYPE_I8
#define I32 WEFT_TYPE_I32
#define U32 WEFT_TYPE_U32
#define I64 WEFT_TYPE_I64
#define EXACTLY ((wf_tolerance){0})

/* What a type of 8 or 16 bits keeps of a whole number. */
static double wrapped(weft_type type, double value) {
    uint64_t stored = 0;
    wf_store_real(type, &stored, 0, value);
    return wf_is_float(type) ? value : wf_load_real(type, &stored, 0);
}

/* Sums are of numbers from 0 to 2, which f16 holds up to a length of 30,000. */
static wf_tolerance of_sums(const wf_tensor_trial *trial) {
    return wf_is_float(trial->out) ? (wf_tolerance){.relative = 1e-5, .ulps = 1} : EXACTLY;
}

/* ---- Reduce ---- */

enum { SUM, ARGMAX, MAPPED, MAPPED_ARGMAX, TWO_AXES = 4 };

/* Gives an element's place in the output, and its position among those that are reduced with it. */
static uint64_t split_index(const weft_tensor *in, const uint64_t *kept, uint64_t index,
                            uint64_t *position) {
    uint64_t parts[2] = {0}, steps[2] = {1, 1};
    for (uint32_t axis = in->rank; axis-- > 0; index /= in->shape[axis]) {
        parts[kept[axis] == 1] += index % in->shape[axis] * steps[kept[axis] == 1];
        steps[kept[axis] == 1] *= in->shape[axis];
    }
    *position = parts[1];
    return parts[0];
}

/* With TWO_AXES, the first axis is reduced too. */
static void check_reduce(wf_test *t, const wf_tensor_trial *trial) {
    const bool searches = trial->variant & ARGMAX, mapped = trial->variant & MAPPED;
    const weft_tensor in = wf_trial_input(t, trial, 0, searches ? 100 : 2);
    const weft_tensor factors =
        wf_arranged_random(t, I32, trial->to, 0, 2, 1, &in.shape[in.rank - 1]);
    weft_tensor like = weft_tensor_slice(in, trial->axis, 0, 1, 1);
    like.shape[0] = trial->variant & TWO_AXES ? 1 : like.shape[0];
    const weft_tensor out =
        wf_arranged(t, searches ? U32 : trial->out, trial->to, NULL, like.rank, like.shape);
    const weft_tensor_operand operands[] = {weft_tensor_input("y", factors),
                                            weft_tensor_index("i", -1)};
    const weft_tensor_reduce_options options = {searches ? WEFT_OPERATOR_ARGMAX : WEFT_OPERATOR_SUM,
                                                .map = mapped ? "i % 5 ? x * y : 1" : NULL,
                                                .operands = mapped ? operands : NULL,
                                                .operand_count = mapped ? 2 : 0};
    WF_OK(t, weft_tensor_reduce(t->queue, out, in, &options));
    const double *x = wf_values_of(t, in), *y = wf_values_of(t, factors);
    double *want = wf_doubles(t, weft_tensor_count(out));
    double *best = wf_doubles(t, weft_tensor_count(out));
    for (uint64_t at = 0, position = 0; at < weft_tensor_count(in); at++) {
        uint64_t place = split_index(&in, like.shape, at, &position), i = at % factors.shape[0];
        double value = !mapped ? x[at] : i % 5 ? x[at] * y[i] : 1;
        if (!searches) {
            want[place] = wrapped(out.type, want[place] + value);
        } else if (value > best[place]) {
            best[place] = value;
            want[place] = (double)position;
        }
    }
    wf_expect_tensor(t, "the result", out, want, searches ? EXACTLY : of_sums(trial));
}

static void reductions(wf_test *t) {
    WF_CHECK_TRIALS(
        t, check_reduce, {F32, F32, {700, 52}, 0, WF_AS_GPU},
        {F16, F32, {5, 6, 40}, 2, WF_PADDED, WF_BACKWARDS, .variant = MAPPED | TWO_AXES},
        {I8, I64, {9, 7, 300}, 1, WF_BY_COLUMNS, .variant = ARGMAX | TWO_AXES, WF_IN_WORDS},
        {WEFT_TYPE_U64, I64, {3, 9001}, -1, WF_BACKWARDS, .variant = MAPPED, WF_IN_PIECES},
        {WEFT_TYPE_BOOL8, I32, {3001}, 0, WF_AS_GPU});
}

/* ---- Scan ---- */

/* An odd variant is exclusive. */
static void check_scan(wf_test *t, const wf_tensor_trial *trial) {
    const weft_tensor in = wf_trial_input(t, trial, 0, 2), out = wf_trial_output(t, trial);
    const weft_scan_options options = {.exclusive = trial->variant & 1};
    WF_OK(t, weft_tensor_scan(t->queue, out, in, trial->axis, &options));
    const wf_lines lines = wf_lines_of(in, trial->axis);
    double *values = wf_values_of(t, in);
    for (uint64_t line = 0; line < lines.count; line++) {
        double sum = 0, *at = values + wf_line_start(lines, line);
        for (uint64_t i = 0; i < lines.length; i++) {
            double value = at[i * lines.step];
            at[i * lines.step] = wrapped(out.type, options.exclusive ? sum : sum + value);
            sum += value;
        }
    }
    wf_expect_tensor(t, "the sums", out, values, of_sums(trial));
}

static void scans(wf_test *t) {
    WF_CHECK_TRIALS(t, check_scan, {F32, F32, {300, 40}, 0, WF_AS_GPU},
                    {WEFT_TYPE_U8, I64, {3, 2500}, 1, .to = WF_PADDED, .variant = 1, WF_AS_GPU},
                    {I8, I8, {4, 301, 3}, 1, WF_BACKWARDS, WF_INTERLEAVED, WF_IN_WORDS},
                    {I32, I32, {9000}, 0, WF_BACKWARDS, WF_BACKWARDS, WF_IN_PIECES});
}

/* ---- Softmax and norms ---- */

enum { SOFTMAX, LAYER_NORM, RMS_NORM, KINDS };

static void normalize_line(int kind, double *at, wf_lines lines, const double *weights) {
    double mean = 0, total = 0;
    for (uint64_t i = 0; i < lines.length && kind == LAYER_NORM; i++) {
        mean += at[i * lines.step] / (double)lines.length;
    }
    for (uint64_t i = 0; i < lines.length; i++) {
        double x = at[i * lines.step] - mean;
        total += kind == SOFTMAX ? exp(x / 2) : x * x / (double)lines.length;
    }
    for (uint64_t i = 0; i < lines.length; i++) {
        double x = at[i * lines.step] - mean;
        at[i * lines.step] =
            kind == SOFTMAX ? exp(x / 2) / total : x / sqrt(total + 0.25) * weights[i] + weights[0];
    }
}

static void check_normalize(wf_test *t, const wf_tensor_trial *trial) {
    const int kind = trial->variant % KINDS;
    const weft_tensor in = wf_trial_input(t, trial, -4, 4), out = wf_trial_output(t, trial);
    const wf_lines lines = wf_lines_of(in, trial->axis);
    const weft_tensor weight = wf_arranged_random(t, F32, trial->from, -1, 1, 1, &lines.length);
    const weft_tensor_norm_options options = {weight, weft_tensor_select(weight, 0, 0),
                                              .epsilon = 0.25};
    WF_OK(t, kind == SOFTMAX      ? weft_tensor_softmax(t->queue, out, in, trial->axis, 0.5)
             : kind == LAYER_NORM ? weft_tensor_layer_norm(t->queue, out, in, trial->axis, &options)
                                  : weft_tensor_rms_norm(t->queue, out, in, trial->axis, &options));
    double *values = wf_values_of(t, in);
    const double *weights = wf_values_of(t, weight);
    for (uint64_t line = 0; line < lines.count; line++) {
        normalize_line(kind, values + wf_line_start(lines, line), lines, weights);
    }
    wf_expect_tensor(
        t, "the result", out, values,
        (wf_tolerance){.absolute = kind == SOFTMAX ? 0 : 1e-5, .relative = 1e-5, .ulps = 1});
}

static void normalizations(wf_test *t) {
    WF_CHECK_TRIALS(t, check_normalize, {F32, F32, {300, 40}, 0, WF_AS_GPU},
                    {F16, F32, {3, 5, 64}, -1, WF_PADDED, WF_INTERLEAVED, RMS_NORM, WF_AS_GPU},
                    {F32, F16, {2, 33, 19}, 1, WF_BACKWARDS, .variant = LAYER_NORM, WF_IN_WORDS});
}

/* ---- Histogram, compact and filters ---- */

/* The count of the compaction becomes the length of its output, which the histogram then takes. */
static void check_compact(wf_test *t, const wf_tensor_trial *trial) {
    enum { BINS = 20 };
    const weft_tensor in = wf_trial_input(t, trial, 0, 100);
    const uint64_t count = weft_tensor_count(in);
    const weft_tensor flags =
        wf_arranged_random(t, WEFT_TYPE_U8, trial->to, 0, 2, 1, &in.shape[in.rank - 1]);
    const weft_tensor total =
        wf_arranged(t, trial->variant & 1 ? U32 : WEFT_TYPE_U64, WF_DENSE, NULL, 0, NULL);
    const weft_tensor bins = wf_arranged(t, U32, trial->to, NULL, WEFT_SHAPE(BINS));
    weft_tensor kept = wf_arranged(t, in.type, trial->to, NULL, 1, &count);
    kept.length = weft_tensor_view(total);
    WF_OK(t, weft_tensor_compact(t->queue, kept, total, in, flags));
    WF_OK(t, weft_tensor_histogram(t->queue, bins, kept, &(weft_histogram_options){.upper = 260}));
    double *values = wf_values_of(t, in), counts[BINS] = {0};
    const double *wanted = wf_values_of(t, flags);
    uint64_t length = 0;
    for (uint64_t i = 0; i < count; i++) {
        if (wanted[i % flags.shape[0]] != 0) {
            counts[(int)values[i] / 13]++;
            values[length++] = values[i];
        }
    }
    wf_expect_tensor(t, "the count", total, &(double){(double)length}, EXACTLY);
    wf_expect_tensor(t, "the elements", weft_tensor_slice(kept, 0, 0, length, 1), values, EXACTLY);
    wf_expect_tensor(t, "the bins", bins, counts, EXACTLY);
}

static void compaction_into_histogram(wf_test *t) {
    WF_CHECK_TRIALS(t, check_compact, {WEFT_TYPE_U8, .shape = {70, 91}, .from = WF_BY_COLUMNS},
                    {I64, .shape = {20001}, .to = WF_BACKWARDS, .variant = 1, WF_IN_PIECES});
}

static void convolution(wf_test *t) {
    const double image[] = {1, 2, 3, 4, 5, 6}, taps[] = {1, 10};
    const weft_tensor in = wf_arranged(t, F32, WF_BY_COLUMNS, image, WEFT_SHAPE(1, 2, 3));
    const weft_tensor filter = wf_arranged(t, F32, WF_BACKWARDS, taps, WEFT_SHAPE(1, 2));
    const weft_tensor out = wf_arranged(t, F32, WF_PADDED, NULL, WEFT_SHAPE(1, 2, 2));
    WF_REFUSED(t, weft_tensor_convolve(t->queue, out, in, filter, WEFT_BORDER_ZERO, false),
               WEFT_ERROR_INVALID, "must have [1, 2, 3]");
    WF_OK(t, weft_tensor_convolve(t->queue, out, in, filter, WEFT_BORDER_VALID, true));
    wf_expect_tensor(t, "the image", out, (const double[]){12, 23, 45, 56}, EXACTLY);
}

/* ---- Lengths on the device ---- */

static void expect_until(wf_test *t, const char *what, weft_tensor got, const double *want,
                         uint64_t length) {
    got.length = (weft_view){0};
    wf_expect_tensor(t, what, weft_tensor_slice(got, 0, 0, length, 1), want, EXACTLY);
    wf_expect_filled(t, "what lies past the length",
                     weft_tensor_view(weft_tensor_slice(got, 0, length, got.shape[0] - length, 1)),
                     WF_POISON);
}

/* The variant is the length. Past it the input is NaN. */
static void check_length(wf_test *t, const wf_tensor_trial *trial) {
    const uint64_t capacity = trial->shape[0];
    const uint64_t length = (uint64_t)fmin(trial->variant, (double)capacity);
    double *values = wf_doubles(t, capacity), *sums = wf_doubles(t, capacity + 1);
    for (uint64_t i = 0; i < capacity; i++) {
        values[i] = i < length ? (double)wf_random_below(t, 9) : NAN;
        sums[i + 1] = sums[i] + values[i];
    }
    weft_tensor in = wf_arranged(t, F32, trial->from, values, 1, &capacity);
    in.length = wf_input(t, &trial->variant, sizeof trial->variant);
    const weft_tensor copy = wf_trial_output(t, trial), scanned = wf_trial_output(t, trial);
    const weft_tensor sum = wf_arranged(t, F32, WF_DENSE, NULL, 0, NULL);
    WF_OK(t, weft_tensor_copy(t->queue, copy, in));
    WF_OK(t, weft_tensor_scan(t->queue, scanned, in, 0, NULL));
    WF_OK(t, weft_tensor_reduce(t->queue, sum, in, NULL));
    expect_until(t, "the copy", copy, values, length);
    expect_until(t, "the scan", scanned, sums + 1, length);
    wf_expect_tensor(t, "the sum", sum, &sums[length], EXACTLY);
}

static void lengths(wf_test *t) {
    WF_CHECK_TRIALS(t, check_length, {F32, F32, {40000}, .variant = 0, WF_AS_GPU},
                    {F32, F32, {40000}, .variant = 20011, WF_AS_GPU},
                    {F32, F32, {40000}, .variant = 50000, WF_AS_GPU},
                    {F32, F32, {40000}, .variant = 17003, WF_AS_GPU, WF_IN_PIECES});
}

static void position_within_length(wf_test *t) {
    weft_tensor in = wf_arranged(t, I32, WF_DENSE, (const double[]){-3, -2, 5}, WEFT_SHAPE(3));
    const weft_tensor out = wf_arranged(t, I32, WF_DENSE, NULL, 0, NULL);
    for (uint64_t length = 0; length <= 3; length++) {
        in.length = wf_input(t, &length, sizeof length);
        WF_OK(t, weft_tensor_reduce(t->queue, out, in,
                                    &(weft_tensor_reduce_options){.op = WEFT_OPERATOR_ARGMAX}));
        wf_expect_tensor(t, "the position", out, &(double){(double)length - 1}, EXACTLY);
    }
}

static void count_over_the_input(wf_test *t) {
    const weft_tensor in = wf_arranged(t, U32, WF_DENSE, (const double[]){7, 0, 9}, WEFT_SHAPE(3));
    const weft_tensor out = wf_arranged(t, U32, WF_DENSE, NULL, WEFT_SHAPE(2));
    WF_OK(t, weft_tensor_compact(t->queue, out, weft_tensor_select(in, 0, 1), in, in));
    wf_expect_tensor(t, "the elements", out, (const double[]){7, 9}, EXACTLY);
    wf_expect_tensor(t, "the input", in, (const double[]){7, 2, 9}, EXACTLY);
}

static void refusals(wf_test *t) {
    const weft_tensor x = wf_arranged(t, F32, WF_DENSE, NULL, WEFT_SHAPE(2, 4));
    const weft_tensor column = weft_tensor_select(x, 1, 0), whole = weft_tensor_select(x, 0, 1);
    weft_tensor row = weft_tensor_select(x, 0, 0), other = whole, matrix = x;
    row.length = matrix.length = wf_output(t, 4);
    other.length = wf_output(t, 4);
    const weft_tensor_operand limited = weft_tensor_input("y", row);
    const weft_tensor_reduce_options product = {
        .map = "x * y", .operands = &limited, .operand_count = 1};
    weft_queue *q = t->queue;
#define INVALID(call, words) WF_REFUSED(t, call, WEFT_ERROR_INVALID, words)
    INVALID(weft_tensor_reduce(q, column, x, NULL), "with 1 on the axes to reduce");
    INVALID(
        weft_tensor_reduce(q, whole, x, &(weft_tensor_reduce_options){.op = WEFT_OPERATOR_ARGMIN}),
        "the output is f32");
    INVALID(weft_tensor_reduce(q, whole, row, NULL), "one element");
    INVALID(weft_tensor_reduce(q, whole, whole, &product), "one element");
    INVALID(weft_tensor_scan(q, x, x, 2, NULL), "no axis 2");
    INVALID(weft_tensor_softmax(q, x, x, -3, 0), "no axis -3");
    INVALID(weft_tensor_rms_norm(q, x, x, 1, &(weft_tensor_norm_options){.weight = column}),
            "the weight has the shape [2]");
    INVALID(weft_tensor_copy(q, row, other), "different lengths");
    INVALID(weft_tensor_copy(q, x, matrix), "needs one axis");
    other.length = weft_slice(x.buffer, x.offset, 4);
    INVALID(weft_tensor_copy(q, weft_tensor_select(x, 0, 0), other), "overlaps");
    INVALID(weft_tensor_scan(q, weft_tensor_select(x, 0, 0), other, 0, NULL), "overlaps");
    const weft_tensor first = weft_tensor_select(x, 0, 0);
    const weft_tensor indices = weft_tensor_as(other, WEFT_TYPE_U32);
    INVALID(weft_tensor_sort(q, first, other, 0, NULL), "overlaps");
    INVALID(weft_tensor_gather(q, first, whole, indices, 0), "overlaps");
    INVALID(weft_tensor_scatter(q, first, whole, indices, 0), "overlaps");
    const weft_tensor corner = weft_tensor_as(weft_tensor_select(column, 0, 0), WEFT_TYPE_U32);
    INVALID(weft_tensor_compact(q, column, corner, whole, whole), "the count overlaps");
    WF_REFUSED(t, weft_tensor_softmax(q, whole, row, 0, 0), WEFT_ERROR_UNSUPPORTED, "length");
    wf_expect_filled(t, "the output", weft_tensor_view(x), WF_POISON);
}

static void random_shapes(wf_test *t) {
    wf_check_random_trials(t, check_reduce, true);
    wf_check_random_trials(t, check_scan, true);
    wf_check_random_trials(t, check_normalize, false);
    wf_check_random_trials(t, check_compact, true);
}

const wf_case wf_ops_tensor_axes_cases[] = {
    WF_CASE(reductions),
    WF_CASE(scans),
    WF_CASE(normalizations),
    WF_CASE(compaction_into_histogram),
    WF_CASE(convolution),
    WF_CASE(lengths),
    WF_CASE(position_within_length),
    WF_CASE(count_over_the_input),
    WF_CASE(refusals),
    WF_CASE(random_shapes),
    {0},
};
