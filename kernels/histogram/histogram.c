#include "kernels/common/library.h"
#include "kernels/tensor/tensor.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    QUADS = 4,
    MIN_LOCAL_BINS = 256,
    FEW_BINS = 8192,
    MAX_WINDOWS = 5,
    MAX_BINS = 1 << 24,
    MAX_KEPT_EDGES = 1 << 20,
    GROUPS_PER_UNIT = 8,
    /* A CPU driver may bound how often an invocation loops. */
    MAX_TILES_PER_GROUP = 256,
};

typedef struct histogram_push {
    uint32_t lowest[2], highest[2];
    uint32_t count, bin_count, shift;
    float scale, bias, max_error;
} histogram_push;

/* Bins of elements that are compared as `type`. */
typedef struct binning {
    weft_type type;
    double lower, upper;
    uint64_t count;
} binning;

static bool is_integer(weft_type type) {
    return wf_is(type, WF_INTEGER_TYPES);
}

static double range_of(weft_type type) {
    return weft_type_size(type) == 8 ? 0x1p64 : 0x1p32;
}

static double least_of(weft_type type) {
    return !is_integer(type) ? -INFINITY : wf_is(type, WF_SIGNED_TYPES) ? -range_of(type) / 2 : 0;
}

/* The first number past the type's values. */
static double end_of(weft_type type) {
    return is_integer(type) ? least_of(type) + range_of(type) : INFINITY;
}

/* The least value of the type that is not below `x`; for an integer, perhaps past its greatest. */
static double at_or_above(weft_type type, double x) {
    if (type == WEFT_TYPE_F32) {
        float near = (float)x;
        return near >= x ? near : nextafterf(near, INFINITY);
    }
    return is_integer(type) ? fmax(ceil(x), least_of(type)) : x;
}

/* Gives the greatest value of the type that is below `bound`, one from at_or_above(). An integer of
 * 64 bits may be no double, so it is worked out in its bits. */
static weft_status words_just_below(weft_type type, double bound, uint32_t words[2]) {
    if (!is_integer(type)) {
        return wf_to_words("",
                           type == WEFT_TYPE_F32 ? nextafterf((float)bound, -INFINITY)
                                                 : nextafter(bound, -INFINITY),
                           type, words);
    }
    WF_TRY(
        wf_to_words("the upper end", bound < end_of(type) ? bound : least_of(type), type, words));
    words[1] -= words[0]-- == 0;
    return WEFT_OK;
}

static double edge_of(const binning *b, uint64_t bin) {
    return at_or_above(b->type, b->lower + (b->upper - b->lower) * (double)bin / (double)b->count);
}

static weft_status make_edges(const wf_op *op, const binning *b, uint64_t count,
                              weft_buffer **buffer) {
    size_t size = weft_type_size(b->type);
    char *table = malloc(count * size);
    weft_status status = table ? WEFT_OK : wf_out_of_memory();
    for (uint64_t bin = 0; bin < count && status == WEFT_OK; bin++) {
        uint32_t words[2];
        status = wf_to_words("an edge", edge_of(b, bin), b->type, words);
        memcpy(table + bin * size, words, size);
    }
    if (status == WEFT_OK) {
        const weft_buffer_options options = {.data = table};
        status = weft_buffer_create(op->queue, count * size, &options, buffer);
    }
    free(table);
    return status;
}

/* Swaps `edges` with the table that the device has cached. */
static void exchange_edges(const wf_op *op, wf_edges *edges) {
    pthread_rwlock_wrlock(&op->library->lock);
    wf_edges kept = op->library->edges;
    op->library->edges = *edges;
    pthread_rwlock_unlock(&op->library->lock);
    *edges = kept;
}

/* Making a table takes longer than counting millions of elements, so the last one is kept. */
static weft_status borrow_edges(const wf_op *op, const binning *b, uint64_t count,
                                wf_edges *edges) {
    exchange_edges(op, edges);
    if (edges->buffer && edges->type == b->type && edges->lower == b->lower &&
        edges->upper == b->upper && edges->bins == b->count) {
        return WEFT_OK;
    }
    weft_buffer_release(edges->buffer);
    *edges = (wf_edges){.type = b->type, .lower = b->lower, .upper = b->upper, .bins = b->count};
    return make_edges(op, b, count, &edges->buffer);
}

static void return_edges(const wf_op *op, wf_edges edges) {
    if (edges.buffer && edges.bins <= MAX_KEPT_EDGES) {
        exchange_edges(op, &edges);
    }
    weft_buffer_release(edges.buffer);
}

/* Sets the arithmetic that finds a bin, and the table of edges if that needs one. Bins that no
 * value of the type reaches are left out. */
static weft_status plan_bins(wf_op *op, binning b, double lowest, histogram_push *push,
                             wf_edges *edges) {
    double width = (b.upper - b.lower) / (double)b.count;
    int exponent = 0;
    push->bin_count = (uint32_t)b.count;
    if (is_integer(b.type) && lowest == b.lower && frexp(width, &exponent) == 0.5 &&
        exponent >= 1 && exponent <= 8 * (int)weft_type_size(b.type)) {
        push->shift = (uint32_t)exponent - 1;
        return WEFT_OK;
    }
    while (push->bin_count > 1 && is_integer(b.type) &&
           edge_of(&b, push->bin_count - 1) >= end_of(b.type)) {
        push->bin_count--;
    }
    /* Where f32 cannot hold the scale, the estimate says nothing and the table decides alone. */
    bool scalable = width > 1e-30 && width < 1e30;
    double reach = fmax(fabs(b.lower), fabs(b.upper)) / width;
    push->scale = scalable ? (float)(1 / width) : 0;
    push->bias = scalable ? (float)((lowest - b.lower) / width) : 0;
    push->max_error = (float)(scalable ? 4 * FLT_EPSILON * (double)b.count + 4 * DBL_EPSILON * reach
                                       : 2.0 * (double)b.count);
    return borrow_edges(op, &b, push->bin_count, edges);
}

/* How groups count in shared memory: the constants of histogram.comp. */
typedef struct windowing {
    uint64_t windows, local_bins;
    bool packed;
} windowing;

/* If the bins do not fit shared memory, they are cut into windows, and the input is read once for
 * each. That is faster than global atomics, unless there are many windows or few elements. */
static windowing plan_windows(const wf_op *op, uint64_t bins, uint64_t length) {
    uint64_t words = op->device->limits.max_shared_size / 4;
    words = words > MIN_LOCAL_BINS ? words : MIN_LOCAL_BINS;
    windowing w = {.packed = bins > words && !op->cpu};
    uint64_t most = w.packed ? 2 * words : words;
    w.windows = wf_divide_up(bins, most);
    w.local_bins = wf_min(wf_power_of_two_up(wf_max(bins, MIN_LOCAL_BINS)), most);
    if (w.windows > (op->cpu ? 1 : MAX_WINDOWS) ||
        (w.local_bins > FEW_BINS && length < w.local_bins * op->compute_units / 2)) {
        return (windowing){.windows = 1, .local_bins = 1};
    }
    return w;
}

static weft_status count_pieces(const wf_op *op, const weft_tensor *tensor, wf_strided *arrays,
                                histogram_push *push, weft_type type) {
    const wf_strided in = wf_strided_of(tensor);
    const uint64_t length = wf_count(tensor);
    const bool whole = length % 4 == 0 && !tensor->length.buffer;
    windowing w = plan_windows(op, push->bin_count, length);
    bool many = w.local_bins > FEW_BINS;
    uint64_t resident = (many ? 1 : GROUPS_PER_UNIT) * (uint64_t)op->compute_units;
    wf_launch launch = {
        .file = "histogram/histogram.comp",
        .defines = {{"SHIFTS", !arrays[2].array.view.buffer}, {"PACKED", w.packed}},
        .group_size = wf_group_size(op, op->cpu ? 32
                                        : many  ? 1024
                                                : 256),
        .constants = {QUADS, (uint32_t)w.local_bins, (uint32_t)w.windows},
        .access = !wf_has_quads(&in) ? WF_NARROW
                  : whole            ? WF_WIDE
                                     : WF_WIDE_RAGGED,
        .value_type = type,
        .generator.is_plain = true,
        .strided = arrays,
        .length = tensor->length,
        .array_count = 3,
        .push = push,
        .push_size = sizeof *push,
    };
    uint64_t piece_length = wf_piece_length(op, &in.array, 1);
    for (uint64_t first = 0; first < length; first += piece_length) {
        push->count = (uint32_t)wf_min(piece_length, length - first);
        arrays[0] = wf_strided_part(in, first, push->count);
        launch.length_passed = first;
        uint64_t tiles = wf_divide_up(push->count, 4 * QUADS * launch.group_size);
        uint64_t groups = wf_max(wf_min(tiles, wf_max(resident / w.windows, 1)),
                                 op->cpu ? tiles / MAX_TILES_PER_GROUP : 0);
        WF_TRY(wf_op_launch(op, &launch, weft_grid1(groups * w.windows)));
    }
    return WEFT_OK;
}

static weft_status histogram(wf_op *op, weft_tensor *out, weft_tensor *in,
                             const weft_histogram_options *options) {
    static const weft_histogram_options defaults;
    options = options ? options : &defaults;
    WF_TRY(WF_CHECK_OPTIONS(options));
    WF_TRY(wf_check_tensor("the input", in, WF_NUMBER_TYPES | WF_WITH_LENGTH));
    WF_TRY(wf_check_output("the array of bins", out, WF_TYPE_BIT(WEFT_TYPE_U32)));
    WF_TRY(wf_check_length_apart(in->length, out));
    binning b = {wf_promoted(in->type), options->lower, options->upper, wf_count(out)};
    WF_TRY(wf_check_arithmetic(op, b.type));
    uint64_t most = wf_min(MAX_BINS, wf_piece_length(op, &(weft_array){.type = b.type}, 1));
    if (b.count > most) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED, "%" PRIu64 " bins are over the limit of %" PRIu64,
                       b.count, most);
    }
    if (b.count == 0) {
        return WEFT_OK;
    }
    b.upper = b.lower == 0 && b.upper == 0 ? (double)b.count : b.upper;
    if (!(b.lower < b.upper) || !isfinite((b.upper - b.lower) * (double)b.count)) {
        return wf_fail(WEFT_ERROR_INVALID, "the range from %g to %g is empty or not finite",
                       b.lower, b.upper);
    }
    wf_order_axes(in, 1, 0, in->rank);
    WF_TRY(wf_keep_apart(op, in, out, false));
    WF_TRY(wf_stage_input(op, in, WF_STRIDED_FORM));
    WF_TRY(wf_stage_output(op, out, WF_DENSE_FORM, false));
    wf_strided arrays[3] = {[1].array = wf_array_of(out)};
    WF_TRY(wf_op_clear(op, arrays[1].array));
    double lowest = at_or_above(b.type, b.lower);
    double bound = at_or_above(b.type, b.upper);
    if (lowest >= fmin(bound, end_of(b.type)) || wf_count(in) == 0) {
        return WEFT_OK;
    }
    histogram_push push = {0};
    WF_TRY(wf_to_words("the lower end", lowest, b.type, push.lowest));
    WF_TRY(words_just_below(b.type, bound, push.highest));
    wf_edges edges = {0};
    WF_TRY(plan_bins(op, b, lowest, &push, &edges));
    arrays[2].array = weft_elements(edges.buffer, b.type, 0, push.bin_count);
    weft_status status = count_pieces(op, in, arrays, &push, b.type);
    return_edges(op, edges);
    return status;
}

weft_status weft_tensor_histogram(weft_queue *queue, weft_tensor bins, weft_tensor in,
                                  const weft_histogram_options *options) {
    wf_op op;
    WF_TRY(wf_op_begin(&op, "histogram", queue));
    return wf_op_end(&op, histogram(&op, &bins, &in, options));
}

static weft_status count_array(wf_op *op, weft_array bins, weft_array in,
                               const weft_histogram_options *options) {
    WF_TRY(wf_check_array("the input", in, WF_NUMBER_TYPES));
    WF_TRY(wf_check_array("the array of bins", bins, WF_TYPE_BIT(WEFT_TYPE_U32)));
    WF_TRY(wf_check_apart("the input", in, bins, false));
    weft_tensor tensors[] = {wf_tensor_of(bins), wf_tensor_of(in)};
    return histogram(op, &tensors[0], &tensors[1], options);
}

weft_status weft_histogram(weft_queue *queue, weft_array bins, weft_array in,
                           const weft_histogram_options *options) {
    wf_op op;
    WF_TRY(wf_op_begin(&op, "histogram", queue));
    return wf_op_end(&op, count_array(&op, bins, in, options));
}
