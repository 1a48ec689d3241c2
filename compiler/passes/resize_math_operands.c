/* Gives some instructions of GLSL.std.450 operands of 32 bits, where other widths go wrong.
 *
 * A determinant, a length or a cross product takes several steps. In f16, each step would round or
 * overflow, so they are computed in f32 and rounded once. The exponent of ldexp() may have 64 bits,
 * which C's function and some drivers would truncate, so it is clamped first. */
#include "compiler/passes/passes.h"

#define MAX_EXPONENT 4096 /* any larger one overflows, or underflows, for every float */

static bool takes_several_steps(uint32_t operation) {
    return operation == GLSLstd450Determinant || operation == GLSLstd450MatrixInverse ||
           (operation >= GLSLstd450Length && operation <= GLSLstd450Refract);
}

/* A scalar, vector or matrix type of the same shape as `type`. */
static wf_id with_scalar(wf_ir *ir, wf_id type, wf_id scalar) {
    const wf_inst *shape = wf_def(ir, type);
    if (shape->op != SpvOpTypeVector && shape->op != SpvOpTypeMatrix) {
        return scalar;
    }
    wf_id part = with_scalar(ir, shape->args[0], scalar);
    return wf_intern(ir, shape->op, 0, WF_WORDS(part, shape->args[1]));
}

static wf_id convert_floats(wf_ir *ir, wf_id value, uint32_t width) {
    wf_id type = with_scalar(ir, wf_def(ir, value)->type, wf_float_type(ir, width));
    if (type == wf_def(ir, value)->type) {
        return value;
    }
    if (wf_def(ir, type)->op != SpvOpTypeMatrix) {
        return wf_build(ir, SpvOpFConvert, type, value);
    }
    wf_inst *matrix = wf_create(ir, SpvOpCompositeConstruct, type, wf_part_count(ir, type), NULL);
    for (uint32_t n = 0; n < matrix->count; n++) {
        matrix->args[n] = convert_floats(ir, wf_extract(ir, value, n), width);
    }
    return wf_insert(ir, matrix);
}

static void compute_in_f32(wf_ir *ir, wf_inst *inst) {
    wf_id type = with_scalar(ir, inst->type, wf_float_type(ir, 32));
    wf_inst *wide = wf_create(ir, inst->op, type, inst->count, inst->args);
    wide->flags = inst->flags;
    for (uint32_t n = 1; n < inst->count; n++) {
        wide->args[n] = convert_floats(ir, inst->args[n], 32);
    }
    wf_replace(ir, inst, convert_floats(ir, wf_insert(ir, wide), 16));
}

static wf_id narrow_exponent(wf_ir *ir, wf_id exponent) {
    wf_id type = wf_def(ir, exponent)->type;
    wf_id low = wf_splat_bits(ir, type, (uint64_t)-MAX_EXPONENT);
    wf_id high = wf_splat_bits(ir, type, MAX_EXPONENT);
    wf_id clamped = wf_build(ir, WF_OP_GLSL, type, GLSLstd450SClamp, exponent, low, high);
    return wf_build(ir, SpvOpSConvert, with_scalar(ir, type, wf_int_type(ir, 32)), clamped);
}

bool wf_resize_math_operands(wf_ir *ir) {
    bool changed = false;
    WF_EACH(inst, ir->body) {
        if (inst->op != WF_OP_GLSL) {
            continue;
        }
        wf_update_operands(ir, inst);
        wf_set_cursor(ir, inst);
        if (takes_several_steps(inst->args[0]) && wf_scalar_width(ir, inst->type) == 16) {
            compute_in_f32(ir, inst);
            changed = true;
        } else if (inst->args[0] == GLSLstd450Ldexp && wf_width_of(ir, inst->args[2]) == 64) {
            inst->args[2] = narrow_exponent(ir, inst->args[2]);
            changed = true;
        }
    }
    wf_update_all_operands(ir);
    return changed;
}
