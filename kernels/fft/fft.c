/* The calls of <weft/fft.h>: their checks, and the order in which they take the axes. */
#include "kernels/fft/fft.h"

#include <inttypes.h>
#include <math.h>
#include <weft/fft.h>

typedef struct call {
    weft_tensor out, in, spectrum;
    bool inverse, convolves;
    bool real; /* the last axis has only half of its spectrum */
    uint32_t axis_count;
    uint32_t axes[WEFT_MAX_AXES];
    uint64_t lengths[WEFT_MAX_AXES];
    double scale;
} call;

/* The extent of the spectrum along the call's axis i. */
static uint64_t frequencies(const call *c, uint32_t i) {
    return c->real && i == c->axis_count - 1 ? c->lengths[i] / 2 + 1 : c->lengths[i];
}

/* ---- Checks ---- */

static weft_status check_types(const wf_op *op, const call *c) {
    const unsigned reals = WF_TYPE_BIT(WEFT_TYPE_F32) | WF_TYPE_BIT(WEFT_TYPE_F64);
    const unsigned outputs = c->convolves            ? reals | WF_COMPLEX_TYPES
                             : c->real && c->inverse ? reals
                                                     : WF_COMPLEX_TYPES;
    WF_TRY(wf_check_output("the output", &c->out, outputs));
    const bool single = wf_complex_type(c->out.type) == WEFT_TYPE_C64;
    const unsigned real = WF_TYPE_BIT(single ? WEFT_TYPE_F32 : WEFT_TYPE_F64);
    const unsigned complex = WF_TYPE_BIT(wf_complex_type(c->out.type));
    WF_TRY(wf_check_tensor("the input", &c->in,
                           !c->real     ? real | complex
                           : c->inverse ? complex
                                        : real));
    WF_TRY(c->convolves ? wf_check_tensor("the spectrum", &c->spectrum, complex) : WEFT_OK);
    return wf_check_arithmetic(op, single ? WEFT_TYPE_F32 : WEFT_TYPE_F64);
}

static weft_status find_axes(call *c, const weft_fft_options *options) {
    c->axis_count = options->axis_count ? options->axis_count : 1;
    if (c->axis_count > c->out.rank) {
        return wf_fail(WEFT_ERROR_INVALID, "the shape %s has fewer than the %u axes to transform",
                       wf_describe_shape(&c->out).text, c->axis_count);
    }
    for (uint32_t i = 0, seen = 0; i < c->axis_count; seen |= 1U << c->axes[i++]) {
        int axis = options->axes ? options->axes[i] : (int)i - (int)c->axis_count;
        WF_TRY(wf_check_axis(&c->out, axis, &c->axes[i]));
        if (seen >> c->axes[i] & 1) {
            return wf_fail(WEFT_ERROR_INVALID, "axis %u is named twice", c->axes[i]);
        }
    }
    return WEFT_OK;
}

/* Broadcasts the input along the batch alone. */
static weft_status broadcast_input(call *c) {
    weft_tensor like = c->out;
    for (uint32_t i = 0; i < c->axis_count; i++) {
        uint32_t from_end = c->out.rank - c->axes[i];
        like.shape[c->axes[i]] = from_end <= c->in.rank ? c->in.shape[c->in.rank - from_end] : 1;
    }
    return wf_check_input("the input", &c->in, WF_ALL_TYPES, &like);
}

static weft_status check_length(const wf_op *op, uint64_t length, weft_type type) {
    const uint64_t most = wf_fft_max_length(op, type);
    const bool doubles =
        length <= most && 2 * length > most && wf_fft_has_large_prime((uint32_t)length, type);
    if (length > most || doubles) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED,
                       "a length of %" PRIu64 "%s is more than the %" PRIu64
                       " points that a binding of this device holds",
                       length, doubles ? ", doubled for its large prime factor," : "", most);
    }
    return WEFT_OK;
}

static weft_status find_lengths(const wf_op *op, call *c, const uint64_t *given) {
    const bool from_half = c->real && c->inverse;
    weft_tensor spectrum = c->out, signal = c->out;
    for (uint32_t i = 0; i < c->axis_count; i++) {
        const uint32_t axis = c->axes[i];
        c->lengths[i] = given ? given[i] : (from_half ? &c->out : &c->in)->shape[axis];
        if (c->lengths[i] == 0 || c->in.shape[axis] == 0) {
            return wf_fail(WEFT_ERROR_INVALID, "axis %u has no points to transform", axis);
        }
        WF_TRY(check_length(op, c->lengths[i], wf_complex_type(c->out.type)));
        spectrum.shape[axis] = frequencies(c, i);
        signal.shape[axis] = wf_min(c->lengths[i], c->convolves ? c->out.shape[axis] : UINT64_MAX);
    }
    WF_TRY(wf_check_shape("the output", &c->out, from_half || c->convolves ? &signal : &spectrum));
    WF_TRY(from_half && !given ? wf_check_shape("the input", &c->in, &spectrum) : WEFT_OK);
    return c->convolves ? wf_check_input("the spectrum", &c->spectrum, WF_ALL_TYPES, &spectrum)
                        : WEFT_OK;
}

static weft_status find_scale(call *c, weft_fft_norm norm) {
    if ((unsigned)norm > WEFT_FFT_NORM_FORWARD) {
        return wf_fail(WEFT_ERROR_INVALID, "unknown norm %d", (int)norm);
    }
    double points = 1;
    for (uint32_t i = 0; i < c->axis_count; i++) {
        points *= (double)c->lengths[i];
    }
    const weft_fft_norm divides = c->inverse ? WEFT_FFT_NORM_BACKWARD : WEFT_FFT_NORM_FORWARD;
    c->scale = c->convolves || norm == divides ? 1 / points
               : norm == WEFT_FFT_NORM_ORTHO   ? 1 / sqrt(points)
                                               : 1;
    return WEFT_OK;
}

/* ---- Axes ---- */

/* One job, with the extent that it leaves along its axis. */
typedef struct sweep {
    uint32_t index; /* among the call's axes */
    bool inverse, filters;
    uint64_t extent;
} sweep;

/* The last axis, which may be real, goes first, and last on the way back to a real signal. */
static uint32_t list_sweeps(const call *c, sweep *sweeps) {
    const bool starts_back = c->real && c->inverse;
    uint32_t count = 0;
    for (uint32_t i = c->axis_count; !starts_back && i-- > c->convolves;) {
        sweeps[count++] = (sweep){i, c->inverse, .extent = frequencies(c, i)};
    }
    for (uint32_t i = 0; (starts_back || c->convolves) && i < c->axis_count; i++) {
        bool filters = c->convolves && i == 0;
        sweeps[count++] = (sweep){i, !filters, filters, c->out.shape[c->axes[i]]};
    }
    return count;
}

/* Finds room for a result that is not the last: in the output if it fits there, else in place, else
 * in scratch memory. In each case a line overwrites no other line. */
static weft_status place_result(wf_op *op, const call *c, wf_fft_job *job, uint64_t extent) {
    weft_tensor like = job->in;
    like.shape[job->axis] = extent;
    bool fits = wf_is_complex(&c->out);
    for (uint32_t axis = 0; axis < like.rank; axis++) {
        fits = fits && like.shape[axis] <= c->out.shape[axis];
    }
    if (!fits && (job->in.buffer == c->in.buffer || extent > job->in.shape[job->axis])) {
        return wf_scratch_like(op, wf_complex_type(c->out.type), &like, &job->out);
    }
    job->out = fits ? c->out : job->in;
    for (uint32_t axis = 0; axis < like.rank; axis++) {
        job->out.shape[axis] = like.shape[axis];
    }
    return WEFT_OK;
}

static weft_status run_sweeps(wf_op *op, const call *c) {
    sweep sweeps[2 * WEFT_MAX_AXES];
    wf_fft_job jobs[WF_COUNT(sweeps)];
    const uint32_t count = list_sweeps(c, sweeps);
    for (uint32_t i = 0; i < count; i++) {
        const sweep *s = &sweeps[i];
        jobs[i] = (wf_fft_job){
            .out = c->out,
            .in = i ? jobs[i - 1].out : c->in,
            .filter = s->filters ? c->spectrum : (weft_tensor){0},
            .axis = c->axes[s->index],
            .length = c->lengths[s->index],
            .inverse = s->inverse,
            .scale = i + 1 < count ? 1 : c->scale,
        };
        WF_TRY(i + 1 < count ? place_result(op, c, &jobs[i], s->extent) : WEFT_OK);
    }
    for (uint32_t i = 0; i < count; i++) {
        bool folds = i + 1 < count && wf_fft_should_fold(op, &jobs[i], &jobs[i + 1]);
        WF_TRY(folds ? wf_fft_folded(op, jobs[i], jobs[i + 1]) : wf_fft_axis(op, &jobs[i]));
        i += folds;
    }
    return WEFT_OK;
}

static weft_status transform(wf_op *op, call *c, const weft_fft_options *options) {
    static const weft_fft_options defaults;
    options = options ? options : &defaults;
    WF_TRY(WF_CHECK_OPTIONS(options));
    WF_TRY(check_types(op, c));
    WF_TRY(find_axes(c, options));
    WF_TRY(broadcast_input(c));
    WF_TRY(find_lengths(op, c, options->lengths));
    WF_TRY(find_scale(c, options->norm));
    if (wf_count(&c->out) == 0) {
        return WEFT_OK;
    }
    for (uint32_t i = 0; i < c->axis_count; i++) {
        uint64_t *extent = &c->in.shape[c->axes[i]];
        *extent = wf_min(*extent, c->real && c->inverse ? frequencies(c, i) : c->lengths[i]);
    }
    WF_TRY(wf_keep_apart(op, &c->in, &c->out, true));
    WF_TRY(wf_keep_apart(op, &c->spectrum, &c->out, false));
    return run_sweeps(op, c);
}

static weft_status run(const char *name, weft_queue *queue, call *c,
                       const weft_fft_options *options) {
    wf_op op;
    WF_TRY(wf_op_begin(&op, name, queue));
    return wf_op_end(&op, transform(&op, c, options));
}

weft_status weft_fft(weft_queue *queue, weft_tensor out, weft_tensor in,
                     const weft_fft_options *options) {
    return run("fft", queue, &(call){out, in, .inverse = false}, options);
}

weft_status weft_ifft(weft_queue *queue, weft_tensor out, weft_tensor in,
                      const weft_fft_options *options) {
    return run("ifft", queue, &(call){out, in, .inverse = true}, options);
}

weft_status weft_rfft(weft_queue *queue, weft_tensor out, weft_tensor in,
                      const weft_fft_options *options) {
    return run("rfft", queue, &(call){out, in, .real = true}, options);
}

weft_status weft_irfft(weft_queue *queue, weft_tensor out, weft_tensor in,
                       const weft_fft_options *options) {
    return run("irfft", queue, &(call){out, in, .inverse = true, .real = true}, options);
}

weft_status weft_fft_convolve(weft_queue *queue, weft_tensor out, weft_tensor in,
                              weft_tensor spectrum, const weft_fft_options *options) {
    call c = {out, in, spectrum, .convolves = true, .real = !wf_is_complex(&out)};
    return run("fft_convolve", queue, &c, options);
}
