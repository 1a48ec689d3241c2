/* What each command does, once its options are parsed. */
#ifndef WEFT_CLI_COMMANDS_H
#define WEFT_CLI_COMMANDS_H

#include "cli/options.h"

wf_exit wf_devices_command(const wf_options *options);
wf_exit wf_run_command(const wf_options *options);
wf_exit wf_compile_command(const wf_options *options);
wf_exit wf_conform_command(const wf_options *options);
wf_exit wf_bench_command(const wf_options *options);
wf_exit wf_tune_command(const wf_options *options);

/* Refuses options that lack a KERNEL or --groups. */
wf_exit wf_require_job(const wf_options *options);

#endif
