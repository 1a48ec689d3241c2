/* The set-up, copies and allocators of CUDA and HIP. */
#include "bench/baselines/cuda.h"

#include <string.h>

enum { CUDA_OUT_OF_MEMORY = 2, CUDA_NOT_SUPPORTED = 801, CUDA_STREAM_NON_BLOCKING = 1 };

bool wf_raw_cuda_call(wf_trial *trial, const wf_raw_cuda_state *cuda, int result) {
    if (result != 0) {
        const char *text = NULL;
        if (cuda->is_hip) {
            text = cuda->hip_only.hipGetErrorName(result);
        } else {
            cuda->cuda_only.cuGetErrorName(result, &text);
        }
        bool lacking = result == CUDA_OUT_OF_MEMORY || result == CUDA_NOT_SUPPORTED;
        wf_trial_fault(trial, lacking ? WF_ABSENT : WF_FAILED, "error %d: %s", result,
                       text ? text : "unknown");
    }
    return wf_trial_fine(trial);
}

/* The next call reports a failure. */
wf_raw_cuda_state *wf_raw_cuda_enter(void *state) {
    wf_raw_cuda_state *cuda = state;
    if (cuda->is_hip) {
        cuda->hip_only.hipSetDevice(cuda->device);
    } else {
        cuda->cuda_only.cuCtxSetCurrent(cuda->context);
    }
    return cuda;
}

uint64_t wf_raw_cuda_address(wf_trial *trial, weft_buffer *buffer) {
    uint64_t address = 0;
    if (buffer && wf_trial_call(trial, weft_buffer_address(buffer, &address))) {
        wf_wait_plainly(trial, NULL);
    }
    return address;
}

#define CUDA_NAME(name, hip, parameters) #name,
#define HIP_NAME(name, hip, parameters) #hip,

static bool start_cuda(wf_trial *trial, wf_raw_cuda_state *cuda) {
    static const char *const files[] = {"libcuda.so.1", NULL};
    static const char *const shared[] = {WF_RAW_CUDA_FUNCTIONS(CUDA_NAME) NULL};
    static const char *const own[] = {WF_CUDA_ONLY_FUNCTIONS(WF_FUNCTION_NAME) NULL};
    return wf_baseline_load(trial, files, shared, &cuda->api) &&
           wf_baseline_load(trial, files, own, &cuda->cuda_only) &&
           wf_raw_cuda_call(trial, cuda,
                            cuda->cuda_only.cuDeviceGet(&cuda->device, cuda->device)) &&
           wf_raw_cuda_call(trial, cuda,
                            cuda->cuda_only.cuDevicePrimaryCtxRetain(&cuda->context, cuda->device));
}

static bool start_hip(wf_trial *trial, wf_raw_cuda_state *cuda) {
    static const char *const files[] = {"libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5",
                                        NULL};
    static const char *const shared[] = {WF_RAW_CUDA_FUNCTIONS(HIP_NAME) NULL};
    static const char *const own[] = {WF_HIP_ONLY_FUNCTIONS(WF_FUNCTION_NAME) NULL};
    return wf_baseline_load(trial, files, shared, &cuda->api) &&
           wf_baseline_load(trial, files, own, &cuda->hip_only);
}

void wf_raw_cuda_open(wf_trial *trial, void *state) {
    wf_raw_cuda_state *cuda = state;
    for (size_t i = 0; i < WF_MAX_INPUTS; i++) {
        cuda->in[i] = wf_raw_cuda_address(trial, trial->in[i].view.buffer);
    }
    cuda->out = wf_raw_cuda_address(trial, trial->out.view.buffer);
    cuda->is_hip = trial->info->native_language == WEFT_LANGUAGE_HIP;
    cuda->device = (int)trial->info->index;
    if (cuda->is_hip ? start_hip(trial, cuda) : start_cuda(trial, cuda)) {
        wf_raw_cuda_enter(cuda);
        wf_raw_cuda_call(trial, cuda,
                         cuda->api.cuStreamCreate(&cuda->stream, CUDA_STREAM_NON_BLOCKING));
    }
}

void wf_raw_cuda_wait(wf_trial *trial, void *state) {
    wf_raw_cuda_state *cuda = state;
    wf_raw_cuda_call(trial, cuda, cuda->api.cuStreamSynchronize(cuda->stream));
}

void wf_raw_cuda_close(wf_trial *trial, void *state) {
    (void)trial;
    wf_raw_cuda_state *cuda = state;
    if (cuda->stream) {
        wf_raw_cuda_enter(cuda)->api.cuStreamDestroy_v2(cuda->stream);
    }
    if (cuda->context) {
        cuda->cuda_only.cuDevicePrimaryCtxRelease_v2(cuda->device);
    }
}

/* ---- Transfers ---- */

static void upload_from(wf_trial *trial, void *state, const void *host) {
    wf_raw_cuda_state *cuda = wf_raw_cuda_enter(state);
    wf_raw_cuda_call(trial, cuda,
                     cuda->api.cuMemcpyHtoDAsync_v2(wf_raw_cuda_out(trial, cuda), host,
                                                    trial->out.view.size, cuda->stream));
}

static void download_to(wf_trial *trial, void *state, void *host) {
    wf_raw_cuda_state *cuda = wf_raw_cuda_enter(state);
    wf_raw_cuda_call(trial, cuda,
                     cuda->api.cuMemcpyDtoHAsync_v2(host, wf_raw_cuda_in(trial, cuda, 0),
                                                    trial->out.view.size, cuda->stream));
}

static void run_upload(wf_trial *trial, void *state) {
    upload_from(trial, state, trial->shared);
}

static void run_download(wf_trial *trial, void *state) {
    download_to(trial, state, trial->shared);
}

#define PLAIN(backend, call)                                                                       \
    WF_STREAM_BASELINE(backend call, backend, wf_raw_cuda_state),                                  \
        .vendor = true, .open = wf_raw_cuda_open, .close = wf_raw_cuda_close
#define DOWNLOAD .run = run_download, .collect = wf_collect_download

const wf_implementation wf_cuda_upload = {PLAIN("cuda", "Memcpy"), .run = run_upload};
const wf_implementation wf_hip_upload = {PLAIN("hip", "Memcpy"), .run = run_upload};
const wf_implementation wf_cuda_download = {PLAIN("cuda", "Memcpy"), DOWNLOAD};
const wf_implementation wf_hip_download = {PLAIN("hip", "Memcpy"), DOWNLOAD};

/* The same calls on pinned memory, which is the speed of the bus. A host buffer supplies it. */
typedef struct pinned_transfer {
    wf_raw_cuda_state cuda;
    void *host;
} pinned_transfer;

static void open_pinned(wf_trial *trial, pinned_transfer *own, const void *contents) {
    weft_buffer_options options = {.memory = WEFT_MEMORY_HOST, .data = contents};
    weft_buffer *buffer = wf_trial_buffer(trial, trial->out.view.size, &options);
    if (buffer && wf_trial_call(trial, weft_buffer_map(buffer, &own->host))) {
        wf_raw_cuda_open(trial, own);
    }
}

static void open_pinned_upload(wf_trial *trial, void *state) {
    open_pinned(trial, state, trial->shared);
}

static void open_pinned_download(wf_trial *trial, void *state) {
    open_pinned(trial, state, NULL);
}

static void run_pinned_upload(wf_trial *trial, void *state) {
    upload_from(trial, state, ((const pinned_transfer *)state)->host);
}

static void run_pinned_download(wf_trial *trial, void *state) {
    download_to(trial, state, ((const pinned_transfer *)state)->host);
}

static void collect_pinned(wf_trial *trial, void *state) {
    wf_trial_call(
        trial, weft_write(trial->queue, trial->out.view, ((const pinned_transfer *)state)->host));
}

#define PINNED                                                                                     \
    WF_STREAM_BASELINE("pinned", "cuda hip", pinned_transfer), .vendor = true,                     \
                                                               .close = wf_raw_cuda_close

const wf_implementation wf_pinned_upload = {PINNED, .open = open_pinned_upload,
                                            .run = run_pinned_upload};
const wf_implementation wf_pinned_download = {
    PINNED, .open = open_pinned_download, .run = run_pinned_download, .collect = collect_pinned};

/* ---- Allocators ---- */

static int allocate_and_free(const wf_raw_cuda_state *cuda, size_t size, bool pooled) {
    uint64_t address;
    if (pooled) {
        int result = cuda->api.cuMemAllocAsync(&address, size, cuda->stream);
        return result ? result : cuda->api.cuMemFreeAsync(address, cuda->stream);
    }
    int result = cuda->api.cuMemAlloc_v2(&address, size);
    return result ? result : cuda->api.cuMemFree_v2(address);
}

/* A wait empties the driver's pool, so neither that nor the first allocation is timed. */
static double time_allocations(wf_trial *trial, void *state, unsigned runs, bool pooled) {
    wf_raw_cuda_state *cuda = wf_raw_cuda_enter(state);
    int result = allocate_and_free(cuda, trial->size[0], pooled);
    double start = wf_bench_clock();
    for (unsigned i = 0; i < runs && result == 0; i++) {
        result = allocate_and_free(cuda, trial->size[0], pooled);
    }
    double seconds = wf_bench_clock() - start;
    wf_raw_cuda_call(trial, cuda, result);
    wf_raw_cuda_wait(trial, cuda);
    return seconds;
}

static double sample_malloc(wf_trial *trial, void *state, unsigned runs) {
    return time_allocations(trial, state, runs, false);
}

static double sample_malloc_async(wf_trial *trial, void *state, unsigned runs) {
    return time_allocations(trial, state, runs, true);
}

const wf_implementation wf_cuda_malloc = {PLAIN("cuda", "Malloc"), .sample = sample_malloc};
const wf_implementation wf_hip_malloc = {PLAIN("hip", "Malloc"), .sample = sample_malloc};
const wf_implementation wf_cuda_malloc_async = {PLAIN("cuda", "MallocAsync"),
                                                .sample = sample_malloc_async};
const wf_implementation wf_hip_malloc_async = {PLAIN("hip", "MallocAsync"),
                                               .sample = sample_malloc_async};

/* ---- The device's copy, from a last input to a tensor of its own ---- */

#define SOURCE (WF_MAX_INPUTS - 1)

typedef struct copier {
    wf_raw_cuda_state cuda;
    wf_tensor to;
    uint64_t address; /* of `to` */
} copier;

static void open_copy(wf_trial *trial, void *state) {
    copier *own = state;
    uint64_t count = ((uint64_t)trial->work.bytes + 7) / 8;
    trial->in[SOURCE] = wf_tensor_random(trial, WEFT_TYPE_F32, count);
    wf_tensor_replicate(trial, &trial->in[SOURCE]);
    own->to = wf_tensor_blank(trial, WEFT_TYPE_F32, count);
    own->address = wf_raw_cuda_address(trial, own->to.view.buffer) + own->to.view.offset;
    wf_raw_cuda_open(trial, state);
}

static void run_copy(wf_trial *trial, void *state) {
    const copier *own = state;
    wf_raw_cuda_state *cuda = wf_raw_cuda_enter(state);
    wf_raw_cuda_call(trial, cuda,
                     cuda->api.cuMemcpyDtoDAsync_v2(own->address,
                                                    wf_raw_cuda_in(trial, cuda, SOURCE),
                                                    own->to.view.size, cuda->stream));
}

static void verify_copy(wf_trial *trial, void *state) {
    wf_tensor_require_same(trial, &trial->in[SOURCE], &((const copier *)state)->to);
}

const wf_implementation wf_device_copy = {
    WF_STREAM_BASELINE("copy", "cuda hip", copier),
    .vendor = true,
    .open = open_copy,
    .run = run_copy,
    .verify = verify_copy,
    .close = wf_raw_cuda_close,
};
