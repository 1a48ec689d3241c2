/* ESSL 3.10 and WGSL cannot say NoContraction, and their drivers simplify float arithmetic as if it
 * were on real numbers. llvmpipe folds `x * 0` and `0 / x` even under NoContraction. This pass
 * leaves them nothing to simplify: it passes operands through an exclusive or with a zero that is
 * known only at run time. Each operand position has a zero of its own, so that the two sides of
 * `x - x` look unrelated. */
#include "compiler/passes/helpers.h"

#include <math.h>

enum { RESULT = 3 }; /* the position of a result, after those of up to three operands */

/* A group count is never 0 in a kernel that runs. */
static wf_id runtime_zero(wf_ir *ir, uint32_t position) {
    if (position == RESULT) {
        wf_id first = runtime_zero(ir, 0);
        return wf_binary(ir, SpvOpIAdd, first, runtime_zero(ir, 1));
    }
    wf_id groups = wf_builtin(ir, SpvBuiltInNumWorkgroups, position);
    return wf_one_if_less(ir, groups, wf_uint(ir, 1));
}

typedef struct hider {
    wf_ir *ir;
    wf_id zeros[RESULT + 1]; /* made on first use, at the start of the kernel */
} hider;

/* A zero of an integer scalar or vector type. */
static wf_id zero_for(hider *h, uint32_t position, wf_id type) {
    wf_ir *ir = h->ir;
    if (!h->zeros[position]) {
        wf_inst *here = wf_set_cursor(ir, ir->body.first->next);
        h->zeros[position] = runtime_zero(ir, position);
        wf_set_cursor(ir, here);
    }
    wf_id zero = wf_resize(ir, h->zeros[position], wf_scalar_width(ir, type));
    return wf_splat(ir, type, zero);
}

/* Whether a value is a constant with no zero, infinity or NaN, such as `1 / float(3)`. A driver
 * needs to see those to fold them, and learns nothing from them that IEEE 754 does not allow. */
static bool is_ordinary_constant(const wf_ir *ir, wf_id value, int depth) {
    const wf_inst *inst = wf_def(ir, value);
    if (inst->op == SpvOpConstant) {
        uint64_t bits = wf_constant_bits(ir, value);
        return wf_type_of(ir, value)->op == SpvOpTypeInt
                   ? bits != 0
                   : isnormal(wf_float_value(bits, wf_width_of(ir, value)));
    }
    bool ordinary = depth > 0 && (inst->op == SpvOpConstantComposite || inst->op == SpvOpFDiv ||
                                  inst->op == SpvOpConvertSToF || inst->op == SpvOpConvertUToF ||
                                  inst->op == SpvOpCompositeConstruct || inst->op == SpvOpFNegate);
    for (uint32_t n = 0; ordinary && n < inst->count; n++) {
        ordinary = is_ordinary_constant(ir, inst->args[n], depth - 1);
    }
    return ordinary;
}

/* Whether it is a float scalar or vector, and the device has integers of its width. */
static bool can_hide(const hider *h, wf_id value) {
    const wf_inst *type = wf_type_of(h->ir, value);
    const wf_inst *scalar = type->op == SpvOpTypeVector ? wf_def(h->ir, type->args[0]) : type;
    return scalar->op == SpvOpTypeFloat &&
           (scalar->args[0] == 32 ||
            h->ir->target->features &
                (scalar->args[0] == 64 ? WEFT_FEATURE_INT64 : WEFT_FEATURE_INT16));
}

static wf_id hide(hider *h, wf_id value, uint32_t position) {
    wf_ir *ir = h->ir;
    if (!can_hide(h, value) || is_ordinary_constant(ir, value, 3)) {
        return value;
    }
    wf_id type = wf_type_shaped_like(ir, wf_int_type(ir, wf_width_of(ir, value)), value);
    wf_id bits = wf_build(ir, SpvOpBitcast, type, value);
    bits = wf_binary(ir, SpvOpBitwiseXor, bits, zero_for(h, position, type));
    return wf_build(ir, SpvOpBitcast, wf_def(ir, value)->type, bits);
}

/* A driver would turn `!(a < b)` into `a >= b`, which differs for NaN. */
static wf_id hide_condition(hider *h, wf_id condition) {
    wf_ir *ir = h->ir;
    wf_id type = wf_type_shaped_like(ir, wf_int_type(ir, 32), condition);
    wf_id number = wf_select(ir, condition, wf_splat_bits(ir, type, 1), wf_zero(ir, type));
    return wf_compare(ir, SpvOpINotEqual, number, zero_for(h, 0, type));
}

static bool is_comparison(const wf_inst *inst) {
    return inst->op >= SpvOpFOrdEqual && inst->op <= SpvOpFUnordGreaterThanEqual;
}

/* Drivers cancel these against their inverses, as in `exp(log(x))`. */
static bool is_elementary_function(const wf_inst *inst) {
    return inst->op == WF_OP_GLSL && inst->args[0] >= GLSLstd450Sin &&
           inst->args[0] <= GLSLstd450InverseSqrt;
}

static bool is_precise(const wf_inst *inst) {
    return inst->flags & WF_PRECISE &&
           (inst->op == SpvOpFAdd || inst->op == SpvOpFSub || inst->op == SpvOpFMul ||
            inst->op == SpvOpFDiv || inst->op == SpvOpVectorTimesScalar || inst->op == SpvOpDot ||
            wf_is_glsl(inst, GLSLstd450Fma));
}

static bool is_precise_conversion(const wf_inst *inst) {
    return inst->flags & WF_PRECISE && (inst->op == SpvOpConvertSToF ||
                                        inst->op == SpvOpConvertUToF || inst->op == SpvOpFConvert);
}

bool wf_hide_float_operands(wf_ir *ir) {
    hider h = {.ir = ir};
    bool changed = false;
    WF_EACH(inst, ir->body) {
        wf_update_operands(ir, inst);
        bool converts = is_precise_conversion(inst);
        if (!is_precise(inst) && !converts &&
            !(ir->strict_math && (is_comparison(inst) || is_elementary_function(inst)))) {
            continue;
        }
        wf_set_cursor(ir, inst);
        wf_inst *copy = wf_create(ir, inst->op, inst->type, inst->count, inst->args);
        for (uint32_t first = inst->op == WF_OP_GLSL, n = first; !converts && n < inst->count;
             n++) {
            copy->args[n] = hide(&h, inst->args[n], n - first);
        }
        copy->flags = ir->target->cross_compiler ? 0 : inst->flags;
        wf_id result = wf_insert_unfolded(ir, inst, copy);
        /* Under `strict_math`, arithmetic that uses the result hides it, but a conversion back does
         * not. */
        wf_replace(ir, inst,
                   is_comparison(inst)            ? hide_condition(&h, result)
                   : ir->strict_math && !converts ? result
                                                  : hide(&h, result, RESULT));
        changed = true;
    }
    wf_update_all_operands(ir);
    return changed;
}
