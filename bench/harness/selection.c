/* Turns a filter into a list of benchmarks with their sizes. */
#include "bench/areas/areas.h"
#include "bench/harness/harness.h"
#include "cli/values.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_PATTERNS 256

static const struct area {
    const char *name;
    const wf_benchmark *benchmarks;
} areas[] = {
    {"translate", wf_translate_benchmarks}, {"runtime", wf_dispatch_benchmarks},
    {"runtime", wf_memory_benchmarks},      {"host", wf_host_benchmarks},
    {"library", wf_library_benchmarks},     {"extra", wf_extra_benchmarks},
};

typedef struct pattern {
    char glob[WF_NAME_SIZE];
    bool excludes;
    bool matched;
    uint64_t size[WF_SIZE_AXES]; /* zeros for the usual one */
} pattern;

typedef struct selection {
    pattern patterns[MAX_PATTERNS + 1];
    size_t pattern_count;
    bool small;
} selection;

static size_t axis_count(const uint64_t *size) {
    size_t count = 0;
    while (count < WF_SIZE_AXES && size[count] != 0) {
        count++;
    }
    return count;
}

static bool parse_size(const char *text, uint64_t *size) {
    for (size_t axis = 0; axis < WF_SIZE_AXES; axis++) {
        if (!wf_scan_count(&text, INT32_MAX, &size[axis]) || size[axis] == 0) {
            return false;
        }
        if (*text++ != 'x') {
            return text[-1] == '\0';
        }
    }
    return false;
}

static wf_exit parse_pattern(const char *text, size_t length, selection *chosen) {
    if (chosen->pattern_count == MAX_PATTERNS || length >= WF_NAME_SIZE) {
        return wf_report(WF_EXIT_USAGE, "--filter takes up to %d globs of up to %d bytes",
                         MAX_PATTERNS, WF_NAME_SIZE - 1);
    }
    pattern *parsed = &chosen->patterns[chosen->pattern_count++];
    parsed->excludes = *text == '!';
    memcpy(parsed->glob, text + parsed->excludes, length - parsed->excludes);
    char *at = strchr(parsed->glob, '@');
    if (at) {
        *at = '\0';
        if (!parse_size(at + 1, parsed->size)) {
            return wf_report(WF_EXIT_USAGE, "--filter: '%s' is no size; try 4096 or 64x128x256",
                             at + 1);
        }
    }
    return WF_EXIT_DONE;
}

static wf_exit parse_filter(const char *text, selection *chosen) {
    while (text && *text) {
        size_t length = strcspn(text, ",");
        WF_STEP(parse_pattern(text, length, chosen));
        text += length + (text[length] == ',');
    }
    for (size_t i = 0; i < chosen->pattern_count; i++) {
        if (!chosen->patterns[i].excludes) {
            return WF_EXIT_DONE;
        }
    }
    chosen->patterns[chosen->pattern_count++].glob[0] = '*';
    return WF_EXIT_DONE;
}

static wf_exit add_choice(const wf_benchmark *benchmark, const uint64_t *size,
                          wf_choices *choices) {
    size_t axes = axis_count(benchmark->size);
    if (axis_count(size) != axes) {
        return wf_report(WF_EXIT_USAGE, "--filter: the size does not fit %s, which has %zu axes",
                         benchmark->name, axes);
    }
    wf_choice choice = {.benchmark = benchmark};
    memcpy(choice.size, size, sizeof choice.size);
    int length = snprintf(choice.name, WF_NAME_SIZE, "%s", benchmark->name);
    for (size_t i = 0; i < axes && memcmp(size, benchmark->size, sizeof choice.size) != 0; i++) {
        length += snprintf(choice.name + length, WF_NAME_SIZE - (size_t)length, "%c%" PRIu64,
                           i == 0 ? '@' : 'x', size[i]);
    }
    for (size_t i = 0; i < choices->count; i++) {
        if (strcmp(choices->items[i].name, choice.name) == 0) {
            return WF_EXIT_DONE;
        }
    }
    wf_choice *items = realloc(choices->items, (choices->count + 1) * sizeof choice);
    if (!items) {
        return wf_report_no_memory();
    }
    items[choices->count++] = choice;
    choices->items = items;
    return WF_EXIT_DONE;
}

static bool match(pattern *filter, const char *area, const wf_benchmark *benchmark) {
    bool fits = fnmatch(filter->glob, benchmark->name, 0) == 0 || strcmp(filter->glob, area) == 0;
    filter->matched |= fits;
    return fits;
}

static wf_exit consider(selection *chosen, const char *area, const wf_benchmark *benchmark,
                        wf_choices *choices) {
    pattern *end = chosen->patterns + chosen->pattern_count;
    bool excluded = false;
    for (pattern *filter = chosen->patterns; filter < end; filter++) {
        excluded |= match(filter, area, benchmark) && filter->excludes;
    }
    const uint64_t *usual = chosen->small ? benchmark->small_size : benchmark->size;
    for (pattern *filter = chosen->patterns; filter < end && !excluded; filter++) {
        if (match(filter, area, benchmark)) {
            WF_STEP(add_choice(benchmark, filter->size[0] != 0 ? filter->size : usual, choices));
        }
    }
    return WF_EXIT_DONE;
}

wf_exit wf_choose_benchmarks(const char *filter, bool small, wf_choices *choices) {
    selection chosen = {.small = small};
    WF_STEP(parse_filter(filter, &chosen));
    for (size_t i = 0; i < sizeof areas / sizeof areas[0]; i++) {
        for (const wf_benchmark *benchmark = areas[i].benchmarks; benchmark->name; benchmark++) {
            WF_STEP(consider(&chosen, areas[i].name, benchmark, choices));
        }
    }
    for (size_t i = 0; i < chosen.pattern_count; i++) {
        if (!chosen.patterns[i].matched) {
            return wf_report(WF_EXIT_USAGE, "--filter: no benchmark or area fits '%s'",
                             chosen.patterns[i].glob);
        }
    }
    return choices->count > 0 ? WF_EXIT_DONE
                              : wf_report(WF_EXIT_USAGE, "--filter leaves no benchmark");
}
