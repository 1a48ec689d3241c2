/* The conformance suite, as `weft conform` calls it. */
#ifndef WEFT_CONFORMANCE_CONFORMANCE_H
#define WEFT_CONFORMANCE_CONFORMANCE_H

#include <stdbool.h>

typedef struct wf_conform_options {
    const char *device; /* a selector; null for the default device */
    const char *filter; /* globs over "group/name", separated by commas; "!GLOB" excludes */
    const char *json;   /* a file for the results */
    const char *junit;  /* and one for them as JUnit XML */
    unsigned jobs;      /* worker processes; default 1 */
    unsigned timeout;   /* seconds that one case may take; default 300 */
    bool list;          /* print the names that fit the filter, and run nothing */
} wf_conform_options;

/* Prints progress and results, and returns the exit status: 0 if nothing failed, 3 if every case
 * was skipped, else 1. It starts copies of the program, so call it before anything else is
 * done, and above all before anything starts a driver or a thread. */
int wf_conform(const wf_conform_options *options);

#endif
