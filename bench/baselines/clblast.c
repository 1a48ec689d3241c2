/* f32 matrix products by CLBlast as it is installed, on copies of the trial's tensors. */
#include "bench/baselines/opencl.h"

#define FUNCTIONS(X)                                                                               \
    X(int, CLBlastClearCache, (void))                                                              \
    X(int, CLBlastSGemmTempBufferSize,                                                             \
      (int, int, int, size_t, size_t, size_t, size_t, size_t, size_t, size_t, size_t, size_t,      \
       cl_command_queue *, size_t *))                                                              \
    X(int, CLBlastSgemmWithTempBuffer,                                                             \
      (int, int, int, size_t, size_t, size_t, float, cl_mem, size_t, size_t, cl_mem, size_t,       \
       size_t, float, cl_mem, size_t, size_t, cl_command_queue *, cl_event *, cl_mem))

enum { ROW_MAJOR = 101, NOT_TRANSPOSED = 111 };
enum { A, B, C, SCRATCH, BUFFER_COUNT };

typedef struct clblast {
    wf_raw_opencl_state cl;
    struct {
        FUNCTIONS(WF_FUNCTION_MEMBER)
    } api;
} clblast;

static void add_copy(wf_trial *trial, wf_raw_opencl_state *cl, weft_view view) {
    void *data = wf_trial_allocate(trial, view.size);
    if (data && wf_trial_call(trial, weft_read(trial->queue, view, data))) {
        wf_raw_opencl_add_buffer(trial, cl, data, view.size);
    }
}

static void add_zeros(wf_trial *trial, wf_raw_opencl_state *cl, size_t size) {
    wf_raw_opencl_add_buffer(trial, cl, wf_trial_allocate(trial, size), size);
}

static void open_clblast(wf_trial *trial, void *state) {
    static const char *const files[] = {"libclblast.so.1", NULL};
    static const char *const functions[] = {FUNCTIONS(WF_FUNCTION_NAME) NULL};
    clblast *own = state;
    const uint64_t *size = trial->size;
    size_t scratch_size = 0;
    if (wf_baseline_load(trial, files, functions, &own->api) &&
        wf_raw_opencl_open(trial, &own->cl, BUFFER_COUNT) &&
        wf_raw_opencl_call(trial, own->api.CLBlastSGemmTempBufferSize(
                                      ROW_MAJOR, NOT_TRANSPOSED, NOT_TRANSPOSED, size[0], size[1],
                                      size[2], 0, size[2], 0, size[1], 0, size[1], &own->cl.queue,
                                      &scratch_size))) {
        add_copy(trial, &own->cl, trial->in[0].view);
        add_copy(trial, &own->cl, trial->in[1].view);
        add_zeros(trial, &own->cl, trial->out.view.size);
        add_zeros(trial, &own->cl, scratch_size + 1); /* OpenCL has no empty buffers */
    }
}

static void run_clblast(wf_trial *trial, void *state) {
    clblast *own = state;
    const uint64_t *size = trial->size;
    const cl_mem *buffers = own->cl.buffers;
    wf_raw_opencl_call(trial, own->api.CLBlastSgemmWithTempBuffer(
                                  ROW_MAJOR, NOT_TRANSPOSED, NOT_TRANSPOSED, size[0], size[1],
                                  size[2], 1, buffers[A], 0, size[2], buffers[B], 0, size[1], 0,
                                  buffers[C], 0, size[1], &own->cl.queue, NULL, buffers[SCRATCH]));
}

static void collect_clblast(wf_trial *trial, void *state) {
    const wf_raw_opencl_state *cl = state;
    size_t size = trial->out.view.size;
    void *data = wf_trial_allocate(trial, size);
    if (data &&
        wf_raw_opencl_call(trial, cl->api.clEnqueueReadBuffer(cl->queue, cl->buffers[C], CL_TRUE, 0,
                                                              size, data, 0, NULL, NULL))) {
        wf_trial_call(trial, weft_write(trial->queue, trial->out.view, data));
    }
}

static void close_clblast(wf_trial *trial, void *state) {
    const clblast *own = state;
    if (own->cl.queue) {
        own->api.CLBlastClearCache(); /* which holds on to the context */
    }
    wf_raw_opencl_close(trial, state);
}

const wf_implementation wf_clblast = {
    WF_OPENCL_BASELINE("clblast", clblast),
    .open = open_clblast,
    .run = run_clblast,
    .collect = collect_clblast,
    .close = close_clblast,
};
