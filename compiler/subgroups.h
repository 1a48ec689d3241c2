#ifndef WEFT_COMPILER_SUBGROUPS_H
#define WEFT_COMPILER_SUBGROUPS_H

#include "compiler/compiler.h"

typedef struct wf_subgroup_plan {
    uint32_t required; /* the size to require of the driver, or 0 */
    uint32_t emulated; /* the size of subgroups that go through shared memory, or 0 */
} wf_subgroup_plan;

/* `plan` comes with the size that the user requires. The device has the sizes from `least` to
 * `most`. A size or a feature that nothing can supply is left for the caller to refuse. */
weft_status wf_plan_subgroups(const weft_kernel_info *kernel, uint32_t warp_size,
                              const wf_target *target, uint32_t least, uint32_t most,
                              wf_subgroup_plan *plan);

#endif
