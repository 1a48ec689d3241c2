/* A plan of launches through clEnqueueNDRangeKernel, with no events, ended by clFinish. */
#include "bench/baselines/opencl.h"
#include "bench/launches.h"

#include <stdio.h>

typedef struct launcher {
    wf_raw_opencl_state cl;
    cl_kernel kernels[WF_STEP_KERNELS];
} launcher;

static cl_kernel build_kernel(wf_trial *trial, const wf_raw_opencl_state *cl, uint32_t kernel) {
    const char *text = wf_bench_source("step.cl").code;
    char options[32];
    snprintf(options, sizeof options, "-D%s", *wf_step_define(kernel));
    cl_int status;
    cl_program program = cl->api.clCreateProgramWithSource(cl->context, 1, &text, NULL, &status);
    if (!wf_raw_opencl_call(trial, status)) {
        return NULL;
    }
    status = cl->api.clBuildProgram(program, 1, &cl->device, options, NULL, NULL);
    cl_kernel built = status ? NULL : cl->api.clCreateKernel(program, "chain_step", &status);
    cl->api.clReleaseProgram(program);
    wf_raw_opencl_call(trial, status);
    return built;
}

static void open_launcher(wf_trial *trial, void *state) {
    const wf_plan *plan = trial->shared;
    launcher *own = state;
    uint32_t zeros[WF_SLOT_WORDS] = {0};
    wf_raw_opencl_open(trial, &own->cl, plan->slot_count);
    for (uint32_t i = 0; i < plan->slot_count; i++) {
        wf_raw_opencl_add_buffer(trial, &own->cl, zeros, sizeof zeros);
    }
    for (uint32_t i = 0; i < plan->kernel_count && wf_trial_fine(trial); i++) {
        own->kernels[i] = build_kernel(trial, &own->cl, i);
    }
}

static void run_launcher(wf_trial *trial, void *state) {
    const wf_plan *plan = trial->shared;
    const launcher *own = state;
    const wf_raw_opencl_state *cl = &own->cl;
    const size_t group = WF_STEP_THREADS;
    cl_int status = CL_SUCCESS;
    for (uint32_t i = 0; i < plan->count && status == CL_SUCCESS; i++) {
        const wf_planned_launch *launch = &plan->launches[i];
        cl_kernel kernel = own->kernels[launch->kernel];
        size_t threads = launch->groups * group;
        /* An argument that is refused shows in the launch's status, or in the result. */
        cl->api.clSetKernelArg(kernel, 0, sizeof(cl_mem), (const void *)&cl->buffers[launch->from]);
        cl->api.clSetKernelArg(kernel, 1, sizeof(cl_mem), (const void *)&cl->buffers[launch->to]);
        cl->api.clSetKernelArg(kernel, 2, sizeof launch->value, &launch->value);
        status = cl->api.clEnqueueNDRangeKernel(cl->queue, kernel, 1, NULL, &threads, &group, 0,
                                                NULL, NULL);
    }
    wf_raw_opencl_call(trial, status);
}

static void verify_launcher(wf_trial *trial, void *state) {
    const wf_raw_opencl_state *cl = state;
    uint32_t *words = wf_trial_allocate(trial, cl->buffer_count * WF_SLOT_SIZE);
    for (size_t i = 0; words && i < cl->buffer_count; i++) {
        wf_raw_opencl_call(
            trial, cl->api.clEnqueueReadBuffer(cl->queue, cl->buffers[i], CL_TRUE, 0, WF_SLOT_SIZE,
                                               &words[i * WF_SLOT_WORDS], 0, NULL, NULL));
    }
    wf_plan_verify(trial, words);
}

static void close_launcher(wf_trial *trial, void *state) {
    const launcher *own = state;
    for (size_t i = 0; i < WF_STEP_KERNELS && own->kernels[i]; i++) {
        own->cl.api.clReleaseKernel(own->kernels[i]);
    }
    wf_raw_opencl_close(trial, state);
}

const wf_implementation wf_raw_opencl = {
    WF_OPENCL_BASELINE("raw", launcher), .open = open_launcher,   .run = run_launcher,
    .verify = verify_launcher,           .close = close_launcher,
};
