/* Signs, and what else both translators need. */
#include "compiler/passes/cross/common.h"

wf_id wf_signed_type(wf_ir *ir, wf_id type) {
    const wf_inst *given = wf_def(ir, type);
    switch (given->op) {
    case SpvOpTypeInt:
        return wf_intern(ir, SpvOpTypeInt, 0, WF_WORDS(given->args[0], 1));
    case SpvOpTypeVector:
        return wf_vector_type(ir, wf_signed_type(ir, given->args[0]), given->args[1]);
    case SpvOpTypeStruct:
        return wf_intern(
            ir, SpvOpTypeStruct, 0,
            WF_WORDS(wf_signed_type(ir, given->args[0]), wf_signed_type(ir, given->args[1])));
    default:
        return type;
    }
}

wf_id wf_put(wf_ir *ir, wf_inst *before, wf_inst *made) {
    wf_link(&ir->body, before, made);
    return made->id;
}

wf_id wf_cast(wf_ir *ir, wf_inst *before, wf_id value, wf_id type) {
    bool needless = wf_def(ir, value)->type == type;
    return needless ? value
                    : wf_put(ir, before, wf_create(ir, SpvOpBitcast, type, WF_WORDS(value)));
}

wf_id wf_as_signed(wf_ir *ir, wf_inst *before, wf_id value) {
    return wf_cast(ir, before, value, wf_signed_type(ir, wf_def(ir, value)->type));
}

bool wf_is_glsl(const wf_inst *inst, uint32_t operation) {
    return inst->op == WF_OP_GLSL && inst->args[0] == operation;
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

static void compute_signed(wf_ir *ir, wf_inst *inst) {
    wf_inst *copy =
        wf_create(ir, inst->op, wf_signed_type(ir, inst->type), inst->count, inst->args);
    for (uint32_t n = 0, first = inst->op == WF_OP_GLSL; n < signed_operands(inst); n++) {
        copy->args[first + n] = wf_as_signed(ir, inst, inst->args[first + n]);
    }
    wf_link(&ir->body, inst, copy);
    const wf_inst *type = wf_def(ir, inst->type);
    if (type->op != SpvOpTypeStruct) {
        wf_replace(ir, inst, wf_cast(ir, inst, copy->id, inst->type));
        return;
    }
    wf_id first = wf_cast(ir, inst, wf_extract(ir, copy->id, 0), type->args[0]);
    wf_id second = wf_cast(ir, inst, wf_extract(ir, copy->id, 1), type->args[1]);
    wf_replace(ir, inst, wf_build(ir, SpvOpCompositeConstruct, inst->type, first, second));
}

wf_id wf_splat_bits(wf_ir *ir, wf_id type, uint64_t bits) {
    wf_id one = wf_constant(ir, wf_scalar_type(ir, type), bits);
    uint32_t count = wf_part_count(ir, type);
    return count ? wf_insert(ir, wf_create(ir, SpvOpCompositeConstruct, type, count,
                                           (wf_id[]){one, one, one, one}))
                 : one;
}

/* A loop of exchanges. Returns the label of the block that follows it. */
static wf_id loop_atomic(wf_ir *ir, wf_inst *inst, wf_id label) {
    wf_id header = wf_label(ir);
    wf_id merge = wf_label(ir);
    wf_id body = wf_label(ir);
    wf_id again = wf_label(ir);
    wf_id zero = wf_zero(ir, inst->type);
    wf_build(ir, SpvOpBranch, 0, header);
    wf_start_block(ir, header);
    wf_inst *expected = wf_create(ir, SpvOpPhi, inst->type, WF_WORDS(zero, label, zero, again));
    wf_link(&ir->body, inst, expected);
    wf_build(ir, SpvOpLoopMerge, 0, merge, again, SpvLoopControlMaskNone);
    wf_build(ir, SpvOpBranch, 0, body);
    wf_start_block(ir, body);
    wf_id keeps = wf_compare(ir, inst->op == SpvOpAtomicSMin ? SpvOpSLessThan : SpvOpSGreaterThan,
                             expected->id, inst->args[3]);
    wf_id wanted = wf_select(ir, keeps, expected->id, inst->args[3]);
    wf_id seen = expected->args[2] =
        wf_build(ir, SpvOpAtomicCompareExchange, inst->type, inst->args[0], inst->args[1],
                 inst->args[2], wf_uint(ir, 0), wanted, expected->id);
    wf_id done = wf_compare(ir, SpvOpIEqual, seen, expected->id);
    wf_build(ir, SpvOpBranchConditional, 0, done, merge, again);
    wf_start_block(ir, again);
    wf_build(ir, SpvOpBranch, 0, header);
    wf_start_block(ir, merge);
    wf_replace(ir, inst, seen);
    return merge;
}

static wf_id adapt(void *context, wf_inst *inst, wf_id label) {
    const wf_spirv *spirv = context;
    wf_ir *ir = spirv->ir;
    wf_refresh(ir, inst);
    wf_seek(ir, inst);
    wf_id value = wf_onward_expand(ir, inst);
    if (value) {
        wf_replace(ir, inst, value);
        return label;
    }
    if (spirv->target->onward == WF_ONWARD_WEBGPU && wf_naga_expand(ir, inst)) {
        return label;
    }
    if (inst->op == SpvOpAtomicSMin || inst->op == SpvOpAtomicSMax) {
        return loop_atomic(ir, inst, label);
    }
    if (signed_operands(inst)) {
        compute_signed(ir, inst);
    } else if (inst->op == SpvOpSwitch && spirv->target->onward == WF_ONWARD_GLSL) {
        inst->args[0] = wf_as_signed(ir, inst->previous, inst->args[0]); /* before the merge */
    }
    return label;
}

void wf_spirv_adapt_onward(wf_spirv *spirv) {
    wf_spirv_rewrite(spirv->ir, adapt, spirv);
    if (spirv->target->onward == WF_ONWARD_WEBGPU) {
        wf_naga_adapt_flow(spirv->ir);
    }
}
