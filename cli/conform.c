#include "cli/commands.h"
#include "conformance/conformance.h"

wf_exit wf_conform_command(const wf_options *options) {
    return (wf_exit)wf_conform(&(wf_conform_options){
        .device = options->device,
        .filter = options->filter[0] ? options->filter : NULL,
        .json = options->json_path,
        .junit = options->junit_path,
        .jobs = options->jobs,
        .timeout = options->timeout,
        .list = options->list,
    });
}
