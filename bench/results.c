/* The end of a run, and the commands that work on stored results. */
#include "bench/harness/harness.h"

#include "base/utf8.h"
#include "io/files.h"

#include <stdlib.h>
#include <string.h>

static wf_exit render(bool (*write)(FILE *, const wf_result_rows *), const wf_result_rows *rows,
                      char **text, size_t *size) {
    FILE *file = open_memstream(text, size);
    if (!file) {
        return wf_report_no_memory();
    }
    bool whole = write(file, rows) && !ferror(file);
    if (fclose(file) != 0 || !whole || !(*text = wf_to_utf8(*text))) {
        return wf_report_no_memory();
    }
    *size = strlen(*text);
    return WF_EXIT_DONE;
}

static wf_exit write_files(const wf_result_rows *rows, const wf_bench_options *options) {
    const struct {
        const char *path;
        bool (*write)(FILE *, const wf_result_rows *);
    } formats[] = {
        {options->json_path, wf_write_json},    {options->csv_path, wf_write_csv},
        {options->html_path, wf_write_page},    {options->markdown_path, wf_write_markdown},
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

wf_exit wf_bench_conclude(const wf_result_rows *rows, const wf_bench_options *options) {
    wf_print_summary(rows);
    fflush(stdout);
    wf_exit status = write_files(rows, options);
    size_t failed = 0;
    WF_EACH_ROW (row, rows) {
        failed += row->outcome == WF_FAILED;
    }
    return failed > 0 ? wf_report(WF_EXIT_FAILED, "%zu of the rows failed", failed) : status;
}

/* Whether one of the selectors is the row's backend, with or without its index. */
static bool is_on(const wf_row *row, const char *selectors) {
    for (const char *at = selectors; *at; at += strspn(at, ",")) {
        size_t length = strcspn(at, ",");
        wf_label selector = wf_label_of("%.*s", (int)length, at);
        if (strcmp(selector.text, row->backend) == 0 ||
            strcmp(selector.text, wf_label_device(row).text) == 0) {
            return true;
        }
        at += length;
    }
    return false;
}

static wf_exit load_chosen(const char *path, const wf_bench_options *options,
                           wf_result_rows *rows) {
    if (options->filter && strchr(options->filter, '@')) {
        return wf_report(WF_EXIT_USAGE, "--filter takes no @SIZE for stored results");
    }
    wf_filter filter = {0};
    WF_STEP(wf_filter_parse(options->filter, &filter));
    WF_STEP(wf_rows_load(rows, path));
    for (size_t i = 0; i < rows->count; i++) {
        rows->items[i].ceiling_share = wf_against_ceiling(rows, &rows->items[i]);
    }
    size_t kept = 0;
    for (size_t i = 0; i < rows->count; i++) {
        wf_row row = rows->items[i];
        wf_label family = wf_label_family(&row);
        if (!*row.area) {
            wf_set_text(row.area, wf_area_of(family.text));
        }
        if (wf_filter_takes(&filter, row.area, family.text) &&
            (!options->device || is_on(&row, options->device))) {
            rows->items[kept++] = row;
        }
    }
    bool emptied = kept == 0 && rows->count > 0;
    rows->count = kept;
    return emptied ? wf_report(WF_EXIT_USAGE, "--filter and --device leave no result of %s", path)
                   : WF_EXIT_DONE;
}

wf_exit wf_bench_report(const wf_bench_options *options, const char *path) {
    wf_result_rows rows = {0};
    wf_exit status = load_chosen(path, options, &rows);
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
    wf_result_rows before = {0};
    wf_result_rows after = {0};
    wf_exit status = load_chosen(old_path, options, &before);
    if (status == WF_EXIT_DONE) {
        status = load_chosen(new_path, options, &after);
    }
    if (status == WF_EXIT_DONE) {
        wf_print_changes(&before, &after);
    }
    free(before.items);
    free(after.items);
    return status;
}
