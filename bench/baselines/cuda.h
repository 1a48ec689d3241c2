/* The CUDA driver, for baselines. They share the primary context with Weft, so its buffers serve as
 * their data, but they have a stream of their own. */
#ifndef WEFT_BENCH_BASELINES_CUDA_H
#define WEFT_BENCH_BASELINES_CUDA_H

#include "bench/baselines/baselines.h"
#include "bench/baselines/library.h"

/* Handles are `void *`, and device addresses uint64_t. */
#define WF_RAW_CUDA_FUNCTIONS(X)                                                                   \
    X(int, cuGetErrorString, (int, const char **))                                                 \
    X(int, cuDeviceGet, (int *, int))                                                              \
    X(int, cuDevicePrimaryCtxRetain, (void **, int))                                               \
    X(int, cuDevicePrimaryCtxRelease_v2, (int))                                                    \
    X(int, cuCtxSetCurrent, (void *))                                                              \
    X(int, cuStreamCreate, (void **, unsigned))                                                    \
    X(int, cuStreamSynchronize, (void *))                                                          \
    X(int, cuStreamDestroy_v2, (void *))                                                           \
    X(int, cuMemAlloc_v2, (uint64_t *, size_t))                                                    \
    X(int, cuMemFree_v2, (uint64_t))                                                               \
    X(int, cuMemAllocAsync, (uint64_t *, size_t, void *))                                          \
    X(int, cuMemFreeAsync, (uint64_t, void *))                                                     \
    X(int, cuMemcpyHtoDAsync_v2, (uint64_t, const void *, size_t, void *))                         \
    X(int, cuMemcpyDtoHAsync_v2, (void *, uint64_t, size_t, void *))                               \
    X(int, cuMemcpyDtoDAsync_v2, (uint64_t, uint64_t, size_t, void *))                             \
    X(int, cuModuleLoadData, (void **, const void *))                                              \
    X(int, cuModuleGetFunction, (void **, void *, const char *))                                   \
    X(int, cuModuleUnload, (void *))                                                               \
    X(int, cuLaunchKernel,                                                                         \
      (void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void *,       \
       void **, void **))                                                                          \
    X(int, cuStreamBeginCapture_v2, (void *, int))                                                 \
    X(int, cuStreamEndCapture, (void *, void **))                                                  \
    X(int, cuGraphInstantiateWithFlags, (void **, void *, unsigned long long))                     \
    X(int, cuGraphLaunch, (void *, void *))                                                        \
    X(int, cuGraphDestroy, (void *))                                                               \
    X(int, cuGraphExecDestroy, (void *))

/* The first member of each CUDA baseline's state. */
typedef struct wf_raw_cuda_state {
    struct {
        WF_RAW_CUDA_FUNCTIONS(WF_FUNCTION_MEMBER)
    } api;
    int device;
    void *context;
    void *stream;
    uint64_t in[WF_MAX_INPUTS]; /* the addresses of the buffers of the trial's tensors */
    uint64_t out;
} wf_raw_cuda_state;

wf_step wf_raw_cuda_open;
wf_step wf_raw_cuda_wait;
wf_step wf_raw_cuda_close;

/* Makes the context current: Weft may have changed it, and steps run on more than one thread. */
wf_raw_cuda_state *wf_raw_cuda_enter(void *state);
/* Takes a CUresult, and returns whether the trial is still fine. */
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

#define WF_CUDA_BASELINE(label, state_type)                                                        \
    .name = (label), .backend = "cuda", .state_size = sizeof(state_type), .wait = wf_raw_cuda_wait

#endif
