/* Fourier transforms by cuFFT, out of place, with plans that are made beforehand. */
#include "bench/areas/fft.h"
#include "bench/baselines/cuda.h"

#define FUNCTIONS(X)                                                                               \
    X(int, cufftPlanMany, (int *, int, int *, int *, int, int, int *, int, int, int, int))         \
    X(int, cufftSetStream, (int, void *))                                                          \
    X(int, cufftExecC2C, (int, uint64_t, uint64_t, int))                                           \
    X(int, cufftExecR2C, (int, uint64_t, uint64_t))                                                \
    X(int, cufftDestroy, (int))

enum { C2C = 0x29, R2C = 0x2a, FORWARD = -1, INVERSE = 1, STATUS_ALLOC_FAILED = 2 };
enum { GROUP_SIZE = 256 }; /* of spectrum.cu */

typedef struct cufft {
    wf_raw_cuda_state cuda;
    struct {
        FUNCTIONS(WF_FUNCTION_MEMBER)
    } api;
    int plan;
    bool planned;
    void *module, *multiply;
} cufft;

static bool call(wf_trial *trial, int status) {
    if (status != 0) {
        wf_trial_fault(trial, status == STATUS_ALLOC_FAILED ? WF_ABSENT : WF_FAILED,
                       "cuFFT status %d", status);
    }
    return wf_trial_fine(trial);
}

static void load_product(wf_trial *trial, cufft *own) {
    const wf_raw_cuda_state *cuda = &own->cuda;
    if (trial->size[1] % 2) {
        wf_trial_fault(trial, WF_ABSENT, "its product needs an even length");
        return;
    }
    size_t size = 0;
    void *code =
        wf_baseline_compile(trial, "spectrum.cu", NULL, "cuda", trial->info->architecture, &size);
    if (code && wf_raw_cuda_call(trial, cuda, cuda->api.cuModuleLoadData(&own->module, code))) {
        wf_raw_cuda_call(trial, cuda,
                         cuda->api.cuModuleGetFunction(&own->multiply, own->module, "multiply"));
    }
    weft_free(code);
}

static void open_cufft(wf_trial *trial, void *state) {
    static const char *const files[] = {"libcufft.so.12", "libcufft.so.11",
                                        "/usr/local/cuda/lib64/libcufft.so", NULL};
    static const char *const functions[] = {FUNCTIONS(WF_FUNCTION_NAME) NULL};
    cufft *own = state;
    const int work = trial->benchmark->variant;
    const int rank = work == WF_FFT_3D ? 3 : work == WF_FFT_2D ? 2 : 1;
    int sizes[] = {(int)trial->size[0], (int)trial->size[1], (int)trial->size[2]};
    wf_raw_cuda_open(trial, state);
    own->planned = wf_baseline_load(trial, files, functions, &own->api) &&
                   call(trial, own->api.cufftPlanMany(
                                   &own->plan, rank, sizes + (rank == 1), NULL, 1, 0, NULL, 1, 0,
                                   work == WF_FFT_REAL_ROWS ? R2C : C2C, rank == 1 ? sizes[0] : 1));
    if (own->planned && call(trial, own->api.cufftSetStream(own->plan, own->cuda.stream)) &&
        work == WF_FFT_CONVOLVE) {
        load_product(trial, own);
    }
}

static void run_cufft(wf_trial *trial, void *state) {
    const cufft *own = state;
    const wf_raw_cuda_state *cuda = wf_raw_cuda_enter(state);
    const int work = trial->benchmark->variant;
    uint64_t in = wf_raw_cuda_in(trial, cuda, 0), out = wf_raw_cuda_out(trial, cuda);
    call(trial, work == WF_FFT_REAL_ROWS ? own->api.cufftExecR2C(own->plan, in, out)
                                         : own->api.cufftExecC2C(own->plan, in, out, FORWARD));
    if (work == WF_FFT_CONVOLVE) {
        uint64_t spectrum = wf_raw_cuda_in(trial, cuda, 1);
        unsigned pairs = (unsigned)trial->size[1] / 2, count = pairs * (unsigned)trial->size[0];
        float scale = 1 / (float)trial->size[1];
        void *arguments[] = {&out, &spectrum, &pairs, &count, &scale};
        wf_raw_cuda_call(
            trial, cuda,
            cuda->api.cuLaunchKernel(own->multiply, (count + GROUP_SIZE - 1) / GROUP_SIZE, 1, 1,
                                     GROUP_SIZE, 1, 1, 0, cuda->stream, arguments, NULL));
        call(trial, own->api.cufftExecC2C(own->plan, out, out, INVERSE));
    }
}

static void close_cufft(wf_trial *trial, void *state) {
    const cufft *own = state;
    if (own->planned) {
        wf_raw_cuda_enter(state);
        own->api.cufftDestroy(own->plan);
    }
    if (own->module) {
        own->cuda.api.cuModuleUnload(own->module);
    }
    wf_raw_cuda_close(trial, state);
}

const wf_implementation wf_cufft = {
    WF_CUDA_BASELINE("cufft", cufft),
    .vendor = true,
    .open = open_cufft,
    .run = run_cufft,
    .close = close_cufft,
};
