/* Transforms the lines along one axis: brings them into bindings, and launches their passes. */
#include "kernels/fft/fft.h"

#include <string.h>

/* The bindings of fft.comp. The first five are also the order of a job's tensors. */
enum {
    SOURCE,
    RESULT,
    FILTER,
    MATE,
    FOLD,
    TWIDDLES,
    REVERSED_TWIDDLES,
    ROOTS,
    CHIRP,
    BUTTERFLIES,
    BINDINGS
};
enum { TENSORS = FOLD + 1 };

/* A job whose axes are in the order of their strides, the shortest last. */
typedef struct run {
    wf_op *op;
    const wf_fft_job *job;
    weft_tensor tensors[TENSORS];
    uint32_t axis;
    wf_fft_problem problem;
    const wf_fft_plan *plan;
} run;

static bool is_bluestein(const run *r) {
    return r->plan->length != r->problem.length;
}

/* Whether the job transforms, filters and transforms back. */
static bool convolves(const run *r) {
    return is_bluestein(r) || wf_is_given(&r->job->filter);
}

static bool is_across(const weft_tensor *tensor, uint32_t axis) {
    bool across = false;
    for (uint32_t other = 0; other < tensor->rank; other++) {
        uint64_t stride = wf_stride_size(tensor, other);
        across |= tensor->shape[other] > 1 && stride != 0 && stride < wf_stride_size(tensor, axis);
    }
    return across;
}

/* ---- Passes ---- */

/* What one dispatch does of a job. */
typedef struct step {
    const weft_tensor *in, *out;
    uint32_t pass, span;
    bool first, last; /* of the job */
    bool filters;
} step;

/* Binds a tensor so that each of `count` places along the axis gives the first point of its line.
 */
static wf_strided line_starts(const weft_tensor *tensor, uint32_t axis, uint32_t count) {
    weft_tensor starts = *tensor;
    starts.buffer = NULL;
    starts.offset = tensor->buffer ? wf_reach_of(tensor).below : tensor->offset;
    starts.shape[axis] = count;
    starts.strides[axis] = 0;
    wf_strided strided = wf_strided_of(&starts);
    strided.array = wf_array_of(tensor);
    return strided;
}

typedef struct pass_push {
    uint32_t real_scale[2], imaginary_scale[2];
    float imaginary_sign;
    uint32_t line_count, points, source_count, result_count;
    uint32_t strides[FILTER + 1];
    uint32_t butterflies, span, root_step;
} pass_push;

static weft_status fill_push(const run *r, const step *s, weft_type real, pass_push *push) {
    const uint32_t length = r->plan->passes[s->pass].length;
    const bool conjugates = s->last && (r->job->inverse || wf_is_given(&r->job->filter));
    const double scale = s->last ? r->job->scale : 1;
    *push = (pass_push){
        .imaginary_sign = s->first && r->job->inverse ? -1 : 1,
        .points = r->problem.length,
        .source_count = (uint32_t)s->in->shape[r->axis],
        .result_count = (uint32_t)s->out->shape[r->axis],
        .strides = {(uint32_t)s->in->strides[r->axis], (uint32_t)s->out->strides[r->axis],
                    is_bluestein(r) ? 1 : (uint32_t)r->tensors[FILTER].strides[r->axis]},
        .butterflies = r->plan->length / length,
        .span = s->span,
        .root_step = r->plan->length / length / s->span,
    };
    push->line_count = (uint32_t)(wf_count(s->out) / push->result_count * push->butterflies);
    WF_TRY(wf_to_words("the scale", scale, real, push->real_scale));
    return wf_to_words("the scale", conjugates ? -scale : scale, real, push->imaginary_scale);
}

static void bind_pass(const run *r, const step *s, uint32_t butterflies, wf_strided *arrays) {
    const wf_fft_plan *plan = r->plan;
    weft_tensor lines = wf_axis_indices(s->out, r->axis);
    lines.shape[r->axis] = butterflies;
    arrays[SOURCE] = line_starts(s->in, r->axis, butterflies);
    arrays[RESULT] = line_starts(s->out, r->axis, butterflies);
    arrays[TWIDDLES].array = plan->twiddles[s->pass][0];
    arrays[REVERSED_TWIDDLES].array = plan->twiddles[s->pass][1];
    arrays[BUTTERFLIES] = wf_strided_of(&lines);
    if (s->filters) {
        arrays[FILTER] = is_bluestein(r) ? (wf_strided){plan->spectrum, {.rank = 1}}
                                         : line_starts(&r->tensors[FILTER], r->axis, butterflies);
    }
    if (s->first && r->job->folded_length) {
        arrays[MATE] = line_starts(&r->tensors[MATE], r->axis, butterflies);
        arrays[FOLD] = line_starts(&r->tensors[FOLD], r->axis, butterflies);
        arrays[FOLD].array = plan->fold;
    }
    if (s->span > 1) {
        arrays[ROOTS].array = plan->roots;
    }
    if (is_bluestein(r)) {
        arrays[CHIRP].array = plan->chirp;
    }
}

static weft_status launch_pass(const run *r, const step *s) {
    const wf_fft_plan *plan = r->plan;
    const wf_fft_pass *pass = &plan->passes[s->pass];
    const wf_fft_tile tile = wf_fft_choose_tile(&r->problem, plan, pass);
    const weft_type real = r->problem.type == WEFT_TYPE_C64 ? WEFT_TYPE_F32 : WEFT_TYPE_F64;
    const bool several = plan->pass_count > 1, filters = wf_is_given(&r->job->filter);
    const wf_fft_program program = {*pass, r->problem.type, convolves(r) && !several};
    pass_push push;
    wf_strided arrays[BINDINGS] = {0};
    WF_TRY(fill_push(r, s, real, &push));
    bind_pass(r, s, push.butterflies, arrays);

    const bool real_result = !wf_is_complex(&r->job->out);
    const bool half_source = s->first && real_result && !filters;
    const uint32_t needed = half_source ? push.points / 2 + 1 : push.points;
    const bool padded = s->first && (is_bluestein(r) || push.source_count < needed);
    const bool writes_across = s->span > 1 || is_across(s->out, r->axis);
    const bool reads_across = several || is_across(s->in, r->axis);
    const uint32_t threads = tile.lines * pass->threads;
    const uint32_t group_size = (uint32_t)wf_round_up(threads, r->op->subgroup_size);
    const wf_launch launch = {
        .file = "fft/fft.comp",
        .defines = {{"LENGTH", pass->length},
                    {"THREADS", pass->threads},
                    {"HELD", pass->held},
                    {"LINES", tile.lines},
                    {"PITCH", tile.pitch},
                    {"SPLIT", tile.split},
                    {"SOME_IDLE", group_size > threads},
                    {"FINE_ROOTS", 1 << WF_FFT_ROOT_BITS},
                    {"PAIRED", plan->paired},
                    /* With one stage, no exchange lets the two differ. */
                    {"READS_ACROSS", pass->stage_count > 1 ? reads_across : writes_across},
                    {"WRITES_ACROSS", writes_across},
                    {"PADDED", padded},
                    {"CROPPED", push.result_count < plan->length},
                    {"HALF_SOURCE", half_source},
                    {"HALF_FILTER", s->filters && real_result && filters},
                    {"CHIRP_BEFORE", s->first && is_bluestein(r)},
                    {"CHIRP_AFTER", s->last && is_bluestein(r)},
                    {"ONE_OF_SEVERAL", several}},
        .group_size = group_size,
        .value_type = real,
        .generator = wf_fft_generator(&program),
        .strided = arrays,
        .array_count = BINDINGS,
        .push = &push,
        .push_size = sizeof push,
    };
    return wf_op_launch(r->op, &launch, weft_grid1(wf_divide_up(push.line_count, tile.lines)));
}

/* The lines of the result, with all the points of the plan, as a dense tensor with no buffer. */
static weft_tensor whole_lines(const run *r) {
    weft_tensor lines = r->tensors[RESULT];
    lines.shape[r->axis] = r->plan->length;
    return weft_tensor_of(weft_slice(NULL, 0, INT64_MAX), r->problem.type, lines.rank, lines.shape);
}

/* Between passes, the lines go back and forth between two scratch tensors. */
static weft_status run_passes(const run *r) {
    const uint32_t passes = r->plan->pass_count;
    const uint32_t count = passes > 1 && convolves(r) ? 2 * passes : passes;
    const size_t kept = r->op->scratch_count;
    weft_tensor scratch[2];
    for (uint32_t i = 0; i < wf_min(count - 1, 2); i++) {
        const weft_tensor lines = whole_lines(r);
        WF_TRY(wf_scratch_like(r->op, lines.type, &lines, &scratch[i]));
    }
    step s = {.out = &r->tensors[SOURCE]};
    for (uint32_t i = 0; i < count; i++) {
        s.span = i % passes ? s.span * r->plan->passes[s.pass].length : 1;
        s.pass = i % passes;
        s.first = i == 0;
        s.last = i == count - 1;
        s.filters = i == passes - 1 && convolves(r);
        s.in = s.out;
        s.out = s.last ? &r->tensors[RESULT] : &scratch[i % 2];
        WF_TRY(launch_pass(r, &s));
    }
    wf_op_release_scratch(r->op, kept);
    return WEFT_OK;
}

/* Halves the outermost axis of the batch until everything fits a binding. One line does. */
static weft_status run_parts(const run *r) {
    const weft_tensor lines = whole_lines(r);
    bool fits = r->plan->pass_count == 1 || wf_fits_binding(r->op, &lines);
    for (size_t i = 0; i < TENSORS; i++) {
        fits = fits && wf_fits_binding(r->op, &r->tensors[i]);
    }
    uint32_t cut = 0;
    while (cut < lines.rank && (cut == r->axis || lines.shape[cut] == 1)) {
        cut++;
    }
    if (fits || cut == lines.rank) {
        return run_passes(r);
    }
    const uint64_t half = wf_power_of_two_up(lines.shape[cut]) / 2;
    run parts[] = {*r, *r};
    for (size_t i = 0; i < TENSORS; i++) {
        wf_narrow(&parts[0].tensors[i], cut, 0, half);
        wf_narrow(&parts[1].tensors[i], cut, half, lines.shape[cut] - half);
    }
    WF_TRY(run_parts(&parts[0]));
    return run_parts(&parts[1]);
}

/* ---- Jobs ---- */

/* The kernel has room for one filter, and Bluestein's algorithm takes it. */
static weft_status convolve_in_steps(wf_op *op, const wf_fft_job *job) {
    wf_fft_job forward = {.in = job->in, .axis = job->axis, .length = job->length, .scale = 1};
    WF_TRY(wf_scratch_like(op, job->filter.type, &job->filter, &forward.out));
    WF_TRY(wf_fft_axis(op, &forward));
    const weft_tensor_operand factors[] = {weft_tensor_input("a", forward.out),
                                           weft_tensor_input("b", job->filter)};
    WF_TRY(weft_tensor_map(op->queue, &forward.out, 1, "a * b", factors, WF_COUNT(factors)));
    wf_fft_job back = *job;
    back.in = forward.out;
    back.filter = (weft_tensor){0};
    back.inverse = true;
    return wf_fft_axis(op, &back);
}

/* The tensor as pairs of c64, or one with a fault. */
static weft_tensor in_pairs(const weft_tensor *tensor) {
    return weft_tensor_as(*tensor, WEFT_TYPE_C128);
}

static bool may_pair(const run *r) {
    bool may = r->axis + 1 < r->tensors[RESULT].rank && !wf_is_given(&r->job->filter) &&
               !r->job->folded_length;
    for (size_t i = SOURCE; may && i <= RESULT; i++) {
        const weft_tensor *tensor = &r->tensors[i];
        may = tensor->type == WEFT_TYPE_C64 && tensor->offset % 16 == 0 && !in_pairs(tensor).fault;
    }
    return may;
}

static weft_status run_plan(const wf_fft_plan *plan, void *context) {
    run *r = context;
    r->plan = plan;
    if (is_bluestein(r) && wf_is_given(&r->job->filter)) {
        return convolve_in_steps(r->op, r->job);
    }
    for (size_t i = SOURCE; plan->paired && i <= RESULT; i++) {
        r->tensors[i] = in_pairs(&r->tensors[i]);
    }
    return run_parts(r);
}

static weft_status run_job(wf_op *op, const wf_fft_job *job) {
    const bool across[] = {is_across(&job->in, job->axis), is_across(&job->out, job->axis)};
    /* Lines are numbered in the order of a tensor that is taken across them, if any is. */
    const weft_tensor *guide = across[SOURCE] && !across[RESULT] ? &job->in : &job->out;
    weft_tensor ordered[] = {*guide,          wf_axis_indices(guide, job->axis),
                             job->in,         job->out,
                             job->filter,     job->mate,
                             job->fold_places};
    wf_order_axes(ordered, WF_COUNT(ordered), 0, guide->rank);
    run r = {op, job, .axis = 0};
    memcpy(r.tensors, ordered + 2, sizeof r.tensors);
    while (ordered[1].strides[r.axis] == 0) {
        r.axis++;
    }
    r.problem = (wf_fft_problem){
        .length = (uint32_t)job->length,
        .type = wf_complex_type(job->out.type),
        .across = across[SOURCE] || across[RESULT],
        .may_pair = may_pair(&r),
        .folded_length = (uint32_t)job->folded_length,
        .max_length = (uint32_t)wf_fft_max_length(op, job->out.type),
        .max_threads = op->max_group_size,
        .shared_size = op->device->limits.max_shared_size,
    };
    return wf_fft_with_plan(op, &r.problem, run_plan, &r);
}

/* Replaces a tensor whose lines take much of a binding each with one whose lines are dense. */
static weft_status gather_lines(wf_op *op, weft_tensor *tensor, uint32_t axis, bool read) {
    uint64_t stride = wf_stride_size(tensor, axis), size = weft_type_size(tensor->type);
    if (stride <= 1 || wf_fits_binding(op, tensor) ||
        tensor->shape[axis] * stride * size <= op->max_view_size / 2) {
        return WEFT_OK;
    }
    const weft_tensor given = *tensor, swapped = weft_tensor_swap(given, (int)axis, -1);
    WF_TRY(wf_scratch_like(op, given.type, &swapped, tensor));
    *tensor = weft_tensor_swap(*tensor, (int)axis, -1);
    return read ? wf_copy(op, tensor, &given) : WEFT_OK;
}

weft_status wf_fft_axis(wf_op *op, const wf_fft_job *job) {
    const size_t kept = op->scratch_count;
    wf_fft_job near = *job;
    near.in.shape[job->axis] = wf_min(job->in.shape[job->axis], job->length);
    WF_TRY(gather_lines(op, &near.in, job->axis, true));
    WF_TRY(gather_lines(op, &near.filter, job->axis, true));
    WF_TRY(gather_lines(op, &near.out, job->axis, false));
    WF_TRY(run_job(op, &near));
    WF_TRY(near.out.buffer == job->out.buffer ? WEFT_OK : wf_copy(op, &job->out, &near.out));
    wf_op_release_scratch(op, kept);
    return WEFT_OK;
}
