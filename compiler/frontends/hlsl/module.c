/* Finishes a compiled module, and writes it out with all that was added. */
#include "compiler/frontends/hlsl/module.h"

#include <spirv/unified1/GLSL.std.450.h>
#include <stdlib.h>
#include <string.h>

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

/* A remainder has the dividend's sign. Vulkan leaves OpSRem of negative numbers undefined. */
static void expand_remainder(wf_hlsl_module *module, uint32_t *at, wf_bytes *code) {
    uint32_t quotient = module->bound++;
    WF_EMIT(code, SpvOpSDiv, at[1], quotient, at[3], at[4]);
    WF_EMIT(code, SpvOpIMul, at[1], module->bound, quotient, at[4]);
    wf_set_opcode(at, SpvOpISub);
    at[4] = module->bound++;
}

/* Replaces operations whose result SPIR-V leaves open where HLSL defines it. */
static void define_operation(wf_hlsl_module *module, uint32_t *at, wf_bytes *code) {
    if (wf_opcode(at) == SpvOpSRem) {
        expand_remainder(module, at, code);
    } else if (wf_opcode(at) == SpvOpExtInst && at[4] == GLSLstd450Round &&
               strcmp((const char *)(module->definitions[at[3]] + 2), "GLSL.std.450") == 0) {
        at[4] = GLSLstd450RoundEven;
    }
}

static void move_section(wf_bytes *section, wf_bytes *spirv) {
    wf_bytes_append(spirv, section->data, section->size);
    spirv->failed |= section->failed;
    wf_bytes_free(section);
}

static void write_module(const wf_hlsl *hlsl, wf_hlsl_module *module, wf_bytes *spirv) {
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
        if (!hlsl->dxc) {
            wf_hlsl_patch_operation(module, at, section);
        }
        define_operation(module, at, section);
        wf_bytes_append(section, at, wf_opcode(at) == SpvOpNop ? 0 : wf_length(at) * sizeof *at);
    }
    move_section(&module->globals, spirv);
    move_section(&functions, spirv);
    move_section(&module->functions, spirv);
    if (!spirv->failed) {
        memcpy(spirv->data + start + WF_BOUND_WORD * sizeof(uint32_t), &module->bound,
               sizeof module->bound);
    }
}

static weft_status finish(wf_hlsl *hlsl, wf_hlsl_module *module, wf_bytes *spirv) {
    index_definitions(module);
    WF_TRY(wf_hlsl_bind(hlsl, module));
    if (!hlsl->dxc) {
        wf_hlsl_reveal_factors(module);
        WF_TRY(wf_hlsl_lay_out(hlsl, module));
        WF_TRY(wf_hlsl_link_double_functions(module));
    }
    write_module(hlsl, module, spirv);
    return wf_bytes_status(spirv);
}

weft_status wf_hlsl_finish_module(wf_hlsl *hlsl, wf_bytes *compiled, wf_bytes *spirv) {
    uint32_t *words = (uint32_t *)compiled->data;
    wf_hlsl_module module = {
        .first = words + WF_HEADER_WORDS,
        .end = words + compiled->size / sizeof *words,
        .definitions = (uint32_t **)calloc(words[WF_BOUND_WORD], sizeof(uint32_t *)),
        .bound = words[WF_BOUND_WORD],
    };
    weft_status status = module.definitions ? finish(hlsl, &module, spirv) : wf_out_of_memory();
    free((void *)module.definitions);
    wf_bytes_free(&module.names);
    wf_bytes_free(&module.decorations);
    wf_bytes_free(&module.globals);
    wf_bytes_free(&module.functions);
    return status;
}
