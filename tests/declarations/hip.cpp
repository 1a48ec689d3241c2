// Holds Weft's declarations against the headers of HIP, hiprtc and comgr, and the libraries in
// argv.
#include "abi.hpp"
#include "backends/hip/api.h"

// HIP's C declarations, since C++ would get overloads too.
#define __HIP_DISABLE_CPP_FUNCTIONS__
#include <hip/hip_runtime_api.h>
#include <hip/hiprtc.h>
#if __has_include(<amd_comgr/amd_comgr.h>)
#include <amd_comgr/amd_comgr.h>
#else
#include <amd_comgr.h>
#endif

// From ROCm 6 on this stands for a second version, which Weft prefers.
#ifdef hipGetDeviceProperties
#undef hipGetDeviceProperties
extern "C" decltype(hipGetDevicePropertiesR0600) hipGetDeviceProperties;
#endif

#define CONSTANT(name, value, cuda, hip) CHECK_CONSTANT(name, value, hip)
#define ATTRIBUTE(name, cuda_value, cuda, value, hip) CHECK_CONSTANT(name, value, hip)
WF_DRIVER_CONSTANTS(CONSTANT)
WF_DEVICE_ATTRIBUTES(ATTRIBUTE)
WF_HIP_CONSTANTS(CHECK_CONSTANT)
static_assert(hipDeviceAttributeMaxBlockDimZ == hipDeviceAttributeMaxBlockDimX + 2);
static_assert(hipDeviceAttributeMaxGridDimZ == hipDeviceAttributeMaxGridDimX + 2);
static_assert(same_call<decltype(wf_hip_api::error_name), decltype(&hipGetErrorName)>);
static_assert(sizeof(hipDeviceProp_t) <= WF_HIP_PROPERTIES_SIZE &&
              sizeof(hipDeviceProp_t::name) == WF_HIP_NAME_SIZE &&
              offsetof(hipDeviceProp_t, name) == 0);

#define SHARED(member, cuda, name, ...) CHECK(#name, name, __VA_ARGS__)

int main(int, char **argv) {
    int failures = 0;
    void *library = dlopen(argv[1], RTLD_LAZY);
    WF_DRIVER_SYMBOLS(SHARED)
    WF_HIP_SYMBOLS(CHECK_OWN)
    library = dlopen(argv[2], RTLD_LAZY);
    WF_RTC_SYMBOLS(SHARED)
    library = dlopen(argv[3], RTLD_LAZY);
    WF_COMGR_SYMBOLS(CHECK_OWN)
    return failures != 0;
}
