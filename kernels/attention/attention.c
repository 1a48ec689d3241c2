/* Checks the operands of an attention, and cuts them into parts that fit the device's bindings. */
#include "kernels/attention/attention.h"

#include <inttypes.h>
#include <math.h>

#define INDEX_TYPES (WF_TYPE_BIT(WEFT_TYPE_U32) | WF_TYPE_BIT(WEFT_TYPE_I32))
#define MAX_HEAD_SIZE 256
#define MAX_POSITIONS (1U << 30)
#define PIECE 16 /* bytes that the kernels read at once */

static const char *const names[] = {"q", "k", "v", "the output", "key_counts", "pages", "the bias"};

/* ---- Checks ---- */

static weft_status check_head_size(uint64_t size) {
    if (size == 0 || size % 8 != 0 || size > MAX_HEAD_SIZE) {
        return wf_fail(size ? WEFT_ERROR_UNSUPPORTED : WEFT_ERROR_INVALID,
                       "the head size must be a multiple of 8, from 8 to %d", MAX_HEAD_SIZE);
    }
    return WEFT_OK;
}

/* Checks an operand, and puts axes of one element before its own until it has `rank`. */
static weft_status check_operand(wf_attention *a, int i, unsigned types, uint32_t rank) {
    weft_tensor *tensor = &a->operands[i];
    if (i > WF_RESULTS && !wf_is_given(tensor)) {
        return WEFT_OK;
    }
    WF_TRY((i == WF_RESULTS ? wf_check_output : wf_check_tensor)(names[i], tensor, types));
    if (tensor->rank > rank) {
        return wf_fail(WEFT_ERROR_INVALID, "%s has the shape %s, but may have at most %u %s",
                       names[i], wf_describe_shape(tensor).text, rank, rank > 1 ? "axes" : "axis");
    }
    uint64_t shape[] = {1, 1, 1, 1};
    for (uint32_t axis = 0; axis < tensor->rank; axis++) {
        shape[rank - tensor->rank + axis] = tensor->shape[axis];
    }
    *tensor = weft_tensor_broadcast(*tensor, rank, shape);
    return WEFT_OK;
}

static weft_status check_operands(wf_attention *a) {
    for (int i = WF_QUERIES; i <= WF_RESULTS; i++) {
        unsigned types = i == WF_VALUES ? WF_TYPE_BIT(a->operands[WF_KEYS].type) : WF_SINGLE_TYPES;
        WF_TRY(check_operand(a, i, types, 4));
    }
    WF_TRY(check_operand(a, WF_COUNTS, INDEX_TYPES, 1));
    WF_TRY(check_operand(a, WF_PAGES, INDEX_TYPES, 2));
    return check_operand(a, WF_BIAS, WF_SINGLE_TYPES | WF_BOOL_TYPES, 4);
}

/* Finds the shape that each operand is broadcast to, and the number of keys. */
static weft_status check_shapes(wf_attention *a, weft_tensor *wanted) {
    const uint64_t *out = a->operands[WF_RESULTS].shape, *k = a->operands[WF_KEYS].shape;
    const weft_tensor *pages = &a->operands[WF_PAGES];
    const uint64_t batch = out[WF_BATCH], heads = out[WF_HEAD], size = out[WF_COLUMN];
    const uint64_t blocks = pages->rank ? pages->shape[1] : 1, keys = blocks * k[WF_POSITION];
    WF_TRY(check_head_size(size));
    if (heads > 0 && keys > 0 && (k[WF_HEAD] == 0 || heads % k[WF_HEAD] != 0)) {
        return wf_fail(WEFT_ERROR_INVALID,
                       "q has %" PRIu64 " heads, which is no multiple of k's %" PRIu64, heads,
                       k[WF_HEAD]);
    }
    if (wf_max(wf_max(blocks, k[WF_POSITION]), wf_max(keys, out[WF_POSITION])) > MAX_POSITIONS) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED, "a sequence may have at most 2^30 queries and keys");
    }
    a->key_count = (uint32_t)keys;
    a->queries_left = (uint32_t)out[WF_POSITION];
    wanted[WF_QUERIES] = wanted[WF_RESULTS] = a->operands[WF_RESULTS];
    wanted[WF_KEYS] = wanted[WF_VALUES] = (weft_tensor){
        .rank = 4, .shape = {pages->rank ? k[WF_BATCH] : batch, k[WF_HEAD], k[WF_POSITION], size}};
    wanted[WF_COUNTS] = (weft_tensor){.rank = 1, .shape = {batch}};
    wanted[WF_PAGES] = (weft_tensor){.rank = 2, .shape = {batch, blocks}};
    wanted[WF_BIAS] = (weft_tensor){.rank = 4, .shape = {batch, heads, out[WF_POSITION], keys}};
    for (int i = 0; i < WF_OPERAND_COUNT; i++) {
        weft_tensor wide = a->operands[i];
        WF_TRY(wide.rank ? wf_check_input(names[i], &wide, WF_ALL_TYPES, &wanted[i]) : WEFT_OK);
    }
    return WEFT_OK;
}

/* ---- Staging ---- */

static bool is_readable(const weft_tensor *tensor, int i) {
    const uint64_t size = weft_type_size(tensor->type), unit = i <= WF_RESULTS ? PIECE : 1;
    bool fine = tensor->offset % unit == 0;
    for (uint32_t axis = 0; axis < tensor->rank; axis++) {
        int64_t stride = tensor->strides[axis];
        bool dense = axis + 1 == tensor->rank && (i <= WF_RESULTS || i == WF_PAGES);
        fine &= tensor->shape[axis] == 1 ||
                (dense ? stride == 1 : stride >= 0 && (uint64_t)stride * size % unit == 0);
    }
    return fine;
}

/* A copy is made before the broadcast, so that it repeats nothing but a row's elements. */
static weft_status stage(wf_op *op, wf_attention *a, const weft_tensor *wanted) {
    weft_tensor *out = &a->operands[WF_RESULTS];
    for (int i = 0; i < WF_OPERAND_COUNT; i++) {
        weft_tensor *in = &a->operands[i];
        if (i == WF_RESULTS || !in->rank) {
            continue;
        }
        if (i < WF_RESULTS && in->shape[WF_COLUMN] == 1) {
            in->shape[WF_COLUMN] = out->shape[WF_COLUMN];
            in->strides[WF_COLUMN] = 0;
        }
        WF_TRY(wf_stage_input(op, in, is_readable(in, i) ? WF_ANY_FORM : WF_COPIED_FORM));
        WF_TRY(wf_keep_apart(op, in, out, false));
        *in = weft_tensor_broadcast(*in, wanted[i].rank, wanted[i].shape);
    }
    return wf_stage_output(op, out, is_readable(out, WF_RESULTS) ? WF_ANY_FORM : WF_COPIED_FORM,
                           false);
}

/* ---- Parts ---- */

static bool is_cached(int i) {
    return i == WF_KEYS || i == WF_VALUES;
}

static bool has_axis(const wf_attention *a, int i, uint32_t axis) {
    if (is_cached(i)) {
        return axis == WF_HEAD || (axis == WF_BATCH && !a->operands[WF_PAGES].rank);
    }
    return a->operands[i].rank == 4 || (a->operands[i].rank && axis == WF_BATCH);
}

/* Returns the first operand that no binding holds, or WF_OPERAND_COUNT. */
static int find_oversized(const wf_op *op, const wf_attention *a) {
    int i = 0;
    while (i < WF_OPERAND_COUNT &&
           (!a->operands[i].rank ||
            wf_reach_of(&a->operands[i]).span <=
                wf_piece_length(op, &(weft_array){.type = a->operands[i].type}, 1))) {
        i++;
    }
    return i;
}

/* Heads are cut between key heads, or else within the last one. */
static wf_attention half_of(const wf_attention *a, uint32_t axis, bool second) {
    const uint64_t key_heads = a->operands[WF_KEYS].shape[WF_HEAD];
    const bool by_key_heads = axis == WF_HEAD && key_heads > 1;
    const uint64_t units = by_key_heads ? key_heads : a->operands[WF_RESULTS].shape[axis];
    const uint64_t first = second ? units / 2 : 0, count = second ? units - first : units / 2;
    wf_attention half = *a;
    for (int i = 0; i < WF_OPERAND_COUNT; i++) {
        if (has_axis(a, i, axis) && a->operands[i].shape[axis] > 1) {
            uint64_t each = a->operands[i].shape[axis] / units;
            wf_narrow(&half.operands[i], axis, first * each, count * each);
        }
    }
    half.queries_left -= axis == WF_POSITION ? (uint32_t)first : 0;
    return half;
}

static weft_status run_parts(wf_op *op, const wf_attention *a) {
    const int i = find_oversized(op, a);
    if (i == WF_OPERAND_COUNT) {
        return wf_run_attention(op, a);
    }
    const weft_tensor *tensor = &a->operands[i];
    uint32_t best = WF_BATCH;
    uint64_t longest = 0;
    for (uint32_t axis = WF_BATCH; axis < WF_COLUMN; axis++) {
        uint64_t reach =
            has_axis(a, i, axis) ? (tensor->shape[axis] - 1) * wf_stride_size(tensor, axis) : 0;
        best = reach > longest ? axis : best;
        longest = wf_max(longest, reach);
    }
    if (longest == 0) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED,
                       "one head of %s spans more than a binding of this device", names[i]);
    }
    for (int second = 0; second < 2; second++) {
        const wf_attention half = half_of(a, best, second);
        WF_TRY(run_parts(op, &half));
    }
    return WEFT_OK;
}

/* ---- Entry points ---- */

static weft_status attend(wf_op *op, weft_tensor out, weft_tensor q, weft_tensor k, weft_tensor v,
                          const weft_tensor_attention_options *options) {
    WF_TRY(WF_CHECK_OPTIONS(options));
    wf_attention a = {
        .operands = {q, k, v, out, options->key_counts, options->pages, options->bias},
        .window = (uint32_t)wf_min(options->window, MAX_POSITIONS),
        .causal = options->causal,
    };
    weft_tensor wanted[WF_OPERAND_COUNT];
    WF_TRY(check_operands(&a));
    WF_TRY(check_shapes(&a, wanted));
    a.scale = options->scale ? *options->scale : 1 / sqrt((double)wanted->shape[WF_COLUMN]);
    if (!(fabs(a.scale) < 1e30)) {
        return wf_fail(WEFT_ERROR_INVALID, "the scale must be a number below 1e30");
    }
    if (wf_count(&out) == 0) {
        return WEFT_OK;
    }
    if (a.key_count == 0 || wf_count(&k) == 0) {
        return weft_tensor_map(op->queue, &out, 1, "0", NULL, 0);
    }
    WF_TRY(stage(op, &a, wanted));
    return run_parts(op, &a);
}

weft_status weft_tensor_attention(weft_queue *queue, weft_tensor out, weft_tensor q, weft_tensor k,
                                  weft_tensor v, const weft_tensor_attention_options *options) {
    static const weft_tensor_attention_options defaults;
    wf_op op;
    WF_TRY(wf_op_begin(&op, "attention", queue));
    return wf_op_end(&op, attend(&op, out, q, k, v, options ? options : &defaults));
}

static weft_status attend_arrays(wf_op *op, const weft_array *arrays,
                                 const weft_attention_options *options) {
    if (!options) {
        return wf_fail(WEFT_ERROR_INVALID, "it needs options, which give the sizes");
    }
    for (int i = WF_QUERIES; i <= WF_RESULTS; i++) {
        WF_TRY(wf_check_array(names[i], arrays[i],
                              i == WF_QUERIES ? WF_SINGLE_TYPES : WF_TYPE_BIT(arrays->type)));
    }
    for (int i = WF_QUERIES; i < WF_RESULTS; i++) {
        WF_TRY(wf_check_apart(names[i], arrays[i], arrays[WF_RESULTS], false));
    }
    WF_TRY(wf_check_length(names[WF_VALUES], arrays[WF_VALUES], wf_length(arrays[WF_KEYS])));
    WF_TRY(wf_check_length(names[WF_RESULTS], arrays[WF_RESULTS], wf_length(arrays[WF_QUERIES])));
    WF_TRY(WF_CHECK_OPTIONS(options));
    WF_TRY(check_head_size(options->head_size));
    weft_tensor t[WF_RESULTS + 1];
    for (int i = WF_QUERIES; i <= WF_RESULTS; i++) {
        uint64_t heads = 0, rows = is_cached(i) ? options->keys : options->queries;
        WF_TRY(wf_count_matrices(arrays[i], rows, options->head_size, &heads));
        t[i] = weft_tensor_of(arrays[i].view, arrays[i].type,
                              WEFT_SHAPE(heads, rows, options->head_size));
    }
    const weft_tensor_attention_options dense = {options->scale, .causal = options->causal};
    return attend(op, t[WF_RESULTS], t[WF_QUERIES], t[WF_KEYS], t[WF_VALUES], &dense);
}

weft_status weft_attention(weft_queue *queue, weft_array out, weft_array q, weft_array k,
                           weft_array v, const weft_attention_options *options) {
    wf_op op;
    WF_TRY(wf_op_begin(&op, "attention", queue));
    return wf_op_end(&op, attend_arrays(&op, (const weft_array[]){q, k, v, out}, options));
}
