/* Fast Fourier transforms of tensors, with NumPy's conventions. The rules of <weft/tensor.h> hold.
 *
 * Types     The tensors of a call are all of one precision: c64 and f32, or c128 and f64.
 * Lengths   Any length will do, primes included, if one line of it fits a binding. The first call
 *           with a new length compiles a kernel and makes a table, which the device keeps.
 * Batches   The axes that are not transformed. Along them, inputs are broadcast to the output.
 */
#ifndef WEFT_FFT_H
#define WEFT_FFT_H

#include <weft/tensor.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Which direction is divided by the number of points. ORTHO divides both by its square root. */
typedef enum weft_fft_norm {
    WEFT_FFT_NORM_BACKWARD,
    WEFT_FFT_NORM_ORTHO,
    WEFT_FFT_NORM_FORWARD,
} weft_fft_norm;

typedef struct weft_fft_options {
    uint32_t axis_count; /* how many axes are transformed; default 1 */
    const int *axes;     /* which, all different; default: the last ones */
    /* Optional: the number of points along each of those axes. The input is then cut, or padded
     * with zeros, at its end. Default: the input's extents, or for weft_irfft() the output's. */
    const uint64_t *lengths;
    weft_fft_norm norm;
    uint64_t reserved[4];
} weft_fft_options;

/* out[k] = the sum of in[j] * exp(-2 pi i j k / n). `out` is complex, and `in` complex or real. May
 * be in place. */
WEFT_API weft_status weft_fft(weft_queue *queue, weft_tensor out, weft_tensor in,
                              const weft_fft_options *options);
/* The inverse: the same with exp(+2 pi i j k / n). */
WEFT_API weft_status weft_ifft(weft_queue *queue, weft_tensor out, weft_tensor in,
                               const weft_fft_options *options);

/* weft_fft() of a real input. Along the last of the axes, `out` has only the first n / 2 + 1
 * frequencies, of which the others are conjugates. */
WEFT_API weft_status weft_rfft(weft_queue *queue, weft_tensor out, weft_tensor in,
                               const weft_fft_options *options);
/* Its inverse, with a real output. The input is left as it was. */
WEFT_API weft_status weft_irfft(weft_queue *queue, weft_tensor out, weft_tensor in,
                                const weft_fft_options *options);

/* out = ifft(fft(in) * spectrum), a circular convolution; along one axis it is usually one kernel.
 * If `out` is real, so is `in`, and it is irfft(rfft(in) * spectrum). `spectrum` is complex, and is
 * broadcast to the shape of the transform. `out` may be shorter than the lengths, and then gets the
 * first elements. `norm` has no effect. May be in place. */
WEFT_API weft_status weft_fft_convolve(weft_queue *queue, weft_tensor out, weft_tensor in,
                                       weft_tensor spectrum, const weft_fft_options *options);

#ifdef __cplusplus
}
#endif

#endif
