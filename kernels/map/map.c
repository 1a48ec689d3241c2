/* Element-wise expressions on tensors. */
#include "kernels/map/map.h"

static weft_status write_kernel(const void *context, wf_bytes *text) {
    const wf_fusion *fusion = context;
    wf_bytes_printf(text, "#define EACH_RESULT(X)");
    for (size_t i = 0; i < fusion->expression.result_count; i++) {
        wf_bytes_printf(text, " X(result%zu, r%zu)", i, i);
    }
    for (size_t i = 0; i < fusion->expression.result_count; i++) {
        wf_bytes_printf(text,
                        "\n#define NAME result%zu\n#define BINDING %zu\n#define AS_ELEMENTS\n"
                        "#include \"common/output.glsl\"\n",
                        i, i);
    }
    return wf_fusion_write(fusion, text);
}

/* Wide access pays unless it would scatter the accesses of an array whose elements are neighbours.
 */
static wf_access choose_access(const wf_fusion *fusion, const wf_strided *arrays) {
    const size_t outs = fusion->expression.result_count;
    for (size_t i = 0; i < outs + fusion->expression.variable_count; i++) {
        const wf_layout *layout = &arrays[i].layout;
        bool in_order = layout->rank == 0 || (layout->strides[layout->rank - 1] == 1 &&
                                              wf_length(arrays[i].array) > 4096);
        bool streamed = arrays[i].array.view.buffer &&
                        (i < outs || (in_order && !fusion->variables[i - outs].table_rank));
        if (streamed &&
            (!wf_has_quads(&arrays[i]) || wf_is(arrays[i].array.type, WF_COMPLEX_TYPES))) {
            return WF_NARROW;
        }
    }
    return WF_WIDE;
}

weft_status wf_map_launch(const wf_op *op, const wf_fusion *fusion, const wf_map_piece *piece) {
    static const wf_knob knobs[] = {
        {"group_size", {32, 64, 128, 256, 512, 1024}}, {"quads", {1, 2, 4, 8}}, {0}};
    weft_type type = piece->arrays[0].array.type;
    uint32_t choice[] = {256, weft_type_size(type) <= 2 && !op->cpu ? 2 : 1};
    wf_op_tuned(op, knobs, type, 0, choice);
    uint32_t group_size = wf_group_size(op, choice[0]);
    bool fills_device = piece->count >= 16 * group_size * choice[1] * op->compute_units;
    uint32_t quads = fills_device ? choice[1] : 1;
    const wf_launch launch = {
        .file = "map/map.comp",
        .group_size = group_size,
        .constants = {quads},
        .access = choose_access(fusion, piece->arrays),
        .generator = {write_kernel, fusion, {fusion->key.data, fusion->key.size}, false},
        .strided = piece->arrays,
        .array_count = fusion->expression.result_count + fusion->expression.variable_count,
        .push = &piece->count,
        .push_size = sizeof piece->count,
        .words = fusion->words,
        .word_count = fusion->word_count,
        .length = piece->length,
        .length_passed = piece->length_passed,
    };
    return wf_op_launch(op, &launch,
                        weft_grid1(wf_divide_up(piece->count, 4 * quads * group_size)));
}

typedef struct map_call {
    const wf_fusion *fusion;
    weft_view length;
} map_call;

static weft_status map_part(wf_op *op, const weft_tensor *parts, void *context) {
    const map_call *call = context;
    const wf_expression *e = &call->fusion->expression;
    const size_t count = e->result_count + e->variable_count;
    wf_strided arrays[WEFT_MAX_RESULTS + WF_MAX_FUSED];
    arrays[0] = wf_strided_of(parts);
    for (size_t i = 1; i < count; i++) {
        arrays[i] = i < e->result_count
                        ? wf_strided_of(&parts[i])
                        : wf_fusion_array(call->fusion, i - e->result_count, &parts[i]);
    }
    const wf_map_piece piece = {arrays, (uint32_t)wf_count(parts), call->length,
                                call->length.buffer ? parts[count].offset : 0};
    return wf_map_launch(op, call->fusion, &piece);
}

weft_status wf_map(wf_op *op, wf_fusion *fusion, weft_tensor *tensors) {
    size_t count = fusion->expression.result_count + fusion->expression.variable_count;
    map_call call = {.fusion = fusion};
    WF_TRY(wf_find_length(tensors, count, &call.length));
    if (call.length.buffer) {
        for (size_t i = 0; i < fusion->expression.result_count; i++) {
            WF_TRY(wf_check_length_apart(call.length, &tensors[i]));
        }
        tensors[count++] = wf_axis_indices(tensors, 0);
    }
    wf_order_axes(tensors, count, 0, tensors[0].rank);
    return wf_each_part(op, tensors, count, map_part, &call);
}

static weft_status check_counts(const weft_tensor_operand *operands, size_t count) {
    if (count > WEFT_MAX_OPERANDS || (count != 0 && !operands)) {
        return wf_fail(WEFT_ERROR_INVALID, "the operands must be an array of at most %d",
                       WEFT_MAX_OPERANDS);
    }
    return WEFT_OK;
}

static weft_status check_outputs(const wf_op *op, const weft_tensor *outs, size_t count) {
    if (!outs || count - 1 >= WEFT_MAX_RESULTS) {
        return wf_fail(WEFT_ERROR_INVALID, "the outputs must be an array of 1 to %d",
                       WEFT_MAX_RESULTS);
    }
    for (size_t i = 0; i < count; i++) {
        WF_TRY(wf_check_output(i ? "a later output" : "the output", &outs[i],
                               WF_ALL_TYPES | WF_WITH_LENGTH));
        WF_TRY(wf_check_shape("a later output", &outs[i], outs));
        WF_TRY(wf_check_arithmetic(op, outs[i].type));
        for (size_t other = 0; other < i; other++) {
            if (wf_may_overlap(&outs[i], &outs[other])) {
                return wf_fail(WEFT_ERROR_INVALID, "two outputs overlap");
            }
        }
    }
    return WEFT_OK;
}

static weft_status map_tensors(wf_op *op, wf_fusion *fusion, const weft_tensor *outs,
                               size_t out_count, const char *text,
                               const weft_tensor_operand *operands, size_t count) {
    WF_TRY(check_outputs(op, outs, out_count));
    WF_TRY(check_counts(operands, count));
    WF_TRY(wf_fusion_init(fusion, text, operands, count, outs, out_count));
    weft_tensor tensors[WEFT_MAX_RESULTS + WF_MAX_FUSED + 1];
    for (size_t i = 0; i < out_count; i++) {
        tensors[i] = outs[i];
    }
    WF_TRY(wf_fusion_take(op, fusion, outs, outs, out_count, true, tensors + out_count));
    return wf_map(op, fusion, tensors);
}

weft_status weft_tensor_map(weft_queue *queue, const weft_tensor *outs, size_t out_count,
                            const char *expression, const weft_tensor_operand *operands,
                            size_t operand_count) {
    wf_op op;
    WF_TRY(wf_op_begin(&op, "map", queue));
    wf_fusion fusion;
    fusion.key = (wf_bytes){0};
    weft_status status =
        map_tensors(&op, &fusion, outs, out_count, expression, operands, operand_count);
    wf_bytes_free(&fusion.key);
    return wf_op_end(&op, status);
}

weft_status weft_tensor_map_types(const char *expression, const weft_tensor_operand *operands,
                                  size_t operand_count, weft_type types[WEFT_MAX_RESULTS],
                                  size_t *count) {
    WF_REQUIRE(types);
    WF_REQUIRE(count);
    WF_TRY(check_counts(operands, operand_count));
    wf_fusion fusion;
    weft_status status = wf_fusion_init(&fusion, expression, operands, operand_count, NULL, 0);
    status = status == WEFT_OK ? wf_expression_infer(&fusion.expression) : status;
    wf_bytes_free(&fusion.key);
    for (*count = 0; status == WEFT_OK && *count < fusion.expression.result_count; ++*count) {
        types[*count] = fusion.expression.results[*count];
    }
    return status;
}
