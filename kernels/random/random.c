/* Counter-based random numbers. */
#include "kernels/tensor/tensor.h"

#include <inttypes.h>

static weft_status check_call(const wf_op *op, const weft_tensor *out,
                              const weft_random_options *options) {
    const unsigned words = WF_TYPE_BIT(WEFT_TYPE_U32) | WF_TYPE_BIT(WEFT_TYPE_I32);
    WF_TRY(WF_CHECK_OPTIONS(options));
    if ((unsigned)options->distribution > WEFT_RANDOM_NORMAL) {
        return wf_fail(WEFT_ERROR_INVALID, "unknown distribution %d", (int)options->distribution);
    }
    if (options->first % 4 != 0) {
        return wf_fail(WEFT_ERROR_INVALID, "first is %" PRIu64 ", but must be a multiple of 4",
                       options->first);
    }
    const unsigned types = options->distribution == WEFT_RANDOM_BITS ? words : WF_FLOAT_TYPES;
    WF_TRY(wf_check_output("the output", out, types | WF_WITH_LENGTH));
    return wf_check_arithmetic(op, out->type);
}

static weft_status generate(wf_op *op, weft_tensor out, const weft_random_options *options) {
    WF_TRY(check_call(op, &out, options));
    WF_TRY(wf_stage_output(op, &out, WF_STRIDED_FORM, false));
    const wf_strided whole = wf_strided_of(&out);
    const uint64_t count = wf_count(&out), limit = wf_piece_length(op, &whole.array, 1);
    for (uint64_t first = 0; first < count; first += limit) {
        const uint64_t counter = (options->first + first) / 4, size = wf_min(count - first, limit);
        const uint32_t push[] = {(uint32_t)options->seed, (uint32_t)(options->seed >> 32),
                                 (uint32_t)counter, (uint32_t)(counter >> 32), (uint32_t)size};
        const wf_strided part = wf_strided_part(whole, first, size);
        const wf_launch launch = {
            .file = "random/random.comp",
            .defines = {{"DISTRIBUTION", options->distribution}},
            .group_size = wf_group_size(op, 256),
            .access = wf_has_quads(&part) ? WF_WIDE_RAGGED : WF_NARROW,
            .strided = &part,
            .array_count = 1,
            .push = push,
            .push_size = sizeof push,
            .length = out.length,
            .length_passed = first,
        };
        WF_TRY(wf_op_launch(op, &launch, weft_grid1(wf_divide_up(size, 8ULL * launch.group_size))));
    }
    return WEFT_OK;
}

weft_status weft_tensor_random(weft_queue *queue, weft_tensor out,
                               const weft_random_options *options) {
    static const weft_random_options defaults;
    wf_op op;
    WF_TRY(wf_op_begin(&op, "random", queue));
    return wf_op_end(&op, generate(&op, out, options ? options : &defaults));
}
