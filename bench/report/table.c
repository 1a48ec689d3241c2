/* The table of benchmarks by device, which the page and the Markdown both show. */
#include "bench/report/rows.h"

#include <string.h>

bool wf_row_tabled(const wf_row *row) {
    return strcmp(row->implementation, "weft") == 0 && row->curve_only == 0 &&
           row->outcome != WF_ABSENT;
}

wf_columns wf_find_columns(const wf_rows *rows) {
    wf_columns columns = {0};
    WF_EACH_ROW (row, rows) {
        if (columns.count < WF_MAX_COLUMNS &&
            wf_row_leads(rows, row, wf_row_tabled, wf_same_device)) {
            columns.leads[columns.count++] = row;
        }
    }
    return columns;
}

const wf_row *wf_find_cell(const wf_rows *rows, const wf_row *line, const wf_row *column) {
    WF_EACH_ROW (row, rows) {
        if (wf_same_benchmark(row, line) && wf_same_device(row, column) && wf_row_tabled(row)) {
            return row;
        }
    }
    return NULL;
}

wf_label wf_label_cell(const wf_rows *rows, const wf_row *row) {
    if (!row || !wf_row_measured(row)) {
        return wf_label_of("%s", row ? "FAILED" : "absent");
    }
    const wf_row *best = wf_best_baseline(rows, row);
    if (!best) {
        return wf_label_figure(row);
    }
    wf_label ratio = wf_label_ratio(best->seconds / row->seconds);
    return best->vendor != 0 ? ratio
                             : wf_label_of("%s (%s)", wf_label_figure(row).text, ratio.text);
}

static bool has_baseline_named(const wf_rows *rows, const wf_row *row, const char *name) {
    const wf_row *best = wf_best_baseline(rows, row);
    return best && strcmp(best->implementation, name) == 0;
}

wf_label wf_label_baselines(const wf_rows *rows, const wf_row *line) {
    wf_label names = {""};
    WF_EACH_ROW (row, rows) {
        const wf_row *best = wf_same_benchmark(row, line) ? wf_best_baseline(rows, row) : NULL;
        for (const wf_row *earlier = rows->items; best && earlier < row; earlier++) {
            bool named = wf_same_benchmark(earlier, line) &&
                         has_baseline_named(rows, earlier, best->implementation) &&
                         (best->vendor == 0 || wf_same_chip(earlier, row));
            best = named ? NULL : best;
        }
        if (best) {
            names = wf_label_of("%s%s%s%s%s", names.text, *names.text ? "; " : "",
                                best->implementation, best->vendor != 0 ? ", " : "",
                                best->vendor != 0 ? wf_label_figure(best).text : "");
        }
    }
    return names;
}
