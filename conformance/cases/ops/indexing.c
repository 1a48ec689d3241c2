/* Gather, scatter, random numbers, and matrix products of tensors. */
#include "conformance/cases/ops/mirror.h"

#include <math.h>
#include <string.h>

/* ---- Gather and scatter ---- */

/* Bits of a variant. The table is [2, rows, columns], and is indexed by rows unless BY_COLUMNS. */
enum { BY_COLUMNS = 1, SHARED_INDICES = 2, STRIDED = 4, LONG_INDICES = 8, FEW = 16 };

typedef struct operands {
    wf_mirrored table, walked, indices;
    int axis;
} operands;

/* Some of the indices are outside the axis, on either side. */
static operands make_operands(wf_test *t, const wf_shape *s) {
    const bool strided = s->variant & STRIDED;
    uint64_t shape[] = {2, s->rows, s->columns};
    operands o = {.axis = s->variant & BY_COLUMNS ? 2 : 1};
    o.table = wf_mirror(t, s->type, 3, shape, strided, s->skew);
    const uint64_t extent = shape[o.axis];
    shape[o.axis] = s->variant & FEW ? 3 : extent + extent / 2;
    o.walked = wf_mirror(t, s->type, 3, shape, strided, s->skew);
    shape[3 - o.axis] = s->variant & SHARED_INDICES ? 1 : shape[3 - o.axis];
    o.indices = wf_mirror(t, s->variant & LONG_INDICES ? WEFT_TYPE_I64 : WEFT_TYPE_I32, 3, shape,
                          strided, 0);
    wf_mirror_integers(t, &o.indices, -1, (int64_t)extent + 1);
    return o;
}

/* The places of element i and of its partner, which is SIZE_MAX if it has none. */
static size_t find_pair(const operands *o, uint64_t i, size_t *partner) {
    uint64_t at[3];
    wf_unravel(&o->walked.tensor, i, at);
    const size_t place = wf_place_in(&o->walked, at);
    at[o->axis] =
        wf_load_bits(o->indices.tensor.type, o->indices.host, wf_place_in(&o->indices, at));
    *partner = at[o->axis] < o->table.tensor.shape[o->axis] ? wf_place_in(&o->table, at) : SIZE_MAX;
    return place;
}

static char *element_of(const wf_mirrored *m, size_t place) {
    return (char *)m->host + place * weft_type_size(m->tensor.type);
}

static void check_gather(wf_test *t, const wf_shape *shape) {
    const operands o = make_operands(t, shape);
    const size_t size = weft_type_size(shape->type);
    WF_OK(t, weft_tensor_gather(t->queue, o.walked.tensor, o.table.tensor, o.indices.tensor,
                                o.axis - 3));
    static const char zero[16];
    for (uint64_t i = 0; i < weft_tensor_count(o.walked.tensor); i++) {
        size_t partner = 0, place = find_pair(&o, i, &partner);
        memcpy(element_of(&o.walked, place),
               partner == SIZE_MAX ? zero : element_of(&o.table, partner), size);
    }
    wf_expect_mirrored(t, "gathered", &o.walked);
}

/* Of the elements for one place, the host keeps the device's choice, if that is any of them. */
static void check_scatter(wf_test *t, const wf_shape *shape) {
    const operands o = make_operands(t, shape);
    const size_t size = weft_type_size(shape->type);
    WF_OK(t,
          weft_tensor_scatter(t->queue, o.table.tensor, o.walked.tensor, o.indices.tensor, o.axis));
    const char *got = wf_fetch(t, o.table.storage);
    bool *settled = wf_scratch(t, o.table.storage.size / size);
    for (uint64_t i = 0; i < weft_tensor_count(o.walked.tensor); i++) {
        size_t partner = 0, place = find_pair(&o, i, &partner);
        if (partner != SIZE_MAX && !settled[partner]) {
            memcpy(element_of(&o.table, partner), element_of(&o.walked, place), size);
            settled[partner] =
                memcmp(got + partner * size, element_of(&o.walked, place), size) == 0;
        }
    }
    wf_expect_mirrored(t, "scattered", &o.table);
}

/* Floats are small whole numbers, whose sums are exact in any order. Integers have any bits. */
static void check_scatter_add(wf_test *t, const wf_shape *shape) {
    const operands o = make_operands(t, shape);
    const size_t parts = shape->type == WEFT_TYPE_C64 ? 2 : 1;
    const weft_type type = parts == 2 ? WEFT_TYPE_F32 : shape->type;
    if (wf_is_float(type)) {
        wf_mirror_integers(t, &o.table, 1, 8);
        wf_mirror_integers(t, &o.walked, 1, 8);
    }
    WF_OK(t, weft_tensor_scatter_add(t->queue, o.table.tensor, o.walked.tensor, o.indices.tensor,
                                     o.axis));
    for (uint64_t i = 0; i < parts * weft_tensor_count(o.walked.tensor); i++) {
        size_t partner = 0, from = parts * find_pair(&o, i / parts, &partner) + i % parts;
        const size_t to = parts * partner + i % parts;
        if (partner != SIZE_MAX && wf_is_float(type)) {
            wf_store_real(type, o.table.host, to,
                          wf_load_real(type, o.table.host, to) +
                              wf_load_real(type, o.walked.host, from));
        } else if (partner != SIZE_MAX) {
            wf_store_bits(type, o.table.host, to,
                          wf_load_bits(type, o.table.host, to) +
                              wf_load_bits(type, o.walked.host, from));
        }
    }
    wf_expect_mirrored(t, "sums", &o.table);
}

static void gather(wf_test *t) {
    WF_CHECK_SHAPES(t, check_gather, {WEFT_TYPE_F32, 300, 64, .variant = SHARED_INDICES},
                    {WEFT_TYPE_F16, 33, 260, .variant = SHARED_INDICES, WF_AS_GPU},
                    {WEFT_TYPE_F32, 0, 7, .variant = FEW}, {WEFT_TYPE_F32, 7, 0, .variant = FEW},
                    {WEFT_TYPE_C64, 37, 41, .variant = BY_COLUMNS | STRIDED | LONG_INDICES},
                    {WEFT_TYPE_I8, 37, 41, .skew = 1, .variant = STRIDED, WF_IN_WORDS},
                    {WEFT_TYPE_F32, 900, 64, .variant = SHARED_INDICES | FEW, WF_IN_PIECES},
                    {WEFT_TYPE_F32, 1, 40000, .variant = BY_COLUMNS, WF_IN_PIECES});
}

static void scatter(wf_test *t) {
    WF_CHECK_SHAPES(t, check_scatter, {WEFT_TYPE_F32, 300, 64, .variant = SHARED_INDICES},
                    {WEFT_TYPE_BF16, 37, 41, .skew = 1, .variant = STRIDED, WF_IN_WORDS},
                    {WEFT_TYPE_F64, 1, 20000, .variant = BY_COLUMNS, WF_IN_PIECES});
}

static void scatter_add(wf_test *t) {
    WF_CHECK_SHAPES(t, check_scatter_add, {WEFT_TYPE_F32, 300, 64, .variant = SHARED_INDICES},
                    {WEFT_TYPE_F16, 300, 64, .variant = SHARED_INDICES},
                    {WEFT_TYPE_I64, 37, 41, .variant = BY_COLUMNS | STRIDED},
                    {WEFT_TYPE_C64, 37, 41, .skew = 0},
                    {WEFT_TYPE_U32, 1, 40000, .variant = BY_COLUMNS, WF_IN_PIECES});
}

static void scatter_add_f64(wf_test *t) {
    WF_CHECK_SHAPES(t, check_scatter_add, {WEFT_TYPE_F64, 37, 41, .skew = 0});
}

static weft_tensor vector_of(wf_test *t, weft_type type, const void *data, uint64_t count) {
    return weft_tensor_of(wf_input(t, data, count * weft_type_size(type)), type, 1, &count);
}

/* One by one, a sum in f16 would stop growing at 2048. */
static void narrow_sums_round_once(wf_test *t) {
    const uint16_t zero = 0, one = 0x3c00, want = 0x6c00;
    const weft_tensor sum = vector_of(t, WEFT_TYPE_F16, &zero, 1);
    const weft_tensor indices = vector_of(t, WEFT_TYPE_U8, wf_scratch(t, 4096), 4096);
    WF_OK(t,
          weft_tensor_scatter_add(t->queue, sum, vector_of(t, WEFT_TYPE_F16, &one, 1), indices, 0));
    wf_expect_exact(t, "the sum", WEFT_TYPE_F16, weft_tensor_view(sum), &want);
}

static void in_place_with_a_length(wf_test *t) {
    const int32_t values[] = {10, 20, 30, 40}, order[] = {3, 0, 1, 2}, three = 3;
    const int32_t gathered[] = {40, 10, 20, 40}, scattered[] = {10, 20, 20, 40};
    const weft_tensor data = vector_of(t, WEFT_TYPE_I32, values, 4);
    weft_tensor indices = vector_of(t, WEFT_TYPE_I32, order, 4);
    indices.length = wf_input(t, &three, sizeof three);
    WF_OK(t, weft_tensor_gather(t->queue, data, data, indices, 0));
    wf_expect_exact(t, "gathered", WEFT_TYPE_I32, weft_tensor_view(data), gathered);
    WF_OK(t, weft_tensor_scatter(t->queue, data, data, indices, 0));
    wf_expect_exact(t, "scattered", WEFT_TYPE_I32, weft_tensor_view(data), scattered);
}

static void converts(wf_test *t) {
    const uint16_t halves[] = {0x3c00, 0xc000};
    const uint64_t order[] = {1, 1ULL << 32, 0};
    const float want[] = {-2, 0, 1};
    const weft_tensor out = vector_of(t, WEFT_TYPE_F32, NULL, 3);
    WF_OK(t, weft_tensor_gather(t->queue, out, vector_of(t, WEFT_TYPE_F16, halves, 2),
                                vector_of(t, WEFT_TYPE_U64, order, 3), 0));
    wf_expect_exact(t, "gathered", WEFT_TYPE_F32, weft_tensor_view(out), want);
}

/* ---- Random numbers ---- */

static void philox(uint64_t seed, uint64_t counter, uint32_t words[4]) {
    uint32_t key[] = {(uint32_t)seed, (uint32_t)(seed >> 32)};
    const uint32_t start[] = {(uint32_t)counter, (uint32_t)(counter >> 32), 0, 0};
    memcpy(words, start, sizeof start);
    for (int round = 0; round < 10; round++, key[0] += 0x9e3779b9, key[1] += 0xbb67ae85) {
        const uint64_t a = 0xd2511f53ULL * words[0], b = 0xcd9e8d57ULL * words[2];
        const uint32_t next[] = {(uint32_t)(b >> 32) ^ words[1] ^ key[0], (uint32_t)b,
                                 (uint32_t)(a >> 32) ^ words[3] ^ key[1], (uint32_t)a};
        memcpy(words, next, sizeof next);
    }
}

/* The answer that its authors publish for a counter and a key of zeros. */
static void known_answer(wf_test *t) {
    const uint32_t want[] = {0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8};
    const weft_tensor out = vector_of(t, WEFT_TYPE_U32, NULL, 4);
    WF_OK(t, weft_tensor_random(t->queue, out, NULL));
    wf_expect_exact(t, "words", WEFT_TYPE_U32, weft_tensor_view(out), want);
}

/* The counter carries into its second word on the way. */
static void check_uniform(wf_test *t, const wf_shape *s) {
    const bool floats = wf_is_float(s->type);
    const weft_random_options options = {floats ? WEFT_RANDOM_UNIFORM : WEFT_RANDOM_BITS,
                                         0x123456789abcdef0, .first = (4ULL << 32) - 400};
    const int kept = s->type == WEFT_TYPE_F32    ? 24
                     : s->type == WEFT_TYPE_F16  ? 11
                     : s->type == WEFT_TYPE_BF16 ? 8
                                                 : 32;
    const wf_mirrored out =
        wf_mirror(t, s->type, WEFT_SHAPE(s->rows, s->columns), s->variant & STRIDED, s->skew);
    WF_OK(t, weft_tensor_random(t->queue, out.tensor, &options));
    for (uint64_t i = 0; i < s->rows * s->columns; i++) {
        uint32_t words[4];
        uint64_t at[2];
        philox(options.seed, (options.first + i) / 4, words);
        wf_unravel(&out.tensor, i, at);
        if (floats) {
            wf_store_real(s->type, out.host, wf_place_in(&out, at),
                          ldexp(words[i % 4] >> (32 - kept), -kept));
        } else {
            wf_store_bits(s->type, out.host, wf_place_in(&out, at), words[i % 4]);
        }
    }
    wf_expect_mirrored(t, "numbers", &out);
}

static void uniform(wf_test *t) {
    WF_CHECK_SHAPES(t, check_uniform, {WEFT_TYPE_U32, 1, 40001, WF_IN_PIECES},
                    {WEFT_TYPE_F32, 37, 41, .variant = STRIDED},
                    {WEFT_TYPE_F16, 1, 4099, .skew = 0},
                    {WEFT_TYPE_BF16, 1, 999, .skew = 1, WF_IN_WORDS});
}

/* They are Box and Muller's transform of the words, and have the same bits on every device. */
static void normal(wf_test *t) {
    enum { COUNT = 1 << 18 };
    const weft_random_options options = {WEFT_RANDOM_NORMAL, .seed = 7};
    const weft_tensor out = vector_of(t, WEFT_TYPE_F32, NULL, COUNT);
    WF_OK(t, weft_tensor_random(t->queue, out, &options));
    double *want = wf_doubles(t, COUNT);
    for (size_t i = 0; i < COUNT; i += 2) {
        uint32_t words[4];
        philox(options.seed, i / 4, words);
        const uint32_t odd = words[i % 4] | 1;
        const uint32_t cut = odd & (0xffffff00 >> __builtin_clz(odd));
        const double radius = sqrt(-2 * log(ldexp(cut, -32)));
        const double angle = 8 * atan(1) * ldexp(words[i % 4 + 1] >> 6 | 1, -26);
        want[i] = radius * cos(angle);
        want[i + 1] = radius * sin(angle);
    }
    wf_expect_near(t, "numbers", WEFT_TYPE_F32, weft_tensor_view(out), want,
                   (wf_tolerance){.relative = 4 * wf_epsilon(WEFT_TYPE_F32)});
    const uint32_t *bits = wf_fetch(t, weft_tensor_view(out));
    uint32_t hash = 0;
    for (size_t i = 0; i < COUNT; i++) {
        hash = hash * 31 + bits[i];
    }
    WF_EQUAL(t, hash, 2346344547);
}

/* ---- Matrix products ---- */

/* More bits of a variant. The batch is [3, 2], or with LONG_BATCH [17, 2]. */
enum { SHARED_B = 1, HALF_SHARED_A = 2, LONG_BATCH = 8, FINISHED = 16, NO_DEPTH = 32 };

/* The elements are small whole numbers, so every sum is exact. */
static void check_product(wf_test *t, const wf_shape *s) {
    const uint64_t outer = s->variant & LONG_BATCH ? 17 : 3, m = s->rows % 50, n = s->columns % 200;
    const uint64_t k = s->variant & NO_DEPTH ? 0 : 24, one_b = s->variant & SHARED_B;
    const bool strided = s->variant & STRIDED, finished = s->variant & FINISHED;
    const wf_mirrored a = wf_mirror(
        t, s->type, WEFT_SHAPE(outer, s->variant & HALF_SHARED_A ? 1 : 2, m, k), strided, s->skew);
    const wf_mirrored b =
        wf_mirror(t, s->type, WEFT_SHAPE(one_b ? 1 : outer, one_b ? 1 : 2, k, n), strided, 0);
    const wf_mirrored c = wf_mirror(t, s->type, WEFT_SHAPE(outer, 2, m, n), strided, 0);
    const wf_mirrored bias = wf_mirror(t, s->type, 1, &n, strided, 0);
    const wf_mirrored *all[] = {&a, &b, &c, &bias};
    for (size_t i = 0; i < WF_LENGTH(all); i++) {
        wf_mirror_integers(t, all[i], 0, 3);
    }
    const weft_tensor_matmul_options options = {.beta = 2, bias.tensor, "x + 1"};
    WF_OK(t,
          weft_tensor_matmul(t->queue, c.tensor, a.tensor, b.tensor, finished ? &options : NULL));
    for (uint64_t i = 0; i < weft_tensor_count(c.tensor); i++) {
        uint64_t at[4];
        wf_unravel(&c.tensor, i, at);
        const size_t place = wf_place_in(&c, at);
        double sum = finished ? 2 * wf_load_real(s->type, c.host, place) + 1 +
                                    wf_load_real(s->type, bias.host, wf_place_in(&bias, at + 3))
                              : 0;
        for (uint64_t j = 0; j < k; j++) {
            const uint64_t in_a[] = {at[0], at[1], at[2], j}, in_b[] = {at[0], at[1], j, at[3]};
            sum += wf_load_real(s->type, a.host, wf_place_in(&a, in_a)) *
                   wf_load_real(s->type, b.host, wf_place_in(&b, in_b));
        }
        wf_store_real(s->type, c.host, place, sum);
    }
    wf_expect_mirrored(t, "the product", &c);
}

static void products(wf_test *t) {
    WF_CHECK_SHAPES(t, check_product, {WEFT_TYPE_F32, 4, 8, .skew = 0},
                    {WEFT_TYPE_F32, 4, 8, .variant = SHARED_B},
                    {WEFT_TYPE_F32, 1, 8, .variant = SHARED_B}, {WEFT_TYPE_F32, 0, 8, .skew = 0},
                    {WEFT_TYPE_F32, 4, 8, .variant = NO_DEPTH},
                    {WEFT_TYPE_F32, 4, 8, .variant = HALF_SHARED_A},
                    {WEFT_TYPE_F32, 4, 8, .variant = HALF_SHARED_A | LONG_BATCH},
                    {WEFT_TYPE_F32, 5, 7, .variant = STRIDED | FINISHED});
}

/* ---- All of them ---- */

static void check_any(wf_test *t, const wf_shape *shape) {
    static wf_check *const checks[] = {check_gather, check_scatter, check_scatter_add,
                                       check_uniform, check_product};
    wf_check *check = checks[(size_t)(shape->variant >> 8) % WF_LENGTH(checks)];
    wf_shape s = *shape;
    if (check == check_product ? !wf_is_float(s.type)
                               : check == check_scatter_add && s.type == WEFT_TYPE_F64) {
        s.type = WEFT_TYPE_F32;
    }
    check(t, &s);
}

static void random_shapes(wf_test *t) {
    wf_check_random(t, check_any, true);
}

static void refusals(wf_test *t) {
    const weft_tensor floats = vector_of(t, WEFT_TYPE_F32, NULL, 6);
    const weft_tensor words = vector_of(t, WEFT_TYPE_U32, NULL, 5);
    const weft_tensor matrix = weft_tensor_reshape(floats, WEFT_SHAPE(2, 3));
    weft_queue *q = t->queue;
    WF_REFUSED(t, weft_tensor_gather(q, floats, floats, floats, 0), WEFT_ERROR_INVALID, "is f32");
    WF_REFUSED(t, weft_tensor_gather(q, floats, floats, words, 0), WEFT_ERROR_INVALID, "broadcast");
    WF_REFUSED(t, weft_tensor_gather(q, words, words, words, 1), WEFT_ERROR_INVALID, "no axis 1");
    WF_REFUSED(t, weft_tensor_scatter(q, floats, floats, words, 0), WEFT_ERROR_INVALID, "[6]");
    WF_REFUSED(t, weft_tensor_random(q, floats, NULL), WEFT_ERROR_INVALID, "must be i32 or u32");
    WF_REFUSED(t, weft_tensor_random(q, words, &(weft_random_options){.first = 2}),
               WEFT_ERROR_INVALID, "multiple of 4");
    WF_REFUSED(t, weft_tensor_matmul(q, matrix, matrix, matrix, NULL), WEFT_ERROR_INVALID,
               "[m, k]");
}

const wf_case wf_ops_indexing_cases[] = {
    WF_CASE(gather),
    WF_CASE(scatter),
    WF_CASE(scatter_add),
    WF_CASE(scatter_add_f64, .needs = WEFT_FEATURE_FLOAT64 | WEFT_FEATURE_ATOMIC_INT64),
    WF_CASE(narrow_sums_round_once),
    WF_CASE(in_place_with_a_length),
    WF_CASE(converts),
    WF_CASE(known_answer),
    WF_CASE(uniform),
    WF_CASE(normal),
    WF_CASE(products),
    WF_CASE(random_shapes),
    WF_CASE(refusals),
    {0},
};
