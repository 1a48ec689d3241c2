/* Describes a device's chip, or the older one that WEFT_CUDA_ARCH makes it act as. */
#include "backends/cuda/cuda.h"

#include "base/util.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ASYNC_COPY_SM = 80 };

/* The chips that a device can act as, with the shared memory that one of their groups may have. */
static const struct {
    uint32_t sm, shared_kib;
} imitable[] = {{50, 48}, {52, 48},  {53, 48},   {60, 48},  {61, 48}, {62, 48},
                {70, 96}, {72, 96},  {75, 64},   {80, 163}, {86, 99}, {87, 163},
                {89, 99}, {90, 227}, {100, 227}, {120, 99}};

static uint32_t real_sm(int device) {
    int major = 0;
    int minor = 0;
    wf_cuda.shared.device_attribute(&major, WF_CUDA_CAPABILITY_MAJOR, device);
    wf_cuda.shared.device_attribute(&minor, WF_CUDA_CAPABILITY_MINOR, device);
    return (uint32_t)(10 * major + minor);
}

/* The name changes too, so that tuning files and benchmark results tell the two apart. */
static weft_status imitate(const char *architecture, uint32_t own_sm, weft_device_info *info) {
    uint32_t sm = wf_cuda_sm(architecture);
    for (size_t i = 0; i < WF_COUNT(imitable) && sm < own_sm; i++) {
        if (imitable[i].sm == sm) {
            size_t length = strlen(info->name);
            snprintf(info->name + length, sizeof info->name - length, " as sm_%u", sm);
            snprintf(info->architecture, sizeof info->architecture, "sm_%u", sm);
            info->limits.max_shared_size =
                (uint32_t)wf_min(info->limits.max_shared_size, imitable[i].shared_kib << 10);
            return WEFT_OK;
        }
    }
    return wf_fail(WEFT_ERROR_INVALID,
                   "WEFT_CUDA_ARCH is \"%s\", but must name a chip no newer than the device's "
                   "sm_%u, such as sm_75",
                   architecture, own_sm);
}

weft_features wf_cuda_chip_features(uint32_t sm, bool has_wgmma) {
    return (sm >= ASYNC_COPY_SM ? WEFT_FEATURE_ASYNC_COPY : 0) |
           (has_wgmma ? WEFT_FEATURE_WARPGROUP_MATRIX : 0);
}

/* A cubin runs only on its own generation, but the driver compiles PTX for any later chip. */
weft_status wf_cuda_device_toolchain(int device, const char *architecture,
                                     wf_toolchain *toolchain) {
    return wf_cuda_toolchain_for(architecture, wf_cuda_sm(architecture) != real_sm(device),
                                 toolchain);
}

weft_status wf_cuda_identify(int device, weft_device_info *info) {
    uint32_t sm = real_sm(device);
    snprintf(info->architecture, sizeof info->architecture, "sm_%u", sm);
    const char *forced = getenv("WEFT_CUDA_ARCH");
    if (forced && *forced && wf_cuda_sm(forced) != sm) {
        WF_TRY(imitate(forced, sm, info));
    }
    /* A chip that no compiler knows is listed all the same. Opening it gives the reason. */
    wf_toolchain toolchain = {.name = "no NVRTC for this chip"};
    wf_cuda_device_toolchain(device, info->architecture, &toolchain);
    int version = 0;
    wf_cuda.shared.driver_version(&version);
    snprintf(info->driver, sizeof info->driver, "CUDA %d.%d, %s", version / 1000,
             version % 1000 / 10, toolchain.name);
    info->features |= WEFT_FEATURE_FAST_DISPATCH |
                      wf_cuda_chip_features(wf_cuda_sm(info->architecture), toolchain.has_wgmma);
    return WEFT_OK;
}
