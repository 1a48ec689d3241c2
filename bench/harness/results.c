/* The table on the terminal, and the JSON file. */
#include "bench/harness/harness.h"
#include "cli/files.h"

#include <cjson/cJSON.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FORMAT_VERSION 1
#define ROW_START "%-42s %-15s %-9s "

/* Interpolates between the sorted samples. */
static double quantile(const wf_entry *entry, double part) {
    double place = part * (entry->sample_count - 1);
    unsigned below = (unsigned)place;
    unsigned above = below + 1 < entry->sample_count ? below + 1 : below;
    return entry->samples[below] +
           (place - below) * (entry->samples[above] - entry->samples[below]);
}

static double median(const wf_entry *entry) {
    return quantile(entry, 0.5);
}

/* The interquartile range over the median. */
static double spread(const wf_entry *entry) {
    return median(entry) > 0 ? (quantile(entry, 0.75) - quantile(entry, 0.25)) / median(entry) : 0;
}

static bool is_weft(const wf_entry *entry) {
    return strcmp(entry->contender.name, "weft") == 0;
}

/* ---- The table ---- */

static void print_time(double seconds) {
    static const char *const units[] = {"s ", "ms", "us", "ns"};
    size_t unit = 0;
    for (; unit < 3 && seconds < 1; unit++) {
        seconds *= 1000;
    }
    printf("%7.*f %s", seconds < 10 ? 3 : seconds < 100 ? 2 : 1, seconds, units[unit]);
}

static void print_rate(wf_work work, double seconds) {
    if (work.flops > 0) {
        bool tera = work.flops / seconds >= 1e12;
        printf("%8.4g %cFLOP/s", work.flops / seconds / (tera ? 1e12 : 1e9), tera ? 'T' : 'G');
    } else if (work.bytes > 0) {
        printf("%8.4g GB/s   ", work.bytes / seconds / 1e9);
    } else if (work.keys > 0) {
        printf("%8.4g Gkeys/s", work.keys / seconds / 1e9);
    } else if (work.calls > 0) {
        printf("%8.3f us each", seconds / work.calls * 1e6);
    } else {
        printf("%16s", "");
    }
}

/* Over each baseline on the same device, and over the vendor's on the same chip. */
static void print_speedups(const wf_heat *heats, size_t count, const wf_heat *own, double seconds) {
    for (const wf_heat *heat = heats; heat < heats + count; heat++) {
        bool same_chip = strcmp(heat->trial.info->name, own->trial.info->name) == 0;
        for (size_t i = 0; i < heat->entry_count; i++) {
            const wf_entry *entry = &heat->entries[i];
            if (!is_weft(entry) && entry->fault.outcome == WF_FINE &&
                (heat == own || (same_chip && entry->contender.vendor))) {
                printf("  %.2fx %s", median(entry) / seconds, entry->contender.name);
            }
        }
    }
}

static void print_row(const char *name, const wf_heat *heats, size_t count, const wf_heat *heat,
                      const wf_entry *entry) {
    char device[32];
    snprintf(device, sizeof device, "%s:%u", heat->trial.info->backend, heat->trial.info->index);
    printf(ROW_START, name, entry->contender.name, device);
    if (entry->fault.outcome != WF_FINE) {
        printf("%s: %s\n", entry->fault.outcome == WF_ABSENT ? "absent" : "FAILED",
               entry->fault.reason);
        return;
    }
    print_time(median(entry));
    printf(" %5.1f%% ", 100 * spread(entry));
    print_rate(heat->trial.work, median(entry));
    if (is_weft(entry)) {
        print_speedups(heats, count, heat, median(entry));
    }
    if (entry->figure.name) {
        printf("  %s %.3g", entry->figure.name, entry->figure.value);
    }
    putchar('\n');
}

/* ---- JSON ---- */

static void add_text(wf_results *results, cJSON *object, const char *key, const char *text) {
    results->out_of_memory |= !cJSON_AddStringToObject(object, key, text);
}

static void add_number(wf_results *results, cJSON *object, const char *key, double number) {
    results->out_of_memory |= !cJSON_AddNumberToObject(object, key, number);
}

static void add_measures(wf_results *results, cJSON *row, wf_work work, const wf_entry *entry) {
    add_number(results, row, "seconds", median(entry));
    add_number(results, row, "spread", spread(entry));
    add_number(results, row, "fastest", quantile(entry, 0));
    add_number(results, row, "slowest", quantile(entry, 1));
    add_number(results, row, "samples", entry->sample_count);
    add_number(results, row, "runs_per_sample", entry->runs);
    const wf_figure amounts[] = {
        {"bytes", work.bytes}, {"flops", work.flops}, {"keys", work.keys}, {"calls", work.calls}};
    for (size_t i = 0; i < sizeof amounts / sizeof amounts[0]; i++) {
        if (amounts[i].value > 0) {
            add_number(results, row, amounts[i].name, amounts[i].value);
        }
    }
    if (entry->figure.name) {
        add_number(results, row, entry->figure.name, entry->figure.value);
    }
}

/* The list that holds each wf_outcome. */
static const char *const lists[] = {"results", "absent", "failed"};

static void keep_row(wf_results *results, const char *name, const wf_trial *trial,
                     const wf_entry *entry) {
    cJSON *row = cJSON_CreateObject();
    cJSON *list = cJSON_GetObjectItem(results->document, lists[entry->fault.outcome]);
    if (!cJSON_AddItemToArray(list, row)) {
        cJSON_Delete(row);
        results->out_of_memory = true;
        return;
    }
    add_text(results, row, "benchmark", name);
    add_text(results, row, "implementation", entry->contender.name);
    add_text(results, row, "backend", trial->info->backend);
    add_text(results, row, "device", trial->info->name);
    add_text(results, row, "driver", trial->info->driver);
    if (entry->fault.outcome == WF_FINE) {
        add_measures(results, row, trial->work, entry);
    } else {
        add_text(results, row, "reason", entry->fault.reason);
    }
}

void wf_results_begin(wf_results *results) {
    *results = (wf_results){.document = cJSON_CreateObject()};
    add_number(results, results->document, "version", FORMAT_VERSION);
    add_text(results, results->document, "weft_version", weft_version());
    for (size_t i = 0; i < sizeof lists / sizeof lists[0]; i++) {
        results->out_of_memory |= !cJSON_AddArrayToObject(results->document, lists[i]);
    }
    printf("\n" ROW_START "%10s %6s %8s%10s%s\n", "benchmark", "implementation", "device", "median",
           "spread", "rate", "", "speed-up");
}

void wf_results_add(wf_results *results, const char *name, const wf_heat *heats, size_t count) {
    for (const wf_heat *heat = heats; heat < heats + count; heat++) {
        for (size_t i = 0; i < heat->entry_count; i++) {
            const wf_entry *entry = &heat->entries[i];
            print_row(name, heats, count, heat, entry);
            keep_row(results, name, &heat->trial, entry);
            results->failed += entry->fault.outcome == WF_FAILED;
        }
    }
    fflush(stdout);
}

static wf_exit write_json(const wf_results *results, const char *path) {
    char *text = results->out_of_memory ? NULL : cJSON_Print(results->document);
    if (!text) {
        return wf_report_no_memory();
    }
    wf_exit status = wf_write_outputs(&(wf_output){path, {text, strlen(text)}, {"\n", 1}}, 1);
    cJSON_free(text);
    return status;
}

wf_exit wf_results_end(wf_results *results, const char *path) {
    wf_exit status = path ? write_json(results, path) : WF_EXIT_DONE;
    cJSON_Delete(results->document);
    if (results->failed > 0) {
        return wf_report(WF_EXIT_FAILED, "%zu of the rows failed", results->failed);
    }
    return status;
}
