/* weft_tensor_attention(). Every key and value that it must not read is NaN. */
#include "conformance/cases/ops/layouts.h"

#include <math.h>

#define F16 WEFT_TYPE_F16
#define BF16 WEFT_TYPE_BF16
#define F32 WEFT_TYPE_F32

enum { MAX_BATCH = 3 };
typedef enum bias_kind { NO_BIAS, FLOAT_BIAS, MASK } bias_kind;

typedef struct problem {
    weft_type query_type, type; /* the output has the first */
    uint64_t batch, heads, key_heads, queries, keys, size;
    bool causal, counted;
    int counts[MAX_BATCH];
    uint64_t window, page_size;
    bias_kind bias;
    wf_arrangement arrangement;
    double scale; /* 0 for the default */
    weft_ops_settings settings;
} problem;

typedef struct operands {
    weft_tensor q, k, v;
    weft_tensor_attention_options options;
    double *queries, *keys, *values, *bias; /* as if there were no pages, and no broadcast */
} operands;

static int64_t keys_of(const problem *p, uint64_t sequence) {
    return (int64_t)(p->counted ? fmin(fmax(p->counts[sequence], 0), (double)p->keys)
                                : (double)p->keys);
}

/* The pages lie in reverse order. Each sequence's second one is not there, and so holds zeros. */
static weft_tensor make_cache(wf_test *t, const problem *p, double range, double **logical) {
    const uint64_t rows = p->page_size ? p->page_size : p->keys, blocks = p->keys / rows;
    const uint64_t count = p->batch * p->key_heads * p->keys * p->size;
    double *stored = wf_doubles(t, count);
    *logical =
        wf_values_of(t, wf_arranged_random(t, p->type, WF_DENSE, -range, range, WEFT_SHAPE(count)));
    for (uint64_t i = 0; i < count; i++) {
        uint64_t key = i / p->size % p->keys, head = i / p->size / p->keys % p->key_heads;
        uint64_t sequence = i / p->size / p->keys / p->key_heads;
        uint64_t page = p->page_size ? (p->batch - sequence) * blocks - 1 - key / rows : sequence;
        bool missing = key / rows == 1;
        stored[((page * p->key_heads + head) * rows + key % rows) * p->size + i % p->size] =
            missing || (int64_t)key >= keys_of(p, sequence) ? NAN : (*logical)[i];
        (*logical)[i] = missing ? 0 : (*logical)[i];
    }
    return wf_arranged(t, p->type, p->arrangement, stored,
                       WEFT_SHAPE(p->batch * blocks, p->key_heads, rows, p->size));
}

static weft_tensor make_pages(wf_test *t, const problem *p) {
    const uint64_t blocks = p->keys / p->page_size, count = p->batch * blocks;
    double *pages = wf_doubles(t, count);
    for (uint64_t i = 0; i < count; i++) {
        pages[i] = i % blocks != 1 ? (double)(count - 1 - i) : i == 1 ? -1 : (double)count;
    }
    return wf_arranged(t, WEFT_TYPE_I32, p->arrangement, pages, WEFT_SHAPE(p->batch, blocks));
}

/* A mask serves all heads, and a bias all sequences. The first query sees nothing through either.
 */
static void make_bias(wf_test *t, const problem *p, operands *o) {
    const bool mask = p->bias == MASK;
    const uint64_t count = (mask ? p->batch : p->heads) * p->queries * p->keys;
    double *values = wf_doubles(t, count);
    for (uint64_t i = 0; i < count; i++) {
        bool hidden = i < p->keys || wf_random_below(t, 4) == 0;
        values[i] = mask ? !hidden : hidden ? -INFINITY : wf_random_real(t, -4, 4);
    }
    o->options.bias =
        wf_arranged(t, mask ? WEFT_TYPE_BOOL8 : p->query_type, p->arrangement, values,
                    WEFT_SHAPE(mask ? p->batch : 1, mask ? 1 : p->heads, p->queries, p->keys));
    o->bias =
        wf_values_of(t, weft_tensor_broadcast(o->options.bias,
                                              WEFT_SHAPE(p->batch, p->heads, p->queries, p->keys)));
}

static operands make_operands(wf_test *t, const problem *p) {
    operands o = {.options = {p->scale != 0 ? &p->scale : NULL, p->causal, .window = p->window}};
    const uint64_t shape[] = {p->batch, p->heads, p->queries, p->size};
    /* Matrix units round the queries to the type of the keys, so these are exact in that. */
    o.queries = wf_values_of(
        t, wf_arranged_random(t, p->query_type == F32 ? p->type : BF16, WF_DENSE, -3, 3, 4, shape));
    o.q = wf_arranged(t, p->query_type, p->arrangement, o.queries, 4, shape);
    o.k = make_cache(t, p, 3, &o.keys);
    o.v = make_cache(t, p, 1, &o.values);
    if (p->counted) {
        const double counts[] = {p->counts[0], p->counts[1], p->counts[2]};
        o.options.key_counts =
            wf_arranged(t, WEFT_TYPE_I32, p->arrangement, counts, WEFT_SHAPE(p->batch));
    }
    if (p->page_size) {
        o.options.pages = make_pages(t, p);
    }
    if (p->bias) {
        make_bias(t, p, &o);
    }
    return o;
}

static double score_of(const problem *p, const operands *o, uint64_t row, const double *key_row,
                       int64_t key) {
    int64_t count = keys_of(p, row / p->queries / p->heads);
    int64_t own = count - (int64_t)(p->queries - row % p->queries);
    if (key >= count || (p->causal && key > own) ||
        (p->window && key <= own - (int64_t)p->window)) {
        return -INFINITY;
    }
    double score = 0, bias = p->bias ? o->bias[row * p->keys + (uint64_t)key] : 0;
    for (uint64_t i = 0; i < p->size; i++) {
        score += o->queries[row * p->size + i] * key_row[i];
    }
    score *= p->scale != 0 ? p->scale : 1 / sqrt((double)p->size);
    return score + (p->bias == MASK ? log(bias) : bias);
}

static void expect_row(const problem *p, const operands *o, uint64_t row, double *scores,
                       double *want, double *bounds) {
    const uint64_t first = row / p->queries / (p->heads / p->key_heads) * p->keys * p->size;
    double largest = -INFINITY, total = 0;
    for (uint64_t key = 0; key < p->keys; key++) {
        scores[key] = score_of(p, o, row, o->keys + first + key * p->size, (int64_t)key);
        largest = fmax(largest, scores[key]);
    }
    for (uint64_t key = 0; key < p->keys && isfinite(largest); key++) {
        total += scores[key] = exp(scores[key] - largest);
    }
    const double rounding = wf_ulp(p->type, 1); /* of the weights, before they multiply */
    for (uint64_t i = 0; i < p->keys * p->size && total > 0; i++) {
        double term = scores[i / p->size] / total * o->values[first + i];
        want[i % p->size] += term;
        bounds[i % p->size] += fabs(term) * rounding;
    }
}

static void check(wf_test *t, problem p) {
    const size_t mark = wf_mark(t), rows = p.batch * p.heads * p.queries;
    wf_context(t, "%d queries on %d keys of %d in %s, schedule %d", (int)p.queries, (int)p.keys,
               (int)p.size, weft_type_name(p.type), (int)p.settings.schedule);
    wf_configure(t, p.settings);
    const operands o = make_operands(t, &p);
    weft_tensor out = wf_arranged(t, p.query_type, p.arrangement, NULL, 4, o.q.shape);
    WF_OK(t, weft_tensor_attention(t->queue, out, o.q, o.k, o.v, &o.options));
    double *want = wf_doubles(t, rows * p.size), *bounds = wf_doubles(t, rows * p.size);
    double *scores = wf_doubles(t, p.keys);
    for (size_t row = 0; row < rows; row++) {
        expect_row(&p, &o, row, scores, want + row * p.size, bounds + row * p.size);
    }
    wf_expect_tensor(t, "the result", out, want,
                     (wf_tolerance){.absolute = 1e-5, .ulps = 1, .each = bounds});
    wf_release_since(t, mark);
}

#define COUNTS(...) .counted = true, .counts = {__VA_ARGS__}

/* Counts that are negative, zero, ragged or above the capacity. */
static void decoding(wf_test *t) {
    check(t, (problem){F32, F16, 1, 8, 2, 1, 2100, 128, COUNTS(1031), WF_AS_GPU});
    check(t, (problem){F32, F16, 1, 8, 2, 1, 2100, 128, COUNTS(1), WF_AS_GPU});
    check(t, (problem){F32, F16, 1, 3, 1, 1, 9000, 72, COUNTS(9001), WF_AS_GPU});
    check(t, (problem){F32, F16, 2, 1, 1, 1, 700, 128, COUNTS(0, 699), WF_AS_GPU});
    check(t, (problem){F16, F16, 3, 6, 2, 2, 100, 64, .causal = true, COUNTS(70, -5, 1),
                       .arrangement = WF_INTERLEAVED, .scale = -0.3});
}

static void prefill(wf_test *t) {
    check(t, (problem){F32, F16, 2, 6, 2, 50, 400, 56, .causal = true, COUNTS(333, 20),
                       .arrangement = WF_INTERLEAVED});
    check(t, (problem){F16, F16, 1, 3, 1, 7, 1100, 64, .causal = true, COUNTS(600),
                       .arrangement = WF_PADDED});
    check(t, (problem){F16, BF16, 2, 3, 1, 30, 90, 24, .causal = true, COUNTS(77, 0)});
}

/* With no counts, Hopper's tensor copies follow these strides. */
static void strides(wf_test *t) {
    problem p = {F16, F16, 1, 4, 2, 40, 150, 64, .arrangement = WF_INTERLEAVED};
    check(t, p);
    p.batch = 2;
    check(t, p);
    p.arrangement = WF_PADDED;
    check(t, p);
    p.arrangement = WF_BACKWARDS;
    check(t, p);
}

/* Each of the three kernels, with all the options at once. */
static void windows_biases_and_pages(wf_test *t) {
    check(t, (problem){F16, F16, 2, 4, 2, 3, 720, 64, .causal = true, COUNTS(700, 31),
                       .window = 650, .page_size = 24, MASK, WF_AS_GPU});
    check(t, (problem){F32, F16, 2, 2, 1, 90, 320, 64, .causal = true, COUNTS(300, 95),
                       .window = 70, .page_size = 16, FLOAT_BIAS, .scale = -0.2, WF_AS_GPU});
    check(t, (problem){F32, F32, 2, 2, 1, 40, 70, 16, COUNTS(66, 45), .window = 9, .page_size = 7,
                       MASK, WF_BACKWARDS, WF_IN_WORDS});
}

static void head_size_256(wf_test *t) {
    check(t, (problem){F32, F32, 1, 2, 1, 1, 600, 256, COUNTS(555), WF_AS_GPU});
    check(t, (problem){BF16, BF16, 1, 2, 1, 40, 100, 200, .causal = true, WF_AS_GPU});
}

/* The sequences, the key heads, the heads of one key head, and the queries are cut in turn. */
static void pieces(wf_test *t) {
    check(t, (problem){F32, F16, 2, 4, 2, 270, 180, 64, .causal = true, COUNTS(180, 150),
                       .bias = MASK, WF_IN_PIECES});
}

/* The heads of one query fill more than a tile. */
static void many_heads_on_one(wf_test *t) {
    check(t, (problem){F32, F16, 1, 150, 1, 3, 80, 56, .causal = true, COUNTS(66), .window = 50,
                       .page_size = 8, FLOAT_BIAS, WF_AS_GPU});
}

static void random_shapes(wf_test *t) {
    for (long left = wf_random_rounds(); left > 0; left--) {
        problem p = {F32, F16, 1 + wf_random_below(t, MAX_BATCH), .size = 56, .counted = true};
        p.key_heads = 1 + wf_random_below(t, 2);
        p.heads = p.key_heads * wf_random_extent(t, 9);
        p.queries = wf_random_extent(t, 400 / p.heads);
        p.keys = wf_random_extent(t, 20000 / (p.heads * p.queries + 20)) + 1;
        for (int i = 0; i < MAX_BATCH; i++) {
            p.counts[i] = (int)wf_random_below(t, (uint32_t)p.keys + 2);
        }
        p.causal = wf_random_below(t, 4) != 0;
        p.window = wf_random_below(t, 2) ? 0 : wf_random_extent(t, p.keys);
        p.arrangement = (wf_arrangement)wf_random_below(t, WF_BY_COLUMNS);
        p.settings.schedule = left % 2 ? WEFT_SCHEDULE_AUTO : WEFT_SCHEDULE_GPU;
        check(t, p);
    }
}

static void output_over_queries(wf_test *t) {
    weft_tensor q = wf_arranged_random(t, F16, WF_DENSE, -1, 1, WEFT_SHAPE(2, 64));
    weft_tensor v = wf_arranged_random(t, F16, WF_DENSE, -1, 1, WEFT_SHAPE(64));
    WF_OK(t, weft_tensor_attention(t->queue, q, q, weft_tensor_select(q, 0, 1), v, NULL));
    wf_expect_tensor(t, "the result", q, wf_values_of(t, weft_tensor_broadcast(v, 2, q.shape)),
                     (wf_tolerance){0});
}

static void refusals(wf_test *t) {
    weft_tensor out = wf_arranged(t, F16, WF_DENSE, NULL, WEFT_SHAPE(2, 4, 1, 64));
    weft_tensor k = wf_arranged(t, F16, WF_DENSE, NULL, WEFT_SHAPE(2, 3, 600, 64));
    weft_tensor two = weft_tensor_slice(k, 1, 0, 2, 1);
    weft_tensor counts = wf_arranged(t, WEFT_TYPE_U32, WF_DENSE, NULL, WEFT_SHAPE(3));
#define REFUSED(k, v, status, words, ...)                                                          \
    WF_REFUSED(t,                                                                                  \
               weft_tensor_attention(t->queue, out, out, k, v,                                     \
                                     &(weft_tensor_attention_options){__VA_ARGS__}),               \
               WEFT_ERROR_##status, words)
    REFUSED(k, k, INVALID, "heads", 0);
    REFUSED(two, k, INVALID, "v has the shape", 0);
    REFUSED(two, weft_tensor_as(two, BF16), INVALID, "v is bf16", 0);
    REFUSED(weft_tensor_slice(two, -1, 0, 32, 1), two, INVALID, "k has the shape", 0);
    REFUSED(two, two, INVALID, "key_counts has the shape", .key_counts = counts);
    REFUSED(two, two, INVALID, "pages", .pages = weft_tensor_as(counts, F32));
    REFUSED(two, two, INVALID, "the bias has the shape", .bias = out);
    REFUSED(two, two, INVALID, "scale", .scale = &(double){NAN});
    REFUSED(two, two, UNSUPPORTED, "reserved", .reserved = {1});
    wf_configure(t, (weft_ops_settings){.max_binding_size = 65536});
    REFUSED(two, two, UNSUPPORTED, "one head of k", 0);
    wf_expect_filled(t, "the output", weft_tensor_view(out), WF_POISON);
}

const wf_case wf_ops_attention_cache_cases[] = {
    WF_CASE(decoding),
    WF_CASE(prefill),
    WF_CASE(strides),
    WF_CASE(windows_biases_and_pages),
    WF_CASE(head_size_256),
    WF_CASE(pieces),
    WF_CASE(output_over_queries),
    WF_CASE(many_heads_on_one),
    WF_CASE(refusals),
    WF_CASE(random_shapes),
    {0},
};
