/* Arrays of more than 2^31 elements, checked by samples. Most are f16, to spare memory. */
#include "conformance/cases/ops/support.h"

#include <math.h>

#define ROWS 32771ULL
#define COLUMNS 65540ULL
#define COUNT (ROWS * COLUMNS)

typedef struct matrix {
    weft_array array;
    wf_sample down, across; /* an element is the sum of its row's value and its column's */
} matrix;

static weft_array large_array(wf_test *t, weft_type type) {
    uint64_t size = weft_type_size(type) * COUNT;
    if (t->info->type == WEFT_DEVICE_CPU || t->info->memory_size < 12 * COUNT ||
        t->info->limits.max_buffer_size < size) {
        wf_test_skip(t, "needs a GPU with 24 GiB, and buffers of more than 4 GiB");
    }
    weft_buffer_options options = {.uninitialized = true};
    weft_view view = weft_whole(wf_buffer(t, size, &options));
    WF_OK(t, weft_fill(t->queue, view, WF_POISON));
    return weft_array_of(view, type);
}

static matrix make_matrix(wf_test *t, weft_type type) {
    matrix m = {large_array(t, type), wf_random_sample(t, WEFT_TYPE_I32, ROWS, 0, 500, 0),
                wf_random_sample(t, WEFT_TYPE_I32, COLUMNS, 0, 500, 0)};
    const weft_operand operands[] = {
        {.name = "down", .kind = WEFT_OPERAND_STRETCHED, .array = m.down.array},
        {.name = "across", .kind = WEFT_OPERAND_REPEATED, .array = m.across.array},
    };
    WF_OK(t, weft_map(t->queue, m.array, "down + across", operands, 2));
    return m;
}

static double element(const matrix *m, uint64_t index) {
    return m->down.values[index / COLUMNS] + m->across.values[index % COLUMNS];
}

static weft_view one_of(weft_array array, uint64_t index) {
    return weft_elements(array.view.buffer, array.type, index, 1).view;
}

/* Random places, and many past 2^31. */
static uint64_t sample_index(wf_test *t, int i) {
    return i == 0 ? COUNT - 1 : COUNT - 1 - wf_random_below(t, i % 2 ? COUNT : COUNT - (1U << 31));
}

static double mean_of(wf_sample sample) {
    double sum = 0;
    for (size_t i = 0; i < sample.count; i++) {
        sum += sample.values[i];
    }
    return sum / (double)sample.count;
}

static double variance_of(wf_sample sample) {
    double mean = mean_of(sample);
    double sum = 0;
    for (size_t i = 0; i < sample.count; i++) {
        sum += (sample.values[i] - mean) * (sample.values[i] - mean);
    }
    return sum / (double)sample.count;
}

static void map_and_reduce(wf_test *t) {
    matrix m = make_matrix(t, WEFT_TYPE_F16);
    weft_array sum = wf_poisoned(t, WEFT_TYPE_F32, 1, 0);
    double want = (mean_of(m.down) + mean_of(m.across)) * COUNT;
    WF_OK(t, weft_reduce(t->queue, sum, m.array, NULL));
    wf_expect_near(t, "sum", sum.type, sum.view, &want, (wf_tolerance){.ulps = 4});

    const uint16_t greatest = 0x7bff;
    const uint64_t place = COUNT - 12345;
    const weft_reduce_options search = {.op = WEFT_OPERATOR_ARGMAX};
    weft_array position = wf_poisoned(t, WEFT_TYPE_U64, 1, 0);
    WF_OK(t, weft_write(t->queue, one_of(m.array, place), &greatest));
    WF_OK(t, weft_reduce(t->queue, position, m.array, &search));
    wf_expect_exact(t, "position", position.type, position.view, &place);
    WF_REFUSED(t, weft_reduce(t->queue, wf_poisoned(t, WEFT_TYPE_I32, 1, 0), m.array, &search),
               WEFT_ERROR_INVALID, "64-bit");
}

static void transpose(wf_test *t) {
    matrix m = make_matrix(t, WEFT_TYPE_F16);
    weft_array out = large_array(t, WEFT_TYPE_F16);
    WF_OK(t, weft_transpose(t->queue, out, m.array, ROWS, COLUMNS));
    for (int i = 0; i < 200; i++) {
        uint64_t index = sample_index(t, i);
        double want = element(&m, index % ROWS * COLUMNS + index / ROWS);
        wf_expect_near(t, "out", out.type, one_of(out, index), &want, (wf_tolerance){0});
    }
}

static void layer_norm_of_one_row(wf_test *t) {
    matrix m = make_matrix(t, WEFT_TYPE_F16);
    double mean = mean_of(m.down) + mean_of(m.across);
    double deviation = sqrt(variance_of(m.down) + variance_of(m.across) + 1e-5);
    WF_OK(t, weft_layer_norm(t->queue, m.array, m.array, NULL));
    for (int i = 0; i < 200; i++) {
        uint64_t index = sample_index(t, i);
        double want = (element(&m, index) - mean) / deviation;
        wf_expect_near(t, "out", m.array.type, one_of(m.array, index), &want,
                       (wf_tolerance){.absolute = 4e-6, .ulps = 0.5});
    }
}

static void expect_element(wf_test *t, weft_array array, uint64_t index, double want) {
    wf_context(t, "element %llu", (unsigned long long)index);
    wf_expect_near(t, "out", array.type, one_of(array, index), &want, (wf_tolerance){0});
}

static void histogram_sort_and_scan(wf_test *t) {
    enum { BINS = 1024 };
    matrix m = make_matrix(t, WEFT_TYPE_U32);
    uint32_t in_a_row[BINS] = {0};
    uint32_t counts[BINS] = {0};
    for (size_t i = 0; i < COLUMNS; i++) {
        in_a_row[(int)m.across.values[i]]++;
    }
    for (size_t i = 0; i < ROWS * BINS / 2; i++) {
        counts[(size_t)m.down.values[i / (BINS / 2)] + i % (BINS / 2)] += in_a_row[i % (BINS / 2)];
    }
    weft_array bins = wf_poisoned(t, WEFT_TYPE_U32, BINS, 0);
    WF_OK(t, weft_histogram(t->queue, bins, m.array, NULL));
    wf_expect_exact(t, "bins", bins.type, bins.view, counts);

    WF_OK(t, weft_sort(t->queue, m.array, m.array, NULL));
    for (uint64_t key = 0, first = 0; key < BINS; first += counts[key++]) {
        if (counts[key] && key % 8 == 0) {
            expect_element(t, m.array, first, (double)key);
            expect_element(t, m.array, first + counts[key] - 1, (double)key);
        }
    }
    WF_OK(t, weft_scan(t->queue, m.array, m.array, NULL));
    uint32_t sum = 0;
    for (uint32_t key = 0; key < BINS; key++) {
        sum += key * counts[key];
    }
    expect_element(t, m.array, COUNT - 1, sum);
}

/* Dropping the second element moves every later one, across each boundary between pieces. */
static void compact(wf_test *t) {
    matrix m = make_matrix(t, WEFT_TYPE_F16);
    weft_array out = large_array(t, WEFT_TYPE_F16);
    weft_array count = wf_poisoned(t, WEFT_TYPE_U64, 1, 0);
    const weft_operand x = weft_input("x", m.array);
    const uint64_t kept = COUNT - 1;
    WF_OK(t, weft_map(t->queue, m.array, "x + 1", &x, 1));
    WF_OK(t, weft_fill(t->queue, one_of(m.array, 1), 0));
    WF_OK(t, weft_compact(t->queue, out, count, m.array, m.array));
    wf_expect_exact(t, "count", count.type, count.view, &kept);
    for (int i = 0; i < 200; i++) {
        uint64_t index = i % 50 ? sample_index(t, i) : (uint64_t)(i / 50 + 1) << 29;
        expect_element(t, out, index - 1, element(&m, index) + 1);
    }
}

const wf_case wf_ops_large_cases[] = {
    WF_CASE(map_and_reduce),          WF_CASE(transpose), WF_CASE(layer_norm_of_one_row),
    WF_CASE(histogram_sort_and_scan), WF_CASE(compact),   {0},
};
