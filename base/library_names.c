#include "base/library_names.h"

#include <stdio.h>
#include <string.h>

/* The libraries whose names do not follow their system's rule. */
static const struct {
    wf_system system;
    const char *start; /* of the name on Linux */
    const char *names[4];
} exceptions[] = {
    {WF_SYSTEM_WINDOWS, "libvulkan.so", {"vulkan-1.dll"}},
    {WF_SYSTEM_WINDOWS, "libLLVM.so", {"LLVM-C.dll"}},
    {WF_SYSTEM_WINDOWS, "libcuda.so", {"nvcuda.dll"}},
    {WF_SYSTEM_WINDOWS, "libnvrtc.so.13", {"nvrtc64_130_0.dll"}},
    {WF_SYSTEM_WINDOWS, "libnvrtc.so.12", {"nvrtc64_120_0.dll"}},
    {WF_SYSTEM_WINDOWS, "libnvrtc.so.11", {"nvrtc64_112_0.dll"}},
    {WF_SYSTEM_WINDOWS, "libnvrtc-builtins.so.13", {"nvrtc-builtins64_13?.dll"}},
    {WF_SYSTEM_WINDOWS, "libnvrtc-builtins.so.12", {"nvrtc-builtins64_12?.dll"}},
    {WF_SYSTEM_WINDOWS, "libnvrtc-builtins.so.11", {"nvrtc-builtins64_11?.dll"}},
    {WF_SYSTEM_WINDOWS, "libcublas.so.13", {"cublas64_13.dll"}},
    {WF_SYSTEM_WINDOWS, "libcublas.so.12", {"cublas64_12.dll"}},
    {WF_SYSTEM_WINDOWS, "libcufft.so.12", {"cufft64_12.dll"}},
    {WF_SYSTEM_WINDOWS, "libcufft.so.11", {"cufft64_11.dll"}},
    {WF_SYSTEM_WINDOWS, "libcusparse.so.12", {"cusparse64_12.dll"}},
    {WF_SYSTEM_WINDOWS, "libamdhip64.so.7", {"amdhip64_7.dll"}},
    {WF_SYSTEM_WINDOWS, "libamdhip64.so.6", {"amdhip64_6.dll"}},
    {WF_SYSTEM_WINDOWS, "libamdhip64.so.5", {"amdhip64.dll"}},
    /* These carry HIP's major and minor version, as in hiprtc0604.dll. */
    {WF_SYSTEM_WINDOWS, "libhiprtc.so.7", {"hiprtc07??.dll"}},
    {WF_SYSTEM_WINDOWS, "libhiprtc.so.6", {"hiprtc06??.dll"}},
    {WF_SYSTEM_WINDOWS, "libhiprtc.so.5", {"hiprtc05??.dll"}},
    {WF_SYSTEM_WINDOWS, "libamd_comgr.so.3", {"amd_comgr0???.dll", "amd_comgr_3.dll"}},
    {WF_SYSTEM_WINDOWS, "libamd_comgr.so.2", {"amd_comgr_2.dll", "amd_comgr.dll"}},
    /* MoltenVK also works with no loader in front of it. */
    {WF_SYSTEM_MACOS, "libvulkan.so", {"libvulkan.1.dylib", "libMoltenVK.dylib"}},
    {WF_SYSTEM_MACOS, "libOpenCL.so", {"/System/Library/Frameworks/OpenCL.framework/OpenCL"}},
};

bool wf_name_library(const char *file, wf_system system, wf_library_names *names) {
    *names = (wf_library_names){0};
    const size_t size = sizeof names->at[0];
    const char *ending = strstr(file, ".so");
    if (strncmp(file, "lib", 3) != 0 || !ending || (ending[3] && ending[3] != '.')) {
        return false;
    }
    for (size_t i = 0; i < sizeof exceptions / sizeof *exceptions; i++) {
        if (exceptions[i].system == system &&
            strncmp(file, exceptions[i].start, strlen(exceptions[i].start)) == 0) {
            for (size_t k = 0; exceptions[i].names[k]; k++) {
                snprintf(names->at[k], size, "%s", exceptions[i].names[k]);
            }
            return true;
        }
    }
    int stem = (int)(ending - file);
    switch (system) {
    case WF_SYSTEM_WINDOWS: /* Microsoft's tools leave out "lib", and MinGW's keep it. */
        snprintf(names->at[0], size, "%.*s.dll", stem - 3, file + 3);
        snprintf(names->at[1], size, "%.*s.dll", stem, file);
        break;
    case WF_SYSTEM_MACOS:
        snprintf(names->at[0], size, "%.*s%s.dylib", stem, file, ending + 3);
        snprintf(names->at[1], size, "%.*s.dylib", stem, file);
        break;
    case WF_SYSTEM_ANDROID:
        snprintf(names->at[0], size, "%.*s.so", stem, file);
        break;
    }
    return true;
}
