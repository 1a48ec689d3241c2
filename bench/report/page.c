/* The HTML report: one page, with no script, that loads nothing. */
#include "bench/report/charts.h"
#include "bench/report/markup.h"

#include <math.h>
#include <string.h>

#define WORST 10
#define LOSS 0.9 /* as the page says */
#define FEWEST_CURVE_POINTS 3

static bool any_row(const wf_row *row) {
    (void)row;
    return true;
}

/* Writes `opening` the first time only. */
static void open_once(FILE *file, bool *opened, const char *opening) {
    if (!*opened) {
        fputs(opening, file);
    }
    *opened = true;
}

static void write_devices(FILE *file, const wf_result_rows *rows) {
    wf_markup(
        file,
        "<p>Weft %s. Times are medians on the host's clock, through completion. The spread is "
        "the interquartile range over the median.</p>\n",
        rows->weft_version);
    fputs("<table><tr><th>Device<th>Name<th>Driver\n", file);
    WF_EACH_ROW (row, rows) {
        if (wf_row_leads(rows, row, any_row, wf_same_device)) {
            wf_markup(file, "<tr><td>%s<td>%s<td>%s\n", wf_label_device(row).text, row->device,
                      row->driver);
        }
    }
    fputs("</table>\n", file);
}

static void write_device(FILE *file, const char *tag, const wf_row *row) {
    wf_markup(file, "<%s><i style='background:%s'></i>%s", tag, wf_colour(row),
              wf_label_device(row).text);
}

static void write_verdicts(FILE *file, const wf_result_rows *rows, const wf_columns *devices) {
    fputs("<h2>Summary</h2>\n<p>", file);
    const wf_row *best = wf_best_device(rows);
    if (best) {
        wf_markup(file, "<b>On these benchmarks, %s is the fastest.</b> ",
                  wf_label_device(best).text);
    }
    fputs("Each figure is a median over the benchmarks that have such a measure.</p>\n<table "
          "class=summary><tr><th>",
          file);
    for (const wf_question *question = wf_questions; question < wf_questions + WF_QUESTIONS;
         question++) {
        wf_markup(file, "<th>%s<br><small>Weft's speed over %s</small>", question->question,
                  question->measure);
    }
    for (size_t i = 0; i < devices->count; i++) {
        fputs("\n<tr>", file);
        write_device(file, "th", devices->leads[i]);
        for (size_t k = 0; k < WF_QUESTIONS; k++) {
            wf_average average =
                wf_average_standing(rows, devices->leads[i], wf_questions[k].standing);
            fputs("<td>", file);
            if (average.count > 0) {
                wf_markup(file, "<b>%s</b> <small>geometric mean %s, of %g</small>",
                          wf_label_ratio(average.median).text,
                          wf_label_ratio(average.geometric_mean).text, (double)average.count);
            } else {
                fputs("<small>not measured</small>", file);
            }
        }
    }
    fputs("\n</table>\n", file);
}

static void write_gaps(FILE *file, const wf_result_rows *rows, const wf_columns *devices) {
    bool opened = false;
    for (size_t i = 0; i < devices->count; i++) {
        wf_gap gaps[WORST];
        size_t count = wf_rank_gaps(rows, devices->leads[i], gaps, WORST);
        if (count == 0) {
            continue;
        }
        open_once(
            file, &opened,
            "<h2>The worst gaps</h2>\n<p>Weft's speed over the best baseline's; with none, over "
            "the ceiling, or else over that on the fastest device.</p>\n<div class=gaps>");
        fputs("<table><tr>", file);
        write_device(file, "th colspan=4", devices->leads[i]);
        for (const wf_gap *gap = gaps; gap < gaps + count; gap++) {
            wf_markup(file,
                      "\n<tr><td class=number><b>%s</b><td>%s<td class=number>%s<td><small>against "
                      "%s</small>",
                      wf_label_ratio(gap->ratio).text, gap->row->benchmark,
                      wf_label_time(gap->row->seconds).text, wf_label_reference(gap).text);
        }
        fputs("</table>\n", file);
    }
    fputs(opened ? "</div>\n" : "", file);
}

static void write_rooflines(FILE *file, const wf_result_rows *rows) {
    bool opened = false;
    WF_EACH_ROW (row, rows) {
        if (!wf_row_leads(rows, row, wf_row_measured, wf_same_chip)) {
            continue;
        }
        wf_ceilings roof = wf_ceilings_of(rows, row);
        if (roof.bytes > 0 && roof.f32 + roof.f16 > 0) {
            open_once(file, &opened,
                      "<h2>Roofline</h2>\n<p>The roofs were measured in this run. Point at a dot "
                      "for its name.</p>\n");
            wf_draw_roofline(file, rows, row);
        }
    }
}

static void write_curves(FILE *file, const wf_result_rows *rows) {
    bool opened = false;
    WF_EACH_ROW (lead, rows) {
        if (!wf_row_leads(rows, lead, wf_row_measured, wf_same_family)) {
            continue;
        }
        size_t points = 0;
        WF_EACH_ROW (row, rows) {
            points += wf_on_curve(row, lead) && wf_same_series(row, lead);
        }
        if (points >= FEWEST_CURVE_POINTS) {
            open_once(file, &opened, "<h2>Time over size</h2>\n");
            wf_draw_curves(file, rows, lead);
        }
    }
}

static double least_seconds(const wf_result_rows *rows, const wf_row *lead) {
    double best = INFINITY;
    WF_EACH_ROW (row, rows) {
        best = wf_row_listed(row) && wf_same_benchmark(row, lead) ? fmin(best, row->seconds) : best;
    }
    return best;
}

static void write_bars(FILE *file, const wf_result_rows *rows, const wf_row *lead) {
    double best = least_seconds(rows, lead);
    wf_markup(file, "<tbody><tr><th colspan=5>%s\n", lead->benchmark);
    WF_EACH_ROW (row, rows) {
        if (wf_row_listed(row) && wf_same_benchmark(row, lead)) {
            wf_markup(file,
                      "<tr><td>%s<td class=bar><div style='width:%.1f%%;background:%s'></div>"
                      "<td class=number>%s<td class=number>%.1f%%<td class=number>%s\n",
                      wf_label_series(row).text, 100 * best / row->seconds, wf_colour(row),
                      wf_label_time(row->seconds).text, 100 * row->spread, wf_label_rate(row).text);
        }
    }
}

/* Its bar is the speed over that of the fastest in the line, baselines included. */
static void write_cell(FILE *file, const wf_result_rows *rows, const wf_row *cell) {
    if (!cell || !wf_row_measured(cell)) {
        wf_markup(file, "<td class=%s>%s", cell ? "failed" : "absent",
                  wf_label_cell(rows, cell).text);
        return;
    }
    double ratio = wf_against_baseline(rows, cell);
    wf_markup(file, "<td class='%s'>%s<div><div style='width:%.1f%%;background:%s'></div></div>",
              ratio > 0 && ratio < LOSS ? "loss" : "", wf_label_cell(rows, cell).text,
              100 * least_seconds(rows, cell) / cell->seconds, wf_colour(cell));
}

static bool same_area(const wf_row *a, const wf_row *b) {
    return strcmp(a->area, b->area) == 0;
}

static void write_area(FILE *file, const wf_result_rows *rows, const wf_row *area,
                       const wf_columns *devices) {
    wf_markup(file, "<h3>%s</h3>\n<div class=wide><table class=cells><tr><th>", area->area);
    for (size_t i = 0; i < devices->count; i++) {
        write_device(file, "th", devices->leads[i]);
    }
    fputs("<th>Baselines", file);
    WF_EACH_ROW (line, rows) {
        if (same_area(line, area) && wf_row_leads(rows, line, wf_row_tabled, wf_same_benchmark)) {
            wf_markup(file, "\n<tr><td>%s", line->benchmark);
            for (size_t i = 0; i < devices->count; i++) {
                write_cell(file, rows, wf_find_cell(rows, line, devices->leads[i]));
            }
            wf_markup(file, "<td><small>%s</small>", wf_label_baselines(rows, line).text);
        }
    }
    fputs("\n</table></div>\n<details><summary>Times and spreads, with every baseline</summary>\n"
          "<table class=bars><thead><tr><th><th>Speed (longer is faster)"
          "<th class=number>Median<th class=number>Spread<th class=number>Rate\n",
          file);
    WF_EACH_ROW (row, rows) {
        if (same_area(row, area) && wf_row_leads(rows, row, wf_row_listed, wf_same_benchmark)) {
            write_bars(file, rows, row);
        }
    }
    fputs("</table></details>\n", file);
}

static void write_areas(FILE *file, const wf_result_rows *rows, const wf_columns *devices) {
    fputs("<h2>Each benchmark by backend</h2>\n<p>A ratio is Weft's speed over the best "
          "baseline's, and "
          "is red below 0.9x. The longest bar of a line is the fastest.</p>\n",
          file);
    WF_EACH_ROW (row, rows) {
        if (wf_row_leads(rows, row, wf_row_listed, same_area)) {
            write_area(file, rows, row, devices);
        }
    }
}

static bool has_failed(const wf_row *row) {
    return row->outcome == WF_FAILED;
}

static bool is_absent(const wf_row *row) {
    return row->outcome == WF_ABSENT && row->curve_only == 0;
}

static bool same_fault(const wf_row *a, const wf_row *b) {
    return wf_same_series(a, b) && strcmp(a->reason, b->reason) == 0;
}

/* A line for each reason, with all the benchmarks that it holds for. */
static void write_faults(FILE *file, const wf_result_rows *rows, wf_row_test *test,
                         const char *opening) {
    bool opened = false;
    WF_EACH_ROW (lead, rows) {
        if (!wf_row_leads(rows, lead, test, same_fault)) {
            continue;
        }
        open_once(file, &opened, opening);
        wf_markup(file, "<tr><th>%s<td>%s<br><small>", wf_label_series(lead).text, lead->reason);
        WF_EACH_ROW (row, rows) {
            if (test(row) && same_fault(row, lead)) {
                wf_markup(file, "%s%s", row == lead ? "" : ", ", row->benchmark);
            }
        }
        fputs("</small>\n", file);
    }
    fputs(opened ? "</table>\n" : "", file);
}

bool wf_write_page(FILE *file, const wf_result_rows *rows) {
    fputs(wf_bench_source("head.html").code, file);
    write_devices(file, rows);
    write_faults(file, rows, has_failed, "<h2 class=failed>Failed</h2>\n<table class=faults>\n");
    wf_columns devices = wf_find_columns(rows);
    write_verdicts(file, rows, &devices);
    write_gaps(file, rows, &devices);
    write_areas(file, rows, &devices);
    write_curves(file, rows);
    write_rooflines(file, rows);
    write_faults(file, rows, is_absent, "<h2>Absent</h2>\n<table class=faults>\n");
    fputs("</html>\n", file);
    return true;
}
