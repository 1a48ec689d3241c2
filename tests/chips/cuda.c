/* A CUDA driver that has one device of the architecture WEFT_CHIP, and runs nothing. It reads each
 * kernel's registers and stack frame from the cubin that the real NVRTC has made.
 *
 * WEFT_CHIP_DRIVER is the CUDA version that it reports, such as 12090. A stream is the address of
 * an int, which is not zero while the stream is being captured. */
#include "backends/cuda/api.h"
#include "tests/chips/report.h"

#include <elf.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MEMORY_SIZE (16ULL << 30)

/* Records of a cubin's section .nv.info. */
enum { SIZED_RECORD = 4, FRAME_SIZE = 0x11, REGISTER_COUNT = 0x2f };

/* A module, and its one function. */
typedef struct module {
    chips_kernel kernel;
    bool launched;
    size_t size;
    char image[];
} module;

static int number_in(const char *variable, int otherwise) {
    const char *text = getenv(variable);
    return text ? (int)strtol(text + strcspn(text, "0123456789"), NULL, 10) : otherwise;
}

static void read_records(const unsigned char *at, const unsigned char *end, chips_kernel *kernel) {
    for (; at < end; at += 4 + (at[0] == SIZED_RECORD ? at[2] | at[3] << 8 : 0)) {
        unsigned value = 0; /* follows the number of the function's symbol */
        if (at[0] == SIZED_RECORD && (at[1] == FRAME_SIZE || at[1] == REGISTER_COUNT)) {
            memcpy(&value, at + 8, sizeof value);
            *(at[1] == FRAME_SIZE ? &kernel->spilled : &kernel->registers) += value;
        }
    }
}

static size_t read_cubin(const unsigned char *image, chips_kernel *kernel) {
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)image;
    const Elf64_Shdr *sections = (const Elf64_Shdr *)(image + header->e_shoff);
    const char *names = (const char *)image + sections[header->e_shstrndx].sh_offset;
    for (const Elf64_Shdr *section = sections; section < sections + header->e_shnum; section++) {
        if (strcmp(names + section->sh_name, ".nv.info") == 0) {
            const unsigned char *records = image + section->sh_offset;
            read_records(records, records + section->sh_size, kernel);
        }
    }
    if (kernel->registers == 0) {
        chips_fail("the cubin does not tell its registers");
    }
    size_t sections_end = header->e_shoff + header->e_shnum * sizeof *sections;
    size_t segments_end = header->e_phoff + (size_t)header->e_phnum * header->e_phentsize;
    return sections_end > segments_end ? sections_end : segments_end;
}

/* The backend may build the same code again with fewer registers, and launches only one build. */
int cuModuleLoadData(module **result, const void *image) {
    static chips_kernel latest;
    bool cubin = strncmp(image, ELFMAG, SELFMAG) == 0;
    chips_kernel kernel = getenv("WEFT_DUMP") ? chips_claim_kernel() : (chips_kernel){0};
    kernel = kernel.path[0] || !cubin ? kernel : latest;
    latest = kernel;
    size_t size = cubin ? read_cubin(image, &kernel) : strlen(image);
    *result = malloc(sizeof **result + size);
    if (!*result) {
        return WF_RESULT_OUT_OF_MEMORY;
    }
    **result = (module){kernel, .size = size};
    memcpy((*result)->image, image, size);
    return 0;
}

int cuModuleGetFunction(module **function, module *loaded) {
    *function = loaded;
    return 0;
}

int cuFuncGetAttribute(int *value, int attribute, const module *function) {
    *value = attribute == WF_FUNCTION_REGISTERS     ? (int)function->kernel.registers
             : attribute == WF_FUNCTION_LOCAL_SIZE  ? (int)function->kernel.spilled
             : attribute == WF_FUNCTION_MAX_THREADS ? 1024
                                                    : 0;
    return 0;
}

int cuLaunchKernel(module *function) {
    if (!function->launched) {
        function->launched = true;
        chips_keep_binary(&function->kernel, function->image, function->size);
        chips_report(&function->kernel);
    }
    return 0;
}

/* Without graphs, the backend launches each kernel by itself. */
int cuGraphCreate(void) {
    return WF_RESULT_OUT_OF_MEMORY;
}

/* NVRTC asks for this private table, to reach the driver's cache of compiled code. */
int cuGetExportTable(void) {
    return WF_RESULT_NO_DEVICE;
}

static int shared_size(int sm) {
    return 1024 * (sm < 70                 ? 48
                   : sm == 70              ? 96
                   : sm == 75              ? 64
                   : sm == 80              ? 163
                   : sm == 90 || sm == 100 ? 227
                                           : 99);
}

int cuDeviceGetAttribute(int *value, int attribute) {
#define NUMBER(name, cuda, ...) [name] = (cuda),
    static const int numbers[] = {WF_DEVICE_ATTRIBUTES(NUMBER)};
    int sm = number_in("WEFT_CHIP", 90);
    *value = attribute == WF_CUDA_CAPABILITY_MAJOR              ? sm / 10
             : attribute == WF_CUDA_CAPABILITY_MINOR            ? sm % 10
             : attribute == numbers[WF_WARP_SIZE]               ? 32
             : attribute == numbers[WF_MAX_SHARED]              ? shared_size(sm)
             : attribute == numbers[WF_PROCESSORS]              ? 80
             : attribute == numbers[WF_INTEGRATED]              ? 0
             : attribute - (unsigned)numbers[WF_MAX_GRID_X] < 3 ? INT32_MAX
                                                                : 1024;
    return 0;
}

int cuDeviceGetName(char *name, int size) {
    snprintf(name, (size_t)size, "NVIDIA stand-in");
    return 0;
}

int cuStreamIsCapturing(const int *stream, int *status) {
    *status = stream ? *stream : 0;
    return 0;
}

int cuMemAlloc_v2(void **address, size_t size) {
    *address = aligned_alloc(4096, size);
    return *address ? 0 : WF_RESULT_OUT_OF_MEMORY;
}

int cuMemFree_v2(void *address) {
    free(address);
    return 0;
}

int cuMemHostAlloc(void **address, size_t size) __attribute__((alias("cuMemAlloc_v2")));
int cuMemFreeHost(void *address) __attribute__((alias("cuMemFree_v2")));
int cuModuleUnload(void *loaded) __attribute__((alias("cuMemFree_v2")));

int cuMemHostGetDevicePointer_v2(void **address, void *host) {
    *address = host;
    return 0;
}

int cuMemGetInfo_v2(size_t *available, size_t *total) {
    *available = *total = MEMORY_SIZE;
    return 0;
}

int cuGetErrorName(int result, const char **name) {
    (void)result;
    *name = "an error of the stand-in";
    return 0;
}

static int some_object;

#define GIVES(name, type, value)                                                                   \
    int name(type result[]) {                                                                      \
        *result = (value);                                                                         \
        return 0;                                                                                  \
    }
GIVES(cuDriverGetVersion, int, number_in("WEFT_CHIP_DRIVER", 13000))
GIVES(cuDeviceGetCount, int, 1)
GIVES(cuDeviceGet, int, 0)
GIVES(cuCtxGetDevice, int, 0)
GIVES(cuDeviceTotalMem_v2, size_t, MEMORY_SIZE)
GIVES(cuDevicePrimaryCtxRetain, void *, &some_object)
GIVES(cuCtxGetCurrent, void *, &some_object)
GIVES(cuStreamCreate, void *, &some_object)
GIVES(cuEventCreate, void *, &some_object)
GIVES(cuMipmappedArrayCreate, void *, &some_object)
GIVES(cuMipmappedArrayGetLevel, void *, &some_object)
GIVES(cuSurfObjectCreate, uint64_t, 1)
GIVES(cuTexObjectCreate, uint64_t, 1)

#define SUCCEEDS(name)                                                                             \
    int name(void) {                                                                               \
        return 0;                                                                                  \
    }
SUCCEEDS(cuInit)
SUCCEEDS(cuCtxPopCurrent_v2)
SUCCEEDS(cuCtxPushCurrent_v2)
SUCCEEDS(cuDevicePrimaryCtxRelease_v2)
SUCCEEDS(cuEventDestroy_v2)
SUCCEEDS(cuEventElapsedTime)
SUCCEEDS(cuEventQuery)
SUCCEEDS(cuEventRecord)
SUCCEEDS(cuFuncSetAttribute)
SUCCEEDS(cuGraphAddDependencies_v2)
SUCCEEDS(cuGraphAddKernelNode_v2)
SUCCEEDS(cuGraphAddMemcpyNode)
SUCCEEDS(cuGraphAddMemsetNode)
SUCCEEDS(cuGraphDestroy)
SUCCEEDS(cuGraphExecDestroy)
SUCCEEDS(cuGraphExecKernelNodeSetParams_v2)
SUCCEEDS(cuGraphInstantiateWithFlags)
SUCCEEDS(cuGraphLaunch)
SUCCEEDS(cuMemcpy3DAsync_v2)
SUCCEEDS(cuMemcpyAsync)
SUCCEEDS(cuMemsetD32Async)
SUCCEEDS(cuMipmappedArrayDestroy)
SUCCEEDS(cuPointerGetAttribute)
SUCCEEDS(cuStreamDestroy_v2)
SUCCEEDS(cuStreamSynchronize)
SUCCEEDS(cuStreamWaitEvent)
SUCCEEDS(cuSurfObjectDestroy)
SUCCEEDS(cuTensorMapEncodeTiled)
SUCCEEDS(cuTexObjectDestroy)
SUCCEEDS(cuThreadExchangeStreamCaptureMode)
