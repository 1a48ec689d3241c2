#include "cli/commands.h"
#include "io/files.h"
#include "job/names.h"

#include <string.h>
#include <unistd.h>

static void check_constants(const weft_kernel_options *kernel) {
    weft_reflection *reflection;
    if (kernel->constant_count && weft_reflect(kernel, &reflection) == WEFT_OK) {
        wf_check_constants(reflection->info, kernel);
        weft_reflection_release(reflection);
    }
}

wf_exit wf_compile_command(const wf_options *options) {
    if (!options->job.kernel.source.path) {
        return wf_report(WF_EXIT_USAGE, "no KERNEL is given");
    }
    if (!options->target) {
        return wf_report(WF_EXIT_USAGE, "--target is missing");
    }
    bool binary = options->architecture || strcmp(options->target, "spirv") == 0;
    if (binary && !options->output_path && isatty(STDOUT_FILENO)) {
        return wf_report(WF_EXIT_USAGE, "the result is binary; give -o FILE, or redirect it");
    }
    wf_output outputs[] = {{.path = options->output_path ? options->output_path : "-"},
                           {.path = options->reflection_path}};
    if (outputs[1].path && strcmp(options->target, "wgsl") != 0) {
        return wf_report(WF_EXIT_USAGE, "--reflect goes with --target wgsl");
    }
    if (outputs[1].path && strcmp(outputs[0].path, outputs[1].path) == 0) {
        return wf_report(WF_EXIT_USAGE, "the code and its reflection would both go to %s",
                         outputs[0].path);
    }
    size_t count = outputs[1].path ? 2 : 1;
    void *results[2] = {0};
    wf_exit result = WF_EXIT_DONE;
    for (size_t i = 0; i < count && result == WF_EXIT_DONE; i++) {
        result = wf_report_call(
            weft_compile(&options->job.kernel, i ? "wgsl-reflection" : options->target,
                         options->architecture, &results[i], &outputs[i].body.size));
        outputs[i].body.data = results[i];
    }
    if (result == WF_EXIT_DONE) {
        wf_print_compiler_warnings();
        check_constants(&options->job.kernel);
        result = wf_write_outputs(outputs, count);
    }
    weft_free(results[0]);
    weft_free(results[1]);
    return result;
}
