/* Finds the HIP runtime and hiprtc. */
#include "backends/hip/hip.h"

#include "backends/library.h"
#include "base/util.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

wf_hip_api wf_hip;
static atomic_bool runtime_loaded;

static struct {
    wf_rtc api;
    wf_comgr_api comgr;
    char include_folder[PATH_MAX];
} hiprtc;

static const wf_toolkit rocm = {"ROCM_PATH", {"/opt/rocm"}, "lib", "core-"};

#define OWN(member, name, optional, ...) {#name, offsetof(TABLE, member), optional},

static weft_status load_runtime(void) {
    static const char *const names[] = {"libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5",
                                        NULL};
#define TABLE wf_hip_api
#define SHARED(member, cuda, name, ...) {#name, offsetof(TABLE, shared.member), false},
    static const wf_symbol symbols[] = {
        {"hipGetDevicePropertiesR0600", offsetof(TABLE, properties_6), true},
        {"hipGetErrorName", offsetof(TABLE, error_name), false},
        WF_DRIVER_SYMBOLS(SHARED) WF_HIP_SYMBOLS(OWN)};
#undef TABLE
    WF_TRY(wf_load_from_toolkit(wf_load_library, "HIP runtime", names, &rocm, symbols,
                                WF_COUNT(symbols), &wf_hip));
    /* The runtime loads comgr, and so a second clang (see backends/library.h). It cannot have a
     * namespace of its own, because the host program must be able to share its handles. */
    static bool clashes;
    clashes =
        clashes || (wf_has_only_system_clang() && wf_comgr_shares_llvm(wf_load_library_apart));
    if (clashes) {
        return wf_fail(WEFT_ERROR_DRIVER, "this build of HIP cannot start after an OpenCL driver "
                                          "that uses clang; list or open HIP first");
    }
    return WEFT_OK;
}

/* comgr is the compiler behind hiprtc. The copy in hiprtc's own folder comes first, in case several
 * versions of ROCm are installed. */
static weft_status load_comgr(wf_loader *load, const char *folder) {
#define TABLE wf_comgr_api
    static const wf_symbol symbols[] = {WF_COMGR_SYMBOLS(OWN)};
#undef TABLE
    char beside[2][PATH_MAX];
    const char *names[] = {beside[0], beside[1], "libamd_comgr.so.3", "libamd_comgr.so.2", NULL};
    for (int i = 0; i < 2; i++) {
        snprintf(beside[i], sizeof beside[i], "%s/%s", folder, names[2 + i]);
    }
    return load("comgr library for hiprtc", names, symbols, WF_COUNT(symbols), &hiprtc.comgr);
}

static weft_status load_hiprtc(void) {
    /* Early in ROCm 5, hiprtc was part of the runtime's library. */
    static const char *const names[] = {"libhiprtc.so.7", "libhiprtc.so.6", "libhiprtc.so.5",
                                        "libamdhip64.so.5", NULL};
#define RTC(member, cuda, name, ...) {#name, offsetof(wf_rtc, member), false},
    static const wf_symbol symbols[] = {WF_RTC_SYMBOLS(RTC)};
    /* A runtime cannot load the code objects of a later major version. */
    int version = INT_MAX;
    if (runtime_loaded) {
        wf_hip.shared.driver_version(&version);
    }
    size_t newer = (version < 7 * WF_HIP_MAJOR) + (version < 6 * WF_HIP_MAJOR);
    wf_loader *load = wf_has_only_system_clang() ? wf_load_library_apart : wf_load_library;
    WF_TRY(wf_load_from_toolkit(load, "hiprtc", names + newer, &rocm, symbols, WF_COUNT(symbols),
                                &hiprtc.api));
    wf_note_hiprtc_loaded();
    char folder[PATH_MAX - 64];
    wf_library_folder((void (*)(void))hiprtc.api.compile, folder, sizeof folder);
    snprintf(hiprtc.include_folder, sizeof hiprtc.include_folder, "%s/../include", folder);
    return load_comgr(load, folder);
}

weft_status wf_hip_load_compiler(void) {
    static wf_lazy_library library = WF_LAZY_LIBRARY_INIT;
    return wf_library_load(&library, load_hiprtc);
}

weft_status wf_hip_load_driver(void) {
    static wf_lazy_library library = WF_LAZY_LIBRARY_INIT;
    WF_TRY(wf_library_load(&library, load_runtime));
    runtime_loaded = true;
    return WEFT_OK;
}

static const char *skip_feature(const char *text, const char *feature) {
    size_t length = strlen(feature);
    bool present =
        strncmp(text, feature, length) == 0 && (text[length] == '+' || text[length] == '-');
    return present ? text + length + 1 : text;
}

uint32_t wf_hip_gfx(const char *architecture) {
    if (strncmp(architecture, "gfx", 3) != 0) {
        return 0;
    }
    const char *digits = architecture + 3;
    size_t count = strspn(digits, "0123456789abcdef");
    const char *rest = skip_feature(skip_feature(digits + count, ":sramecc"), ":xnack");
    return !*rest && count >= 3 && count <= 4 ? (uint32_t)strtoul(digits, NULL, 16) : 0;
}

/* hiprtc crashes on a chip that comgr does not know, so this checks comgr's list, whose entries
 * look like "amdgcn-amd-amdhsa--gfx90a". */
static bool is_known(uint32_t gfx) {
    size_t count = 0;
    hiprtc.comgr.isa_count(&count);
    for (size_t i = 0; i < count; i++) {
        const char *name = NULL;
        const char *chip = hiprtc.comgr.isa_name(i, &name) == 0 ? strstr(name, "gfx") : NULL;
        if (gfx && chip && wf_hip_gfx(chip) == gfx) {
            return true;
        }
    }
    return false;
}

weft_status wf_hip_toolchain(const char *architecture, wf_toolchain *toolchain) {
    WF_TRY(wf_hip_load_compiler());
    if (!is_known(wf_hip_gfx(architecture))) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED,
                       "the installed hiprtc does not know the architecture %s", architecture);
    }
    *toolchain = (wf_toolchain){
        .name = "hiprtc",
        .rtc = &hiprtc.api,
        .include_folder = hiprtc.include_folder,
        .built_in_header = "hip/hip_runtime.h",
        .code_size = hiprtc.api.binary_size,
        .code = hiprtc.api.binary,
    };
    /* The option leaves out xnack and sramecc, so that the code runs with either setting. */
    snprintf(toolchain->architecture, sizeof toolchain->architecture, "--gpu-architecture=gfx%x",
             wf_hip_gfx(architecture));
    return WEFT_OK;
}
