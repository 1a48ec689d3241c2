/* Turns a filter into a list of benchmarks with their sizes. */
#include "bench/areas/areas.h"
#include "bench/harness/harness.h"
#include "tool/values.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_PATTERNS 256
#define MAX_OFFSET 252
#define CURVE_POINTS 8
#define UNTUNED "untuned" /* the area of wf_untuned_sizes */

static const struct area {
    const char *name;
    const wf_benchmark *benchmarks;
    bool survey; /* it gets fewer samples, and --quick leaves it out unless a filter asks for it */
} areas[] = {
    {"ceiling", wf_ceiling_benchmarks, false},  {"translate", wf_translate_benchmarks, false},
    {"runtime", wf_dispatch_benchmarks, false}, {"runtime", wf_memory_benchmarks, false},
    {"host", wf_host_benchmarks, false},        {"calls", wf_call_benchmarks, true},
    {"library", wf_library_benchmarks, false},  {"extra", wf_extra_benchmarks, true},
    {"extra", wf_key_benchmarks, true},         {"matmul", wf_matmul_benchmarks, false},
    {"matmul", wf_attention_benchmarks, false}, {"python", wf_python_benchmarks, true},
    {"command", wf_command_benchmarks, true},
};

typedef struct pattern {
    char glob[WF_NAME_SIZE];
    bool excludes;
    bool matched;
    uint64_t size[WF_SIZE_AXES]; /* zeros for the usual one */
    uint64_t offset;
    bool sweeps;
} pattern;

typedef struct selection {
    pattern patterns[MAX_PATTERNS + 1];
    size_t pattern_count;
    bool small;
    bool unfiltered;
    bool takes_all; /* the filter only excludes, if there is one */
} selection;

static size_t axis_count(const uint64_t *size) {
    size_t count = 0;
    while (count < WF_SIZE_AXES && size[count] != 0) {
        count++;
    }
    return count;
}

static bool parse_size(const char *text, pattern *parsed) {
    if (strcmp(text, "*") == 0) {
        parsed->sweeps = true;
        return true;
    }
    size_t axis = 0;
    do {
        if (axis == WF_SIZE_AXES || !wf_scan_count(&text, INT32_MAX, &parsed->size[axis]) ||
            parsed->size[axis++] == 0) {
            return false;
        }
    } while (*text++ == 'x');
    return text[-1] == '\0' ||
           (text[-1] == '+' && wf_parse_count(text, MAX_OFFSET, &parsed->offset) &&
            parsed->offset % 4 == 0);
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
        if (!parse_size(at + 1, parsed)) {
            return wf_report(WF_EXIT_USAGE,
                             "--filter: '%s' is no size; try 4096, 64x128x256, 4096+4 or *",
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
    chosen->takes_all = true;
    chosen->patterns[chosen->pattern_count++].glob[0] = '*';
    return WF_EXIT_DONE;
}

static void name_choice(wf_choice *choice) {
    const wf_benchmark *benchmark = choice->benchmark;
    char *end = choice->name + sizeof choice->name;
    char *at = stpcpy(choice->name, benchmark->name);
    if (choice->offset == 0 && memcmp(choice->size, benchmark->size, sizeof choice->size) == 0) {
        return;
    }
    for (size_t i = 0; i < axis_count(choice->size); i++) {
        at += snprintf(at, (size_t)(end - at), "%c%" PRIu64, i == 0 ? '@' : 'x', choice->size[i]);
    }
    if (choice->offset != 0) {
        snprintf(at, (size_t)(end - at), "+%" PRIu64, choice->offset);
    }
}

static wf_exit add_choice(wf_choice choice, wf_choices *choices) {
    size_t axes = axis_count(choice.benchmark->size);
    if (axis_count(choice.size) != axes) {
        return wf_report(WF_EXIT_USAGE, "--filter: the size does not fit %s, which has %zu axes",
                         choice.benchmark->name, axes);
    }
    name_choice(&choice);
    for (size_t i = 0; i < choices->count; i++) {
        if (strcmp(choices->items[i].name, choice.name) == 0) {
            choices->items[i].curve_only &= choice.curve_only;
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

/* Each point has about a sixteenth of the last one's size. Axes that the small size leaves alone,
 * such as the length of a row, stay as they are. */
static wf_exit add_curve(wf_choice choice, wf_choices *choices) {
    static const uint64_t divisors[WF_SIZE_AXES + 1] = {1, 16, 4, 2};
    const wf_benchmark *benchmark = choice.benchmark;
    size_t free_axes = 0;
    for (size_t i = 0; i < WF_SIZE_AXES; i++) {
        free_axes += benchmark->size[i] != benchmark->small_size[i];
    }
    choice.curve_only = choice.brief = true;
    for (size_t point = 1; point < CURVE_POINTS; point++) {
        for (size_t i = 0; i < WF_SIZE_AXES; i++) {
            uint64_t divisor =
                benchmark->size[i] != benchmark->small_size[i] ? divisors[free_axes] : 1;
            choice.size[i] = (choice.size[i] + divisor - 1) / divisor;
        }
        WF_STEP(add_choice(choice, choices));
    }
    return WF_EXIT_DONE;
}

static bool match(pattern *filter, const char *area, const char *name) {
    bool fits = fnmatch(filter->glob, name, 0) == 0 || strcmp(filter->glob, area) == 0;
    filter->matched |= fits;
    return fits;
}

static bool is_excluded(selection *chosen, const char *area, const char *name) {
    bool excluded = false;
    for (size_t i = 0; i < chosen->pattern_count; i++) {
        excluded |= match(&chosen->patterns[i], area, name) && chosen->patterns[i].excludes;
    }
    return excluded;
}

static wf_exit consider(selection *chosen, const struct area *area, const wf_benchmark *benchmark,
                        wf_choices *choices) {
    const uint64_t *usual = chosen->small ? benchmark->small_size : benchmark->size;
    for (size_t i = 0; i < chosen->pattern_count; i++) {
        pattern *filter = &chosen->patterns[i];
        if (!match(filter, area->name, benchmark->name)) {
            continue;
        }
        wf_choice choice = {
            .benchmark = benchmark, .offset = filter->offset, .brief = area->survey};
        memcpy(choice.size, filter->size[0] != 0 ? filter->size : usual, sizeof choice.size);
        WF_STEP(add_choice(choice, choices));
        if (filter->sweeps || (chosen->unfiltered && benchmark->curve)) {
            WF_STEP(add_curve(choice, choices));
        }
    }
    return WF_EXIT_DONE;
}

/* Null for a user's kernel, and for a benchmark that this version lacks. */
static const wf_benchmark *find_benchmark(const char *name, const char **area) {
    for (size_t i = 0; i < sizeof areas / sizeof areas[0]; i++) {
        for (const wf_benchmark *benchmark = areas[i].benchmarks; benchmark->name; benchmark++) {
            if (strcmp(benchmark->name, name) == 0) {
                *area = areas[i].name;
                return benchmark;
            }
        }
    }
    return NULL;
}

static wf_choice resize(const wf_resizing *resizing, bool small, const char **area) {
    wf_choice choice = {find_benchmark(resizing->name, area), .offset = resizing->offset,
                        .brief = true};
    memcpy(choice.size, small ? resizing->small_size : resizing->size, sizeof choice.size);
    return choice;
}

/* Only the area's name selects these sizes, but a benchmark's name or its own area excludes them.
 */
static wf_exit consider_untuned(selection *chosen, bool wanted, wf_choices *choices) {
    for (size_t i = 0; i < chosen->pattern_count; i++) {
        wanted |= strcmp(chosen->patterns[i].glob, UNTUNED) == 0;
    }
    for (const wf_resizing *resizing = wf_untuned_sizes; wanted && resizing->name; resizing++) {
        const char *area = "";
        wf_choice choice = resize(resizing, chosen->small, &area);
        if (!is_excluded(chosen, UNTUNED, "") && !is_excluded(chosen, area, resizing->name)) {
            WF_STEP(add_choice(choice, choices));
        }
    }
    return WF_EXIT_DONE;
}

wf_exit wf_choose_benchmarks(const char *filter, bool quick, bool on_cpu, wf_choices *choices) {
    selection chosen = {.small = quick || on_cpu, .unfiltered = !filter};
    WF_STEP(parse_filter(filter, &chosen));
    for (size_t i = 0; i < sizeof areas / sizeof areas[0]; i++) {
        bool passed_over = areas[i].survey && quick && chosen.takes_all;
        for (const wf_benchmark *benchmark = areas[i].benchmarks; benchmark->name; benchmark++) {
            if (!is_excluded(&chosen, areas[i].name, benchmark->name) && !passed_over) {
                WF_STEP(consider(&chosen, &areas[i], benchmark, choices));
            }
        }
    }
    WF_STEP(consider_untuned(&chosen, !quick && chosen.takes_all, choices));
    for (size_t i = 0; i < chosen.pattern_count; i++) {
        if (!chosen.patterns[i].matched) {
            return wf_report(WF_EXIT_USAGE, "--filter: no benchmark or area fits '%s'",
                             chosen.patterns[i].glob);
        }
    }
    return choices->count > 0 ? WF_EXIT_DONE
                              : wf_report(WF_EXIT_USAGE, "--filter leaves no benchmark");
}

static bool is_untuned(const wf_row *row) {
    for (const wf_resizing *resizing = wf_untuned_sizes; resizing->name; resizing++) {
        for (int small = 0; small < 2; small++) {
            const char *area;
            wf_choice choice = resize(resizing, small, &area);
            name_choice(&choice);
            if (strcmp(choice.name, row->benchmark) == 0) {
                return row->curve_only == 0;
            }
        }
    }
    return false;
}

static bool keeps(selection *chosen, const wf_row *row) {
    char name[WF_TEXT_SIZE];
    wf_set_text(name, row->benchmark);
    name[strcspn(name, "@")] = '\0';
    const char *area = "";
    find_benchmark(name, &area);
    area = is_untuned(row) ? UNTUNED : area;
    bool fits = false;
    for (size_t i = 0; i < chosen->pattern_count; i++) {
        fits |= match(&chosen->patterns[i], area, name);
    }
    return fits && !is_excluded(chosen, area, name);
}

wf_exit wf_filter_rows(const char *filter, wf_rows *rows) {
    if (filter && strchr(filter, '@')) {
        return wf_report(WF_EXIT_USAGE, "--filter takes no @SIZE for stored results");
    }
    selection chosen = {0};
    WF_STEP(parse_filter(filter, &chosen));
    size_t kept = 0;
    WF_EACH_ROW (row, rows) {
        if (keeps(&chosen, row)) {
            rows->items[kept++] = *row;
        }
    }
    rows->count = kept;
    return kept > 0 || !filter ? WF_EXIT_DONE
                               : wf_report(WF_EXIT_USAGE, "--filter leaves no result");
}
