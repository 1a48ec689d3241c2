#include "bench/bench.h"
#include "cli/commands.h"

static wf_exit use_stored_results(const wf_options *options, const wf_bench_options *bench) {
    const char *operand = options->job.kernel.source.path;
    bool runs = options->job_option || options->quick || options->seed;
    if (!options->compare_path) {
        return runs || operand ? wf_report(WF_EXIT_USAGE, "--load takes one file, and runs nothing")
                               : wf_bench_report(bench, options->load_path);
    }
    bool writes = bench->json_path || bench->csv_path || bench->html_path || bench->markdown_path ||
                  bench->svg_path;
    if (runs || writes || !operand || options->load_path) {
        return wf_report(WF_EXIT_USAGE,
                         "--compare takes two files, and no option but --filter and --device");
    }
    return wf_bench_compare(bench, options->compare_path, operand);
}

wf_exit wf_bench_command(const wf_options *options) {
    wf_bench_options bench = {
        .device = options->device,
        .filter = options->filter[0] ? options->filter : NULL,
        .quick = options->quick,
        .seed = options->seed,
        .json_path = options->json_path,
        .csv_path = options->csv_path,
        .html_path = options->html_path,
        .markdown_path = options->markdown_path,
        .svg_path = options->svg_path,
        .tolerance = options->tolerance,
    };
    if (options->compare_path || options->load_path) {
        return use_stored_results(options, &bench);
    }
    if (options->job.kernel.source.path) {
        WF_STEP(wf_require_job(options));
        return wf_bench_run_kernel(&bench, &options->job);
    }
    if (options->job_option) {
        return wf_report(WF_EXIT_USAGE, "--%s needs a KERNEL", options->job_option);
    }
    return wf_bench_run(&bench);
}
