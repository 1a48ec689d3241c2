#include "base/architecture.h"

#include "base/platform.h"
#include "base/util.h"

bool wf_chips_include(const wf_chips *chips, const weft_device_info *device) {
    return (!chips->architecture || wf_matches_glob(chips->architecture, device->architecture)) &&
           (!chips->vendor_id || chips->vendor_id == device->vendor_id) &&
           (chips->features & ~device->features) == 0;
}

/* The first row that matches counts. All figures are in 32-bit registers. */
static const struct register_file {
    wf_chips chips;
    uint32_t per_invocation;
    /* This replaces it on chips where the invocations of a subgroup share a fixed amount. */
    uint32_t per_subgroup;
    const char *driver; /* A glob, if the row holds only for some drivers. */
} register_files[] = {
    {{.architecture = "sm_*"}, .per_invocation = 255},
    {{.vendor_id = WF_VENDOR_NVIDIA}, .per_invocation = 255},
    /* The first Mesa for RDNA 3 could encode only half of the registers. */
    {{.architecture = "gfx11*"}, .per_invocation = 128, .driver = "*Mesa 22.*"},
    /* CDNA has as many accumulation registers again, at the price of half the occupancy. */
    {{.architecture = "gfx*"}, .per_invocation = 256},
    {{.vendor_id = WF_VENDOR_AMD}, .per_invocation = 256},
    /* A hardware thread runs one subgroup, on 128 registers of 64 bytes or, before these, 32. */
    {{.architecture = "xe-hpc"}, .per_subgroup = 128 * 16},
    {{.architecture = "xe2*"}, .per_subgroup = 128 * 16},
    {{.architecture = "xe3*"}, .per_subgroup = 128 * 16},
    {{.vendor_id = WF_VENDOR_INTEL}, .per_subgroup = 128 * 8},
};

void wf_add_register_limits(weft_device_info *device) {
    weft_limits *limits = &device->limits;
    if (limits->max_registers != 0 || device->type == WEFT_DEVICE_CPU) {
        return;
    }
    for (size_t i = 0; i < WF_COUNT(register_files); i++) {
        const struct register_file *file = &register_files[i];
        if (wf_chips_include(&file->chips, device) &&
            (!file->driver || wf_matches_glob(file->driver, device->driver))) {
            /* A backend without subgroups reports a size of 1, but no such chip runs below 8. */
            limits->max_registers = file->per_invocation +
                                    file->per_subgroup / (uint32_t)wf_max(limits->subgroup_size, 8);
            return;
        }
    }
}
