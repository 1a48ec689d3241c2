#ifndef WEFT_TESTS_RANDOM_MUST_H
#define WEFT_TESTS_RANDOM_MUST_H

#include "io/report.h"

#include <stdlib.h>

/* Ends the process unless the call gives 0, as VK_SUCCESS and WF_EXIT_DONE are. */
#define MUST(call) wf_must((int)(call), #call)

static inline void wf_must(int result, const char *call) {
    if (result != 0) {
        wf_print_error("%.40s gave %d", call, result);
        _Exit(EXIT_FAILURE);
    }
}

#endif
