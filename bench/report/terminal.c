/* The reports on the standard output. */
#include "bench/report/rows.h"

#include <math.h>

#define NAMES "%-42s %-15s %-9s "
#define WORST 5

static void print_names(const wf_row *row) {
    printf(NAMES, row->benchmark, row->implementation, wf_label_device(row).text);
}

static void print_fault(const wf_row *row) {
    printf("%s: %s\n", row->outcome == WF_ABSENT ? "absent" : "FAILED", row->reason);
}

void wf_print_head(void) {
    printf("\n" NAMES "%9s %7s %14s  %s\n", "benchmark", "implementation", "device", "median",
           "spread", "rate", "speed-up");
}

void wf_print_rows(const wf_result_rows *rows, size_t first) {
    for (size_t i = first; i < rows->count; i++) {
        const wf_row *row = &rows->items[i];
        print_names(row);
        if (!wf_row_measured(row)) {
            print_fault(row);
            continue;
        }
        printf("%9s %6.1f%% %14s", wf_label_time(row->seconds).text, 100 * row->spread,
               wf_label_rate(row).text);
        WF_EACH_ROW (other, rows) {
            if (wf_is_baseline(other, row)) {
                printf("  %s %s", wf_label_ratio(other->seconds / row->seconds).text,
                       other->implementation);
            }
        }
        if (*row->figure) {
            printf("  %s %.3g", row->figure, row->figure_value);
        }
        putchar('\n');
    }
    fflush(stdout);
}

static void print_standing(const wf_result_rows *rows, const wf_question *question) {
    bool any = false;
    wf_columns devices = wf_find_columns(rows);
    for (size_t i = 0; i < devices.count; i++) {
        const wf_row *row = devices.leads[i];
        wf_average average = wf_average_standing(rows, row, question->standing);
        if (average.count > 1) {
            if (!any) {
                printf("\nWeft's speed over %s:\n", question->measure);
            }
            printf("  %-9s %7s  median of %zu benchmarks; geometric mean %s\n",
                   wf_label_device(row).text, wf_label_ratio(average.median).text, average.count,
                   wf_label_ratio(average.geometric_mean).text);
            any = true;
        }
    }
}

static void print_gaps(const wf_result_rows *rows) {
    const char *heading = "\nThe worst gaps on each device:\n";
    wf_columns devices = wf_find_columns(rows);
    for (size_t i = 0; i < devices.count; i++) {
        wf_gap gaps[WORST];
        size_t count = wf_rank_gaps(rows, devices.leads[i], gaps, WORST);
        for (const wf_gap *gap = gaps; gap < gaps + count; gap++, heading = "") {
            printf("%s  %-9s %7s  %s, against %s\n", heading,
                   gap == gaps ? wf_label_device(gap->row).text : "",
                   wf_label_ratio(gap->ratio).text, gap->row->benchmark,
                   wf_label_reference(gap).text);
        }
    }
}

void wf_print_summary(const wf_result_rows *rows) {
    for (size_t i = 0; i < WF_QUESTIONS; i++) {
        print_standing(rows, &wf_questions[i]);
    }
    print_gaps(rows);
    const wf_row *best = wf_best_device(rows);
    if (best) {
        printf("\nOn these benchmarks, %s is the fastest.\n", wf_label_device(best).text);
    }
}

/* ---- Two runs ---- */

static const wf_row *counterpart(const wf_result_rows *rows, const wf_row *row) {
    WF_EACH_ROW (other, rows) {
        if (wf_same_benchmark(other, row) && wf_same_series(other, row) && wf_row_measured(other)) {
            return other;
        }
    }
    return NULL;
}

static size_t print_unmatched(const wf_result_rows *rows, const wf_result_rows *others,
                              const char *remark) {
    size_t count = 0;
    WF_EACH_ROW (row, rows) {
        if (wf_row_measured(row) && !counterpart(others, row)) {
            print_names(row);
            puts(remark);
            count++;
        }
    }
    return count;
}

void wf_print_changes(const wf_result_rows *before, const wf_result_rows *after) {
    size_t slower = 0;
    size_t faster = 0;
    size_t steady = 0;
    printf(NAMES "%9s %9s %8s %6s\n", "benchmark", "implementation", "device", "old", "new",
           "speed", "noise");
    WF_EACH_ROW (row, after) {
        const wf_row *old = wf_row_measured(row) ? counterpart(before, row) : NULL;
        if (row->outcome == WF_FAILED) {
            print_names(row);
            print_fault(row);
        } else if (old) {
            double speed = old->seconds / row->seconds;
            double noise = WF_NOISE_FLOOR + 2 * (old->spread + row->spread);
            if (fmax(speed, 1 / speed) <= 1 + noise) {
                steady++;
                continue;
            }
            ++*(speed > 1 ? &faster : &slower);
            print_names(row);
            printf("%9s %9s %8s %5.0f%%  %s\n", wf_label_time(old->seconds).text,
                   wf_label_time(row->seconds).text, wf_label_ratio(speed).text, 100 * noise,
                   speed > 1 ? "faster" : "SLOWER");
        }
    }
    size_t unmatched = print_unmatched(before, after, "measured in the old run only");
    unmatched += print_unmatched(after, before, "measured in the new run only");
    printf("%zu slower, %zu faster, %zu within the noise, %zu in one run only\n", slower, faster,
           steady, unmatched);
}
