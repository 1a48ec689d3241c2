/* An expression together with its operands, as a map evaluates it, or a reduction on its way in. */
#ifndef WEFT_KERNELS_FUSION_H
#define WEFT_KERNELS_FUSION_H

#include "kernels/expression/expression.h"
#include "kernels/tensor/tensor.h"

#define WF_MAX_FUSED (WEFT_MAX_OPERANDS + 1) /* a reduction adds its input */

typedef struct wf_fusion {
    wf_expression expression;
    const weft_tensor_operand *operands;
    uint32_t first_binding; /* of the operands, each of which has one, used or not */
    size_t word_count;
    bool is_plain; /* as in wf_generator */
    wf_bytes key;  /* all that the generated text depends on */
    wf_variable variables[WF_MAX_FUSED];
    weft_array tables[WF_MAX_FUSED];
    uint32_t
        words[WEFT_MAX_PUSH_SIZE / 4 + 2 * WEFT_MAX_AXES + 1]; /* scalars, and tables' shapes */
} wf_fusion;

/* Checks the operands' names and types, and settles the types of the expression, whose results have
 * those of `outs`. Free `key` afterwards, whatever this returns. */
weft_status wf_fusion_init(wf_fusion *fusion, const char *text, const weft_tensor_operand *operands,
                           size_t count, const weft_tensor *outs, size_t out_count);
/* Takes the scalars and the tables, and gives each other operand as a tensor of the shape of
 * `like`. Those of scalars and tables are absent. None overlaps an output, unless `in_place` allows
 * it. */
weft_status wf_fusion_take(wf_op *op, wf_fusion *fusion, const weft_tensor *like,
                           const weft_tensor *outs, size_t out_count, bool in_place,
                           weft_tensor *tensors);
/* For operands that are all scalars, or whose arrays the caller binds itself. */
weft_status wf_fusion_take_scalars(const wf_op *op, wf_fusion *fusion);

/* What to bind for operand i, whose tensor is dense or fits a binding. */
static inline wf_strided wf_fusion_array(const wf_fusion *fusion, size_t i,
                                         const weft_tensor *tensor) {
    return fusion->variables[i].table_rank ? (wf_strided){.array = fusion->tables[i]}
                                           : wf_strided_of(tensor);
}

/* Appends the operands' declarations and these, whose members are r0, r1, ... for the results:
 *     Values evaluate(uint i)
 *     Quads evaluate4(uint first, uint step, uint end, bool whole)    `end` counts unless `whole`
 */
weft_status wf_fusion_write(const wf_fusion *fusion, wf_bytes *text);

/* Puts the operand's name before the message of a failure. */
weft_status wf_blame_operand(const char *name, weft_status status);

/* Evaluates a fusion into `tensors`, which has its outputs and then those of wf_fusion_take(), with
 * room for one more (map/map.c). */
weft_status wf_map(wf_op *op, wf_fusion *fusion, weft_tensor *tensors);

#endif
