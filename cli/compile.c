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
    void *code;
    size_t size;
    WF_STEP(wf_report_call(
        weft_compile(&options->job.kernel, options->target, options->architecture, &code, &size)));
    wf_print_compiler_warnings();
    check_constants(&options->job.kernel);
    wf_output output = {.path = options->output_path ? options->output_path : "-",
                        .body = {code, size}};
    wf_exit result = wf_write_outputs(&output, 1);
    weft_free(code);
    return result;
}
