/* `weft bench KERNEL`: a user's kernel on every device, compared and then timed. */
#include "bench/harness/harness.h"

#include "base/path.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* What the kernel wrote to one buffer on the reference device. */
typedef struct reference {
    void *data;
    double scale; /* the root mean square of its finite values */
} reference;

typedef struct kernel_run {
    const wf_bench_options *options;
    const wf_job_options *job_options;
    wf_bench_devices devices;
    reference *references; /* one for each --bind */
    const wf_trial *reference_trial;
    wf_job jobs[WF_MAX_BENCH_DEVICES];
    wf_comparison comparisons[WF_MAX_BENCH_DEVICES];
    size_t count; /* of devices that can run the kernel */
    wf_result_rows rows;
} kernel_run;

/* Raw bytes are taken for floats wherever their number allows it. */
static weft_type element_type(const wf_array *array) {
    return array->typed ? array->type : array->size % 4 == 0 ? WEFT_TYPE_F32 : WEFT_TYPE_U8;
}

/* 0 for integers, which must be equal. */
static double tolerance_for(const kernel_run *run, weft_type type) {
    static const double defaults[WEFT_TYPE_BOOL + 1] = {
        [WEFT_TYPE_F64] = 1e-12,
        [WEFT_TYPE_F32] = 1e-4,
        [WEFT_TYPE_F16] = 2e-3,
        [WEFT_TYPE_BF16] = 2e-2,
    };
    bool given = defaults[type] > 0 && run->options->tolerance > 0;
    return given ? run->options->tolerance : defaults[type];
}

static double root_mean_square(weft_type type, const void *data, size_t count) {
    long double squares = 0;
    for (size_t i = 0; i < count; i++) {
        long double value = wf_decode(type, data, i);
        squares += isfinite(value) ? value * value : 0;
    }
    return (double)sqrtl(squares / count);
}

static void adopt(const kernel_run *run, wf_trial *trial, const wf_job_buffer *buffer, void *data,
                  reference *kept) {
    weft_type type = element_type(&buffer->initial);
    double tolerance = tolerance_for(run, type);
    *kept = (reference){.data = data};
    printf("Buffer %s is compared with %s:%u's as %s, ", buffer->slot, trial->info->backend,
           trial->info->index, weft_type_name(type));
    if (tolerance > 0) {
        kept->scale = root_mean_square(type, data, buffer->initial.size / weft_type_size(type));
        printf("within %g of |value| + %.3g\n", tolerance, kept->scale);
    } else {
        puts("exactly");
    }
}

static void compare(const kernel_run *run, wf_trial *trial, const wf_job_buffer *buffer,
                    const char *data, const reference *kept) {
    weft_type type = element_type(&buffer->initial);
    double tolerance = tolerance_for(run, type);
    size_t size = weft_type_size(type);
    double largest = 0;
    size_t worst = 0;
    for (size_t i = 0; i < buffer->initial.size / size && isfinite(largest); i++) {
        if (memcmp(data + i * size, (const char *)kept->data + i * size, size) == 0) {
            continue;
        }
        double deviation = tolerance == 0
                               ? INFINITY
                               : wf_deviation(wf_decode(type, data, i),
                                              wf_decode(type, kept->data, i), kept->scale);
        worst = deviation > largest ? i : worst;
        largest = fmax(largest, deviation);
    }
    trial->figure = (wf_figure){"deviation", fmax(trial->figure.value, largest)};
    if (largest > tolerance && tolerance == 0) {
        wf_trial_fault(trial, WF_FAILED, "element %zu of buffer %s differs", worst, buffer->slot);
    } else if (largest > tolerance) {
        wf_trial_fault(trial, WF_FAILED,
                       "element %zu of buffer %s is %.9g, not %.9g (deviation %.3g)", worst,
                       buffer->slot, wf_decode(type, data, worst),
                       wf_decode(type, kept->data, worst), largest);
    }
}

static void verify_job(wf_trial *trial, void *state) {
    (void)state;
    kernel_run *run = trial->shared;
    const wf_job *job = &run->jobs[run->count];
    if (!run->reference_trial) {
        run->reference_trial = trial;
        if (wf_job_save(job, run->job_options) != WF_EXIT_DONE) {
            wf_trial_fault(trial, WF_FAILED, "its outputs cannot be saved");
        }
    }
    for (size_t i = 0; i < job->buffer_count; i++) {
        const wf_job_buffer *buffer = &job->buffers[i];
        if (!(buffer->access & WEFT_ACCESS_WRITE) || buffer->initial.size == 0) {
            continue;
        }
        void *data = wf_trial_allocate(trial, buffer->initial.size);
        if (!data ||
            !wf_trial_call(trial, weft_read(trial->queue, weft_whole(buffer->buffer), data))) {
            return;
        }
        if (run->references[i].data) {
            compare(run, trial, buffer, data, &run->references[i]);
        } else {
            adopt(run, trial, buffer, data, &run->references[i]);
        }
    }
}

static void find_job(wf_trial *trial, void *state) {
    kernel_run *run = trial->shared;
    *(const wf_job **)state = &run->jobs[run->count];
}

static void run_job(wf_trial *trial, void *state) {
    const wf_job *job = *(const wf_job **)state;
    wf_trial_call(trial, weft_dispatch(job->queue, job->kernel, job->groups, &job->arguments));
}

static const wf_implementation job_implementation = {
    .name = "weft",
    .state_size = sizeof(const wf_job *),
    .open = find_job,
    .run = run_job,
    .verify = verify_job,
};
static const wf_benchmark job_benchmark = {.implementations = {&job_implementation}};

/* Leaves out a device that cannot run the kernel; wf_job_load() has said why. */
static wf_exit enter_device(kernel_run *run, weft_device *device) {
    wf_job *job = &run->jobs[run->count];
    wf_exit status = wf_job_load(run->job_options, device, job);
    if (status != WF_EXIT_DONE) {
        wf_job_release(job);
        return status == WF_EXIT_UNSUPPORTED ? WF_EXIT_DONE : status;
    }
    wf_comparison *comparison = &run->comparisons[run->count];
    comparison->trial = (wf_trial){.benchmark = &job_benchmark, .shared = run};
    wf_trial_begin(&comparison->trial, device);
    wf_comparison_prepare(comparison);
    run->count++;
    return WF_EXIT_DONE;
}

/* Vulkan comes first and so is the reference, because nothing is translated for it. */
static wf_exit enter_devices(kernel_run *run) {
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < run->devices.count; i++) {
            weft_device *device = run->devices.items[i];
            if ((strcmp(weft_device_get_info(device)->backend, "vulkan") == 0) == (pass == 0)) {
                WF_STEP(enter_device(run, device));
            }
        }
    }
    return run->count > 0 ? WF_EXIT_DONE
                          : wf_report(WF_EXIT_UNSUPPORTED, "no device can run this kernel");
}

static wf_exit compare_and_time(kernel_run *run) {
    run->references = calloc(run->job_options->binds.count + 1, sizeof *run->references);
    if (!run->references) {
        return wf_report_no_memory();
    }
    WF_STEP(wf_bench_devices_open(run->options->device, &run->devices));
    wf_bench_devices_print(&run->devices);
    WF_STEP(enter_devices(run));
    if (run->count == 1) {
        puts("Only one device runs this kernel, so its results are not checked.");
    }
    for (size_t i = 0; i < run->count; i++) {
        wf_comparison_time(&run->comparisons[i], run->options->quick);
    }
    wf_print_head();
    const char *name = wf_file_name(run->job_options->kernel.source.path);
    WF_STEP(wf_record_comparisons(&run->rows, name, NULL, run->comparisons, run->count));
    return wf_bench_conclude(&run->rows, run->options);
}

wf_exit wf_bench_run_kernel(const wf_bench_options *options, const wf_job_options *job) {
    kernel_run *run = calloc(1, sizeof *run);
    if (!run) {
        return wf_report_no_memory();
    }
    run->options = options;
    run->job_options = job;
    wf_exit status = compare_and_time(run);
    for (size_t i = 0; i < run->count; i++) {
        wf_comparison_end(&run->comparisons[i]);
        wf_job_release(&run->jobs[i]);
    }
    wf_bench_devices_release(&run->devices);
    free(run->references);
    free(run->rows.items);
    free(run);
    return status;
}
