/* What the rows of fft.c ask of a baseline. in[0] and `out` hold floats, two for a complex number.
 */
#ifndef WEFT_BENCH_AREAS_FFT_H
#define WEFT_BENCH_AREAS_FFT_H

#include "bench/benchmark.h"

/* A benchmark's variant. All but the last two take size[0] rows of size[1] points. */
typedef enum wf_fft_work {
    WF_FFT_ROWS,
    WF_FFT_REAL_ROWS, /* to size[1] / 2 + 1 frequencies */
    WF_FFT_CONVOLVE,  /* forward, times the spectrum in[1], and back */
    WF_FFT_2D,
    WF_FFT_3D,
} wf_fft_work;

extern const wf_implementation wf_cufft;

#endif
