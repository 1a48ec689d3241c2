#include "bench/bench.h"
#include "cli/commands.h"

wf_exit wf_bench_command(const wf_options *options) {
    wf_bench_options bench = {
        .device = options->device,
        .filter = options->filter[0] ? options->filter : NULL,
        .quick = options->quick,
        .json_path = options->json_path,
        .tolerance = options->tolerance,
    };
    if (options->job.kernel.source.path) {
        WF_STEP(wf_require_job(options));
        return wf_bench_run_kernel(&bench, &options->job);
    }
    if (options->job_option) {
        return wf_report(WF_EXIT_USAGE, "--%s needs a KERNEL", options->job_option);
    }
    return wf_bench_run(&bench);
}
