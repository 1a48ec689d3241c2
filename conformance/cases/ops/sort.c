#include "conformance/cases/ops/support.h"
#include "conformance/cases/steps.h"

#include <math.h>
#include <stdlib.h>

/* Bits of a variant. */
enum { DESCENDING = 1, VALUES = 2, WIDE_VALUES = 4, IN_PLACE = 8, REPEATS = 16 };
/* And from this bit on, one for each byte that all keys have in common. */
enum { COMMON_SHIFT = 8 };
#define COMMON(bytes) ((bytes) << COMMON_SHIFT)

typedef struct record {
    uint64_t bits;
    double real;
    size_t position;
    weft_type type;
    bool descending;
} record;

static int order_of(const record *a, const record *b) {
    if (!wf_is_float(a->type)) {
        bool is_signed = a->type == WEFT_TYPE_I32 || a->type == WEFT_TYPE_I64;
        return is_signed
                   ? ((int64_t)a->bits > (int64_t)b->bits) - ((int64_t)a->bits < (int64_t)b->bits)
                   : (a->bits > b->bits) - (a->bits < b->bits);
    }
    if (a->real < b->real || a->real > b->real) {
        return a->real < b->real ? -1 : 1;
    }
    /* Zeros and NaNs go by their signs, and then by their bits. */
    int sign = signbit(a->real) ? -1 : 1;
    return !signbit(a->real) != !signbit(b->real)
               ? sign
               : sign * ((a->bits > b->bits) - (a->bits < b->bits));
}

static int compare_records(const void *first, const void *second) {
    const record *a = first;
    const record *b = second;
    int order = a->descending ? order_of(b, a) : order_of(a, b);
    return order ? order : a->position < b->position ? -1 : 1;
}

/* Any bits at all, or a few values over and over, the extremes among them. */
static void *random_keys(wf_test *t, weft_type type, size_t count, bool repeats) {
    void *keys = wf_random_bytes(t, count * weft_type_size(type));
    uint64_t top = 1ULL << (8 * weft_type_size(type) - 1);
    const uint64_t few[] = {0, 1, 0x100, top, top - 1, top + 1, UINT64_MAX, UINT64_MAX - 1};
    for (size_t i = 0; repeats && i < count; i++) {
        wf_store_bits(type, keys, i, few[wf_random_below(t, WF_LENGTH(few))]);
    }
    return keys;
}

static void share_bytes(uint8_t *keys, size_t size, size_t count, unsigned bytes) {
    for (size_t i = size; i < count * size; i++) {
        keys[i] = bytes >> i % size & 1 ? keys[i % size] : keys[i];
    }
}

static weft_array place(wf_test *t, weft_type type, const void *data, size_t count, uint32_t skew) {
    size_t size = weft_type_size(type);
    return weft_array_of(wf_guarded(t, data, count * size, skew * size), type);
}

static void check(wf_test *t, const wf_shape *shape) {
    size_t count = shape->rows * shape->columns;
    weft_type type = shape->type;
    weft_type value_type = shape->variant & WIDE_VALUES ? WEFT_TYPE_U64 : WEFT_TYPE_U32;
    void *keys = random_keys(t, type, count, shape->variant & REPEATS);
    share_bytes(keys, weft_type_size(type), count, (unsigned)shape->variant >> COMMON_SHIFT);
    const void *values = wf_random_bytes(t, count * weft_type_size(value_type));
    bool in_place = shape->variant & IN_PLACE;
    weft_sort_options options = {.descending = shape->variant & DESCENDING};
    weft_array in = place(t, type, keys, count, shape->skew);
    weft_array out = in_place ? in : place(t, type, NULL, count, shape->skew);
    if (shape->variant & VALUES) {
        options.values = place(t, value_type, values, count, 0);
        options.values_out = in_place ? options.values : place(t, value_type, NULL, count, 0);
    }
    WF_OK(t, weft_sort(t->queue, out, in, &options));

    record *records = wf_scratch(t, count * sizeof *records);
    for (size_t i = 0; i < count; i++) {
        records[i] = (record){wf_load_bits(type, keys, i), wf_load_real(type, keys, i), i, type,
                              options.descending};
    }
    qsort(records, count, sizeof *records, compare_records);
    void *moved = wf_scratch(t, count * weft_type_size(value_type));
    for (size_t i = 0; i < count; i++) {
        wf_store_bits(type, keys, i, records[i].bits);
        wf_store_bits(value_type, moved, i, wf_load_bits(value_type, values, records[i].position));
    }
    wf_expect_exact(t, "keys", type, out.view, keys);
    if (shape->variant & VALUES) {
        wf_expect_exact(t, "values", value_type, options.values_out.view, moved);
    }
}

static void keys_of_32_bits(wf_test *t) {
    WF_CHECK_SHAPES(t, check, {WEFT_TYPE_U32, 1, 0, .skew = 0}, {WEFT_TYPE_U32, 1, 1, .skew = 0},
                    {WEFT_TYPE_U32, 1, 1200007, .skew = 0},
                    {WEFT_TYPE_U32, 1, 9001, .variant = REPEATS | DESCENDING | IN_PLACE},
                    {WEFT_TYPE_I32, 1, 9001, .variant = REPEATS},
                    {WEFT_TYPE_I32, 1, 777, .variant = DESCENDING});
}

static void floats_are_stable(wf_test *t) {
    for (int order = 0; order <= DESCENDING; order++) {
        WF_CHECK_SHAPES(t, check, {WEFT_TYPE_F32, 1, 30011, .variant = order | VALUES},
                        {WEFT_TYPE_F32, 1, 30011, .variant = order | VALUES | REPEATS});
    }
}

static void keys_of_64_bits(wf_test *t) {
    WF_CHECK_SHAPES(
        t, check, {WEFT_TYPE_U64, 1, 20011, .variant = DESCENDING},
        {WEFT_TYPE_I64, 1, 20011, .variant = REPEATS},
        {WEFT_TYPE_F64, 1, 20011, .variant = VALUES | WIDE_VALUES},
        {WEFT_TYPE_F64, 1, 20011, .variant = VALUES | WIDE_VALUES | REPEATS | DESCENDING});
}

static void pieces(wf_test *t) {
    WF_CHECK_SHAPES(
        t, check, {WEFT_TYPE_I32, 1, 40009, .skew = 1, .variant = VALUES | IN_PLACE, WF_IN_PIECES});
}

/* A GPU sorts these in one, two and three or more passes; in place, in an even number. */
static void merges(wf_test *t) {
    static const size_t lengths[] = {31, 257, 1009, 4096, 4097, 9001, 65537};
    for (size_t i = 0; i < WF_LENGTH(lengths); i++) {
        WF_CHECK_SHAPES(
            t, check, {WEFT_TYPE_I32, 1, lengths[i], .variant = VALUES, WF_AS_GPU},
            {WEFT_TYPE_I32, 1, lengths[i], .variant = VALUES | REPEATS | IN_PLACE, WF_AS_GPU});
    }
    WF_CHECK_SHAPES(
        t, check, {WEFT_TYPE_F64, 1, 1500, .variant = VALUES | WIDE_VALUES | REPEATS, WF_AS_GPU},
        {WEFT_TYPE_F64, 1, 9001, .variant = VALUES | WIDE_VALUES | DESCENDING, WF_AS_GPU});
}

/* A pass over a byte that all keys share becomes a copy, and two such passes are left out. */
static void common_bytes(wf_test *t) {
    enum { LENGTH = 1050011 }; /* of more than 512 tiles, on a CPU's plan */
    const weft_ops_settings cpu = {.schedule = WEFT_SCHEDULE_CPU};
    WF_CHECK_SHAPES(
        t, check, {WEFT_TYPE_U32, 1, LENGTH, .variant = COMMON(0xf), .settings = cpu},
        {WEFT_TYPE_U32, 1, LENGTH, .variant = COMMON(0xd) | IN_PLACE | DESCENDING, .settings = cpu},
        {WEFT_TYPE_F64, 1, LENGTH, .variant = COMMON(0x3d) | VALUES, .settings = cpu});
}

/* Too long to merge, with the shortest tiles of a radix sort, which compile fastest. */
static void subgroup_widths(wf_test *t) {
    size_t length = 1001 * (t->info->compute_units ? t->info->compute_units : 128ULL) + 1100;
    wf_check_widths(t, check, (wf_shape){WEFT_TYPE_U32, 1, length, .skew = 0});
}

/* With a GPU's longest tiles, of which there are so many that their counts are scanned. */
static void long_tiles(wf_test *t) {
    size_t length = t->info->type == WEFT_DEVICE_CPU ? 100003 : 7000003;
    WF_CHECK_SHAPES(t, check, {WEFT_TYPE_F32, 1, length, .variant = VALUES | REPEATS, WF_AS_GPU});
}

/* 64-bit integers stand in for the 16-bit types. */
static void check_any_type(wf_test *t, const wf_shape *shape) {
    wf_shape keys = *shape;
    if (weft_type_size(keys.type) == 2) {
        keys.type = keys.type == WEFT_TYPE_F16 ? WEFT_TYPE_U64 : WEFT_TYPE_I64;
    }
    /* The smallest bindings hold the counts of only so many tiles. */
    if (keys.settings.max_binding_size) {
        keys.columns = keys.rows * keys.columns % 16000;
        keys.rows = 1;
    }
    check(t, &keys);
}

static void random_shapes(wf_test *t) {
    wf_check_random(t, check_any_type, true);
}

static void refusals(wf_test *t) {
    weft_array keys = wf_poisoned(t, WEFT_TYPE_U32, 12, 0);
    weft_array other = wf_poisoned(t, WEFT_TYPE_F32, 12, 0);
    weft_array halves = wf_poisoned(t, WEFT_TYPE_F16, 12, 0);
    WF_REFUSED(t, weft_sort(t->queue, halves, halves, NULL), WEFT_ERROR_INVALID, "is f16");
    WF_REFUSED(t, weft_sort(t->queue, other, keys, NULL), WEFT_ERROR_INVALID, "must be u32");
    WF_REFUSED(t, weft_sort(t->queue, keys, keys, &(weft_sort_options){.values = other}),
               WEFT_ERROR_INVALID, "values_out has no buffer");
    weft_sort_options clashing = {.values = keys, .values_out = keys};
    WF_REFUSED(t, weft_sort(t->queue, keys, keys, &clashing), WEFT_ERROR_INVALID, "overlaps");
}

/* A short sort reads its input while it writes, unless it was planned in place. */
static void replaced_buffers_in_a_graph(wf_test *t) {
    const uint32_t unsorted[] = {3, 1, 2};
    const uint32_t sorted[] = {1, 2, 3};
    weft_view first = wf_input(t, sorted, sizeof sorted);
    weft_view second = wf_input(t, unsorted, sizeof unsorted);
    WF_OK(t, weft_graph_begin(t->queue));
    WF_OK(t, weft_sort(t->queue, weft_array_of(second, WEFT_TYPE_U32),
                       weft_array_of(first, WEFT_TYPE_U32), NULL));
    weft_graph *graph = wf_end_graph(t, t->queue);
    WF_OK(t, weft_graph_set_buffer(graph, first.buffer, second.buffer));
    WF_REFUSED(t, weft_graph_replay(t->queue, graph), WEFT_ERROR_INVALID, "overlaps");
    wf_expect_exact(t, "after the refusal", WEFT_TYPE_U32, second, unsorted);
    WF_OK(t, weft_graph_set_buffer(graph, second.buffer, first.buffer));
    WF_OK(t, weft_fill(t->queue, first, 0));
    WF_OK(t, weft_graph_replay(t->queue, graph));
    wf_expect_exact(t, "after a whole swap", WEFT_TYPE_U32, first, sorted);
}

const wf_case wf_ops_sort_cases[] = {
    WF_CASE(keys_of_32_bits), WF_CASE(floats_are_stable),
    WF_CASE(keys_of_64_bits), WF_CASE(pieces),
    WF_CASE(merges),          WF_CASE(common_bytes),
    WF_CASE(subgroup_widths), WF_CASE(long_tiles),
    WF_CASE(random_shapes),   WF_CASE(replaced_buffers_in_a_graph),
    WF_CASE(refusals),        {0},
};
