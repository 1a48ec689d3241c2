/* Implementations that run in Python. A script is one process for each device, whose selector is
 * its argument, and serves all trials there. A request is a line:
 *
 *     greet                                     nothing; the answer shows that it has started
 *     open WHO NAME TYPE SIZE SIZE SIZE CHIP    make random inputs, run once and check the result
 *     time RUNS WHO                             run so many times, through completion
 *     close
 *
 * An answer is a line too: "done SECONDS", "absent REASON" or "failed REASON". */
#ifndef WEFT_BENCH_SCRIPT_H
#define WEFT_BENCH_SCRIPT_H

#include "bench/benchmark.h"

/* Importing takes seconds, so scripts start side by side. Starting twice is harmless. */
void wf_script_start(const char *file, const weft_device_info *device, char *const *environment);
/* Returns once each has started or ended, so that none disturbs a timing. */
void wf_scripts_await(void);
void wf_scripts_stop(void);

wf_trial_action wf_script_open;
wf_trial_action wf_script_close;
double wf_script_sample(wf_trial *trial, void *state, unsigned runs);

#define WF_SCRIPTED(file)                                                                          \
    .script = (file), .open = wf_script_open, .sample = wf_script_sample, .close = wf_script_close

#endif
