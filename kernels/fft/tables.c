/* Computes a plan's tables on the host, in double precision. */
#include "kernels/fft/fft.h"

#include <math.h>
#include <stdlib.h>

enum { TABLE_ALIGNMENT = 32 }; /* in elements: 256 bytes, at which every device can bind */

/* The angle is brought into the first octant with integers, so that it rounds just once. */
wf_complex wf_root_of_unity(uint64_t k, uint64_t n) {
    const uint64_t eighths = 8 * (k % n), octant = eighths / n;
    const uint64_t within = octant % 2 ? n - eighths % n : eighths % n;
    const double angle = (double)(0.785398163397448309615660845819875721L * within / n);
    const bool steep = (octant + 1) & 2;
    const double c = steep ? sin(angle) : cos(angle), s = steep ? cos(angle) : sin(angle);
    return (wf_complex){(octant + 2) & 4 ? -c : c, octant & 4 ? s : -s};
}

/* The tables so far, one after another. */
typedef struct tables {
    weft_type type;
    wf_bytes bytes;
    uint64_t count, start; /* in elements; `start` is that of the latest table */
} tables;

static void append(tables *t, wf_complex value) {
    const float single[] = {(float)value.re, (float)value.im};
    wf_bytes_append(&t->bytes, t->type == WEFT_TYPE_C64 ? (const void *)single : &value,
                    weft_type_size(t->type));
    t->count++;
}

/* Returns the table's place, with no buffer yet. */
static weft_array end_table(tables *t) {
    weft_array table = weft_elements(NULL, t->type, t->start, t->count - t->start);
    while (t->count % TABLE_ALIGNMENT) {
        append(t, (wf_complex){0, 0});
    }
    t->start = t->count;
    return table;
}

/* Twiddles are loaded in pairs. A stage has those of the inputs 2 i and 2 i + 1 of its butterfly j
 * as pair (i + 1) * span + j % span, and so it ends before the next stage starts. */
static weft_array stage_twiddles(tables *t, const wf_fft_pass *pass, bool reversed) {
    for (uint64_t stage = 0, span = 1; stage < pass->stage_count; stage++) {
        uint64_t radix = pass->radices[reversed ? pass->stage_count - 1 - stage : stage];
        while (t->count - t->start < 2 * span) {
            append(t, (wf_complex){0, 0});
        }
        for (uint64_t even = 0; even < radix; even += 2) {
            for (uint64_t j = 0; j < span; j++) {
                append(t, wf_root_of_unity(even * j, span * radix));
                append(t, wf_root_of_unity((even + 1) * j, span * radix));
            }
        }
        span *= radix;
    }
    return end_table(t);
}

/* See root() in fft.comp. cos(a) - 1 is -2 sin(a / 2)^2, in which nothing cancels. */
static weft_array pass_roots(tables *t, uint64_t length) {
    for (uint64_t k = 0; k < 1 << WF_FFT_ROOT_BITS; k++) {
        double half = wf_root_of_unity(k, 2 * length).im;
        append(t, (wf_complex){-2 * half * half, wf_root_of_unity(k, length).im});
    }
    for (uint64_t k = 0; k < length; k += 1 << WF_FFT_ROOT_BITS) {
        append(t, wf_root_of_unity(k, length));
    }
    return end_table(t);
}

static weft_array fold_factors(tables *t, uint64_t length) {
    for (uint64_t line = 0; line < length; line++) {
        append(t, wf_root_of_unity(line / 2 * (line % 2), length));
        append(t, (wf_complex){line % 2 ? -1 : 1, 0});
    }
    return end_table(t);
}

/* Each stage rounds once, so a short transform takes as few as some milliseconds pay for. */
static uint32_t host_radix(uint32_t n, uint32_t left) {
    const uint32_t least = wf_least_factor(left);
    for (uint32_t radix = (uint32_t)wf_min((1 << 21) / n, left); radix > least; radix--) {
        if (left % radix == 0) {
            return radix;
        }
    }
    return least;
}

/* Transforms `x` by Stockham's algorithm, and returns which of the two arrays has the result. This
 * is not left to the device, whose queue may be recording, and which may have no doubles. */
static const wf_complex *transform(wf_complex *x, wf_complex *y, uint32_t n, wf_complex *roots) {
    for (uint32_t k = 0; k <= n / 2; k++) {
        roots[k] = wf_root_of_unity(k, n);
        roots[(n - k) % n] = (wf_complex){roots[k].re, -roots[k].im};
    }
    for (size_t span = 1, radix = 0; span < n; span *= radix) {
        radix = host_radix(n, (uint32_t)(n / span));
        const size_t apart = n / radix, step = apart / span;
        for (size_t block = 0; block < step; block++) {
            for (size_t k = 0, j = 0; k < span * radix; k++, j = j + 1 < span ? j + 1 : 0) {
                const wf_complex *in = x + block * span + j;
                long double re = in->re, im = in->im;
                for (size_t i = 1, power = 0; i < radix; i++) {
                    power += k * step;
                    power -= power >= n ? n : 0;
                    const wf_complex a = in[i * apart], w = roots[power];
                    re += (long double)a.re * w.re - (long double)a.im * w.im;
                    im += (long double)a.re * w.im + (long double)a.im * w.re;
                }
                y[block * span * radix + k] = (wf_complex){(double)re, (double)im};
            }
        }
        wf_complex *result = y;
        y = x;
        x = result;
    }
    return x;
}

/* With the chirp c[j] = exp(-pi i j^2 / n), the transform of x is c times the convolution of x c
 * with the conjugate of c. The spectrum is that conjugate's, with the scale of the inverse. */
static weft_status bluestein_tables(tables *t, uint32_t length, wf_fft_plan *plan) {
    const size_t padded = plan->length;
    wf_complex *room = calloc(3 * padded, sizeof *room);
    if (!room) {
        return wf_out_of_memory();
    }
    for (uint64_t j = 0; j < length; j++) {
        const wf_complex c = wf_root_of_unity(j * j, 2ULL * length);
        room[j] = room[(padded - j) % padded] = (wf_complex){c.re, -c.im};
        append(t, c);
    }
    for (uint64_t j = length; j < padded; j++) { /* so that a kernel can load past it */
        append(t, (wf_complex){0, 0});
    }
    plan->chirp = end_table(t);
    const wf_complex *s = transform(room, room + padded, plan->length, room + 2 * padded);
    /* The spectrum is symmetric, so the mean of its halves has less error than either. */
    for (size_t k = 0; k < padded; k++) {
        const wf_complex a = s[k], b = s[(padded - k) % padded];
        append(t, (wf_complex){(a.re + b.re) / (2.0 * plan->length),
                               (a.im + b.im) / (2.0 * plan->length)});
    }
    plan->spectrum = end_table(t);
    free(room);
    return WEFT_OK;
}

static weft_status compute(tables *t, const wf_fft_problem *problem, wf_fft_plan *plan) {
    for (uint32_t i = 0; i < plan->pass_count; i++) {
        const wf_fft_pass *pass = &plan->passes[i];
        bool symmetric = pass->radices[0] == pass->radices[pass->stage_count - 1];
        plan->twiddles[i][0] = stage_twiddles(t, pass, false);
        plan->twiddles[i][1] = symmetric ? plan->twiddles[i][0] : stage_twiddles(t, pass, true);
    }
    plan->fold = fold_factors(t, problem->folded_length);
    if (plan->pass_count > 1) {
        plan->roots = pass_roots(t, plan->length);
    }
    WF_TRY(plan->length == problem->length ? WEFT_OK : bluestein_tables(t, problem->length, plan));
    return t->bytes.failed ? wf_out_of_memory() : WEFT_OK;
}

weft_status wf_fft_make_tables(weft_queue *queue, const wf_fft_problem *problem, wf_fft_plan *plan,
                               weft_buffer **buffer) {
    tables t = {.type = problem->type};
    weft_status status = compute(&t, problem, plan);
    const weft_buffer_options options = {.data = t.bytes.data};
    status = status == WEFT_OK ? weft_buffer_create(queue, t.bytes.size, &options, buffer) : status;
    wf_bytes_free(&t.bytes);
    WF_TRY(status);
    for (uint32_t i = 0; i < plan->pass_count; i++) {
        plan->twiddles[i][0].view.buffer = plan->twiddles[i][1].view.buffer = *buffer;
    }
    plan->roots.view.buffer = plan->fold.view.buffer = *buffer;
    plan->chirp.view.buffer = plan->spectrum.view.buffer = *buffer;
    return WEFT_OK;
}
