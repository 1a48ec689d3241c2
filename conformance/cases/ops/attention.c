#include "conformance/cases/ops/support.h"

#include <math.h>

typedef struct problem {
    weft_type type;
    size_t heads, key_heads, queries, keys, head_size;
    bool causal;
    double scale; /* 0 for the default */
    uint32_t skew;
    weft_ops_settings settings;
} problem;

/* One row of the result, and for each element the sum of its terms' sizes. */
static void attend_row(const problem *p, const double *query, const double *keys,
                       const double *values, size_t visible, double *weights, double *want,
                       double *bounds) {
    double scale = p->scale != 0 ? p->scale : 1 / sqrt((double)p->head_size);
    double largest = -INFINITY, total = 0;
    for (size_t j = 0; j < visible; j++) {
        weights[j] = 0;
        for (size_t d = 0; d < p->head_size; d++) {
            weights[j] += scale * query[d] * keys[j * p->head_size + d];
        }
        largest = fmax(largest, weights[j]);
    }
    for (size_t j = 0; j < visible; j++) {
        total += weights[j] = exp(weights[j] - largest);
    }
    for (size_t i = 0; i < visible * p->head_size; i++) {
        double term = weights[i / p->head_size] / total * values[i];
        want[i % p->head_size] += term;
        /* Weights are rounded to the type before they multiply. */
        bounds[i % p->head_size] += fabs(term) * wf_ulp(p->type, 1);
    }
}

static void check_once(wf_test *t, problem p) {
    size_t mark = wf_mark(t), size = p.head_size, count = p.heads * p.queries * size;
    wf_context(t, "%s, %zu heads on %zu, %zu queries, %zu keys of %zu%s", weft_type_name(p.type),
               p.heads, p.key_heads, p.queries, p.keys, size, p.causal ? ", causal" : "");
    wf_configure(t, p.settings);
    wf_sample q = wf_random_sample(t, p.type, count, -3, 3, p.skew);
    wf_sample k = wf_random_sample(t, p.type, p.key_heads * p.keys * size, -3, 3, 0);
    wf_sample v = wf_random_sample(t, p.type, k.count, -1, 1, p.skew);
    weft_array out = wf_poisoned(t, p.type, count, p.skew);
    weft_attention_options options = {.queries = p.queries,
                                      .keys = p.keys,
                                      .head_size = size,
                                      .causal = p.causal,
                                      .scale = p.scale != 0 ? &p.scale : NULL};
    WF_OK(t, weft_attention(t->queue, out, q.array, k.array, v.array, &options));

    double *want = wf_doubles(t, count), *bounds = wf_doubles(t, count);
    double *weights = wf_doubles(t, p.keys);
    for (size_t row = 0; row < p.heads * p.queries; row++) {
        size_t first_key = row / p.queries / (p.heads / p.key_heads) * p.keys * size;
        size_t later = p.causal ? p.queries - 1 - row % p.queries : 0;
        attend_row(&p, q.values + row * size, k.values + first_key, v.values + first_key,
                   p.keys > later ? p.keys - later : 0, weights, want + row * size,
                   bounds + row * size);
    }
    wf_expect_near(t, "the result", p.type, out.view, want,
                   (wf_tolerance){.absolute = 1e-5, .ulps = 1, .each = bounds});
    wf_release_since(t, mark);
}

/* A CPU driver has a kernel of its own, and can run a GPU's too. */
static void check(wf_test *t, problem p) {
    check_once(t, p);
    if (weft_device_get_info(t->device)->type == WEFT_DEVICE_CPU) {
        p.settings.schedule = WEFT_SCHEDULE_GPU;
        check_once(t, p);
    }
}

static void head_size_64(wf_test *t) {
    check(t, (problem){WEFT_TYPE_F16, 2, 2, 130, 300, 64, .causal = false});
    check(t, (problem){WEFT_TYPE_F16, 1, 1, 300, 300, 64, .causal = true});
    check(t, (problem){WEFT_TYPE_F16, 1, 1, 200, 70, 64, .causal = true});
    check(t, (problem){WEFT_TYPE_F16, 6, 2, 1, 257, 40, .causal = true, .skew = 3});
    check(t, (problem){WEFT_TYPE_F16, 2, 1, 5, 1, 8, .scale = -0.5});
    check(t, (problem){WEFT_TYPE_F16, 1, 1, 70, 140, 64, .scale = 4}); /* exp() would overflow */
    check(t, (problem){WEFT_TYPE_F16, 2, 2, 3, 0, 64, .causal = false});
    check(t, (problem){WEFT_TYPE_F16, 2, 2, 0, 3, 64, .causal = false});
}

static void head_size_128(wf_test *t) {
    check(t, (problem){WEFT_TYPE_BF16, 2, 1, 131, 270, 128, .causal = true});
    check(t, (problem){WEFT_TYPE_BF16, 1, 1, 65, 129, 96, .causal = false});
}

/* There are so few queries that the keys are split among several groups. */
static void few_queries(wf_test *t) {
    check(t, (problem){WEFT_TYPE_F16, 4, 1, 1, 2500, 40, .causal = true, .skew = 3});
    check(t, (problem){WEFT_TYPE_F16, 1, 1, 60, 520, 64, .causal = true, .scale = 4});
    check(t, (problem){WEFT_TYPE_F16, 1, 1, 700, 600, 8, .causal = true});
}

static void pieces(wf_test *t) {
    check(t, (problem){WEFT_TYPE_F16, 6, 2, 200, 20, 64, WF_IN_PIECES});
    check(t, (problem){WEFT_TYPE_F16, 6, 2, 1, 1000, 16, WF_IN_PIECES});
    check(t, (problem){WEFT_TYPE_F16, 10, 5, 70, 200, 64, .causal = true, WF_IN_PIECES});
}

/* The first key outweighs each of the others 20,000 times, so their weights are subnormal in f16.
 * Together they make up 1% of the result, which is 1 because every value is. */
static void subnormal_weights(wf_test *t) {
    enum { QUERIES = 16, KEYS = 250, SIZE = 64 };
    double *ones = wf_doubles(t, KEYS * SIZE), *keys = wf_doubles(t, KEYS * SIZE);
    for (size_t i = 0; i < KEYS * SIZE; i++) {
        ones[i] = 1;
    }
    keys[0] = log(20000) * sqrt(SIZE);
    weft_array out = wf_poisoned(t, WEFT_TYPE_F16, QUERIES * SIZE, 0);
    wf_configure(t, (weft_ops_settings){0});
    WF_OK(t, weft_attention(t->queue, out,
                            wf_sample_of(t, WEFT_TYPE_F16, ones, QUERIES * SIZE, 0).array,
                            wf_sample_of(t, WEFT_TYPE_F16, keys, KEYS * SIZE, 0).array,
                            wf_sample_of(t, WEFT_TYPE_F16, ones, KEYS * SIZE, 0).array,
                            &(weft_attention_options){QUERIES, KEYS, .head_size = SIZE}));
    wf_expect_near(t, "the result", WEFT_TYPE_F16, out.view, ones, (wf_tolerance){.ulps = 1});
}

/* The kernel without matrix units, which a GPU with few registers spreads over more invocations. */
static void without_matrix_units(wf_test *t) {
    const weft_ops_settings plain = {.schedule = WEFT_SCHEDULE_GPU,
                                     .without = WEFT_FEATURE_COOPERATIVE_MATRIX};
    check_once(t, (problem){WEFT_TYPE_F16, 2, 1, 70, 90, 128, .causal = true, .settings = plain});
    check_once(t, (problem){WEFT_TYPE_F16, 1, 1, 3, 600, 104, .settings = plain});
}

static void refusals(wf_test *t) {
    weft_array three = wf_poisoned(t, WEFT_TYPE_F16, 3 * 64, 0);
    weft_array two = wf_poisoned(t, WEFT_TYPE_F16, 2 * 64, 0);
    weft_array out = wf_poisoned(t, WEFT_TYPE_F16, 3 * 64, 0);
    weft_array floats = wf_poisoned(t, WEFT_TYPE_F32, 3 * 64, 0);
    weft_attention_options o = {.queries = 1, .keys = 1, .head_size = 64};
    weft_queue *q = t->queue;
    WF_REFUSED(t, weft_attention(q, out, three, two, two, &o), WEFT_ERROR_INVALID, "heads");
    WF_REFUSED(t, weft_attention(q, out, three, three, two, &o), WEFT_ERROR_INVALID, "v");
    WF_REFUSED(t, weft_attention(q, three, three, out, out, &o), WEFT_ERROR_INVALID, "overlap");
    WF_REFUSED(t, weft_attention(q, out, three, three, three, NULL), WEFT_ERROR_INVALID, "options");
    WF_EXPECT(t, weft_attention(q, out, floats, three, three, &o) != WEFT_OK);
    o.head_size = 264;
    WF_REFUSED(t, weft_attention(q, out, three, three, three, &o), WEFT_ERROR_UNSUPPORTED, "256");
    wf_expect_filled(t, "the output", out.view, WF_POISON);
}

const wf_case wf_ops_attention_cases[] = {
    WF_CASE(head_size_64),      WF_CASE(head_size_128),
    WF_CASE(few_queries),       WF_CASE(pieces),
    WF_CASE(subnormal_weights), WF_CASE(without_matrix_units),
    WF_CASE(refusals),          {0},
};
