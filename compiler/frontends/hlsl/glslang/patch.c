/* Corrects the operations that glslang compiles by GLSL's rules. */
#include "compiler/frontends/hlsl/module.h"

#include <string.h>

static const uint32_t *scalar_of(const wf_editor *module, uint32_t type) {
    const uint32_t *definition = module->definitions[type];
    return wf_opcode(definition) == SpvOpTypeVector ? module->definitions[definition[2]]
                                                    : definition;
}

/* A constant of an integer type or a vector of one. */
static uint32_t add_constant(wf_editor *module, uint32_t type, uint32_t value) {
    const uint32_t *scalar = scalar_of(module, type);
    uint32_t id = module->bound++;
    wf_emit_words(&module->globals, SpvOpConstant, (const uint32_t[]){scalar[1], id, value, 0},
                  scalar[2] > 32 ? 4 : 3);
    if (scalar[1] == type) {
        return id;
    }
    wf_emit_words(&module->globals, SpvOpConstantComposite,
                  (const uint32_t[]){type, module->bound, id, id, id, id},
                  2 + module->definitions[type][3]);
    return module->bound++;
}

/* HLSL takes a shift's count modulo the width. */
static void mask_shift(wf_editor *module, uint32_t *shift, wf_bytes *code) {
    uint32_t count_type = module->definitions[shift[4]][1];
    uint32_t mask = add_constant(module, count_type, scalar_of(module, shift[1])[2] - 1);
    WF_EMIT(code, SpvOpBitwiseAnd, count_type, module->bound, shift[4], mask);
    shift[4] = module->bound++;
}

static bool is_marked(const wf_editor *module, uint32_t matrix) {
    const uint32_t *product = module->definitions[matrix];
    if (wf_opcode(product) != SpvOpMatrixTimesScalar) {
        return false;
    }
    const uint32_t *factor = module->definitions[product[4]];
    while (wf_opcode(factor) == SpvOpConvertSToF || wf_opcode(factor) == SpvOpFConvert) {
        factor = module->definitions[factor[3]];
    }
    const wf_hlsl *hlsl = module->context;
    return factor == hlsl->mark;
}

/* A product that mul() did not mark was written as `*`, which works on each element. */
static void multiply_elements(wf_editor *module, uint32_t *at, wf_bytes *code) {
    if (is_marked(module, at[3]) || is_marked(module, at[4]) ||
        module->definitions[at[3]][1] != module->definitions[at[4]][1]) {
        return;
    }
    const uint32_t *type = module->definitions[at[1]];
    uint32_t operands[2 + 4] = {at[1], at[2]};
    for (uint32_t i = 0; i < type[3]; i++, module->bound += 3) {
        uint32_t id = module->bound;
        WF_EMIT(code, SpvOpCompositeExtract, type[2], id, at[3], i);
        WF_EMIT(code, SpvOpCompositeExtract, type[2], id + 1, at[4], i);
        WF_EMIT(code, SpvOpFMul, type[2], id + 2, id, id + 1);
        operands[2 + i] = id + 2;
    }
    wf_emit_words(code, SpvOpCompositeConstruct, operands, 2 + type[3]);
    wf_set_opcode(at, SpvOpNop);
}

void wf_hlsl_patch_operation(wf_editor *module, uint32_t *at, wf_bytes *code) {
    switch (wf_opcode(at)) {
    case SpvOpShiftLeftLogical:
    case SpvOpShiftRightLogical:
    case SpvOpShiftRightArithmetic:
        mask_shift(module, at, code);
        break;
    case SpvOpSMod:
        wf_set_opcode(at, SpvOpSRem);
        break;
    case SpvOpMatrixTimesMatrix:
        multiply_elements(module, at, code);
        break;
    case SpvOpFMod:
        wf_set_opcode(at, SpvOpFRem);
        break;
    case SpvOpSpecConstantOp:
        at[3] = at[3] == SpvOpSMod ? SpvOpSRem : at[3];
        break;
    case SpvOpGroupNonUniformIAdd: /* HLSL has no inclusive scans */
    case SpvOpGroupNonUniformFAdd:
    case SpvOpGroupNonUniformIMul:
    case SpvOpGroupNonUniformFMul:
    case SpvOpGroupNonUniformBallotBitCount:
        at[4] = at[4] == SpvGroupOperationInclusiveScan ? SpvGroupOperationExclusiveScan : at[4];
        break;
    default:
        break;
    }
}

void wf_hlsl_reveal_factors(wf_editor *module) {
    wf_hlsl *hlsl = module->context;
    WF_EACH_GLOBAL(module, at) {
        if (wf_opcode(at) == SpvOpName &&
            strncmp((const char *)(at + 2), "_wf_opaque", strlen("_wf_opaque")) == 0) {
            hlsl->mark =
                strstr((const char *)(at + 2), "mark") ? module->definitions[at[1]] : hlsl->mark;
            wf_set_opcode(module->definitions[at[1]], SpvOpConstant);
            wf_set_opcode(wf_find_decoration(module, at[1], WF_NO_MEMBER, SpvDecorationSpecId),
                          SpvOpNop);
        }
    }
}
