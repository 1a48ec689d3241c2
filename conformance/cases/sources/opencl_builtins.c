/* OpenCL C's built-in functions. */
#include "conformance/cases/sources/support.h"
#include "conformance/kernels/sources/builtins.h"

#include <float.h>
#include <math.h>

/* ---- Functions of values, from the lists in builtins.h ---- */

/* These hold every value of every type of the device. */
__extension__ typedef __int128 integer;
__extension__ typedef unsigned __int128 word;
typedef long double real;

enum { MAX_ROWS = 160, MAX_WIDTH = 16, EDGES = 11 };
typedef enum inputs { SMALL, ANY } inputs;

/* One component of one call's result. */
typedef struct result_row {
    const char *call;
    weft_type type;
    double ulps;
    real want[THREADS];
} result_row;

typedef struct checks {
    wf_test *t;
    uint64_t in[MAX_ROWS][THREADS];
    result_row rows[MAX_ROWS];
    size_t in_count, count;
    real operands[THREADS][3][MAX_WIDTH]; /* the latest */
} checks;

static int bits_in(weft_type type) {
    return 8 * (int)weft_type_size(type);
}

static real highest(weft_type type) {
    if (wf_is_float(type)) {
        return type == WEFT_TYPE_F16 ? 65504 : type == WEFT_TYPE_F32 ? FLT_MAX : DBL_MAX;
    }
    return ldexpl(1, bits_in(type) - (wf_load_real(type, &(int64_t){-1}, 0) < 0)) - 1;
}

static real lowest(weft_type type) {
    return wf_is_float(type) ? -highest(type) : highest(type) + 1 - ldexpl(1, bits_in(type));
}

static real value_of(weft_type type, uint64_t bits) {
    bits = wf_load_bits(type, &bits, 0);
    return wf_is_float(type)  ? wf_load_real(type, &bits, 0)
           : lowest(type) < 0 ? (real)(int64_t)bits
                              : (real)bits;
}

/* What a conversion gives, if it saturates and rounds as `to_whole` does. */
static real round_as(weft_type type, real exact, real (*to_whole)(real)) {
    if (!wf_is_float(type)) {
        return isnan(exact) ? 0 : fminl(fmaxl(to_whole(exact), lowest(type)), highest(type));
    }
    if (!isfinite(exact)) {
        return exact;
    }
    real ulp = wf_ulp(type, ldexp(1, exact ? ilogbl(exact) : 0));
    real result = to_whole(exact / ulp) * ulp;
    bool outward = to_whole(copysignl(0.75, exact)) != 0;
    return fabsl(result) > highest(type) ? copysignl(outward ? INFINITY : highest(type), exact)
                                         : result;
}

/* Within ANY, most work-items take a pair of edges. */
static uint64_t make_input(wf_test *t, weft_type type, inputs kind, int edge) {
    static const double reals[EDGES] = {0,      -0.0,    2.5,      -1.5,      65519, 0x1p31,
                                        0x1p64, -0x1p63, INFINITY, -INFINITY, NAN};
    uint64_t bits = (uint64_t)wf_random(t) << 32 | wf_random(t), top = 1ULL << (bits_in(type) - 1);
    if (!wf_is_float(type)) {
        const uint64_t integers[EDGES] = {0, 1, ~0ULL, top, top - 1, top + 1, bits >> (bits & 63)};
        return kind == SMALL ? bits % 9 - 4 : edge < 7 ? integers[edge] : bits;
    }
    double value = wf_random_real(t, 1.0 / 64, 4) * (bits & 1 ? 1 : -1);
    if (kind == ANY) {
        value = edge < EDGES ? reals[edge] : ldexp(value, (int)(bits >> 1 & 3) * 6);
    }
    wf_store_real(type, &bits, 0, value);
    return bits;
}

static void make_operands(checks *c, weft_type type, int width, inputs kind) {
    WF_EXPECT(c->t, c->in_count + 3 * (size_t)width <= MAX_ROWS);
    for (int i = 0; i < 3 * width; i++, c->in_count++) {
        for (int thread = 0; thread < THREADS; thread++) {
            int turn = (thread + 37 * (i % width)) % THREADS;
            const int edges[] = {turn % EDGES, turn / EDGES, (int)wf_random_below(c->t, 2 * EDGES)};
            uint64_t bits =
                make_input(c->t, type, kind, turn < 8 * EDGES ? edges[i / width] : EDGES);
            c->in[c->in_count][thread] = bits;
            c->operands[thread][i / width][i % width] = value_of(type, bits);
        }
    }
}

static result_row *add_row(checks *c, const char *call, weft_type type, double ulps) {
    WF_EXPECT(c->t, c->count < MAX_ROWS);
    c->rows[c->count] = (result_row){call, type, .ulps = ulps};
    return &c->rows[c->count++];
}

typedef integer host_char, host_uchar, host_short, host_ushort, host_int, host_uint, host_long,
    host_ulong;
typedef double host_half, host_float, host_double;
#define TYPE_char WEFT_TYPE_I8
#define TYPE_uchar WEFT_TYPE_U8
#define TYPE_short WEFT_TYPE_I16
#define TYPE_ushort WEFT_TYPE_U16
#define TYPE_int WEFT_TYPE_I32
#define TYPE_uint WEFT_TYPE_U32
#define TYPE_long WEFT_TYPE_I64
#define TYPE_ulong WEFT_TYPE_U64
#define TYPE_half WEFT_TYPE_F16
#define TYPE_float WEFT_TYPE_F32
#define TYPE_double WEFT_TYPE_F64

/* What references may use. */
#define BITS bits_in(TYPE_given)
#define BITS_OF(value) ((uint64_t)(value) << (64 - BITS) >> (64 - BITS))
#define rounded(value, to_whole) round_as(row->type, (real)(value), to_whole)
#define saturated(value) rounded(value, truncl)

#define GIVEN(T, N, kind)                                                                          \
    {                                                                                              \
        enum { WIDTH = (N) };                                                                      \
        typedef host_##T host_given;                                                               \
        const weft_type TYPE_given = TYPE_##T;                                                     \
        make_operands(c, TYPE_given, WIDTH, kind);
#define CHECK(R, M, ulps, call, reference)                                                         \
    for (int n = 0; n < (M); n++) {                                                                \
        result_row *row = add_row(c, #call, TYPE_##R, ulps);                                       \
        for (int thread = 0; thread < THREADS; thread++) {                                         \
            const real *X = c->operands[thread][0], *Y = c->operands[thread][1],                   \
                       *Z = c->operands[thread][2];                                                \
            __attribute__((unused)) host_given x = (host_given)X[n], y = (host_given)Y[n],         \
                                               z = (host_given)Z[n];                               \
            host_##R want = (host_##R)(reference);                                                 \
            row->want[thread] =                                                                    \
                wf_is_float(row->type) ? (real)want : value_of(row->type, (uint64_t)want);         \
        }                                                                                          \
    }

static bool is_right(const result_row *row, real got, real want) {
    if (!row->ulps || !isfinite(want)) {
        return isnan(want) ? isnan(got) : got == want && !signbit(got) == !signbit(want);
    }
    return fabsl(got - want) <= row->ulps * wf_ulp(row->type, (double)want);
}

/* These check Weft's built-ins alone, since vendors' own differ from the standard at the edges. */
static void run_checks(wf_test *t, const char *name, void (*add)(checks *c)) {
    checks *c = wf_scratch(t, sizeof *c);
    c->t = t;
    add(c);
    weft_kernel *kernel = wf_c_kernel(
        t, name, 0, (weft_kernel_options){.group_size = {THREADS / 4}, .unchecked = true});
    weft_view out = wf_output(t, c->count * sizeof *c->in);
    WF_CALL(t, kernel, weft_grid1(4), WF_POINTER(out),
            WF_POINTER(wf_input(t, c->in, c->in_count * sizeof *c->in)));
    const uint64_t *results = wf_fetch(t, out);
    for (size_t i = 0; i < c->count * THREADS; i++) {
        const result_row *row = &c->rows[i / THREADS];
        real got = value_of(row->type, results[i]), want = row->want[i % THREADS];
        if (!is_right(row, got, want)) {
            wf_test_fail(t, "%s is %.21Lg, not %.21Lg, in row %zu of work-item %zu", row->call, got,
                         want, i / THREADS, i % THREADS);
        }
    }
}

/* NOLINTBEGIN(bugprone-narrowing-conversions): references compute in double. */
static void add_integers(checks *c) {
    INTEGER_CHECKS
}

static void add_floats(checks *c) {
    FLOAT_CHECKS
}

static void add_doubles(checks *c) {
    DOUBLE_CHECKS
}

static void add_halves(checks *c) {
    HALF_CHECKS
}
/* NOLINTEND(bugprone-narrowing-conversions) */

static void integers(wf_test *t) {
    run_checks(t, "builtins_integer.cl", add_integers);
}

static void floats(wf_test *t) {
    run_checks(t, "builtins_float.cl", add_floats);
}

static void doubles(wf_test *t) {
    run_checks(t, "builtins_double.cl", add_doubles);
}

static void halves(wf_test *t) {
    run_checks(t, "builtins_half.cl", add_halves);
}

/* ---- Memory and work-items ---- */

enum { GROUPS = 2, ITEMS = 16 * GROUPS, ROW = 32, INPUTS = 8 * ITEMS + 4, COPIED = 21 };

static void fill_loaded(float *row, int thread, const float *in, const uint16_t *half_in) {
    int group = thread / 16, item = thread % 16;
    float own[6];
    for (int n = 0; n < 3; n++) {
        own[n] = (float)(2 + item % 2 * 3 + n);
        own[3 + n] = in[group + 3 * (item % 7 * 3 + n)];
    }
    for (int n = 0; n < ROW; n++) {
        int half = n < 30 ? thread % 2 * 16 + n - 13 : n == 30 ? thread : thread % 8 * 4 + 2;
        row[n] = n < 2    ? own[item % 3 * 2 + n]
                 : n < 10 ? in[8 * thread + n - 1]
                 : n < 14 ? in[4 * (group + 15 - item) + n - 10]
                          : (float)wf_load_real(WEFT_TYPE_F16, half_in, (size_t)half);
    }
}

static void loads_stores_and_copies(wf_test *t) {
    static real (*const roundings[])(real) = {rintl,  rintl,  truncl, ceill,
                                              floorl, floorl, floorl, floorl};
    const float *in = wf_random_values(t, WEFT_TYPE_F32, INPUTS, -70000, 70000);
    const uint16_t *half_in = wf_random_values(t, WEFT_TYPE_F16, INPUTS, -9, 9);
    float rows[ITEMS * ROW], copied[GROUPS * COPIED];
    double stored[ITEMS * ROW];
    uint32_t ids[ITEMS * ROW];
    for (int thread = 0; thread < ITEMS; thread++) {
        fill_loaded(rows + thread * ROW, thread, in, half_in);
        const uint32_t size[] = {4, 2, 2}, groups[] = {GROUPS, 1, 1};
        const uint32_t item[] = {thread % 4, thread / 4 % 2, thread / 8 % 2};
        for (int n = 0; n < ROW; n++) {
            uint32_t axis = (uint32_t)n / 8 % 3, group = axis ? 0 : (uint32_t)thread / 16;
            const uint32_t answers[] = {group * size[axis] + item[axis],
                                        groups[axis] * size[axis],
                                        item[axis],
                                        size[axis],
                                        group,
                                        groups[axis],
                                        0,
                                        3};
            ids[thread * ROW + n] = answers[n % 8];
            stored[thread * ROW + n] =
                (double)round_as(WEFT_TYPE_F16, in[4 * thread + n % 4], roundings[n / 4]);
        }
    }
    for (int n = 0; n < GROUPS * COPIED; n++) {
        copied[n] = in[n % 2 + n / 2 * 3];
    }
    WF_EACH_BUILD(kernel, t, "builtins_memory.cl", .group_size = {4, 2, 2},
                  .dynamic_shared_size = COPIED * sizeof *in) {
        weft_view out[] = {wf_output(t, sizeof rows), wf_output(t, ITEMS * ROW * sizeof *half_in),
                           wf_output(t, sizeof ids), wf_output(t, sizeof copied)};
        WF_CALL(t, kernel, weft_grid1(GROUPS), WF_POINTER(out[0]), WF_POINTER(out[1]),
                WF_POINTER(out[2]), WF_POINTER(wf_input(t, in, INPUTS * sizeof *in)),
                WF_POINTER(wf_input(t, half_in, INPUTS * sizeof *half_in)), WF_POINTER(out[3]),
                WF_LOCAL);
        wf_expect_exact(t, "loads", WEFT_TYPE_F32, out[0], rows);
        wf_expect_near(t, "stores of halves", WEFT_TYPE_F16, out[1], stored, (wf_tolerance){0});
        wf_expect_exact(t, "work-item functions", WEFT_TYPE_U32, out[2], ids);
        wf_expect_exact(t, "strided copies", WEFT_TYPE_F32, out[3], copied);
    }
}

/* ---- Atomics ---- */

static void check_atomics(wf_test *t, const char *name, weft_type type) {
    enum { CELLS = 16 };
    size_t size = weft_type_size(type);
    const void *in = wf_random_bytes(t, (2 * CELLS + 1) * size);
    uint64_t first = wf_load_bits(type, in, 2 * CELLS), cells[CELLS];
    uint64_t before[2 * CELLS] = {0}, want[2 * CELLS];
    for (size_t n = 0; n < CELLS; n++) {
        cells[n] = first;
        wf_store_bits(type, before, n, first);
    }
    for (size_t n = 0; n < CELLS; n++) {
        uint64_t x = wf_load_bits(type, in, n), y = wf_load_bits(type, in, CELLS + n);
        cells[0] += x;
        cells[1] -= x;
        cells[2]++;
        cells[3]--;
        cells[4] = (int64_t)x < (int64_t)cells[4] ? x : cells[4];
        cells[5] = (int64_t)x > (int64_t)cells[5] ? x : cells[5];
        cells[6] = x < cells[6] ? x : cells[6];
        cells[7] = x > cells[7] ? x : cells[7];
        cells[8] &= x | y;
        cells[9] |= x & y;
        cells[10] ^= x;
        cells[11] = cells[12] = first + 1;
        cells[13] += cells[14];
        cells[14] = first + 2;
    }
    for (size_t n = 0; n < 2 * CELLS; n++) {
        wf_store_bits(type, want, n, cells[n % CELLS]);
    }
    WF_EACH_BUILD(kernel, t, name, .group_size = {CELLS}) {
        weft_view out = wf_input(t, before, 2 * CELLS * size);
        WF_CALL(t, kernel, weft_grid1(1), WF_POINTER(out),
                WF_POINTER(wf_input(t, in, (2 * CELLS + 1) * size)));
        wf_expect_exact(t, "cells", type, out, want);
    }
}

static void atomics(wf_test *t) {
    check_atomics(t, "builtins_atomics32.cl", WEFT_TYPE_I32);
}

static void wide_atomics(wf_test *t) {
    check_atomics(t, "builtins_atomics64.cl", WEFT_TYPE_I64);
}

const wf_case wf_opencl_builtins_cases[] = {
    WF_CASE(integers, .needs = WEFT_FEATURE_INT64),
    WF_CASE(floats, .needs = WEFT_FEATURE_INT64),
    WF_CASE(doubles, .needs = WEFT_FEATURE_INT64 | WEFT_FEATURE_FLOAT64),
    WF_CASE(halves, .needs = WEFT_FEATURE_INT64 | WEFT_FEATURE_FLOAT16),
    WF_CASE(loads_stores_and_copies, .needs = WEFT_FEATURE_INT64 | WEFT_FEATURE_FLOAT16 |
                                              WEFT_FEATURE_STORAGE16 | WEFT_FEATURE_SHARED_LAYOUT),
    WF_CASE(atomics, .needs = WEFT_FEATURE_INT64),
    WF_CASE(wide_atomics, .needs = WEFT_FEATURE_ATOMIC_INT64 | WEFT_FEATURE_SHARED_LAYOUT),
    {0},
};
