#include "conformance/cases/language/table.h"

#include <inttypes.h>
#include <math.h>

enum { GROUP_SIZE = 64, MAX_OPERANDS = 32, SHOWN_OPERANDS = 6 };

typedef struct wf_tally {
    wf_test *t;
    const wf_table *table;
    const void *results; /* null while rows are only counted */
    size_t row;
    bool vector;
    const char **failures; /* the first of each row */
} wf_tally;

uint64_t wf_operand_bits(const wf_table_row *row, size_t operand) {
    return wf_load_bits(row->type, row->operands, operand * row->count + row->index);
}

double wf_operand_real(const wf_table_row *row, size_t operand) {
    return wf_load_real(row->type, row->operands, operand * row->count + row->index);
}

static const char *show(const wf_table_row *row, const void *values, size_t index) {
    wf_test *t = row->tally->t;
    return wf_is_float(row->type)
               ? wf_text(t, "%.*g", row->type == WEFT_TYPE_F64 ? 17 : 9,
                         wf_load_real(row->type, values, index))
               : wf_text(t, "0x%" PRIx64, wf_load_bits(row->type, values, index));
}

/* Moves on to the next row. Gives whether this one's result, at `*at`, still needs a look. */
static bool take_row(wf_table_row *row, size_t *at) {
    wf_tally *tally = row->tally;
    size_t number = tally->row++;
    bool undefined = row->undefined;
    row->undefined = false;
    *at = number * row->count + row->index;
    return tally->results && !undefined && !tally->failures[number];
}

static void record_failure(const wf_table_row *row, const char *glsl, size_t at,
                           const char *expected) {
    const wf_tally *tally = row->tally;
    const char *text = wf_text(tally->t, "%s%s at index %zu is %s, expected %s; operands", glsl,
                               tally->vector ? " on vectors" : "", row->index,
                               show(row, tally->results, at), expected);
    for (size_t k = 0; k < tally->table->operand_count && k < SHOWN_OPERANDS; k++) {
        text =
            wf_text(tally->t, "%s %s", text, show(row, row->operands, k * row->count + row->index));
    }
    tally->failures[at / row->count] = text;
}

void wf_check_bits(wf_table_row *row, const char *glsl, uint64_t want) {
    size_t at = 0;
    if (take_row(row, &at) &&
        wf_load_bits(row->type, row->tally->results, at) != wf_load_bits(row->type, &want, 0)) {
        record_failure(row, glsl, at, show(row, &want, 0));
    }
}

void wf_check_real(wf_table_row *row, const char *glsl, double want, double ulps, double absolute) {
    size_t at = 0;
    if (!take_row(row, &at)) {
        return;
    }
    const void *got = row->tally->results;
    double bound = absolute + ulps * wf_ulp(row->type, want);
    bool tiny = fabs(want) < wf_ulp(row->type, 0) / wf_ulp(row->type, 1);
    if (!wf_is_near(row->type, got, at, want, bound) &&
        !(tiny && wf_is_near(row->type, got, at, 0, 0))) {
        record_failure(row, glsl, at, wf_text(row->tally->t, "%.17g within %.3g", want, bound));
    }
}

static void walk(wf_table_row *row) {
    wf_tally *tally = row->tally;
    tally->row = 0;
    for (int pass = 0; pass <= tally->table->vectors; pass++) {
        tally->vector = pass;
        tally->table->rows(row);
    }
}

size_t wf_count_rows(const wf_table *table, wf_table_row row) {
    wf_tally tally = {.table = table};
    row.tally = &tally;
    walk(&row);
    return tally.row;
}

void wf_check_rows(wf_test *t, const wf_table *table, wf_table_row row, const void *results) {
    size_t row_count = wf_count_rows(table, row);
    wf_tally tally = {t, table, results, .failures = wf_scratch(t, row_count * sizeof(char *))};
    row.tally = &tally;
    for (row.index = 0; row.index < row.count; row.index++) {
        walk(&row);
    }
    const char *text = "";
    size_t failed = 0;
    for (size_t i = 0; i < row_count; i++) {
        if (tally.failures[i]) {
            text = wf_text(t, "%s\n%s", text, tally.failures[i]);
            failed++;
        }
    }
    if (failed) {
        wf_test_fail(t, "%zu of %zu checks failed:%s", failed, row_count, text);
    }
}

static void run(wf_test *t, const weft_kernel_options *options, const void *operands) {
    const wf_table *table = t->data;
    weft_kernel *kernel =
        table->optional ? wf_kernel_or_skip(t, options) : wf_kernel_from(t, options);
    wf_table_row row = {table->type, .count = WF_TABLE_COUNT, .operands = operands};
    size_t run_size = WF_TABLE_COUNT * weft_type_size(table->type);
    weft_view inputs = wf_input(t, operands, table->operand_count * run_size);
    weft_view results = wf_output(t, wf_count_rows(table, row) * run_size);
    WF_RUN(t, kernel, WF_TABLE_COUNT / GROUP_SIZE, inputs, results, inputs);
    wf_check_rows(t, table, row, wf_fetch(t, results));
}

static void *make_operands(wf_test *t, const wf_table *table) {
    void *all = wf_scratch(t, table->operand_count * WF_TABLE_COUNT * weft_type_size(table->type));
    for (size_t i = 0; i < WF_TABLE_COUNT; i++) {
        uint64_t own[MAX_OPERANDS] = {0};
        table->make_operands(t, table->type, i, own);
        for (size_t k = 0; k < table->operand_count; k++) {
            wf_store_bits(table->type, all, k * WF_TABLE_COUNT + i,
                          wf_load_bits(table->type, own, k));
        }
    }
    return all;
}

void wf_run_table(wf_test *t) {
    const wf_table *table = t->data;
    weft_kernel_options options = wf_kernel_options(t, table->kernel);
    run(t, &options, make_operands(t, table));
}

void wf_run_folded_table(wf_test *t) {
    /* Among the edge values these are an equal pair, and pairs of unlike signs in both orders. */
    const size_t chosen[] = {0, 74, 147, WF_TABLE_COUNT - 1};
    const wf_table *table = t->data;
    weft_constant constants[MAX_OPERANDS];
    weft_kernel_options options = wf_kernel_options(t, table->kernel);
    options.constants = constants;
    options.constant_count = table->operand_count;
    for (size_t n = 0; n < WF_LENGTH(chosen); n++) {
        void *operands = make_operands(t, table);
        for (uint32_t k = 0; k < table->operand_count; k++) {
            size_t first = (size_t)k * WF_TABLE_COUNT;
            double value = wf_load_real(table->type, operands, first + chosen[n]);
            constants[k] = wf_is_float(table->type) ? (weft_constant){k, 0, value}
                                                    : (weft_constant){k, (int64_t)value, 0};
            for (size_t i = 0; i < WF_TABLE_COUNT; i++) {
                wf_store_real(table->type, operands, first + i, value);
            }
        }
        run(t, &options, operands);
    }
}
