/* The table of benchmarks by device, which the page and the Markdown both show. */
#include "bench/report/rows.h"

#include <math.h>
#include <string.h>

bool wf_row_tabled(const wf_row *row) {
    return strcmp(row->implementation, "weft") == 0 && row->curve_only == 0 &&
           row->outcome != WF_ABSENT;
}

wf_columns wf_find_columns(const wf_result_rows *rows) {
    wf_columns columns = {0};
    WF_EACH_ROW (row, rows) {
        if (columns.count < WF_MAX_COLUMNS &&
            wf_row_leads(rows, row, wf_row_tabled, wf_same_device)) {
            columns.leads[columns.count++] = row;
        }
    }
    return columns;
}

const wf_row *wf_find_cell(const wf_result_rows *rows, const wf_row *line, const wf_row *column) {
    WF_EACH_ROW (row, rows) {
        if (wf_same_benchmark(row, line) && wf_same_device(row, column) && wf_row_tabled(row)) {
            return row;
        }
    }
    return NULL;
}

wf_label wf_label_cell(const wf_result_rows *rows, const wf_row *row) {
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

static bool same_baseline(const wf_row *a, const wf_row *b) {
    return strcmp(a->implementation, b->implementation) == 0 &&
           (a->vendor == 0 || wf_same_chip(a, b));
}

/* Whether the row stands for its baseline in the list: it is the fastest row of that baseline. */
static bool is_listed(const wf_result_rows *rows, const wf_row *baseline) {
    bool used = false;
    WF_EACH_ROW (row, rows) {
        used |= wf_is_baseline(baseline, row);
        if (wf_same_benchmark(row, baseline) && wf_row_measured(row) &&
            same_baseline(row, baseline) &&
            (row->seconds < baseline->seconds ||
             (row->seconds == baseline->seconds && row < baseline))) {
            return false;
        }
    }
    return used;
}

wf_label wf_label_baselines(const wf_result_rows *rows, const wf_row *line) {
    const wf_row *listed[WF_MAX_COLUMNS];
    size_t count = 0;
    WF_EACH_ROW (row, rows) {
        if (count < WF_MAX_COLUMNS && wf_same_benchmark(row, line) && is_listed(rows, row)) {
            size_t place = count++;
            for (; place > 0 && listed[place - 1]->seconds > row->seconds; place--) {
                listed[place] = listed[place - 1];
            }
            listed[place] = row;
        }
    }
    wf_label names = {""};
    for (size_t i = 0; i < count; i++) {
        bool vendor = listed[i]->vendor != 0;
        names = wf_label_of("%s%s%s%s%s", names.text, i ? "; " : "", listed[i]->implementation,
                            vendor ? ", " : "", vendor ? wf_label_figure(listed[i]).text : "");
    }
    return names;
}

double wf_best_share_of_ceiling(const wf_result_rows *rows, const wf_row *line) {
    double best = 0;
    WF_EACH_ROW (row, rows) {
        best = fmax(best, wf_same_benchmark(row, line) ? wf_against_ceiling(rows, row) : 0);
    }
    return best;
}
