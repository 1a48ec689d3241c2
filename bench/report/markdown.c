/* The report as two Markdown tables: every benchmark by device, and each device's worst gaps. */
#include "bench/report/rows.h"

#include <string.h>

#define WORST 3

static void write_text(FILE *file, const char *text) {
    for (; *text; text++) {
        if (strchr("\\`*_[]<>&|~$!:", *text)) {
            fputc('\\', file);
        }
        fputc(*text, file);
    }
}

static void write_cell(FILE *file, const char *text) {
    fputc(' ', file);
    write_text(file, text);
    fputs(" |", file);
}

/* The backend alone, where it has no other device. */
static wf_label name_column(const wf_columns *columns, const wf_row *lead) {
    wf_label name = wf_label_device(lead);
    size_t siblings = 0;
    for (size_t i = 0; i < columns->count; i++) {
        siblings += strcmp(columns->leads[i]->backend, lead->backend) == 0;
    }
    if (siblings == 1) {
        wf_set_text(name.text, lead->backend);
    }
    return name;
}

static void write_benchmarks(FILE *file, const wf_result_rows *rows, const wf_columns *columns) {
    bool compared = false;
    bool bounded = false;
    WF_EACH_ROW (row, rows) {
        compared |= wf_row_listed(row) && wf_best_baseline(rows, row);
        bounded |= wf_row_listed(row) && wf_against_ceiling(rows, row) > 0;
    }
    fputs("| Benchmark |", file);
    for (size_t i = 0; i < columns->count; i++) {
        write_cell(file, name_column(columns, columns->leads[i]).text);
    }
    fputs(bounded ? " Of ceiling |" : "", file);
    fputs(compared ? " Baselines |\n|---|" : "\n|---|", file);
    for (size_t i = 0; i < columns->count + bounded; i++) {
        fputs("--:|", file);
    }
    fputs(compared ? "---|\n" : "\n", file);
    WF_EACH_ROW (lead, rows) {
        if (!wf_row_leads(rows, lead, wf_row_tabled, wf_same_benchmark)) {
            continue;
        }
        fputc('|', file);
        write_cell(file, lead->benchmark);
        for (size_t i = 0; i < columns->count; i++) {
            write_cell(file, wf_label_cell(rows, wf_find_cell(rows, lead, columns->leads[i])).text);
        }
        if (bounded) {
            double share = wf_best_share_of_ceiling(rows, lead);
            write_cell(file, share > 0 ? wf_label_of("%.0f%%", 100 * share).text : "");
        }
        if (compared) {
            write_cell(file, wf_label_baselines(rows, lead).text);
        }
        fputc('\n', file);
    }
}

static void write_gaps(FILE *file, const wf_result_rows *rows, const wf_columns *columns) {
    bool opened = false;
    for (size_t i = 0; i < columns->count; i++) {
        wf_gap gaps[WORST];
        size_t count = wf_rank_gaps(rows, columns->leads[i], gaps, WORST);
        for (const wf_gap *gap = gaps; gap < gaps + count; gap++) {
            fputs(opened ? "|"
                         : "\n| Device | Worst gaps | Time | Speed | Against "
                           "|\n|---|---|--:|--:|---|\n|",
                  file);
            opened = true;
            write_cell(file, gap == gaps ? name_column(columns, gap->row).text : "");
            write_cell(file, gap->row->benchmark);
            write_cell(file, wf_label_time(gap->row->seconds).text);
            write_cell(file, wf_label_ratio(gap->ratio).text);
            write_cell(file, wf_label_reference(gap).text);
            fputc('\n', file);
        }
    }
}

bool wf_write_markdown(FILE *file, const wf_result_rows *rows) {
    wf_columns columns = wf_find_columns(rows);
    write_benchmarks(file, rows, &columns);
    write_gaps(file, rows, &columns);
    return true;
}
