/* Softmax, layer norm and RMS norm: the host's side of normalize.glsl. */
#include "kernels/common/rows.h"

#include <float.h>
#include <string.h>

#define MAX_QUADS 8        /* that stay in registers */
#define MAX_SUMMARIES 1024 /* of a row, where pieces allow: each team of it merges them all */

/* As in normalize_arrays.glsl. */
enum { SOURCE, RESULT, WEIGHT, BIAS, SUMMARIES, MARKS, BINDING_COUNT };
enum { WHOLE, MEASURE, APPLY, JOINT };
enum { RUN = 32, MAX_STAGED_LANES = 8, LINE_LENGTH = 64, CPU_CHUNKS = 16, MAX_CHUNKS_ACROSS = 64 };
/* These count elements for each compute unit. JOINT_LENGTH limits a row that groups hold in their
 * registers (normalize_joint.glsl), and CACHED_LENGTH is about what the L2 cache holds. */
enum { JOINT_LENGTH = 8192, CACHED_LENGTH = 1 << 15 };

typedef struct normalization {
    const char *file;
    bool centered;
    wf_strided arrays[BINDING_COUNT];
    weft_type type;
    uint32_t parameter[2];
    wf_rows rows;
    bool joint;
} normalization;

static uint64_t split_chunk(const wf_op *op, const wf_rows *rows) {
    uint64_t share = rows->count * rows->length / (4 * op->compute_units);
    uint64_t chunk = wf_min(wf_max(share, 4096), 32768);
    return wf_min(wf_power_of_two_up(wf_max(chunk, rows->length / MAX_SUMMARIES)), rows->limit);
}

/* The groups of a joint row wait for each other, so there may be only as many as run at once. */
static uint64_t most_joint_chunks(const wf_op *op) {
    return op->device->type == WEFT_DEVICE_CPU ? CPU_CHUNKS : op->device->compute_units;
}

/* Reading a row twice is faster than waiting if the array fits the cache or has 16-bit elements. */
static bool joining_pays(const wf_op *op, const normalization *n) {
    const wf_rows *rows = &n->rows;
    return !op->cpu && op->subgroup_size > 1 && n->type == WEFT_TYPE_F32 &&
           n->arrays[SOURCE].array.type == WEFT_TYPE_F32 &&
           rows->length <= wf_min(rows->limit, JOINT_LENGTH * most_joint_chunks(op)) &&
           rows->count * rows->length > CACHED_LENGTH * most_joint_chunks(op);
}

/* Cuts rows into even chunks of one tile each, if those are few enough. */
static bool plan_joint(const wf_op *op, normalization *n, uint32_t lanes, uint32_t quads) {
    wf_rows *rows = &n->rows;
    for (lanes = wf_group_size(op, lanes); lanes <= op->max_group_size; lanes *= 2) {
        uint64_t chunks = wf_divide_up(rows->length, 4ULL * lanes * quads);
        if (chunks > 1 && chunks <= wf_min(most_joint_chunks(op), lanes)) {
            rows->chunk = wf_round_up(wf_divide_up(rows->length, chunks), LINE_LENGTH);
            rows->lanes = rows->group_size = lanes;
            rows->quads = (uint32_t)wf_divide_up(rows->chunk, 4ULL * lanes);
            return true;
        }
    }
    return false;
}

/* In a row shorter than this, handling its unaligned ends costs more than wide accesses gain. */
static uint64_t least_length_for_edges(const normalization *n) {
    return 32 * wf_min(weft_type_size(n->arrays[SOURCE].array.type), 4);
}

static void plan(const wf_op *op, normalization *n) {
    static const wf_knob knobs[] = {{"group_size", {32, 64, 128, 256, 512, 1024}},
                                    {"quads", {1, 2, 4, 8}},
                                    {"dispatches", {1, 2}},
                                    {0}};
    wf_rows *rows = &n->rows;
    if (rows->across) {
        wf_rows_fit_across(op, rows, MAX_CHUNKS_ACROSS);
        return;
    }
    uint32_t max_quads = n->type == WEFT_TYPE_F64 ? MAX_QUADS / 2 : MAX_QUADS;
    uint64_t in_registers = 4 * max_quads * op->max_group_size;
    bool is_long = rows->length > in_registers;
    bool joint = is_long && joining_pays(op, n);
    /* A CPU's team is so small that its sums would lose precision in a long row. */
    bool split = is_long && !joint &&
                 (op->cpu || rows->count < 2 * op->compute_units || rows->length > 1 << 22);
    uint32_t choice[] = {op->cpu   ? 32
                         : split   ? 512
                         : joint   ? 256
                         : is_long ? 1024
                                   : 128,
                         4, split ? 2 : 1};
    bool halves = weft_type_size(n->arrays[SOURCE].array.type) == 2;
    if (!op->cpu && (halves || (!split && rows->length > 4096))) {
        choice[1] = MAX_QUADS;
    }
    uint64_t shape = split ? 0 : wf_power_of_two_up(rows->length);
    wf_op_tuned(op, knobs, n->arrays[SOURCE].array.type, shape, choice);
    split = split || (is_long && choice[2] == 2) || rows->length > rows->limit;
    n->joint = joint && !split && plan_joint(op, n, choice[0], choice[1]);
    if (n->joint) {
        return;
    }
    rows->chunk = split ? split_chunk(op, rows) : rows->length;
    uint32_t max_lanes = op->cpu ? op->subgroup_size : is_long ? choice[0] : op->max_group_size;
    /* It takes eight lanes to write whole sectors, unless the results go through shared memory. */
    rows->min_lanes = rows->length % 4 != 0 && rows->length < least_length_for_edges(n) ? 1 : 8;
    wf_rows_fit_team(op, rows, (uint32_t)wf_min(choice[1], max_quads), max_lanes, choice[0]);
}

/* Whether unaligned rows are accessed by quads, with single elements at their two ends. */
static bool has_edges(const normalization *n, const wf_piece *piece, const wf_strided *arrays,
                      int phase) {
    const wf_rows *rows = &n->rows;
    uint64_t last_length = (rows->length - 1) % rows->chunk + 1;
    return (phase == WHOLE || phase == JOINT) && piece->push.length % 4 != 0 && rows->lanes >= 8 &&
           last_length >= least_length_for_edges(n) && !arrays[SOURCE].layout.rank &&
           !arrays[RESULT].layout.rank && wf_has_quads(&arrays[SOURCE]) &&
           wf_has_quads(&arrays[RESULT]);
}

/* A small team's narrow stores would each fill only part of a sector. */
static bool is_staged(const wf_op *op, const normalization *n) {
    const wf_rows *rows = &n->rows;
    uint64_t size = 4 * weft_type_size(n->type) * rows->quads * rows->group_size;
    return !op->cpu && !rows->across && rows->lanes <= MAX_STAGED_LANES &&
           rows->length <= 4ULL * rows->lanes * rows->quads &&
           size <= op->device->limits.max_shared_size / 2;
}

static weft_status run_phase(const wf_op *op, const normalization *n, int phase) {
    const wf_rows *rows = &n->rows;
    uint64_t chunks = wf_chunks_in_row(rows);
    uint64_t tile = 4 * rows->lanes * rows->quads;
    uint64_t merges = phase == APPLY ? chunks / rows->lanes : rows->chunk / tile;
    for (wf_piece piece = {0}; wf_next_piece(rows, &piece);) {
        wf_strided arrays[BINDING_COUNT] = {
            wf_strided_part(n->arrays[SOURCE], piece.first, piece.size)};
        if (phase == MEASURE) {
            arrays[SUMMARIES] = wf_strided_part(n->arrays[SUMMARIES], 4 * piece.first_team,
                                                4ULL * piece.push.teams);
        } else {
            arrays[RESULT] = wf_strided_part(n->arrays[RESULT], piece.first, piece.size);
            arrays[WEIGHT] = wf_strided_part(n->arrays[WEIGHT], piece.column, piece.push.length);
            arrays[BIAS] = wf_strided_part(n->arrays[BIAS], piece.column, piece.push.length);
            arrays[SUMMARIES] = wf_strided_part(n->arrays[SUMMARIES], 4 * piece.row * chunks,
                                                4 * piece.row_count * chunks);
            arrays[MARKS] = wf_strided_part(n->arrays[MARKS], piece.first_team, piece.push.teams);
        }
        struct {
            struct wf_rows_push rows;
            uint32_t parameter[2], row_chunks, last_length, is_retry;
        } push = {piece.push,
                  {n->parameter[0], n->parameter[1]},
                  (uint32_t)chunks,
                  (uint32_t)(rows->length - (chunks - 1) * rows->chunk),
                  0};
        bool edges = has_edges(n, &piece, arrays, phase);
        wf_access access = edges ? WF_WIDE : wf_piece_access(&piece, arrays, RESULT + 1);
        wf_launch launch = {
            .file = n->file,
            .defines = {{"PHASE", phase},
                        {"LOOPS", merges > RUN ? 2 : rows->chunk > tile},
                        {"FULL", piece.push.length % tile == 0 && rows->chunk % tile == 0},
                        {"CENTERED", n->centered},
                        {"EDGES", edges},
                        {"STAGED", access == WF_NARROW && is_staged(op, n)}},
            .constants[2] = phase == JOINT ? wf_max_polls(op) : 0,
            .access = access,
            .gathers = (edges || !wf_has_quads(&arrays[WEIGHT])) << WEIGHT |
                       (edges || !wf_has_quads(&arrays[BIAS])) << BIAS,
            .value_type = n->type,
            .strided = arrays,
            .array_count = BINDING_COUNT,
            .push = &push,
            .push_size = sizeof push,
        };
        WF_TRY(wf_launch_piece(op, rows, &piece, &launch));
        if (phase == JOINT) {
            push.is_retry = true;
            WF_TRY(wf_launch_piece(op, rows, &piece, &launch));
        }
    }
    return WEFT_OK;
}

static weft_status run(wf_op *op, normalization *n) {
    n->rows.limit = wf_piece_length(op, &(weft_array){.type = n->type}, 1);
    plan(op, n);
    uint64_t chunks = wf_chunks_in_row(&n->rows);
    if (chunks == 1) {
        return run_phase(op, n, WHOLE);
    }
    uint64_t teams = n->rows.count * chunks;
    if (n->joint) {
        weft_array words;
        WF_TRY(wf_op_scratch(op, WEFT_TYPE_U32, 5 * teams, &words));
        WF_TRY(wf_op_clear(op, words));
        n->arrays[SUMMARIES].array = wf_part(words, 0, 4 * teams);
        n->arrays[MARKS].array = wf_part(words, 4 * teams, teams);
        return run_phase(op, n, JOINT);
    }
    WF_TRY(wf_op_scratch(op, n->type, 4 * teams, &n->arrays[SUMMARIES].array));
    WF_TRY(run_phase(op, n, MEASURE));
    return run_phase(op, n, APPLY);
}

/* ---- Calls ---- */

typedef enum kind { SOFTMAX, LAYER_NORM, RMS_NORM } kind;

static const char *const operation_names[] = {"softmax", "layer-norm", "rms-norm"};
static const char *const names[] = {"the input", "the output", "the weight", "the bias"};

/* `parameter` is softmax's scale or a norm's epsilon, and 0 for its default. */
static weft_status set_parameter(normalization *n, kind which, double parameter) {
    const char *name = which == SOFTMAX ? "the scale" : "epsilon";
    parameter = parameter != 0 ? parameter : which == SOFTMAX ? 1 : 1e-5;
    bool single = n->type == WEFT_TYPE_F32;
    if (!(parameter >= (single ? FLT_MIN : DBL_MIN) && parameter <= (single ? FLT_MAX : DBL_MAX))) {
        return wf_fail(WEFT_ERROR_INVALID, "%s is %g, but must be a positive, normal %s", name,
                       parameter, weft_type_name(n->type));
    }
    return wf_to_words(name, parameter, n->type, n->parameter);
}

static weft_status normalize(wf_op *op, kind which, weft_tensor tensors[BIAS + 1], int axis,
                             double parameter) {
    normalization n = {.file = which == SOFTMAX ? "normalize/softmax.comp" : "normalize/norm.comp",
                       .centered = which == LAYER_NORM};
    const weft_tensor out = tensors[RESULT];
    uint32_t along = 0;
    WF_TRY(wf_check_output(names[RESULT], &out, WF_FLOAT_TYPES));
    WF_TRY(wf_check_axis(&out, axis, &along));
    const weft_tensor row = {.rank = 1, .shape = {out.shape[along]}};
    for (int i = SOURCE; i <= BIAS; i++) {
        if (i == SOURCE || (i != RESULT && wf_is_given(&tensors[i]))) {
            WF_TRY(
                wf_check_input(names[i], &tensors[i], WF_FLOAT_TYPES, i == SOURCE ? &out : &row));
            WF_TRY(wf_keep_apart(op, &tensors[i], &out, i == SOURCE));
        }
        n.type = wf_common_type(n.type, tensors[i].type);
    }
    WF_TRY(wf_check_arithmetic(op, n.type));
    WF_TRY(set_parameter(&n, which, parameter));
    if (wf_count(&out) == 0) {
        return WEFT_OK;
    }
    tensors[SOURCE] = wf_axis_last(tensors[SOURCE], along);
    tensors[RESULT] = wf_axis_last(tensors[RESULT], along);
    wf_order_axes(tensors, 2, 0, out.rank - 1);
    for (int i = SOURCE; i <= BIAS; i++) {
        WF_TRY(i == RESULT ? wf_stage_output(op, &tensors[i], WF_STRIDED_FORM, false)
                           : wf_stage_input(op, &tensors[i], WF_STRIDED_FORM));
        n.arrays[i] = wf_strided_of(&tensors[i]);
    }
    n.rows = wf_rows_in(&tensors[SOURCE], 1);
    return run(op, &n);
}

static weft_status normalize_tensors(weft_queue *queue, kind which, const weft_tensor *out,
                                     const weft_tensor *in, int axis,
                                     const weft_tensor_norm_options *options) {
    static const weft_tensor_norm_options defaults;
    options = options ? options : &defaults;
    wf_op op;
    WF_TRY(wf_op_begin(&op, operation_names[which], queue));
    weft_tensor tensors[] = {*in, *out, options->weight, options->bias};
    weft_status status = WF_CHECK_OPTIONS(options);
    return wf_op_end(&op, status == WEFT_OK ? normalize(&op, which, tensors, axis, options->epsilon)
                                            : status);
}

weft_status weft_tensor_softmax(weft_queue *queue, weft_tensor out, weft_tensor in, int axis,
                                double scale) {
    return normalize_tensors(queue, SOFTMAX, &out, &in, axis,
                             &(weft_tensor_norm_options){.epsilon = scale});
}

weft_status weft_tensor_layer_norm(weft_queue *queue, weft_tensor out, weft_tensor in, int axis,
                                   const weft_tensor_norm_options *options) {
    return normalize_tensors(queue, LAYER_NORM, &out, &in, axis, options);
}

weft_status weft_tensor_rms_norm(weft_queue *queue, weft_tensor out, weft_tensor in, int axis,
                                 const weft_tensor_norm_options *options) {
    return normalize_tensors(queue, RMS_NORM, &out, &in, axis, options);
}

static weft_status check_and_normalize(wf_op *op, kind which, weft_array out, weft_array in,
                                       const weft_norm_options *options) {
    const weft_array arrays[] = {in, out, options->weight, options->bias};
    weft_tensor tensors[BIAS + 1];
    WF_TRY(WF_CHECK_OPTIONS(options));
    for (int i = SOURCE; i <= BIAS; i++) {
        if (i <= RESULT || arrays[i].view.buffer) {
            WF_TRY(wf_check_array(names[i], arrays[i], WF_FLOAT_TYPES));
            WF_TRY(i == SOURCE
                       ? wf_rows_of(in, options->row_length, &tensors[SOURCE])
                       : wf_check_length(names[i], arrays[i],
                                         i == RESULT ? wf_length(in) : tensors[SOURCE].shape[1]));
            WF_TRY(wf_check_apart(names[i == RESULT ? SOURCE : i], i == RESULT ? in : arrays[i],
                                  out, i <= RESULT));
        }
    }
    tensors[RESULT] = weft_tensor_of(out.view, out.type, 2, tensors[SOURCE].shape);
    tensors[WEIGHT] = wf_tensor_of(options->weight);
    tensors[BIAS] = wf_tensor_of(options->bias);
    return normalize(op, which, tensors, 1, options->epsilon);
}

static weft_status normalize_arrays(weft_queue *queue, kind which, weft_array out, weft_array in,
                                    const weft_norm_options *options) {
    static const weft_norm_options defaults;
    wf_op op;
    WF_TRY(wf_op_begin(&op, operation_names[which], queue));
    return wf_op_end(&op, check_and_normalize(&op, which, out, in, options ? options : &defaults));
}

weft_status weft_softmax(weft_queue *queue, weft_array out, weft_array in,
                         const weft_softmax_options *options) {
    weft_norm_options given = {0};
    if (options) {
        given = (weft_norm_options){options->row_length, .epsilon = options->scale};
        memcpy(given.reserved, options->reserved, sizeof given.reserved);
    }
    return normalize_arrays(queue, SOFTMAX, out, in, &given);
}

weft_status weft_layer_norm(weft_queue *queue, weft_array out, weft_array in,
                            const weft_norm_options *options) {
    return normalize_arrays(queue, LAYER_NORM, out, in, options);
}

weft_status weft_rms_norm(weft_queue *queue, weft_array out, weft_array in,
                          const weft_norm_options *options) {
    return normalize_arrays(queue, RMS_NORM, out, in, options);
}
