/* Every group of cases, in running order. Group NAME is the array wf_NAME_cases. */
#include "conformance/harness/harness.h"

#define GROUPS(X)                                                                                  \
    X(device)                                                                                      \
    /* end */

#define DECLARE(name) extern const wf_case wf_##name##_cases[];
#define ENTRY(name) {#name, wf_##name##_cases},

GROUPS(DECLARE)

const wf_group wf_groups[] = {GROUPS(ENTRY){0}};
