/* The CUDA driver, or HIP's runtime under the same names, for baselines. They share the primary
 * context with Weft, so its buffers serve as their data, but they have a stream of their own. */
#ifndef WEFT_BENCH_BASELINES_CUDA_H
#define WEFT_BENCH_BASELINES_CUDA_H

#include "bench/baselines/baselines.h"
#include "bench/baselines/library.h"

/* X(CUDA's name, HIP's name, parameters). All return a status, which the two number alike. Handles
 * are `void *`, and device addresses uint64_t. */
#define WF_RAW_CUDA_FUNCTIONS(X)                                                                   \
    X(cuStreamCreate, hipStreamCreateWithFlags, (void **, unsigned))                               \
    X(cuStreamSynchronize, hipStreamSynchronize, (void *))                                         \
    X(cuStreamDestroy_v2, hipStreamDestroy, (void *))                                              \
    X(cuMemAlloc_v2, hipMalloc, (uint64_t *, size_t))                                              \
    X(cuMemFree_v2, hipFree, (uint64_t))                                                           \
    X(cuMemAllocAsync, hipMallocAsync, (uint64_t *, size_t, void *))                               \
    X(cuMemFreeAsync, hipFreeAsync, (uint64_t, void *))                                            \
    X(cuMemcpyHtoDAsync_v2, hipMemcpyHtoDAsync, (uint64_t, const void *, size_t, void *))          \
    X(cuMemcpyDtoHAsync_v2, hipMemcpyDtoHAsync, (void *, uint64_t, size_t, void *))                \
    X(cuMemcpyDtoDAsync_v2, hipMemcpyDtoDAsync, (uint64_t, uint64_t, size_t, void *))              \
    X(cuModuleLoadData, hipModuleLoadData, (void **, const void *))                                \
    X(cuModuleGetFunction, hipModuleGetFunction, (void **, void *, const char *))                  \
    X(cuModuleUnload, hipModuleUnload, (void *))                                                   \
    X(cuLaunchKernel, hipModuleLaunchKernel,                                                       \
      (void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void *,       \
       void **, void **))                                                                          \
    X(cuStreamBeginCapture_v2, hipStreamBeginCapture, (void *, int))                               \
    X(cuStreamEndCapture, hipStreamEndCapture, (void *, void **))                                  \
    X(cuGraphInstantiateWithFlags, hipGraphInstantiateWithFlags,                                   \
      (void **, void *, unsigned long long))                                                       \
    X(cuGraphLaunch, hipGraphLaunch, (void *, void *))                                             \
    X(cuGraphDestroy, hipGraphDestroy, (void *))                                                   \
    X(cuGraphExecDestroy, hipGraphExecDestroy, (void *))
#define WF_RAW_CUDA_MEMBER(name, hip, parameters) WF_FUNCTION_MEMBER(int, name, parameters)

#define WF_CUDA_ONLY_FUNCTIONS(X)                                                                  \
    X(int, cuGetErrorName, (int, const char **))                                                   \
    X(int, cuDeviceGet, (int *, int))                                                              \
    X(int, cuDeviceGetAttribute, (int *, int, int))                                                \
    X(int, cuDevicePrimaryCtxRetain, (void **, int))                                               \
    X(int, cuDevicePrimaryCtxRelease_v2, (int))                                                    \
    X(int, cuCtxSetCurrent, (void *))

#define WF_HIP_ONLY_FUNCTIONS(X)                                                                   \
    X(const char *, hipGetErrorName, (int))                                                        \
    X(int, hipSetDevice, (int))

/* The first member of each such baseline's state. */
typedef struct wf_raw_cuda_state {
    struct {
        WF_RAW_CUDA_FUNCTIONS(WF_RAW_CUDA_MEMBER)
    } api;
    struct {
        WF_CUDA_ONLY_FUNCTIONS(WF_FUNCTION_MEMBER)
    } cuda_only;
    struct {
        WF_HIP_ONLY_FUNCTIONS(WF_FUNCTION_MEMBER)
    } hip_only;
    bool is_hip;
    int device;
    void *context;
    void *stream;
    uint64_t in[WF_MAX_INPUTS]; /* the addresses of the buffers of the trial's tensors */
    uint64_t out;
} wf_raw_cuda_state;

wf_trial_action wf_raw_cuda_open;
wf_trial_action wf_raw_cuda_wait;
wf_trial_action wf_raw_cuda_close;

/* Makes the context current: Weft may have changed it, and steps run on more than one thread. */
wf_raw_cuda_state *wf_raw_cuda_enter(void *state);
/* Takes a status, and returns whether the trial is still fine. */
bool wf_raw_cuda_call(wf_trial *trial, const wf_raw_cuda_state *cuda, int result);
/* Also waits for Weft's work on the buffer. 0 for none. */
uint64_t wf_raw_cuda_address(wf_trial *trial, weft_buffer *buffer);

/* The addresses of the tensors for this run. */
static inline uint64_t wf_raw_cuda_in(const wf_trial *trial, const wf_raw_cuda_state *cuda,
                                      size_t which) {
    return cuda->in[which] + trial->in[which].view.offset;
}

static inline uint64_t wf_raw_cuda_out(const wf_trial *trial, const wf_raw_cuda_state *cuda) {
    return cuda->out + trial->out.view.offset;
}

#define WF_STREAM_BASELINE(label, backends, state_type)                                            \
    .name = (label), .backend = (backends), .state_size = sizeof(state_type),                      \
    .wait = wf_raw_cuda_wait
#define WF_CUDA_BASELINE(label, state_type) WF_STREAM_BASELINE(label, "cuda", state_type)

#endif
