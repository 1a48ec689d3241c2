/* What is particular to the HIP backend. */
#ifndef WEFT_BACKENDS_HIP_HIP_H
#define WEFT_BACKENDS_HIP_HIP_H

#include "backends/cuhip/cuhip.h"
#include "backends/hip/api.h"

#define WF_HIP_MAJOR 10000000 /* a version is MAJOR * 10^7 + MINOR * 10^5 + PATCH */

extern wf_hip_api wf_hip;

weft_status wf_hip_load_driver(void);
weft_status wf_hip_load_compiler(void);
/* The hexadecimal number in an architecture such as "gfx90a:xnack-", or 0 for any other text. */
uint32_t wf_hip_gfx(const char *architecture);
/* Loads hiprtc, and refuses an architecture that it does not know. */
weft_status wf_hip_toolchain(const char *architecture, wf_toolchain *toolchain);

#endif
