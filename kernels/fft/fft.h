/* The parts of the Fourier transforms. These terms are used throughout:
 *     line     the points of one transform along one axis
 *     stage    one step of Stockham's algorithm: butterflies of one radix, in registers
 *     pass     one dispatch, whose stages exchange their points through shared memory. A line that
 *              is too long for that takes several, each a step of the same algorithm.
 *     span     the product of the radices before a stage, or of the lengths before a pass
 *     across   neighbours in memory belong to different lines, as in the columns of a matrix
 */
#ifndef WEFT_KERNELS_FFT_H
#define WEFT_KERNELS_FFT_H

#include "kernels/tensor/tensor.h"

#define WF_FFT_MAX_RADIX 32
#define WF_FFT_MAX_STAGES 8
#define WF_FFT_MAX_PASSES 8
#define WF_FFT_ROOT_BITS 10       /* the low bits of an exponent, which index the fine roots */
#define WF_FFT_GROUP_BYTES 131072 /* the most in a group's registers: half of a compute unit's */
#define WF_FFT_SECTOR_SIZE 32     /* the least that memory moves */

/* ---- Plans (plan.c) ---- */

/* All that a plan depends on. It has no padding, as it is compared by its bytes. */
typedef struct wf_fft_problem {
    uint32_t length;
    weft_type type; /* C64 or C128 */
    uint32_t across;
    uint32_t may_pair;      /* two neighbouring lines can be reached as one, of 16-byte points */
    uint32_t folded_length; /* see wf_fft_job */
    uint32_t max_length, max_threads, shared_size;
} wf_fft_problem;

typedef struct wf_fft_pass {
    uint32_t length;
    uint32_t threads; /* for each line */
    uint32_t held;    /* the most points that a thread has at once */
    uint32_t pitch;   /* the points of a line in shared memory, with padding */
    uint32_t stage_count;
    uint8_t radices[WF_FFT_MAX_STAGES];
} wf_fft_pass;

typedef struct wf_fft_plan {
    /* That of the problem, unless it has a large prime factor. Bluestein's algorithm then makes the
     * transform a convolution of this length. */
    uint32_t length;
    bool paired;
    uint32_t pass_count;
    wf_fft_pass passes[WF_FFT_MAX_PASSES];
    /* The tables. A pass has twiddles for its stages in their order, and in the reverse order. */
    weft_array twiddles[WF_FFT_MAX_PASSES][2];
    weft_array roots;           /* for the twiddles between passes */
    weft_array chirp, spectrum; /* of Bluestein's algorithm */
    weft_array fold; /* for each line of a folded job: its twiddle, and the sign of its mate */
} wf_fft_plan;

/* How a group is laid over the lines of a pass. */
typedef struct wf_fft_tile {
    uint32_t lines, pitch;
    bool split; /* shared memory holds one scalar of each point at a time */
} wf_fft_tile;

/* Whether a factor of the length is too large to be a radix. */
bool wf_fft_has_large_prime(uint32_t length, weft_type type);
/* Sets all but the tables. Returns false if the line is too long. */
bool wf_fft_choose_plan(const wf_fft_problem *problem, wf_fft_plan *plan);
wf_fft_tile wf_fft_choose_tile(const wf_fft_problem *problem, const wf_fft_plan *plan,
                               const wf_fft_pass *pass);

/* The gap after each `span * radix` points in shared memory, which spreads them over its banks. */
static inline uint32_t wf_fft_padding(uint32_t span, uint32_t radix) {
    return radix % 2 == 0 && span < 16 && span * radix >= 8 ? span : 0;
}

static inline uint32_t wf_least_factor(uint32_t n) {
    for (uint32_t factor = 2; factor <= n / factor; factor++) {
        if (n % factor == 0) {
            return factor;
        }
    }
    return n;
}

/* ---- Tables (tables.c) and the plans that a device keeps (store.c) ---- */

typedef struct wf_complex {
    double re, im;
} wf_complex;

/* exp(-2 pi i k / n), within an ulp of 1. */
wf_complex wf_root_of_unity(uint64_t k, uint64_t n);
/* Makes the plan's tables, which are all in the one buffer. */
weft_status wf_fft_make_tables(weft_queue *queue, const wf_fft_problem *problem, wf_fft_plan *plan,
                               weft_buffer **buffer);
/* Calls `use` with the problem's plan, which is valid until that returns. */
typedef weft_status wf_fft_user(const wf_fft_plan *plan, void *context);
weft_status wf_fft_with_plan(const wf_op *op, const wf_fft_problem *problem, wf_fft_user *use,
                             void *context);

/* ---- Kernels (source.c) ---- */

/* It has no padding, as it is the key of the generated text. */
typedef struct wf_fft_program {
    wf_fft_pass pass;
    weft_type type;
    uint32_t twice; /* the stages run again after the filter, in the reverse order */
} wf_fft_program;

/* Writes the butterflies and run_stages() for fft.comp. */
wf_generator wf_fft_generator(const wf_fft_program *program);

/* ---- One axis (axis.c) ---- */

/* The tensors are checked, and have one shape except along `axis`. `in` is cut or padded to the
 * length, and `out` gets the first points. If `out` is real, the complex one of the other two holds
 * only the first half of a spectrum. `in` is either apart from `out` or the very same elements. */
typedef struct wf_fft_job {
    weft_tensor out, in;
    weft_tensor filter; /* optional: it multiplies the transform, which is then inverted */
    uint32_t axis;
    uint64_t length;
    bool inverse;
    double scale;
    /* Optional: each line of `in` first takes a stage of radix 2 of another axis, of this length.
     * It is paired with its line in `mate`, and `fold_places` gives its place in the plan's table.
     */
    uint64_t folded_length;
    weft_tensor mate, fold_places;
} wf_fft_job;

weft_status wf_fft_axis(wf_op *op, const wf_fft_job *job);

/* ---- Two axes (fold.c) ---- */

/* Whether two jobs, of which the second continues from the first, gain from wf_fft_folded(). */
bool wf_fft_should_fold(const wf_op *op, const wf_fft_job *rows, const wf_fft_job *columns);
weft_status wf_fft_folded(wf_op *op, wf_fft_job rows, wf_fft_job columns);

static inline bool wf_is_complex(const weft_tensor *tensor) {
    return wf_is(tensor->type, WF_COMPLEX_TYPES);
}

/* The complex type of the same precision. */
static inline weft_type wf_complex_type(weft_type type) {
    return type == WEFT_TYPE_F32 || type == WEFT_TYPE_C64 ? WEFT_TYPE_C64 : WEFT_TYPE_C128;
}

/* The points that a binding holds. */
static inline uint64_t wf_fft_max_length(const wf_op *op, weft_type type) {
    return op->max_view_size / weft_type_size(wf_complex_type(type));
}

#endif
