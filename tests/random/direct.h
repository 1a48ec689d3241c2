/* Runs SPIR-V on a Vulkan driver with none of Weft's compiler or runtime. All of Weft's backends
 * share one IR, so they could agree on a wrong result; this cannot share their mistake. */
#ifndef WEFT_TESTS_RANDOM_DIRECT_H
#define WEFT_TESTS_RANDOM_DIRECT_H

#include "job/job.h"

typedef struct wf_direct wf_direct;

/* Opens a discrete GPU if there is one. Any failure in these functions ends the process. */
wf_direct *wf_direct_open(void);
/* `binds` are files for bindings 0, 1 and so on; the first is a uniform buffer. */
void wf_direct_run(wf_direct *direct, const wf_job_options *options);
void wf_direct_close(wf_direct *direct);

#endif
