/* Sorts along an axis of a tensor, argsort and top-k. */
#include "conformance/cases/ops/mirror.h"

#include <stdlib.h>

/* Bits of a variant. From KEPT_SHIFT on, it has the outputs' extent, or 0 for that of the keys. */
enum {
    DESCENDING = 1,
    INDICES = 2,
    VALUES = 4,
    NO_KEYS_OUT = 8,
    REPEATS = 16,
    STRIDED = 32,
    RANGE = 64,
    LENGTH = 128,
    IN_PLACE = 256,
    KEPT_SHIFT = 9,
};
#define KEPT(count) ((count) << KEPT_SHIFT)

typedef struct ranked {
    uint64_t rank, column;
} ranked;

static int compare_ranks(const void *first, const void *second) {
    const ranked *a = first, *b = second;
    return a->rank != b->rank ? (a->rank < b->rank ? -1 : 1) : a->column < b->column ? -1 : 1;
}

/* A number that rises as the key should come later. */
static uint64_t rank_of(weft_type type, uint64_t bits, const weft_tensor_sort_options *options) {
    const uint64_t sign = 1ULL << (8 * weft_type_size(type) - 1), magnitude = bits & (sign - 1);
    uint64_t rank = bits;
    if (wf_is_float(type)) {
        rank = bits & sign ? sign - 1 - magnitude : sign + magnitude;
    } else if (weft_type_name(type)[0] == 'i') {
        rank = bits + sign;
    }
    if (options->bit_count) {
        rank = rank >> options->first_bit & ((1ULL << options->bit_count) - 1);
    }
    return options->descending ? ~rank : rank;
}

/* The sorted axis is the first. Several rows have a second. */
typedef struct call {
    wf_mirrored keys, out, indices, values, values_out;
    uint64_t length, kept;
    weft_tensor_sort_options options;
} call;

static wf_mirrored make_rows(wf_test *t, const wf_shape *s, weft_type type, uint64_t length) {
    const uint64_t shape[] = {s->rows, length};
    const bool single = s->rows == 1;
    wf_mirrored m = wf_mirror(t, type, 2 - single, shape + single, s->variant & STRIDED, s->skew);
    m.tensor = weft_tensor_swap(m.tensor, 0, -1);
    return m;
}

static call make_call(wf_test *t, const wf_shape *s) {
    const int v = s->variant;
    const uint64_t asked = (uint64_t)v >> KEPT_SHIFT;
    call c = {.length = s->columns, .kept = asked && asked < s->columns ? asked : s->columns};
    c.keys = make_rows(t, s, s->type, s->columns);
    if (v & REPEATS) {
        wf_mirror_integers(t, &c.keys, -3, 3);
    }
    if (!(v & NO_KEYS_OUT)) {
        c.out = v & IN_PLACE ? c.keys : make_rows(t, s, s->type, c.kept);
        c.out.tensor.shape[0] = c.kept;
    }
    if (v & (INDICES | NO_KEYS_OUT)) {
        c.indices = make_rows(t, s, v & STRIDED ? WEFT_TYPE_I64 : WEFT_TYPE_U32, c.kept);
    }
    if (v & VALUES) {
        c.values = make_rows(t, s, WEFT_TYPE_U32, s->columns);
        c.values_out = make_rows(t, s, WEFT_TYPE_U32, c.kept);
    }
    c.options = (weft_tensor_sort_options){c.indices.tensor, c.values_out.tensor, c.values.tensor,
                                           .descending = v & DESCENDING};
    if ((v & RANGE) && !wf_is_float(s->type)) {
        const uint32_t bits = 8 * (uint32_t)weft_type_size(s->type);
        c.options.first_bit = wf_random_below(t, bits);
        c.options.bit_count =
            1 + wf_random_below(t, bits - (c.options.first_bit ? c.options.first_bit : 1));
    }
    if ((v & LENGTH) && s->rows == 1) {
        const uint32_t length = (uint32_t)(v & REPEATS ? s->columns / 200 : s->columns * 2 / 3);
        c.keys.tensor.length = wf_input(t, &length, sizeof length);
        c.length = length;
    }
    return c;
}

static void store(const wf_mirrored *m, const uint64_t *at, uint64_t bits) {
    if (m->host) {
        wf_store_bits(m->tensor.type, m->host, wf_place_in(m, at), bits);
    }
}

static uint64_t load(const wf_mirrored *m, uint64_t column, uint64_t row) {
    const uint64_t at[] = {column, row};
    return m->host ? wf_load_bits(m->tensor.type, m->host, wf_place_in(m, at)) : 0;
}

static void expect_sorted(wf_test *t, const call *c, uint64_t rows) {
    ranked *order = wf_scratch(t, c->length * sizeof *order);
    uint64_t *keys = wf_scratch(t, c->length * sizeof *keys);
    for (uint64_t row = 0; row < rows; row++) {
        for (uint64_t i = 0; i < c->length; i++) {
            keys[i] = load(&c->keys, i, row);
            order[i] = (ranked){rank_of(c->keys.tensor.type, keys[i], &c->options), i};
        }
        qsort(order, c->length, sizeof *order, compare_ranks);
        for (uint64_t i = 0; i < c->kept && i < c->length; i++) {
            const uint64_t at[] = {i, row};
            store(&c->out, at, keys[order[i].column]);
            store(&c->indices, at, order[i].column);
            store(&c->values_out, at, load(&c->values, order[i].column, row));
        }
    }
    const wf_mirrored *outputs[] = {&c->out, &c->indices, &c->values_out};
    static const char *const names[] = {"keys", "indices", "values"};
    for (size_t i = 0; i < WF_LENGTH(outputs); i++) {
        if (outputs[i]->host) {
            wf_expect_mirrored(t, names[i], outputs[i]);
        }
    }
}

/* Takes the simplest call that does the work. */
static void check(wf_test *t, const wf_shape *s) {
    const call c = make_call(t, s);
    const bool plain = !c.values.host && !c.options.bit_count;
    if (plain && !c.out.host) {
        WF_OK(t, weft_tensor_argsort(t->queue, c.indices.tensor, c.keys.tensor, 0,
                                     c.options.descending));
    } else if (plain && c.options.descending) {
        WF_OK(t, weft_tensor_top_k(t->queue, c.out.tensor, c.indices.tensor, c.keys.tensor, 0));
    } else {
        WF_OK(t, weft_tensor_sort(t->queue, c.out.tensor, c.keys.tensor, 0, &c.options));
    }
    expect_sorted(t, &c, s->rows);
}

static void short_rows(wf_test *t) {
    static const size_t lengths[] = {0, 1, 5, 8, 9, 100, 1024};
    for (size_t i = 0; i < WF_LENGTH(lengths); i++) {
        WF_CHECK_SHAPES(t, check, {WEFT_TYPE_F32, 37, lengths[i], .variant = INDICES},
                        {WEFT_TYPE_F32, 37, lengths[i], .variant = INDICES | REPEATS | DESCENDING});
    }
    WF_CHECK_SHAPES(t, check,
                    {WEFT_TYPE_F32, 70, 500, .variant = INDICES | VALUES | IN_PLACE, WF_IN_PIECES},
                    {WEFT_TYPE_I64, 9, 300, .variant = NO_KEYS_OUT | STRIDED | RANGE},
                    {WEFT_TYPE_BF16, 9, 77, .skew = 1, .variant = DESCENDING, WF_IN_WORDS});
}

static void top_k(wf_test *t) {
    enum { TOP = DESCENDING | INDICES };
    WF_CHECK_SHAPES(t, check, {WEFT_TYPE_F32, 37, 1000, .variant = TOP | KEPT(1)},
                    {WEFT_TYPE_F32, 37, 1000, .variant = TOP | KEPT(600)},
                    {WEFT_TYPE_F32, 3, 50257, .variant = TOP | KEPT(50)},
                    {WEFT_TYPE_F32, 3, 50257, .variant = TOP | REPEATS | KEPT(250)},
                    {WEFT_TYPE_F32, 1, 9001, .variant = TOP | LENGTH | REPEATS | KEPT(50)});
}

static void long_rows(wf_test *t) {
    WF_CHECK_SHAPES(t, check, {WEFT_TYPE_U32, 5, 5000, .variant = INDICES | REPEATS},
                    {WEFT_TYPE_U32, 1, 5000, .variant = NO_KEYS_OUT | KEPT(3000)},
                    {WEFT_TYPE_F16, 1, 5000, .variant = DESCENDING});
}

/* These take from one to four passes, and in place an even number. */
static void ranges_of_bits(wf_test *t) {
    for (int round = 0; round < 8; round++) {
        WF_CHECK_SHAPES(t, check,
                        {WEFT_TYPE_I32, 1, 9001, .variant = RANGE | (round % 2 ? IN_PLACE : 0),
                         .settings.schedule = WEFT_SCHEDULE_CPU},
                        {WEFT_TYPE_I32, 1, 200, .variant = RANGE | DESCENDING, WF_AS_GPU});
    }
}

/* Too long to merge. On a GPU, the tiles are so many that their counts are scanned. */
static void long_range_of_bits(wf_test *t) {
    const size_t length = t->info->type == WEFT_DEVICE_CPU ? 100003 : 7000003;
    WF_CHECK_SHAPES(t, check, {WEFT_TYPE_U64, 1, length, .variant = RANGE | LENGTH, WF_AS_GPU});
}

static void lengths_on_the_device(wf_test *t) {
    WF_CHECK_SHAPES(t, check, {WEFT_TYPE_F32, 1, 40009, .variant = LENGTH | VALUES, WF_IN_PIECES},
                    {WEFT_TYPE_F32, 1, 100, .variant = LENGTH | REPEATS, WF_AS_GPU},
                    {WEFT_TYPE_F32, 1, 200, .variant = LENGTH, WF_AS_GPU});
}

static void compact_feeds_sort(wf_test *t) {
    const float values[] = {5, 9, 3, 8, 4, 1}, want[] = {3, 4, 5, 0, 0, 0}, zeros[6] = {0};
    const uint32_t keep[] = {1, 0, 1, 0, 1, 0};
    const uint64_t six = 6;
    const weft_array in = weft_array_of(wf_input(t, values, sizeof values), WEFT_TYPE_F32);
    const weft_array kept = weft_array_of(wf_input(t, zeros, sizeof zeros), WEFT_TYPE_F32);
    const weft_array flags = weft_array_of(wf_input(t, keep, sizeof keep), WEFT_TYPE_U32);
    weft_tensor keys = weft_tensor_of(kept.view, WEFT_TYPE_F32, 1, &six);
    keys.length = wf_output(t, sizeof(uint32_t));
    WF_OK(t, weft_compact(t->queue, kept, weft_array_of(keys.length, WEFT_TYPE_U32), in, flags));
    WF_OK(t, weft_tensor_sort(t->queue, keys, keys, 0, NULL));
    wf_expect_exact(t, "sorted", WEFT_TYPE_F32, kept.view, want);
}

static void check_any(wf_test *t, const wf_shape *shape) {
    wf_shape s = *shape;
    s.type = (weft_type)wf_random_below(t, WEFT_TYPE_U64 + 1);
    s.variant %= KEPT(1);
    s.variant |= wf_random_below(t, 2) ? KEPT((int)wf_random_extent(t, s.columns)) : 0;
    s.rows = wf_random_below(t, 3) ? s.rows : 1;
    /* The smallest bindings hold the counts of only so many tiles. */
    if (s.settings.max_binding_size && s.columns > 2000) {
        s.columns = s.columns % 8000 + 1;
        s.rows = s.rows > 1 ? 2 : 1;
    }
    check(t, &s);
}

static void random_shapes(wf_test *t) {
    wf_check_random(t, check_any, true);
}

static void refusals(wf_test *t) {
    const weft_tensor keys = wf_mirror(t, WEFT_TYPE_F32, WEFT_SHAPE(300), false, 0).tensor;
    const weft_tensor bytes = wf_mirror(t, WEFT_TYPE_U8, WEFT_SHAPE(300), false, 0).tensor;
    const weft_tensor few = weft_tensor_slice(keys, 0, 0, 10, 1), none = {0};
    const weft_tensor_sort_options range = {.first_bit = 4, .bit_count = 5};
    weft_queue *q = t->queue;
    WF_REFUSED(t, weft_tensor_argsort(q, bytes, keys, 0, false), WEFT_ERROR_INVALID, "cannot hold");
    WF_REFUSED(t, weft_tensor_top_k(q, none, none, keys, 0), WEFT_ERROR_INVALID, "no output");
    WF_REFUSED(t, weft_tensor_top_k(q, keys, none, few, 0), WEFT_ERROR_INVALID, "must have [10]");
    WF_REFUSED(t, weft_tensor_top_k(q, keys, weft_tensor_as(keys, WEFT_TYPE_U32), keys, 0),
               WEFT_ERROR_INVALID, "overlaps");
    WF_REFUSED(t, weft_tensor_sort(q, keys, keys, 0, &range), WEFT_ERROR_INVALID, "integer keys");
    WF_REFUSED(t, weft_tensor_sort(q, bytes, bytes, 0, &range), WEFT_ERROR_INVALID, "passes the 8");
    WF_REFUSED(t, weft_tensor_sort(q, keys, keys, 0, &(weft_tensor_sort_options){.values = bytes}),
               WEFT_ERROR_INVALID, "values_out has no buffer");
}

const wf_case wf_ops_ordering_cases[] = {
    WF_CASE(short_rows),         WF_CASE(top_k),
    WF_CASE(long_rows),          WF_CASE(ranges_of_bits),
    WF_CASE(long_range_of_bits), WF_CASE(lengths_on_the_device),
    WF_CASE(compact_feeds_sort), WF_CASE(random_shapes),
    WF_CASE(refusals),           {0},
};
