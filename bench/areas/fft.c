/* Fourier transforms of complex f32, out of place, beside cuFFT's. */
#include "bench/areas/fft.h"
#include "bench/areas/areas.h"

#include <complex.h>
#include <math.h>
#include <weft/fft.h>

/* in[1] is a convolution's spectrum. With several axes it is a vector for each, whose outer product
 * is the input, so that the host can check the result from the vectors' transforms. */
enum { SIGNAL, FACTORS };

/* For each axis: exp(-2 pi i j / n), and the transform of its part of in[1]. */
typedef struct fft_tables {
    double complex *roots[WF_SIZE_AXES], *factors[WF_SIZE_AXES];
} fft_tables;

static uint32_t rank_of(const wf_trial *trial) {
    return trial->benchmark->variant == WF_FFT_3D ? 3 : 2;
}

static bool takes_rows(const wf_trial *trial) {
    return trial->benchmark->variant < WF_FFT_2D;
}

static bool is_real(const wf_trial *trial) {
    return trial->benchmark->variant == WF_FFT_REAL_ROWS;
}

static uint64_t frequencies(const wf_trial *trial) {
    return is_real(trial) ? trial->size[1] / 2 + 1 : trial->size[1];
}

static double complex element(const wf_tensor *tensor, uint64_t index, bool real) {
    return real ? wf_tensor_value(tensor, index)
                : wf_tensor_value(tensor, 2 * index) + I * wf_tensor_value(tensor, 2 * index + 1);
}

/* Frequency k of the line that starts at `first`, by its definition. */
static double complex frequency(const wf_trial *trial, size_t input, uint64_t first, size_t axis,
                                uint64_t k) {
    const double complex *roots = ((const fft_tables *)trial->shared)->roots[axis];
    double complex sum = 0;
    for (uint64_t j = 0, n = trial->size[axis], power = 0; j < n; j++) {
        sum += element(&trial->in[input], first + j, is_real(trial)) * roots[power];
        power += power + k < n ? k : k - n;
    }
    return sum;
}

static double complex expect_element(const wf_trial *trial, uint64_t index) {
    const fft_tables *tables = trial->shared;
    const uint64_t n = trial->size[1], first = index / frequencies(trial) * n;
    if (trial->benchmark->variant == WF_FFT_CONVOLVE) {
        double complex sum = 0;
        for (uint64_t j = 0; j < n; j++) {
            sum += element(&trial->in[SIGNAL], first + j, false) *
                   tables->factors[1][(n + j - index % n) % n];
        }
        return sum / (double)n;
    }
    if (takes_rows(trial)) {
        return frequency(trial, SIGNAL, first, 1, index % frequencies(trial));
    }
    double complex product = 1;
    for (uint32_t axis = rank_of(trial); axis-- > 0; index /= trial->size[axis]) {
        product *= tables->factors[axis][index % trial->size[axis]];
    }
    return product;
}

static double expect_fft(wf_trial *trial, uint64_t index) {
    if (trial->memo_key != index / 2 + 1) {
        const double complex value = expect_element(trial, index / 2);
        trial->memo_key = index / 2 + 1;
        trial->memo[0] = creal(value);
        trial->memo[1] = cimag(value);
    }
    return trial->memo[index % 2];
}

static weft_tensor signal_of(const wf_trial *trial) {
    return weft_tensor_of(trial->in[SIGNAL].view, is_real(trial) ? WEFT_TYPE_F32 : WEFT_TYPE_C64,
                          rank_of(trial), trial->size);
}

static void make_outer_product(wf_trial *trial) {
    static const char *const names[] = {"a", "b", "c"};
    const weft_tensor signal = signal_of(trial);
    weft_tensor_operand operands[WF_SIZE_AXES];
    for (uint64_t axis = 0, first = 0; axis < rank_of(trial); first += signal.shape[axis++]) {
        const weft_tensor all = weft_tensor_of(trial->in[FACTORS].view, WEFT_TYPE_C64,
                                               WEFT_SHAPE(trial->in[FACTORS].count / 2));
        operands[axis] = weft_tensor_input(
            names[axis], weft_tensor_reshape(
                             weft_tensor_slice(all, 0, first, signal.shape[axis], 1),
                             signal.rank - (uint32_t)axis, (uint64_t[]){signal.shape[axis], 1, 1}));
    }
    wf_trial_call(trial,
                  weft_tensor_map(trial->queue, &signal, 1,
                                  signal.rank == 3 ? "a * b * c" : "a * b", operands, signal.rank));
}

static void make_tables(wf_trial *trial) {
    fft_tables *tables = trial->shared = wf_trial_allocate(trial, sizeof *tables);
    for (uint64_t axis = takes_rows(trial), first = 0; tables && axis < rank_of(trial); axis++) {
        const uint64_t n = trial->size[axis];
        tables->roots[axis] = wf_trial_allocate(trial, 2 * n * sizeof(double complex));
        if (!tables->roots[axis]) {
            return;
        }
        tables->factors[axis] = tables->roots[axis] + n;
        for (uint64_t j = 0; j < n; j++) {
            tables->roots[axis][j] = cexp(-2 * acos(-1) * I * (double)j / (double)n);
        }
        for (uint64_t k = 0; trial->in[FACTORS].count && k < n; k++) {
            tables->factors[axis][k] = frequency(trial, FACTORS, first, axis, k);
        }
        first += n;
    }
}

static void prepare_fft(wf_trial *trial) {
    const uint64_t *size = trial->size, depth = rank_of(trial) == 3 ? size[2] : 0;
    const uint64_t count = size[0] * size[1] * (depth ? depth : 1);
    if (takes_rows(trial)) {
        trial->in[SIGNAL] =
            wf_tensor_random(trial, WEFT_TYPE_F32, is_real(trial) ? count : 2 * count);
    } else {
        trial->in[SIGNAL] = wf_tensor_blank(trial, WEFT_TYPE_F32, 2 * count);
        trial->in[FACTORS] =
            wf_tensor_random(trial, WEFT_TYPE_F32, 2 * (size[0] + size[1] + depth));
        make_outer_product(trial);
    }
    if (trial->benchmark->variant == WF_FFT_CONVOLVE) {
        trial->in[FACTORS] = wf_tensor_random(trial, WEFT_TYPE_F32, 2 * size[1]);
    }
    trial->out = wf_tensor_blank(trial, WEFT_TYPE_F32, 2 * count / size[1] * frequencies(trial));
    make_tables(trial);
    trial->work.bytes = (double)(trial->in[SIGNAL].view.size + trial->out.view.size);
    trial->expected = expect_fft;
    trial->tolerance = 1e-5;
}

static void run_fft(wf_trial *trial, void *state) {
    (void)state;
    const weft_tensor in = signal_of(trial);
    const weft_tensor out =
        weft_tensor_of(trial->out.view, WEFT_TYPE_C64, in.rank,
                       (uint64_t[]){in.shape[0], frequencies(trial), in.shape[2]});
    const weft_fft_options options = {.axis_count = takes_rows(trial) ? 1 : in.rank};
    if (trial->benchmark->variant == WF_FFT_CONVOLVE) {
        const weft_tensor spectrum =
            weft_tensor_of(trial->in[FACTORS].view, WEFT_TYPE_C64, 1, in.shape + 1);
        wf_trial_call(trial, weft_fft_convolve(trial->queue, out, in, spectrum, &options));
    } else {
        wf_trial_call(trial,
                      (is_real(trial) ? weft_rfft : weft_fft)(trial->queue, out, in, &options));
    }
}

#define BESIDE_CUFFT(work) prepare_fft, run_fft, {&wf_cufft}, .variant = (work)

const wf_benchmark wf_fft_benchmarks[] = {
    {"fft/rows", {4096, 4096}, {64, 256}, BESIDE_CUFFT(WF_FFT_ROWS)},
    {"fft/2d", {4096, 4096}, {256, 256}, BESIDE_CUFFT(WF_FFT_2D)},
    {"fft/3d", {256, 256, 256}, {16, 16, 16}, BESIDE_CUFFT(WF_FFT_3D)},
    {"fft/prime", {4096, 4099}, {64, 61}, BESIDE_CUFFT(WF_FFT_ROWS)},
    {"fft/convolve", {4096, 4096}, {64, 64}, BESIDE_CUFFT(WF_FFT_CONVOLVE)},
    {"fft/real", {4096, 4096}, {64, 64}, BESIDE_CUFFT(WF_FFT_REAL_ROWS)},
    {0},
};
