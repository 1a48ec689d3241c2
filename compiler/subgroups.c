/* Chooses how a kernel gets its subgroups on a device. */
#include "compiler/subgroups.h"

#include "base/error.h"
#include "base/util.h"

enum { WIDEST_EMULATED = 32 };

/* Whether subgroups of `size` are runs of local indices, with all that warps in them need. */
static bool can_hold_warps(const weft_kernel_info *kernel, uint32_t warp_size,
                           const wf_target *target, uint32_t size) {
    weft_features needs = (kernel->features & WF_SUBGROUP_FEATURES) | WEFT_FEATURE_SUBGROUP_BASIC;
    if (size > warp_size && needs & WEFT_FEATURE_SUBGROUP_ARITHMETIC) {
        needs |= WEFT_FEATURE_SUBGROUP_CLUSTERED;
    }
    /* Intel's OpenCL may start a new subgroup with each row of the group. */
    const uint32_t *group = kernel->group_size;
    bool breaks_rows = target->subgroups == WF_SUBGROUPS_INTEL && group[0] % warp_size &&
                       (group[1] > 1 || group[2] > 1);
    return size >= warp_size && !(needs & ~target->features) && !breaks_rows;
}

weft_status wf_plan_subgroups(const weft_kernel_info *kernel, uint32_t warp_size,
                              const wf_target *target, uint32_t least, uint32_t most,
                              wf_subgroup_plan *plan) {
    uint32_t asked = plan->required;
    bool matrices = kernel->features & WEFT_FEATURE_COOPERATIVE_MATRIX;
    bool invents_size = most == 1 && asked > 1 && asked <= WIDEST_EMULATED &&
                        wf_is_power_of_two(asked) && !matrices;
    plan->required = invents_size ? 0 : asked;
    if (warp_size) {
        if (!plan->required && least <= warp_size && warp_size <= most) {
            plan->required = warp_size;
        }
        uint32_t size = plan->required ? plan->required : target->subgroup_size;
        bool native = can_hold_warps(kernel, warp_size, target, size);
        if (matrices && (!native || size != warp_size)) {
            return wf_fail(WEFT_ERROR_UNSUPPORTED,
                           "wmma needs matrix units that work in subgroups of %u", warp_size);
        }
        plan->emulated = native ? 0 : warp_size;
    } else if (invents_size) {
        plan->emulated = asked;
    } else if (!matrices && kernel->features & WF_SUBGROUP_FEATURES & ~target->features) {
        uint32_t size = asked ? asked : most == 1 ? WIDEST_EMULATED : target->subgroup_size;
        plan->emulated = size <= WIDEST_EMULATED && wf_is_power_of_two(size) ? size : 0;
    }
    return WEFT_OK;
}
