/* CUDA promises correctly rounded quotients, square roots and fused products, and the front end
 * marks those as precise. Vulkan promises none of them, and OpenCL only the last.
 *
 * GPUs fuse, but approximate the other two, which this pass refines with fused steps. Drivers on
 * CPUs divide and take roots exactly, but round a fused product twice, so there it builds that.
 *
 * A precise Exp2 must be within 2 ulp, as the instructions of NVIDIA and AMD are. */
#include "compiler/passes/helpers.h"

#include <math.h>

/* Arithmetic on one scalar float type, which no driver may regroup. */
typedef struct floats {
    wf_ir *ir;
    wf_id type, bits_type;
    uint32_t width;
    int digits;
} floats;

typedef struct pair {
    wf_id high, low;
} pair;

static wf_id number(const floats *f, double value) {
    return wf_constant(f->ir, f->type, wf_float_bits(value, f->width));
}

static wf_id binary(const floats *f, uint32_t op, wf_id a, wf_id b) {
    return wf_precise(f->ir, wf_binary(f->ir, op, a, b));
}

static wf_id fused(const floats *f, wf_id a, wf_id b, wf_id c) {
    return wf_precise(f->ir, wf_build(f->ir, WF_OP_GLSL, f->type, GLSLstd450Fma, a, b, c));
}

/* Gives c - a * b. */
static wf_id residual(const floats *f, wf_id a, wf_id b, wf_id c) {
    return fused(f, wf_build(f->ir, SpvOpFNegate, f->type, a), b, c);
}

static wf_id magnitude(const floats *f, wf_id x) {
    return wf_build(f->ir, WF_OP_GLSL, f->type, GLSLstd450FAbs, x);
}

static wf_id is_positive(const floats *f, wf_id x) {
    return wf_compare(f->ir, SpvOpFOrdGreaterThan, x, number(f, 0));
}

static wf_id is_under_one(const floats *f, wf_id x) {
    return wf_compare(f->ir, SpvOpFOrdLessThan, x, number(f, 1));
}

static wf_id bits_of(const floats *f, wf_id x) {
    return wf_build(f->ir, SpvOpBitcast, f->bits_type, x);
}

static wf_id from_bits(const floats *f, wf_id bits) {
    return wf_build(f->ir, SpvOpBitcast, f->type, bits);
}

/* Refining turns infinity into NaN and can lose the sign of zero. `rough` has those right. */
static wf_id unless_special(const floats *f, wf_id refined, wf_id rough) {
    return wf_select(f->ir, is_positive(f, magnitude(f, refined)), refined, rough);
}

/* ---- GPUs ---- */

/* Markstein's method. It is exact if the reciprocal is correctly rounded. With the bias it is also
 * exact where a first reciprocal that is up to 3 ulp off leads to another, as trying every such
 * pair of floats shows. The scale keeps the reciprocal and the residual normal if the quotient is.
 */
static wf_id quotient(const floats *f, wf_id a, wf_id b) {
    wf_id small = is_under_one(f, magnitude(f, binary(f, SpvOpFMul, a, b)));
    wf_id scale = wf_select(f->ir, small, number(f, ldexp(1, 2 * f->digits)), number(f, 0.25));
    a = binary(f, SpvOpFMul, a, scale);
    b = binary(f, SpvOpFMul, b, scale);
    wf_id rough = binary(f, SpvOpFDiv, number(f, 1), b);
    wf_id error = residual(f, b, rough, number(f, 1));
    error = binary(f, SpvOpFAdd, error, number(f, ldexp(1, 6 - 2 * f->digits)));
    wf_id inverse = fused(f, rough, error, rough);
    wf_id first = binary(f, SpvOpFMul, a, inverse);
    wf_id refined = fused(f, residual(f, b, first, a), inverse, first);
    return unless_special(f, refined, binary(f, SpvOpFMul, a, rough));
}

/* A step of Newton's method that falls short gives the result or the number below it. Tuckerman's
 * test tells which. The scale keeps the residuals normal. */
static wf_id square_root(const floats *f, wf_id given) {
    wf_ir *ir = f->ir;
    wf_id small = is_under_one(f, given);
    wf_id x = wf_select(ir, small, binary(f, SpvOpFMul, given, number(f, ldexp(1, 4 * f->digits))),
                        given);
    wf_id inverse = wf_build(ir, WF_OP_GLSL, f->type, GLSLstd450InverseSqrt, x);
    wf_id under = binary(f, SpvOpFMul, inverse, number(f, 1 - ldexp(1, 4 - f->digits)));
    wf_id slope = binary(f, SpvOpFMul, inverse, number(f, 0.5 - 0x1p-13));
    wf_id first = binary(f, SpvOpFMul, x, under);
    wf_id low = fused(f, residual(f, first, first, x), slope, first);
    wf_id high = from_bits(f, wf_binary_by(ir, SpvOpIAdd, bits_of(f, low), 1));
    wf_id root = wf_select(ir, is_positive(f, residual(f, low, high, x)), high, low);
    root =
        wf_select(ir, small, binary(f, SpvOpFMul, root, number(f, ldexp(1, -2 * f->digits))), root);
    /* Zero and infinity are their own roots. */
    wf_id doubled = binary(f, SpvOpFAdd, magnitude(f, given), magnitude(f, given));
    return wf_select(ir, wf_compare(ir, SpvOpFOrdEqual, doubled, given), given, root);
}

/* Sums Taylor's series for what is left of x once its nearest integer is taken off. The library
 * passes a fraction, unless the result is about to overflow or underflow. */
static wf_id power_of_two(const floats *f, wf_id x) {
    enum { DEGREE = 7, BIAS = 127, LIMIT = 126 };
    wf_ir *ir = f->ir;
    wf_id whole = wf_build(ir, WF_OP_GLSL, f->type, GLSLstd450RoundEven, x);
    wf_id rest = binary(f, SpvOpFSub, x, whole), sum = number(f, 0);
    for (int n = DEGREE; n >= 0; n--) {
        wf_id term = binary(f, SpvOpFMul, sum, rest);
        sum = binary(f, SpvOpFAdd, term, number(f, pow(M_LN2, n) / tgamma(n + 1)));
    }
    wf_id exponent = wf_build(ir, SpvOpConvertFToS, f->bits_type, whole);
    exponent = wf_binary_by(ir, SpvOpIAdd, exponent, BIAS);
    sum = binary(f, SpvOpFMul, sum,
                 from_bits(f, wf_binary_by(ir, SpvOpShiftLeftLogical, exponent, 23)));
    wf_id inside = wf_compare(ir, SpvOpFOrdLessThan, magnitude(f, x), number(f, LIMIT));
    wf_id low = wf_compare(ir, SpvOpFOrdLessThan, x, number(f, 0));
    wf_id outside = wf_select(ir, low, number(f, 0), binary(f, SpvOpFMul, x, number(f, INFINITY)));
    return wf_select(ir, inside, sum, outside);
}

/* ---- CPUs ---- */

static pair exact_sum(const floats *f, wf_id a, wf_id b) {
    wf_id sum = binary(f, SpvOpFAdd, a, b), from_b = binary(f, SpvOpFSub, sum, a);
    wf_id rest_of_a = binary(f, SpvOpFSub, a, binary(f, SpvOpFSub, sum, from_b));
    return (pair){sum, binary(f, SpvOpFAdd, rest_of_a, binary(f, SpvOpFSub, b, from_b))};
}

static pair split(const floats *f, wf_id x) {
    uint64_t unit = 1ULL << (f->digits + 1) / 2;
    wf_id raised = wf_binary_by(f->ir, SpvOpIAdd, bits_of(f, x), unit / 2);
    wf_id high = from_bits(f, wf_binary_by(f->ir, SpvOpBitwiseAnd, raised, ~(unit - 1)));
    return (pair){high, binary(f, SpvOpFSub, x, high)};
}

/* Dekker's method. */
static pair exact_product(const floats *f, wf_id a, wf_id b) {
    pair u = split(f, a), v = split(f, b);
    wf_id product = binary(f, SpvOpFMul, a, b);
    wf_id rest = wf_build(f->ir, SpvOpFNegate, f->type, product);
    for (int n = 0; n < 4; n++) {
        wf_id term = binary(f, SpvOpFMul, n & 2 ? u.low : u.high, n & 1 ? v.low : v.high);
        rest = binary(f, SpvOpFAdd, rest, term);
    }
    return (pair){product, rest};
}

/* Truncates a sum, and sets its last bit if that lost anything. */
static wf_id round_to_odd(const floats *f, pair sum) {
    wf_ir *ir = f->ir;
    wf_id bits = bits_of(f, sum.high);
    wf_id signs = wf_binary(ir, SpvOpBitwiseXor, bits, bits_of(f, sum.low));
    bits = wf_binary(ir, SpvOpISub, bits,
                     wf_binary_by(ir, SpvOpShiftRightLogical, signs, f->width - 1));
    wf_id odd = from_bits(f, wf_binary_by(ir, SpvOpBitwiseOr, bits, 1));
    return wf_select(ir, is_positive(f, magnitude(f, sum.low)), odd, sum.high);
}

/* Boldo and Melquiond's method, which needs a product that is far from the ends of the range. */
static wf_id fused_product(const floats *f, wf_id a, wf_id b, wf_id c) {
    pair product = exact_product(f, a, b), sum = exact_sum(f, c, product.high);
    wf_id rest = round_to_odd(f, exact_sum(f, sum.low, product.low));
    return unless_special(f, binary(f, SpvOpFAdd, sum.high, rest), sum.high);
}

static wf_id expand(wf_ir *ir, wf_inst *inst) {
    const wf_inst *type = inst->flags & WF_PRECISE && inst->type ? wf_def(ir, inst->type) : NULL;
    if (!type || type->op != SpvOpTypeFloat || type->args[0] < 32) {
        return 0;
    }
    uint32_t width = type->args[0];
    const floats f = {ir, inst->type, wf_int_type(ir, width), width, width == 32 ? 24 : 53};
    if (wf_is_glsl(inst, GLSLstd450Exp2)) {
        return ir->target->precise_exp2 || width != 32 ? 0 : power_of_two(&f, inst->args[1]);
    }
    bool cpu = ir->target->cpu;
    bool wanted = cpu ? wf_is_glsl(inst, GLSLstd450Fma)
                      : inst->op == SpvOpFDiv || wf_is_glsl(inst, GLSLstd450Sqrt);
    if (!wanted || (width == 64 && !(cpu && ir->target->features & WEFT_FEATURE_INT64))) {
        return 0;
    }
    return cpu                     ? fused_product(&f, inst->args[1], inst->args[2], inst->args[3])
           : inst->op == SpvOpFDiv ? quotient(&f, inst->args[0], inst->args[1])
                                   : square_root(&f, inst->args[1]);
}

bool wf_round_correctly(wf_ir *ir) {
    return wf_expand_each(ir, expand);
}
