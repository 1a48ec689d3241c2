/* `weft bench`: the built-in benchmarks. */
#include "bench/harness/harness.h"
#include "bench/script.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* What one trial may take of a device's memory, with room to spare. */
#define TRIAL_MEMORY (10ULL << 30)

typedef struct suite {
    const wf_bench_options *options;
    wf_bench_devices devices;
    wf_bench_cases choices;
    char **environment;
    wf_result_rows rows;
    wf_comparison comparisons[WF_MAX_BENCH_DEVICES];
} suite;

static volatile sig_atomic_t interrupted;

static void note_interrupt(int number) {
    (void)number;
    interrupted = true;
}

/* The first such signal ends the run with the results so far. */
static void catch_interrupts(void) {
    const struct sigaction action = {.sa_handler = note_interrupt,
                                     .sa_flags = (int)(SA_RESETHAND | SA_RESTART)};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

static void *prepare_comparison(void *comparison) {
    wf_comparison_prepare(comparison);
    return NULL;
}

/* Compiling and checking take longer than timing, so they run side by side. */
static void prepare_together(wf_comparison *comparisons, size_t count) {
    pthread_t threads[WF_MAX_BENCH_DEVICES];
    size_t started = 0;
    for (size_t i = 0; i < count; i++) {
        if (i + 1 < count &&
            pthread_create(&threads[started], NULL, prepare_comparison, &comparisons[i]) == 0) {
            started++;
        } else {
            wf_comparison_prepare(&comparisons[i]);
        }
    }
    while (started > 0) {
        pthread_join(threads[--started], NULL);
    }
}

/* Whether the chip of `info` holds a trial of each device. Not every backend knows its memory. */
static bool chip_holds_all(const wf_bench_devices *devices, const weft_device_info *info) {
    for (size_t i = 0; i < devices->count; i++) {
        const weft_device_info *other = weft_device_get_info(devices->items[i]);
        if (wf_same_chip_name(other->name, info->name) && other->type == WEFT_DEVICE_DISCRETE_GPU &&
            other->memory_size >= devices->count * TRIAL_MEMORY) {
            return true;
        }
    }
    return false;
}

/* The devices may all be one chip under several backends. */
static bool fit_together(const wf_bench_devices *devices) {
    for (size_t i = 0; i < devices->count; i++) {
        if (!chip_holds_all(devices, weft_device_get_info(devices->items[i]))) {
            return false;
        }
    }
    return true;
}

/* On a terminal, a line that the next one replaces; null clears it. */
static void show_progress(const suite *run, const wf_bench_case *choice) {
    if (isatty(STDERR_FILENO)) {
        fputs("\r\033[K", stderr);
        if (choice) {
            fprintf(stderr, "[%td/%zu] %s", choice - run->choices.items + 1, run->choices.count,
                    choice->name);
        }
    }
}

static wf_exit run_benchmark(suite *run, const wf_bench_case *choice) {
    show_progress(run, choice);
    size_t count = run->devices.count;
    for (size_t i = 0; i < count; i++) {
        run->comparisons[i] = (wf_comparison){.trial = {.benchmark = choice->benchmark}};
        wf_trial *trial = &run->comparisons[i].trial;
        memcpy(trial->size, choice->size, sizeof trial->size);
        trial->offset = choice->offset;
        trial->environment = run->environment;
        wf_trial_begin(trial, run->devices.items[i]);
    }
    size_t batch = fit_together(&run->devices) ? count : 1;
    for (size_t first = 0; first < count; first += batch) {
        prepare_together(&run->comparisons[first], batch);
        for (size_t i = first; i < first + batch; i++) {
            wf_comparison_time(&run->comparisons[i], run->options->quick || choice->brief);
            wf_comparison_end(&run->comparisons[i]);
            (void)weft_device_trim(run->devices.items[i]); /* a lost device fails the next trial */
        }
    }
    show_progress(run, NULL);
    if (interrupted) { /* a terminal's signal has ended the scripts too */
        return WF_EXIT_DONE;
    }
    return wf_record_comparisons(&run->rows, choice->name, choice, run->comparisons, count);
}

static void start_scripts(const suite *run, const weft_device_info *device) {
    for (size_t i = 0; i < run->choices.count; i++) {
        const wf_implementation *const *implementations =
            run->choices.items[i].benchmark->implementations;
        for (size_t k = 0; k < WF_MAX_IMPLEMENTATIONS && implementations[k]; k++) {
            if (implementations[k]->script && wf_runs_beside(implementations[k], device)) {
                wf_script_start(implementations[k]->script, device, run->environment);
            }
        }
    }
}

/* In one allocation. Some OpenCL loaders cut the list in OCL_ICD_FILENAMES short as they read it,
 * after which another process would number its devices differently. */
static char **copy_environment(void) {
    size_t count = 0;
    size_t size = 0;
    for (; environ[count]; count++) {
        size += strlen(environ[count]) + 1;
    }
    char **copy = (char **)calloc(1, (count + 1) * sizeof *copy + size);
    char *end = copy ? (char *)&copy[count + 1] : NULL;
    for (size_t i = 0; copy && i < count; i++) {
        copy[i] = end;
        end = stpcpy(end, environ[i]) + 1;
    }
    return copy;
}

static void print_seed(const wf_bench_cases *choices, uint32_t seed) {
    if (strcmp(choices->items[choices->count - 1].area, WF_UNTUNED) == 0) {
        printf("The untuned sizes are drawn from --seed %u.\n\n", seed);
    }
}

static wf_exit run_suite(suite *run) {
    const wf_bench_options *options = run->options;
    WF_STEP(wf_bench_devices_open(options->device, &run->devices));
    bool on_cpu = false;
    for (size_t i = 0; i < run->devices.count; i++) {
        on_cpu |= weft_device_get_info(run->devices.items[i])->type == WEFT_DEVICE_CPU;
    }
    uint32_t seed = options->seed ? options->seed : wf_scramble(wf_unseen_number()) % 999999 + 1;
    WF_STEP(wf_choose_benchmarks(options->filter, options->quick, on_cpu, seed, &run->choices));
    for (size_t i = 0; i < run->devices.count; i++) {
        start_scripts(run, weft_device_get_info(run->devices.items[i]));
    }
    wf_bench_devices_print(&run->devices);
    print_seed(&run->choices, seed);
    wf_scripts_await();
    wf_print_head();
    catch_interrupts();
    for (size_t i = 0; i < run->choices.count && !interrupted; i++) {
        WF_STEP(run_benchmark(run, &run->choices.items[i]));
    }
    WF_STEP(wf_bench_conclude(&run->rows, options));
    return interrupted ? wf_report(WF_EXIT_FAILED, "interrupted; the reports hold what was done")
                       : WF_EXIT_DONE;
}

wf_exit wf_bench_run(const wf_bench_options *options) {
    suite *run = calloc(1, sizeof *run);
    if (!run) {
        return wf_report_no_memory();
    }
    run->options = options;
    run->environment = copy_environment();
    wf_exit status = run->environment ? run_suite(run) : wf_report_no_memory();
    wf_scripts_stop();
    wf_bench_devices_release(&run->devices);
    free(run->choices.items);
    free(run->rows.items);
    free((void *)run->environment);
    free(run);
    return status;
}
