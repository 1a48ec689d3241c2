/* Fourier transforms, against a reference in long double. */
#include "conformance/cases/ops/support.h"

#include <math.h>
#include <string.h>
#include <weft/fft.h>

enum { RANK = 3 };
typedef enum fft_call { FFT, IFFT, RFFT, IRFFT, CONVOLVE } fft_call;

typedef enum fft_layout {
    DENSE,
    IN_PLACE,
    /* The input has every other element, backwards, and the output has its axes reversed. */
    SCATTERED,
    BROADCAST, /* the input is the same all along its first axis */
} fft_layout;

/* All tensors have three axes. */
typedef struct fft_trial {
    fft_call call;
    uint64_t shape[RANK]; /* of the input; for IRFFT, of the signal whose half spectrum it is */
    uint32_t axis_count;
    int axes[RANK];
    uint64_t lengths[RANK]; /* optional */
    weft_fft_norm norm;
    bool real_input; /* of FFT, IFFT or CONVOLVE, whose output is then real too */
    bool doubles;
    fft_layout layout;
    weft_ops_settings settings;
} fft_trial;

/* ---- The reference ---- */

typedef struct number {
    long double re, im;
} number;

typedef struct grid {
    uint64_t shape[RANK];
    number *values;
} grid;

static size_t count_of(const uint64_t *shape) {
    return shape[0] * shape[1] * shape[2];
}

static size_t stride_of(const grid *g, int axis) {
    return axis == 0 ? g->shape[1] * g->shape[2] : axis == 1 ? g->shape[2] : 1;
}

static number product(number a, number b) {
    return (number){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

/* Cooley and Tukey's recursion. `roots` are those of n * step, and `spare` has room for n. */
static void reference_dft(number *out, const number *in, size_t n, size_t step, const number *roots,
                          number *spare) {
    size_t radix = n > 1 ? 2 : 1;
    while (n % radix) {
        radix++;
    }
    const size_t part = n / radix;
    for (size_t i = 0; i < radix; i++) {
        if (part > 1) {
            reference_dft(spare + i * part, in + i * step, part, step * radix, roots, out);
        } else {
            spare[i] = in[i * step];
        }
    }
    for (size_t k = 0; k < n; k++) {
        number sum = {0, 0};
        for (size_t i = 0; i < radix; i++) {
            number term = product(spare[i * part + k % part], roots[i * k % n * step]);
            sum = (number){sum.re + term.re, sum.im + term.im};
        }
        out[k] = sum;
    }
}

/* Transforms n points along an axis, and keeps the first `kept`. */
static grid reference(wf_test *t, grid in, int axis, size_t n, size_t kept, bool inverse,
                      bool from_half) {
    grid out = in;
    out.shape[axis] = kept;
    out.values = wf_scratch(t, count_of(out.shape) * sizeof(number));
    number *roots = wf_scratch(t, 4 * n * sizeof(number)), *line = roots + n, *result = line + n;
    for (size_t k = 0; k < n; k++) {
        long double angle = (inverse ? 2 : -2) * acosl(-1) * (long double)k / (long double)n;
        roots[k] = (number){cosl(angle), sinl(angle)};
    }
    const size_t stride = stride_of(&in, axis);
    for (size_t l = 0; l < count_of(in.shape) / in.shape[axis]; l++) {
        const number *from = in.values + l / stride * stride * in.shape[axis] + l % stride;
        for (size_t j = 0; j < n; j++) {
            size_t at = from_half && 2 * j > n ? n - j : j;
            line[j] = at < in.shape[axis] ? from[at * stride] : (number){0, 0};
            line[j].im *= at == j ? 1 : -1;
        }
        reference_dft(result, line, n, 1, roots, result + n);
        for (size_t k = 0; k < kept; k++) {
            out.values[(l / stride * kept + k) * stride + l % stride] = result[k];
        }
    }
    return out;
}

/* ---- Trials ---- */

static weft_type type_of(const fft_trial *trial, bool real) {
    return trial->doubles ? (real ? WEFT_TYPE_F64 : WEFT_TYPE_C128)
                          : (real ? WEFT_TYPE_F32 : WEFT_TYPE_C64);
}

/* A random tensor, with `gap` elements from each of its own to the next. */
static weft_tensor random_tensor(wf_test *t, const fft_trial *trial, bool real, grid *g, int gap) {
    const weft_type scalar = type_of(trial, true), type = type_of(trial, real);
    const size_t count = count_of(g->shape), parts = real ? 1 : 2, step = gap < 0 ? -gap : gap;
    const void *data = wf_random_values(t, scalar, count * step * parts, -1, 1);
    g->values = wf_scratch(t, count * sizeof(number));
    for (size_t i = 0; i < count; i++) {
        size_t at = (gap < 0 ? count - 1 - i : i) * step * parts;
        g->values[i].re = wf_load_real(scalar, data, at);
        g->values[i].im = real ? 0 : wf_load_real(scalar, data, at + 1);
    }
    weft_view view = wf_input(t, data, count * step * weft_type_size(type));
    weft_tensor all = weft_tensor_of(view, type, WEFT_SHAPE(count * step));
    all = weft_tensor_slice(all, 0, gap < 0 ? (count - 1) * step : 0, count, gap);
    return weft_tensor_reshape(all, RANK, g->shape);
}

static weft_tensor output_tensor(wf_test *t, weft_type type, const uint64_t *shape, bool reversed) {
    weft_view view = wf_output(t, count_of(shape) * weft_type_size(type));
    weft_tensor other = weft_tensor_of(view, type, WEFT_SHAPE(shape[2], shape[1], shape[0]));
    return reversed ? weft_tensor_swap(other, 0, 2) : weft_tensor_of(view, type, RANK, shape);
}

/* A transform's error is about 1 ulp of the root mean square, or 2 with a large prime, and those of
 * several add as independent ones do. No element's may pass 12. */
static void expect_grid(wf_test *t, const fft_trial *trial, weft_tensor out, const grid *want,
                        long double scale) {
    const weft_type scalar = type_of(trial, true);
    const size_t count = count_of(want->shape), parts = out.type == scalar ? 1 : 2;
    double *values = wf_doubles(t, count * parts), squares = 0;
    for (size_t i = 0; i < count * parts; i++) {
        size_t at = 0;
        for (int axis = 0; axis < RANK; axis++) {
            at += i / parts / stride_of(want, axis) % want->shape[axis] * (size_t)out.strides[axis];
        }
        const number value = want->values[i / parts];
        values[at * parts + i % parts] = (double)(scale * (i % parts ? value.im : value.re));
        squares += pow(values[at * parts + i % parts], 2) / (double)(count * parts);
    }
    const uint32_t transforms = trial->axis_count * (trial->call == CONVOLVE ? 2 : 1);
    const double bound = 12 * wf_ulp(scalar, 1) * sqrt(squares * transforms);
    wf_expect_near(t, "out", scalar, weft_tensor_view(out), values,
                   (wf_tolerance){.absolute = bound});
}

static weft_status call(wf_test *t, const fft_trial *trial, weft_tensor out, weft_tensor in,
                        weft_tensor spectrum) {
    const weft_fft_options options = {trial->axis_count, trial->axes,
                                      trial->lengths[0] ? trial->lengths : NULL,
                                      .norm = trial->norm};
    __typeof__(weft_fft) *const calls[] = {weft_fft, weft_ifft, weft_rfft, weft_irfft};
    return trial->call == CONVOLVE ? weft_fft_convolve(t->queue, out, in, spectrum, &options)
                                   : calls[trial->call](t->queue, out, in, &options);
}

/* A convolution has one spectrum for all of the first axis, and is cut back to the input's shape.
 */
static void check(wf_test *t, const fft_trial *trial) {
    const bool convolves = trial->call == CONVOLVE,
               inverse = trial->call == IFFT || trial->call == IRFFT;
    const bool real_out = trial->call == IRFFT || (convolves && trial->real_input);
    const bool half = real_out || trial->call == RFFT;
    const int last = (int)trial->axis_count - 1, *axes = trial->axes;
    grid g = {{trial->layout == BROADCAST ? 1 : trial->shape[0], trial->shape[1], trial->shape[2]},
              0};
    g.shape[axes[last]] = trial->call == IRFFT ? g.shape[axes[last]] / 2 + 1 : g.shape[axes[last]];
    const weft_tensor in = random_tensor(t, trial, trial->real_input || trial->call == RFFT, &g,
                                         trial->layout == SCATTERED ? -2 : 1);
    if (trial->layout == BROADCAST) {
        const grid one = g;
        g.shape[0] = trial->shape[0];
        g.values = wf_scratch(t, count_of(g.shape) * sizeof(number));
        for (size_t i = 0, size = count_of(one.shape); i < g.shape[0]; i++) {
            memcpy(g.values + i * size, one.values, size * sizeof(number));
        }
    }
    long double points = 1;
    size_t lengths[RANK] = {0};
    for (int i = last; i >= 0; i--) {
        size_t n = lengths[i] = trial->lengths[0] ? trial->lengths[i] : trial->shape[axes[i]];
        points *= (long double)n;
        g = inverse ? g
                    : reference(t, g, axes[i], n, half && i == last ? n / 2 + 1 : n, false, false);
    }
    weft_tensor spectrum = {0};
    if (convolves) {
        grid filter = {{1, g.shape[1], g.shape[2]}, NULL};
        spectrum = random_tensor(t, trial, false, &filter, 1);
        for (size_t i = 0; i < count_of(g.shape); i++) {
            g.values[i] = product(g.values[i], filter.values[i % count_of(filter.shape)]);
        }
    }
    for (int i = 0; (inverse || convolves) && i <= last; i++) {
        size_t kept = convolves ? trial->shape[axes[i]] : lengths[i];
        g = reference(t, g, axes[i], lengths[i], kept, true, half && i == last);
    }
    const weft_tensor out =
        trial->layout == IN_PLACE
            ? in
            : output_tensor(t, type_of(trial, real_out), g.shape, trial->layout == SCATTERED);
    WF_OK(t, call(t, trial, out, in, spectrum));
    const bool divided =
        convolves || trial->norm == (inverse ? WEFT_FFT_NORM_BACKWARD : WEFT_FFT_NORM_FORWARD);
    expect_grid(t, trial, out, &g,
                divided                              ? 1 / points
                : trial->norm == WEFT_FFT_NORM_ORTHO ? 1 / sqrtl(points)
                                                     : 1);
}

static void check_all(wf_test *t, const fft_trial *trials, size_t count) {
    for (const fft_trial *trial = trials; trial < trials + count; trial++) {
        size_t mark = wf_mark(t);
        wf_context(t, "call %d of [%d, %d, %d] along %u axes from %d, length %d, layout %d, f%d",
                   trial->call, (int)trial->shape[0], (int)trial->shape[1], (int)trial->shape[2],
                   trial->axis_count, trial->axes[0], (int)trial->lengths[0], trial->layout,
                   trial->doubles ? 64 : 32);
        wf_configure(t, trial->settings);
        check(t, trial);
        wf_release_since(t, mark);
    }
}

#define CHECK(t, ...)                                                                              \
    check_all(t, (const fft_trial[]){__VA_ARGS__}, WF_LENGTH(((const fft_trial[]){__VA_ARGS__})))
#define ALONG(...) .axis_count = WF_LENGTH(((int[]){__VA_ARGS__})), .axes = {__VA_ARGS__}

/* ---- Cases ---- */

static void rows(wf_test *t) {
    CHECK(t, {FFT, {1, 3, 4096}, ALONG(2)}, {IFFT, {1, 3, 4096}, ALONG(2), .layout = IN_PLACE},
          {FFT, {1, 37, 210}, ALONG(2), .norm = WEFT_FFT_NORM_ORTHO, .real_input = true},
          {FFT, {1, 3, 1}, ALONG(2)});
}

static void primes(wf_test *t) {
    CHECK(t, {FFT, {1, 9, 41}, ALONG(2)},
          {IFFT, {1, 9, 41}, ALONG(2), .norm = WEFT_FFT_NORM_FORWARD, .layout = IN_PLACE});
}

static void axes_and_strides(wf_test *t) {
    CHECK(t, {FFT, {6, 36, 11}, ALONG(1, 0), .layout = SCATTERED},
          {IFFT, {3, 12, 5}, ALONG(1), .lengths = {9}, .layout = BROADCAST});
}

/* Columns this long fill a group, and may go in pairs and through shared memory in parts. */
static void long_columns(wf_test *t) {
    CHECK(t, {FFT, {1, 4096, 6}, ALONG(1), .layout = IN_PLACE});
}

/* The rows take the first stage of such columns. */
static void folded_columns(wf_test *t) {
    CHECK(t, {IFFT, {2, 2100, 4}, ALONG(1, 2), .layout = IN_PLACE, WF_AS_GPU});
}

static void several_passes(wf_test *t) {
    CHECK(t, {IFFT, {1, 2, 32768}, ALONG(2), .layout = IN_PLACE});
}

static void real_signals(wf_test *t) {
    CHECK(t, {RFFT, {2, 6, 45}, ALONG(1, 2)}, {IRFFT, {2, 6, 44}, ALONG(1, 2)});
}

static void convolutions(wf_test *t) {
    CHECK(t, {CONVOLVE, {5, 1, 96}, ALONG(2), .layout = IN_PLACE},
          {CONVOLVE, {3, 2, 20}, ALONG(2), .lengths = {30}, .real_input = true});
}

static void doubles(wf_test *t) {
    CHECK(t, {FFT, {1, 5, 120}, ALONG(2), .doubles = true});
}

static void pieces(wf_test *t) {
    CHECK(t, {FFT, {1, 4, 4096}, ALONG(1), WF_IN_PIECES});
}

static uint64_t random_length(wf_test *t, size_t most) {
    uint64_t length = wf_random_extent(t, most), smooth = 1;
    for (uint64_t factor = 1; smooth * factor <= length; factor = 2 + wf_random_below(t, 12)) {
        smooth *= factor;
    }
    /* The reference takes too long for a large prime. */
    return length > 600 || wf_random_below(t, 2) ? smooth : length;
}

/* Mixes of features that random shapes seldom have, and that take too long to run each time. */
static const fft_trial rare_trials[] = {
    {CONVOLVE, {2, 1, 20000}, ALONG(2), .lengths = {36000}, .real_input = true},
    {CONVOLVE, {2, 9000, 3}, ALONG(1), .layout = IN_PLACE},
    {CONVOLVE, {2, 3, 37}, ALONG(2), .real_input = true, .layout = SCATTERED},
    {CONVOLVE, {2, 41, 10}, ALONG(1, 2), .lengths = {43, 12}},
    {IRFFT, {1, 2, 37 * 301}, ALONG(2)},
    {IRFFT, {1, 2, 20}, ALONG(2), .lengths = {33}},
    {RFFT, {1, 37 * 128, 3}, ALONG(1), .layout = SCATTERED},
    {FFT, {1, 37 * 32, 4}, ALONG(1)},
    {RFFT, {2, 2200, 37}, ALONG(1, 2), WF_AS_GPU},
    {FFT, {1, 8192, 4}, ALONG(1, 2), WF_AS_GPU, WF_IN_PIECES},
    {IFFT, {5, 6000, 3}, ALONG(1), .layout = SCATTERED, WF_IN_PIECES},
    {FFT, {1, 2, 29 * 31}, ALONG(2)},
};

/* One, or as many as WEFT_CONFORM_ROUNDS says. */
static void check_random(wf_test *t, const wf_shape *shape) {
    if (wf_random_below(t, 4) == 0) {
        check_all(t, &rare_trials[wf_random_below(t, WF_LENGTH(rare_trials))], 1);
        return;
    }
    fft_trial trial = {wf_random_below(t, CONVOLVE + 1), .norm = wf_random_below(t, 3),
                       .doubles = shape->type == WEFT_TYPE_F64, .settings = shape->settings};
    const int first = trial.call == CONVOLVE, choices = RANK - first;
    const int start = (int)wf_random_below(t, choices);
    const bool resized = wf_random_below(t, 3) == 0;
    size_t most = shape->settings.max_binding_size ? 1000 : 40000;
    trial.axis_count = 1 + wf_random_below(t, choices);
    for (int i = 0; i < RANK; i++) {
        int axis = trial.axes[i] = i < choices ? first + (start + i) % choices : 0;
        uint64_t extent = trial.shape[axis] = random_length(t, most);
        trial.lengths[i] = resized ? random_length(t, extent) + (first || i % 2 ? extent : 0) : 0;
        most = most / (extent + 1) + 4;
    }
    trial.real_input = trial.call != IRFFT && wf_random_below(t, 3) == 0;
    const bool same = first || (trial.call <= IFFT && !trial.real_input && !resized);
    trial.layout = wf_random_below(t, BROADCAST);
    trial.layout = trial.layout == IN_PLACE && !same ? DENSE : trial.layout;
    check_all(t, &trial, 1);
}

static void random_shapes(wf_test *t) {
    wf_check_random(t, check_random, false);
}

/* The table of a new length is made at once, and is no command of the graph. */
static void in_a_graph(wf_test *t) {
    const float ones[6 * 2] = {1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0};
    const double want[6 * 2] = {36};
    weft_tensor x = weft_tensor_of(wf_input(t, ones, sizeof ones), WEFT_TYPE_C64, WEFT_SHAPE(6));
    weft_graph *graph = NULL;
    WF_OK(t, weft_graph_begin(t->queue));
    WF_OK(t, weft_fft(t->queue, x, x, NULL));
    WF_OK(t, weft_graph_end(t->queue, &graph));
    for (int i = 0; i < 3; i++) {
        WF_OK(t, weft_graph_replay(t->queue, graph));
    }
    weft_graph_release(graph);
    wf_expect_near(t, "x", WEFT_TYPE_F32, weft_tensor_view(x), want,
                   (wf_tolerance){.absolute = 1e-5});
}

static void refusals(wf_test *t) {
    weft_queue *q = t->queue;
    const weft_status invalid = WEFT_ERROR_INVALID;
    weft_view view = wf_output(t, 1 << 17);
    weft_tensor z = weft_tensor_of(view, WEFT_TYPE_C64, WEFT_SHAPE(4, 8));
    weft_tensor x = weft_tensor_of(view, WEFT_TYPE_F32, WEFT_SHAPE(4, 8));
    weft_tensor none = weft_tensor_slice(z, 0, 0, 0, 1), five = weft_tensor_slice(z, 1, 0, 5, 1);
    WF_REFUSED(t, weft_fft(q, x, z, NULL), invalid, "the output is f32");
    WF_REFUSED(t, weft_rfft(q, five, z, NULL), invalid, "the input is c64");
    WF_REFUSED(t, weft_fft(q, z, weft_tensor_as(z, WEFT_TYPE_F64), NULL), invalid,
               "the input is f64");
    WF_REFUSED(t, weft_rfft(q, z, x, NULL), invalid, "must have [4, 5]");
    WF_REFUSED(t, weft_irfft(q, x, z, NULL), invalid, "must have [4, 5]");
    WF_REFUSED(t, weft_fft_convolve(q, z, z, five, NULL), invalid, "does not broadcast to [4, 8]");
    WF_REFUSED(t, weft_fft(q, z, z, &(weft_fft_options){.axis_count = 3}), invalid, "3 axes");
    WF_REFUSED(t, weft_fft(q, z, z, &(weft_fft_options){2, .axes = (int[]){1, -1}}), invalid,
               "twice");
    WF_REFUSED(t, weft_fft(q, z, z, &(weft_fft_options){.norm = 3}), invalid, "unknown norm");
    WF_REFUSED(t, weft_fft(q, none, none, &(weft_fft_options){.axis_count = 2}), invalid,
               "no points");
    WF_OK(t, weft_fft(q, none, none, NULL));
    wf_configure(t, (weft_ops_settings){.max_binding_size = 65536});
    z = weft_tensor_of(view, WEFT_TYPE_C64, WEFT_SHAPE(8193));
    WF_REFUSED(t, weft_fft(q, z, z, NULL), WEFT_ERROR_UNSUPPORTED, "8192 points");
    z.shape[0] = 4099;
    WF_REFUSED(t, weft_fft(q, z, z, NULL), WEFT_ERROR_UNSUPPORTED, "large prime factor");
    wf_expect_filled(t, "out", view, WF_POISON);
}

const wf_case wf_ops_fft_cases[] = {
    WF_CASE(rows),
    WF_CASE(primes),
    WF_CASE(axes_and_strides),
    WF_CASE(long_columns),
    WF_CASE(folded_columns),
    WF_CASE(several_passes),
    WF_CASE(real_signals),
    WF_CASE(convolutions),
    WF_CASE(doubles, .needs = WEFT_FEATURE_FLOAT64),
    WF_CASE(pieces),
    WF_CASE(random_shapes),
    WF_CASE(in_a_graph),
    WF_CASE(refusals),
    {0},
};
