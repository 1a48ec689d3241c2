/* Finds the driver and NVRTC. */
#include "backends/cuda/cuda.h"

#include "backends/library.h"
#include "base/util.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_ARCHITECTURES = 128 };

wf_cuda_api wf_cuda;

static struct {
    wf_nvrtc_api api;
    int major;
    char name[32];
    char include_folder[PATH_MAX];
    int architectures[MAX_ARCHITECTURES]; /* in rising order */
    int architecture_count;
} nvrtc;

#define SHARED(member, name, ...) {#name, offsetof(TABLE, shared.member), false},
#define OWN(member, name, optional, ...) {#name, offsetof(TABLE, member), optional},

static weft_status load_driver(void) {
    static const char *const names[] = {"libcuda.so.1", NULL};
#define TABLE wf_cuda_api
    static const wf_symbol symbols[] = {WF_DRIVER_SYMBOLS(SHARED) WF_CUDA_SYMBOLS(OWN)};
#undef TABLE
    return wf_load_library("CUDA driver", names, symbols, WF_COUNT(symbols), &wf_cuda);
}

weft_status wf_cuda_load_driver(void) {
    static wf_library library = WF_LIBRARY_INIT;
    return wf_library_load(&library, load_driver);
}

/* A driver cannot load what the NVRTC of a later major version makes. */
static weft_status open_nvrtc(void) {
#define TABLE wf_nvrtc_api
    static const wf_symbol symbols[] = {WF_RTC_SYMBOLS(SHARED) WF_NVRTC_SYMBOLS(OWN)};
#undef TABLE
    static const char *const versions[] = {"libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so.11.2",
                                           NULL};
    int driver = INT_MAX;
    if (wf_cuda_load_driver() == WEFT_OK) {
        wf_cuda.shared.driver_version(&driver);
    }
    static const wf_toolkit toolkit = {"CUDA_PATH", {"/usr/local/cuda", "/opt/cuda"}, "lib64"};
    return wf_load_from_toolkit(wf_load_library, "NVRTC", versions + (driver < 13000), &toolkit,
                                symbols, WF_COUNT(symbols), &nvrtc.api);
}

static weft_status load_nvrtc(void) {
    WF_TRY(open_nvrtc());
    int minor = 0;
    nvrtc.api.shared.version(&nvrtc.major, &minor);
    snprintf(nvrtc.name, sizeof nvrtc.name, "NVRTC %d.%d", nvrtc.major, minor);
    int *count = &nvrtc.architecture_count;
    if (nvrtc.api.architecture_count(count) != 0 || *count < 1 || *count > MAX_ARCHITECTURES ||
        nvrtc.api.architectures(nvrtc.architectures) != 0) {
        return wf_fail(WEFT_ERROR_DRIVER, "%s does not list its architectures", nvrtc.name);
    }
    /* NVRTC opens its second half by name alone, and finds it if it is loaded already. */
    char folder[PATH_MAX - 64];
    char builtins[PATH_MAX];
    wf_library_folder((void (*)(void))nvrtc.api.ptx, folder, sizeof folder);
    snprintf(builtins, sizeof builtins, "%s/libnvrtc-builtins.so.%d.%d", folder, nvrtc.major,
             minor);
    wf_load_library("NVRTC", (const char *const[]){builtins, NULL}, NULL, 0, NULL);
    snprintf(nvrtc.include_folder, sizeof nvrtc.include_folder, "%s/../include", folder);
    return WEFT_OK;
}

weft_status wf_cuda_load_compiler(void) {
    static wf_library library = WF_LIBRARY_INIT;
    return wf_library_load(&library, load_nvrtc);
}

const char *wf_cuda_compiler(void) {
    return nvrtc.name;
}

uint32_t wf_cuda_sm(const char *architecture) {
    if (strncmp(architecture, "sm_", 3) != 0) {
        return 0;
    }
    const char *digits = architecture + 3;
    size_t count = strspn(digits, "0123456789");
    bool whole = digits[count] == '\0' || strcmp(digits, "90a") == 0;
    return whole && count <= 3 ? (uint32_t)strtoul(digits, NULL, 10) : 0;
}

weft_status wf_cuda_toolchain(const char *architecture, wf_toolchain *toolchain) {
    WF_TRY(wf_cuda_load_compiler());
    int sm = (int)wf_cuda_sm(architecture);
    int nearest = 0;
    for (int i = 0; i < nvrtc.architecture_count && nvrtc.architectures[i] <= sm; i++) {
        nearest = nvrtc.architectures[i];
    }
    if (!nearest) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED, "%s builds for sm_%d to sm_%d, not for %s",
                       nvrtc.name, nvrtc.architectures[0],
                       nvrtc.architectures[nvrtc.architecture_count - 1], architecture);
    }
    /* For a chip that NVRTC does not know, the driver finishes the job from PTX. */
    bool known = nearest == sm;
    *toolchain = (wf_toolchain){
        .name = nvrtc.name,
        .rtc = &nvrtc.api.shared,
        .include_folder = nvrtc.include_folder,
        .built_in_header = "cuda_runtime.h",
        .code_size = known ? nvrtc.api.shared.binary_size : nvrtc.api.ptx_size,
        .code = known ? nvrtc.api.shared.binary : nvrtc.api.ptx,
    };
    snprintf(toolchain->architecture, sizeof toolchain->architecture, "--gpu-architecture=%s_%d%s",
             known ? "sm" : "compute", nearest, known && sm == 90 && nvrtc.major >= 12 ? "a" : "");
    return WEFT_OK;
}
