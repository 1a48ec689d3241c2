#include "cli/commands.h"

wf_exit wf_require_job(const wf_options *options) {
    if (!options->job.kernel.source.path) {
        return wf_report(WF_EXIT_USAGE, "no KERNEL is given");
    }
    return options->has_groups ? WF_EXIT_DONE : wf_report(WF_EXIT_USAGE, "--groups is missing");
}

static wf_exit run_job(const wf_job_options *options, weft_device *device, wf_job *job) {
    WF_STEP(wf_job_load(options, device, job));
    WF_STEP(wf_report_call(weft_dispatch(job->queue, job->kernel, job->groups, &job->arguments)));
    return wf_job_save(job, options);
}

wf_exit wf_run_command(const wf_options *options) {
    WF_STEP(wf_require_job(options));
    weft_device *device;
    WF_STEP(wf_report_call(weft_device_open(options->device, &device)));
    wf_job job;
    wf_exit result = run_job(&options->job, device, &job);
    wf_job_release(&job);
    weft_device_release(device);
    return result;
}
