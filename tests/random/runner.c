/* Runs kernels for compare.py, on a device that stays open. Each line of input holds the options of
 * `weft run`, with tabs between them; the answer is any messages, and then "exit STATUS". */
#include "cli/options.h"
#include "tests/random/clang.h"
#include "tests/random/direct.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_ARGUMENTS = 64 };

/* Exactly one of the three pointers is set. */
typedef struct runner {
    weft_device *device;
    wf_direct *direct;
    const char *clang;
    bool sanitize;
} runner;

static wf_exit run_line(const runner *r, char *line) {
    char *argv[MAX_ARGUMENTS + 1] = {"run"};
    int argc = 1;
    while (argc < MAX_ARGUMENTS && (argv[argc] = strsep(&line, "\t\n")) && argv[argc][0]) {
        argc++;
    }
    optind = 0;
    wf_options options;
    wf_exit result = wf_options_parse(WF_TAKES_KERNEL | WF_TAKES_JOB, argc, argv, &options);
    if (result == WF_EXIT_DONE && r->direct) {
        wf_direct_run(r->direct, &options.job);
    } else if (result == WF_EXIT_DONE && r->clang) {
        wf_clang_run(r->clang, r->sanitize, &options.job);
    } else if (result == WF_EXIT_DONE) {
        result = wf_job_run(&options.job, r->device);
    }
    wf_options_free(&options);
    return result;
}

int main(int argc, char **argv) {
    const char *selector = argc > 1 ? argv[1] : "";
    runner r = {.sanitize = strncmp(selector, "ubsan:", strlen("ubsan:")) == 0};
    if (strcmp(selector, "direct") == 0) {
        r.direct = wf_direct_open();
    } else if (r.sanitize || strncmp(selector, "clang", strlen("clang")) == 0) {
        r.clang = selector + (r.sanitize ? strlen("ubsan:") : 0);
    } else if (wf_report_call(weft_device_open(selector, &r.device)) != WF_EXIT_DONE) {
        return EXIT_FAILURE;
    }
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, stdin) > 0) {
        fprintf(stderr, "\nexit %d\n", run_line(&r, line));
    }
    free(line);
    weft_device_release(r.device);
    if (r.direct) {
        wf_direct_close(r.direct);
    }
    return EXIT_SUCCESS;
}
