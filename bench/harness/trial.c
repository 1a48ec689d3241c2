/* A trial's faults, and the objects that it owns. */
#include "bench/harness/harness.h"

#include "base/path.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

extern const weft_source wf_bench_files[], wf_bench_modules[];
extern const size_t wf_bench_files_count, wf_bench_modules_count;

struct wf_owned_object {
    struct wf_owned_object *next;
    void *memory;
    weft_buffer *buffer;
    weft_kernel *kernel;
};

double wf_bench_clock(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

uint32_t wf_unseen_number(void) {
    return (uint32_t)(uint64_t)(wf_bench_clock() * 1e6);
}

void wf_trial_begin(wf_trial *trial, weft_device *device) {
    trial->device = device;
    trial->info = weft_device_get_info(device);
    trial->queue = weft_device_queue(device);
}

void wf_trial_end(wf_trial *trial) {
    /* A failure here has been reported by the call that met it first. */
    (void)weft_wait(trial->queue);
    while (trial->owned) {
        struct wf_owned_object *object = trial->owned;
        trial->owned = object->next;
        free(object->memory);
        weft_buffer_release(object->buffer);
        weft_kernel_release(object->kernel);
        free(object);
    }
}

void wf_trial_fault(wf_trial *trial, wf_outcome outcome, const char *format, ...) {
    if (!wf_trial_fine(trial)) {
        return;
    }
    trial->fault.outcome = outcome;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(trial->fault.reason, sizeof trial->fault.reason, format, arguments);
    va_end(arguments);
}

bool wf_trial_call(wf_trial *trial, weft_status status) {
    if (status != WEFT_OK) {
        bool lacking = status == WEFT_ERROR_UNSUPPORTED || status == WEFT_ERROR_OUT_OF_MEMORY;
        wf_trial_fault(trial, lacking ? WF_ABSENT : WF_FAILED, "%s", weft_last_error());
    }
    return wf_trial_fine(trial);
}

static void *allocate(wf_trial *trial, size_t size) {
    void *memory = wf_trial_fine(trial) ? calloc(1, size) : NULL;
    if (!memory) {
        wf_trial_fault(trial, WF_ABSENT, "out of host memory");
    }
    return memory;
}

static struct wf_owned_object *hold(wf_trial *trial) {
    struct wf_owned_object *object = allocate(trial, sizeof *object);
    if (object) {
        object->next = trial->owned;
        trial->owned = object;
    }
    return object;
}

void *wf_trial_allocate(wf_trial *trial, size_t size) {
    struct wf_owned_object *object = hold(trial);
    if (!object) {
        return NULL;
    }
    object->memory = allocate(trial, size);
    return object->memory;
}

weft_buffer *wf_trial_buffer(wf_trial *trial, uint64_t size, const weft_buffer_options *options) {
    struct wf_owned_object *object = hold(trial);
    if (!object) {
        return NULL;
    }
    wf_trial_call(trial, weft_buffer_create(trial->queue, size, options, &object->buffer));
    return object->buffer;
}

weft_source wf_bench_source(const char *file) {
    for (size_t i = 0; i < wf_bench_files_count + wf_bench_modules_count; i++) {
        weft_source source = i < wf_bench_files_count ? wf_bench_files[i]
                                                      : wf_bench_modules[i - wf_bench_files_count];
        if (strcmp(wf_file_name(source.path), file) == 0) {
            source.path = file;
            return source;
        }
    }
    return (weft_source){0};
}

weft_kernel *wf_trial_kernel(wf_trial *trial, const char *file, weft_kernel_options options) {
    struct wf_owned_object *object = hold(trial);
    if (!object) {
        return NULL;
    }
    weft_language language = options.source.language;
    options.source = wf_bench_source(file);
    options.source.language = language;
    options.headers = wf_bench_files;
    options.header_count = wf_bench_files_count;
    wf_trial_call(trial, weft_kernel_create(trial->device, &options, &object->kernel));
    return object->kernel;
}
