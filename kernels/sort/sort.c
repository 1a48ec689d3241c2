#include "kernels/sort/sort.h"

#define KEY_TYPES                                                                                  \
    (WF_TYPE_BIT(WEFT_TYPE_U32) | WF_TYPE_BIT(WEFT_TYPE_I32) | WF_TYPE_BIT(WEFT_TYPE_F32) |        \
     WF_TYPE_BIT(WEFT_TYPE_U64) | WF_TYPE_BIT(WEFT_TYPE_I64) | WF_TYPE_BIT(WEFT_TYPE_F64))

wf_key_order wf_order_of(weft_type type, bool descending, uint32_t first_bit, uint32_t bit_count) {
    const uint32_t bits = 8 * (uint32_t)weft_type_size(type);
    const uint64_t sign = 1ULL << (bits - 1);
    const uint64_t flip = (descending ? sign | (sign - 1) : 0) ^
                          (wf_is(type, WF_FLOAT_TYPES | WF_SIGNED_TYPES) ? sign : 0);
    return (wf_key_order){{(uint32_t)flip, (uint32_t)(flip >> 32)},
                          first_bit,
                          bit_count ? bit_count : bits - first_bit};
}

wf_launch wf_sort_launch(weft_type type, wf_key_order order) {
    const int64_t bits = 8 * (int64_t)weft_type_size(type);
    return (wf_launch){
        .defines = {{"KEY_BITS", bits},
                    {"KEY_WORDS", bits == 64 ? 2 : 1},
                    {"FLOATS", wf_is(type, WF_FLOAT_TYPES)},
                    {"RANGED", order.bit_count < bits}},
        .value_type = WEFT_TYPE_U32,
    };
}

wf_launch wf_records_launch(const wf_sort *sort) {
    wf_launch launch = wf_sort_launch(sort->type, sort->order);
    wf_add_define(&launch, "VALUE_WORDS", wf_words_in(sort->in.values));
    launch.length = sort->device_length;
    return launch;
}

weft_status wf_sort_scratch(const wf_sort *sort, wf_records *scratch) {
    *scratch = (wf_records){0};
    WF_TRY(wf_op_scratch(sort->op, sort->in.keys.type, sort->length, &scratch->keys));
    return wf_words_in(sort->in.values)
               ? wf_op_scratch(sort->op, sort->in.values.type, sort->length, &scratch->values)
               : WEFT_OK;
}

weft_status wf_sort_records(const wf_sort *sort) {
    const size_t kept = sort->op->scratch_count;
    WF_TRY(wf_merging_pays(sort) ? wf_merge_sort(sort) : wf_radix_sort(sort));
    wf_op_release_scratch(sort->op, kept);
    return WEFT_OK;
}

static weft_status check_records(wf_records out, wf_records in) {
    WF_TRY(wf_check_array("the array of keys", in.keys, KEY_TYPES));
    WF_TRY(wf_check_array("the output", out.keys, WF_TYPE_BIT(in.keys.type)));
    WF_TRY(wf_check_length("the output", out.keys, wf_length(in.keys)));
    WF_TRY(wf_check_apart("the array of keys", in.keys, out.keys, true));
    if (!in.values.view.buffer && !out.values.view.buffer) {
        return WEFT_OK;
    }
    WF_TRY(wf_check_array("values", in.values, KEY_TYPES));
    WF_TRY(wf_check_array("values_out", out.values, WF_TYPE_BIT(in.values.type)));
    WF_TRY(wf_check_length("values", in.values, wf_length(in.keys)));
    WF_TRY(wf_check_length("values_out", out.values, wf_length(in.keys)));
    WF_TRY(wf_check_apart("values", in.values, out.values, true));
    /* All input is read before any output is written, so only the outputs can clash. */
    return wf_check_apart("values_out", out.values, out.keys, false);
}

static weft_status sort(wf_op *op, weft_array out, weft_array keys,
                        const weft_sort_options *options) {
    WF_TRY(WF_CHECK_OPTIONS(options));
    wf_sort s = {.op = op, .in = {keys, options->values}, .out = {out, options->values_out}};
    WF_TRY(check_records(s.out, s.in));
    s.length = wf_length(keys);
    if (s.length == 0) {
        return WEFT_OK;
    }
    s.type = keys.type;
    s.order = wf_order_of(keys.type, options->descending, 0, 0);
    return wf_sort_records(&s);
}

weft_status weft_sort(weft_queue *queue, weft_array out, weft_array keys,
                      const weft_sort_options *options) {
    static const weft_sort_options defaults;
    wf_op op;
    WF_TRY(wf_op_begin(&op, "sort", queue));
    return wf_op_end(&op, sort(&op, out, keys, options ? options : &defaults));
}
