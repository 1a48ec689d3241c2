/* Runs kernels for compare.py, on a device that stays open. Each line of input holds the options of
 * `weft run`, with tabs between them; the answer is any messages, and then "exit STATUS". */
#include "cli/options.h"
#include "tests/random/direct.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_ARGUMENTS = 64 };

static wf_exit run_line(weft_device *device, wf_direct *direct, char *line) {
    char *argv[MAX_ARGUMENTS + 1] = {"run"};
    int argc = 1;
    while (argc < MAX_ARGUMENTS && (argv[argc] = strsep(&line, "\t\n")) && argv[argc][0]) {
        argc++;
    }
    optind = 0;
    wf_options options;
    wf_exit result = wf_options_parse(WF_TAKES_KERNEL | WF_TAKES_JOB, argc, argv, &options);
    if (result == WF_EXIT_DONE && direct) {
        wf_direct_run(direct, &options.job);
    } else if (result == WF_EXIT_DONE) {
        result = wf_job_run(&options.job, device);
    }
    wf_options_free(&options);
    return result;
}

int main(int argc, char **argv) {
    const char *selector = argc > 1 ? argv[1] : "";
    wf_direct *direct = strcmp(selector, "direct") == 0 ? wf_direct_open() : NULL;
    weft_device *device = NULL;
    if (!direct && wf_report_call(weft_device_open(selector, &device)) != WF_EXIT_DONE) {
        return EXIT_FAILURE;
    }
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, stdin) > 0) {
        fprintf(stderr, "\nexit %d\n", run_line(device, direct, line));
    }
    free(line);
    weft_device_release(device);
    if (direct) {
        wf_direct_close(direct);
    }
    return EXIT_SUCCESS;
}
