/* CUB's device-wide algorithms, through the module that is built from cub.cu. Their scratch memory
 * is taken beforehand. */
#include "bench/baselines/cuda.h"

typedef struct cub {
    wf_raw_cuda_state cuda;
    const char *(*algorithm)(uint64_t scratch, size_t *scratch_size, const uint64_t *in,
                             uint64_t out, int count, void *stream);
    uint64_t scratch;
    size_t scratch_size;
} cub;

/* With no scratch memory yet, CUB only says how much it needs. */
static void run_cub(wf_trial *trial, void *state) {
    cub *own = state;
    const wf_raw_cuda_state *cuda = wf_raw_cuda_enter(state);
    const uint64_t in[] = {wf_raw_cuda_in(trial, cuda, 0), wf_raw_cuda_in(trial, cuda, 1),
                           wf_raw_cuda_in(trial, cuda, 2)};
    const char *error =
        own->algorithm(own->scratch, &own->scratch_size, in, wf_raw_cuda_out(trial, cuda),
                       (int)trial->in[0].count, cuda->stream);
    if (error) {
        wf_trial_fault(trial, own->scratch ? WF_FAILED : WF_ABSENT, "CUB: %s", error);
    }
}

static void open_cub(wf_trial *trial, cub *own, const char *function) {
    static const char *const files[] = {"libweft-bench-cub.so", NULL};
    wf_raw_cuda_open(trial, own);
    if (wf_baseline_load(trial, files, (const char *const[]){function, NULL},
                         (void *)&own->algorithm)) {
        run_cub(trial, own);
        own->scratch = wf_raw_cuda_address(trial, wf_trial_buffer(trial, own->scratch_size, NULL));
    }
}

static void open_sum(wf_trial *trial, void *state) {
    open_cub(trial, state, "weft_cub_sum");
}

static void open_scan(wf_trial *trial, void *state) {
    open_cub(trial, state, "weft_cub_scan");
}

static void open_sort(wf_trial *trial, void *state) {
    open_cub(trial, state, "weft_cub_sort");
}

static void open_sort_pairs(wf_trial *trial, void *state) {
    open_cub(trial, state, "weft_cub_sort_pairs");
}

#define CUB WF_CUDA_BASELINE("cub", cub), .vendor = true, .run = run_cub, .close = wf_raw_cuda_close

const wf_implementation wf_cub_sum = {CUB, .open = open_sum};
const wf_implementation wf_cub_scan = {CUB, .open = open_scan};
const wf_implementation wf_cub_sort = {CUB, .open = open_sort};
const wf_implementation wf_cub_sort_pairs = {CUB, .open = open_sort_pairs};
