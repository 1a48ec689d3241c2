/* The blur of kernels/blur.comp, from in[0] to `out`: size[0] x size[1] texels of rgba8. */
#ifndef WEFT_BENCH_BLUR_H
#define WEFT_BENCH_BLUR_H

#include "bench/benchmark.h"

#define WF_BLUR_SPACING 1.5F /* between samples, in texels */

wf_trial_action wf_verify_blur;

/* CUDA, with the frame in an array behind a texture object. */
extern const wf_implementation wf_cuda_blur;

#endif
