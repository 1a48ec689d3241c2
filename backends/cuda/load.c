/* Finds the driver and NVRTC, and chooses the NVRTC for a chip. */
#include "backends/cuda/cuda.h"

#include "backends/library.h"
#include "base/util.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_ARCHITECTURES = 128, HOPPER_SM = 90 };

wf_cuda_api wf_cuda;

/* One major version of NVRTC. Several may be loaded at once, since each drops old chips. */
typedef struct nvrtc {
    const char *file;
    int major;
    bool loaded; /* all that follows is set, and never changes again */
    wf_nvrtc_api api;
    char name[32];
    char include_folder[PATH_MAX];
    int architectures[MAX_ARCHITECTURES]; /* in rising order */
    int architecture_count;
} nvrtc;

static nvrtc compilers[] = {{.file = "libnvrtc.so.13", .major = 13},
                            {.file = "libnvrtc.so.12", .major = 12},
                            {.file = "libnvrtc.so.11.2", .major = 11}};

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
    static wf_lazy_library library = WF_LAZY_LIBRARY_INIT;
    return wf_library_load(&library, load_driver);
}

static weft_status open_nvrtc(nvrtc *self) {
#define TABLE wf_nvrtc_api
    static const wf_symbol symbols[] = {WF_RTC_SYMBOLS(SHARED) WF_NVRTC_SYMBOLS(OWN)};
#undef TABLE
    static const wf_toolkit toolkit = {
        "CUDA_PATH", {"/usr/local/cuda", "/opt/cuda"}, "lib64", NULL};
    WF_TRY(wf_load_from_toolkit(wf_load_library, "NVRTC", (const char *const[]){self->file, NULL},
                                &toolkit, symbols, WF_COUNT(symbols), &self->api));
    int major = 0;
    int minor = 0;
    self->api.shared.version(&major, &minor);
    snprintf(self->name, sizeof self->name, "NVRTC %d.%d", major, minor);
    int *count = &self->architecture_count;
    if (self->api.architecture_count(count) != 0 || *count < 1 || *count > MAX_ARCHITECTURES ||
        self->api.architectures(self->architectures) != 0) {
        return wf_fail(WEFT_ERROR_DRIVER, "%s does not list its architectures", self->name);
    }
    /* NVRTC opens its library of built-ins by name alone, which works if that is loaded already. */
    char folder[PATH_MAX - 64];
    char builtins[PATH_MAX];
    wf_library_folder((void (*)(void))self->api.ptx, folder, sizeof folder);
    snprintf(builtins, sizeof builtins, "%s/libnvrtc-builtins.so.%d.%d", folder, major, minor);
    wf_load_library("NVRTC", (const char *const[]){builtins, NULL}, NULL, 0, NULL);
    /* CUDA 13 for Windows keeps its libraries one level deeper, in bin/x64. */
    snprintf(self->include_folder, sizeof self->include_folder, "%s/../%sinclude", folder,
             wf_matches_glob("*/bin/x*64", folder) ? "../" : "");
    return WEFT_OK;
}

/* A driver cannot load what the NVRTC of a later major version makes. */
static bool is_usable(nvrtc *self) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    int driver = INT_MAX;
    if (wf_cuda_load_driver() == WEFT_OK) {
        wf_cuda.shared.driver_version(&driver);
    }
    pthread_mutex_lock(&lock);
    self->loaded = self->loaded || (self->major <= driver / 1000 && open_nvrtc(self) == WEFT_OK);
    bool loaded = self->loaded;
    pthread_mutex_unlock(&lock);
    return loaded;
}

weft_status wf_cuda_load_compiler(void) {
    for (size_t i = 0; i < WF_COUNT(compilers); i++) {
        if (is_usable(&compilers[i])) {
            return WEFT_OK;
        }
    }
    return wf_fail(WEFT_ERROR_DRIVER,
                   "no NVRTC: found no version 13, 12 or 11.2 that the driver can use; "
                   "CUDA_PATH may name the toolkit");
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

/* The newest architecture up to `sm` that the compiler knows, or 0. */
static int nearest_known(const nvrtc *self, int sm) {
    int nearest = 0;
    for (int i = 0; i < self->architecture_count && self->architectures[i] <= sm; i++) {
        nearest = self->architectures[i];
    }
    return nearest;
}

/* The newest NVRTC that knows the chip or, failing that, a chip before it. */
static weft_status choose_compiler(const char *architecture, const nvrtc **chosen) {
    WF_TRY(wf_cuda_load_compiler());
    int sm = (int)wf_cuda_sm(architecture);
    const nvrtc *oldest = compilers;
    *chosen = NULL;
    for (nvrtc *each = compilers; each < compilers + WF_COUNT(compilers); each++) {
        if (!is_usable(each)) {
            continue;
        }
        int nearest = nearest_known(each, sm);
        if (nearest != 0 && (nearest == sm || !*chosen)) {
            *chosen = each;
        }
        if (nearest == sm || nearest == each->architectures[each->architecture_count - 1]) {
            break; /* no older version does better */
        }
        oldest = each;
    }
    return *chosen
               ? WEFT_OK
               : wf_fail(WEFT_ERROR_UNSUPPORTED,
                         "%s builds for sm_%d to sm_%d, not for %s; sm_50 to sm_72 need NVRTC 12",
                         oldest->name, oldest->architectures[0],
                         oldest->architectures[oldest->architecture_count - 1], architecture);
}

weft_status wf_cuda_toolchain_for(const char *architecture, bool as_ptx, wf_toolchain *toolchain) {
    const nvrtc *compiler = NULL;
    WF_TRY(choose_compiler(architecture, &compiler));
    int sm = (int)wf_cuda_sm(architecture);
    int nearest = nearest_known(compiler, sm);
    bool binary = nearest == sm && !as_ptx;
    *toolchain = (wf_toolchain){
        .name = compiler->name,
        .rtc = &compiler->api.shared,
        .include_folder = compiler->include_folder,
        /* Without it, NVRTC refuses source that has a function for the host beside its kernels. */
        .native_option = "--device-as-default-execution-space",
        .built_in_header = "cuda_runtime.h",
        .code_size = binary ? compiler->api.shared.binary_size : compiler->api.ptx_size,
        .code = binary ? compiler->api.shared.binary : compiler->api.ptx,
        .has_wgmma = binary && sm == HOPPER_SM && compiler->major >= 12,
    };
    snprintf(toolchain->architecture, sizeof toolchain->architecture, "--gpu-architecture=%s_%d%s",
             binary ? "sm" : "compute", nearest, toolchain->has_wgmma ? "a" : "");
    return WEFT_OK;
}

weft_status wf_cuda_toolchain(const char *architecture, wf_toolchain *toolchain) {
    return wf_cuda_toolchain_for(architecture, false, toolchain);
}
