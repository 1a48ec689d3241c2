/* Listing, picking and closing devices. */
#include "conformance/case.h"

static void limits(wf_test *t) {
    WF_EXPECT(t, t->info->limits.max_group_threads >= 128);
}

const wf_case wf_device_cases[] = {WF_CASE(limits), {0}};
