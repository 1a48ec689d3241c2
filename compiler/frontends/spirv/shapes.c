/* The rules of types that the validator does not check: those that depend on the values of
 * specialization constants, those within OpSpecConstantOp and, in its older versions, those of
 * subgroup operations, dot products and casts of pointers. */
#include "compiler/frontends/spirv/reader.h"
#include "compiler/ir/opcodes.h"

enum { ROWS = 2, COLUMNS = 3 }; /* operands of a cooperative matrix's type */

static bool is_cooperative(const wf_inst *type) {
    return type->op == WF_OP_TYPE_COOPERATIVE;
}

/* The type that the indices from `args[first]` on lead to, or 0. */
static wf_id follow(const wf_ir *ir, wf_id type, const wf_inst *inst, uint32_t first) {
    for (uint32_t n = first; n < inst->count; n++) {
        if (inst->args[n] >= wf_part_count(ir, type) && !is_cooperative(wf_def(ir, type))) {
            return 0;
        }
        type = wf_part_type(ir, type, inst->args[n]);
    }
    return type;
}

static bool product_fits(const wf_ir *ir, const wf_inst *inst) {
    const uint32_t *a = wf_type_of(ir, inst->args[0])->args;
    const uint32_t *b = wf_type_of(ir, inst->args[1])->args;
    const uint32_t *c = wf_type_of(ir, inst->args[2])->args;
    const uint32_t *d = wf_def(ir, inst->type)->args;
    return a[COLUMNS] == b[ROWS] && a[ROWS] == c[ROWS] && b[COLUMNS] == c[COLUMNS] &&
           c[ROWS] == d[ROWS] && c[COLUMNS] == d[COLUMNS];
}

static bool matrices_agree(const wf_ir *ir, const wf_inst *inst) {
    const wf_inst *result = wf_def(ir, inst->type);
    for (uint32_t n = 0; n < inst->count; n++) {
        const wf_inst *type =
            inst->args[n] && wf_arg_is_id(inst, n) ? wf_type_of(ir, inst->args[n]) : result;
        if (is_cooperative(type) && (type->args[ROWS] != result->args[ROWS] ||
                                     type->args[COLUMNS] != result->args[COLUMNS])) {
            return false;
        }
    }
    return true;
}

/* ---- Subgroup operations ---- */

static uint32_t scalar_op(const wf_ir *ir, wf_id type) {
    return wf_def(ir, type)->op == SpvOpTypeVector ? wf_def(ir, wf_scalar_type(ir, type))->op
                                                   : wf_def(ir, type)->op;
}

static bool subgroup_types_fit(wf_ir *ir, uint32_t op, wf_id value, wf_id result) {
    wf_id boolean = wf_bool_type(ir);
    wf_id ballot = wf_vector_type(ir, wf_int_type(ir, 32), 4);
    uint32_t scalar = scalar_op(ir, value);
    bool plain = scalar == SpvOpTypeBool || scalar == SpvOpTypeInt || scalar == SpvOpTypeFloat;
    switch (op) {
    case SpvOpGroupNonUniformElect:
        return result == boolean;
    case SpvOpGroupNonUniformAll:
    case SpvOpGroupNonUniformAny:
        return value == boolean && result == boolean;
    case SpvOpGroupNonUniformAllEqual:
        return plain && result == boolean;
    case SpvOpGroupNonUniformBallot:
        return value == boolean && result == ballot;
    case SpvOpGroupNonUniformInverseBallot:
    case SpvOpGroupNonUniformBallotBitExtract:
        return value == ballot && result == boolean;
    case SpvOpGroupNonUniformBallotBitCount:
    case SpvOpGroupNonUniformBallotFindLSB:
    case SpvOpGroupNonUniformBallotFindMSB:
        return value == ballot && wf_def(ir, result)->op == SpvOpTypeInt;
    case SpvOpGroupNonUniformFAdd:
    case SpvOpGroupNonUniformFMul:
    case SpvOpGroupNonUniformFMin:
    case SpvOpGroupNonUniformFMax:
        return value == result && scalar == SpvOpTypeFloat;
    default:
        if (op < SpvOpGroupNonUniformIAdd || op > SpvOpGroupNonUniformLogicalXor) {
            return value == result && plain;
        }
        return value == result &&
               scalar == (op < SpvOpGroupNonUniformLogicalAnd ? SpvOpTypeInt : SpvOpTypeBool);
    }
}

/* (scope, a reduction's literal, the value, integers) */
static bool subgroup_fits(wf_ir *ir, const wf_inst *inst) {
    uint32_t at = wf_arg_is_id(inst, 1) ? 1 : 2;
    wf_id value = at < inst->count ? wf_def(ir, inst->args[at])->type : inst->type;
    bool valid = subgroup_types_fit(ir, inst->op, value, inst->type);
    bool partitioned =
        at == 2 && inst->args[1] > SpvGroupOperationClusteredReduce; /* by a ballot */
    for (uint32_t n = at + 1; n < inst->count && !partitioned; n++) {
        valid &= wf_type_of(ir, inst->args[n])->op == SpvOpTypeInt;
    }
    return valid;
}

/* ---- Any instruction ---- */

static bool is_malformed(wf_ir *ir, const wf_inst *inst) {
    if (inst->op >= SpvOpSDot && inst->op <= SpvOpSUDotAccSat) {
        wf_id type = wf_def(ir, inst->args[0])->type;
        return type != wf_def(ir, inst->args[1])->type || scalar_op(ir, type) != SpvOpTypeInt ||
               wf_def(ir, inst->type)->op != SpvOpTypeInt;
    }
    if (inst->op == SpvOpBitcast) {
        const wf_inst *from = wf_type_of(ir, inst->args[0]);
        const wf_inst *to = wf_def(ir, inst->type);
        return from != to && (from->op == SpvOpTypePointer || to->op == SpvOpTypePointer ||
                              from->size != to->size);
    }
    return wf_kind_of(inst->op) == WF_KIND_SUBGROUP && inst->op != WF_OP_COOPERATIVE_MUL_ADD &&
           !subgroup_fits(ir, inst);
}

static bool fits(const wf_ir *ir, const wf_inst *inst) {
    const wf_inst *result = wf_def(ir, inst->type);
    switch (inst->op) {
    case SpvOpCompositeExtract:
        return follow(ir, wf_def(ir, inst->args[0])->type, inst, 1) == inst->type;
    case SpvOpCompositeInsert:
        return wf_def(ir, inst->args[1])->type == inst->type &&
               follow(ir, inst->type, inst, 2) == wf_def(ir, inst->args[0])->type;
    case WF_OP_COOPERATIVE_MUL_ADD:
        return product_fits(ir, inst);
    case SpvOpCompositeConstruct:
        if (result->op == SpvOpTypeArray) {
            return inst->count == wf_part_count(ir, inst->type);
        }
        break;
    default:
        break;
    }
    return !is_cooperative(result) || matrices_agree(ir, inst);
}

void wf_check_shapes(wf_ir *ir, const wf_inst *inst) {
    if (is_malformed(ir, inst)) {
        wf_ir_fail(ir, WEFT_ERROR_INVALID, "invalid SPIR-V: Op%s has the wrong types",
                   wf_op_name(inst->op));
    }
    if (inst->type && !fits(ir, inst)) {
        wf_ir_fail(ir, WEFT_ERROR_INVALID,
                   "the operands of Op%s do not fit together with these specialization constants",
                   wf_op_name(inst->op));
    }
}

/* ---- OpSpecConstantOp ---- */

static bool is_plain(const wf_inst *type) {
    return type->op == SpvOpTypeBool || type->op == SpvOpTypeInt || type->op == SpvOpTypeFloat ||
           type->op == SpvOpTypeVector;
}

static bool shuffle_fits(const wf_ir *ir, const wf_inst *inst) {
    uint32_t components = 0;
    for (uint32_t n = 0; n < 2; n++) {
        const wf_inst *type = wf_type_of(ir, inst->args[n]);
        if (type->op != SpvOpTypeVector || type->args[0] != wf_scalar_type(ir, inst->type)) {
            return false;
        }
        components += type->args[1];
    }
    for (uint32_t n = 2; n < inst->count; n++) {
        if (inst->args[n] >= components && inst->args[n] != UINT32_MAX) {
            return false;
        }
    }
    return wf_def(ir, inst->type)->op == SpvOpTypeVector &&
           inst->count - 2 == wf_part_count(ir, inst->type);
}

static bool operands_fit(const wf_ir *ir, const wf_inst *inst) {
    if (inst->op == SpvOpCompositeExtract || inst->op == SpvOpCompositeInsert) {
        return true; /* wf_check_shapes() has seen to these */
    }
    if (inst->op == SpvOpVectorShuffle) {
        return shuffle_fits(ir, inst);
    }
    if (inst->op == SpvOpSelect) {
        const wf_inst *condition = wf_type_of(ir, inst->args[0]);
        return wf_def(ir, inst->args[1])->type == inst->type &&
               wf_def(ir, inst->args[2])->type == inst->type && is_plain(condition) &&
               wf_def(ir, wf_scalar_type(ir, condition->id))->op == SpvOpTypeBool;
    }
    for (uint32_t n = 0; n < inst->count; n++) {
        const wf_inst *type = wf_type_of(ir, inst->args[n]);
        if (!is_plain(type) || wf_part_count(ir, type->id) != wf_part_count(ir, inst->type)) {
            return false;
        }
    }
    return true;
}

wf_id wf_fold_specialised(wf_ir *ir, wf_inst *inst) {
    wf_id type = inst->type;
    bool valid = operands_fit(ir, inst);
    wf_id value = valid ? wf_fold(ir, inst) : 0;
    if (!valid || (value && wf_def(ir, value)->type != type)) {
        wf_ir_fail(ir, WEFT_ERROR_INVALID,
                   "invalid SPIR-V: Op%s in a specialization constant has the wrong types",
                   wf_op_name(inst->op));
    }
    return value;
}
