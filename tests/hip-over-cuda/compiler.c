/* hiprtc over NVRTC, and the list of chips that comgr gives. The two number their errors alike. */
#include "chip.h"

#include <cuda.h>
#include <hip/hip_version.h>
#include <hip/hiprtc.h>
#include <nvrtc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <weft/weft.h>

enum { MAX_OPTIONS = 256, DEFAULT_MAJOR = 9 };

#if HIP_VERSION_MAJOR >= 7
typedef const char *const *strings;
#else
typedef const char **strings;
#endif

extern const weft_source hip_built_ins[];

#define FORWARD(call) return (hiprtcResult)(call)

int amd_comgr_get_isa_count(size_t *count) {
    *count = 1;
    return 0;
}

int amd_comgr_get_isa_name(size_t index, const char **name) {
    *name = "amdgcn-amd-amdhsa--" CHIP;
    return index != 0;
}

hiprtcResult hiprtcVersion(int *major, int *minor) {
    FORWARD(nvrtcVersion(major, minor));
}

hiprtcResult hiprtcCreateProgram(hiprtcProgram *prog, const char *src, const char *name,
                                 int numHeaders, strings headers, strings includeNames) {
    char *text = NULL;
    if (asprintf(&text, "%s#line 1\n%s", (const char *)hip_built_ins[0].code, src) < 0) {
        return HIPRTC_ERROR_OUT_OF_MEMORY;
    }
    nvrtcResult result =
        nvrtcCreateProgram((nvrtcProgram *)prog, text, name, numHeaders, headers, includeNames);
    free(text);
    FORWARD(result);
}

hiprtcResult hiprtcCompileProgram(hiprtcProgram prog, int numOptions, strings options) {
    if (numOptions > MAX_OPTIONS) {
        return HIPRTC_ERROR_INVALID_OPTION;
    }
    int major = DEFAULT_MAJOR; /* with no device, so that the built-ins can be tried anywhere */
    int minor = 0;
    cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 0);
    cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 0);
    char architecture[64];
    snprintf(architecture, sizeof architecture, "--gpu-architecture=sm_%d%d", major, minor);
    const char *mapped[MAX_OPTIONS];
    for (int i = 0; i < numOptions; i++) {
        mapped[i] = strcmp(options[i], "--gpu-architecture=" CHIP) ? options[i] : architecture;
    }
    FORWARD(nvrtcCompileProgram((nvrtcProgram)prog, numOptions, mapped));
}

hiprtcResult hiprtcDestroyProgram(hiprtcProgram *prog) {
    FORWARD(nvrtcDestroyProgram((nvrtcProgram *)prog));
}

hiprtcResult hiprtcAddNameExpression(hiprtcProgram prog, const char *name_expression) {
    FORWARD(nvrtcAddNameExpression((nvrtcProgram)prog, name_expression));
}

hiprtcResult hiprtcGetLoweredName(hiprtcProgram prog, const char *name_expression,
                                  const char **lowered_name) {
    FORWARD(nvrtcGetLoweredName((nvrtcProgram)prog, name_expression, lowered_name));
}

hiprtcResult hiprtcGetProgramLogSize(hiprtcProgram prog, size_t *logSizeRet) {
    FORWARD(nvrtcGetProgramLogSize((nvrtcProgram)prog, logSizeRet));
}

hiprtcResult hiprtcGetProgramLog(hiprtcProgram prog, char *log) {
    FORWARD(nvrtcGetProgramLog((nvrtcProgram)prog, log));
}

hiprtcResult hiprtcGetCodeSize(hiprtcProgram prog, size_t *codeSizeRet) {
    FORWARD(nvrtcGetCUBINSize((nvrtcProgram)prog, codeSizeRet));
}

hiprtcResult hiprtcGetCode(hiprtcProgram prog, char *code) {
    FORWARD(nvrtcGetCUBIN((nvrtcProgram)prog, code));
}
