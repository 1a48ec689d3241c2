#include "cli/commands.h"

wf_exit wf_require_job(const wf_options *options) {
    if (!options->job.kernel.source.path) {
        return wf_report(WF_EXIT_USAGE, "no KERNEL is given");
    }
    return options->has_groups ? WF_EXIT_DONE : wf_report(WF_EXIT_USAGE, "--groups is missing");
}

wf_exit wf_run_command(const wf_options *options) {
    WF_STEP(wf_require_job(options));
    weft_device *device;
    WF_STEP(wf_report_call(weft_device_open(options->device, &device)));
    wf_exit result = wf_job_run(&options->job, device);
    weft_device_release(device);
    return result;
}
