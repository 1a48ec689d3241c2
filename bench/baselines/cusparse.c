/* Products with a sparse matrix by cuSPARSE. It analyses the matrix beforehand, off the clock, and
 * uses the algorithms that its manual names as the fastest for these layouts. */
#include "bench/baselines/cuda.h"

/* What the calls for one product have in common, after the handle and the transpositions. */
#define OPERANDS const void *, void *, void *, const void *, void *, int, int

#define FUNCTIONS(X)                                                                               \
    X(int, cusparseCreate, (void **))                                                              \
    X(int, cusparseDestroy, (void *))                                                              \
    X(int, cusparseSetStream, (void *, void *))                                                    \
    X(int, cusparseCreateCsr,                                                                      \
      (void **, int64_t, int64_t, int64_t, uint64_t, uint64_t, uint64_t, int, int, int, int))      \
    X(int, cusparseCreateDnVec, (void **, int64_t, uint64_t, int))                                 \
    X(int, cusparseCreateDnMat, (void **, int64_t, int64_t, int64_t, uint64_t, int, int))          \
    X(int, cusparseDestroySpMat, (void *))                                                         \
    X(int, cusparseDestroyDnVec, (void *))                                                         \
    X(int, cusparseDestroyDnMat, (void *))                                                         \
    X(int, cusparseSpMV_bufferSize, (void *, int, OPERANDS, size_t *))                             \
    X(int, cusparseSpMV_preprocess, (void *, int, OPERANDS, uint64_t))                             \
    X(int, cusparseSpMV, (void *, int, OPERANDS, uint64_t))                                        \
    X(int, cusparseSpMM_bufferSize, (void *, int, int, OPERANDS, size_t *))                        \
    X(int, cusparseSpMM_preprocess, (void *, int, int, OPERANDS, uint64_t))                        \
    X(int, cusparseSpMM, (void *, int, int, OPERANDS, uint64_t))

enum { NOT_TRANSPOSED = 0, INDEX_32I = 2, BASE_ZERO = 0, ORDER_ROW = 2 };
enum { SPMV_CSR_ALG1 = 2, SPMM_CSR_ALG2 = 6 };
enum { CUDA_R_32F = 0, CUDA_R_64F = 1 };
enum { STATUS_ALLOC_FAILED = 2, STATUS_ARCH_MISMATCH = 4, STATUS_NOT_SUPPORTED = 10 };

typedef struct cusparse {
    wf_raw_cuda_state cuda;
    struct {
        FUNCTIONS(WF_FUNCTION_MEMBER)
    } api;
    void *handle, *matrix, *dense[2]; /* the factor and the output */
    int64_t width;
    int type;
    const void *one;
    uint64_t workspace;
} cusparse;

static bool call(wf_trial *trial, int status) {
    if (status != 0) {
        bool lacking = status == STATUS_ALLOC_FAILED || status == STATUS_ARCH_MISMATCH ||
                       status == STATUS_NOT_SUPPORTED;
        wf_trial_fault(trial, lacking ? WF_ABSENT : WF_FAILED, "cuSPARSE status %d", status);
    }
    return wf_trial_fine(trial);
}

static const double zero = 0; /* as a float too */

/* One step of the product with a vector or with a matrix: bufferSize, preprocess or the product. */
#define STEP(own, suffix, last)                                                                    \
    ((own)->width == 1                                                                             \
         ? (own)->api.cusparseSpMV##suffix((own)->handle, NOT_TRANSPOSED, (own)->one,              \
                                           (own)->matrix, (own)->dense[0], &zero, (own)->dense[1], \
                                           (own)->type, SPMV_CSR_ALG1, last)                       \
         : (own)->api.cusparseSpMM##suffix((own)->handle, NOT_TRANSPOSED, NOT_TRANSPOSED,          \
                                           (own)->one, (own)->matrix, (own)->dense[0], &zero,      \
                                           (own)->dense[1], (own)->type, SPMM_CSR_ALG2, last))

static bool describe(wf_trial *trial, cusparse *own) {
    static const float float_one = 1;
    static const double double_one = 1;
    const wf_raw_cuda_state *cuda = &own->cuda;
    const int64_t rows = (int64_t)trial->in[0].count - 1, width = (int64_t)trial->out.count / rows;
    own->width = width;
    own->type = trial->out.type == WEFT_TYPE_F64 ? CUDA_R_64F : CUDA_R_32F;
    own->one = own->type == CUDA_R_64F ? (const void *)&double_one : &float_one;
    const uint64_t dense[] = {wf_raw_cuda_in(trial, cuda, 3), wf_raw_cuda_out(trial, cuda)};
    for (size_t i = 0; i < 2; i++) {
        call(trial, width == 1
                        ? own->api.cusparseCreateDnVec(&own->dense[i], rows, dense[i], own->type)
                        : own->api.cusparseCreateDnMat(&own->dense[i], rows, width, width, dense[i],
                                                       own->type, ORDER_ROW));
    }
    return call(trial,
                own->api.cusparseCreateCsr(
                    &own->matrix, rows, rows, (int64_t)trial->in[1].count,
                    wf_raw_cuda_in(trial, cuda, 0), wf_raw_cuda_in(trial, cuda, 1),
                    wf_raw_cuda_in(trial, cuda, 2), INDEX_32I, INDEX_32I, BASE_ZERO, own->type));
}

static void open_cusparse(wf_trial *trial, void *state) {
    static const char *const files[] = {"libcusparse.so.12", "/usr/local/cuda/lib64/libcusparse.so",
                                        NULL};
    static const char *const functions[] = {FUNCTIONS(WF_FUNCTION_NAME) NULL};
    cusparse *own = state;
    size_t size = 0;
    wf_raw_cuda_open(trial, state);
    if (wf_baseline_load(trial, files, functions, &own->api) &&
        call(trial, own->api.cusparseCreate(&own->handle)) &&
        call(trial, own->api.cusparseSetStream(own->handle, own->cuda.stream)) &&
        describe(trial, own) && call(trial, STEP(own, _bufferSize, &size)) &&
        wf_raw_cuda_call(trial, &own->cuda,
                         own->cuda.api.cuMemAlloc_v2(&own->workspace, size + 1))) {
        call(trial, STEP(own, _preprocess, own->workspace));
        wf_raw_cuda_wait(trial, state);
    }
}

static void run_cusparse(wf_trial *trial, void *state) {
    const cusparse *own = state;
    wf_raw_cuda_enter(state);
    call(trial, STEP(own, , own->workspace));
}

static void close_cusparse(wf_trial *trial, void *state) {
    const cusparse *own = state;
    if (own->handle) {
        wf_raw_cuda_enter(state);
        for (size_t i = 0; i < 2; i++) {
            (own->width == 1 ? own->api.cusparseDestroyDnVec
                             : own->api.cusparseDestroyDnMat)(own->dense[i]);
        }
        own->api.cusparseDestroySpMat(own->matrix);
        own->api.cusparseDestroy(own->handle);
        own->cuda.api.cuMemFree_v2(own->workspace);
    }
    wf_raw_cuda_close(trial, state);
}

const wf_implementation wf_cusparse = {
    WF_CUDA_BASELINE("cusparse", cusparse),
    .vendor = true,
    .open = open_cusparse,
    .run = run_cusparse,
    .close = close_cusparse,
};
