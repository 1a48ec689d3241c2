/* Turns a dispatch into launches: picks the kernel's variant, binds views as the driver can, fills
 * the argument block and splits grids. */
#ifndef WEFT_CORE_LAUNCH_H
#define WEFT_CORE_LAUNCH_H

#include "core/queue/step.h"

uint64_t wf_launch_count(const wf_step *step);
weft_status wf_launch_prepare(const wf_step *step, uint64_t part, wf_lowered *lowered);

#endif
