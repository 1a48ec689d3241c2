/* SPIR-V for Vulkan: the IR's own instructions are turned into SPIR-V's, and then all is written.
 */
#ifndef WEFT_COMPILER_SPIRV_SPIRV_H
#define WEFT_COMPILER_SPIRV_SPIRV_H

#include "compiler/passes/passes.h"

typedef struct wf_spirv {
    wf_ir *ir;
    const wf_target *target;
    unsigned variant;
    const wf_calling *calling;
    weft_features arithmetic;    /* the small types that the device computes with */
    wf_list decorations;         /* instructions whose operands are written as they are */
    bool as_words[WF_MAX_SLOTS]; /* a buffer of several types is declared once, as words */
    struct wf_spirv_view *views;
} wf_spirv;

/* Decorates an id, or with WF_DECORATE_MEMBER its first member. */
void wf_spirv_annotate(wf_spirv *spirv, uint32_t op, uint32_t count, const uint32_t *args);
#define WF_DECORATE(spirv, ...) wf_spirv_annotate(spirv, SpvOpDecorate, WF_WORDS(__VA_ARGS__))
#define WF_DECORATE_MEMBER(spirv, type, ...)                                                       \
    wf_spirv_annotate(spirv, SpvOpMemberDecorate, WF_WORDS(type, 0, __VA_ARGS__))

wf_id wf_spirv_variable(wf_ir *ir, SpvStorageClass space, wf_id type);

/* Unrolls each loop that has a constant number of rounds and no `break` or `continue`, if it asks
 * for that or, with `short_ones`, is short and has no hint. */
void wf_unroll_loops(wf_ir *ir, bool short_ones);
/* Leaves only the choices of a buffer that the device can make with an index. */
void wf_spirv_split_arrays(wf_spirv *spirv);
/* Turns places into access chains, and their guards into branches. */
void wf_spirv_raise_places(wf_spirv *spirv);
/* Keeps values of the small types outside `arithmetic` to loads, stores and conversions. */
void wf_spirv_widen(wf_ir *ir, weft_features arithmetic);

/* Calls `rewrite` on each instruction, with the label of the block that is open before it. That may
 * split the block, and returns the label that is open after it. */
void wf_spirv_rewrite(wf_ir *ir, wf_id (*rewrite)(void *, wf_inst *, wf_id), void *context);

#endif
