/* Puts the compiled module's operations right, and writes it out with all that was added. */
#include "compiler/frontends/hlsl/module.h"

#include <spirv/unified1/GLSL.std.450.h>
#include <stdlib.h>
#include <string.h>

enum { BOUND_WORD = 3 };

void wf_hlsl_emit(wf_bytes *section, SpvOp opcode, const uint32_t *operands, size_t count) {
    uint32_t head = (uint32_t)(count + 1) << SpvWordCountShift | opcode;
    wf_bytes_append(section, &head, sizeof head);
    wf_bytes_append(section, operands, count * sizeof *operands);
}

uint32_t *wf_hlsl_decoration(const wf_hlsl_module *module, uint32_t id, uint32_t member,
                             SpvDecoration decoration) {
    WF_EACH_GLOBAL(module, at) {
        if (member == WF_HLSL_UNSET
                ? wf_opcode(at) == SpvOpDecorate && at[1] == id && at[2] == decoration
                : wf_opcode(at) == SpvOpMemberDecorate && at[1] == id && at[2] == member &&
                      at[3] == decoration) {
            return at;
        }
    }
    return NULL;
}

uint32_t wf_hlsl_block_of(const wf_hlsl_module *module, const uint32_t *variable) {
    const uint32_t *type = module->definitions[module->definitions[variable[1]][3]];
    while (wf_opcode(type) == SpvOpTypeArray || wf_opcode(type) == SpvOpTypeRuntimeArray) {
        type = module->definitions[type[2]];
    }
    return type[1];
}

static void index_definitions(wf_hlsl_module *module) {
    for (uint32_t *at = module->first; at < module->end; at += wf_length(at)) {
        module->definitions[wf_result_id(at)] = at;
    }
}

static const uint32_t *scalar_of(const wf_hlsl_module *module, uint32_t type) {
    const uint32_t *definition = module->definitions[type];
    return wf_opcode(definition) == SpvOpTypeVector ? module->definitions[definition[2]]
                                                    : definition;
}

/* A constant of an integer type or a vector of one. */
static uint32_t add_constant(wf_hlsl_module *module, uint32_t type, uint32_t value) {
    const uint32_t *scalar = scalar_of(module, type);
    uint32_t id = module->bound++;
    wf_hlsl_emit(&module->globals, SpvOpConstant, (const uint32_t[]){scalar[1], id, value, 0},
                 scalar[2] > 32 ? 4 : 3);
    if (scalar[1] == type) {
        return id;
    }
    wf_hlsl_emit(&module->globals, SpvOpConstantComposite,
                 (const uint32_t[]){type, module->bound, id, id, id, id},
                 2 + module->definitions[type][3]);
    return module->bound++;
}

/* HLSL takes a shift's count modulo the width. */
static void mask_shift(wf_hlsl_module *module, uint32_t *shift, wf_bytes *code) {
    uint32_t count_type = module->definitions[shift[4]][1];
    uint32_t mask = add_constant(module, count_type, scalar_of(module, shift[1])[2] - 1);
    WF_EMIT(code, SpvOpBitwiseAnd, count_type, module->bound, shift[4], mask);
    shift[4] = module->bound++;
}

/* A remainder has the dividend's sign. Vulkan leaves OpSRem of negative numbers undefined. */
static void expand_remainder(wf_hlsl_module *module, uint32_t *at, wf_bytes *code) {
    uint32_t quotient = module->bound++;
    WF_EMIT(code, SpvOpSDiv, at[1], quotient, at[3], at[4]);
    WF_EMIT(code, SpvOpIMul, at[1], module->bound, quotient, at[4]);
    wf_set_opcode(at, SpvOpISub);
    at[4] = module->bound++;
}

static bool is_marked(const wf_hlsl_module *module, uint32_t matrix) {
    const uint32_t *product = module->definitions[matrix];
    if (wf_opcode(product) != SpvOpMatrixTimesScalar) {
        return false;
    }
    const uint32_t *factor = module->definitions[product[4]];
    while (wf_opcode(factor) == SpvOpConvertSToF || wf_opcode(factor) == SpvOpFConvert) {
        factor = module->definitions[factor[3]];
    }
    return factor == module->mark;
}

/* A product that mul() did not mark was written as `*`, which works on each element. */
static void multiply_elements(wf_hlsl_module *module, uint32_t *at, wf_bytes *code) {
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
    wf_hlsl_emit(code, SpvOpCompositeConstruct, operands, 2 + type[3]);
    wf_set_opcode(at, SpvOpNop);
}

/* Changes an instruction, after adding what must come before it. */
static void mend_operation(wf_hlsl_module *module, uint32_t *at, wf_bytes *code) {
    switch (wf_opcode(at)) {
    case SpvOpShiftLeftLogical:
    case SpvOpShiftRightLogical:
    case SpvOpShiftRightArithmetic:
        mask_shift(module, at, code);
        break;
    case SpvOpSMod:
        expand_remainder(module, at, code);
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
    case SpvOpExtInst:
        at[4] = at[4] == GLSLstd450Round ? GLSLstd450RoundEven : at[4];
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

/* Makes the prelude's opaque factors plain constants. */
static void reveal_factors(wf_hlsl_module *module) {
    WF_EACH_GLOBAL(module, at) {
        if (wf_opcode(at) == SpvOpName &&
            strncmp((const char *)(at + 2), "_wf_opaque", strlen("_wf_opaque")) == 0) {
            module->mark =
                strstr((const char *)(at + 2), "mark") ? module->definitions[at[1]] : module->mark;
            wf_set_opcode(module->definitions[at[1]], SpvOpConstant);
            wf_set_opcode(wf_hlsl_decoration(module, at[1], WF_HLSL_UNSET, SpvDecorationSpecId),
                          SpvOpNop);
        }
    }
}

static void move_section(wf_bytes *section, wf_bytes *spirv) {
    wf_bytes_append(spirv, section->data, section->size);
    spirv->failed |= section->failed;
    wf_bytes_free(section);
}

static void write_module(wf_hlsl_module *module, wf_bytes *spirv) {
    size_t start = spirv->size;
    wf_bytes_append(spirv, module->first - WF_HEADER_WORDS, WF_HEADER_WORDS * sizeof(uint32_t));
    wf_bytes functions = {0};
    wf_bytes *section = spirv;
    for (uint32_t *at = module->first; at < module->end; at += wf_length(at)) {
        uint32_t opcode = wf_opcode(at);
        if (opcode == SpvOpName) { /* there is always the entry point's */
            move_section(&module->names, spirv);
        } else if (opcode >= SpvOpTypeVoid && opcode <= SpvOpTypeFunction) {
            move_section(&module->decorations, spirv);
        } else if (opcode == SpvOpFunction) {
            section = &functions;
        }
        mend_operation(module, at, section);
        wf_bytes_append(section, at, wf_opcode(at) == SpvOpNop ? 0 : wf_length(at) * sizeof *at);
    }
    move_section(&module->globals, spirv);
    move_section(&functions, spirv);
    if (!spirv->failed) {
        memcpy(spirv->data + start + BOUND_WORD * sizeof(uint32_t), &module->bound,
               sizeof module->bound);
    }
}

static weft_status patch(wf_hlsl *hlsl, wf_hlsl_module *module, wf_bytes *spirv) {
    index_definitions(module);
    reveal_factors(module);
    WF_TRY(wf_hlsl_bind(hlsl, module));
    WF_TRY(wf_hlsl_lay_out(hlsl, module));
    write_module(module, spirv);
    return wf_bytes_status(spirv);
}

weft_status wf_hlsl_patch(wf_hlsl *hlsl, wf_bytes *compiled, wf_bytes *spirv) {
    uint32_t *words = (uint32_t *)compiled->data;
    wf_hlsl_module module = {
        .first = words + WF_HEADER_WORDS,
        .end = words + compiled->size / sizeof *words,
        .definitions = (uint32_t **)calloc(words[BOUND_WORD], sizeof(uint32_t *)),
        .bound = words[BOUND_WORD],
    };
    weft_status status = module.definitions ? patch(hlsl, &module, spirv) : wf_out_of_memory();
    free((void *)module.definitions);
    wf_bytes_free(&module.names);
    wf_bytes_free(&module.decorations);
    wf_bytes_free(&module.globals);
    return status;
}
