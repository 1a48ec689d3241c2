#include "base/path.h"
#include "cli/commands.h"
#include "io/values.h"

#include <weft/tune.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAX_VALUES 64 /* of one --try */

/* Results go to standard output. Progress goes to standard error: on a terminal, in one line. */
static void show_progress(void *context, const weft_tune_report *report) {
    const wf_options *options = context;
    bool one_line = !options->verbose && isatty(STDERR_FILENO);
    fputs(one_line ? "\r\033[K" : "", stderr);
    if (report->winner) {
        printf("%-24s %10.1f us  %5.2fx the default  %s\n", report->name, report->seconds * 1e6,
               report->default_seconds / report->seconds, report->candidate);
        fflush(stdout);
        return;
    }
    fprintf(stderr, "%s [%zu/%zu] %s: ", report->name, report->tried, report->total,
            report->candidate);
    if (report->rejection) {
        fprintf(stderr, "rejected: %s\n", report->rejection);
    } else {
        fprintf(stderr, "%.1f us%s", report->seconds * 1e6, one_line ? "" : "\n");
    }
}

/* ID=VALUE,VALUE,...[:AXIS] */
static wf_exit parse_knob(wf_pair pair, weft_knob *knob, int64_t values[MAX_VALUES]) {
    uint64_t number = 0;
    bool valid = wf_parse_count(pair.name, UINT32_MAX, &number);
    *knob = (weft_knob){.id = (uint32_t)number, .values = values};
    const char *rest = pair.value;
    do {
        valid = valid && knob->value_count < MAX_VALUES && wf_scan_count(&rest, INT64_MAX, &number);
        values[valid ? knob->value_count++ : 0] = (int64_t)number;
    } while (valid && *rest == ',' && ++rest);
    if (valid && rest[0] == ':' && rest[1] >= 'x' && rest[1] <= 'z') {
        knob->covers = (weft_axis)(WEFT_AXIS_X + rest[1] - 'x');
        rest += 2;
    }
    if (!valid || *rest) {
        return wf_report(WF_EXIT_USAGE,
                         "--try takes an ID and up to %d counts, as 0=64,128 or 0=64,128:x, not "
                         "'%s=%s'",
                         MAX_VALUES, pair.name, pair.value);
    }
    return WF_EXIT_DONE;
}

static wf_exit tune_job(const wf_job *job, weft_tune_job *request,
                        const weft_tune_options *tuning) {
    weft_array *outputs = calloc(job->buffer_count + 1, sizeof *outputs);
    if (!outputs) {
        return wf_report_no_memory();
    }
    for (const wf_job_buffer *b = job->buffers; b < job->buffers + job->buffer_count; b++) {
        if (b->access & WEFT_ACCESS_WRITE) {
            outputs[request->output_count++] = weft_array_of(
                weft_whole(b->buffer), b->initial.typed ? b->initial.type : WEFT_TYPE_U8);
        }
    }
    request->outputs = outputs;
    request->arguments = job->arguments;
    wf_exit result = wf_report_call(weft_tune_kernel(job->queue, request, tuning, NULL));
    free(outputs);
    return result;
}

static wf_exit tune_kernel(const wf_options *options, const weft_tune_options *tuning) {
    WF_STEP(wf_require_job(options));
    if (options->knobs.count == 0 || options->knobs.count > WEFT_MAX_KNOBS) {
        return wf_report(WF_EXIT_USAGE, "a KERNEL needs --try, 1 to %d times", WEFT_MAX_KNOBS);
    }
    if (options->filter[0] || options->job.saves.count) {
        return wf_report(WF_EXIT_USAGE, "tuning a KERNEL takes no --filter or --save");
    }
    weft_knob knobs[WEFT_MAX_KNOBS];
    int64_t values[WEFT_MAX_KNOBS][MAX_VALUES];
    for (size_t i = 0; i < options->knobs.count; i++) {
        WF_STEP(parse_knob(options->knobs.items[i], &knobs[i], values[i]));
    }
    weft_tune_job request = {
        .name = options->name ? options->name : wf_file_name(options->job.kernel.source.path),
        .kernel = options->job.kernel,
        .groups = options->job.groups,
        .knobs = knobs,
        .knob_count = options->knobs.count,
    };
    weft_device *device;
    WF_STEP(wf_report_call(weft_device_open(options->device, &device)));
    wf_job job;
    wf_exit result = wf_job_load(&options->job, device, &job);
    if (result == WF_EXIT_DONE) {
        result = tune_job(&job, &request, tuning);
    }
    wf_job_release(&job);
    weft_device_release(device);
    return result;
}

wf_exit wf_tune_command(const wf_options *options) {
    const weft_tune_options tuning = {
        .progress = show_progress,
        .context = (void *)options,
        .tolerance = options->tolerance,
        .exhaustive = options->exhaustive,
        .dry_run = options->dry_run,
    };
    if (options->job.kernel.source.path) {
        return tune_kernel(options, &tuning);
    }
    if (options->job_option || options->knobs.count || options->name) {
        return wf_report(WF_EXIT_USAGE, "--%s needs a KERNEL",
                         options->job_option ? options->job_option
                         : options->name     ? "name"
                                             : "try");
    }
    weft_device *device;
    WF_STEP(wf_report_call(weft_device_open(options->device, &device)));
    wf_exit result =
        wf_report_call(weft_tune_library(weft_device_queue(device), options->filter, &tuning));
    weft_device_release(device);
    return result;
}
