/* The blur as a CUDA program would have it: kernels/blur.cu on a texture object. */
#include "bench/baselines/cuda.h"
#include "bench/blur.h"

#include <stdio.h>

enum {
    CUDA_CAPABILITY_MAJOR = 75,
    CUDA_CAPABILITY_MINOR = 76,
    CUDA_MEMORY_DEVICE = 2,
    CUDA_MEMORY_ARRAY = 3,
    CUDA_FORMAT_U8 = 1,
    CUDA_ADDRESS_CLAMP = 1,
    CUDA_FILTER_LINEAR = 1,
    CUDA_NORMALIZED_COORDINATES = 2,
    GROUP_SIDE = 16,
};

/* CUDA_ARRAY_DESCRIPTOR, CUDA_MEMCPY2D, CUDA_RESOURCE_DESC and CUDA_TEXTURE_DESC */
typedef struct array_desc {
    size_t width, height;
    int format;
    unsigned channels;
} array_desc;

typedef struct copy_desc {
    struct {
        size_t x, y;
        int type;
        void *host;
        uint64_t address;
        void *array;
        size_t pitch;
    } from, to;
    size_t row_size, rows;
} copy_desc;

typedef struct resource_desc {
    int type;
    void *array;
    int unused[32];
} resource_desc;

typedef struct sampler_desc {
    int address[3], filter;
    unsigned flags;
    int unused[21];
} sampler_desc;

#define FUNCTIONS(X)                                                                               \
    X(int, cuArrayCreate_v2, (void **, const array_desc *))                                        \
    X(int, cuArrayDestroy, (void *))                                                               \
    X(int, cuMemcpy2DAsync_v2, (const copy_desc *, void *))                                        \
    X(int, cuTexObjectCreate, (uint64_t *, const resource_desc *, const sampler_desc *, void *))   \
    X(int, cuTexObjectDestroy, (uint64_t))

typedef struct blur {
    wf_raw_cuda_state cuda;
    struct {
        FUNCTIONS(WF_FUNCTION_MEMBER)
    } api;
    void *array, *module, *function;
    uint64_t texture;
} blur;

static void create_texture(wf_trial *trial, blur *own) {
    const wf_raw_cuda_state *cuda = &own->cuda;
    const array_desc array = {trial->size[0], trial->size[1], CUDA_FORMAT_U8, 4};
    if (!wf_raw_cuda_call(trial, cuda, own->api.cuArrayCreate_v2(&own->array, &array))) {
        return;
    }
    const copy_desc copy = {
        .from = {.type = CUDA_MEMORY_DEVICE,
                 .address = wf_raw_cuda_in(trial, cuda, 0),
                 .pitch = 4 * array.width},
        .to = {.type = CUDA_MEMORY_ARRAY, .array = own->array},
        .row_size = 4 * array.width,
        .rows = array.height,
    };
    const sampler_desc sampler = {.address = {CUDA_ADDRESS_CLAMP, CUDA_ADDRESS_CLAMP},
                                  .filter = CUDA_FILTER_LINEAR,
                                  .flags = CUDA_NORMALIZED_COORDINATES};
    wf_raw_cuda_call(trial, cuda, own->api.cuMemcpy2DAsync_v2(&copy, cuda->stream));
    wf_raw_cuda_call(trial, cuda,
                     own->api.cuTexObjectCreate(
                         &own->texture, &(resource_desc){.array = own->array}, &sampler, NULL));
}

static void load_kernel(wf_trial *trial, blur *own) {
    const wf_raw_cuda_state *cuda = &own->cuda;
    char chip[32];
    int major = 0, minor = 0;
    cuda->cuda_only.cuDeviceGetAttribute(&major, CUDA_CAPABILITY_MAJOR, cuda->device);
    cuda->cuda_only.cuDeviceGetAttribute(&minor, CUDA_CAPABILITY_MINOR, cuda->device);
    snprintf(chip, sizeof chip, "sm_%d%d", major, minor);
    size_t size = 0;
    void *binary = wf_baseline_compile(trial, "blur.cu", NULL, "cuda", chip, &size);
    if (binary && wf_raw_cuda_call(trial, wf_raw_cuda_enter(own),
                                   cuda->api.cuModuleLoadData(&own->module, binary))) {
        wf_raw_cuda_call(trial, cuda,
                         cuda->api.cuModuleGetFunction(&own->function, own->module, "blur"));
    }
    weft_free(binary);
}

static void open_blur(wf_trial *trial, void *state) {
    static const char *const files[] = {"libcuda.so.1", NULL};
    static const char *const names[] = {FUNCTIONS(WF_FUNCTION_NAME) NULL};
    blur *own = state;
    wf_raw_cuda_open(trial, state);
    if (wf_trial_fine(trial) && wf_baseline_load(trial, files, names, &own->api)) {
        create_texture(trial, own);
        load_kernel(trial, own);
    }
}

static void run_blur(wf_trial *trial, void *state) {
    blur *own = state;
    const wf_raw_cuda_state *cuda = wf_raw_cuda_enter(state);
    uint64_t out = wf_raw_cuda_out(trial, cuda);
    unsigned width = (unsigned)trial->size[0], height = (unsigned)trial->size[1];
    float texel[] = {1 / (float)width, 1 / (float)height}, spacing = WF_BLUR_SPACING;
    void *parameters[] = {&own->texture, &out, &width, &height, texel, &spacing};
    wf_raw_cuda_call(trial, cuda,
                     cuda->api.cuLaunchKernel(own->function, (width + GROUP_SIDE - 1) / GROUP_SIDE,
                                              (height + GROUP_SIDE - 1) / GROUP_SIDE, 1, GROUP_SIDE,
                                              GROUP_SIDE, 1, 0, cuda->stream, parameters, NULL));
}

static void close_blur(wf_trial *trial, void *state) {
    const blur *own = state;
    if (own->module) {
        wf_raw_cuda_enter(state)->api.cuModuleUnload(own->module);
    }
    if (own->array) {
        wf_raw_cuda_enter(state);
        own->api.cuTexObjectDestroy(own->texture);
        own->api.cuArrayDestroy(own->array);
    }
    wf_raw_cuda_close(trial, state);
}

const wf_implementation wf_cuda_blur = {
    WF_CUDA_BASELINE("native", blur), .vendor = true,      .open = open_blur, .run = run_blur,
    .verify = wf_verify_blur,         .close = close_blur,
};
