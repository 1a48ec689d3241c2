/* Gets a baseline its shared library and its kernels. */
#ifndef WEFT_BENCH_BASELINES_LIBRARY_H
#define WEFT_BENCH_BASELINES_LIBRARY_H

#include "bench/benchmark.h"

/* For lists of the form X(result, name, parameters). */
#define WF_FUNCTION_MEMBER(result, name, parameters) __typeof__(result parameters) *(name);
#define WF_FUNCTION_NAME(result, name, parameters) #name,
/* For lists of the form X(name), where a header declares the functions. */
#define WF_DECLARED_MEMBER(name) __typeof__(name) *(name);
#define WF_DECLARED_NAME(name) #name,

/* Opens the first of `files` that loads, and fills `table`, a struct with a function pointer for
 * each of `functions`. Both lists end with null. Else the trial's implementation is absent. */
bool wf_baseline_load(wf_trial *trial, const char *const *files, const char *const *functions,
                      void *table);

/* Compiles a built-in file with no device and no bounds checks; `define` may be null. Give the
 * result to weft_free(). */
void *wf_baseline_compile(wf_trial *trial, const char *file, const char *define, const char *target,
                          const char *architecture, size_t *size);

#endif
