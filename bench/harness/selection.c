/* Turns a filter into a list of benchmarks with their sizes. */
#include "bench/areas/areas.h"
#include "bench/harness/harness.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CURVE_POINTS 8

static const struct area {
    const char *name;
    const wf_benchmark *benchmarks;
    bool brief; /* it gets fewer samples, and --quick leaves it out unless a filter asks for it */
} areas[] = {
    {"ceiling", wf_ceiling_benchmarks, false},  {"translate", wf_translate_benchmarks, false},
    {"sources", wf_source_benchmarks, false},   {"runtime", wf_dispatch_benchmarks, false},
    {"runtime", wf_memory_benchmarks, false},   {"host", wf_host_benchmarks, false},
    {"library", wf_library_benchmarks, false},  {"matmul", wf_matmul_benchmarks, false},
    {"matmul", wf_attention_benchmarks, false}, {"calls", wf_call_benchmarks, true},
    {"extra", wf_extra_benchmarks, true},       {"extra", wf_key_benchmarks, true},
    {"tensors", wf_tensor_benchmarks, true},    {"tensors", wf_indexing_benchmarks, true},
    {"llm", wf_weights_benchmarks, false},      {"llm", wf_llm_benchmarks, false},
    {"signal", wf_fft_benchmarks, false},       {"signal", wf_neural_benchmarks, false},
    {"signal", wf_sparse_benchmarks, false},    {"signal", wf_image_benchmarks, false},
    {"python", wf_python_benchmarks, true},     {"command", wf_command_benchmarks, true},
};

typedef struct selection {
    wf_filter filter;
    bool small;
    bool unfiltered;
    uint32_t seed;
} selection;

static size_t axis_count(const uint64_t *size) {
    size_t count = 0;
    while (count < WF_SIZE_AXES && size[count] != 0) {
        count++;
    }
    return count;
}

static void name_choice(wf_bench_case *choice) {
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

static wf_exit add_choice(wf_bench_case choice, wf_bench_cases *choices) {
    size_t axes = axis_count(choice.benchmark->size);
    if (axis_count(choice.size) != axes) {
        return wf_report(WF_EXIT_USAGE, "--filter: the size does not fit %s, which has %zu axes",
                         choice.benchmark->name, axes);
    }
    name_choice(&choice);
    for (size_t i = 0; i < choices->count; i++) {
        if (strcmp(choices->items[i].name, choice.name) == 0) {
            choices->items[i] = choices->items[i].curve_only ? choice : choices->items[i];
            return WF_EXIT_DONE;
        }
    }
    wf_bench_case *items = realloc(choices->items, (choices->count + 1) * sizeof choice);
    if (!items) {
        return wf_report_no_memory();
    }
    items[choices->count++] = choice;
    choices->items = items;
    return WF_EXIT_DONE;
}

/* Each point has about a sixteenth of the last one's size. Axes that the small size leaves alone,
 * such as the length of a row, stay as they are. */
static wf_exit add_curve(wf_bench_case choice, wf_bench_cases *choices) {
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

static wf_exit consider(selection *chosen, const struct area *area, const wf_benchmark *benchmark,
                        wf_bench_cases *choices) {
    const uint64_t *usual = chosen->small ? benchmark->small_size : benchmark->size;
    for (size_t i = 0; i < chosen->filter.pattern_count; i++) {
        wf_pattern *filter = &chosen->filter.patterns[i];
        if (!wf_pattern_fits(filter, area->name, benchmark->name)) {
            continue;
        }
        wf_bench_case choice = {.benchmark = benchmark,
                                .area = area->name,
                                .offset = filter->offset,
                                .brief = area->brief};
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

/* Only the area's name selects these sizes, but a benchmark's name or its own area excludes them.
 */
static wf_exit consider_untuned(selection *chosen, bool wanted, wf_bench_cases *choices) {
    for (size_t i = 0; i < chosen->filter.pattern_count; i++) {
        wanted |= strcmp(chosen->filter.patterns[i].glob, WF_UNTUNED) == 0;
    }
    for (const wf_resizing *resizing = wf_untuned_sizes; wanted && resizing->name; resizing++) {
        const char *area = "";
        wf_bench_case choice = {find_benchmark(resizing->name, &area), WF_UNTUNED,
                                .offset = resizing->offset, .brief = true};
        const uint64_t *most = chosen->small ? resizing->small_size : resizing->size;
        for (uint32_t axis = 0; axis < WF_SIZE_AXES; axis++) {
            uint32_t place = (uint32_t)(resizing - wf_untuned_sizes) * WF_SIZE_AXES + axis;
            choice.size[axis] =
                wf_draw_extent(most[axis], wf_scramble(wf_scramble(chosen->seed) + place));
        }
        if (!wf_filter_excludes(&chosen->filter, WF_UNTUNED, "") &&
            !wf_filter_excludes(&chosen->filter, area, resizing->name)) {
            WF_STEP(add_choice(choice, choices));
        }
    }
    return WF_EXIT_DONE;
}

wf_exit wf_choose_benchmarks(const char *filter, bool quick, bool on_cpu, uint32_t seed,
                             wf_bench_cases *choices) {
    selection chosen = {.small = quick || on_cpu, .unfiltered = !filter, .seed = seed};
    WF_STEP(wf_filter_parse(filter, &chosen.filter));
    for (size_t i = 0; i < sizeof areas / sizeof areas[0]; i++) {
        bool passed_over = areas[i].brief && quick && chosen.filter.takes_all;
        for (const wf_benchmark *benchmark = areas[i].benchmarks; benchmark->name; benchmark++) {
            if (!wf_filter_excludes(&chosen.filter, areas[i].name, benchmark->name) &&
                !passed_over) {
                WF_STEP(consider(&chosen, &areas[i], benchmark, choices));
            }
        }
    }
    WF_STEP(consider_untuned(&chosen, !quick && chosen.filter.takes_all, choices));
    for (size_t i = 0; i < chosen.filter.pattern_count; i++) {
        if (!chosen.filter.patterns[i].matched) {
            return wf_report(WF_EXIT_USAGE, "--filter: no benchmark or area fits '%s'",
                             chosen.filter.patterns[i].glob);
        }
    }
    return choices->count > 0 ? WF_EXIT_DONE
                              : wf_report(WF_EXIT_USAGE, "--filter leaves no benchmark");
}

const char *wf_area_of(const char *name) {
    const char *area = "";
    find_benchmark(name, &area);
    return area;
}
