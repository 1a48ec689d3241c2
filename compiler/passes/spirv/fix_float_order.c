/* Vulkan lets a driver regroup float arithmetic, and assume that no value is NaN or infinite. So
 * `(x + c) - c` may become `x`, and `x * 0` or `x - x` may become 0. NoContraction forbids that,
 * but it forbids fusing too. This pass therefore fuses products with their sums itself, and then
 * marks the arithmetic as NoContraction, and conversions that round, which a driver would cancel
 * against a conversion back. For `strict_math` it also asks for SignedZeroInfNanPreserve. */
#include "compiler/passes/passes.h"

static bool is_cooperative(const wf_ir *ir, const wf_inst *inst) {
    return wf_def(ir, inst->type)->op == WF_OP_TYPE_COOPERATIVE;
}

static bool is_fusible_product(const wf_inst *inst) {
    return (inst->op == SpvOpFMul || inst->op == SpvOpVectorTimesScalar) &&
           !(inst->flags & WF_PRECISE);
}

static wf_id negated_if(wf_ir *ir, bool negate, wf_id value) {
    return negate ? wf_build(ir, SpvOpFNegate, wf_def(ir, value)->type, value) : value;
}

/* Turns a sum or a difference, whose operand `side` is a product, into an Fma. */
static void fuse(wf_ir *ir, wf_inst *sum, uint32_t side) {
    wf_inst *product = wf_def(ir, sum->args[side]);
    wf_set_cursor(ir, sum);
    wf_id factor = product->args[1];
    if (product->op == SpvOpVectorTimesScalar) {
        factor = wf_splat(ir, sum->type, factor);
    }
    bool subtracts = sum->op == SpvOpFSub;
    wf_id first = negated_if(ir, subtracts && side == 1, product->args[0]);
    wf_id addend = negated_if(ir, subtracts && side == 0, sum->args[1 - side]);
    sum->op = WF_OP_GLSL;
    sum->count = 4;
    sum->args = wf_ir_alloc(ir, sum->count, sizeof *sum->args);
    sum->args[0] = GLSLstd450Fma;
    sum->args[1] = first;
    sum->args[2] = factor;
    sum->args[3] = addend;
    sum->flags |= WF_PRECISE;
    wf_unlink(&ir->body, product);
}

static bool is_basic_arithmetic(const wf_inst *inst) {
    return inst->op == SpvOpFAdd || inst->op == SpvOpFSub || inst->op == SpvOpFMul ||
           inst->op == SpvOpFDiv || inst->op == SpvOpFRem || inst->op == SpvOpFMod ||
           inst->op == SpvOpVectorTimesScalar;
}

static bool is_rounding_conversion(const wf_ir *ir, const wf_inst *inst) {
    return inst->op == SpvOpConvertSToF || inst->op == SpvOpConvertUToF ||
           (inst->op == SpvOpFConvert &&
            wf_width_of(ir, inst->id) < wf_width_of(ir, inst->args[0]));
}

static bool is_sum_of_products(const wf_inst *inst) {
    return (inst->op >= SpvOpMatrixTimesScalar && inst->op <= SpvOpDot) ||
           (inst->op == WF_OP_GLSL && inst->args[0] == GLSLstd450Fma);
}

bool wf_fix_float_order(wf_ir *ir) {
    const uint32_t *uses = wf_count_uses(ir);
    WF_EACH(inst, ir->body) {
        if ((inst->op != SpvOpFAdd && inst->op != SpvOpFSub) || inst->flags & WF_PRECISE ||
            is_cooperative(ir, inst)) {
            continue;
        }
        for (uint32_t side = 2; side-- > 0;) {
            if (is_fusible_product(wf_def(ir, inst->args[side])) && uses[inst->args[side]] == 1) {
                fuse(ir, inst, side);
                break;
            }
        }
    }
    /* Under `strict_math` alone, the kernel's own fma(), dot() and matrix products stay with the
     * driver, so that their inner loops cost no more than before. */
    bool products_too = ir->float_controls.preserve_specials;
    bool changed = false;
    WF_EACH(inst, ir->body) {
        if (inst->type && !is_cooperative(ir, inst) &&
            (is_basic_arithmetic(inst) || is_rounding_conversion(ir, inst) ||
             (products_too && is_sum_of_products(inst)))) {
            inst->flags |= WF_PRECISE;
        }
        changed |= (inst->flags & WF_PRECISE) != 0;
    }
    WF_EACH(type, ir->globals) {
        if (ir->strict_math && type->op == SpvOpTypeFloat) {
            ir->float_controls.preserve_specials |= ir->target->preserves_specials & type->args[0];
            changed = true;
        }
    }
    return changed;
}
