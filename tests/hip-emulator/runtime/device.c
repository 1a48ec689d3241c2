/* The one emulated device, and the environment variables that set it up. */
#include "runtime/runtime.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static settings current;

static bool parse_order(const char *text) {
    static const char shuffled[] = "shuffled:";
    if (strncmp(text, shuffled, strlen(shuffled)) == 0) {
        char *end;
        current.order = ORDER_SHUFFLED;
        current.seed = strtoull(text + strlen(shuffled), &end, 10);
        return !*end;
    }
    current.order = strcmp(text, "reverse") == 0    ? ORDER_REVERSE
                    : strcmp(text, "shuffled") == 0 ? ORDER_SHUFFLED
                                                    : ORDER_FORWARD;
    return current.order != ORDER_FORWARD || strcmp(text, "forward") == 0;
}

static void read_settings(void) {
    const char *architecture = getenv("WEFT_EMULATED_ARCH"), *order = getenv("WEFT_EMULATED_ORDER");
    if (order && !parse_order(order)) {
        fprintf(stderr, "hip-emulator: WEFT_EMULATED_ORDER must be forward, reverse, shuffled or "
                        "shuffled:SEED\n");
        return;
    }
    current.chip = find_chip(architecture ? architecture : "");
    if (!current.chip) {
        fprintf(stderr, "hip-emulator: WEFT_EMULATED_ARCH must be gfx90a, gfx942, gfx1030, gfx1100 "
                        "or gfx1201\n");
    }
}

const settings *get_settings(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_settings);
    return &current;
}

hipError_t hipInit(unsigned flags) {
    return flags ? hipErrorInvalidValue : get_settings()->chip ? hipSuccess : hipErrorNoDevice;
}

/* The version of the hiprtc that this library brings with it. */
hipError_t hipDriverGetVersion(int *driverVersion) {
    *driverVersion = ROCM_MAJOR * 10000000 + ROCM_MINOR * 100000;
    return hipSuccess;
}

const char *hipGetErrorName(hipError_t hip_error) {
#define NAME(error)                                                                                \
    case error:                                                                                    \
        return #error
    switch (hip_error) {
        NAME(hipSuccess);
        NAME(hipErrorInvalidValue);
        NAME(hipErrorOutOfMemory);
        NAME(hipErrorInvalidConfiguration);
        NAME(hipErrorNoDevice);
        NAME(hipErrorInvalidDevice);
        NAME(hipErrorInvalidImage);
        NAME(hipErrorInvalidHandle);
        NAME(hipErrorNotFound);
        NAME(hipErrorNotReady);
        NAME(hipErrorLaunchFailure);
        NAME(hipErrorNotSupported);
    default:
        return "hipErrorUnknown";
    }
}

hipError_t hipGetLastError(void) {
    return hipSuccess;
}

hipError_t hipGetDeviceCount(int *count) {
    *count = get_settings()->chip != NULL;
    return hipInit(0);
}

hipError_t hipGetDevice(int *deviceId) {
    *deviceId = 0;
    return hipSuccess;
}

hipError_t hipSetDevice(int deviceId) {
    return deviceId == 0 ? hipInit(0) : hipErrorInvalidDevice;
}

hipError_t hipDeviceGet(hipDevice_t *device, int ordinal) {
    *device = ordinal;
    return hipSetDevice(ordinal);
}

hipError_t hipDeviceGetName(char *name, int len, hipDevice_t device) {
    hipError_t error = hipSetDevice(device);
    if (error == hipSuccess) {
        snprintf(name, (size_t)len, "Emulated AMD %s", get_settings()->chip->architecture);
    }
    return error;
}

hipError_t hipDeviceTotalMem(size_t *bytes, hipDevice_t device) {
    *bytes = MEMORY_SIZE;
    return hipSetDevice(device);
}

hipError_t hipGetDeviceProperties(hipDeviceProp_t *prop, int deviceId) {
    memset(prop, 0, sizeof *prop);
    hipError_t error = hipDeviceGetName(prop->name, sizeof prop->name, deviceId);
    if (error == hipSuccess) {
        snprintf(prop->gcnArchName, sizeof prop->gcnArchName, "%s",
                 get_settings()->chip->architecture);
    }
    return error;
}

hipError_t hipDeviceGetAttribute(int *pi, hipDeviceAttribute_t attr, int deviceId) {
    if (hipSetDevice(deviceId) != hipSuccess) {
        return hipErrorInvalidDevice;
    }
    const struct {
        hipDeviceAttribute_t attribute;
        int value;
    } attributes[] = {
        {hipDeviceAttributeIntegrated, 0},
        {hipDeviceAttributeMaxBlockDimX, MAX_GROUP_THREADS},
        {hipDeviceAttributeMaxBlockDimY, MAX_GROUP_THREADS},
        {hipDeviceAttributeMaxBlockDimZ, MAX_GROUP_THREADS},
        {hipDeviceAttributeMaxGridDimX, INT32_MAX},
        {hipDeviceAttributeMaxGridDimY, UINT16_MAX},
        {hipDeviceAttributeMaxGridDimZ, UINT16_MAX},
        {hipDeviceAttributeMaxSharedMemoryPerBlock, MAX_LDS_SIZE},
        {hipDeviceAttributeMaxThreadsPerBlock, MAX_GROUP_THREADS},
        {hipDeviceAttributeMultiprocessorCount, COMPUTE_UNITS},
        {hipDeviceAttributeWarpSize, (int)get_settings()->chip->wave_size},
    };
    for (size_t i = 0; i < COUNT_OF(attributes); i++) {
        if (attributes[i].attribute == attr) {
            *pi = attributes[i].value;
            return hipSuccess;
        }
    }
    return hipErrorInvalidValue;
}
