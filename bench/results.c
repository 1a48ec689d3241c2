/* The end of a run, and the commands that work on stored results. */
#include "bench/harness/harness.h"
#include "tool/files.h"

#include <stdlib.h>

static wf_exit render(bool (*write)(FILE *, const wf_rows *), const wf_rows *rows, char **text,
                      size_t *size) {
    FILE *file = open_memstream(text, size);
    if (!file) {
        return wf_report_no_memory();
    }
    bool whole = write(file, rows) && !ferror(file);
    return fclose(file) == 0 && whole ? WF_EXIT_DONE : wf_report_no_memory();
}

static wf_exit write_files(const wf_rows *rows, const wf_bench_options *options) {
    const struct {
        const char *path;
        bool (*write)(FILE *, const wf_rows *);
    } formats[] = {
        {options->json_path, wf_write_json},
        {options->csv_path, wf_write_csv},
        {options->html_path, wf_write_page},
        {options->svg_path, wf_write_speedups},
    };
    wf_exit status = WF_EXIT_DONE;
    for (size_t i = 0; i < sizeof formats / sizeof formats[0]; i++) {
        char *text = NULL;
        size_t size = 0;
        /* One by one, so that a bad path does not cost the whole run. */
        if (formats[i].path &&
            (render(formats[i].write, rows, &text, &size) != WF_EXIT_DONE ||
             wf_write_outputs(&(wf_output){.path = formats[i].path, .body = {text, size}}, 1) !=
                 WF_EXIT_DONE)) {
            status = WF_EXIT_FAILED;
        }
        free(text);
    }
    return status;
}

wf_exit wf_bench_conclude(const wf_rows *rows, const wf_bench_options *options) {
    wf_print_summary(rows);
    fflush(stdout);
    wf_exit status = write_files(rows, options);
    size_t failed = 0;
    WF_EACH_ROW (row, rows) {
        failed += row->outcome == WF_FAILED;
    }
    return failed > 0 ? wf_report(WF_EXIT_FAILED, "%zu of the rows failed", failed) : status;
}

static wf_exit load_filtered(const char *path, const char *filter, wf_rows *rows) {
    WF_STEP(wf_rows_load(rows, path));
    return wf_filter_rows(filter, rows);
}

wf_exit wf_bench_report(const wf_bench_options *options, const char *path) {
    wf_rows rows = {0};
    wf_exit status = load_filtered(path, options->filter, &rows);
    if (status == WF_EXIT_DONE) {
        wf_print_head();
        wf_print_rows(&rows, 0);
        status = wf_bench_conclude(&rows, options);
    }
    free(rows.items);
    return status;
}

wf_exit wf_bench_compare(const wf_bench_options *options, const char *old_path,
                         const char *new_path) {
    wf_rows before = {0};
    wf_rows after = {0};
    wf_exit status = load_filtered(old_path, options->filter, &before);
    if (status == WF_EXIT_DONE) {
        status = load_filtered(new_path, options->filter, &after);
    }
    if (status == WF_EXIT_DONE) {
        wf_print_changes(&before, &after);
    }
    free(before.items);
    free(after.items);
    return status;
}
