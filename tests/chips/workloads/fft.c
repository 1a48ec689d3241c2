#include "tests/chips/workloads.h"

#include <weft/fft.h>

enum { COMPLEX, REAL, CONVOLUTION };

/* Transforms the middle axis of the sizes, in the way that the form names. */
static weft_status fft(const workload *w) {
    const weft_type complex = w->type == F64 ? WEFT_TYPE_C128 : WEFT_TYPE_C64;
    const weft_fft_options options = {.axes = (int[]){1}};
    weft_tensor out = weft_tensor_of(weft_whole(buffers[0]), complex, 3, w->sizes);
    weft_tensor in =
        weft_tensor_of(weft_whole(buffers[1]), w->form == REAL ? w->type : complex, 3, w->sizes);
    weft_tensor spectrum = weft_tensor_of(weft_whole(buffers[2]), complex, 2, w->sizes + 1);
    out.shape[1] = w->form == REAL ? w->sizes[1] / 2 + 1 : w->sizes[1];
    return w->form == COMPLEX ? weft_fft(queue, out, in, &options)
           : w->form == REAL  ? weft_rfft(queue, out, in, &options)
                              : weft_fft_convolve(queue, out, in, spectrum, &options);
}

const workload fft_workloads[] = {
    {"fft/rows", fft, F32, {4096, 4096, 1}, COMPLEX},
    {"fft/columns", fft, F32, {1, 4096, 4096}, COMPLEX},
    {"fft/short-columns", fft, F32, {256, 256, 256}, COMPLEX},
    {"fft/prime", fft, F32, {4096, 4099, 1}, COMPLEX},
    {"fft/long", fft, F32, {16, 1 << 20, 1}, COMPLEX},
    {"fft/real", fft, F32, {4096, 1000, 1}, REAL},
    {"fft/convolve", fft, F32, {4096, 4096, 1}, CONVOLUTION},
    {"fft/f64", fft, F64, {4096, 2048, 1}, COMPLEX},
    {0},
};
