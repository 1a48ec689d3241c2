/* A HIP runtime that has one device of the architecture WEFT_CHIP, and runs nothing. It reads each
 * kernel's registers and scratch from the code object that the real hiprtc has made. */
#include "backends/hip/api.h"
#include "tests/chips/code_object.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MEMORY_SIZE (16ULL << 30)

int hipModuleLoadData(void **module, const void *image) {
    chips_kernel kernel = chips_claim_kernel();
    chips_read_code_object(image, &kernel);
    chips_report(&kernel);
    *module = module;
    return 0;
}

int hipGetDeviceProperties(char *properties) {
    snprintf(properties + WF_HIP_NAME_SIZE, 64, "%s", getenv("WEFT_CHIP"));
    return 0;
}

int hipDeviceGetAttribute(int *value, int attribute) {
#define NUMBER(name, cuda, cuda_name, hip, hip_name) [name] = (hip),
    static const int numbers[] = {WF_DEVICE_ATTRIBUTES(NUMBER)};
    const char *chip = getenv("WEFT_CHIP");
    *value = attribute == numbers[WF_WARP_SIZE]                 ? (chip && chip[3] == '9' ? 64 : 32)
             : attribute == numbers[WF_MAX_SHARED]              ? 65536
             : attribute == numbers[WF_PROCESSORS]              ? 96
             : attribute == numbers[WF_INTEGRATED]              ? 0
             : attribute - (unsigned)numbers[WF_MAX_GRID_X] < 3 ? INT_MAX
                                                                : 1024;
    return 0;
}

int hipMalloc(void **address, size_t size) {
    *address = aligned_alloc(4096, size);
    return *address ? 0 : WF_RESULT_OUT_OF_MEMORY;
}

int hipFree(void *address) {
    free(address);
    return 0;
}

int hipHostMalloc(void **address, size_t size) __attribute__((alias("hipMalloc")));
int hipHostFree(void *address) __attribute__((alias("hipFree")));

int hipHostGetDevicePointer(void **address, void *host) {
    *address = host;
    return 0;
}

int hipMemGetInfo(size_t *available, size_t *total) {
    *available = *total = MEMORY_SIZE;
    return 0;
}

const char *hipGetErrorName(void) {
    return "an error of the stand-in";
}

#define GIVES(name, type, value)                                                                   \
    int name(type result[]) {                                                                      \
        *result = (value);                                                                         \
        return 0;                                                                                  \
    }
GIVES(hipDriverGetVersion, int, 60300000)
GIVES(hipGetDeviceCount, int, 1)
GIVES(hipDeviceGet, int, 0)
GIVES(hipGetDevice, int, 0)
GIVES(hipDeviceTotalMem, size_t, MEMORY_SIZE)
GIVES(hipFuncGetAttribute, int, 1024)
GIVES(hipModuleGetFunction, void *, result)
GIVES(hipStreamCreateWithFlags, void *, result)
GIVES(hipEventCreateWithFlags, void *, result)

#define SUCCEEDS(name)                                                                             \
    int name(void) {                                                                               \
        return 0;                                                                                  \
    }
SUCCEEDS(hipInit)
SUCCEEDS(hipDeviceGetName)
SUCCEEDS(hipSetDevice)
SUCCEEDS(hipGetLastError)
SUCCEEDS(hipPointerGetAttribute)
SUCCEEDS(hipMemcpyAsync)
SUCCEEDS(hipMemsetD32Async)
SUCCEEDS(hipModuleUnload)
SUCCEEDS(hipModuleLaunchKernel)
SUCCEEDS(hipStreamSynchronize)
SUCCEEDS(hipStreamDestroy)
SUCCEEDS(hipStreamWaitEvent)
SUCCEEDS(hipEventDestroy)
SUCCEEDS(hipEventRecord)
SUCCEEDS(hipEventQuery)
SUCCEEDS(hipEventElapsedTime)
