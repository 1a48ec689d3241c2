/* Contenders that run in Python. Each script is one process, which serves all trials.
 *
 * A request is a line, and starts with a device's selector:
 *
 *     cuda:0 open WHO NAME TYPE SIZE SIZE SIZE    make random inputs, run once, check the result
 *     cuda:0 time RUNS                            run so many times, through completion
 *     cuda:0 close
 *
 * An answer is a line too: "done SECONDS", "absent REASON" or "failed REASON". */
#ifndef WEFT_BENCH_SCRIPT_H
#define WEFT_BENCH_SCRIPT_H

#include "bench/benchmark.h"

#include <stdio.h>
#include <sys/types.h>

typedef struct wf_script {
    const char *file; /* built in */
    pid_t process;
    FILE *channel; /* null unless it runs */
} wf_script;

/* Importing takes seconds, so the suite starts a script early. Starting twice is harmless. */
void wf_script_start(wf_script *script);
void wf_script_stop(wf_script *script);

wf_step wf_script_open;
wf_step wf_script_close;
double wf_script_sample(wf_trial *trial, void *state, unsigned runs);

#define WF_SCRIPTED(server)                                                                        \
    .script = (server), .open = wf_script_open, .sample = wf_script_sample, .close = wf_script_close

#endif
