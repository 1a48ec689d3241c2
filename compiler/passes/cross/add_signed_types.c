/* Gives signed operations operands and results of signed types. SPIR-V takes an integer's sign from
 * the operation, so the IR has only unsigned types; the cross compilers take it from the type.
 * Other passes expect unsigned types, so this one runs after all that build arithmetic. */
#include "compiler/passes/helpers.h"

static wf_id signed_type(wf_ir *ir, wf_id type) {
    const wf_inst *given = wf_def(ir, type);
    switch (given->op) {
    case SpvOpTypeInt:
        return wf_intern(ir, SpvOpTypeInt, 0, WF_WORDS(given->args[0], 1));
    case SpvOpTypeVector:
        return wf_vector_type(ir, signed_type(ir, given->args[0]), given->args[1]);
    case SpvOpTypeStruct:
        return wf_intern(
            ir, SpvOpTypeStruct, 0,
            WF_WORDS(signed_type(ir, given->args[0]), signed_type(ir, given->args[1])));
    default:
        return type;
    }
}

static wf_id cast(wf_ir *ir, wf_inst *before, wf_id value, wf_id type) {
    bool needless = wf_def(ir, value)->type == type;
    return needless
               ? value
               : wf_insert_unfolded(ir, before, wf_create(ir, SpvOpBitcast, type, WF_WORDS(value)));
}

static wf_id as_signed(wf_ir *ir, wf_inst *before, wf_id value) {
    return cast(ir, before, value, signed_type(ir, wf_def(ir, value)->type));
}

/* How many of its operands are to have signed types, like its result; 0 for an operation with no
 * sign. */
static uint32_t signed_operands(const wf_inst *inst) {
    switch (inst->op) {
    case SpvOpSNegate:
    case SpvOpSConvert:
    case SpvOpConvertSToF:
    case SpvOpConvertFToS:
    case SpvOpShiftRightArithmetic:
    case SpvOpBitFieldSExtract:
        return 1;
    case SpvOpSDiv:
    case SpvOpSMulExtended:
        return 2;
    default:
        return wf_is_glsl(inst, GLSLstd450SAbs) || wf_is_glsl(inst, GLSLstd450SSign) ||
                       wf_is_glsl(inst, GLSLstd450SMin) || wf_is_glsl(inst, GLSLstd450SMax) ||
                       wf_is_glsl(inst, GLSLstd450SClamp) || wf_is_glsl(inst, GLSLstd450FindSMsb) ||
                       wf_is_glsl(inst, GLSLstd450Ldexp) || wf_is_glsl(inst, GLSLstd450FrexpStruct)
                   ? inst->count - 1
                   : 0;
    }
}

/* Returns the result, cast back to unsigned. */
static wf_id compute_signed(wf_ir *ir, wf_inst *inst) {
    if (inst->op == SpvOpSwitch && ir->target->cross_compiler == WF_CROSS_COMPILER_SPIRV_CROSS) {
        inst->args[0] = as_signed(ir, inst->previous, inst->args[0]); /* before the merge */
    }
    if (!signed_operands(inst)) {
        return 0;
    }
    wf_inst *copy = wf_create(ir, inst->op, signed_type(ir, inst->type), inst->count, inst->args);
    for (uint32_t n = 0, first = inst->op == WF_OP_GLSL; n < signed_operands(inst); n++) {
        copy->args[first + n] = as_signed(ir, inst, inst->args[first + n]);
    }
    wf_link(&ir->body, inst, copy);
    const wf_inst *type = wf_def(ir, inst->type);
    if (type->op != SpvOpTypeStruct) {
        return cast(ir, inst, copy->id, inst->type);
    }
    wf_id first = cast(ir, inst, wf_extract(ir, copy->id, 0), type->args[0]);
    wf_id second = cast(ir, inst, wf_extract(ir, copy->id, 1), type->args[1]);
    return wf_build(ir, SpvOpCompositeConstruct, inst->type, first, second);
}

bool wf_add_signed_types(wf_ir *ir) {
    uint32_t bound = ir->bound;
    wf_expand_each(ir, compute_signed);
    return ir->bound != bound;
}
