/* Runs the C that Weft writes for HIP on the CPU, after compiling it with clang at -O3. Drivers
 * bundle older versions of clang, so this shows what tomorrow's drivers will make of that code. */
#ifndef WEFT_TESTS_RANDOM_CLANG_H
#define WEFT_TESTS_RANDOM_CLANG_H

#include "job/job.h"

/* `clang` is the compiler's command. With `sanitize`, undefined behaviour ends the process with
 * SIGILL. `binds` are files for bindings 0, 1 and so on. Any failure ends the process. */
void wf_clang_run(const char *clang, bool sanitize, const wf_job_options *options);

#endif
