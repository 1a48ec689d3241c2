/* Sorts along an axis of a tensor. Rows that suit no group are sorted as one array, and then again
 * by their row numbers. */
#include "kernels/index/index.h"
#include "kernels/sort/sort.h"

#include <inttypes.h>

/* ---- Long rows ---- */

static uint32_t bits_to_count(uint64_t count) {
    return (uint32_t)__builtin_ctzll(wf_power_of_two_up(count));
}

static wf_records records_of(const weft_tensor *keys, const weft_tensor *values) {
    return (wf_records){wf_array_of(keys), wf_array_of(values)};
}

/* A key's tag has its row number above its column. */
static weft_status write_tags(wf_op *op, const wf_row_sort *s, const weft_tensor *tags) {
    const weft_tensor rows = weft_tensor_reshape(*tags, WEFT_SHAPE(s->rows, s->row_length));
    const weft_tensor_operand operands[] = {weft_tensor_index("column", -1),
                                            weft_tensor_index("row", 0),
                                            {"shift", WEFT_OPERAND_SCALAR,
                                             .tensor.type = WEFT_TYPE_U32,
                                             .value = bits_to_count(s->row_length)}};
    return s->rows == 1 ? weft_tensor_map(op->queue, tags, 1, "column", operands, 1)
                        : weft_tensor_map(op->queue, &rows, 1, "u32(row) << shift | u32(column)",
                                          operands, WF_COUNT(operands));
}

static weft_status write_positions(wf_op *op, const wf_row_sort *s, const weft_tensor *tags) {
    const weft_tensor_operand operands[] = {
        weft_tensor_input("tag", weft_tensor_slice(*tags, -1, 0, s->kept, 1)),
        {"mask", WEFT_OPERAND_SCALAR, .tensor.type = WEFT_TYPE_U32,
         .value = (double)(wf_power_of_two_up(s->row_length) - 1)}};
    return weft_tensor_map(op->queue, &s->positions, 1, "tag & mask", operands, WF_COUNT(operands));
}

/* Whether the sort of arrays can write an output in place of a copy of the keys. */
static bool takes_all(const wf_row_sort *s, const weft_tensor *out, weft_type type) {
    return out->buffer && s->kept == s->row_length && wf_is_dense(out) &&
           weft_type_size(out->type) == weft_type_size(type);
}

static weft_status choose_target(wf_op *op, const wf_row_sort *s, const weft_tensor *out,
                                 weft_type type, weft_tensor *target) {
    *target = *out;
    target->type = type;
    return takes_all(s, out, type) ? WEFT_OK : wf_scratch_like(op, type, &s->keys, target);
}

static weft_status sort_long_rows(wf_op *op, wf_row_sort *s) {
    const uint32_t column_bits = bits_to_count(s->row_length), row_bits = bits_to_count(s->rows);
    const bool tagged = s->rows > 1 || s->positions.buffer;
    if (tagged && column_bits + row_bits > 32) {
        return wf_fail(WEFT_ERROR_UNSUPPORTED,
                       "%" PRIu64 " rows of %" PRIu64 " keys take more than 32 bits to count",
                       s->rows, s->row_length);
    }
    const weft_type words = weft_type_size(s->keys.type) == 8 ? WEFT_TYPE_U64 : WEFT_TYPE_U32;
    weft_tensor keys = s->keys, sorted, tags = {0};
    WF_TRY(wf_keep_apart(op, &keys, &s->positions, false));
    WF_TRY(wf_keep_apart(op, &keys, &s->out, true));
    WF_TRY(choose_target(op, s, &s->out, words, &sorted));
    if (keys.type != words || !wf_is_dense(&keys)) {
        WF_TRY(wf_keep_apart(op, &keys, &sorted, false));
        WF_TRY(wf_copy(op, &sorted, &keys));
        keys = sorted;
    }
    if (tagged) {
        const weft_tensor none = {0};
        WF_TRY(choose_target(op, s, s->rows == 1 ? &s->positions : &none, WEFT_TYPE_U32, &tags));
        WF_TRY(write_tags(op, s, &tags));
    }
    wf_sort by_key = {op,
                      records_of(&keys, &tags),
                      records_of(&sorted, &tags),
                      wf_count(&keys),
                      s->length,
                      s->type,
                      s->order};
    WF_TRY(wf_sort_records(&by_key));
    if (s->rows > 1) {
        const wf_records records = records_of(&tags, s->out.buffer ? &sorted : &s->out);
        const wf_sort by_row = {op,
                                records,
                                records,
                                by_key.length,
                                .type = WEFT_TYPE_U32,
                                .order = {.first_bit = column_bits, .bit_count = row_bits}};
        WF_TRY(wf_sort_records(&by_row));
    }
    if (s->out.buffer && sorted.buffer != s->out.buffer) {
        const weft_tensor first = weft_tensor_slice(sorted, -1, 0, s->kept, 1);
        WF_TRY(wf_copy(op, &s->out, &first));
    }
    return s->positions.buffer && tags.buffer != s->positions.buffer ? write_positions(op, s, &tags)
                                                                     : WEFT_OK;
}

/* ---- Calls ---- */

enum { KEYS, OUT, INDICES, VALUES_OUT, VALUES, TENSOR_COUNT };

static weft_status check_bits(const weft_tensor *keys, const weft_tensor_sort_options *options) {
    const uint64_t bits = 8 * weft_type_size(keys->type);
    if ((options->first_bit || options->bit_count) && !wf_is(keys->type, WF_INTEGER_TYPES)) {
        return wf_fail(WEFT_ERROR_INVALID, "a range of bits needs integer keys, not %s",
                       weft_type_name(keys->type));
    }
    if (options->first_bit + wf_max(options->bit_count, 1) > bits) {
        return wf_fail(WEFT_ERROR_INVALID, "the range of bits passes the %" PRIu64 " of %s", bits,
                       weft_type_name(keys->type));
    }
    return WEFT_OK;
}

static weft_status check_indices(const weft_tensor *indices, uint64_t length) {
    const uint64_t bits = 8 * weft_type_size(indices->type) - wf_is(indices->type, WF_SIGNED_TYPES);
    if (indices->buffer && bits_to_count(length) > bits) {
        return wf_fail(WEFT_ERROR_INVALID, "%s cannot hold the indices of %" PRIu64 " keys",
                       weft_type_name(indices->type), length);
    }
    return WEFT_OK;
}

/* Sets `like` to the shape that all the outputs have. */
static weft_status check_outputs(const weft_tensor *t, uint32_t axis, weft_tensor *like) {
    static const char *const names[] = {
        [OUT] = "the output", [INDICES] = "the tensor of indices", [VALUES_OUT] = "values_out"};
    const unsigned types[] = {[OUT] = WF_TYPE_BIT(t[KEYS].type),
                              [INDICES] = WF_INTEGER_TYPES,
                              [VALUES_OUT] = WF_ALL_TYPES};
    bool found = false;
    *like = t[KEYS];
    for (size_t i = OUT; i <= VALUES_OUT; i++) {
        if (!wf_is_given(&t[i]) && (i != VALUES_OUT || !wf_is_given(&t[VALUES]))) {
            continue;
        }
        WF_TRY(wf_check_output(names[i], &t[i], types[i] | WF_WITH_LENGTH));
        like->shape[axis] = found ? like->shape[axis] : wf_min(like->shape[axis], t[i].shape[axis]);
        found = true;
        WF_TRY(wf_check_shape(names[i], &t[i], like));
        for (size_t other = OUT; other < i; other++) {
            if (wf_may_overlap(&t[i], &t[other])) {
                return wf_fail(WEFT_ERROR_INVALID, "%s overlaps %s", names[i], names[other]);
            }
        }
    }
    return found ? check_indices(&t[INDICES], t[KEYS].shape[axis])
                 : wf_fail(WEFT_ERROR_INVALID, "it has no output");
}

/* One dense row of keys, with any values, is just what the sort of arrays takes. */
static bool are_arrays(const wf_row_sort *s, const weft_tensor *t) {
    bool are = s->rows == 1 && s->kept == s->row_length && t[OUT].buffer && !t[INDICES].buffer;
    for (size_t i = 0; i < TENSOR_COUNT; i++) {
        const size_t size = weft_type_size(t[i].type);
        are &= !t[i].buffer || (wf_is_dense(&t[i]) && (size == 4 || size == 8));
    }
    return are;
}

static weft_status sort_rows(wf_op *op, wf_row_sort *s, weft_tensor *t) {
    if (are_arrays(s, t)) {
        const wf_sort arrays = {op,
                                records_of(&t[KEYS], &t[VALUES]),
                                records_of(&t[OUT], &t[VALUES_OUT]),
                                s->row_length,
                                s->length,
                                s->type,
                                s->order};
        return wf_sort_records(&arrays);
    }
    s->keys = t[KEYS];
    s->out = t[OUT];
    s->keys.type = s->out.type = wf_bits_type(s->type);
    s->positions = t[INDICES];
    if (t[VALUES].buffer) {
        WF_TRY(wf_keep_apart(op, &t[VALUES], &t[OUT], false));
        WF_TRY(wf_keep_apart(op, &t[VALUES], &t[INDICES], false));
    }
    if (t[VALUES].buffer && !t[INDICES].buffer) {
        WF_TRY(wf_scratch_like(op, WEFT_TYPE_U32, &t[VALUES_OUT], &s->positions));
    }
    WF_TRY(wf_rows_suit_groups(op, s) ? wf_sort_in_groups(op, s) : sort_long_rows(op, s));
    t[VALUES].length = (weft_view){0};
    return t[VALUES].buffer ? wf_gather(op, t[VALUES_OUT], t[VALUES], s->positions, -1) : WEFT_OK;
}

static weft_status sort(wf_op *op, weft_tensor out, weft_tensor keys, int axis,
                        const weft_tensor_sort_options *options) {
    weft_tensor t[TENSOR_COUNT] = {keys, out, options->indices, options->values_out,
                                   options->values};
    weft_tensor like;
    wf_row_sort s = {.type = keys.type};
    uint32_t along = 0;
    WF_TRY(WF_CHECK_OPTIONS(options));
    WF_TRY(wf_check_tensor("the tensor of keys", &keys, WF_NUMBER_TYPES | WF_WITH_LENGTH));
    WF_TRY(wf_check_axis(&keys, axis, &along));
    WF_TRY(check_bits(&keys, options));
    WF_TRY(check_outputs(t, along, &like));
    if (t[VALUES_OUT].buffer) {
        WF_TRY(wf_check_input("values", &t[VALUES],
                              WF_TYPE_BIT(t[VALUES_OUT].type) | WF_WITH_LENGTH, &keys));
    }
    WF_TRY(wf_find_length(t, TENSOR_COUNT, &s.length));
    for (size_t i = OUT; i <= VALUES_OUT; i++) {
        WF_TRY(wf_check_length_apart(s.length, &t[i]));
    }
    if (wf_count(&like) == 0) {
        return WEFT_OK;
    }
    s.order = wf_order_of(keys.type, options->descending, options->first_bit, options->bit_count);
    s.row_length = keys.shape[along];
    s.rows = wf_count(&keys) / s.row_length;
    s.kept = like.shape[along];
    for (size_t i = 0; i < TENSOR_COUNT; i++) {
        t[i] = t[i].buffer ? wf_axis_last(t[i], along) : (weft_tensor){0};
        t[i].length = t[i].buffer ? s.length : t[i].length;
    }
    wf_order_axes(t, TENSOR_COUNT, 0, keys.rank - 1);
    return sort_rows(op, &s, t);
}

weft_status weft_tensor_sort(weft_queue *queue, weft_tensor out, weft_tensor keys, int axis,
                             const weft_tensor_sort_options *options) {
    static const weft_tensor_sort_options defaults;
    wf_op op;
    WF_TRY(wf_op_begin(&op, "sort", queue));
    return wf_op_end(&op, sort(&op, out, keys, axis, options ? options : &defaults));
}

weft_status weft_tensor_argsort(weft_queue *queue, weft_tensor indices, weft_tensor keys, int axis,
                                bool descending) {
    const weft_tensor_sort_options options = {.indices = indices, .descending = descending};
    wf_op op;
    WF_TRY(wf_op_begin(&op, "argsort", queue));
    return wf_op_end(&op, sort(&op, (weft_tensor){0}, keys, axis, &options));
}

weft_status weft_tensor_top_k(weft_queue *queue, weft_tensor values, weft_tensor indices,
                              weft_tensor in, int axis) {
    const weft_tensor_sort_options options = {.indices = indices, .descending = true};
    wf_op op;
    WF_TRY(wf_op_begin(&op, "top_k", queue));
    return wf_op_end(&op, sort(&op, values, in, axis, &options));
}
