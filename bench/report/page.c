/* The HTML report: one page, with no script, that loads nothing. */
#include "bench/report/charts.h"

#include <math.h>

#define WORST 10
#define FEWEST_CURVE_POINTS 3

static bool any_row(const wf_row *row) {
    (void)row;
    return true;
}

static bool is_listed(const wf_row *row) {
    return wf_row_measured(row) && row->curve_only == 0;
}

/* Writes `opening` the first time only. */
static void open_once(FILE *file, bool *opened, const char *opening) {
    if (!*opened) {
        fputs(opening, file);
    }
    *opened = true;
}

static void write_devices(FILE *file, const wf_rows *rows) {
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

static void write_verdict(FILE *file, const wf_rows *rows, const wf_verdict *verdict) {
    bool opened = false;
    WF_EACH_ROW (row, rows) {
        wf_average average = wf_average_standing(rows, row, verdict->standing);
        if (average.count == 0) {
            continue;
        }
        if (!opened) {
            wf_markup(file, "<h2>%s</h2>\n<p>Weft's speed over %s.</p>\n", verdict->question,
                      verdict->measure);
        }
        open_once(
            file, &opened,
            "<div class=pair><table><tr><th>Device<th>Median<th>Geometric mean<th>Benchmarks\n");
        wf_markup(file,
                  "<tr><td style='color:%s'><b>%s</b><td class=number>%s<td class=number>%s"
                  "<td class=number>%g\n",
                  wf_colour(row), wf_label_device(row).text, wf_label_ratio(average.median).text,
                  wf_label_ratio(average.geometric_mean).text, (double)average.count);
    }
    const wf_row *lowest[WORST];
    size_t count = opened ? wf_rank_lowest(rows, verdict->standing, lowest, WORST) : 0;
    fputs(count > 0 ? "</table><table><tr><th colspan=3>Lowest\n" : "", file);
    for (size_t i = 0; i < count; i++) {
        wf_markup(file, "<tr><td class=number>%s<td>%s<td>%s\n",
                  wf_label_ratio(verdict->standing(rows, lowest[i])).text, lowest[i]->benchmark,
                  wf_label_device(lowest[i]).text);
    }
    fputs(opened ? "</table></div>\n" : "", file);
}

static void write_speedups(FILE *file, const wf_rows *rows) {
    WF_EACH_ROW (row, rows) {
        if (is_listed(row) && wf_best_baseline(rows, row)) {
            fputs("<h2>Against the baselines</h2>\n", file);
            wf_write_speedups(file, rows);
            return;
        }
    }
}

static void write_rooflines(FILE *file, const wf_rows *rows) {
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

static void write_curves(FILE *file, const wf_rows *rows) {
    bool opened = false;
    WF_EACH_ROW (lead, rows) {
        if (!wf_row_leads(rows, lead, wf_row_measured, wf_same_family)) {
            continue;
        }
        size_t points = 0;
        WF_EACH_ROW (row, rows) {
            points += wf_same_family(row, lead) && wf_same_series(row, lead) && row->elements > 0;
        }
        if (points >= FEWEST_CURVE_POINTS) {
            open_once(file, &opened, "<h2>Time over size</h2>\n");
            wf_draw_curves(file, rows, lead);
        }
    }
}

static void write_bars(FILE *file, const wf_rows *rows, const wf_row *lead) {
    double best = INFINITY;
    WF_EACH_ROW (row, rows) {
        best = is_listed(row) && wf_same_benchmark(row, lead) ? fmin(best, row->seconds) : best;
    }
    wf_markup(file, "<tbody><tr><th colspan=5>%s\n", lead->benchmark);
    WF_EACH_ROW (row, rows) {
        if (is_listed(row) && wf_same_benchmark(row, lead)) {
            wf_markup(file,
                      "<tr><td>%s<td class=bar><div style='width:%.1f%%;background:%s'></div>"
                      "<td class=number>%s<td class=number>%.1f%%<td class=number>%s\n",
                      wf_label_series(row).text, 100 * best / row->seconds, wf_colour(row),
                      wf_label_time(row->seconds).text, 100 * row->spread, wf_label_rate(row).text);
        }
    }
}

static void write_results(FILE *file, const wf_rows *rows) {
    fputs("<h2>Each benchmark by backend</h2>\n<table class=bars><thead><tr><th><th>Speed (longer "
          "is faster)"
          "<th class=number>Median<th class=number>Spread<th class=number>Rate\n",
          file);
    WF_EACH_ROW (row, rows) {
        if (wf_row_leads(rows, row, is_listed, wf_same_benchmark)) {
            write_bars(file, rows, row);
        }
    }
    fputs("</table>\n", file);
}

static void write_faults(FILE *file, const wf_rows *rows, wf_outcome outcome, const char *opening) {
    bool opened = false;
    WF_EACH_ROW (row, rows) {
        if (row->outcome == outcome && (outcome == WF_FAILED || row->curve_only == 0)) {
            open_once(file, &opened, opening);
            wf_markup(file, "<tr><td>%s<td>%s<td>%s\n", row->benchmark, wf_label_series(row).text,
                      row->reason);
        }
    }
    fputs(opened ? "</table>\n" : "", file);
}

bool wf_write_page(FILE *file, const wf_rows *rows) {
    fputs(wf_bench_source("head.html").code, file);
    write_devices(file, rows);
    write_faults(file, rows, WF_FAILED, "<h2 class=failed>Failed</h2>\n<table>\n");
    for (size_t i = 0; i < WF_VERDICTS; i++) {
        write_verdict(file, rows, &wf_verdicts[i]);
    }
    write_rooflines(file, rows);
    write_curves(file, rows);
    write_speedups(file, rows);
    write_results(file, rows);
    write_faults(file, rows, WF_ABSENT, "<h2>Absent</h2>\n<table>\n");
    fputs("</html>\n", file);
    return true;
}
