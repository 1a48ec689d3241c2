#include "kernels/sort/sort.h"

#define KEY_TYPES                                                                                  \
    (WF_TYPE_BIT(WEFT_TYPE_U32) | WF_TYPE_BIT(WEFT_TYPE_I32) | WF_TYPE_BIT(WEFT_TYPE_F32) |        \
     WF_TYPE_BIT(WEFT_TYPE_U64) | WF_TYPE_BIT(WEFT_TYPE_I64) | WF_TYPE_BIT(WEFT_TYPE_F64))
#define UNSIGNED_KEY_TYPES (WF_TYPE_BIT(WEFT_TYPE_U32) | WF_TYPE_BIT(WEFT_TYPE_U64))

wf_launch wf_sort_launch(const wf_sort *sort) {
    return (wf_launch){
        .defines = {{"KEY_WORDS", wf_words_in(sort->in.keys)},
                    {"VALUE_WORDS", wf_words_in(sort->in.values)},
                    {"FLOATS", (WF_TYPE_BIT(sort->in.keys.type) & WF_FLOAT_TYPES) != 0}},
        .value_type = WEFT_TYPE_U32,
    };
}

weft_status wf_sort_scratch(const wf_sort *sort, wf_records *scratch) {
    *scratch = (wf_records){0};
    WF_TRY(wf_op_scratch(sort->op, sort->in.keys.type, sort->length, &scratch->keys));
    return wf_words_in(sort->in.values)
               ? wf_op_scratch(sort->op, sort->in.values.type, sort->length, &scratch->values)
               : WEFT_OK;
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
    s.flip[0] = s.flip[1] = options->descending ? UINT32_MAX : 0;
    if (!(WF_TYPE_BIT(keys.type) & UNSIGNED_KEY_TYPES)) {
        s.flip[wf_words_in(keys) - 1] ^= 1U << 31;
    }
    return wf_merging_pays(&s) ? wf_merge_sort(&s) : wf_radix_sort(&s);
}

weft_status weft_sort(weft_queue *queue, weft_array out, weft_array keys,
                      const weft_sort_options *options) {
    static const weft_sort_options defaults;
    wf_op op;
    WF_TRY(wf_op_begin(&op, "sort", queue));
    return wf_op_end(&op, sort(&op, out, keys, options ? options : &defaults));
}
