/* Matrix products by cuBLAS, with 32-bit sums and no TF32. */
#include "bench/baselines/cuda.h"

#define FUNCTIONS(X)                                                                               \
    X(int, cublasCreate_v2, (void **))                                                             \
    X(int, cublasDestroy_v2, (void *))                                                             \
    X(int, cublasSetStream_v2, (void *, void *))                                                   \
    X(int, cublasGemmEx,                                                                           \
      (void *, int, int, int, int, int, const void *, uint64_t, int, int, uint64_t, int, int,      \
       const void *, uint64_t, int, int, int, int))                                                \
    X(int, cublasGemmStridedBatchedEx,                                                             \
      (void *, int, int, int, int, int, const void *, uint64_t, int, int, int64_t, uint64_t, int,  \
       int, int64_t, const void *, uint64_t, int, int, int64_t, int, int, int))

enum {
    NOT_TRANSPOSED = 0,
    TRANSPOSED = 1,
    COMPUTE_32F = 68,
    COMPUTE_32I = 72,
    DEFAULT_ALGORITHM = -1
};
enum { CUDA_R_32F = 0, CUDA_R_16F = 2, CUDA_R_8I = 3, CUDA_R_32I = 10, CUDA_R_16BF = 14 };
enum { STATUS_ALLOC_FAILED = 3, STATUS_ARCH_MISMATCH = 8, STATUS_NOT_SUPPORTED = 15 };

typedef struct cublas {
    wf_raw_cuda_state cuda;
    struct {
        FUNCTIONS(WF_FUNCTION_MEMBER)
    } api;
    void *handle;
} cublas;

static bool call(wf_trial *trial, int status) {
    if (status != 0) {
        bool lacking = status == STATUS_ALLOC_FAILED || status == STATUS_ARCH_MISMATCH ||
                       status == STATUS_NOT_SUPPORTED;
        wf_trial_fault(trial, lacking ? WF_ABSENT : WF_FAILED, "cuBLAS status %d", status);
    }
    return wf_trial_fine(trial);
}

static void open_cublas(wf_trial *trial, void *state) {
    static const char *const files[] = {"libcublas.so.13", "libcublas.so.12",
                                        "/usr/local/cuda/lib64/libcublas.so", NULL};
    static const char *const functions[] = {FUNCTIONS(WF_FUNCTION_NAME) NULL};
    cublas *own = state;
    wf_raw_cuda_open(trial, state);
    if (wf_baseline_load(trial, files, functions, &own->api) &&
        call(trial, own->api.cublasCreate_v2(&own->handle))) {
        call(trial, own->api.cublasSetStream_v2(own->handle, own->cuda.stream));
    }
}

static int type_of(weft_type type) {
    return type == WEFT_TYPE_F16    ? CUDA_R_16F
           : type == WEFT_TYPE_BF16 ? CUDA_R_16BF
           : type == WEFT_TYPE_I8   ? CUDA_R_8I
           : type == WEFT_TYPE_I32  ? CUDA_R_32I
                                    : CUDA_R_32F;
}

/* cuBLAS stores by columns, so it is asked for the transposed product: b times a. */
static void run_cublas(wf_trial *trial, void *state) {
    const cublas *own = state;
    const wf_raw_cuda_state *cuda = wf_raw_cuda_enter(state);
    int m = (int)trial->size[0];
    int n = (int)trial->size[1];
    int k = (int)trial->size[2];
    int in = type_of(trial->benchmark->type);
    int out = type_of(trial->out.type);
    int compute = in == CUDA_R_8I ? COMPUTE_32I : COMPUTE_32F;
    int b_form = trial->b_transposed ? TRANSPOSED : NOT_TRANSPOSED;
    int b_pitch = trial->b_transposed ? k : n;
    const void *one = in == CUDA_R_8I ? (const void *)&(int32_t){1} : &(float){1};
    const int32_t zero = 0; /* as a float too */
    uint64_t a = wf_raw_cuda_in(trial, cuda, 0);
    uint64_t b = wf_raw_cuda_in(trial, cuda, 1);
    uint64_t c = wf_raw_cuda_out(trial, cuda);
    call(trial, trial->batch > 1
                    ? own->api.cublasGemmStridedBatchedEx(
                          own->handle, b_form, NOT_TRANSPOSED, n, m, k, one, b, in, b_pitch,
                          (int64_t)k * n, a, in, k, (int64_t)m * k, &zero, c, out, n,
                          (int64_t)m * n, (int)trial->batch, compute, DEFAULT_ALGORITHM)
                    : own->api.cublasGemmEx(own->handle, b_form, NOT_TRANSPOSED, n, m, k, one, b,
                                            in, b_pitch, a, in, k, &zero, c, out, n, compute,
                                            DEFAULT_ALGORITHM));
}

static void close_cublas(wf_trial *trial, void *state) {
    const cublas *own = state;
    if (own->handle) {
        wf_raw_cuda_enter(state);
        own->api.cublasDestroy_v2(own->handle);
    }
    wf_raw_cuda_close(trial, state);
}

const wf_implementation wf_cublas = {
    WF_CUDA_BASELINE("cublas", cublas),
    .vendor = true,
    .open = open_cublas,
    .run = run_cublas,
    .close = close_cublas,
};
