/* Turns the samples of a comparison into rows. */
#include "bench/harness/harness.h"

#include <math.h>

static double quantile(const wf_timing *entry, double part) {
    return wf_quantile(entry->samples, entry->sample_count, part);
}

static void set_measures(wf_row *row, const wf_trial *trial, const wf_timing *entry) {
    row->seconds = fmax(quantile(entry, 0.5), 1e-12); /* ratios divide by it */
    row->spread = (quantile(entry, 0.75) - quantile(entry, 0.25)) / row->seconds;
    row->fastest = quantile(entry, 0);
    row->slowest = fmax(quantile(entry, 1), row->seconds);
    row->samples = entry->sample_count;
    row->runs_per_sample = entry->runs;
    row->work = trial->work;
    row->vendor = entry->implementation.vendor;
    row->elements = (double)trial->size[0];
    for (size_t axis = 1; axis < WF_SIZE_AXES && trial->size[axis] != 0; axis++) {
        row->elements *= (double)trial->size[axis];
    }
    if (trial->work.flops > 0) {
        wf_set_text(row->type, weft_type_name(trial->benchmark->type));
    }
    if (entry->figure.name) {
        wf_set_text(row->figure, entry->figure.name);
        row->figure_value = entry->figure.value;
    }
}

wf_exit wf_record_comparisons(wf_result_rows *rows, const char *name, const wf_bench_case *choice,
                              const wf_comparison *comparisons, size_t count) {
    size_t first = rows->count;
    wf_set_text(rows->weft_version, weft_version());
    for (const wf_comparison *comparison = comparisons; comparison < comparisons + count;
         comparison++) {
        const weft_device_info *info = comparison->trial.info;
        for (const wf_timing *entry = comparison->entries;
             entry < comparison->entries + comparison->entry_count; entry++) {
            wf_row row = {entry->fault.outcome, .index = info->index,
                          .curve_only = choice && choice->curve_only};
            wf_set_text(row.area, choice ? choice->area : "");
            wf_set_text(row.benchmark, name);
            wf_set_text(row.implementation, entry->implementation.name);
            wf_set_text(row.backend, info->backend);
            wf_set_text(row.device, info->name);
            wf_set_text(row.driver, info->driver);
            wf_set_text(row.reason, entry->fault.reason);
            if (wf_row_measured(&row)) {
                set_measures(&row, &comparison->trial, entry);
            }
            WF_STEP(wf_rows_add(rows, &row));
        }
    }
    wf_print_rows(rows, first);
    return WF_EXIT_DONE;
}
