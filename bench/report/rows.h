/* Results as plain rows, measured or read from a file. All reports are made from these. */
#ifndef WEFT_BENCH_REPORT_ROWS_H
#define WEFT_BENCH_REPORT_ROWS_H

#include "bench/benchmark.h"
#include "io/report.h"

#include <stdio.h>

#define WF_TEXT_SIZE 256
/* Runs of one build differ by about this much even where the samples within each agree. */
#define WF_NOISE_FLOOR 0.03
#define WF_UNTUNED "untuned" /* the area of odd sizes */
#define WF_MAX_ROWS 5000     /* reports compare each row with all others */

/* One implementation of one benchmark on one device. docs/benchmarks.md describes the fields. */
typedef struct wf_row {
    wf_outcome outcome;
    char benchmark[WF_TEXT_SIZE];
    char area[WF_TEXT_SIZE];
    char implementation[WF_TEXT_SIZE];
    char backend[WF_TEXT_SIZE];
    char device[WF_TEXT_SIZE];
    char driver[WF_TEXT_SIZE];
    char type[WF_TEXT_SIZE];
    char figure[WF_TEXT_SIZE];
    char reason[WF_TEXT_SIZE];
    double index;
    double seconds, spread, fastest, slowest, samples, runs_per_sample;
    double elements;
    wf_work_amounts work;
    double figure_value;
    double vendor, curve_only; /* 0 or 1 */
    double ceiling_share;      /* noted before a filter takes the ceilings' rows away, or 0 */
} wf_row;

typedef struct wf_result_rows {
    wf_row *items; /* to be freed */
    size_t count;
    char weft_version[WF_TEXT_SIZE];
} wf_result_rows;

#define WF_EACH_ROW(row, rows)                                                                     \
    for (const wf_row *(row) = (rows)->items; (row) != (rows)->items + (rows)->count; (row)++)

/* ---- rows.c ---- */

/* Control characters become spaces, and what is too long is cut between characters. */
void wf_set_text(char text[WF_TEXT_SIZE], const char *value);
wf_exit wf_rows_add(wf_result_rows *rows, const wf_row *row);
/* Appends the rows of a JSON file. */
wf_exit wf_rows_load(wf_result_rows *rows, const char *path);

/* Writers return false when out of memory. */
bool wf_write_json(FILE *file, const wf_result_rows *rows);
bool wf_write_csv(FILE *file, const wf_result_rows *rows);

/* ---- analysis.c ---- */

static inline bool wf_row_measured(const wf_row *row) {
    return row->outcome == WF_FINE;
}

static inline bool wf_row_listed(const wf_row *row) {
    return wf_row_measured(row) && row->curve_only == 0;
}

void wf_sort_numbers(double *numbers, size_t count);
/* Interpolates between neighbours. */
double wf_quantile(const double *sorted, size_t count, double part);

bool wf_row_is_weft(const wf_row *row);
bool wf_same_benchmark(const wf_row *a, const wf_row *b);
/* Whatever their sizes. */
bool wf_same_family(const wf_row *a, const wf_row *b);
bool wf_same_chip_name(const char *a, const char *b);
bool wf_same_chip(const wf_row *a, const wf_row *b);
/* The same chip through the same backend. */
bool wf_same_device(const wf_row *a, const wf_row *b);
/* The same implementation on the same device. */
bool wf_same_series(const wf_row *a, const wf_row *b);

typedef bool wf_row_test(const wf_row *row);
typedef bool wf_row_relation(const wf_row *a, const wf_row *b);
/* Whether `row` passes `test`, and is the first of its kind that does. */
bool wf_row_leads(const wf_result_rows *rows, const wf_row *row, wf_row_test *test,
                  wf_row_relation *same);

/* Whether `other` is a measured baseline for Weft's `row`. */
bool wf_is_baseline(const wf_row *other, const wf_row *row);
/* The fastest, or null. */
const wf_row *wf_best_baseline(const wf_result_rows *rows, const wf_row *row);

/* The highest rates seen on a row's chip; 0 where unknown. */
typedef struct wf_ceilings {
    double bytes, f32, f16;
} wf_ceilings;

wf_ceilings wf_ceilings_of(const wf_result_rows *rows, const wf_row *row);

/* Gives the speed of a row of Weft's as a part of another speed, or 0 if there is none. */
typedef double wf_standing(const wf_result_rows *rows, const wf_row *row);
wf_standing wf_against_baseline; /* the best one */
wf_standing wf_against_ceiling;  /* 0 where the chip's ceilings do not bound the work */

/* What the summaries ask. */
typedef struct wf_question {
    const char *question;
    const char *measure;
    wf_standing *standing;
} wf_question;

#define WF_QUESTIONS 3
extern const wf_question wf_questions[WF_QUESTIONS];

typedef struct wf_average {
    size_t count; /* of rows that have a standing */
    double median, geometric_mean;
} wf_average;

/* Over the rows of the device of `lead`. */
wf_average wf_average_standing(const wf_result_rows *rows, const wf_row *lead,
                               wf_standing *standing);
/* A row of the device that is fastest by the geometric mean; null if none has a reference. */
const wf_row *wf_best_device(const wf_result_rows *rows);

/* A row's speed over the best baseline's; with none, over the ceiling, or else over its speed on
 * the fastest device. */
typedef struct wf_gap {
    const wf_row *row;
    const wf_row *reference; /* null for the ceiling */
    double ratio;
} wf_gap;

/* The gaps on the device of `lead` that are more than noise, from the worst on. Returns how many.
 */
size_t wf_rank_gaps(const wf_result_rows *rows, const wf_row *lead, wf_gap *gaps, size_t capacity);

/* ---- Short texts, returned by value (format.c) ---- */

typedef struct wf_label {
    char text[2 * WF_TEXT_SIZE + 16];
} wf_label;

__attribute__((format(printf, 1, 2))) wf_label wf_label_of(const char *format, ...);
wf_label wf_label_time(double seconds);
wf_label wf_label_rate(const wf_row *row);   /* empty if the work has no measure, or is tiny */
wf_label wf_label_figure(const wf_row *row); /* the rate, or else the time */
wf_label wf_label_family(const wf_row *row); /* the benchmark without its @SIZE */
wf_label wf_label_reference(const wf_gap *gap);
wf_label wf_label_ratio(double ratio);
wf_label wf_label_device(const wf_row *row); /* "cuda:0" */
wf_label wf_label_series(const wf_row *row); /* "weft cuda:0" */

/* ---- table.c: a line for each benchmark, and a column for each device ---- */

#define WF_MAX_COLUMNS 64

typedef struct wf_columns {
    const wf_row *leads[WF_MAX_COLUMNS];
    size_t count;
} wf_columns;

wf_row_test wf_row_tabled;
wf_columns wf_find_columns(const wf_result_rows *rows);
/* Weft's row for the benchmark of `line` on the device of `column`; null if it is absent. */
const wf_row *wf_find_cell(const wf_result_rows *rows, const wf_row *line, const wf_row *column);
/* A vendor's baseline has its figure in wf_label_baselines(), and the cell only a ratio. */
wf_label wf_label_cell(const wf_result_rows *rows, const wf_row *row);
/* All baselines of a benchmark, the fastest first. */
wf_label wf_label_baselines(const wf_result_rows *rows, const wf_row *line);
/* The highest wf_against_ceiling() of any device, for the benchmark of `line`. */
double wf_best_share_of_ceiling(const wf_result_rows *rows, const wf_row *line);

/* ---- terminal.c ---- */

void wf_print_head(void);
/* Prints the rows from `first` on. */
void wf_print_rows(const wf_result_rows *rows, size_t first);
void wf_print_summary(const wf_result_rows *rows);
void wf_print_changes(const wf_result_rows *before, const wf_result_rows *after);

/* ---- markdown.c, page.c and charts.c ---- */

bool wf_write_markdown(FILE *file, const wf_result_rows *rows);
bool wf_write_page(FILE *file, const wf_result_rows *rows);
/* An SVG picture of Weft's speed over that of the best baselines. */
bool wf_write_speedups(FILE *file, const wf_result_rows *rows);

#endif
