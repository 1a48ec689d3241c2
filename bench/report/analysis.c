/* How rows stand against one another. */
#include "bench/report/rows.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Shorter work is bound by the cost of a launch, not by the chip's rates. */
#define LONG_ENOUGH 10e-6

bool wf_row_is_weft(const wf_row *row) {
    return wf_row_measured(row) && strcmp(row->implementation, "weft") == 0;
}

bool wf_same_benchmark(const wf_row *a, const wf_row *b) {
    return strcmp(a->benchmark, b->benchmark) == 0;
}

static bool same_before(const char *a, const char *b, const char *ends) {
    size_t length = strcspn(a, ends);
    return length == strcspn(b, ends) && memcmp(a, b, length) == 0;
}

bool wf_same_family(const wf_row *a, const wf_row *b) {
    return same_before(a->benchmark, b->benchmark, "@");
}

/* OpenGL adds such things as "/PCIe/SSE2". */
bool wf_same_chip_name(const char *a, const char *b) {
    return same_before(a, b, "/");
}

bool wf_same_chip(const wf_row *a, const wf_row *b) {
    return wf_same_chip_name(a->device, b->device);
}

bool wf_same_device(const wf_row *a, const wf_row *b) {
    return a->index == b->index && strcmp(a->backend, b->backend) == 0 && wf_same_chip(a, b);
}

bool wf_same_series(const wf_row *a, const wf_row *b) {
    return wf_same_device(a, b) && strcmp(a->implementation, b->implementation) == 0;
}

bool wf_row_leads(const wf_result_rows *rows, const wf_row *row, wf_row_test *test,
                  wf_row_relation *same) {
    for (const wf_row *earlier = rows->items; earlier < row; earlier++) {
        if (same(earlier, row) && test(earlier)) {
            return false;
        }
    }
    return test(row);
}

bool wf_is_baseline(const wf_row *other, const wf_row *row) {
    return wf_same_benchmark(other, row) && wf_row_is_weft(row) && wf_row_measured(other) &&
           !wf_row_is_weft(other) &&
           (other->vendor != 0 ? wf_same_chip(other, row) : wf_same_device(other, row));
}

const wf_row *wf_best_baseline(const wf_result_rows *rows, const wf_row *row) {
    const wf_row *best = NULL;
    WF_EACH_ROW (other, rows) {
        if (wf_is_baseline(other, row) && (!best || other->seconds < best->seconds)) {
            best = other;
        }
    }
    return best;
}

static bool is_named(const wf_row *row, const char *start) {
    return strncmp(row->benchmark, start, strlen(start)) == 0;
}

static bool is_ceiling(const wf_row *row) {
    return is_named(row, "ceiling/");
}

static bool is_16_bit(const wf_row *row) {
    return strcmp(row->type, "f16") == 0 || strcmp(row->type, "bf16") == 0;
}

wf_ceilings wf_ceilings_of(const wf_result_rows *rows, const wf_row *row) {
    wf_ceilings probed = {0};
    double f16 = 0;
    WF_EACH_ROW (other, rows) {
        if (!wf_row_measured(other) || !wf_same_chip(other, row)) {
            continue;
        }
        double flops = other->work.flops / other->seconds;
        f16 = fmax(f16, is_16_bit(other) ? flops : 0);
        if (is_ceiling(other) || is_named(other, "memory/copy")) {
            double *rate = is_16_bit(other) ? &probed.f16 : &probed.f32;
            *rate = fmax(*rate, flops);
            probed.bytes = fmax(probed.bytes, other->work.bytes / other->seconds);
        }
    }
    /* A product may use matrix instructions that the probe does not reach. */
    probed.f16 = probed.f16 > 0 ? f16 : 0;
    return probed;
}

double wf_against_baseline(const wf_result_rows *rows, const wf_row *row) {
    const wf_row *best = wf_best_baseline(rows, row);
    return best ? best->seconds / row->seconds : 0;
}

/* Weft's row on the fastest device, or null if `row` is alone or is not work to be compared. */
static const wf_row *fastest_device(const wf_result_rows *rows, const wf_row *row) {
    const wf_work_amounts *work = &row->work;
    if (!wf_row_is_weft(row) ||
        work->bytes + work->flops + work->transferred + work->keys + work->calls == 0) {
        return NULL;
    }
    const wf_row *best = row;
    size_t count = 0;
    WF_EACH_ROW (other, rows) {
        if (wf_same_benchmark(other, row) && wf_row_is_weft(other)) {
            best = other->seconds < best->seconds ? other : best;
            count++;
        }
    }
    return count > 1 ? best : NULL;
}

static double against_backends(const wf_result_rows *rows, const wf_row *row) {
    const wf_row *best = fastest_device(rows, row);
    return best ? best->seconds / row->seconds : 0;
}

double wf_against_ceiling(const wf_result_rows *rows, const wf_row *row) {
    if (row->ceiling_share > 0) {
        return row->ceiling_share;
    }
    if (!wf_row_is_weft(row) || is_ceiling(row) || is_named(row, "translate/")) {
        return 0;
    }
    wf_ceilings ceilings = wf_ceilings_of(rows, row);
    double rate = is_16_bit(row) ? ceilings.f16 : strcmp(row->type, "f32") == 0 ? ceilings.f32 : 0;
    if (ceilings.bytes == 0 || (rate == 0 && row->work.flops > 0)) {
        return 0;
    }
    double least = fmax(row->work.bytes / ceilings.bytes, rate > 0 ? row->work.flops / rate : 0);
    return least >= LONG_ENOUGH ? least / row->seconds : 0;
}

const wf_question wf_questions[WF_QUESTIONS] = {
    {"Which backend should I use here?", "that on the fastest device", against_backends},
    {"What does Weft cost me?", "the best baseline's", wf_against_baseline},
    {"How near are the chip's limits?", "what the chip's ceilings allow", wf_against_ceiling},
};

static int compare_numbers(const void *left, const void *right) {
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

void wf_sort_numbers(double *numbers, size_t count) {
    qsort(numbers, count, sizeof *numbers, compare_numbers);
}

double wf_quantile(const double *sorted, size_t count, double part) {
    double place = part * (double)(count - 1);
    size_t below = (size_t)place;
    size_t above = below + 1 < count ? below + 1 : below;
    return sorted[below] + (place - (double)below) * (sorted[above] - sorted[below]);
}

wf_average wf_average_standing(const wf_result_rows *rows, const wf_row *lead,
                               wf_standing *standing) {
    double values[WF_MAX_ROWS];
    size_t count = 0;
    double logarithms = 0;
    WF_EACH_ROW (row, rows) {
        double value = wf_same_device(row, lead) && row->curve_only == 0 ? standing(rows, row) : 0;
        if (value > 0) {
            values[count++] = value;
            logarithms += log(value);
        }
    }
    if (count == 0) {
        return (wf_average){0};
    }
    wf_sort_numbers(values, count);
    return (wf_average){count, wf_quantile(values, count, 0.5), exp(logarithms / (double)count)};
}

const wf_row *wf_best_device(const wf_result_rows *rows) {
    wf_columns devices = wf_find_columns(rows);
    const wf_row *best = NULL;
    double highest = 0;
    for (size_t i = 0; i < devices.count; i++) {
        double mean = wf_average_standing(rows, devices.leads[i], against_backends).geometric_mean;
        best = mean > highest ? devices.leads[i] : best;
        highest = fmax(highest, mean);
    }
    return best;
}

static wf_gap gap_of(const wf_result_rows *rows, const wf_row *row) {
    const wf_row *reference = wf_best_baseline(rows, row);
    double ratio = reference ? 0 : wf_against_ceiling(rows, row);
    if (!reference && ratio == 0) {
        reference = fastest_device(rows, row);
    }
    return (wf_gap){row, reference, reference ? reference->seconds / row->seconds : ratio};
}

size_t wf_rank_gaps(const wf_result_rows *rows, const wf_row *lead, wf_gap *gaps, size_t capacity) {
    size_t count = 0;
    WF_EACH_ROW (row, rows) {
        wf_gap gap =
            wf_same_device(row, lead) && wf_row_listed(row) ? gap_of(rows, row) : (wf_gap){0};
        if (gap.ratio == 0 || gap.ratio > 1 - WF_NOISE_FLOOR) {
            continue;
        }
        size_t place = count;
        for (; place > 0 && gap.ratio < gaps[place - 1].ratio; place--) {
            if (place < capacity) {
                gaps[place] = gaps[place - 1];
            }
        }
        if (place < capacity) {
            gaps[place] = gap;
        }
        count += count < capacity;
    }
    return count;
}
